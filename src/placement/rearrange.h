/* Making room by moving promises: an ejection chain.
 *
 * The largest instance without a place takes the place where the least is in its way, and what
 * was there needs a place in turn. Each instance that had to eject others gains weight, so the
 * hard cases come to stay put and the easy ones flow around them. */
#pragma once

#include "placement/budget.h"
#include "placement/calendar.h"

struct move {
    int64_t owner;
    int position;
    int gpu;
    int slot;
};

struct moves {
    struct move *items;
    int count;
    int capacity;
};

/* Finds a place for every wish; one that has a place starts from there. On success `moves` gains
 * the promises that must make way. The calendar is not changed. Whatever succeeds within some
 * budget succeeds in the same way within a larger one. */
bool rearrange(const struct calendar *calendar, struct hold *wishes, int count,
               struct budget *budget, struct moves *moves);
