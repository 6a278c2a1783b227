/* migbook run: reserve, wait, run, renew, release. */
#include "job.h"

#include <openssl/rand.h>

#include "base/time_text.h"

enum {
    CALL_TIMEOUT_SECONDS = 5,
    QUICK_POLL_MILLISECONDS = 100,
    SLOW_POLL_MILLISECONDS = 1000,
};

#define MICROSECONDS INT64_C(1000000)

/* How long the service may be away before a job that has not begun gives up. */
#define PATIENCE (60 * MICROSECONDS)

/* And before one that has ended leaves its reservation to the lease. */
#define RELEASE_PATIENCE (5 * MICROSECONDS)

/* After a restart of the service, an agent needs a moment to be heard from again. */
#define AGENT_RETURN (10 * MICROSECONDS)

/* The usual wait for an instance is not worth a message. */
#define QUIET_WAIT (2 * MICROSECONDS)

struct runner {
    struct cli *cli;
    struct job *job;
    struct process process;
    int64_t warn;
    int64_t grace;

    int64_t id;
    bool owned;         /* It was reserved for this job, and is released after it. */
    cJSON *reservation; /* As last seen. */
    int64_t now;        /* The ledger's time then. */
    int64_t seen_at;    /* Monotonic. */
    int64_t missed_at;  /* When the service was last away, or 0. */
    int64_t started_at; /* Taken before the fork, since the command may get to run first. */
};

static cJSON *request_about(const struct runner *runner, const char *operation)
{
    cJSON *request = request_new(operation);
    json_add_integer(request, "id", runner->id);
    return request;
}

static bool service_is_away(const struct cli *cli)
{
    return cli->error.status == STATUS_BUSY || cli->error.status == STATUS_STORAGE;
}

static void take_reservation(struct runner *runner, cJSON *reply)
{
    cJSON_Delete(runner->reservation);
    runner->reservation = cJSON_DetachItemFromObjectCaseSensitive(reply, "reservation");
    runner->id = json_integer(runner->reservation, "id");
    cJSON_Delete(reply);
}

static bool fetch(struct runner *runner)
{
    struct cli *cli = runner->cli;
    cJSON *hello = cli_ask(cli, request_new("hello"));
    int64_t now = json_time(hello, "now");
    cJSON_Delete(hello);
    if (now == FOREVER)
        return false;

    /* One that has ended refuses the renewal, and so does a colleague's. */
    bool renews = json_has(runner->reservation, "lease");
    cJSON *reply = renews ? cli_ask(cli, request_about(runner, "renew")) : NULL;
    if (reply == NULL && !(renews && service_is_away(cli)))
        reply = cli_ask(cli, request_about(runner, "get"));
    if (reply == NULL)
        return false;

    take_reservation(runner, reply);
    runner->now = now;
    return true;
}

/* Renews the lease, if there is one, and learns of any change. It connects again if need be. */
static bool refresh(struct runner *runner)
{
    bool fresh = fetch(runner);
    if (fresh)
        runner->seen_at = monotonic_microseconds();
    else
        runner->missed_at = monotonic_microseconds();
    return fresh;
}

static int slow_poll_milliseconds(const struct runner *runner)
{
    int64_t lease = json_integer_or(runner->reservation, "lease", HOUR);
    return (int)MINIMUM(SLOW_POLL_MILLISECONDS, lease * 1000 / 4);
}

/* Waits a moment. Returns false if a signal says to stop. */
static bool pause_briefly(struct runner *runner, int milliseconds)
{
    runner->job->signal = process_wait(&runner->process, milliseconds);
    return runner->job->signal == 0 || CLI_FAIL(runner->cli, STATUS_CONFLICT, "interrupted");
}

static cJSON *ask_for_room(struct cli *cli, const cJSON *request)
{
    cJSON *reply = cli_call(cli, request);
    if (reply_is_ok(reply, &cli->error))
        return reply;

    if (reply != NULL)
        refusal_reword(cli, request, reply);
    cJSON_Delete(reply);
    return NULL;
}

/* The key makes it safe to ask again when the answer was lost. */
static bool reserve(struct runner *runner, cJSON *request)
{
    uint64_t random[2];
    int made = RAND_bytes((unsigned char *)random, sizeof random);
    INVARIANT(made == 1);
    json_add_text(request, "key",
                  phrase_format("run-%016llx%016llx", (unsigned long long)random[0],
                                (unsigned long long)random[1])
                      .text);

    int64_t deadline = monotonic_microseconds() + PATIENCE;
    cJSON *reply = NULL;
    do
        reply = ask_for_room(runner->cli, request);
    while (reply == NULL && service_is_away(runner->cli) && monotonic_microseconds() < deadline &&
           pause_briefly(runner, QUICK_POLL_MILLISECONDS));

    runner->owned = reply != NULL;
    if (reply != NULL)
        take_reservation(runner, reply);
    return runner->owned;
}

