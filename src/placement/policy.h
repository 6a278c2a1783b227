/* Choosing among the places that are free, without moving anything. */
#pragma once

#include "placement/calendar.h"

/* The service uses the first. The next four are there to be compared with it. */
enum policy {
    POLICY_MIGBOOK,
    POLICY_FIRST_FIT,
    POLICY_BEST_FIT,
    POLICY_DRIVER_ORDER,
    POLICY_LEAST_FRAGMENTATION,
    POLICY_COUNT,

    /* For a batch that comes largest first: the poorest block, which never blocks the rest. */
    POLICY_POOREST_BLOCK,
};

extern const char *const policy_names[POLICY_COUNT];

/* Gives each wish in turn the best free place on `node`, or on any. All have the same window.
 * Returns how many found one, leaves the others at ANYWHERE, and sums their cost in `*cost`. */
int policy_place(const struct calendar *calendar, enum policy policy, int node, struct hold *wishes,
                 int count, double *cost);
