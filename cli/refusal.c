/* The service words a refusal in the protocol's terms: fields, and times in UTC. A person at the
 * command line typed options and local times. */
#include <string.h>

#include "base/time_text.h"
#include "cli.h"

/* Each of these rewrites what stands at `text`, and returns its length, or 0 if it does not apply.
 */

static size_t keep_quotation(const char *text, struct buffer *out)
{
    const char *end = text[0] == '\'' ? strchr(text + 1, '\'') : NULL;
    size_t length = end != NULL ? (size_t)(end + 1 - text) : 0;
    buffer_add_bytes(out, text, length);
    return length;
}

static size_t reword_time(const struct cli *cli, const char *text, struct buffer *out)
{
    struct phrase part = phrase_format("%.*s", (int)strlen("2027-03-22T16:00:00Z"), text);
    int64_t time = 0;
    if (!time_parse(part.text, &time) || !text_equal(time_format(time).text, part.text))
        return 0;

    buffer_add(out, cli_moment(cli, time).text);
    return strlen(part.text);
}

/* Only where it cannot be the plain word: min_memory_gb, start=asap, or a flag such as force. */
static size_t reword_field(const struct cli *cli, const char *text, struct buffer *out)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz_");
    struct phrase word = phrase_format("%.*s", (int)length, text);
    const struct option *option = options_find(&cli->options, word.text);
    bool assigned = text[length] == '=';
    if (option == NULL ||
        !(assigned || strchr(word.text, '_') != NULL || option->placeholder == NULL))
        return 0;

    buffer_format(out, "%s%s", option_spelling(word.text).text, assigned ? " " : "");
    return length + assigned;
}

static size_t reword(const struct cli *cli, const char *text, struct buffer *out)
{
    size_t length = keep_quotation(text, out);
    if (length == 0)
        length = reword_time(cli, text, out);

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

void refusal_reword(struct cli *cli, const cJSON *request)
{
    struct buffer out = {0};
    for (const char *text = cli->error.message; *text != '\0';) {
        text += reword(cli, text, &out);

        size_t to_next_word = strcspn(text, " ");
        to_next_word += text[to_next_word] == ' ';
        buffer_add_bytes(&out, text, to_next_word);
        text += to_next_word;
    }

    if (could_wait_in_line(request, cli->refusal))
        buffer_add(&out, ". To wait in line, add --start asap");
    error_set(&cli->error, cli->error.status, "%s", buffer_text(&out));
    buffer_free(&out);
}
