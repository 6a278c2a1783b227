/* cJSON accepts much that is not JSON, and silently changes some of it. The text is checked
 * before it parses, and the tree after. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

struct scanner {
    const char *text;
    size_t length;
    size_t at;
};

static char peek(const struct scanner *scanner, size_t ahead)
{
    if (scanner->at + ahead >= scanner->length)
        return '\0';
    return scanner->text[scanner->at + ahead];
}

static bool fail_here(const struct scanner *scanner, const char *problem, struct error *error)
{
    int line = 1;
    int column = 1;
    for (size_t i = 0; i < MINIMUM(scanner->at, scanner->length); i++) {
        bool new_line = scanner->text[i] == '\n';
        line += new_line;
        column = new_line ? 1 : column + 1;
    }
    return FAIL_INPUT(error, "%s at line %d, column %d", problem, line, column);
}

static bool check_unicode_escape(const struct scanner *scanner, struct error *error)
{
    bool zero = true;
    for (size_t i = 2; i < 6; i++) {
        if (!isxdigit((unsigned char)peek(scanner, i)))
            return fail_here(scanner, "\\u needs four hexadecimal digits", error);
        zero = zero && peek(scanner, i) == '0';
    }
    return zero ? fail_here(scanner, "text holds a NUL character", error) : true;
}

static bool scan_string(struct scanner *scanner, struct error *error)
{
    for (scanner->at++; scanner->at < scanner->length; scanner->at++) {
        char character = peek(scanner, 0);
        if (character == '"') {
            scanner->at++;
            return true;
        }
        if ((unsigned char)character < ' ')
            return fail_here(scanner, "text holds a control character", error);
        if (character == '\\' && peek(scanner, 1) == 'u' && !check_unicode_escape(scanner, error))
            return false;
        scanner->at += character == '\\';
    }
    return fail_here(scanner, "the JSON ends inside a string", error);
}

static size_t skip_digits(struct scanner *scanner)
{
    size_t start = scanner->at;
    while (isdigit((unsigned char)peek(scanner, 0)))
        scanner->at++;
    return scanner->at - start;
}

static bool scan_number(struct scanner *scanner, struct error *error)
{
    scanner->at += peek(scanner, 0) == '-';
    bool leading_zero = peek(scanner, 0) == '0';
    size_t digits = skip_digits(scanner);
    bool valid = digits == 1 || (digits > 1 && !leading_zero);

    if (peek(scanner, 0) == '.') {
        scanner->at++;
        valid = skip_digits(scanner) > 0 && valid;
    }
    if (peek(scanner, 0) == 'e' || peek(scanner, 0) == 'E') {
        scanner->at += peek(scanner, 1) == '+' || peek(scanner, 1) == '-' ? 2 : 1;
        valid = skip_digits(scanner) > 0 && valid;
    }
    return valid || fail_here(scanner, "a number is not valid JSON", error);
}

static bool check_text(struct scanner scanner, struct error *error)
{
    if (!text_is_utf8(scanner.text, scanner.length))
        return FAIL_INPUT(error, "the text is not valid UTF-8");

    int depth = 0;
    while (scanner.at < scanner.length) {
        char character = peek(&scanner, 0);
        if (character == '"') {
            if (!scan_string(&scanner, error))
                return false;
        } else if (character == '-' || isdigit((unsigned char)character)) {
            if (!scan_number(&scanner, error))
                return false;
        } else if ((unsigned char)character < ' ' && character != '\t' && character != '\r' &&
                   character != '\n') {
            return fail_here(&scanner, "the JSON holds a control character", error);
        } else {
            depth +=
                (character == '{' || character == '[') - (character == '}' || character == ']');
            if (depth > JSON_DEPTH_LIMIT)
                return FAIL(error, STATUS_TOO_LARGE, "the JSON nests deeper than %d levels",
                            JSON_DEPTH_LIMIT);
            scanner.at++;
        }
    }
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *find_repeat_by_sorting(const cJSON *object)
{
    VECTOR(const char *) keys = {0};
    JSON_FOR_EACH (member, object)
        VECTOR_PUSH(&keys, member->string);
    VECTOR_SORT(&keys, compare_keys);

    const char *repeat = NULL;
    for (int i = 1; i < keys.count && repeat == NULL; i++)
        if (strcmp(keys.items[i - 1], keys.items[i]) == 0)
            repeat = keys.items[i];
    VECTOR_FREE(&keys);
    return repeat;
}

/* NULL if every key differs. Comparing all pairs is quickest for the few keys of a request. */
static const char *find_repeated_key(const cJSON *object)
{
    const int few = 16;
    if (json_count(object) > few)
        return find_repeat_by_sorting(object);

    JSON_FOR_EACH (member, object)
        for (const cJSON *later = member->next; later != NULL; later = later->next)
            if (strcmp(member->string, later->string) == 0)
                return member->string;
    return NULL;
}

static bool check_tree(const cJSON *value, struct error *error)
{
    if (cJSON_IsNumber(value) && !isfinite(value->valuedouble))
        return FAIL_INPUT(error, "'%.64s' is out of range", text_or(value->string, "a number"));

    const char *repeat = cJSON_IsObject(value) ? find_repeated_key(value) : NULL;
    if (repeat != NULL)
        return FAIL_INPUT(error, "'%.64s' is given twice", repeat);

    JSON_FOR_EACH (child, value) {
        if (check_tree(child, error))
            continue;
        const char *name = json_text(value, "name");
        return name != NULL ? FAIL_AT(error, "'%.128s'", name) : false;
    }
    return true;
}

static bool check_end(struct scanner scanner, struct error *error)
{
    while (isspace((unsigned char)peek(&scanner, 0)))
        scanner.at++;
    return scanner.at == scanner.length || fail_here(&scanner, "text follows the JSON", error);
}

cJSON *json_parse(const char *text, size_t length, struct error *error)
{
    struct scanner scanner = {.text = text, .length = length};
    if (!check_text(scanner, error))
        return NULL;

    const char *end = text;
    cJSON *value = cJSON_ParseWithLengthOpts(text, length, &end, false);
    scanner.at = (size_t)(end - text);
    if (value == NULL) {
        fail_here(&scanner, "the JSON is not valid", error);
        return NULL;
    }
    if (!check_end(scanner, error) || !check_tree(value, error)) {
        cJSON_Delete(value);
        return NULL;
    }
    return value;
}
