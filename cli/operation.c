/* Running a command that is an operation: the request, its pages, and the reply or the refusal. */
#include <string.h>

#include "cli.h"
#include "table.h"

void cli_present(struct cli *cli, const cJSON *reply)
{
    const struct command *command = cli->command;
    const cJSON *rows = command->rows != NULL ? json_get(reply, command->rows) : reply;
    if (cli->format == FORMAT_JSON) {
        json_print(&cli->out, reply);
        buffer_add_char(&cli->out, '\n');
    } else if (cli->format == FORMAT_CSV) {
        rows_print_csv(rows, command->columns, !cli->printed_header, &cli->out);
        cli->printed_header = true;
    } else if (command->present != NULL) {
        command->present(cli, reply);
    } else if (json_count(rows) > 0) {
        rows_print(rows, command->columns, cli->zone, &cli->out);
    } else {
        cli_say(cli, "there are no %s to show", command->rows);
    }
}

void request_set_after(cJSON *request, int64_t after)
{
    cJSON_DeleteItemFromObjectCaseSensitive(request, "after");
    json_add_integer(request, "after", after);
}

/* Without --limit, every page is fetched and the reply is as if there had been one. */
static bool fetch_other_pages(struct cli *cli, cJSON *request, cJSON *reply)
{
    while (json_has(reply, "next") && !json_has(request, "limit")) {
        request_set_after(request, json_integer(reply, "next"));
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

static bool fail_as_required(struct cli *cli, const char *what)
{
    const char *example = cli->command->example;
    return CLI_FAIL_INPUT(cli, "%s is required, as in: %s %.*s", what, cli->program,
                          (int)strcspn(example, "\n"), example);
}

bool cli_check_required(struct cli *cli, const cJSON *request)
{
    const char *operation = json_text(request, "op");
    const struct field *fields = operation_find(operation)->fields;
    bool takes_length = cli_has_option(cli, "duration") && cli_has_option(cli, "end");
    bool has_length = json_has(request, "duration") || json_has(request, "end");
    if (takes_length && !has_length && !text_equal(operation, "amend"))
        return fail_as_required(cli, "-t DURATION or --end TIME");

    for (const struct field *field = fields; field->name != NULL; field++)
        if (field->required && json_get(request, field->name) == NULL)
            return fail_as_required(cli, option_spelling(field->name).text);
    return true;
}

static bool send_and_present(struct cli *cli, cJSON *request)
{
    if (!cli_check_required(cli, request) || (cli->format == FORMAT_TABLE && !cli_greet(cli)))
        return false;

    cJSON *reply = cli_call(cli, request);
    if (!reply_is_ok(reply, &cli->error)) {
        cli->refusal = reply;
        if (reply != NULL)
            refusal_reword(cli, request, reply);
        return false;
    }

    bool whole = fetch_other_pages(cli, request, reply);
    if (whole) {
        cli->error.status = STATUS_OK;
        cli_present(cli, reply);
    }
    if (json_count(json_get(reply, "problems")) > 0)
        cli->exit_status = 1;
    cJSON_Delete(reply);
    return whole && cli->error.status == STATUS_OK;
}

bool run_operation(struct cli *cli)
{
    /* Files come first, since one may hold what could have been options. */
    const struct command *command = cli->command;
    cJSON *from_files = json_object();
    bool filled = command->fill == NULL || command->fill(cli, from_files);
    cJSON *request = filled ? cli_build_request(cli, command->operation) : NULL;
    if (request == NULL) {
        cJSON_Delete(from_files);
        return false;
    }

    json_merge(request, from_files);
    bool succeeded = send_and_present(cli, request);
    cJSON_Delete(request);
    return succeeded;
}

static bool run_for_each_word(struct cli *cli, const char *field)
{
    struct option *option = options_find(&cli->options, field);
    if (option->value != NULL && cli->options.bare.count > 0)
        return CLI_FAIL_INPUT(cli, "give --%s or bare %ss, not both", field, field);
    if (cli->options.bare.count == 0)
        return run_operation(cli);

    FOR_EACH (word, &cli->options.bare) {
        option->value = *word;
        if (!run_operation(cli))
            return false;
    }
    return true;
}

bool run_for_each_id(struct cli *cli)
{
    return run_for_each_word(cli, "id");
}

static bool run_for_each_gpu_of(struct cli *cli, const char *node)
{
    cJSON *request = request_new("status");
    json_add_text(request, "node", node);
    cJSON *reply = cli_ask(cli, request);

    /* One that is down has nothing left to drain, and would refuse. */
    bool drains = text_equal(cli->command->operation, "gpu.drain");
    struct option *option = options_find(&cli->options, "gpu");
    bool succeeded = reply != NULL;
    JSON_FOR_EACH (gpu, json_get(reply, "gpus")) {
        option->value = json_text(gpu, "name");
        if (drains && text_equal(json_text(gpu, "state"), "down"))
            cli_say(cli, "%s stays down", option->value);
        else
            succeeded = succeeded && run_operation(cli);
    }
    option->value = NULL;
    cJSON_Delete(reply);
    return succeeded;
}

bool run_for_each_gpu(struct cli *cli)
{
    const char *node = cli_option(cli, "node");
    if (node == NULL)
        return run_for_each_word(cli, "gpu");
    if (cli_option(cli, "gpu") != NULL || cli->options.bare.count > 0)
        return CLI_FAIL_INPUT(cli, "give --node or GPUs, not both");
    return run_for_each_gpu_of(cli, node);
}
