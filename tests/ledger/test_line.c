#include "people.h"

static int64_t join(struct lab *lab, const char *user, const char *profile, const char *more)
{
    return BOOKED(lab_ask_as(lab, user, "reserve profile=%s start=asap %s", profile, more));
}

TEST(small_requests_fill_gaps_and_starve_nobody)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    book_hours(&lab, "ada", "4g.20gb", 0, 3);
    int64_t large = join(&lab, "cy", "7g.40gb", "duration=2h");
    int64_t brief = join(&lab, "bob", "1g.5gb", "duration=3h");
    int64_t lengthy = join(&lab, "bob", "1g.5gb", "duration=4h");

    ASSERT_HOUR(lab_get(&lab, large), "start", 3);
    ASSERT_STATE(&lab, brief, "active");
    ASSERT_HOUR(lab_get(&lab, lengthy), "start", 5);
    lab_close(&lab);
}

TEST(the_oldest_moves_up_first_and_only_if_it_asked_to)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long first = book_hours(&lab, "ada", "7g.40gb", 0, 10);
    int64_t patient = join(&lab, "bob", "7g.40gb", "duration=1h");
    int64_t older = join(&lab, "cy", "7g.40gb", "duration=2h earlier=true");
    int64_t younger = join(&lab, "bob", "7g.40gb", "duration=1h earlier=true");

    set_hour(&lab, 1);
    ACCEPTED(lab_ask_as(&lab, "ada", "release id=%lld", first));
    ck_assert_str_eq(lab_story(&lab, older), "reserved amended started");
    ASSERT_HOUR(lab_get(&lab, younger), "start", 3);
    ASSERT_HOUR(lab_get(&lab, patient), "start", 10);
    lab_close(&lab);
}

TEST(the_line_waits_for_quota_as_for_room)
{
    struct lab lab = lab_with_people("2xA100-40GB");
    LAB_DO(&lab, "quota.set tenant=vision max_slices=4");
    book_hours(&lab, "ada", "4g.20gb", 0, 3);
    ASSERT_HOUR(lab_get(&lab, join(&lab, "bob", "1g.5gb", "duration=1h")), "start", 3);
    ASSERT_OVER_QUOTA(lab_ask_as(&lab, "bob", "reserve profile=7g.40gb start=asap duration=1h"),
                      "max_slices");
    lab_close(&lab);
}

TEST(a_latest_start_is_kept)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    book_hours(&lab, "ada", "7g.40gb", 0, 3);
    cJSON *reply = lab_ask_as(
        &lab, "cy", "reserve profile=1g.5gb start=asap duration=1h latest_start=%lld", AT(2));
    ASSERT_HOUR(REFUSED(reply, "no_capacity"), "earliest_start", 3);
    lab_close(&lab);
}

TEST(a_new_start_takes_it_out_of_the_line)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long first = book_hours(&lab, "ada", "7g.40gb", 0, 3);
    long long id = join(&lab, "cy", "7g.40gb", "duration=1h earlier=true");
    ACCEPTED(lab_ask_as(&lab, "cy", "amend id=%lld start=%lld end=%lld", id, AT(8), AT(9)));
    LAB_DO(&lab, "release id=%lld", first);
    ASSERT_HOUR(lab_get(&lab, id), "start", 8);
    lab_close(&lab);
}

TEST(a_long_line_moves_up_in_parts_and_across_a_restart)
{
    struct lab lab = lab_with_people_in("ledger.db", "1xA100-40GB");
    LAB_DO(&lab, "reserve profile=7g.40gb duration=100d");
    for (int i = 0; i < 700; i++)
        join(&lab, NULL, "7g.40gb", "duration=1h earlier=true");

    struct buffer reply = {0};
    api_answer(lab.ledger, &(struct caller){.local = true, .user = "root"}, "release id=1", &reply);
    buffer_free(&reply);
    ck_assert(!ledger_is_settled(lab.ledger));
    lab_restart(&lab);
    ASSERT_HOUR(lab_get(&lab, 701), "start", 699);
    lab_check(&lab);
    lab_close(&lab);
}
