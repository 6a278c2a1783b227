/* The fleet at one instant, past or future. */
#pragma once

#include "api/call.h"

struct snapshot {
    int64_t at;
    struct survey survey;    /* Its occupants are by GPU and slot, with their whole windows. */
    const struct gpu **gpus; /* Those in service then, in order. */
    int count;
};

/* At the request's `at`, of one node or with NULL of all. */
void snapshot_take(struct snapshot *snapshot, struct call *call, const char *node);
void snapshot_free(struct snapshot *snapshot);
