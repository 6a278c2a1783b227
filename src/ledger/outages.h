/* Taking GPUs out of service until further notice, and putting them back. */
#pragma once

#include "ledger/ledger.h"

/* The slots of an outage that leaves nothing. */
#define WHOLE_GPU (ALL_SLOTS | SCARCE_BIT)

/* Whom an outage hits. */
struct impact {
    struct ids evicted;   /* Scheduled ones: each is moved or displaced once eviction is over. */
    struct ids cut_short; /* Active ones that lose an instance, now or when the window starts. */
};

void impact_free(struct impact *impact);

/* Whether scheduled reservations still lie on GPUs that were taken away. Settling moves them. */
bool outages_are_evicting(const struct ledger *ledger);

/* `kind` is OUTAGE_DRAINED or OUTAGE_DOWN. Doing it again changes nothing. */
bool outages_take_out(struct ledger *ledger, const struct gpu *gpu, enum outage_kind kind,
                      const char *reason, struct impact *impact, struct error *error);
void outages_resume(struct ledger *ledger, const struct gpu *gpu);

/* Ends all of the GPU's outages, because it is retired. */
void outages_lift_all(struct ledger *ledger, const struct gpu *gpu);

/* "up", "drained", "down" or "maintenance" at a time from now on, and why. */
const char *outages_gpu_state(const struct outages *outages, int gpu, int64_t time,
                              const char **reason);

/* Lists the GPU's holders in the window, and cuts the active ones short unless `reason` is none. */
void outages_hit_holders(struct ledger *ledger, int gpu, struct window window,
                         enum end_reason reason, struct impact *impact);
