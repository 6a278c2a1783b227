/* A number that changes in steps over time. It is zero until something is added.
 *
 * Equal neighbours are merged, so the same contents always have the same steps. */
#pragma once

#include "base/window.h"

struct step {
    int64_t start;
    int64_t value;
};

/* Between two sentinels: the first step starts at -FOREVER and the last at FOREVER. */
struct timeline {
    struct step *items;
    int count;
    int capacity;
};

void timeline_open(struct timeline *timeline);
void timeline_close(struct timeline *timeline);

/* A negative amount takes an earlier addition back. */
void timeline_add(struct timeline *timeline, struct window window, int64_t amount);

/* Throughout the window, keeps only the bits in `keep` and then sets those in `set`. */
void timeline_mask(struct timeline *timeline, struct window window, int64_t keep, int64_t set);

/* The step that `time` lies in. Unless `time` is FOREVER, another step follows it. */
const struct step *timeline_at(const struct timeline *timeline, int64_t time);

/* Over a window: the bitwise or of the values, the greatest, and the sum over every second. */
int64_t timeline_union(const struct timeline *timeline, struct window window);
int64_t timeline_peak(const struct timeline *timeline, struct window window);
int64_t timeline_area(const struct timeline *timeline, struct window window);
