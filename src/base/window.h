/* Time is whole Unix seconds, and a window of it is half-open. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define MINUTE INT64_C(60)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* The end of the year 9999: the last instant that RFC 3339 can spell. */
#define TIME_LAST INT64_C(253402300799)

/* Later than any time, yet safe to add a duration to and exact as a double. */
#define FOREVER (INT64_C(1) << 48)

struct window {
    int64_t start;
    int64_t end;
};

static inline int64_t window_length(struct window window)
{
    return window.end - window.start;
}

static inline bool window_contains(struct window window, int64_t time)
{
    return window.start <= time && time < window.end;
}

/* The part that both share, which may have no length. */
static inline struct window window_clip(struct window a, struct window b)
{
    int64_t start = MAXIMUM(a.start, b.start);
    int64_t end = MINIMUM(a.end, b.end);
    return (struct window){start, MAXIMUM(start, end)};
}

/* Half-open, so a reservation may start at the instant another ends. */
static inline bool window_overlaps(struct window a, struct window b)
{
    return window_length(window_clip(a, b)) > 0;
}

/* The same length of time from another start. */
static inline struct window window_moved(struct window window, int64_t start)
{
    return (struct window){start, start + window_length(window)};
}
