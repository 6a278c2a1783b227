/* The requests that every side of the benchmark gets: 1 to 8 hours of an A100-40GB, for one of
 * 100 tenants, each with a key. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "base/window.h"

/* 2027-03-22T00:00:00Z: the time on every seeded ledger's clock. */
#define BENCH_NOW INT64_C(1805673600)

enum {
    TENANT_COUNT = 100,
    USERS_PER_TENANT = 4,
};

struct wanted {
    int tenant;
    const char *profile;
    struct window window;
    struct phrase key;
};

/* It starts on a whole minute within `starts`. */
struct wanted wanted_draw(uint64_t *random, struct window starts);

/* As migbook's `reserve`, without the newline. */
void wanted_spell(const struct wanted *wanted, struct buffer *line);

/* The word as a number. It ends the program if it is none. */
int64_t number_argument(const char *word);
