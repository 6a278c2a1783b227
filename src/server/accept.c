/* New connections: their limits, and who is on the other end. */
#include <grp.h>
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/server.h"
#include "wire/endpoint.h"

enum {
    GROUP_LIMIT = 1024,
    KEEPALIVE_SECONDS = 60,
};

/* Names can come from a directory server, so they are looked up off the loop. */
struct lookup {
    uv_work_t work;
    struct connection *connection;
    const char *admin_group;
    uid_t uid;
    gid_t groups[2 * GROUP_LIMIT];
    int group_count;
    struct caller caller;
};

static void add_group(struct caller *caller, gid_t id)
{
    const size_t size = 1 << 20;
    char *space = reallocate(NULL, size);
    struct group entry;
    struct group *found = NULL;
    getgrgid_r(id, &entry, space, size, &found);
    names_add(&caller->groups, found != NULL ? found->gr_name : phrase_format("%u", id).text);
    free(space);
}

/* The process's own groups count, and so do those that its user has joined since logging in. */
static void look_up(uv_work_t *work)
{
    struct lookup *lookup = work->data;
    struct caller *caller = &lookup->caller;
    caller->local = true;
    endpoint_user_name(lookup->uid, caller->user);

    int listed = GROUP_LIMIT;
    if (getgrouplist(caller->user, lookup->groups[0], lookup->groups + lookup->group_count,
                     &listed) > 0)
        lookup->group_count += listed;
    for (int i = 0; i < lookup->group_count; i++)
        add_group(caller, lookup->groups[i]);

    caller->admin =
        lookup->uid == 0 || lookup->uid == geteuid() ||
        (lookup->admin_group != NULL && names_contain(&caller->groups, lookup->admin_group));
}

static void on_looked_up(uv_work_t *work, int status)
{
    (void)status;
    struct lookup *lookup = work->data;
    struct connection *connection = lookup->connection;
    connection->caller = lookup->caller;
    connection->identified = true;
    connection_take_back(connection);
    free(lookup);
}

static void turn_away(struct connection *connection, const char *message)
{
    struct call *call = call_refused(STATUS_BUSY, message);
    struct buffer reply = {0};
    call_write_reply(call, &reply);

    uv_buf_t bytes = uv_buf_init(reply.bytes, (unsigned)reply.length);
    if (connection->tls == NULL)
        uv_try_write(&connection->stream, &bytes, 1);
    connection_close(connection);
    buffer_free(&reply);
    call_free(call);
}

static int connections_of(const struct server *server, uid_t uid)
{
    int count = 0;
    FOR_EACH (connection, &server->connections)
        count += (*connection)->tls == NULL && (*connection)->uid == uid;
    return count;
}

static void welcome_local(struct server *server, struct connection *connection)
{
    uv_os_fd_t socket = -1;
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (uv_fileno(&connection->handle, &socket) != 0 ||
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
        connection_close(connection);
        return;
    }

    connection->uid = peer.uid;
    bool trusted = peer.uid == 0 || peer.uid == geteuid();
    if (!trusted && connections_of(server, peer.uid) > server->connection_limit / 4) {
        turn_away(connection, "this user has too many connections");
        return;
    }

    struct lookup *lookup = NEW(struct lookup);
    lookup->work.data = lookup;
    lookup->connection = connection;
    lookup->admin_group = server->options.admin_group;
    lookup->uid = peer.uid;
    lookup->groups[lookup->group_count++] = peer.gid;
    size = (GROUP_LIMIT - 1) * sizeof(gid_t);
    if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, lookup->groups + 1, &size) == 0)
        lookup->group_count += (int)(size / sizeof(gid_t));

    connection->lent = true;
    uv_queue_work(&server->loop, &lookup->work, look_up, on_looked_up);
}

/* The oldest stranger makes way, so that idle ones cannot keep everybody else out. */
static void welcome_remote(struct server *server, struct connection *connection)
{
    connection->identified = true;
    connection->deadline = uv_now(&server->loop) + STRANGER_MILLISECONDS;
    uv_tcp_nodelay(&connection->tcp, 1);
    uv_tcp_keepalive(&connection->tcp, 1, KEEPALIVE_SECONDS);

    int strangers = 0;
    for (int i = server->connections.count - 1; i >= 0; i--) {
        struct connection *other = server->connections.items[i];
        if (other->tls != NULL && other->caller.token == 0 && ++strangers > STRANGER_LIMIT)
            connection_close(other);
    }
}

void accept_connection(uv_stream_t *listener, int status)
{
    struct server *server = listener->data;
    if (status < 0)
        return;

    struct connection *connection = NEW(struct connection);
    bool remote = listener->type == UV_TCP;
    if (remote)
        uv_tcp_init(&server->loop, &connection->tcp);
    else
        uv_pipe_init(&server->loop, &connection->pipe, 0);
    connection->handle.data = connection;
    connection->server = server;
    connection->backlog_at_stall = -1;
    connection->tls = remote ? tls_accept(server->tls) : NULL;
    VECTOR_PUSH(&server->connections, connection);

    if (uv_accept(listener, &connection->stream) != 0)
        connection_close(connection);
    else if (server->connections.count > server->connection_limit)
        turn_away(connection, "the service has too many connections");
    else if (remote)
        welcome_remote(server, connection);
    else
        welcome_local(server, connection);
}
