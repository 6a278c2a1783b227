/* From options to a request. */
#include <grp.h>
#include <pwd.h>
#include <string.h>

#include "base/time_text.h"
#include "cli.h"
#include "local_time.h"

bool cli_blame(struct cli *cli, const char *name)
{
    return FAIL_AT(&cli->error, "%s", option_spelling(name).text);
}

bool cli_duration(struct cli *cli, const char *option, int64_t fallback, int64_t *seconds)
{
    const char *text = cli_option(cli, option);
    *seconds = fallback;
    return text == NULL || local_duration_parse(text, seconds, &cli->error) ||
           cli_blame(cli, option);
}

/* 'alice bob' is nearly always two names, but a directory may well have a group 'domain users'. */
static bool check_commas(struct cli *cli, const struct field *field, const cJSON *list)
{
    JSON_FOR_EACH (entry, list) {
        const char *text = text_or(cJSON_GetStringValue(entry), "");
        if (strpbrk(text, " \t\n;") == NULL)
            continue;

        bool known =
            strstr(field->name, "groups") != NULL ? getgrnam(text) != NULL : getpwnam(text) != NULL;
        if (!known) {
            error_set(&cli->error, STATUS_BAD_REQUEST,
                      "'%.128s' would be a single entry; put commas between entries", text);
            return cli_blame(cli, field->name);
        }
    }
    return true;
}

static bool add_field(struct cli *cli, const struct field *field, const char *text, cJSON *request)
{
    cJSON *value = field_from_word(field, text);
    if (field->type != FIELD_DURATION || cJSON_IsNull(value))
        return check_commas(cli, field, json_add(request, field->name, value));

    int64_t seconds = 0;
    cJSON_Delete(value);
    if (!cli_duration(cli, field->name, 0, &seconds))
        return false;
    if (seconds < field->least || seconds > field->most)
        return CLI_FAIL_INPUT(cli, "%s must be from %s to %s", option_spelling(field->name).text,
                              duration_format(field->least).text,
                              duration_format(field->most).text);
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

static bool add_fields(struct cli *cli, const struct operation *operation, cJSON *request)
{
    for (const struct field *field = operation->fields; field->name != NULL; field++) {
        const char *text = cli_option(cli, field->name);
        if (text != NULL && !field_is_time(field) && !add_field(cli, field, text, request))
            return false;
    }
    return true;
}

cJSON *cli_build_request(struct cli *cli, const char *name)
{
    const struct operation *operation = operation_find(name);
    if (cli->command->arguments == NULL && !place_bare_words(cli))
        return NULL;

    cJSON *request = request_new(name);
    if (add_fields(cli, operation, request) && request_add_times(cli, operation, request))
        return request;
    cJSON_Delete(request);
    return NULL;
}
