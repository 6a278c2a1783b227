#include "support/test.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static VECTOR(char *) kept_texts;
static VECTOR(cJSON *) kept_values;

void test_fail(const char *file, int line, const char *format, ...)
{
    char message[3000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    _ck_assert_failed(file, line, "Failed", "%s", message);
    abort();
}

void test_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text, part) != NULL) != wanted)
        test_fail(file, line, "'%s' is %s in: %s", part, wanted ? "not" : "found", text);
}

int64_t test_setting(const char *name, int64_t fallback)
{
    const char *text = getenv(phrase_format("MIGBOOK_TEST_%s", name).text);
    int64_t value = fallback;
    if (text != NULL && !text_to_integer(text, &value)) {
        fprintf(stderr, "MIGBOOK_TEST_%s must be a whole number\n", name);
        exit(EXIT_FAILURE);
    }
    return value;
}

uint64_t test_seed(void)
{
    int64_t seed = test_setting("SEED", 1);
    fprintf(stderr, "%s: MIGBOOK_TEST_SEED=%lld\n", tcase_name(), (long long)seed);
    return (uint64_t)seed;
}

char *test_format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    REQUIRE(vasprintf(&text, format, arguments) >= 0, "out of memory");
    VECTOR_PUSH(&kept_texts, text);
    return text;
}

char *test_format(const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    return text;
}

cJSON *test_keep(cJSON *value)
{
    VECTOR_PUSH(&kept_values, value);
    return value;
}

void test_forget(void)
{
    FOR_EACH (text, &kept_texts)
        free(*text);
    FOR_EACH (value, &kept_values)
        cJSON_Delete(*value);
    VECTOR_FREE(&kept_texts);
    VECTOR_FREE(&kept_values);
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    REQUIRE(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

char *read_file(const char *path)
{
    FILE *file = fopen(path, "re");
    REQUIRE(file != NULL, "cannot read %s", path);

    struct buffer content = {0};
    char chunk[8192];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buffer_add_bytes(&content, chunk, length);
    fclose(file);

    char *text = test_format("%s", buffer_text(&content));
    buffer_free(&content);
    return text;
}

cJSON *parsed(const char *text)
{
    struct error error;
    cJSON *value = json_parse(text, strlen(text), &error);
    REQUIRE(value != NULL, "%s in: %s", error.message, text);
    return test_keep(value);
}

char *printed(const cJSON *value)
{
    struct buffer line = {0};
    if (value != NULL)
        json_print(&line, value);
    char *text = test_format("%s", buffer_text(&line));
    buffer_free(&line);
    return text;
}

cJSON *find_at(const cJSON *value, const char *path)
{
    struct phrase steps = phrase_format("%s", path);
    cJSON *found = NULL;
    for (char *rest = steps.text; rest != NULL; value = found) {
        const char *step = strsep(&rest, ".");
        int64_t index = 0;
        if (cJSON_IsArray(value) && text_to_integer(step, &index))
            found = cJSON_GetArrayItem(value, (int)index);
        else
            found = json_get(value, step);
    }
    return found;
}

static const cJSON *typed_at(const cJSON *value, const char *path, int types)
{
    const cJSON *found = find_at(value, path);
    REQUIRE(found != NULL && (found->type & types) != 0, "%s is missing or of another type in %s",
            path, printed(value));
    return found;
}

const char *text_at(const cJSON *value, const char *path)
{
    return typed_at(value, path, cJSON_String)->valuestring;
}

double number_at(const cJSON *value, const char *path)
{
    return typed_at(value, path, cJSON_Number)->valuedouble;
}

int64_t integer_at(const cJSON *value, const char *path)
{
    return (int64_t)number_at(value, path);
}

bool flag_at(const cJSON *value, const char *path)
{
    return cJSON_IsTrue(typed_at(value, path, cJSON_True | cJSON_False));
}

int count_at(const cJSON *value, const char *path)
{
    return json_count(typed_at(value, path, cJSON_Array));
}

cJSON *test_accepted(cJSON *reply, const char *file, int line)
{
    if (!json_flag(reply, "ok"))
        test_fail(file, line, "it was not accepted: %s", printed(reply));
    return reply;
}

cJSON *test_refused(cJSON *reply, const char *code, const char *file, int line)
{
    cJSON *error = json_get(reply, "error");
    if (json_flag(reply, "ok") || !text_equal(json_text(error, "code"), code))
        test_fail(file, line, "it was not refused with %s: %s", code, printed(reply));
    return error;
}
