/* Long reads run on threads, each with a read-only connection to the database. Only their own
 * client waits for them. */
#include "server/server.h"

/* Printing ten thousand rows takes a while too, so that is also done here. */
static void read_and_print(struct worker *worker)
{
    struct call *call = worker->connection->unfinished;
    call_read(call, worker->store);
    call_write_reply(call, &worker->reply);
}

static void finish_read(struct connection *connection)
{
    call_free(connection->unfinished);
    connection->unfinished = NULL;
}

/* A booking goes before a report, but on a busy machine a `list` must still get its turn. */
const struct trade reading = {
    .queue = QUEUE_READS,
    .niceness = 10,
    .needs_store = true,
    .work = read_and_print,
    .finish = finish_read,
};
