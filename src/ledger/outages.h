/* Taking GPUs out of service, for now or for a window, and putting them back. */
#pragma once

#include "ledger/ledger.h"

/* Whom an outage hits. */
struct impact {
    struct ids evicted;   /* Scheduled ones: each is moved or displaced once eviction is over. */
    struct ids cut_short; /* Active ones that lose an instance, now or when the window starts. */
    int64_t maintenance;
};

void impact_free(struct impact *impact);

/* Whether scheduled reservations still lie on GPUs that were taken away. Settling moves them. */
bool outages_are_evicting(const struct ledger *ledger);

/* `kind` is OUTAGE_DRAINED or OUTAGE_DOWN. Doing it again changes nothing. */
bool outages_take_out(struct ledger *ledger, const struct gpu *gpu, enum outage_kind kind,
                      const char *reason, struct impact *impact, struct error *error);
void outages_resume(struct ledger *ledger, const struct gpu *gpu);

struct maintenance_request {
    const struct gpu *gpu; /* Or NULL for all of the node's. */
    const char *node;
    struct window window;
    const char *reason;
    bool force;
    bool at_once; /* Eviction is not left to settling: for a dry run. */
};

bool outages_add_maintenance(struct ledger *ledger, const struct maintenance_request *request,
                             struct impact *impact, struct refusal *refusal);
bool outages_cancel_maintenance(struct ledger *ledger, int64_t id, struct error *error);

/* Gives a new GPU the maintenance windows of its node. */
void outages_inherit(struct ledger *ledger, const struct gpu *gpu);

/* Ends all of the GPU's outages, because it is retired. */
void outages_lift_all(struct ledger *ledger, const struct gpu *gpu);

/* "up", "drained", "down" or "maintenance" at a time from now on, and why. */
const char *outages_gpu_state(const struct outages *outages, int gpu, int64_t time,
                              const char **reason);

/* Appends the live reservations with an instance on the GPU in the window. It leaves the list in
 * order and without repeats. */
void ledger_holders(const struct ledger *ledger, int gpu, struct window window, struct ids *ids);

/* After the store's outages were changed. */
void outages_reload(struct ledger *ledger);
