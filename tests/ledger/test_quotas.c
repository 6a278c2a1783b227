#include "people.h"

TEST(a_new_tenant_cannot_take_the_fleet_by_accident)
{
    struct lab lab = lab_with_people("16xA100-40GB");
    ASSERT_OVER_QUOTA(try_hours(&lab, "ada", "1g.5gb", 0, 7 * 24 + 1), "max_duration");
    ASSERT_OVER_QUOTA(try_hours(&lab, "ada", "1g.5gb", 91 * 24, 92 * 24), "max_ahead");
    for (int i = 0; i < 100; i++)
        book_hours(&lab, "ada", "1g.5gb", 0, 1);
    ASSERT_OVER_QUOTA(try_hours(&lab, "ada", "1g.5gb", 0, 1), "max_reservations");
    book_hours(&lab, "bob", "1g.5gb", 0, 1);
    lab_close(&lab);
}

TEST(slices_are_limited_at_every_instant)
{
    struct lab lab = lab_with_people("2xA100-40GB");
    LAB_DO(&lab, "quota.set tenant=vision max_slices=4");
    book_hours(&lab, "ada", "3g.20gb", 10, 12);
    ASSERT_OVER_QUOTA(try_hours(&lab, "bob", "2g.10gb", 0, 11), "max_slices");
    book_hours(&lab, "bob", "4g.20gb", 0, 10);
    book_hours(&lab, "bob", "1g.5gb", 10, 20);
    lab_close(&lab);
}

/* Each asks for two slices more from hour 1 to hour 2, where reservation 1 holds all there are. */
static const char *const ways[] = {
    "reserve profile=2g.10gb start=2027-03-22T01:00:00Z duration=1h",
    "reserve profile=1g.5gb count=2 start=2027-03-22T01:00:00Z duration=1h",
    "reserve profile=2g.10gb start=asap latest_start=2027-03-22T01:00:00Z duration=2h",
    "amend id=2 end=2027-03-22T02:00:00Z",
    "amend id=3 start=2027-03-22T01:00:00Z",
    "extend id=2 duration=1h",
    "{\"op\":\"allocate\",\"start\":\"2027-03-22T01:00:00Z\",\"duration\":3600,"
    "\"all_or_nothing\":true,\"workloads\":[{\"name\":\"a\",\"min_compute_slices\":2}]}",
    "{\"op\":\"share\",\"start\":\"2027-03-22T01:00:00Z\",\"duration\":3600,"
    "\"jobs\":[{\"name\":\"a\",\"curve\":{\"2g.10gb\":1}}]}",
};

TEST_EACH(every_way_of_getting_more_is_checked, 2 * LENGTH(ways))
{
    struct lab lab = lab_with_people("2xA100-40GB");
    book_hours(&lab, "ada", "4g.20gb", 1, 2);
    book_hours(&lab, "ada", "2g.10gb", 0, 1);
    book_hours(&lab, "ada", "2g.10gb", 2, 3);

    bool by_slices = _i % 2 == 0;
    const char *limit = by_slices ? "max_slices" : "monthly_slice_hours";
    LAB_DO(&lab, "quota.set tenant=vision %s=%d", limit, by_slices ? 4 : 8);
    ASSERT_OVER_QUOTA(lab_ask_as(&lab, "ada", "%s", ways[_i / 2]), limit);

    LAB_DO(&lab, "{\"op\":\"quota.set\",\"tenant\":\"vision\",\"%s\":null}", limit);
    ACCEPTED(lab_ask_as(&lab, "ada", "%s", ways[_i / 2]));
    lab_close(&lab);
}

TEST(an_admin_who_acts_for_a_tenant_is_bound_too)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    LAB_DO(&lab, "quota.set tenant=vision max_slices=1");
    ASSERT_OVER_QUOTA(lab_ask(&lab, "reserve tenant=vision profile=2g.10gb duration=1h"),
                      "max_slices");
    lab_close(&lab);
}

TEST(the_duration_counts_from_the_original_start)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    LAB_DO(&lab, "quota.set tenant=vision max_duration=4h");
    long long id = book_hours(&lab, "ada", "1g.5gb", 0, 3);
    set_hour(&lab, 2.5);
    ASSERT_OVER_QUOTA(lab_ask_as(&lab, "ada", "extend id=%lld duration=2h", id), "max_duration");
    ACCEPTED(lab_ask_as(&lab, "ada", "extend id=%lld duration=1h", id));
    lab_close(&lab);
}

TEST(shrinking_is_always_allowed)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long id = book_hours(&lab, "ada", "7g.40gb", 5, 50);
    LAB_DO(&lab, "quota.set tenant=vision max_slices=0 max_duration=1 monthly_slice_hours=0");
    ACCEPTED(lab_ask_as(&lab, "ada", "amend id=%lld start=%lld end=%lld", id, AT(6), AT(40)));
    lab_close(&lab);
}

TEST(each_part_counts_in_its_own_local_month)
{
    /* April begins in Berlin at 22:00 UTC. */
    const double april = 9 * 24 + 22;
    struct lab lab = lab_with_people_in("ledger.db", "1xA100-40GB");
    LAB_DO(&lab, "quota.set tenant=vision monthly_slice_hours=10");
    book_hours(&lab, "ada", "2g.10gb", 0, 2);
    book_hours(&lab, "ada", "1g.5gb", april - 5, april + 9);
    set_hour(&lab, 3);
    lab_restart(&lab);

    const cJSON *quota = find_at(ACCEPTED(lab_ask_as(&lab, "bob", "quota")), "quota");
    ck_assert_double_eq(number_at(quota, "used.monthly_slice_hours"), 4);
    ck_assert_double_eq(number_at(quota, "booked.monthly_slice_hours"), 5);
    ck_assert_double_eq(number_at(quota, "left.monthly_slice_hours"), 1);

    const cJSON *error =
        REFUSED(try_hours(&lab, "ada", "1g.5gb", april - 1, april + 2), "quota_exceeded");
    ASSERT_CONTAINS(text_at(error, "message"), "left for April 2027, and this would take 2.0");
    book_hours(&lab, "ada", "1g.5gb", april - 1, april + 1);
    lab_close(&lab);
}

TEST(shrinking_and_extending_in_turn_does_not_get_past_max_ahead)
{
    struct lab lab = lab_with_people("1xA100-40GB");
    long long id = book_hours(&lab, "ada", "7g.40gb", 90 * 24, 97 * 24);
    ACCEPTED(lab_ask_as(&lab, "ada", "amend id=%lld start=%lld", id, AT(96 * 24)));
    ASSERT_OVER_QUOTA(lab_ask_as(&lab, "ada", "extend id=%lld duration=6d", id), "max_ahead");
    lab_close(&lab);
}
