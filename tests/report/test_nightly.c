/* migbook-admin report, as a timer and a person run it. */
#include <stdlib.h>

#include "base/memory.h"
#include "support/programs.h"

static pid_t start_with_a_long_job(void)
{
    pid_t service = service_start("--fleet 1xA100-40GB --timezone Europe/Berlin " SIMULATED_CLOCK);
    setenv("MIGBOOK_SOCKET", "migbook.sock", 1);
    shell_ok("migbook reserve -p 4g.20gb -t 60d");
    return service;
}

static void run_night_of(const char *day)
{
    shell_ok("migbook-admin clock set '%s 00:10' && migbook-admin report --out reports", day);
}

static const char *days_on_file(void)
{
    return shell_ok("cd reports && echo *.json | sed 's/2027-//g; s/.json//g'");
}

TEST(missed_nights_are_filled_in)
{
    pid_t service = start_with_a_long_job();
    run_night_of("2027-03-24");
    ck_assert_str_eq(days_on_file(), "03-22 03-23\n");

    shell_ok("echo kept > reports/2027-03-22.txt");
    run_night_of("2027-03-30");
    ck_assert_str_eq(days_on_file(), "03-22 03-23 03-24 03-25 03-26 03-27 03-28 03-29\n");
    ck_assert_str_eq(read_file("reports/2027-03-22.txt"), "kept\n");
    ck_assert_str_eq(shell_ok("ls -A reports | wc -l"), "32\n");
    service_stop(service);
}

TEST(old_reports_that_were_cleared_away_stay_away)
{
    pid_t service = start_with_a_long_job();
    run_night_of("2027-03-26");
    shell_ok("rm reports/2027-03-2[23].*");
    run_night_of("2027-03-27");
    ck_assert_str_eq(days_on_file(), "03-24 03-25 03-26\n");
    service_stop(service);
}

TEST(a_report_that_is_unfinished_or_damaged_is_made_again)
{
    pid_t service = start_with_a_long_job();
    run_night_of("2027-03-25");
    shell_ok("migbook-admin report --day today --out reports");
    ASSERT_CONTAINS(read_file("reports/2027-03-25.txt"), "so far");
    shell_ok("rm reports/2027-03-22.csv && truncate -s 99 reports/2027-03-23.json");

    run_night_of("2027-03-28");
    shell_ok("for day in 22 23 24 25 26 27; do"
             "    migbook-admin report --day 2027-03-$day --out afresh || exit;"
             "done; diff -r reports afresh");
    service_stop(service);
}

TEST(reports_follow_a_corrected_time_zone)
{
    pid_t service = start_with_a_long_job();
    run_night_of("2027-03-25");
    shell_ok("migbook-admin timezone set Asia/Tokyo && migbook-admin report --out reports");
    ck_assert_str_eq(text_at(parsed(read_file("reports/2027-03-22.json")), "from"),
                     "2027-03-21T15:00:00Z");
    service_stop(service);
}

TEST(a_backup_gives_the_same_files_as_the_service)
{
    pid_t service = start_with_a_long_job();
    run_night_of("2027-04-02");
    shell_ok("migbook-admin report --month last --out reports && migbook-admin backup copy.db");
    service_stop(service);

    shell_ok(
        "export TZ=America/Lima LC_ALL=C.UTF-8; migbook-admin report --db copy.db --out offline"
        " && migbook-admin report --db copy.db --month 2027-03 --out offline"
        " && diff -r reports offline");
}

/* A reader that has the old file open keeps all of it, which writing in place would not do. */
TEST(a_file_is_replaced_in_one_step)
{
    pid_t service = start_with_a_long_job();
    shell_ok("migbook-admin report --day today --out reports && cp -al reports opened");
    run_night_of("2027-03-23");
    ASSERT_CONTAINS(read_file("opened/2027-03-22.html"), "so far");
    ASSERT_LACKS(read_file("reports/2027-03-22.html"), "so far");
    service_stop(service);
}

TEST(the_text_can_be_piped_to_mail)
{
    pid_t service = start_with_a_long_job();
    run_night_of("2027-03-24");
    struct outcome outcome = shell("migbook-admin report --out reports --print");
    ck_assert_str_eq(outcome.output, read_file("reports/2027-03-23.txt"));
    ck_assert_str_eq(outcome.errors, "");
    service_stop(service);
}

TEST(a_wrong_period_or_folder_is_named_and_nothing_is_written)
{
    static const struct {
        const char *options;
        const char *message;
    } mistakes[] = {
        {"--day 2027-02-30", "--day"},
        {"--day tomorrow", "2027-03-23 has not begun"},
        {"--month 2027-13", "month must be like 2027-03"},
        {"--month ../2027-03", "month must be like 2027-03"},
        {"--day today --month this", "not both"},
        {"--tz UTC", "the ledger's zone"},
    };

    pid_t service = start_with_a_long_job();
    for (int i = 0; i < LENGTH(mistakes); i++) {
        struct outcome outcome = shell("migbook-admin report --out out %s", mistakes[i].options);
        ck_assert_int_eq(outcome.status, 2);
        ASSERT_CONTAINS(outcome.errors, mistakes[i].message);
    }
    ASSERT_CONTAINS(shell("migbook-admin report --db none.db --out ''").errors, "--out");
    shell_ok("test ! -e out && touch out");

    struct outcome outcome = shell("migbook-admin report --day today --out out");
    ck_assert_int_ne(outcome.status, 0);
    ASSERT_CONTAINS(outcome.errors, "out/2027-03-22.html");
    service_stop(service);
}
