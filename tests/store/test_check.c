/* `check` finds damage that was planted around the guards. */
#include "by_hand.h"
#include "support/programs.h"

static const struct {
    const char *guard;
    const char *damage;
    const char *complaint;
} plants[] = {
    {"holds_guard_update", "UPDATE holds SET slot = 1, footprint = 2 WHERE reservation = 3",
     "double booked"},
    {"past_holds_keep_update", "UPDATE past_holds SET end = end + 260000, span = 1 << 20",
     "double booked"},
    {"holds_guard_update", "UPDATE holds SET slot = 7 WHERE reservation = 3", "illegal place"},
    {"past_holds_keep_update", "UPDATE past_holds SET slot = 1", "illegal place"},
    {"holds_guard_update", "UPDATE holds SET footprint = 0", "hidden from the guard"},
    {"events_keep_delete", "DELETE FROM events WHERE event = 'ended'",
     "does not match its history"},
    {"events_keep_delete", "DELETE FROM events WHERE seq = 2", "has a gap"},
    {"events_keep_update", "UPDATE events SET time = 0 WHERE seq = 5", "out of order"},
    {"past_holds_keep_update", "UPDATE past_holds SET user = 'eve'", "charged to someone else"},
    {NULL, "DELETE FROM holds WHERE reservation = 2", "does not match its instances"},
    {NULL, "UPDATE daily_totals SET slice_seconds = slice_seconds + 1 WHERE dimension = 'user'",
     "total"},
    {NULL, "DELETE FROM daily_totals WHERE dimension = 'gpu'", "total"},
    {NULL, "INSERT INTO event_index VALUES (0, '', '[]')", "the index of history is wrong"},
    {NULL, "DROP TRIGGER holds_guard_insert", "dropped or altered"},
    {NULL, "UPDATE gpus SET added = added + 60", "outside its time in service"},
    {NULL, "UPDATE reservations SET pin_gpu = 9 WHERE id = 2", "refers to a missing row"},
};

/* The guard is put back, so that only the damage itself is left to find. */
static void plant(const char *guard, const char *damage)
{
    const char *restore = "";
    if (guard != NULL) {
        struct store *store = store_connect("ledger.db", SQLITE_OPEN_READONLY);
        struct query row =
            QUERY(store, "SELECT sql FROM sqlite_schema WHERE name = ?", sql_text(guard));
        ck_assert(query_next(&row));
        restore = test_format("%s", query_text(&row));
        store_close(store);
        ck_assert_str_eq(run_sql(test_format("DROP TRIGGER %s", guard)), "");
    }
    ck_assert_str_eq(run_sql(damage), "");
    ck_assert_str_eq(run_sql(restore), "");
}

TEST_EACH(planted_damage_is_found, LENGTH(plants))
{
    make_small_ledger();
    shell_ok("migbook-admin check --db ledger.db");

    plant(plants[_i].guard, plants[_i].damage);
    struct outcome outcome = shell("migbook-admin check --db ledger.db 2>&1");
    ck_assert_int_eq(outcome.status, 1);
    ASSERT_CONTAINS(outcome.output, plants[_i].complaint);
}

TEST(the_service_refuses_a_ledger_with_a_double_booking)
{
    make_small_ledger();
    plant(plants[0].guard, plants[0].damage);
    struct outcome outcome =
        shell("migbookd --db ledger.db --socket migbook.sock " SIMULATED_CLOCK);
    ck_assert_int_ne(outcome.status, 0);
    ASSERT_CONTAINS(outcome.errors, "reservation 3 has no legal place");
}

TEST(a_file_with_overwritten_pages_gets_a_message)
{
    make_small_ledger();
    long size = strtol(shell_ok("stat -c %%s ledger.db"), NULL, 10);
    for (int page = 1; page < size / 4096; page += 2) {
        shell_ok("cp ledger.db broken.db && printf %%4096s |"
                 " dd of=broken.db bs=4096 seek=%d conv=notrunc status=none",
                 page);
        struct outcome outcome = shell("migbook-admin check --db broken.db 2>&1");
        ck_assert_msg(outcome.status == 1 || outcome.status == 69, "page %d: status %d", page,
                      outcome.status);
    }
}
