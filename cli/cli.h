/* migbook and migbook-admin: one program with two tables of contents. */
#pragma once

#include "api/api.h"
#include "client/client.h"
#include "wire/request.h"

enum audience {
    FOR_TENANTS = 1,
    FOR_ADMINS = 2,
    FOR_BOTH = FOR_TENANTS | FOR_ADMINS,
};

enum format {
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_CSV,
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
    int failure_status;     /* Instead of the error's own. */
    const char *on_failure; /* Printed on standard output, whatever went wrong. */
};

extern const struct command commands[];
extern const int command_count;

struct cli {
    enum audience audience;
    const char *program;
    const struct command *command;
    struct options options;
    enum format format;

    struct client *client;
    struct ledger *ledger; /* With --db. */
    int timeout_seconds;
    cJSON *hello;
    struct zone *zone;

    struct buffer out; /* For standard output. */
    struct error error;
    int exit_status; /* Of a command that did not fail. */
};

#define CLI_FAIL(cli, ...) FAIL(&(cli)->error, __VA_ARGS__)
#define CLI_FAIL_INPUT(cli, ...) FAIL_INPUT(&(cli)->error, __VA_ARGS__)

/* cli.c */
int cli_main(enum audience audience, char **words);

/* Where the command's name begins: options that every command has may come before it. */
char **cli_skip_options(char **words);

/* Takes the command's one or two words out of the list. NULL if they name none. */
const struct command *cli_take_command(char **words);

static inline const char *cli_option(const struct cli *cli, const char *name)
{
    return options_get(&cli->options, name);
}

/* A line on standard error. */
void cli_say(const struct cli *cli, const char *format, ...) PRINTF_LIKE(2);
bool cli_flush(struct cli *cli);

/* The command's one bare word, or NULL with an error that says what it is. */
const char *cli_argument(struct cli *cli);

/* help.c. It returns the index at which the options that every command shares begin. */
int command_options(const struct command *command, struct options *options);
bool command_takes_command(const struct command *command);
const char *command_summary(const struct command *command);
void command_usage(const struct command *command, struct buffer *out);
void help_overview(struct cli *cli, const char *group);
void help_command(struct cli *cli);
extern const char time_spellings[];
extern const char duration_spellings[];

/* session.c. Both connect, or open --db, on first use. The first returns refusals too. The second
 * deletes the request, and gives NULL for a refusal. */
cJSON *cli_call(struct cli *cli, const cJSON *request);
cJSON *cli_ask(struct cli *cli, cJSON *request);

/* Learns the ledger's time and zone, once. */
bool cli_greet(struct cli *cli);
int64_t cli_now(const struct cli *cli);
void cli_disconnect(struct cli *cli);

/* request.c */
command_runner run_operation, run_watch;

/* A request with the options that are fields of the operation, or NULL. */
cJSON *cli_build_request(struct cli *cli, const char *operation);

/* The option that the bare word at `position` stands for, or NULL. */
struct option *cli_bare_option(const struct cli *cli, int position);

/* An option's duration, or `fallback` if it is absent. */
bool cli_duration(struct cli *cli, const char *option, int64_t fallback, int64_t *seconds);

/* Prints a reply in the chosen format. */
void cli_present(struct cli *cli, const cJSON *reply);

/* Commands, by file. */
presenter present_status, present_calendar;
presenter present_reservation, present_allocation, present_sharing, present_quota,
    present_utilization, present_layout, present_impact, present_token, present_import,
    present_check, present_metrics, present_hello, present_done;
request_filler fill_workloads, fill_jobs, fill_gpus;
command_runner run_plan, run_sm_share, run_job, run_env, run_profile, run_replay, run_compare,
    run_report, run_backup, run_manual, run_completion, run_complete;
