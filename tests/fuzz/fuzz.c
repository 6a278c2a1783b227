#include "fuzz.h"

#include "base/memory.h"
#include "base/text.h"

char *fuzz_text(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    buffer_add_bytes(&text, data, size);
    return buffer_take(&text);
}

void check_refusal(const struct error *error)
{
    INVARIANT(status_exit_code(error->status) == status_exit_code(STATUS_BAD_REQUEST));
    INVARIANT(error->message[0] != '\0' && text_is_printable(error->message));
}

bool same_json(const cJSON *a, const cJSON *b)
{
    struct buffer first = {0};
    struct buffer second = {0};
    json_print(&first, a);
    json_print(&second, b);

    bool same = text_equal(first.bytes, second.bytes);
    buffer_free(&first);
    buffer_free(&second);
    return same;
}

void check_spelling(const struct request *request, const struct buffer *line)
{
    struct request again;
    struct error error;
    bool accepted = request_parse(line->bytes, line->length, &again, &error);

    INVARIANT(accepted);
    INVARIANT(again.operation == request->operation);
    INVARIANT(same_json(again.fields, request->fields));
    request_free(&again);
}

void check_json_spelling(const struct request *request)
{
    cJSON *object = cJSON_Duplicate(request->fields, true);
    json_add_text(object, "op", request->operation->name);

    struct buffer line = {0};
    json_print(&line, object);
    check_spelling(request, &line);
    buffer_free(&line);
    cJSON_Delete(object);
}