/* Whether what has just gone wrong may pass. */
static bool is_worth_waiting(const struct runner *runner, bool fresh)
{
    int64_t now = monotonic_microseconds();
    if (!fresh)
        return service_is_away(runner->cli) && now - runner->seen_at < PATIENCE;
    if (json_has(runner->reservation, "end_reason"))
        return false;
    return runner->cli->error.status == STATUS_BUSY ||
           (runner->missed_at != 0 && now - runner->missed_at < AGENT_RETURN);
}

static bool wait_until_ready(struct runner *runner, struct buffer *devices)
{
    struct cli *cli = runner->cli;
    struct error last_said = {0};
    int64_t began = runner->seen_at = monotonic_microseconds();
    for (;;) {
        buffer_cut(devices, 0);
        bool fresh = refresh(runner);
        if (fresh && job_devices(cli, runner->reservation, devices))
            return true;
        if (!is_worth_waiting(runner, fresh))
            return false;

        bool imminent = text_equal(json_text(runner->reservation, "state"), "active") &&
                        monotonic_microseconds() - began < QUIET_WAIT;
        if (!imminent && !text_equal(last_said.message, cli->error.message)) {
            cli_say(cli, "waiting: %s", cli->error.message);
            last_said = cli->error;
        }
        if (!pause_briefly(runner,
                           imminent ? QUICK_POLL_MILLISECONDS : slow_poll_milliseconds(runner)))
            return false;
    }
}

/* While the service is away, the job's time runs out by this machine's clock. */
static int64_t seconds_left(const struct runner *runner)
{
    if (json_has(runner->reservation, "end_reason"))
        return 0;
    int64_t elapsed = (monotonic_microseconds() - runner->seen_at) / MICROSECONDS;
    return json_time(runner->reservation, "end") - runner->now - elapsed;
}

/* TERM, and KILL after the grace, for as long as anything lives. */
static void end_everything(struct runner *runner)
{
    int64_t deadline = monotonic_microseconds() + runner->grace * MICROSECONDS;
    process_signal_all(&runner->process, SIGTERM);
    while (process_lives(&runner->process)) {
        if (monotonic_microseconds() >= deadline)
            process_signal_all(&runner->process, SIGKILL);
        process_wait(&runner->process, QUICK_POLL_MILLISECONDS);

        /* The lease is kept alive, but a service that is away may not hold up the KILL. */
        int64_t unseen_milliseconds = (monotonic_microseconds() - runner->seen_at) / 1000;
        if (runner->cli->client != NULL && unseen_milliseconds >= slow_poll_milliseconds(runner))
            refresh(runner);
    }
}

/* Returns whether the job's time is over. TERM comes a little early, so that the job can be gone
 * when the next holder's time begins. */
static bool mind_the_time(struct runner *runner, int64_t *warned_for)
{
    const struct cli *cli = runner->cli;
    int64_t end = json_time(runner->reservation, "end");
    int64_t length = end - json_time(runner->reservation, "start");
    int64_t left = seconds_left(runner);

    if (left <= MINIMUM(runner->grace, length / 60)) {
        cli_say(cli, "reservation %lld is over (%s); ending the job", (long long)runner->id,
                text_or(json_text(runner->reservation, "end_reason"), "expired"));
        return true;
    }
    if (left <= MINIMUM(runner->warn, (length + 1) / 2) && *warned_for != end) {
        cli_say(cli, "reservation %lld ends in %s; 'migbook extend %lld 30m' asks for more",
                (long long)runner->id, duration_format(left).text, (long long)runner->id);
        *warned_for = end;
    }
    return false;
}

/* After a hang-up, what the command left running keeps the GPU. Otherwise it is ended with it. */
static void supervise(struct runner *runner)
{
    struct process *process = &runner->process;
    struct job *job = runner->job;
    int64_t warned_for = 0;
    bool hung_up = false;
    bool timed_out = false;

    while (!timed_out) {
        int number = process_wait(process, slow_poll_milliseconds(runner));
        job->seconds = (double)(monotonic_microseconds() - runner->started_at) / MICROSECONDS;
        job->signal = number != 0 ? number : job->signal;
        hung_up |= number == SIGHUP;
        if (!process_lives(process) || (process->exited && !hung_up))
            break;

        refresh(runner);
        timed_out = mind_the_time(runner, &warned_for);
    }

    if (process_lives(process))
        end_everything(runner);
    job->status = timed_out ? JOB_TIMED_OUT : process->status;
}

