#include <string.h>

#include "people.h"
#include "support/programs.h"

TEST(members_see_a_reservation_and_only_its_maker_changes_it)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long id = book_hours(&lab, "ada", "1g.5gb", 0, 1);
    static const char *const changes[] = {"release", "amend end=2027-03-22T05:00:00Z",
                                          "extend duration=1h", "renew"};
    for (int i = 0; i < LENGTH(changes); i++) {
        REFUSED(lab_ask_as(&lab, "bob", "%s id=%lld", changes[i], id), "denied");
        REFUSED(lab_ask_as(&lab, "cy", "%s id=%lld", changes[i], id), "not_found");
    }
    ACCEPTED(lab_ask_as(&lab, "bob", "get id=%lld", id));
    LAB_DO(&lab, "release id=%lld", id);
    lab_close(&lab);
}

TEST(no_reply_tells_another_tenant_whose_it_is)
{
    static const char *const requests[] = {
        "status",
        "status at=2027-03-22T00:30:00Z",
        "calendar",
        "list state=all",
        "list user=ada",
        "history",
        "history reservation=1",
        "history gpu=sim:0",
        "history user=ada",
        "get id=1",
        "utilization from=0 to=now by=user",
        "reserve profile=7g.40gb duration=1h",
        "quota",
    };
    struct lab lab = lab_with_people("1xA100-40GB");
    ACCEPTED(lab_ask_as(&lab, "ada", "reserve profile=1g.5gb duration=5h note=secret"));
    set_hour(&lab, 1);
    for (int i = 0; i < LENGTH(requests); i++) {
        const char *reply = printed(lab_ask_as(&lab, "cy", "%s", requests[i]));
        ASSERT_LACKS(reply, "ada");
        ASSERT_LACKS(reply, "vision");
        ASSERT_LACKS(reply, "secret");
    }
    REFUSED(lab_ask_as(&lab, "cy", "list tenant=vision"), "denied");
    REFUSED(lab_ask_as(&lab, "cy", "list tenant=nothing"), "denied");
    lab_close(&lab);
}

TEST(only_admins_administer)
{
    static const char *const requests[] = {
        "gpu.down gpu=sim:0",
        "tenant.set name=vision users=cy",
        "quota.set tenant=speech",
        "token.create user=cy role=admin",
        "who",
        "check",
        "clock.set now=now",
        "agent.sync node=sim",
        "reserve profile=1g.5gb gpu=sim:0 start=asap duration=1h",
    };
    struct lab lab = lab_with_people("1xA100-40GB");
    for (int i = 0; i < LENGTH(requests); i++)
        REFUSED(lab_ask_as(&lab, "cy", "%s", requests[i]), "denied");
    lab_close(&lab);
}

TEST(membership_is_checked_at_each_request)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    struct caller dee = {.local = true, .user = "dee"};
    names_add(&dee.groups, "students");
    const char *request = "reserve profile=1g.5gb duration=1h";
    REFUSED(lab_answer_for(&lab, &dee, request), "denied");

    LAB_DO(&lab, "tenant.set name=speech groups=students");
    ck_assert_str_eq(text_at(lab_answer_for(&lab, &dee, request), "reservation.tenant"), "speech");

    LAB_DO(&lab, "tenant.set name=vision users=dee");
    REFUSED(lab_answer_for(&lab, &dee, request), "bad_request");
    names_free(&dee.groups);
    lab_close(&lab);
}

TEST(a_token_is_stored_hashed_and_stops_working_at_once)
{
    struct lab lab = lab_with_people_in("ledger.db", "1xA100-40GB");
    const cJSON *created = LAB_DO(&lab, "token.create user=robot tenant=speech");
    const char *token = text_at(created, "token");

    struct caller remote = {0};
    REFUSED(lab_answer_for(&lab, &remote, "status"), "unauthenticated");
    ACCEPTED(lab_answer_for(&lab, &remote, test_format("auth token=%s", token)));
    ACCEPTED(lab_answer_for(&lab, &remote, "reserve profile=1g.5gb duration=1h"));

    LAB_DO(&lab, "token.revoke id=%lld", (long long)integer_at(created, "id"));
    REFUSED(lab_answer_for(&lab, &remote, "status"), "unauthenticated");
    lab_close(&lab);
    ck_assert_int_eq(shell("grep -c robot ledger.db").status, 0);
    ck_assert_int_eq(shell("grep -c %s ledger.db", token).status, 1);
}

TEST(a_large_fleet_is_surveyed_off_the_loop_with_the_same_answers)
{
    static const char *const questions[] = {"status", "calendar", "status at=now+90m"};
    struct lab lab = lab_with_people("300xA100-40GB");
    book_hours(&lab, "ada", "3g.20gb", 0, 2);
    book_hours(&lab, "cy", "7g.40gb", 1, 2);
    LAB_DO(&lab, "gpu.drain gpu=sim:299 reason=fan");
    set_hour(&lab, 0.25);

    struct caller ada = {.local = true, .user = "ada"};
    for (int i = 0; i < LENGTH(questions); i++) {
        struct call *call = call_start(lab.ledger, &ada, questions[i], strlen(questions[i]));
        ck_assert_int_eq(call_progress(call), CALL_READING);
        call_free(call);

        const char *whole = printed(ACCEPTED(lab_answer(&lab, "ada", questions[i])));
        const char *node = printed(lab_ask_as(&lab, "ada", "%s node=sim", questions[i]));
        REQUIRE(text_equal(whole, node), "%s differs off the loop", questions[i]);
        ASSERT_LACKS(whole, "speech");
    }
    lab_close(&lab);
}
