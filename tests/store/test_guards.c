/* What the database refuses by itself, whichever program asks. */
#include "by_hand.h"

/* A copy of the scheduled 1g's hold, but for these. */
static const char *insert_hold(const char *verb, int slot, int footprint, double from, double to)
{
    return run_sql(test_format("%s INTO holds SELECT gpu, span, %lld, %d, %lld, %d, profile,"
                               " reservation, 1 + %d, NULL, NULL FROM holds WHERE reservation = 3"
                               " AND position = 0",
                               verb, AT(to), slot, AT(from), footprint, (int)(10 * from) + slot));
}

TEST(a_double_booking_is_refused)
{
    make_small_ledger();
    ck_assert_str_eq(insert_hold("INSERT", 2, 1 << 2, 73, 75), "double booking");
    ck_assert_str_eq(insert_hold("INSERT", 3, 1 << 3, 71, 72.5), "double booking");
    ck_assert_str_eq(insert_hold("INSERT", 0, 1 << 0, 71, 76), "double booking");
    ck_assert_str_eq(insert_hold("REPLACE", 6, 1 << 6, 73, 75), "double booking");
    ck_assert_str_eq(insert_hold("INSERT OR IGNORE", 6, 1 << 6, 74, 74.5), "double booking");
}

TEST(a_hold_beside_or_after_another_is_allowed)
{
    make_small_ledger();
    ck_assert_str_eq(insert_hold("INSERT", 4, 1 << 4, 72, 75), "");
    ck_assert_str_eq(insert_hold("INSERT", 2, 1 << 2, 74, 75), "");
    ck_assert_str_eq(insert_hold("INSERT", 6, 1 << 6, 72, 73), "");
}

TEST(the_guard_sees_holds_of_every_length)
{
    static const char *const durations[] = {"1", "1024", "1025", "9h", "10h", "13d", "366d"};
    struct lab lab = lab_open("ledger.db", "7xA100-40GB");
    for (int i = 0; i < LENGTH(durations); i++)
        LAB_DO(&lab, "reserve profile=7g.40gb gpu=sim:%d duration=%s", i, durations[i]);
    lab_close(&lab);

    for (int id = 1; id <= LENGTH(durations); id++)
        for (int at_end = 0; at_end < 2; at_end++) {
            const char *second = at_end ? "end - 1" : "start";
            ck_assert_str_eq(
                run_sql(test_format("INSERT INTO holds SELECT gpu, 1024, %s + 1, 5, %s, 32, 1,"
                                    " reservation, 1, NULL, NULL FROM holds WHERE reservation = %d",
                                    second, second, id)),
                "double booking");
        }
}

TEST(a_place_that_the_hardware_lacks_is_refused)
{
    make_small_ledger();
    ck_assert_str_eq(insert_hold("INSERT", 7, 1 << 7, 80, 81), "illegal placement");
    ck_assert_str_eq(insert_hold("INSERT", 2, 1 << 5, 72, 73), "illegal placement");
    ASSERT_CONTAINS(insert_hold("INSERT", 4, 1 << 4, 80, 100), "CHECK constraint failed");
}

TEST(a_hold_cannot_be_moved_past_the_guard)
{
    static const char *const changes[] = {"slot = 0", "gpu = 2",       "start = start - 1",
                                          "span = 1", "end = end + 1", "footprint = 0"};
    make_small_ledger();
    for (int i = 0; i < LENGTH(changes); i++)
        ASSERT_CONTAINS(run_sql(test_format("UPDATE holds SET %s", changes[i])), "double booking");
}

TEST(history_cannot_be_edited)
{
    static const char *const edits[] = {
        "UPDATE events SET actor = 'mallory'",
        "DELETE FROM events WHERE seq = 2",
        "DELETE FROM events",
        "REPLACE INTO events SELECT * FROM events WHERE seq = 2",
        "INSERT INTO events (seq, time, actor, event) VALUES (0, 0, 'mallory', 'reserved')",
        "UPDATE past_holds SET user = 'mallory'",
        "DELETE FROM past_holds",
        "REPLACE INTO past_holds SELECT * FROM past_holds",
        "UPDATE reservations SET user = 'mallory' WHERE id = 1",
        "DELETE FROM reservations WHERE id = 3",
        "REPLACE INTO reservations SELECT * FROM reservations WHERE id = 1",
    };
    make_small_ledger();
    for (int i = 0; i < LENGTH(edits); i++)
        ck_assert_msg(text_equal(run_sql(edits[i]), "history is append-only"), "%s", edits[i]);
}
