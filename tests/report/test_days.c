/* Local days that are not 24 hours long, or do not begin at midnight. The dates are past, so no
 * change of the law can move them. */
#include "base/time_text.h"
#include "support/programs.h"

static const struct odd_day {
    const char *zone;
    const char *day;
    const char *start;
    int minutes;
} odd_days[] = {
    {"Europe/Berlin", "2024-03-31", "2024-03-30T23:00:00Z", 23 * 60},
    {"Europe/Berlin", "2024-10-27", "2024-10-26T22:00:00Z", 25 * 60},
    {"Asia/Kathmandu", "2024-02-29", "2024-02-28T18:15:00Z", 24 * 60},
    {"Pacific/Kiritimati", "2024-01-01", "2023-12-31T10:00:00Z", 24 * 60},
    {"Australia/Lord_Howe", "2024-04-07", "2024-04-06T13:00:00Z", 24 * 60 + 30},
    {"Antarctica/Troll", "2024-03-31", "2024-03-31T00:00:00Z", 22 * 60},
    /* One has no midnight, one has two, and one follows a day that never was. */
    {"America/Santiago", "2024-09-08", "2024-09-08T04:00:00Z", 23 * 60},
    {"America/Havana", "2024-11-03", "2024-11-03T04:00:00Z", 25 * 60},
    {"Pacific/Apia", "2011-12-31", "2011-12-30T10:00:00Z", 24 * 60},
};

static int64_t allocated_on(const cJSON *rows, const char *key, const char *day)
{
    JSON_FOR_EACH (row, rows)
        if (text_equal(text_at(row, key), day))
            return integer_at(row, "allocated");
    return -1;
}

TEST_EACH(a_day_is_as_long_as_the_clocks_make_it, LENGTH(odd_days))
{
    const struct odd_day *odd = &odd_days[_i];
    int64_t seconds = odd->minutes * MINUTE;
    int64_t start = 0;
    ck_assert(time_parse(odd->start, &start));
    pid_t service = service_start(test_format("--fleet 1xA100-40GB --timezone %s "
                                              "--simulated-clock %lld",
                                              odd->zone, (long long)(start - 2 * DAY)));
    struct line line = line_open();
    ACCEPTED(line_ask(line, "reserve profile=4g.20gb duration=10d"));
    ACCEPTED(line_ask(line, "clock.set now=%lld", (long long)(start + 3 * DAY)));

    cJSON *usage = ACCEPTED(line_ask(line, "utilization from=0 to=now by=day"));
    ck_assert_int_eq(allocated_on(json_get(usage, "rows"), "name", odd->day), 4 * seconds);
    ck_assert_int_eq(integer_at(usage, "allocated"), 4 * 5 * DAY);

    shell_ok("TZ=Asia/Tokyo migbook-admin report --socket migbook.sock --day %s", odd->day);
    cJSON *report = parsed(read_file(test_format("%s.json", odd->day)));
    ck_assert_str_eq(text_at(report, "from"), odd->start);
    ck_assert_int_eq(json_time(report, "to"), start + seconds);
    ck_assert_int_eq(integer_at(report, "utilization.capacity"), 7 * seconds);
    ck_assert_int_eq(allocated_on(json_get(report, "trend"), "day", odd->day), 4 * seconds);
    ck_assert_double_eq(number_at(report, "gpu_hours.capacity"), odd->minutes / 60.0);
    ASSERT_CONTAINS(read_file(test_format("%s.html", odd->day)), ">12:00</text>");

    ck_assert_int_eq(count_at(ACCEPTED(line_ask(line, "check")), "problems"), 0);
    line_close(line);
    service_stop(service);
}

TEST(a_day_that_the_zone_skipped_has_no_report)
{
    pid_t service = service_start("--timezone Pacific/Apia --simulated-clock 2012-01-05T00:00:00Z");
    struct line line = line_open();
    cJSON *error = REFUSED(line_ask(line, "report day=2011-12-30"), "bad_request");
    ASSERT_CONTAINS(text_at(error, "message"), "Pacific/Apia has no 2011-12-30");
    line_close(line);
    service_stop(service);
}
