/* Users take turns, and within a user's turn so do its connections. A lane that has become empty
 * leaves its queue when it is next looked at. */
#include "base/time_text.h"
#include "server/server.h"

void queue_add(struct connection *connection, enum queue queue)
{
    if (link_is_in_list(&connection->place))
        return;

    struct lane *lane = &connection->user->lanes[queue];
    list_append(&lane->connections, &connection->place);
    if (!link_is_in_list(&lane->place))
        list_append(&connection->server->queues[queue], &lane->place);
}

struct lane *queue_next(struct server *server, enum queue queue, int threads_left)
{
    for (struct lane *next = list_next(&server->queues[queue]); next != NULL;) {
        struct lane *lane = next;
        next = list_next(&lane->place);
        if (list_next(&lane->connections) == NULL) {
            link_remove(&lane->place);
        } else if (may_have_another(lane->threads, threads_left)) {
            list_append(&server->queues[queue], &lane->place);
            return lane;
        }
    }
    return NULL;
}

struct connection *lane_take(struct lane *lane)
{
    struct connection *connection = list_next(&lane->connections);
    if (connection != NULL)
        link_remove(&connection->place);
    return connection;
}

/* A user may use up the time, and is then last. So users share time, not a count of requests. */
void queue_serve(struct server *server, enum queue queue, int64_t microseconds,
                 bool (*serve)(struct connection *connection, const void *context),
                 const void *context)
{
    int64_t deadline = monotonic_microseconds() + microseconds;
    for (struct lane *lane; (lane = queue_next(server, queue, 1)) != NULL;)
        for (struct connection *connection; (connection = lane_take(lane)) != NULL;)
            if (!serve(connection, context) || monotonic_microseconds() > deadline)
                return;
}

bool queue_is_empty(const struct server *server, enum queue queue)
{
    const struct lane *lane = list_next(&server->queues[queue]);
    while (lane != NULL && list_next(&lane->connections) == NULL)
        lane = list_next(&lane->place);
    return lane == NULL;
}
