/* Sizing and booking a group of jobs, so that the worst-off one runs as well as it can. */
#pragma once

#include "ledger/reserve.h"

struct curve_point {
    const char *profile;
    double throughput;
};

struct shared_job {
    const char *name;
    struct curve_point *curve;
    int point_count;

    /* The result. */
    struct booking *booking;
    double performance;
    const struct profile *next; /* The next size that would run it faster, if there is one. */
    const char *limited_by;     /* What kept it from that: "room", "quota" or "max_slices". */
};

struct sharing {
    struct order order;
    int64_t max_slices; /* Or FOREVER. */
    struct shared_job *jobs;
    int count;

    /* The result. */
    double min_performance;
    bool exact;
    const struct profile *equal_profile; /* The best that all could have alike, if any. */
    double equal_performance;
};

/* Books all of the jobs or none. */
bool ledger_share(struct ledger *ledger, struct sharing *sharing, struct refusal *refusal);
