/* The bounds on what clients can take of the service. */
#pragma once

#include <stdbool.h>

enum {
    CONNECTION_LIMIT = 8192,
    ACCEPTS_PER_TURN = 64,
    POOL_SIZE = 3, /* Threads for long reads, and as many for looking up names. */

    INPUT_BACKLOG = 65536,      /* With a whole line and this much waiting, reading pauses. */
    OUTPUT_BACKLOG = 1 << 20,   /* With this much unsent, a connection's requests wait. */
    BUFFERED_LIMIT = 128 << 20, /* The requests and replies in memory, of all connections. */

    /* A watcher that has not read while this many events went by is closed. */
    WATCH_BACKLOG_LIMIT = 10000,

    /* A stranger is a TCP connection that has not authenticated. */
    STRANGER_LIMIT = 256,
    STRANGER_INPUT_LIMIT = 16384,
    STRANGER_MILLISECONDS = 10000,
};

/* How connections and threads are shared. One user can have about half, and a second half of the
 * rest, so that some are left for others. */
static inline bool may_have_another(int held, int left)
{
    return held < left;
}
