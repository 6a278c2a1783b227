/* From options to a request, and from its reply to the output. */
#include <unistd.h>

#include "base/time_text.h"
#include "cli.h"
#include "local_time.h"
#include "table.h"

static bool blame_option(struct cli *cli, const char *name)
{
    struct buffer option = {0};
    option_spell(name, &option);
    error_prefix(&cli->error, "%s", option.bytes);
    buffer_free(&option);
    return false;
}

bool cli_duration(struct cli *cli, const char *option, int64_t fallback, int64_t *seconds)
{
    const char *text = cli_option(cli, option);
    *seconds = fallback;
    return text == NULL || local_duration_parse(text, seconds, &cli->error) ||
           blame_option(cli, option);
}

static bool add_time(struct cli *cli, const struct field *field, const char *text, cJSON *request)
{
    if (text_equal(text, "now") || (field->type == FIELD_START && text_equal(text, "asap"))) {
        json_add_text(request, field->name, text);
        return true;
    }
    if (!cli_greet(cli))
        return false;

    /* An end such as 17:00 is the first one after the start. */
    enum operation_id operation = operation_id(operation_find(json_text(request, "op")));
    struct time_context context = {
        .zone = cli->zone,
        .now = cli_now(cli),
        .looks_back = operation == OP_HISTORY || operation == OP_UTILIZATION || operation == OP_WHO,
        .anchor = json_integer_or(request, "start", cli_now(cli)),
    };
    int64_t time = 0;
    if (!local_time_parse(text, &context, &time, &cli->error))
        return blame_option(cli, field->name);
    json_add_integer(request, field->name, time);
    return true;
}

static bool add_field(struct cli *cli, const struct field *field, const char *text, cJSON *request)
{
    if (field->type == FIELD_TIME || field->type == FIELD_START)
        return add_time(cli, field, text, request);

    cJSON *value = field_from_word(field, text);
    int64_t seconds = 0;
    if (field->type != FIELD_DURATION || cJSON_IsNull(value)) {
        json_add(request, field->name, value);
        return true;
    }

    cJSON_Delete(value);
    if (!local_duration_parse(text, &seconds, &cli->error))
        return blame_option(cli, field->name);
    json_add_integer(request, field->name, seconds);
    return true;
}

/* Bare words fill the operation's chief fields, in order, where no option has. */
struct option *cli_bare_option(const struct cli *cli, int position)
{
    const struct field *field = operation_find(cli->command->operation)->fields;
    for (; field->name != NULL; field++)
        if (field->bare && cli_option(cli, field->name) == NULL && position-- == 0)
            return options_find(&cli->options, field->name);
    return NULL;
}

static bool place_bare_words(struct cli *cli)
{
    FOR_EACH (word, &cli->options.bare) {
        struct option *option = cli_bare_option(cli, 0);
        if (option == NULL)
            return CLI_FAIL_INPUT(
                cli, "'%.64s' is one argument too many; quote what has spaces, or see --help",
                *word);
        option->value = *word;
    }
    return true;
}

cJSON *cli_build_request(struct cli *cli, const char *name)
{
    const struct operation *operation = operation_find(name);
    if (cli->command->arguments == NULL && !place_bare_words(cli))
        return NULL;

    cJSON *request = request_new(name);
    for (const struct field *field = operation->fields; field->name != NULL; field++) {
        const char *text = cli_option(cli, field->name);
        if (text != NULL && !add_field(cli, field, text, request)) {
            cJSON_Delete(request);
            return NULL;
        }
    }
    return request;
}

void cli_present(struct cli *cli, const cJSON *reply)
{
    const struct command *command = cli->command;
    const cJSON *rows = command->rows != NULL ? json_get(reply, command->rows) : reply;
    if (cli->format == FORMAT_JSON) {
        json_print(&cli->out, reply);
        buffer_add_char(&cli->out, '\n');
    } else if (cli->format == FORMAT_CSV) {
        rows_print_csv(rows, command->columns, true, &cli->out);
    } else if (command->present != NULL) {
        command->present(cli, reply);
    } else {
        rows_print(rows, command->columns, cli->zone, &cli->out);
    }
}

static void set_after(cJSON *request, int64_t after)
{
    cJSON_DeleteItemFromObjectCaseSensitive(request, "after");
    json_add_integer(request, "after", after);
}

