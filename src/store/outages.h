/* Times when slots are not to be handed out. */
#pragma once

#include "store/catalog.h"

enum outage_kind {
    OUTAGE_DRAINED,
    OUTAGE_DOWN,
    OUTAGE_MAINTENANCE,
    OUTAGE_FOREIGN, /* An instance that somebody else made. */
    OUTAGE_OVERRUN, /* An instance that a process keeps alive after its reservation. */
    OUTAGE_KIND_COUNT,
};

extern const char *const outage_kind_names[OUTAGE_KIND_COUNT];

struct outage {
    int64_t id;
    enum outage_kind kind;
    int gpu;
    uint32_t slots;
    struct window window; /* It ends at FOREVER until further notice. */
    int64_t created;
    int64_t lifted; /* When it was called off or ended by hand, or FOREVER. */
    int64_t planned_end;
    char *reason;
    int64_t maintenance; /* The id that the rows of one maintenance window share. */
    bool whole_node;
    int64_t reservation; /* The one that overran. */
};

/* Whether it is an instance on some slots, and does not take the whole GPU away. */
static inline bool outage_is_obstacle(const struct outage *outage)
{
    return outage->kind == OUTAGE_FOREIGN || outage->kind == OUTAGE_OVERRUN;
}

struct outages {
    struct outage *items;
    int count;
    int capacity;
};

void outages_add_copy(struct outages *outages, const struct outage *outage);
void outages_free(struct outages *outages);

/* Appends those that end, or were once to end, after `time`. */
void store_list_outages(struct store *store, const struct catalog *catalog, int64_t time,
                        struct outages *outages);

/* Returns its id. */
int64_t store_add_outage(struct store *store, const struct outage *outage);

/* Ends it now. One that has not begun is left with no length. */
void store_lift_outage(struct store *store, int64_t id, int64_t now);

int64_t store_last_maintenance(struct store *store);
