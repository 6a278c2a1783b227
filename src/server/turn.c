/* One turn of the loop: catch up with the time, run the requests that are waiting, commit them
 * together, and only then let their replies and the new events out. */
#include <sysexits.h>
#include <unistd.h>

#include "base/log.h"
#include "base/time_text.h"
#include "server/server.h"

enum {
    /* Long enough for a sync to be a small part of it, short enough not to be felt. */
    TURN_MICROSECONDS = 8000,
    TURN_CALL_LIMIT = 1024,

    /* A watcher that has not read while this many events went by is closed. */
    WATCH_BACKLOG_LIMIT = 10000,

    CHORES_REST_MILLISECONDS = 10000,
};

static void on_hurry(uv_idle_t *handle)
{
    (void)handle;
}

static void on_tick(uv_timer_t *handle)
{
    (void)handle;
}

static bool serve_one(struct server *server, struct connection *connection)
{
    if (!connection_has_work(connection))
        return false;

    struct call *call = connection->unfinished;
    if (call != NULL)
        call_resume(call);
    else
        call = connection_next_call(connection);
    if (call == NULL)
        return false;

    connection->unfinished = NULL;
    VECTOR_PUSH(&server->answered, (struct answered){connection, call});
    return call_progress(call) == CALL_DONE;
}

/* Clients take turns, a request each, and the next turn begins where this one left off. */
static void serve_requests(struct server *server)
{
    int64_t deadline = monotonic_microseconds() + TURN_MICROSECONDS;
    int count = server->connections.count;
    VECTOR(int) ready = {0};
    for (int i = 0; i < count; i++)
        VECTOR_PUSH(&ready, (server->first_served + i) % count);

    for (int next = 0; next < ready.count; next++) {
        int index = ready.items[next];
        int calls_before = server->answered.count;
        if (serve_one(server, server->connections.items[index]))
            VECTOR_PUSH(&ready, index);
        if (server->answered.count == calls_before)
            continue;

        server->first_served = index + 1;
        if (server->answered.count >= TURN_CALL_LIMIT || monotonic_microseconds() > deadline ||
            !store_ok(server->ledger->store, NULL))
            break;
    }
    VECTOR_FREE(&ready);
}

static bool commit(struct server *server)
{
    struct error error;
    int64_t rows_before = server->ledger->rows_committed;
    enum commit outcome = ledger_commit(server->ledger, &error);
    if (outcome == COMMIT_UNKNOWN) {
        /* No answer would be true. Clients retry with their keys after a restart. */
        log_line("stopping, since the outcome of a commit is unknown: %s", error.message);
        _exit(EX_IOERR);
    }

    if (outcome == COMMIT_FAILED) {
        if (!server->storage_failing)
            log_line("%s", error.message);
        server->storage_failing = true;
        FOR_EACH (answered, &server->answered)
            call_fail(answered->call, &error);
    } else if (server->storage_failing && server->ledger->rows_committed != rows_before) {
        log_line("the ledger's storage works again");
        server->storage_failing = false;
    }
    return outcome == COMMIT_DONE;
}

static void release_replies(struct server *server)
{
    FOR_EACH (answered, &server->answered) {
        struct connection *connection = answered->connection;
        enum progress progress = call_progress(answered->call);
        if (progress == CALL_BUSY || progress == CALL_READING) {
            connection->unfinished = answered->call;
            connection->ticket = ++server->tickets;
            continue;
        }

        call_write_reply(answered->call, &connection->output);
        if (progress == CALL_WATCHING)
            connection->watch = answered->call;
        else
            call_free(answered->call);
    }
    server->answered.count = 0;
}

/* Returns whether it has more to be sent right away. */
static bool feed_watcher(struct connection *connection)
{
    if (connection_is_backed_up(connection)) {
        int64_t backlog = call_watch_backlog(connection->watch);
        if (connection->backlog_at_stall < 0)
            connection->backlog_at_stall = backlog;
        if (backlog - connection->backlog_at_stall > WATCH_BACKLOG_LIMIT)
            connection_close(connection);
        return false;
    }

    connection->backlog_at_stall = -1;
    int64_t backlog = call_watch(connection->watch, &connection->output);
    if (backlog < 0) {
        call_free(connection->watch);
        connection->watch = NULL;
        connection_wind_up(connection);
    }
    return backlog > 0;
}

/* On the real clock the next whole second is the soonest that anything can fall due. */
static void wait_for_more(struct server *server, bool at_once)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uv_update_time(&server->loop);
    uv_timer_start(&server->tick, on_tick, (uint64_t)(1001 - now.tv_nsec / 1000000), 1000);

    if (at_once)
        uv_idle_start(&server->hurry, on_hurry);
    else
        uv_idle_stop(&server->hurry);
}

void turn_take(struct server *server)
{
    struct ledger *ledger = server->ledger;
    bool simulated = ledger->catalog.settings.simulated;

    /* Requests wait until the ledger has caught up. If it cannot, they are refused. */
    bool caught_up = ledger_advance(ledger, simulated ? ledger->now : wall_clock());
    if (caught_up || !store_ok(ledger->store, NULL))
        serve_requests(server);

    /* After a failure chores rest a while, or every turn would fail with them. */
    bool more = !caught_up;
    if (caught_up && uv_now(&server->loop) >= server->chores_resume_at)
        more = chores_do_some(&server->chores, ledger);

    if (!commit(server)) {
        more = false;
        server->chores_resume_at = uv_now(&server->loop) + CHORES_REST_MILLISECONDS;
    }
    release_replies(server);
    readers_dispatch(server);

    FOR_EACH (entry, &server->connections) {
        struct connection *connection = *entry;
        if (connection->watch != NULL && !uv_is_closing(&connection->handle))
            more |= feed_watcher(connection);
        connection_update(connection);
        more |= connection_has_work(connection);
    }
    wait_for_more(server, more);
}