/* Without --limit, every page is fetched and the reply is as if there had been one. */
static bool fetch_other_pages(struct cli *cli, cJSON *request, cJSON *reply)
{
    while (json_has(reply, "next") && !json_has(request, "limit")) {
        set_after(request, json_integer(reply, "next"));
        cJSON *page = cli_ask(cli, cJSON_Duplicate(request, true));
        if (page == NULL)
            return false;

        const char *rows = cli->command->rows;
        json_merge(json_get(reply, rows), cJSON_DetachItemFromObjectCaseSensitive(page, rows));
        cJSON_ReplaceItemInObjectCaseSensitive(
            reply, "next", cJSON_DetachItemFromObjectCaseSensitive(page, "next"));
        cJSON_Delete(page);
    }

    if (json_has(reply, "next") && cli->format != FORMAT_JSON)
        cli_say(cli, "there is more: --after %lld", (long long)json_integer(reply, "next"));
    return true;
}

/* People who leave a period out mean all of it. */
static void add_default_period(cJSON *request)
{
    if (!text_equal(json_text(request, "op"), "utilization"))
        return;
    if (!json_has(request, "from"))
        json_add_integer(request, "from", 0);
    if (!json_has(request, "to"))
        json_add_text(request, "to", "now");
}

bool run_operation(struct cli *cli)
{
    const struct command *command = cli->command;
    cJSON *request = cli_build_request(cli, command->operation);
    cJSON *reply = NULL;
    if (request != NULL && (command->fill == NULL || command->fill(cli, request)) &&
        (cli->format != FORMAT_TABLE || cli_greet(cli))) {
        add_default_period(request);
        reply = cli_call(cli, request);
    }

    bool succeeded = reply_is_ok(reply, &cli->error) && fetch_other_pages(cli, request, reply);
    if (succeeded)
        cli->error.status = STATUS_OK;
    if (succeeded || (reply != NULL && cli->format == FORMAT_JSON && !json_flag(reply, "ok")))
        cli_present(cli, reply);
    if (succeeded && json_count(json_get(reply, "problems")) > 0)
        cli->exit_status = 1;

    cJSON_Delete(request);
    cJSON_Delete(reply);
    return succeeded && cli->error.status == STATUS_OK;
}

static void present_event(struct cli *cli, const cJSON *event)
{
    if (cli->format == FORMAT_JSON) {
        cli_present(cli, event);
        return;
    }
    if (cli->format == FORMAT_CSV) {
        rows_print_csv(event, cli->command->columns, false, &cli->out);
        return;
    }

    struct buffer line = {0};
    buffer_format(&line, "%6lld  %-19s  %-10s", (long long)json_integer(event, "seq"),
                  zone_moment(cli->zone, json_time(event, "time")).text, json_text(event, "event"));
    if (json_has(event, "reservation"))
        buffer_format(&line, " #%lld", (long long)json_integer(event, "reservation"));
    buffer_format(&line, " %s, by %s", text_or(json_text(event, "detail"), ""),
                  json_text(event, "actor"));
    if (json_has(event, "reason"))
        buffer_format(&line, " (%s)", json_text(event, "reason"));

    text_make_printable(line.bytes);
    buffer_format(&cli->out, "%s\n", line.bytes);
    buffer_free(&line);
}

/* Returns once the watch has ended, with the error set and the request ready to resume. */
static void follow(struct cli *cli, cJSON *request)
{
    for (bool going = true; going;) {
        cJSON *line = client_receive(cli->client, &cli->error);
        going = line != NULL && (json_has(line, "seq") || reply_is_ok(line, &cli->error));
        if (going) {
            set_after(request, json_integer(line, "seq"));
            present_event(cli, line);
            going = cli_flush(cli);
        }
        cJSON_Delete(line);
    }
    cli_disconnect(cli);
}

/* It outlives a restart of the service, and misses nothing. */
bool run_watch(struct cli *cli)
{
    cJSON *request = cli_build_request(cli, "watch");
    bool ever_watched = false;
    if (request != NULL && cli_greet(cli) && cli->format == FORMAT_CSV)
        rows_print_csv(NULL, cli->command->columns, true, &cli->out);

    while (request != NULL && cli->zone != NULL && cli_flush(cli)) {
        cJSON *reply = cli_ask(cli, cJSON_Duplicate(request, true));
        if (reply != NULL) {
            ever_watched = true;
            set_after(request, json_integer(reply, "after"));
            cJSON_Delete(reply);
            follow(cli, request);
        }
        if (!ever_watched || cli->error.status != STATUS_BUSY)
            break;
        if (reply != NULL)
            cli_say(cli, "%s; it will resume after event %lld", cli->error.message,
                    (long long)json_integer(request, "after"));
        sleep(1);
    }
    cJSON_Delete(request);
    return false;
}
