/* migbook-agent: keeps one node's GPUs as the ledger wants them. */
#pragma once

#include "agent/reconcile.h"
#include "client/client.h"

struct agent {
    const struct options *options;
    const char *node;
    bool offers_whole; /* GPUs with MIG off too. */
    struct reconciler reconciler;
    struct client *client;

    /* The last visit to the GPUs: what was wanted, what was reported, and the lines that it had
     * for the log. */
    cJSON *wanted;
    cJSON *report;
    cJSON *remarks;
    int64_t visited_at; /* Monotonic microseconds. */
    int64_t rest;       /* Microseconds until the next, unless the ledger wants something else. */
};

/* One pass: asks what should exist and, if a visit to the GPUs is due, makes it so and reports. It
 * connects if need be. Without the service it changes nothing, so running jobs go on. */
bool agent_pass(struct agent *agent, struct error *error);

void agent_close(struct agent *agent);