static void release(struct runner *runner)
{
    struct cli *cli = runner->cli;
    struct error before = cli->error;
    cJSON *reply = NULL;
    int64_t deadline = monotonic_microseconds() + RELEASE_PATIENCE;
    do
        reply = cli_ask(cli, request_about(runner, "release"));
    while (reply == NULL && service_is_away(cli) && monotonic_microseconds() < deadline &&
           process_wait(&runner->process, QUICK_POLL_MILLISECONDS) == 0);

    if (reply == NULL)
        cli_say(cli, "reservation %lld is left to its lease: %s", (long long)runner->id,
                cli->error.message);
    cJSON_Delete(reply);
    cli->error = before;
}

static bool start(struct runner *runner)
{
    struct buffer devices = {0};
    bool ready = wait_until_ready(runner, &devices);
    if (ready) {
        setenv("CUDA_VISIBLE_DEVICES", buffer_text(&devices), 1);
        setenv("MIGBOOK_RESERVATION", phrase_format("%lld", (long long)runner->id).text, 1);
        cli_say(runner->cli, "reservation %lld: %s until %s", (long long)runner->id,
                json_text(runner->reservation, "profile"),
                zone_moment(runner->cli->zone, json_time(runner->reservation, "end")).text);
    }
    buffer_free(&devices);

    struct job *job = runner->job;
    runner->started_at = monotonic_microseconds();
    return ready &&
           process_start(&runner->process, job->command, job->streams, &runner->cli->error);
}

/* With --wait it joins the line, and moves up when room appears. */
static bool complete_request(struct cli *cli, cJSON *request)
{
    int64_t wait = 0;
    if (!cli_duration(cli, "wait", 0, &wait))
        return false;
    if (!json_has(request, "lease"))
        json_add_integer(request, "lease", 2 * MINUTE);
    if (wait == 0)
        return true;

    cJSON *hello = cli_ask(cli, request_new("hello"));
    json_add_text(request, "start", "asap");
    json_add_flag(request, "earlier", true);
    json_add_integer(request, "latest_start", json_time(hello, "now") + wait);
    cJSON_Delete(hello);
    return hello != NULL;
}

bool job_run(struct cli *cli, cJSON *request, struct job *job)
{
    struct runner runner = {.cli = cli, .job = job};
    process_open(&runner.process);

    bool started = cli_duration(cli, "warn", 5 * MINUTE, &runner.warn) &&
                   cli_duration(cli, "grace", 10, &runner.grace);
    if (request != NULL)
        started = started && cli_check_required(cli, request) && complete_request(cli, request) &&
                  reserve(&runner, request);
    else
        started = started && (text_to_integer(cli_option(cli, "reservation"), &runner.id) ||
                              CLI_FAIL_INPUT(cli, "--reservation must be a reservation's id"));

    started = started && start(&runner);
    if (started)
        supervise(&runner);
    if (runner.owned)
        release(&runner);

    process_close(&runner.process);
    cJSON_Delete(runner.reservation);
    cJSON_Delete(request);
    return started;
}

bool job_prepare(struct cli *cli)
{
    cli->timeout_seconds = CALL_TIMEOUT_SECONDS;
    if (cli->options.command == NULL || cli->options.command[0] == NULL)
        return CLI_FAIL_INPUT(cli, "a command is required after --; see --help");
    return cli_greet(cli);
}

cJSON *job_request(struct cli *cli, const char *node)
{
    cJSON *request = cli_build_request(cli, "reserve");
    if (request != NULL && !json_has(request, "node"))
        json_add_text(request, "node", node);
    return request;
}

static bool check_nothing_to_reserve(struct cli *cli)
{
    const char *given = cli_option(cli, "wait") != NULL ? "wait" : NULL;
    for (const struct field *field = operation_find("reserve")->fields; field->name != NULL;
         field++)
        if (cli_option(cli, field->name) != NULL && !text_equal(field->name, "node"))
            given = field->name;
    return given == NULL ||
           CLI_FAIL_INPUT(cli, "--reservation is booked already, so '%s' does not apply", given);
}

bool run_job(struct cli *cli)
{
    if (!job_prepare(cli))
        return false;

    cJSON *request = NULL;
    if (cli_option(cli, "reservation") == NULL) {
        char *node = NULL;
        request = job_choose_node(cli, &node) ? job_request(cli, node) : NULL;
        free(node);
        if (request == NULL)
            return false;
    } else if (!check_nothing_to_reserve(cli)) {
        return false;
    }

    struct job job = {.command = cli->options.command, .streams = {-1, -1}};
    bool started = job_run(cli, request, &job);
    cli->exit_status = job.status;

    /* A shell stops a loop at Ctrl-C only if its command has died of it. */
    if (job.signal == SIGINT && (!started || job.status == 128 + SIGINT))
        raise(SIGINT);
    return started;
}
