/* The service's refusals name fields. A person at the command line typed options. */
#include <string.h>

#include "cli.h"

/* Each of these writes out what stands at `text` and returns its length, or 0 for nothing. */

static size_t keep_quotation(const char *text, struct buffer *out)
{
    const char *end = text[0] == '\'' ? strchr(text + 1, '\'') : NULL;
    size_t length = end != NULL ? (size_t)(end + 1 - text) : 0;
    buffer_add_bytes(out, text, length);
    return length;
}

/* Only where it cannot be the plain word, as in min_memory_gb, start=asap or "count must be". */
static size_t reword_field(const struct cli *cli, const char *text, struct buffer *out)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz_");
    struct phrase word = phrase_format("%.*s", (int)length, text);
    bool assigned = text[length] == '=';
    bool is_subject =
        text == cli->error.message && (text_starts_with(text + length, " must be ") ||
                                       text_starts_with(text + length, " is required"));
    bool is_name = assigned || is_subject || strchr(word.text, '_') != NULL ||
                   text_equal(word.text, "force") || text_equal(word.text, "earlier");
    if (!is_name || !cli_has_option(cli, word.text))
        return 0;

    buffer_format(out, "%s%s", option_spelling(word.text).text, assigned ? " " : "");
    return length + assigned;
}

/* Such as gpu.list. */
static size_t reword_operation(const char *text, struct buffer *out)
{
    size_t length = strcspn(text, " ");
    size_t dot = strcspn(text, ".");
    if (dot >= length || operation_find(phrase_format("%.*s", (int)length, text).text) == NULL)
        return 0;

    buffer_format(out, "'%.*s %.*s'", (int)dot, text, (int)(length - dot - 1), text + dot + 1);
    return length;
}

static size_t reword(const struct cli *cli, const char *text, struct buffer *out)
{
    size_t length = keep_quotation(text, out);

    if (length == 0 && cli->error.status == STATUS_DENIED)
        length = reword_operation(text, out);

    /* In other refusals such a word is a limit's name. */
    if (length == 0 &&
        (cli->error.status == STATUS_BAD_REQUEST || cli->error.status == STATUS_CONFLICT))
        length = reword_field(cli, text, out);
    return length;
}

static bool could_wait_in_line(const cJSON *request, const cJSON *refusal)
{
    return text_equal(json_text(request, "op"), "reserve") && json_has(request, "duration") &&
           !json_has(request, "start") && json_has(json_get(refusal, "error"), "earliest_start");
}

/* `run` asks for room on this machine's node alone, which nobody typed. */
static bool is_about_unnamed_node(const struct cli *cli, const cJSON *request)
{
    bool about_gpus =
        cli->error.status == STATUS_NO_CAPACITY || strstr(cli->error.message, "on offer") != NULL;
    return about_gpus && json_has(request, "node") && cli_option(cli, "node") == NULL;
}

void refusal_reword(struct cli *cli, const cJSON *request, const cJSON *refusal)
{
    struct buffer out = {0};
    if (is_about_unnamed_node(cli, request))
        buffer_format(&out, "on node %s, ", json_text(request, "node"));

    for (const char *text = cli->error.message; *text != '\0';) {
        text += reword(cli, text, &out);

        size_t to_next_word = strcspn(text, " ");
        to_next_word += text[to_next_word] == ' ';
        buffer_add_bytes(&out, text, to_next_word);
        text += to_next_word;
    }

    if (could_wait_in_line(request, refusal))
        buffer_format(&out, ". To wait in line, add %s",
                      cli_has_option(cli, "wait") ? "--wait DURATION" : "--start asap");
    error_set(&cli->error, cli->error.status, "%s", buffer_text(&out));
    buffer_free(&out);
}
