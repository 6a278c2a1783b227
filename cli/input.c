#include "input.h"

#include <ctype.h>
#include <string.h>

#include "base/decimal.h"
#include "base/file.h"

bool input_read_text(const char *path, struct buffer *text, struct error *error)
{
    const size_t limit_mib = 16;
    return file_read_text(path, text, error) &&
           (text->length <= limit_mib << 20 ||
            FAIL(error, STATUS_TOO_LARGE, "%s is larger than %zu MiB", file_name(path), limit_mib));
}

/* The length of the comment at `text`, or 0. */
static size_t comment_length(const char *text)
{
    if (text[0] == '#' || text_starts_with(text, "//"))
        return strcspn(text, "\n");
    if (!text_starts_with(text, "/*"))
        return 0;

    const char *end = strstr(text + 2, "*/");
    return end != NULL ? (size_t)(end + 2 - text) : strlen(text);
}

static const char *skip_blanks(const char *text)
{
    for (size_t length; (length = strspn(text, " \t\n") + comment_length(text)) > 0;)
        text += length;
    return text;
}

bool input_is_json(const char *text)
{
    /* A table's title may begin like "[draft]". */
    text = skip_blanks(text);
    return text[0] == '{' || (text[0] == '[' && !isalpha((unsigned char)text[1]));
}

static size_t string_length(const char *text)
{
    size_t length = 1;
    while (text[length] != '\0' && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] != '\0' ? 2 : 1;
    return length + (text[length] == '"');
}

/* Spaces take their place, so that an error still names the right line and column. */
static void blank_comments_and_last_commas(char *text)
{
    while (*text != '\0') {
        size_t length = comment_length(text);
        if (*text == ',' && strspn(skip_blanks(text + 1), "]}") > 0)
            length = 1;
        if (length == 0)
            text += *text == '"' ? string_length(text) : 1;

        for (; length > 0; length--, text++)
            if (*text != '\n')
                *text = ' ';
    }
}

cJSON *input_parse_json(struct buffer *text, struct error *error)
{
    if (*skip_blanks(buffer_text(text)) == '\0') {
        error_set(error, STATUS_BAD_REQUEST, "it is empty");
        return NULL;
    }

    blank_comments_and_last_commas(text->bytes);
    return json_parse(text->bytes, text->length, error);
}

const struct field *input_fields_of(const char *operation, const char *list)
{
    return field_find(operation_find(operation)->fields, list)->members;
}

cJSON *input_read_json(const char *path, struct error *error)
{
    struct buffer text = {0};
    cJSON *document = NULL;
    if (input_read_text(path, &text, error)) {
        document = input_parse_json(&text, error);
        if (document == NULL)
            error_prefix(error, "%s", file_name(path));
    }
    buffer_free(&text);
    return document;
}

const cJSON *input_member(const cJSON *object, const char *name)
{
    JSON_FOR_EACH (member, cJSON_IsObject(object) ? object : NULL)
        if (text_equal_loosely(member->string, name))
            return member;
    return NULL;
}

const struct field *input_field(const struct field *fields, const char *key)
{
    for (; fields->name != NULL; fields++)
        if (text_equal_loosely(fields->name, key))
            return fields;
    return NULL;
}

const cJSON *input_entries(const cJSON *document, const char *name)
{
    const cJSON *list = cJSON_IsArray(document) ? document : input_member(document, name);
    return cJSON_IsArray(list) ? list : NULL;
}

struct phrase input_profile_name(const char *text)
{
    struct phrase copy = phrase_format("%s", text);
    text_lower(copy.text);
    char *name = text_trim(copy.text);
    return phrase_format("%s", text_trim(name + (text_starts_with(name, "mig ") ? 4 : 0)));
}

/* With either decimal mark, unless it is like "1,200". JSON's own is the point. */
static bool parse_quoted_number(const char *text, double *number)
{
    double other = 0;
    if (strchr(text, ',') != NULL && decimal_parse(text, ',', &other)) {
        bool ambiguous = decimal_parse(text, '.', number);
        *number = other;
        return !ambiguous;
    }
    return decimal_parse(text, '.', number);
}

/* A number in quotes is that number, a name without them that name, and spaces around go. */
static cJSON *loosen_one(const cJSON *value, const struct field *field)
{
    if (cJSON_IsNumber(value) && field->type == FIELD_NAME)
        return cJSON_CreateString(phrase_format("%.15g", value->valuedouble).text);
    if (!cJSON_IsString(value))
        return cJSON_Duplicate(value, true);

    char *copy = text_duplicate(value->valuestring);
    const char *text = text_trim(copy);
    double number = 0;
    cJSON *loose = field->type != FIELD_NAME && parse_quoted_number(text, &number)
                       ? cJSON_CreateNumber(number)
                       : cJSON_CreateString(text);
    free(copy);
    return loose;
}

static cJSON *loosen(const cJSON *value, const struct field *field)
{
    bool curve = cJSON_IsObject(value) && field->type == FIELD_CURVE;
    if (cJSON_IsString(value) && field->list_limit > 0)
        return field_from_word(field, value->valuestring);
    if (!curve && !cJSON_IsArray(value))
        return loosen_one(value, field);

    cJSON *loose = curve ? json_object() : json_array();
    JSON_FOR_EACH (member, value)
        json_add(loose, curve ? input_profile_name(member->string).text : NULL,
                 loosen_one(member, field));
    return loose;
}

static bool gather_members(const cJSON *object, const struct field *fields, cJSON *out,
                           struct error *error)
{
    const char *stranger = NULL;
    JSON_FOR_EACH (member, object) {
        const struct field *field = input_field(fields, member->string);
        if (field == NULL)
            stranger = member->string;
        else if (json_get(out, field->name) != NULL)
            return FAIL_INPUT(error, "%s is given twice", field->name);
        else
            json_add(out, field->name, loosen(member, field));
    }

    for (const struct field *field = fields; stranger != NULL && field->name != NULL; field++)
        if (json_get(out, field->name) == NULL)
            return FAIL_INPUT(error, "it has no %s, and '%.64s' is not known", field->name,
                              stranger);
    return true;
}

cJSON *input_check(const cJSON *object, const struct field *fields, struct error *error)
{
    if (!cJSON_IsObject(object)) {
        error_set(error, STATUS_BAD_REQUEST,
                  object == NULL ? "it is missing" : "it must be an object");
        return NULL;
    }

    cJSON *members = json_object();
    cJSON *checked = gather_members(object, fields, members, error)
                         ? fields_check(members, fields, error)
                         : NULL;
    cJSON_Delete(members);
    return checked;
}

bool input_blame_entry(const char *list, int number, const cJSON *entry, struct error *error)
{
    const char *name = cJSON_GetStringValue(input_member(entry, "name"));
    return FAIL_AT(error, "%s, entry %d%s", list, number,
                   name != NULL ? phrase_format(" ('%.80s')", name).text : "");
}

cJSON *input_list(const cJSON *document, const char *name, const struct field *fields, int limit,
                  struct error *error)
{
    const cJSON *list = input_entries(document, name);
    if (list == NULL || json_count(list) > limit) {
        error_set(error, STATUS_BAD_REQUEST, "%s must be a list of at most %d", name, limit);
        return NULL;
    }

    cJSON *checked = json_array();
    int number = 0;
    JSON_FOR_EACH (entry, list) {
        number++;
        cJSON *one = input_check(entry, fields, error);
        if (one == NULL) {
            input_blame_entry(name, number, entry, error);
            cJSON_Delete(checked);
            return NULL;
        }
        json_add(checked, NULL, one);
    }
    return checked;
}
