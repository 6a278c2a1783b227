/* Following events as they happen. */
#include <sys/socket.h>

#include "rig.h"

#define FILL_FLEET "--fleet 64xA100-40GB " SIMULATED_CLOCK

/* Each round is 448 reservations that are reserved, started and ended. */
static void make_events(struct line line, int first_hour, int rounds)
{
    const char *workloads = repeated(",{\"name\":\"w\",\"min_compute_slices\":1}", 448) + 1;
    for (int hour = first_hour; hour < first_hour + rounds; hour++) {
        ACCEPTED(
            line_ask(line, "{\"op\":\"allocate\",\"duration\":60,\"workloads\":[%s]}", workloads));
        ACCEPTED(
            line_ask(line, "clock.set now=2027-03-%02dT%02d:30:00Z", 22 + hour / 24, hour % 24));
    }
}

static int64_t last_seq(struct line line)
{
    return integer_at(line_ask(line, "check"), "events");
}

/* Returns the last one that came, before `until` or the end of the connection. */
static int64_t follow(struct line watcher, int64_t after, int64_t until)
{
    for (cJSON *event; after < until && (event = line_receive(watcher)) != NULL; after++)
        REQUIRE(integer_at(event, "seq") == after + 1, "%s follows %lld", printed(event),
                (long long)after);
    return after;
}

TEST(a_watcher_gets_what_history_has_and_resumes_after_a_restart)
{
    pid_t service = service_start(ONE_GPU);
    struct line line = line_open();
    struct line watcher = line_open();
    ACCEPTED(line_ask(watcher, "watch"));
    ACCEPTED(line_ask(line, SMALL_RESERVE));
    cJSON *first = line_receive(watcher);
    cJSON *history = line_ask(line, "history reservation=1");
    ck_assert_str_eq(printed(first), printed(find_at(history, "events.0")));
    service_kill(service);

    service = service_start(SIMULATED_CLOCK);
    watcher = line_open();
    ACCEPTED(line_ask(watcher, "watch after=%d", (int)integer_at(first, "seq")));
    ck_assert_str_eq(printed(line_receive(watcher)), printed(find_at(history, "events.1")));
    service_stop(service);
    ck_assert_ptr_null(line_receive(watcher));
}

TEST(watch_is_the_last_request_and_outlasts_a_half_close)
{
    pid_t service = service_start(ONE_GPU);
    struct line watcher = line_open();
    line_send(watcher, "watch\n" SMALL_RESERVE " note=never\n");
    shutdown(watcher.socket, SHUT_WR);
    ACCEPTED(line_receive(watcher));

    ck_assert_int_eq(integer_at(line_ask(line_open(), SMALL_RESERVE), "reservation.id"), 1);
    ck_assert_str_eq(text_at(line_receive(watcher), "event"), "reserved");
    service_stop(service);
}

TEST(a_watcher_sees_only_its_own_tenant_and_only_while_its_token_holds)
{
    pid_t service = service_start(ONE_GPU);
    struct line admin = line_open();
    struct line watcher = line_open();
    add_both_tenants(admin);
    const char *token = text_at(line_ask(admin, "token.create user=bob tenant=bob"), "token");
    ACCEPTED(line_ask(watcher, "auth token=%s", token));
    ACCEPTED(line_ask(watcher, "watch"));

    ACCEPTED(line_ask(admin, SMALL_RESERVE " tenant=alice"));
    ACCEPTED(line_ask(admin, SMALL_RESERVE " tenant=bob"));
    ck_assert_int_eq(integer_at(line_receive(watcher), "reservation"), 2);
    ck_assert_int_eq(integer_at(line_receive(watcher), "reservation"), 2);

    ACCEPTED(line_ask(admin, "token.revoke id=1"));
    ACCEPTED(line_ask(admin, "release id=2"));
    REFUSED(line_receive(watcher), "unauthenticated");
    ck_assert_ptr_null(line_receive(watcher));
    service_stop(service);
}

TEST(a_watcher_that_stalls_is_closed_and_resumes_without_a_gap)
{
    pid_t service = service_start(FILL_FLEET);
    struct line line = line_open();
    struct line watcher = line_open();
    int64_t first = integer_at(line_ask(watcher, "watch"), "after");
    for (int hour = 0; shell("grep -q 'does not read' service.log").status != 0; hour++) {
        ck_assert_int_lt(hour, 100);
        make_events(line, hour, 1);
    }

    int64_t last = last_seq(line);
    int64_t reached = follow(watcher, first, last);
    ck_assert_int_lt(reached, last);

    /* Being far behind is no offence in one that reads. */
    watcher = line_open();
    ACCEPTED(line_ask(watcher, "watch after=%lld", (long long)reached));
    ck_assert_int_eq(follow(watcher, reached, last), last);
    service_stop(service);
}

TEST(a_watcher_that_pauses_for_a_while_loses_nothing)
{
    pid_t service = service_start(FILL_FLEET);
    struct line line = line_open();
    struct line watcher = line_open();
    int64_t first = integer_at(line_ask(watcher, "watch"), "after");
    make_events(line, 0, 7);

    int64_t last = last_seq(line);
    ck_assert_int_eq(follow(watcher, first, last), last);
    service_stop(service);
}
