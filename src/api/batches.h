/* The reply of `allocate`, which `migbook plan` shares. */
#pragma once

#include "base/json.h"
#include "placement/greedy.h"

/* Each of `workloads` has a `name` and perhaps its minimums. The caller frees the array. */
struct workload *workloads_from_json(const cJSON *workloads);

struct allocation_reply {
    cJSON *reply;
    cJSON *allocations;
    cJSON *rejected;
    struct measure used;
};

void allocation_reply_begin(struct allocation_reply *out, cJSON *reply);

/* Returns the new entry. */
cJSON *allocation_reply_serve(struct allocation_reply *out, const char *workload,
                              const char *profile, struct measure size);
void allocation_reply_reject(struct allocation_reply *out, const char *workload);
void allocation_reply_end(struct allocation_reply *out, struct measure capacity);
