/* One page of a list, by the request's `limit` and `after`. */
#pragma once

#include "api/call.h"

struct page {
    struct call *call;
    cJSON *rows;
    int64_t last; /* The key of the last row; at first, `after`. */
    int room;
    bool more;
};

/* Its rows go under `name` in the reply. */
struct page page_begin(struct call *call, const char *name);

/* Whether the row with this key still fits. If so, the caller adds it to `rows`. */
bool page_takes(struct page *page, int64_t key);

/* Sets `next`. */
void page_end(const struct page *page);
