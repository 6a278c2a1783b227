#include "people.h"

TEST(a_drained_gpu_finishes_its_work_and_takes_no_more)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long running = book_hours(&lab, "ada", "1g.5gb", 0, 2);
    int64_t promised = book_hours(&lab, "cy", "1g.5gb", 5, 6);
    LAB_DO(&lab, "gpu.add node=sim index=1 model=A100-40GB");

    ck_assert_int_eq(integer_at(LAB_DO(&lab, "gpu.drain gpu=sim:0"), "moved.0"), promised);
    ck_assert_str_eq(lab_story(&lab, promised), "reserved moved");
    REFUSED(lab_ask_as(&lab, "ada", "extend id=%lld duration=1h", running), "no_capacity");
    REFUSED(lab_ask(&lab, "gpu.retire gpu=sim:0"), "conflict");

    set_hour(&lab, 2);
    ck_assert_str_eq(text_at(lab_get(&lab, running), "end_reason"), "expired");
    LAB_DO(&lab, "gpu.retire gpu=sim:0");
    ck_assert_int_eq(count_at(LAB_DO(&lab, "who gpu=sim:0 at=%lld", AT(1)), "holders"), 1);
    lab_close(&lab);
}

TEST(instances_on_other_gpus_go_on)
{
    struct lab lab = lab_with_people("2xA100-40GB");
    int64_t id = BOOKED(lab_ask_as(&lab, "ada", "reserve profile=7g.40gb count=2 duration=3h"));
    set_hour(&lab, 1);
    LAB_DO(&lab, "gpu.down gpu=sim:1");
    ASSERT_STATE(&lab, id, "active");

    set_hour(&lab, 4);
    ck_assert_int_eq(integer_at(LAB_DO(&lab, "utilization from=0 to=now"), "allocated"),
                     7 * (3 + 1) * HOUR);
    lab_check(&lab);
    lab_close(&lab);
}

TEST(a_displaced_one_comes_back_or_is_cancelled_and_its_owner_sees_why)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    int64_t soon = book_hours(&lab, "ada", "7g.40gb", 1, 2);
    int64_t later = book_hours(&lab, "ada", "7g.40gb", 5, 6);
    int64_t in_line =
        BOOKED(lab_ask_as(&lab, "cy", "reserve profile=7g.40gb start=asap duration=2h"));
    ck_assert_int_eq(count_at(LAB_DO(&lab, "gpu.down gpu=sim:0 reason=Xid79"), "displaced"), 3);
    ASSERT_CONTAINS(printed(lab_ask_as(&lab, "ada", "history")), "sim:0 is down: Xid79");

    set_hour(&lab, 3);
    LAB_DO(&lab, "gpu.resume gpu=sim:0");
    ck_assert_str_eq(text_at(lab_get(&lab, soon), "end_reason"), "displaced");
    ck_assert_str_eq(lab_story(&lab, later), "reserved displaced moved");
    ASSERT_HOUR(lab_get(&lab, in_line), "start", 3);
    lab_close(&lab);
}

TEST(the_owner_of_a_running_reservation_learns_which_gpu_went_and_why)
{
    struct lab lab = lab_with_people("2xA100-40GB");
    long long id = BOOKED(lab_ask_as(&lab, "ada", "reserve profile=7g.40gb count=2 duration=3h"));
    LAB_DO(&lab, "maintenance.add gpu=sim:0 start=%lld end=%lld reason=fans", AT(4), AT(5));
    const cJSON *error =
        REFUSED(lab_ask_as(&lab, "ada", "extend id=%lld duration=2h", id), "no_capacity");
    ASSERT_CONTAINS(text_at(error, "message"), "maintenance on sim:0: fans");

    LAB_DO(&lab, "gpu.down gpu=sim:1 reason=Xid79");
    LAB_DO(&lab, "maintenance.add gpu=sim:0 start=now end=%lld reason=psu force=true", AT(1));
    const cJSON *history = ACCEPTED(lab_ask_as(&lab, "ada", "history"));
    ASSERT_CONTAINS(text_at(history, "events.2.detail"), "sim:1 is down: Xid79");
    ASSERT_CONTAINS(text_at(history, "events.3.detail"), "maintenance on sim:0: psu");
    lab_check(&lab);
    lab_close(&lab);
}

TEST_EACH(a_dry_run_tells_whom_taking_a_gpu_out_would_hit, 2)
{
    const char *request = _i == 0 ? "gpu.down gpu=sim:0" : "gpu.drain gpu=sim:0";
    struct lab lab = lab_with_people("2xA100-40GB");
    int64_t running = book_hours(&lab, "ada", "7g.40gb", 0, 1);
    for (int i = 0; i < 3; i++)
        book_hours(&lab, "cy", "7g.40gb", i < 2 ? 2 : 4, i < 2 ? 3 : 5);

    const cJSON *rehearsed = LAB_DO(&lab, "%s dry_run=true", request);
    ck_assert_int_eq(count_at(rehearsed, "displaced"), 1);
    ck_assert_str_eq(lab_story(&lab, running), "reserved started");
    ck_assert_str_eq(text_at(LAB_DO(&lab, "status"), "gpus.0.state"), "up");
    ck_assert_str_eq(printed(LAB_DO(&lab, "%s", request)), printed(rehearsed));
    lab_close(&lab);
}

TEST(without_a_service_a_gpu_with_many_promises_is_cleared_too)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    for (int i = 1; i <= 400; i++)
        book_hours(&lab, NULL, "7g.40gb", i, i + 1);

    struct buffer reply = {0};
    struct caller admin = {.local = true, .user = "root", .admin = true};
    api_answer(lab.ledger, &admin, "gpu.down gpu=sim:0", &reply);
    ck_assert_int_eq(count_at(parsed(reply.bytes), "displaced"), 400);
    buffer_free(&reply);
    lab_close(&lab);
}

TEST(every_change_names_who_made_it)
{
    static const char *const changes[] = {
        "gpu.add node=sim index=1 model=A100-40GB",
        "gpu.drain gpu=sim:1",
        "gpu.down gpu=sim:1",
        "gpu.resume gpu=sim:1",
        "gpu.retire gpu=sim:1",
        "tenant.add name=new",
        "tenant.set name=new users=dee",
        "quota.set tenant=new max_slices=1",
        "token.create user=dee tenant=new",
        "token.revoke id=1",
        "maintenance.add node=sim start=now end=2027-03-23T00:00:00Z",
        "maintenance.cancel id=1",
        "timezone.set timezone=UTC",
        "reserve profile=1g.5gb duration=1h",
        "extend id=1 duration=1h",
        "release id=1",
    };
    struct lab lab = lab_with_people("1xA100-40GB");
    for (int i = 0; i < LENGTH(changes); i++) {
        long long before = integer_at(LAB_DO(&lab, "check"), "events");
        LAB_DO(&lab, "%s", changes[i]);
        ck_assert_str_eq(text_at(LAB_DO(&lab, "history after=%lld", before), "events.0.actor"),
                         "root");
    }
    lab_close(&lab);
}
