/* The load generator: each client has one request in flight. It prints the requests a second, the
 * median and p99 latency in milliseconds, and the percentage refused.
 *
 * With GAP, migbook's clock moves that many seconds for each request, and at the end until every
 * reservation has ended. That time counts too. */
#include <err.h>
#include <stdio.h>
#include <sys/epoll.h>

#include "base/time_text.h"
#include "sides.h"

enum {
    EVENT_LIMIT = 64,
    REQUESTS_PER_CLOCK_STEP = 64,
};

struct load {
    const struct side *side;
    int64_t requests;
    int64_t ahead_seconds;
    int64_t gap_seconds;
    uint64_t random;

    struct link clock;
    int64_t sent;
    int64_t refused;
    VECTOR(int64_t) latencies;
};

static void set_clock(struct load *load, int64_t now)
{
    link_ask(&load->clock, phrase_format("clock.set now=%lld", (long long)now).text);
}

static void send_next(struct load *load, struct link *link)
{
    if (load->sent == load->requests)
        return;

    int64_t now = BENCH_NOW + load->sent * load->gap_seconds;
    if (load->gap_seconds > 0 && load->sent % REQUESTS_PER_CLOCK_STEP == 0)
        set_clock(load, now);

    /* The clock may move on twice before this is read, and the start must not have passed. */
    int64_t lead = HOUR + 2 * REQUESTS_PER_CLOCK_STEP * load->gap_seconds;
    struct wanted wanted =
        wanted_draw(&load->random, (struct window){now + lead, now + load->ahead_seconds});
    link->sent_at_microseconds = monotonic_microseconds();
    load->side->send(link, &wanted);
    load->sent++;
}

static void receive(struct load *load, struct link *link)
{
    enum answer answer = load->side->receive(link);
    if (answer == ANSWER_PENDING)
        return;

    VECTOR_PUSH(&load->latencies, monotonic_microseconds() - link->sent_at_microseconds);
    load->refused += answer == ANSWER_REFUSED;
    send_next(load, link);
}

static void run(struct load *load, struct link *links, int clients)
{
    int poller = epoll_create1(0);
    for (struct link *link = links; link < links + clients; link++) {
        epoll_ctl(poller, EPOLL_CTL_ADD, link->socket,
                  &(struct epoll_event){.events = EPOLLIN, .data.ptr = link});
        send_next(load, link);
    }

    while (load->latencies.count < load->requests) {
        struct epoll_event events[EVENT_LIMIT];
        int count = epoll_wait(poller, events, EVENT_LIMIT, -1);
        for (int i = 0; i < count; i++)
            receive(load, events[i].data.ptr);
    }
    if (load->gap_seconds > 0)
        set_clock(load, BENCH_NOW + load->sent * load->gap_seconds + load->ahead_seconds + DAY);
}

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static double percentile_milliseconds(const struct load *load, int percent)
{
    int64_t microseconds = load->latencies.items[(load->latencies.count - 1) * percent / 100];
    return (double)microseconds / 1000;
}

int main(int count, char **words)
{
    if (count != 7 && count != 8)
        errx(2,
             "usage: load migbook|postgresql|redis ADDRESS CLIENTS REQUESTS DAYS_AHEAD SEED [GAP]");

    struct load load = {
        .side = side_named(words[1]),
        .requests = MAXIMUM(number_argument(words[4]), 1),
        .ahead_seconds = DAY * number_argument(words[5]),
        .random = (uint64_t)number_argument(words[6]) << 32,
        .gap_seconds = count == 8 ? number_argument(words[7]) : 0,
    };
    int clients = (int)number_argument(words[3]);
    struct link *links = NEW_ARRAY(struct link, clients);
    for (int i = 0; i < clients; i++)
        load.side->open(&links[i], words[2]);
    load.side->open(&load.clock, words[2]);

    int64_t began = monotonic_microseconds();
    run(&load, links, clients);
    double seconds = (double)(monotonic_microseconds() - began) / 1e6;

    VECTOR_SORT(&load.latencies, ascending);
    printf("%.0f %.3f %.3f %.1f\n", (double)load.requests / seconds,
           percentile_milliseconds(&load, 50), percentile_milliseconds(&load, 99),
           100.0 * (double)load.refused / (double)load.requests);

    for (int i = 0; i < clients; i++)
        link_close(&links[i]);
    link_close(&load.clock);
    free(links);
    VECTOR_FREE(&load.latencies);
    return 0;
}
