/* A command's options and its help, from the tables. */
#include <ctype.h>
#include <string.h>

#include "cli.h"

const char time_spellings[] =
    "A TIME is like '2027-03-30 09:00', 09:00, tomorrow, 'tue 09:00', 'last fri' or now+2h.";
const char duration_spellings[] = "A DURATION is like 90m, 1h30m, 3d, 01:30:00 or 1-12.";

static const struct option csv_option[] = {{"csv", 0, NULL, "Print the rows as CSV", NULL}, {0}};
static const struct option json_option[] = {{"json", 0, NULL, "Print the reply as JSON", NULL},
                                            {0}};
static const struct option help_option[] = {{"help", 'h', NULL, "Print this help", NULL}, {0}};

static const struct option ledger_options[] = {
    {"db", 0, "FILE", "Read this ledger or backup, without a service", NULL},
    {"tz", 0, "ZONE", "Read and show times in this zone, not the ledger's", NULL},
    {0},
};

static const char *placeholder_for(const struct field *field)
{
    bool list = field->list_limit > 0;
    switch (field->type) {
    case FIELD_FLAG:
        return NULL;
    case FIELD_CHOICE:
        return field->choices;
    case FIELD_INTEGER:
    case FIELD_NUMBER:
        return list ? "N,..." : "N";
    case FIELD_TIME:
    case FIELD_START:
        return "TIME";
    case FIELD_DURATION:
        return "DURATION";
    case FIELD_NOTE:
        return "TEXT";
    default:
        return list ? "NAME,..." : "NAME";
    }
}

int command_options(const struct command *command, struct options *options)
{
    const struct operation *operation = operation_find(command->operation);
    for (int i = 0; operation != NULL && operation->fields[i].name != NULL; i++) {
        const struct field *field = &operation->fields[i];
        if (field->type != FIELD_OBJECT)
            VECTOR_PUSH(&options->table,
                        (struct option){field->name, field->letter, placeholder_for(field),
                                        field->help, NULL});
    }
    if (command->options != NULL)
        options_add(options, command->options);

    int own = options->table.count;
    if (command->columns != NULL)
        options_add(options, csv_option);
    if (!command->only_text)
        options_add(options, json_option);
    options_add(options, help_option);
    if (!command->standalone) {
        options_add(options, client_options);
        options_add(options, ledger_options);
    }
    return own;
}

bool command_takes_command(const struct command *command)
{
    return command->arguments != NULL && strstr(command->arguments, "COMMAND") != NULL;
}

const char *command_summary(const struct command *command)
{
    return command->summary != NULL ? command->summary
                                    : operation_find(command->operation)->summary;
}

void help_overview(struct cli *cli, const char *group)
{
    struct buffer *out = &cli->out;
    buffer_format(out, "Usage: %s COMMAND [OPTIONS]\n\n", cli->program);
    for (const struct command *command = commands; command < commands + command_count; command++) {
        bool listed = group != NULL ? text_starts_with(command->name, group)
                                    : (command->audience & cli->audience) != 0;
        if (listed)
            buffer_format(out, "  %-20s%s\n", command->name, command_summary(command));
    }

    buffer_format(out, "\n'%s COMMAND --help' has the options and examples. The commands for %s.\n",
                  cli->program,
                  cli->audience == FOR_ADMINS ? "tenants are in migbook"
                                              : "admins are in migbook-admin");
}

void command_usage(const struct command *command, struct buffer *out)
{
    const struct operation *operation = operation_find(command->operation);
    buffer_format(out, "%s [OPTIONS]", command->name);
    if (command->arguments != NULL)
        buffer_format(out, " %s", command->arguments);

    for (int i = 0; operation != NULL && operation->fields[i].name != NULL; i++) {
        const struct field *field = &operation->fields[i];
        struct phrase name = phrase_format(field->required ? "%s" : "[%s]", field->name);
        for (char *letter = name.text; *letter != '\0'; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        if (field->bare && command->arguments == NULL)
            buffer_format(out, " %s", name.text);
    }
}

static bool takes(const struct options *options, int own, const char *placeholder)
{
    for (int i = 0; i < own; i++)
        if (text_equal(options->table.items[i].placeholder, placeholder))
            return true;
    return false;
}

void help_command(struct cli *cli)
{
    struct buffer *out = &cli->out;
    struct options options = {0};
    int own = command_options(cli->command, &options);

    buffer_format(out, "Usage: %s ", cli->program);
    command_usage(cli->command, out);
    buffer_format(out, "\n\n%s.\n\n", command_summary(cli->command));
    options_describe(&options, 0, own, out);
    buffer_add(out, own > 0 ? "\n" : "");
    options_describe(&options, own, options.table.count, out);

    if (takes(&options, own, "TIME"))
        buffer_format(out, "\n%s\n", time_spellings);
    if (takes(&options, own, "DURATION"))
        buffer_format(out, "\n%s\n", duration_spellings);

    buffer_add(out, "\nExamples:\n");
    examples_describe(cli->program, cli->command->example, out);
    options_free(&options);
}
