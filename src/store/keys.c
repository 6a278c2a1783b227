#include "store/keys.h"

#include "base/text.h"
#include "store/query.h"

enum {
    REVIEW_BATCH = 200
};

void store_remember(struct store *store, const char *user, const char *key,
                    const struct remembered *request, int64_t now)
{
    EXECUTE(store, "INSERT INTO request_keys VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", sql_text(user),
            sql_text(key), sql_text(request->fingerprint), sql_text(request->reply),
            sql_integer(request->first_reservation), sql_integer(request->last_reservation),
            sql_integer(now));
}

bool store_recall(struct store *store, const char *user, const char *key,
                  struct remembered *request)
{
    struct query row =
        QUERY(store, "SELECT fingerprint, reply FROM request_keys WHERE user = ? AND key = ?",
              sql_text(user), sql_text(key));
    if (!query_next(&row))
        return false;

    request->fingerprint = text_duplicate(query_text(&row));
    request->reply = text_duplicate(query_text(&row));
    query_close(&row);
    return true;
}

int64_t store_forget_old_keys(struct store *store, int64_t after, int64_t now)
{
    int64_t last = query_scalar(QUERY(
        store, "SELECT max(id) FROM (SELECT id FROM request_keys WHERE id > ? ORDER BY id LIMIT ?)",
        sql_integer(after), sql_integer(REVIEW_BATCH)));
    EXECUTE(store,
            "DELETE FROM request_keys WHERE id > ?1 AND id <= ?2 AND request_keys.created < ?3"
            " AND NOT EXISTS"
            " (SELECT 1 FROM reservations WHERE id BETWEEN first_reservation AND last_reservation"
            "  AND (closed IS NULL OR closed >= ?3))",
            sql_integer(after), sql_integer(last), sql_integer(now - DAY));
    return last;
}
