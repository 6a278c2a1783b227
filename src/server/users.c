/* What each user has of the connections and of the memory. */
#include "server/server.h"

struct user *users_find(struct server *server, const char *name, bool stranger)
{
    FOR_EACH (user, &server->users)
        if (text_equal((*user)->name, name))
            return *user;

    struct user *user = NEW(struct user);
    TEXT_COPY(user->name, name);
    user->stranger = stranger;
    link_init(&user->connections, NULL);
    for (struct lane *lane = user->lanes; lane < user->lanes + QUEUE_COUNT; lane++) {
        link_init(&lane->place, lane);
        link_init(&lane->connections, NULL);
    }
    VECTOR_PUSH(&server->users, user);
    return user;
}

static void set_buffered(struct connection *connection, size_t buffered)
{
    connection->user->buffered += buffered - connection->buffered;
    connection->server->buffered += buffered - connection->buffered;
    connection->buffered = buffered;
}

static void count(struct connection *connection, int change)
{
    connection->user->connection_count += change;
    connection->server->connection_count += change;
    if (connection->user->stranger)
        connection->server->stranger_count += change;
}

void users_join(struct user *user, struct connection *connection)
{
    users_leave(connection);
    connection->user = user;
    list_append(&user->connections, &connection->membership);
    count(connection, 1);
}

void users_leave(struct connection *connection)
{
    if (!link_is_in_list(&connection->membership))
        return;

    link_remove(&connection->membership);
    link_remove(&connection->place);
    set_buffered(connection, 0);
    count(connection, -1);
}

static struct user *user_with_most_bytes(const struct server *server)
{
    struct user *most = server->users.items[0];
    FOR_EACH (user, &server->users)
        if ((*user)->buffered > most->buffered)
            most = *user;
    return most;
}

static struct connection *connection_with_most_bytes(const struct user *user)
{
    struct connection *most = list_next(&user->connections);
    for (struct connection *other = most; other != NULL; other = list_next(&other->membership))
        if (other->buffered > most->buffered)
            most = other;
    return most;
}

/* Merely pausing them could wait for ever, since half a line frees nothing until it is whole. */
void users_count_bytes(struct connection *connection, size_t buffered)
{
    struct server *server = connection->server;
    set_buffered(connection, buffered);
    while (server->buffered > BUFFERED_LIMIT) {
        struct user *user = user_with_most_bytes(server);
        server_complain(server, user->name, "too many requests and replies are waiting in memory");
        connection_close(connection_with_most_bytes(user));
    }
}

static bool is_in_use(const struct user *user)
{
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        if (user->lanes[queue].threads > 0)
            return true;
    return user->connection_count > 0;
}

static void user_free(struct user *user)
{
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        link_remove(&user->lanes[queue].place);
    free(user);
}

void users_visit(struct server *server, void (*visit)(struct connection *connection))
{
    int kept = 0;
    FOR_EACH (user, &server->users) {
        for (struct connection *next = list_next(&(*user)->connections); next != NULL;) {
            struct connection *connection = next;
            next = list_next(&connection->membership);
            visit(connection);
        }

        if (is_in_use(*user))
            server->users.items[kept++] = *user;
        else
            user_free(*user);
    }
    server->users.count = kept;
}
