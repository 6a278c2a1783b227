/* Counters and cached sums. */
#pragma once

#include "base/tally.h"
#include "base/window.h"
#include "store/store.h"

void store_count_refusal(struct store *store, int64_t now, const char *reason, const char *profile);

/* The most frequent come first. */
typedef void refusal_visitor(void *context, const char *reason, const char *profile, int64_t count);
void store_list_refusals(struct store *store, struct window period, refusal_visitor *visit,
                         void *context);

enum {
    ALL_TENANTS = 0
};

/* `day` is a local day's first instant. */
void store_put_totals(struct store *store, int64_t day, int tenant, const char *dimension,
                      const struct tally *sums);
void store_add_up_totals(struct store *store, int64_t day, int tenant, const char *dimension,
                         struct tally *sums);
int64_t store_count_totals(struct store *store);
void store_clear_totals(struct store *store);
