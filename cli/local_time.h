/* Times and durations as people type them. What could be read in two ways is refused. */
#pragma once

#include "base/zone.h"

struct time_context {
    const struct zone *zone;
    int64_t now;

    /* "09:00" and "tue" mean the first such time from `anchor` on; or, looking back, today's and
     * the last Tuesday's. */
    bool looks_back;
    int64_t anchor;

    /* It ends a window that starts at the anchor, so the anchor's own weekday is that very day. */
    bool is_end;

    /* If not 0, "09:00" is the one nearest to this time, of those from the anchor on. */
    int64_t near;
};

bool local_time_parse(const char *text, const struct time_context *context, int64_t *time,
                      struct error *error);

/* Whether it is spelled like now+2h or +2h. */
bool local_time_is_ahead_of_now(const char *text);

/* The protocol's durations but for a bare number, and Slurm's HH:MM:SS and D-HH[:MM[:SS]]. */
bool local_duration_parse(const char *text, int64_t *seconds, struct error *error);
