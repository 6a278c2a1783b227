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
            sql_integer(now + DAY));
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

bool store_forget_old_keys(struct store *store, int64_t now)
{
    for (int reviewed = 0; reviewed < REVIEW_BATCH; reviewed++) {
        struct query row =
            QUERY(store,
                  "SELECT id, (SELECT max(coalesce(closed, max(end, ?1))) FROM reservations"
                  "  WHERE id BETWEEN first_reservation AND last_reservation)"
                  " FROM request_keys WHERE review < ?1 ORDER BY review LIMIT 1",
                  sql_integer(now));
        if (!query_next(&row))
            return false;

        int64_t id = query_integer(&row);
        int64_t keep_until = query_integer(&row) + DAY;
        query_close(&row);
        if (keep_until < now)
            EXECUTE(store, "DELETE FROM request_keys WHERE id = ?", sql_integer(id));
        else
            EXECUTE(store, "UPDATE request_keys SET review = ? WHERE id = ?",
                    sql_integer(keep_until), sql_integer(id));
    }
    return true;
}
