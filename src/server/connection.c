/* One client's bytes, in and out. Everything that a client could make grow has a bound. */
#include <poll.h>
#include <string.h>

#include "server/server.h"
#include "wire/operations.h"

enum {
    INPUT_BACKLOG = 65536,    /* With this much unread, and a whole line in it, reading pauses. */
    OUTPUT_BACKLOG = 1 << 20, /* With this much unsent, its requests wait. */

    /* Closing with unread input resets the connection, which can take the last reply with it. */
    LINGER_MILLISECONDS = 2000,
};

static void connection_free(struct connection *connection)
{
    call_free(connection->unfinished);
    call_free(connection->watch);
    SSL_free(connection->tls);
    names_free(&connection->caller.groups);
    buffer_free(&connection->input);
    buffer_free(&connection->output);
    free(connection);
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    struct server *server = connection->server;

    int kept = 0;
    FOR_EACH (other, &server->connections)
        if (*other != connection)
            server->connections.items[kept++] = *other;
    server->connections.count = kept;

    connection->closed = true;
    if (!connection->lent)
        connection_free(connection);
}

void connection_close(struct connection *connection)
{
    if (!uv_is_closing(&connection->handle))
        uv_close(&connection->handle, on_closed);
}

bool connection_take_back(struct connection *connection)
{
    connection->lent = false;
    if (!connection->closed)
        return true;

    connection_free(connection);
    return false;
}

static bool is_stranger(const struct connection *connection)
{
    return connection->tls != NULL && connection->caller.token == 0;
}

static size_t unread(const struct connection *connection)
{
    return connection->input.length - connection->consumed;
}

static const char *line_end(const struct connection *connection)
{
    return memchr(buffer_text(&connection->input) + connection->consumed, '\n', unread(connection));
}

static size_t line_limit(const struct connection *connection)
{
    return is_stranger(connection) ? STRANGER_INPUT_LIMIT : LINE_LIMIT;
}

void connection_wind_up(struct connection *connection)
{
    connection->input_ended = true;
    connection->consumed = connection->input.length;
}

static void take_bytes(struct connection *connection, const char *bytes, size_t length)
{
    enum tls_state state = TLS_OPEN;
    if (connection->tls != NULL)
        state = tls_decrypt(connection->tls, bytes, length, &connection->input);
    else
        buffer_add_bytes(&connection->input, bytes, length);

    connection->peer_done = state == TLS_ENDED;
    if (state == TLS_BROKEN)
        connection_wind_up(connection);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *space)
{
    (void)suggested;
    struct server *server = ((struct connection *)handle->data)->server;
    *space = uv_buf_init(server->scratch, sizeof server->scratch);
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *space)
{
    struct connection *connection = stream->data;
    if (length > 0 && !connection->input_ended)
        take_bytes(connection, space->base, (size_t)length);
    else if (length == UV_EOF)
        connection->peer_done = true;
    else if (length < 0)
        connection_close(connection);

    /* libuv reads many times in a row, so the bound cannot wait for the turn. */
    if (unread(connection) >= INPUT_BACKLOG || connection->peer_done) {
        uv_read_stop(stream);
        connection->listening = false;
    }
}

bool connection_is_backed_up(const struct connection *connection)
{
    return uv_stream_get_write_queue_size(&connection->stream) + connection->output.length >
           OUTPUT_BACKLOG;
}

bool connection_has_work(const struct connection *connection)
{
    if (!connection->identified || uv_is_closing(&connection->handle) || connection->lent)
        return false;
    if (connection->unfinished != NULL)
        return call_progress(connection->unfinished) == CALL_BUSY;
    if (connection->input_ended || connection->watch != NULL || connection_is_backed_up(connection))
        return false;
    return line_end(connection) != NULL || unread(connection) > line_limit(connection) + 1 ||
           (connection->peer_done && unread(connection) > 0);
}

static bool is_blank(const char *line, size_t length)
{
    return strspn(line, " \t\r") >= length;
}

static struct call *refuse_and_wind_up(struct connection *connection, enum status status,
                                       const char *message)
{
    connection_wind_up(connection);
    return call_refused(status, message);
}

