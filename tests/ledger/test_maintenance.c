#include <string.h>

#include "people.h"

TEST(maintenance_needs_force_to_hurt_anyone)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    int64_t running = book_hours(&lab, "ada", "1g.5gb", 0, 10);
    int64_t promised = book_hours(&lab, "cy", "1g.5gb", 5, 6);
    const char *window = test_format("maintenance.add node=sim start=%lld end=%lld", AT(4), AT(8));

    ck_assert_int_eq(count_at(REFUSED(lab_ask(&lab, "%s", window), "conflict"), "blocked_by"), 2);
    const cJSON *rehearsal = LAB_DO(&lab, "%s force=true dry_run=true", window);
    ck_assert_int_eq(integer_at(rehearsal, "displaced.0"), promised);
    ck_assert_int_eq(count_at(LAB_DO(&lab, "maintenance.list"), "windows"), 0);
    ck_assert_str_eq(lab_story(&lab, promised), "reserved");

    long long id = integer_at(LAB_DO(&lab, "%s force=true", window), "id");
    set_hour(&lab, 4.5);
    ck_assert_str_eq(text_at(lab_get(&lab, running), "end_reason"), "maintenance");
    ck_assert_str_eq(text_at(LAB_DO(&lab, "status"), "gpus.0.state"), "maintenance");

    LAB_DO(&lab, "maintenance.cancel id=%lld", id);
    ASSERT_STATE(&lab, promised, "scheduled");
    lab_close(&lab);
}

TEST(a_new_gpu_has_its_nodes_maintenance)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    LAB_DO(&lab, "maintenance.add node=sim start=%lld end=%lld", AT(4), AT(8));
    LAB_DO(&lab, "gpu.add node=sim index=1 model=A100-40GB");
    ASSERT_HOUR(REFUSED(try_hours(&lab, "ada", "1g.5gb", 5, 6), "no_capacity"), "earliest_start",
                8);
    lab_close(&lab);
}

static void import_card(struct lab *lab, const char *node, const char *uuid, const char *more)
{
    LAB_DO(lab,
           "{\"op\":\"gpu.import\",\"node\":\"%s\",\"gpus\":[{\"index\":7,\"uuid\":\"%s\","
           "\"product\":\"NVIDIA A100-SXM4-40GB\"%s}]}",
           node, uuid, more);
}

static const char *state_at(struct lab *lab, const char *node, int position, double hour)
{
    return text_at(LAB_DO(lab, "status node=%s at=%lld", node, AT(hour)),
                   test_format("gpus.%d.state", position));
}

TEST(a_gpu_that_changes_its_node_changes_its_windows)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    import_card(&lab, "old", "GPU-1", "");
    LAB_DO(&lab, "maintenance.add node=old start=%lld end=%lld", AT(1), AT(2));
    LAB_DO(&lab, "maintenance.add node=sim start=%lld end=%lld", AT(3), AT(4));
    LAB_DO(&lab, "maintenance.add gpu=old:7 start=%lld end=%lld", AT(5), AT(6));

    import_card(&lab, "sim", "GPU-1", "");
    ck_assert_str_eq(state_at(&lab, "sim", 1, 1), "up");
    ck_assert_str_eq(state_at(&lab, "sim", 1, 3), "maintenance");
    ck_assert_str_eq(state_at(&lab, "sim", 1, 5), "maintenance");
    REFUSED(try_hours(&lab, "ada", "1g.5gb", 3, 4), "no_capacity");
    lab_check(&lab);
    lab_close(&lab);
}

TEST(a_gpu_that_changes_its_mig_mode_keeps_its_windows)
{
    struct lab lab = lab_with_people(NULL);
    import_card(&lab, "lone", "GPU-1", "");
    LAB_DO(&lab, "maintenance.add node=lone start=now end=%lld", AT(2));
    LAB_DO(&lab, "maintenance.add gpu=lone:7 start=%lld end=%lld", AT(3), AT(4));

    set_hour(&lab, 1);
    import_card(&lab, "lone", "GPU-1", ",\"whole\":true");
    ck_assert_str_eq(state_at(&lab, "lone", 0, 1), "maintenance");
    ck_assert_str_eq(state_at(&lab, "lone", 0, 2), "up");
    ck_assert_str_eq(state_at(&lab, "lone", 0, 3), "maintenance");
    lab_check(&lab);
    lab_close(&lab);
}

TEST(an_import_that_is_undone_leaves_the_windows_as_they_were)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    import_card(&lab, "old", "GPU-1", "");
    LAB_DO(&lab, "maintenance.add node=old start=%lld end=%lld reason=fans", AT(1), AT(2));
    LAB_DO(&lab, "maintenance.add node=sim start=%lld end=%lld", AT(3), AT(4));
    const char *before = printed(LAB_DO(&lab, "maintenance.list"));

    LAB_DO(&lab, "{\"op\":\"gpu.import\",\"node\":\"sim\",\"dry_run\":true,\"gpus\":[{\"index\":7,"
                 "\"uuid\":\"GPU-1\",\"product\":\"NVIDIA A100-SXM4-40GB\"}]}");
    ck_assert_str_eq(printed(LAB_DO(&lab, "maintenance.list")), before);
    REFUSED(lab_ask(&lab, "reserve profile=1g.5gb node=old start=%lld duration=1h", AT(1)),
            "no_capacity");
    book_hours(&lab, "ada", "1g.5gb", 3, 4);
    lab_close(&lab);
}

TEST(a_gpu_has_a_limited_number_of_windows_that_are_not_over)
{
    struct lab lab = lab_with_people("2xA100-40GB");
    for (int i = 0; i < WINDOW_LIMIT; i++)
        LAB_DO(&lab, "maintenance.add gpu=sim:1 start=%lld end=%lld", AT(i), AT(i + 0.5));

    const char *another =
        test_format("maintenance.add node=sim start=%lld end=%lld", AT(2000), AT(2001));
    REFUSED(lab_ask(&lab, "%s", another), "conflict");
    ck_assert_str_eq(state_at(&lab, "sim", 0, 2000), "up");

    set_hour(&lab, 1);
    LAB_DO(&lab, "%s", another);
    lab_close(&lab);
}

TEST(a_dry_run_answers_as_the_real_request_and_leaves_the_loop_alone)
{
    struct lab lab = lab_with_people("2xA100-40GB");
    for (int i = 0; i < 5; i++)
        book_hours(&lab, "ada", "3g.20gb", i < 3 ? 0 : 1, i < 3 ? 1 : 2);
    for (int i = 0; i < 3; i++)
        book_hours(&lab, "cy", "3g.20gb", 3, 4);
    const char *window =
        test_format("maintenance.add gpu=sim:0 start=now end=%lld force=true", AT(5));
    const char *dry = test_format("%s dry_run=true", window);

    struct caller admin = {.local = true, .user = "root", .admin = true};
    struct call *call = call_start(lab.ledger, &admin, dry, strlen(dry));
    ck_assert_int_eq(call_progress(call), CALL_READING);
    call_free(call);

    cJSON *rehearsed = LAB_DO(&lab, "%s", dry);
    cJSON *real = LAB_DO(&lab, "%s", window);
    ck_assert_int_eq(count_at(real, "displaced"), 1);
    cJSON_DeleteItemFromObject(rehearsed, "id");
    cJSON_DeleteItemFromObject(real, "id");
    ck_assert_str_eq(printed(rehearsed), printed(real));
    lab_close(&lab);
}
