/* Making one GPU match the ledger. It compares what should exist with what does, so a reboot, a
 * crash and a missed reply all heal in the same way. */
#pragma once

#include "agent/card.h"
#include "agent/journal.h"

struct reconciler {
    struct journal journal;
    bool dry_run;
    bool adopt;           /* Instances that are not in the journal are taken into it. */
    int64_t signal_after; /* Seconds of overrun before its processes are signalled, or -1. */

    const cJSON *wanted; /* The `instances` of the last `agent.sync` reply. */
    cJSON *instances;    /* These two are added to, for the next request. */
    cJSON *obstacles;
    bool awaits_exit; /* Set when processes have been signalled, and may go at any moment. */
};

/* Destroys what has ended, creates what is wanted, and reports on both. */
void reconcile_card(struct reconciler *reconciler, struct card *card);
