/* Requests in the word spelling. */
#include <string.h>

#include "fuzz.h"

static void spell_value(const cJSON *value, struct buffer *line)
{
    if (cJSON_IsArray(value)) {
        JSON_FOR_EACH (item, value) {
            spell_value(item, line);
            buffer_add(line, item->next != NULL ? "," : "");
        }
    } else if (cJSON_IsString(value)) {
        for (const char *at = value->valuestring; *at != '\0'; at++) {
            buffer_add(line, *at == '"' || *at == '\\' ? "\\" : "");
            buffer_add_char(line, *at);
        }
    } else {
        json_print(line, value);
    }
}

/* Whatever was said in words can be said in words again, with every value in quotes. */
static void check_word_spelling(const struct request *request)
{
    struct buffer line = {0};
    buffer_add(&line, request->operation->name);
    JSON_FOR_EACH (field, request->fields) {
        buffer_format(&line, " %s=\"", field->string);
        spell_value(field, &line);
        buffer_add(&line, "\"");
    }
    check_spelling(request, &line);
    buffer_free(&line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct request request;
    struct error error;
    if (request_parse((const char *)data, size, &request, &error)) {
        check_json_spelling(&request);
        if (memchr(data, '{', size) == NULL)
            check_word_spelling(&request);
    } else {
        check_refusal(&error);
    }
    request_free(&request);
    return 0;
}
