#include "throughput.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    SEARCHED_LINE_LIMIT = 4096, /* Bytes. A longer line is passed over. */
    ESCAPE = 0x1b,
};

#define DIGITS "0123456789"

/* POSIX has no \d, and knows no backslash between brackets. */
static void add_escape(struct buffer *posix, char letter, bool in_brackets)
{
    if (letter == 'd')
        buffer_add(posix, in_brackets ? "0-9" : "[0-9]");
    else if (!in_brackets)
        buffer_format(posix, "\\%c", letter);
    else if (letter == 's' || letter == 'w')
        buffer_add(posix, letter == 's' ? "[:space:]" : "[:alnum:]_");
    else
        buffer_format(posix, "[.%c.]", letter);
}

static void translate(const char *pattern, struct buffer *posix)
{
    int brackets = 0;
    for (const char *at = pattern; *at != '\0'; at++) {
        if (*at == '\\' && at[1] != '\0') {
            add_escape(posix, *++at, brackets > 0);
            continue;
        }
        brackets += *at == '[' && (brackets == 0 || at[1] == ':');
        brackets -= *at == ']' && brackets > 0;
        buffer_add_char(posix, *at);
    }
}

bool gauge_open(struct gauge *gauge, const char *pattern, struct error *error)
{
    *gauge = (struct gauge){0};
    if (pattern == NULL)
        return true;

    struct buffer posix = {0};
    translate(pattern, &posix);
    int result = regcomp(&gauge->pattern, buffer_text(&posix), REG_EXTENDED);
    buffer_free(&posix);
    gauge->has_pattern = result == 0;
    gauge->pattern_minds_commas = strchr(pattern, ',') != NULL;
    if (result == 0)
        return true;

    struct phrase why;
    regerror(result, &gauge->pattern, why.text, sizeof why.text);
    return FAIL_INPUT(error, "--pattern is not an extended regular expression: %s", why.text);
}

void gauge_close(struct gauge *gauge)
{
    if (gauge->has_pattern)
        regfree(&gauge->pattern);
}

static bool is_digit(char character)
{
    return isdigit((unsigned char)character);
}

/* Whether `text` is like 1,234,567.8, with these two marks. */
static bool is_grouped(const char *text, char between_groups, char before_fraction)
{
    size_t first = strspn(text, DIGITS);
    if (first > 3 || (text[0] == '0' && text[first] == between_groups))
        return false;

    text += first;
    while (*text == between_groups && strspn(text + 1, DIGITS) == 3)
        text += 4;
    if (*text == before_fraction)
        text += 1 + strspn(text + 1, DIGITS);
    return *text == '\0';
}

/* Reads 1,234.5, 1.234,5 and 12,5 as one number, and any other list as its last. */
static bool read_number(const char *start, size_t length, double *number)
{
    struct phrase text = phrase_format("%.*s", (int)length, start);
    const char *comma = strrchr(text.text, ',');
    if (length >= sizeof text.text)
        return false;
    if (comma == NULL)
        return text_to_number(text.text, number);

    char between_groups = is_grouped(text.text, ',', '.') ? ',' : '.';
    bool decimal_comma = text.text + strspn(text.text, DIGITS) == comma && !strchr(comma, '.');
    if (between_groups == '.' && !decimal_comma && !is_grouped(text.text, '.', ','))
        return text_to_number(comma + 1, number);

    struct phrase plain = {""};
    char *end = plain.text;
    for (const char *at = text.text; *at != '\0'; at++)
        if (*at != between_groups)
            *end++ = *at == ',' ? '.' : *at;
    return text_to_number(plain.text, number);
}

/* Past digits and the marks between them, so that 12:30:05 and 3/10 are each one thing. */
static const char *end_of_figure(const char *at)
{
    do {
        at += 1 + strspn(at + 1, DIGITS);
        if ((*at == 'e' || *at == 'E') && (at[1] == '+' || at[1] == '-') && is_digit(at[2]))
            at++;
    } while (*at != '\0' && strchr(".,:/-+eE", *at) != NULL && is_digit(at[1]));
    return at;
}

/* The last number that begins by `latest` and ends after `earliest`. Times, dates, ratios and the
 * 4 of "epoch4" are not numbers. */
static bool find_number(const char *line, const char *earliest, const char *latest, double *number)
{
    bool found = false;
    for (const char *at = line; *(at += strcspn(at, DIGITS)) != '\0' && at <= latest;) {
        const char *start = at;
        at = end_of_figure(start);
        if (start > line && start[-1] == '.' && (start - 1 == line || start[-2] == ' '))
            start--;

        char before = start > line ? start[-1] : ' ';
        double value = 0;
        if (at <= earliest || isalpha((unsigned char)before) || before == '_' ||
            !read_number(start, (size_t)(at - start), &value))
            continue;
        *number = before == '-' ? -value : value;
        found = true;
    }
    return found;
}

/* [0-9.]+ catches only the tail of 1,234.5 or 1.2e+03, and what is meant is all of it. */
static void read_catch(const struct gauge *gauge, const char *line, const char *start,
                       size_t length, double *throughput)
{
    const char *digit = start + strcspn(start, DIGITS);
    if (digit >= start + length)
        return;
    if (gauge->pattern_minds_commas || !find_number(line, digit, digit, throughput)) {
        struct phrase caught = phrase_format("%.*s", (int)length, start);
        find_number(caught.text, caught.text, strchr(caught.text, '\0'), throughput);
    }
}

static void search_line(const struct gauge *gauge, const char *line, double *throughput)
{
    if (!gauge->has_pattern) {
        find_number(line, line, strchr(line, '\0'), throughput);
        return;
    }

    regmatch_t match[2];
    for (const char *at = line;
         regexec(&gauge->pattern, at, 2, match, at == line ? 0 : REG_NOTBOL) == 0 && *at != '\0';
         at += match[0].rm_eo > 0 ? match[0].rm_eo : 1) {
        regmatch_t group = match[1].rm_so >= 0 ? match[1] : match[0];
        read_catch(gauge, line, at + group.rm_so, (size_t)(group.rm_eo - group.rm_so), throughput);
    }
}

/* A colour, such as ESC [ 32 m, has numbers of its own. */
static void remove_escapes(char *line)
{
    char *kept = line;
    for (const char *at = line; *at != '\0';) {
        if (at[0] == ESCAPE && at[1] == '[') {
            at += 2 + strspn(at + 2, DIGITS ";?");
            at += *at != '\0';
        } else {
            *kept++ = *at++;
        }
    }
    *kept = '\0';
}

/* A progress bar ends each of its lines with a carriage return. */
static bool next_line(FILE *output, char line[SEARCHED_LINE_LIMIT + 1])
{
    size_t length = 0;
    int byte = 0;
    while ((byte = getc(output)) != EOF && byte != '\n' && byte != '\r') {
        if (length < SEARCHED_LINE_LIMIT)
            line[length] = (char)byte;
        length++;
    }
    line[length <= SEARCHED_LINE_LIMIT ? length : 0] = '\0';
    return byte != EOF || length > 0;
}

double gauge_read(const struct gauge *gauge, FILE *output)
{
    char line[SEARCHED_LINE_LIMIT + 1];
    double throughput = 0;
    rewind(output);
    while (next_line(output, line)) {
        remove_escapes(line);
        search_line(gauge, line, &throughput);
    }
    return throughput;
}
