#include "store/events.h"

#include "store/rows.h"

void store_add_event(struct store *store, const struct event *event)
{
    EXECUTE(store, "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            sql_integer(event->time), sql_text(event->actor), sql_text(event->kind),
            sql_unless(event->reservation, 0), sql_unless(event->tenant, 0), sql_text(event->user),
            sql_text(event->gpus), sql_unless(event->window.start, FOREVER),
            sql_unless(event->window.end, FOREVER), sql_text(event->reason),
            sql_text(event->detail));
}

int64_t store_last_event(struct store *store)
{
    return query_scalar(QUERY_ALL(store, "SELECT max(seq) FROM events"));
}

/* Time never falls as seq rises, so a binary search does the work of an index. */
int64_t store_last_event_before(struct store *store, int64_t time)
{
    int64_t low = 0;
    int64_t high = store_last_event(store);
    while (low < high) {
        int64_t middle = low + (high - low + 1) / 2;
        if (query_scalar(QUERY(store, "SELECT time FROM events WHERE seq >= ? ORDER BY seq LIMIT 1",
                               sql_integer(middle))) < time)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

#define EVENT_COLUMNS                                                                       \
    "SELECT seq, time, actor, event, reservation, tenant, user, start, end, reason, detail" \
    " FROM events"

#define EVENT_FILTER                                                                  \
    " AND seq > ?2 AND seq <= ?3 AND (?4 IS NULL OR instr(?4, ',' || tenant || ','))" \
    " AND (?5 IS NULL OR user = ?5) AND (NOT ?6 OR reservation IS NOT NULL)"          \
    " AND (?7 IS NULL OR EXISTS"                                                      \
    "  (SELECT 1 FROM json_each(?7) WHERE instr(gpus, ',' || value || ',')))"         \
    " ORDER BY seq LIMIT ?8"

void store_list_events(struct store *store, const struct catalog *catalog,
                       const struct event_filter *filter, event_visitor *visit, void *context)
{
    static const char of_one[] = EVENT_COLUMNS " WHERE reservation = ?1" EVENT_FILTER;
    static const char of_any[] = EVENT_COLUMNS " WHERE ?1 = 0" EVENT_FILTER;

    struct query row =
        QUERY(store, filter->reservation != 0 ? of_one : of_any, sql_integer(filter->reservation),
              sql_integer(filter->after), sql_integer(filter->until), sql_text(filter->tenants),
              sql_text(filter->user), sql_integer(filter->reservations_only),
              sql_text(filter->gpus), sql_integer(filter->limit));
    while (query_next(&row)) {
        struct event event = {0};
        event.seq = query_integer(&row);
        event.time = query_integer(&row);
        event.actor = query_text(&row);
        event.kind = query_text(&row);
        event.reservation = query_integer(&row);
        event.tenant = query_int(&row);
        event.user = query_text(&row);
        event.window.start = query_integer_or(&row, FOREVER);
        event.window.end = query_integer_or(&row, FOREVER);
        event.reason = query_text(&row);
        event.detail = query_text(&row);
        if (event.tenant < 0 || event.tenant > catalog->tenants.count)
            store_report_damage(store, "an event names no tenant");
        else
            visit(context, &event);
    }
}

void store_list_promises(struct store *store, const struct catalog *catalog, int64_t time,
                         promise_visitor *visit, void *context)
{
    struct query row =
        QUERY(store,
              "SELECT id, reservations.tenant, profile, count, events.start, events.end,"
              " event = 'displaced' FROM reservations CROSS JOIN events"
              " ON seq = (SELECT max(seq) FROM events WHERE reservation = id AND seq <= ?2)"
              " WHERE created < ?1 AND (closed IS NULL OR closed >= ?1)"
              " ORDER BY id",
              sql_integer(time), sql_integer(store_last_event_before(store, time)));
    while (query_next(&row)) {
        struct promise promise;
        promise.reservation = query_integer(&row);
        promise.tenant = query_id(&row, catalog->tenants.count);
        promise.profile = query_profile(&row, catalog);
        promise.count = query_int(&row);
        promise.window.start = query_integer(&row);
        promise.window.end = query_integer(&row);
        promise.displaced = query_integer(&row) != 0;
        if (store_ok(store, NULL))
            visit(context, &promise);
    }
}

void store_list_waits(struct store *store, struct window period, wait_visitor *visit, void *context)
{
    struct query row = QUERY(store,
                             "SELECT time - created FROM events CROSS JOIN reservations"
                             " ON id = reservation WHERE seq > ? AND seq <= ?"
                             " AND event = 'started' AND line IS NOT NULL ORDER BY 1",
                             sql_integer(store_last_event_before(store, period.start)),
                             sql_integer(store_last_event_before(store, period.end)));
    while (query_next(&row))
        visit(context, query_integer(&row));
}
