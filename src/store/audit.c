#include "store/audit.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "store/event_index.h"
#include "store/file.h"

#define EVERY_HOLD                                                                        \
    "(SELECT reservation, position, gpu, profile, slot, start, end, 1 AS live FROM holds" \
    " UNION ALL SELECT reservation, position, gpu, profile, slot, start, end, 0 FROM past_holds)"

/* Each gives a sentence for every fault that it finds. */
static const char *const questions[] = {
    "SELECT 'the file is damaged: ' || integrity_check FROM pragma_integrity_check(20)"
    " WHERE integrity_check != 'ok'",

    "SELECT format('a row of %s refers to a missing row of %s', \"table\", parent)"
    " FROM pragma_foreign_key_check LIMIT 20",

    "SELECT format('reservation %d has an illegal place: slot %d of GPU %d',"
    "  reservation, slot, gpu) FROM " EVERY_HOLD " AS hold"
    " WHERE NOT EXISTS (SELECT 1 FROM gpus JOIN placements USING (model)"
    "  WHERE id = hold.gpu AND profile = hold.profile AND slot = hold.slot) LIMIT 20",

    "SELECT format('reservation %d is hidden from the guard', reservation) FROM holds"
    " JOIN placements USING (profile, slot)"
    " WHERE holds.footprint != placements.footprint OR span NOT IN spans LIMIT 20",

    "WITH RECURSIVE bits (bit) AS (SELECT 0 UNION ALL SELECT bit + 1 FROM bits WHERE bit < 16),"
    " covered AS MATERIALIZED (SELECT profile, slot, bit FROM placements JOIN bits"
    "  ON footprint >> bit & 1)"
    " SELECT DISTINCT format('reservation %d is double booked with %d', reservation, other) FROM ("
    "  SELECT reservation, start, lag(end) OVER lane AS busy, lag(reservation) OVER lane AS other"
    "  FROM " EVERY_HOLD " JOIN covered USING (profile, slot) WHERE start < end"
    "  WINDOW lane AS (PARTITION BY gpu, bit ORDER BY start))"
    " WHERE busy > start LIMIT 20",

    "SELECT format('reservation %d holds a GPU outside its time in service', reservation)"
    " FROM " EVERY_HOLD " JOIN gpus ON id = gpu WHERE start < added OR end > retired LIMIT 20",

    "SELECT format('reservation %d holds a GPU during an outage', reservation) FROM ("
    " SELECT hold.reservation FROM outages JOIN " EVERY_HOLD " AS hold USING (gpu)"
    " WHERE kind IN ('down', 'maintenance') AND NOT (live AND hold.start > (SELECT clock FROM"
    "  ledger) AND (SELECT unsettled FROM ledger))"
    "  AND max(hold.start, outages.start) < min(hold.end, coalesce(outages.end, hold.end)))"
    " LIMIT 20",

    "SELECT format('reservation %d does not match its instances', id) FROM reservations LEFT JOIN ("
    "  SELECT reservation AS id, count(*) AS instances, sum(live) AS held, min(start) AS first,"
    "   max(start) AS last, max(end) AS until, min(profile) AS low, max(profile) AS high"
    "  FROM " EVERY_HOLD " GROUP BY reservation) USING (id)"
    " WHERE NOT coalesce(CASE WHEN state IN ('displaced', 'cancelled') THEN instances IS NULL"
    "  ELSE instances = count AND first = start AND last = start AND until = end"
    "   AND low = profile AND high = profile AND CASE state WHEN 'scheduled' THEN held = count"
    "    WHEN 'active' THEN held > 0 ELSE held = 0 END END, 0) LIMIT 20",

    "SELECT format('the usage of reservation %d is charged to someone else', reservation)"
    " FROM past_holds JOIN reservations ON reservations.id = reservation"
    " WHERE past_holds.tenant != reservations.tenant OR past_holds.user != reservations.user"
    " LIMIT 20",

    "SELECT format('reservation %d does not match its history', id) FROM reservations LEFT JOIN ("
    "  SELECT reservation AS id, sum(event = 'reserved') AS reserved,"
    "   sum(event = 'started') AS started, sum(event = 'ended') AS ended,"
    "   sum(event = 'cancelled') AS cancelled, max(seq) AS seq FROM events"
    "  WHERE reservation IS NOT NULL AND event NOT LIKE 'overrun%' GROUP BY reservation) USING (id)"
    " LEFT JOIN events USING (seq)"
    " WHERE NOT coalesce(reserved = 1 AND started = (state IN ('active', 'ended'))"
    "  AND ended = (state = 'ended') AND cancelled = (state = 'cancelled')"
    "  AND (event = 'displaced') = (state = 'displaced')"
    "  AND events.start = reservations.start AND events.end = reservations.end"
    "  AND events.tenant = reservations.tenant AND events.user = reservations.user"
    "  AND (closed IS NULL OR (time = closed AND reason = end_reason)), 0) LIMIT 20",

    "SELECT format('history is out of order or has a gap at event %d', seq) FROM ("
    "  SELECT seq, time, lag(seq, 1, 0) OVER history AS seq_before,"
    "   lag(time) OVER history AS time_before FROM events WINDOW history AS (ORDER BY seq))"
    " WHERE seq != seq_before + 1 OR time < time_before LIMIT 20",
};

static void add_without_comments(struct buffer *out, const char *sql)
{
    for (bool quoted = false; *sql != '\0'; sql++) {
        if (!quoted && text_starts_with(sql, "--")) {
            sql += strcspn(sql, "\n") - 1;
            continue;
        }
        quoted ^= *sql == '\'';
        if (quoted || !isspace((unsigned char)*sql))
            buffer_add_char(out, *sql);
    }
    buffer_add_char(out, '\n');
}

void store_describe_schema(struct store *store, struct buffer *out)
{
    struct query row = QUERY_ALL(store, "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL"
                                        " AND name NOT LIKE 'sqlite_%' ORDER BY name");
    while (query_next(&row))
        add_without_comments(out, query_text(&row));
}

/* A guard that was dropped no longer guards. */
static bool schema_is_whole(struct store *store)
{
    struct error error;
    struct store *fresh = store_open_as(NULL, store->format, &error);
    if (fresh == NULL) {
        store->error = error;
        return true;
    }

    struct buffer expected = {0};
    struct buffer actual = {0};
    store_describe_schema(fresh, &expected);
    store_describe_schema(store, &actual);
    bool whole = text_equal(buffer_text(&expected), buffer_text(&actual));

    buffer_free(&expected);
    buffer_free(&actual);
    store_close(fresh);
    return whole;
}

void store_audit(struct store *store, problem_visitor *visit, void *context)
{
    if (!schema_is_whole(store))
        visit(context, "a table, index or trigger has been added, dropped or altered");

    for (int i = 0; i < LENGTH(questions); i++) {
        struct query row = QUERY_ALL(store, questions[i]);
        while (query_next(&row))
            visit(context, text_or(query_text(&row), "a row cannot be read"));
    }

    int64_t chapter = store_find_wrong_chapter(store);
    if (chapter >= 0)
        visit(context, phrase_format("the index of history is wrong from event %lld",
                                     (long long)chapter * CHAPTER_SIZE)
                           .text);
}
