/* Stands between the wall clock and a real ledger. What has ended cannot begin again, so a clock
 * that is wrongly far ahead would expire every reservation for good. */
#pragma once

#include "base/buffer.h"
#include "store/store.h"

struct clock_guard {
    int64_t boot;       /* The latest time at which the clock or the ledger has put the boot. */
    struct buffer mark; /* The file that makes a restart remember a leap. */
    bool behind;
    bool tripped; /* It has refused the clock. */
};

/* Refuses a `now` that is too long after the ledger's last run, unless the admin accepts it. */
bool clock_guard_open(struct clock_guard *guard, struct store *store, int64_t now, bool accepted,
                      struct error *error);
void clock_guard_close(struct clock_guard *guard);

/* Reads the wall clock, and refuses it if it has leapt ahead. */
bool clock_guard_read(struct clock_guard *guard, int64_t *now, struct error *error);
