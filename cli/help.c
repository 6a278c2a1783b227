/* A command's options, its help and its completion, all from the tables. */
#include <ctype.h>
#include <string.h>

#include "cli.h"

static const struct option output_options[] = {
    {"json", 0, NULL, "Print the protocol's reply", NULL},
    {"help", 'h', NULL, "Print this help", NULL},
    {0},
};

static const struct option csv_option[] = {{"csv", 0, NULL, "Print the rows as CSV", NULL}, {0}};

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
    options_add(options, output_options);
    if (!command->standalone) {
        options_add(options, client_options);
        options_add(options, ledger_options);
    }
    return own;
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

static void add_usage(const struct cli *cli, struct buffer *out)
{
    const struct command *command = cli->command;
    const struct operation *operation = operation_find(command->operation);
    buffer_format(out, "Usage: %s %s [OPTIONS]", cli->program, command->name);
    if (command->arguments != NULL)
        buffer_format(out, " %s", command->arguments);

    for (int i = 0; operation != NULL && operation->fields[i].name != NULL; i++) {
        const struct field *field = &operation->fields[i];
        struct phrase name = phrase_format(field->required ? "%s" : "[%s]", field->name);
        for (char *letter = name.text; *letter != '\0'; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        if (field->bare)
            buffer_format(out, " %s", name.text);
    }
    buffer_format(out, "\n\n%s.\n\n", command_summary(command));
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

    add_usage(cli, out);
    options_describe(&options, 0, own, out);
    buffer_add(out, own > 0 ? "\n" : "");
    options_describe(&options, own, options.table.count, out);

    if (takes(&options, own, "TIME"))
        buffer_add(out,
                   "\nA TIME is like 2027-03-30 09:00, 09:00, tomorrow, tue 09:00, last fri or "
                   "now+2h.\n");
    if (takes(&options, own, "DURATION"))
        buffer_add(out, "A DURATION is like 90m, 1h30m, 3d, 01:30:00 or 1-12.\n");

    buffer_add(out, "\nExamples:\n");
    for (const char *line = cli->command->example; *line != '\0';) {
        size_t length = strcspn(line, "\n");
        buffer_format(out, "  %s %.*s\n", cli->program, (int)length, line);
        line += length + (line[length] == '\n');
    }
    options_free(&options);
}

static void complete_command(const struct command *command, struct buffer *out)
{
    struct options options = {0};
    command_options(command, &options);
    buffer_format(out, "    '%s '*) words+='", command->name);
    FOR_EACH (option, &options.table) {
        buffer_add(out, " ");
        option_spell(option->name, out);
    }
    buffer_add(out, "' ;;&\n");
    options_free(&options);

    const char *space = strchr(command->name, ' ');
    if (space != NULL)
        buffer_format(out, "    '%.*s ') words+=' %s' ;;&\n", (int)(space - command->name),
                      command->name, space + 1);
    buffer_format(out, "    ' ') words+=' %.*s' ;;&\n", (int)strcspn(command->name, " "),
                  command->name);
}

bool run_completion(struct cli *cli)
{
    struct buffer *out = &cli->out;
    const char *function = cli->audience == FOR_ADMINS ? "_migbook_admin" : "_migbook";
    buffer_format(out,
                  "%s() {\n    local words=''\n    case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n",
                  function);
    for (int i = 0; i < command_count; i++)
        if ((commands[i].audience & cli->audience) != 0)
            complete_command(&commands[i], out);

    buffer_format(
        out,
        "    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\" | sort -u)\n"
        "}\ncomplete -o default -F %s %s\n",
        function, cli->program);
    return true;
}
