/* migbook-agent: its options, and its loop. */
#include <signal.h>
#include <stdio.h>

#include "agent/agent.h"
#include "base/log.h"
#include "base/time_text.h"
#include "wire/operations.h"

enum {
    PASS_MILLISECONDS = 500
};

static const struct option table[] = {
    {"node", 0, "NAME", "This node's name (default: MIGBOOK_NODE, or its host name)", NULL},
    {"state", 0, "FILE", "What it has created (default: /var/lib/migbook-agent/NODE.json)", NULL},
    {"whole", 0, NULL, "Offer GPUs with MIG off too, as the profile 'whole'", NULL},
    {"adopt", 0, NULL, "Take the instances that exist now as its own, to destroy when idle", NULL},
    {"signal-overruns", 0, "DURATION", "After this long, send TERM and then KILL to what overruns",
     NULL},
    {"dry-run", 'n', NULL, "Only look, say what it would do, and exit", NULL},
    {"once", 0, NULL, "Make one pass and exit", NULL},
    {"version", 0, NULL, "Print the version", NULL},
    {"help", 'h', NULL, "Print this help", NULL},
    {0},
};

static void print_help(const struct options *options)
{
    struct buffer text = {0};
    buffer_add(&text,
               "Usage: migbook-agent [OPTIONS]\n\nCreates and destroys this node's MIG instances "
               "as the ledger books them. It never changes MIG mode.\n\n");
    options_describe(options, 0, options->table.count, &text);
    buffer_add(&text,
               "\nExample:\n  migbook-agent --server ledger.example.org:7443 --tls-ca ca.pem "
               "--token-file agent.token\n");
    fputs(text.bytes, stdout);
    buffer_free(&text);
}

/* Signals are taken only between passes, so a stop never leaves half an instance. */
static bool keep_reconciling(struct agent *agent, struct error *error)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigaddset(&stop, SIGINT);
    sigprocmask(SIG_BLOCK, &stop, NULL);

    struct error last = {0};
    const struct timespec pause = {0, PASS_MILLISECONDS * 1000000L};
    do {
        if (agent_pass(agent, error)) {
            if (last.status != STATUS_OK)
                log_line("in step with the ledger again");
            last = (struct error){0};
        } else if (status_exit_code(error->status) == status_exit_code(STATUS_DENIED) ||
                   error->status == STATUS_BAD_REQUEST) {
            return false;
        } else if (!text_equal(error->message, last.message)) {
            log_line("%s; trying again", error->message);
            last = *error;
        }
    } while (sigtimedwait(&stop, NULL, &pause) < 0);

    log_line("stopping; the instances stay as they are");
    return true;
}

static bool read_signal_delay(const char *text, int64_t *seconds, struct error *error)
{
    *seconds = -1;
    return text == NULL || duration_parse(text, seconds) ||
           FAIL_INPUT(error, "--signal-overruns must be a duration such as 0s or 5m");
}

static bool run(const struct options *options, struct error *error)
{
    if (options->bare.count > 0 || options->command != NULL)
        return FAIL_INPUT(error, "migbook-agent takes only options; see --help");

    struct phrase own_name = client_node_name();
    bool dry_run = options_get(options, "dry-run") != NULL;
    struct agent agent = {
        .options = options,
        .node = text_or(options_get(options, "node"), own_name.text),
        .offers_whole = options_get(options, "whole") != NULL,
        .single_pass = dry_run || options_get(options, "once") != NULL,
        .reconciler = {.dry_run = dry_run, .adopt = options_get(options, "adopt") != NULL},
    };
    struct buffer state = {0};
    buffer_format(&state, "/var/lib/migbook-agent/%s.json", agent.node);

    bool succeeded =
        read_signal_delay(options_get(options, "signal-overruns"), &agent.reconciler.signal_after,
                          error) &&
        nvml_open(&agent.nvml, error) &&
        journal_open(&agent.reconciler.journal, text_or(options_get(options, "state"), state.bytes),
                     dry_run, error) &&
        (agent.single_pass ? agent_pass(&agent, error) : keep_reconciling(&agent, error));
    agent_close(&agent);
    buffer_free(&state);
    return succeeded;
}

int main(int count, char **words)
{
    struct options options = {0};
    struct error error = {0};
    options_add(&options, table);
    options_add(&options, client_options);
    signal(SIGPIPE, SIG_IGN);

    bool succeeded = count == 0 || options_parse(&options, words + 1, false, &error);
    if (succeeded && options_get(&options, "help") != NULL)
        print_help(&options);
    else if (succeeded && options_get(&options, "version") != NULL)
        puts("migbook-agent " MIGBOOK_VERSION);
    else if (succeeded)
        succeeded = run(&options, &error);

    if (!succeeded)
        fprintf(stderr, "migbook-agent: %s\n", error.message);
    options_free(&options);
    return succeeded ? 0 : status_exit_code(error.status);
}
