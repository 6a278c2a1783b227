/* The rules of the ledger, over its store. SQLite is the truth; what is here is an index of the
 * live part, and is rebuilt after any failure.
 *
 * Whatever changes the ledger runs between `ledger_begin` and either `ledger_keep` or
 * `ledger_undo`, and is durable after the next `ledger_commit`. Time is an argument: nothing here
 * reads a clock. */
#pragma once

#include <openssl/evp.h>

#include "base/buffer.h"
#include "base/tally.h"
#include "base/zone.h"
#include "ledger/agenda.h"
#include "placement/place.h"
#include "store/outages.h"
#include "store/reservations.h"

#define DURATION_LIMIT (366 * DAY)
#define AHEAD_LIMIT (732 * DAY)

/* A start this far in the past counts as now. */
#define START_GRACE MINUTE

/* Who did what nobody asked for just then: a start, an expiry, a move to make room. */
#define SYSTEM_ACTOR "system"

enum {
    GPU_LIMIT = 4096,
    WINDOW_LIMIT = 1024, /* Maintenance windows of one GPU that are not over. */
};

struct ids {
    int64_t *items;
    int count;
    int capacity;
};

void ids_sort_without_repeats(struct ids *ids);

/* A live reservation, and what only memory knows of it. */
struct booking {
    struct reservation record;
    int64_t lease_end; /* Or FOREVER. */
    int64_t due;       /* When time next changes it. */
    int agenda_index;
    bool due_to_end;
    bool unannounced; /* It is part of a batch that is still being placed. */
    bool indexed;     /* It is in the calendar, the agenda and its tenant's account. */
    int touched;      /* Its place in the present change's list, counted from 1, or 0. */
};

struct account {
    struct timeline slices;    /* Held or promised. */
    struct tally reservations; /* Live ones, by user. */
    int64_t spent;             /* Slice-seconds of this month's instances that have ended. */
};

struct node {
    int64_t agent_seen; /* As its caller counts time. 0 if never. */
};

struct touched {
    struct booking *booking;
    bool is_new;
    struct booking before;
};

struct outage_edit {
    struct outage outage; /* It has its reason only if it was lifted. */
    bool lifted;
};

struct pending_event;

struct change {
    bool open;
    char actor[NAME_SIZE + 8];
    int64_t last_id_before;
    VECTOR(struct touched) touched;
    VECTOR(struct pending_event *) events;
    VECTOR(struct outage_edit) outage_edits;
    bool frees_room;
    bool leaves_evicted;
    bool catalog_changed;
};

enum settle_phase {
    SETTLE_EVICTED,
    SETTLE_DISPLACED,
    SETTLE_LINE,
    SETTLE_DONE,
};

/* How far the offering of new room has come. See settle.c. */
struct settling {
    enum settle_phase phase;
    int64_t after;
    bool line_moved;
    bool untried; /* No work has been done since it began. */
    struct budget budget;
    char actor[NAME_SIZE + 8]; /* Who caused the evictions. */
};

struct ledger {
    struct store *store;
    struct catalog catalog;
    struct zone zone;
    int64_t now;
    struct window month;
    enum policy policy;
    EVP_MD *sha256;

    struct calendar calendar; /* A GPU's number there is its id, less one. */
    struct tally node_names;  /* A node's number is its index here. */
    VECTOR(struct node) nodes;
    VECTOR(struct account) accounts;
    VECTOR(struct outages) outages; /* By GPU. See `ledger_outages`. */
    struct sorted bookings;         /* By id. */
    struct agenda agenda;
    int64_t waiting; /* Bookings that would take new room: displaced, or in line to move up. */
    int64_t last_id;
    int64_t lease_epoch; /* Leases begin anew from here when memory is rebuilt. */

    struct change change;
    struct settling settling;
    int64_t scouting_work; /* A running count, by which settling paces itself. */
    int64_t rows_committed;
    bool only_reads;
    bool is_copy; /* Its store is borrowed, and its zone was given. */
    bool stale;   /* A failure left memory unsure, and it has not been rebuilt yet. */
};

/* Why a request was refused, with what would work instead. */
struct refusal {
    struct error error;
    const char *reason;            /* For no_capacity: "full" or "fragmented". */
    const char *limit;             /* For quota_exceeded. */
    const struct profile *profile; /* What it is counted under. Valid until the change ends. */
    bool has_hints;
    int64_t earliest_start;              /* Or FOREVER. */
    char largest_fit[PROFILE_NAME_SIZE]; /* Or empty. */
    int64_t latest_end;                  /* 0 unless an extension was refused. */
    struct ids blocked_by;
};

struct ledger_setup {
    bool simulated;
    int64_t now;

    /* These three matter only if the ledger is new. */
    const char *timezone;
    const char *fleet; /* "4xA100-40GB,2xA100-80GB", or NULL. */
    const char *owner; /* The user of the fleet's tenant. */
};

/* Checks what it can before any file is made. */
bool ledger_check_setup(const struct ledger_setup *setup, struct error *error);

/* Both take over the store, also when they fail. The first sets the ledger up if it is new, and
 * catches up with the time. The second only reads, as of the stored time. */
struct ledger *ledger_open(struct store *store, const struct ledger_setup *setup,
                           struct error *error);
struct ledger *ledger_open_reader(struct store *store, struct error *error);

/* A service's ledger as it is stored, for another thread. It borrows a store that is within a
 * transaction. A change to it can only be undone. */
struct ledger *ledger_open_copy(struct store *store, const struct zone *zone, struct error *error);
void ledger_close(struct ledger *ledger);

/* For a reader beside a running service, whose stored time is that of its last change. */
void ledger_look_as_of(struct ledger *ledger, int64_t now);

void ledger_begin(struct ledger *ledger, const char *actor);

/* Stores the change. If that fails, so will the commit. */
bool ledger_keep(struct ledger *ledger, struct error *error);

/* Leaves no trace of the change. Pointers into the ledger may not be used afterwards. */
void ledger_undo(struct ledger *ledger);

/* Unless it returns COMMIT_DONE, everything since the last commit is gone from memory. */
enum commit ledger_commit(struct ledger *ledger, struct error *error);

/* Stores the time even though nothing else changed. */
void ledger_save_clock(struct ledger *ledger);

/* Rebuilds what depends on the days and months of the old one. */
bool ledger_set_timezone(struct ledger *ledger, const char *name, struct error *error);

/* Ends and starts what is due by `now`, each at its own time. It does a bounded amount of work,
 * and returns whether it got there. Time never runs backward. */
bool ledger_advance(struct ledger *ledger, int64_t now);

/* When time next changes something, or FOREVER. */
int64_t ledger_next_due(const struct ledger *ledger);

/* Does a bounded part of what an outage or new room has left to do, and returns about how
 * many changes that was worth. */
int ledger_settle(struct ledger *ledger);
bool ledger_is_settled(const struct ledger *ledger);

/* NULL unless it is live. */
struct booking *ledger_booking(const struct ledger *ledger, int64_t id);

/* Appends the live reservations with an instance on the GPU in the window. It leaves the list in
 * order and without repeats. */
void ledger_holders(const struct ledger *ledger, int gpu, struct window window, struct ids *ids);

/* The GPU's outages that were not lifted, by id. A maintenance window among them may be over. */
const struct outages *ledger_outages(const struct ledger *ledger, int gpu);

/* The node's number in the calendar. It is added if it is new. */
int ledger_node(struct ledger *ledger, const char *name);