struct call *connection_next_call(struct connection *connection)
{
    while (connection_has_work(connection) && connection->unfinished == NULL) {
        const char *line = buffer_text(&connection->input) + connection->consumed;
        const char *end = line_end(connection);
        size_t length = end != NULL ? (size_t)(end - line) : unread(connection);
        connection->consumed += length + (end != NULL);
        connection->received += length + 1;
        length -= length > 0 && line[length - 1] == '\r';

        if (is_stranger(connection) && connection->received > STRANGER_INPUT_LIMIT)
            return refuse_and_wind_up(connection, STATUS_TOO_LARGE, "too much came before 'auth'");
        if (length > LINE_LIMIT)
            return refuse_and_wind_up(connection, STATUS_TOO_LARGE, "a line has at most 1 MiB");
        if (is_blank(line, length))
            continue;
        if (end == NULL)
            return refuse_and_wind_up(connection, STATUS_BAD_REQUEST,
                                      "the last line has no newline, and may have been cut short");
        return call_start(connection->server->ledger, &connection->caller, line, length);
    }
    return NULL;
}

static void on_written(uv_write_t *request, int status)
{
    if (status < 0)
        connection_close(request->handle->data);
    free(request->data);
    free(request);
}

static void flush(struct connection *connection, bool last)
{
    if (connection->tls != NULL)
        tls_encrypt(connection->tls, &connection->output, last);
    if (connection->output.length == 0)
        return;

    uv_write_t *request = NEW(uv_write_t);
    uv_buf_t bytes = uv_buf_init(connection->output.bytes, (unsigned)connection->output.length);
    request->data = buffer_take(&connection->output);
    if (uv_write(request, &connection->stream, &bytes, 1, on_written) != 0) {
        request->handle = &connection->stream;
        on_written(request, -1);
    }
}

static void on_shut_down(uv_shutdown_t *request, int status)
{
    struct connection *connection = request->handle->data;
    connection->deadline = uv_now(request->handle->loop) + LINGER_MILLISECONDS;
    connection->replies_are_out = true;
    if (status < 0)
        connection_close(connection);
    free(request);
}

static void shut_down(struct connection *connection)
{
    connection->shut_down = true;
    connection_wind_up(connection);

    uv_shutdown_t *request = NEW(uv_shutdown_t);
    if (uv_shutdown(request, &connection->stream, on_shut_down) != 0) {
        free(request);
        connection_close(connection);
    }
}

static void update_reading(struct connection *connection)
{
    buffer_drop_front(&connection->input, connection->consumed);
    connection->consumed = 0;
    if (connection->input.length == 0 || connection->watch != NULL)
        buffer_free(&connection->input);

    size_t bound = line_end(connection) != NULL ? INPUT_BACKLOG : line_limit(connection) + 2;
    bool wanted = connection->identified && !connection->peer_done && unread(connection) < bound;
    if (wanted && !connection->listening)
        uv_read_start(&connection->stream, on_allocate, on_read);
    else if (!wanted && connection->listening)
        uv_read_stop(&connection->stream);
    connection->listening = wanted;
}

/* A watcher may close its sending side and listen on, so only a hang-up says that it has left. */
static bool has_hung_up(const struct connection *connection)
{
    struct pollfd socket = {0};
    return uv_fileno(&connection->handle, &socket.fd) != 0 || poll(&socket, 1, 0) > 0;
}

static bool is_over(const struct connection *connection)
{
    bool bound_by_time = is_stranger(connection) || connection->replies_are_out;
    return (bound_by_time && uv_now(&connection->server->loop) >= connection->deadline) ||
           (connection->peer_done && (connection->replies_are_out ||
                                      (connection->watch != NULL && has_hung_up(connection))));
}

void connection_update(struct connection *connection)
{
    if (!uv_is_closing(&connection->handle) && is_over(connection))
        connection_close(connection);
    if (uv_is_closing(&connection->handle))
        return;

    update_reading(connection);
    if (connection->shut_down)
        return;

    bool no_more = connection->input_ended || (connection->peer_done && unread(connection) == 0);
    bool last = no_more && connection->unfinished == NULL && connection->watch == NULL;
    flush(connection, last);
    if (last && !uv_is_closing(&connection->handle))
        shut_down(connection);
}
