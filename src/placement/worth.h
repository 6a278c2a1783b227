/* What free room is worth, by its shape and by how long it lasts.
 *
 * A free stretch of length L on a block is worth L * L / (L + T): long stretches count in full,
 * and slivers that no request would fit count for little. A place costs the worth that it
 * destroys, summed by their weights over the blocks that it touches. */
#pragma once

#include "placement/calendar.h"

/* One GPU as seen from one window. All below `taken` is worked out when it is first needed. */
struct outlook {
    const struct calendar *calendar;
    const struct model *model;
    struct window window;
    const struct step *first; /* The GPU's steps that overlap the window, */
    const struct step *end;   /* and the one after them. */
    uint32_t claimed;         /* Slots given to other wishes for the same window. */
    uint32_t taken;           /* At any time in the window, or claimed. */

    uint64_t known; /* A bit for each block whose loss has been worked out. */
    double block_loss[BLOCK_LIMIT];
    double typical; /* T */
    int64_t free_since[SLOT_LIMIT];
    int64_t free_until[SLOT_LIMIT];
};

void outlook_begin(struct outlook *outlook, const struct calendar *calendar, int gpu,
                   struct window window, uint32_t claimed);

/* The worth that is lost if these slots are taken for the window. */
double outlook_loss(struct outlook *outlook, uint32_t slots);
