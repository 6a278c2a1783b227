/* The table of commands. Dispatch, help, the man pages and completion all read it. */
#pragma once

#include "base/json.h"
#include "base/options.h"

enum audience {
    FOR_TENANTS = 1,
    FOR_ADMINS = 2,
    FOR_BOTH = FOR_TENANTS | FOR_ADMINS,
};

struct cli;

/* Returns false with the error set. */
typedef bool command_runner(struct cli *cli);

/* Writes a reply for people into the output. It may set the error. */
typedef void presenter(struct cli *cli, const cJSON *reply);

/* Adds what does not come from options to a request. */
typedef bool request_filler(struct cli *cli, cJSON *request);

struct command {
    const char *name;
    enum audience audience;
    const char *example; /* Without the program's name. Lines are examples of their own. */

    /* An operation's fields become options, and it is run by sending them. */
    const char *operation;
    request_filler *fill;

    /* The reply's rows, or its one object, and their columns. In the table only those before a
     * '|' are shown. */
    const char *rows;
    const char *columns;
    presenter *present; /* If not that table. */

    /* For a command that is more than its operation, or has none. */
    command_runner *run;
    const char *summary;
    const char *arguments; /* If set, the command takes its bare words itself. */
    const struct option *options;
    bool standalone;        /* It needs no service. */
    bool only_text;         /* It has no --json. */
    int failure_status;     /* Instead of the error's own. */
    const char *on_failure; /* Printed on standard output, whatever went wrong. */
};

extern const struct command commands[];
extern const int command_count;

/* Where the command's name begins: options that every command has may come before it. */
char **cli_skip_options(char **words);

/* Takes the command's one or two words out of the list. NULL if they name none. */
const struct command *cli_take_command(char **words);

/* It returns the index at which the options that every command shares begin. */
int command_options(const struct command *command, struct options *options);
bool command_takes_command(const struct command *command);
const char *command_summary(const struct command *command);
void command_usage(const struct command *command, struct buffer *out);
