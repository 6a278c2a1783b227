/* migbook-agent: keeps one node's GPUs as the ledger wants them. */
#pragma once

#include "agent/reconcile.h"
#include "client/client.h"

struct agent {
    const struct options *options;
    const char *node;
    bool offers_whole; /* GPUs with MIG off too. */
    bool single_pass;
    struct nvml nvml;
    struct reconciler reconciler;

    struct client *client;
    VECTOR(struct card) cards; /* Those that it manages. */
    int64_t registered_at;     /* Monotonic microseconds, or 0 if that is due. */
    int64_t passes;
    int troubled_passes;
};

/* One pass: asks what should exist, makes it so, and reports. It connects if need be. Without the
 * service it changes nothing, so running jobs go on. */
bool agent_pass(struct agent *agent, struct error *error);

void agent_close(struct agent *agent);
