/* Long reads run on libuv's threads, each on a read-only connection to the database. Only their
 * own client waits for them. */
#include "server/server.h"

static void answer(struct connection *connection)
{
    call_write_reply(connection->unfinished, &connection->output);
    call_free(connection->unfinished);
    connection->unfinished = NULL;
}

/* Printing ten thousand rows takes a while too, so that is also done here. */
static void read_and_print(uv_work_t *work)
{
    struct reader *reader = work->data;
    struct call *call = reader->connection->unfinished;
    call_read(call, reader->store);
    call_write_reply(call, &reader->reply);
}

static void on_read(uv_work_t *work, int status)
{
    (void)status;
    struct reader *reader = work->data;
    struct connection *connection = reader->connection;
    reader->connection = NULL;

    buffer_add_bytes(&connection->output, reader->reply.bytes, reader->reply.length);
    buffer_free(&reader->reply);
    call_free(connection->unfinished);
    connection->unfinished = NULL;
    connection_take_back(connection);
}

static void start_read(struct reader *reader, struct connection *connection)
{
    struct server *server = connection->server;
    struct error error;
    if (reader->store == NULL)
        reader->store = store_open_sibling(server->ledger->store, &error);
    if (reader->store == NULL) {
        call_fail(connection->unfinished, &error);
        answer(connection);
        return;
    }

    reader->connection = connection;
    reader->work.data = reader;
    connection->lent = true;
    uv_queue_work(&server->loop, &reader->work, read_and_print, on_read);
}

static struct connection *longest_waiting(const struct server *server)
{
    struct connection *first = NULL;
    FOR_EACH (entry, &server->connections) {
        struct connection *connection = *entry;
        if (!connection->lent && !uv_is_closing(&connection->handle) &&
            connection->unfinished != NULL &&
            call_progress(connection->unfinished) == CALL_READING &&
            (first == NULL || connection->ticket < first->ticket))
            first = connection;
    }
    return first;
}

void readers_dispatch(struct server *server)
{
    for (struct reader *reader = server->readers; reader < server->readers + READER_LIMIT;
         reader++) {
        struct connection *connection = reader->connection == NULL ? longest_waiting(server) : NULL;
        if (connection != NULL)
            start_read(reader, connection);
    }
}
