#include "people.h"

TEST(a_promise_makes_way_for_an_extension)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long running = book_hours(&lab, "ada", "7g.40gb", 0, 2);
    int64_t next = book_hours(&lab, "cy", "7g.40gb", 2, 4);
    LAB_DO(&lab, "gpu.add node=sim index=1 model=A100-40GB");

    const cJSON *reply = ACCEPTED(lab_ask_as(&lab, "ada", "extend id=%lld duration=1h", running));
    ck_assert_str_eq(text_at(reply, "reservation.instances.0.gpu"), "sim:0");
    ck_assert_str_eq(text_at(lab_get(&lab, next), "instances.0.gpu"), "sim:1");
    ASSERT_HOUR(lab_get(&lab, next), "start", 2);
    lab_close(&lab);
}

TEST(a_refused_extension_says_how_long_it_could_run)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long id = book_hours(&lab, "ada", "4g.20gb", 0, 2);
    book_hours(&lab, "cy", "7g.40gb", 3.5, 4);

    const cJSON *error =
        REFUSED(lab_ask_as(&lab, "ada", "extend id=%lld duration=5h", id), "no_capacity");
    ASSERT_HOUR(error, "latest_end", 3.5);
    ASSERT_HOUR(lab_get(&lab, id), "end", 2);
    ACCEPTED(lab_ask_as(&lab, "ada", "amend id=%lld end=%s", id, text_at(error, "latest_end")));
    ck_assert_str_eq(lab_story(&lab, id), "reserved started amended");
    lab_close(&lab);
}

TEST(a_promise_is_not_in_its_own_way_and_is_kept_if_it_cannot_move)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long id = book_hours(&lab, "ada", "7g.40gb", 2, 4);
    book_hours(&lab, "cy", "1g.5gb", 6, 7);
    ACCEPTED(lab_ask_as(&lab, "ada", "amend id=%lld start=%lld end=%lld", id, AT(3), AT(5)));

    REFUSED(lab_ask_as(&lab, "ada", "amend id=%lld start=%lld end=%lld", id, AT(5), AT(7)),
            "no_capacity");
    REFUSED(try_hours(&lab, "cy", "1g.5gb", 3, 4), "no_capacity");
    book_hours(&lab, "cy", "1g.5gb", 2, 3);
    lab_close(&lab);
}

TEST(only_the_end_of_a_running_one_changes)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long id = book_hours(&lab, "ada", "1g.5gb", 0, 4);
    set_hour(&lab, 2);
    REFUSED(lab_ask_as(&lab, "ada", "amend id=%lld start=%lld", id, AT(3)), "conflict");
    REFUSED(lab_ask_as(&lab, "ada", "amend id=%lld end=%lld", id, AT(1)), "bad_request");

    ACCEPTED(lab_ask_as(&lab, "ada", "amend id=%lld end=now", id));
    ASSERT_STATE(&lab, id, "ended");
    REFUSED(lab_ask_as(&lab, "ada", "extend id=%lld duration=1h", id), "conflict");
    lab_close(&lab);
}
