/* `share` on a running service: against brute force, and as a tenant uses it. */
#include "base/buffer.h"
#include "base/memory.h"
#include "base/random.h"
#include "mig/builtin.h"
#include "support/programs.h"

static pid_t service;
static struct line line;

static void begin(const char *fleet)
{
    service = service_start(test_format("--fleet %s " SIMULATED_CLOCK, fleet));
    line = line_open();
}

static void finish(void)
{
    shell_ok("migbook-admin check");
    line_close(line);
    service_stop(service);
}

static cJSON *share(const char *jobs, const char *fields)
{
    return line_ask(line, "{\"op\":\"share\",\"duration\":\"1h\",\"jobs\":[%s]%s}", jobs, fields);
}

enum {
    GPUS = 2,
    MOST_JOBS = 5,
};

struct problem {
    struct model model;
    uint32_t taken[GPUS];
    int max_slices;
    double curves[MOST_JOBS][PROFILE_LIMIT]; /* Fractions of the best. 0: it cannot run there. */
    int count;
};

/* The best that the worst job can do, if that is above `best`: each profile at each place. */
static double best_minimum(struct problem *problem, int job, int slices, double worst, double best)
{
    if (worst <= best || slices > problem->max_slices)
        return best;
    if (job == problem->count)
        return worst;

    for (int i = 0; i < problem->model.profile_count; i++) {
        const struct profile *profile = &problem->model.profiles[i];
        for (int place = 0; place < GPUS * problem->model.slots; place++) {
            uint32_t *taken = &problem->taken[place % GPUS];
            uint32_t slots = profile_footprint(profile, place / GPUS);
            if (!profile_starts_at(profile, place / GPUS) || (*taken & slots) != 0)
                continue;
            *taken ^= slots;
            best = best_minimum(problem, job + 1, slices + profile->slices,
                                MINIMUM(worst, problem->curves[job][i]), best);
            *taken ^= slots;
        }
    }
    return best;
}

/* A curve rises on the whole, but dips often, and lacks some profiles. */
static void draw_job(struct problem *problem, uint64_t *random, struct buffer *jobs)
{
    double *curve = problem->curves[problem->count];
    double best = 0;
    struct buffer points = {0};
    for (int i = 0; i < problem->model.profile_count; i++) {
        const struct profile *profile = &problem->model.profiles[i];
        bool lacks = profile->slices < 4 && random_below(random, 5) == 0;
        curve[i] = lacks || profile->scarce ? 0 : 12 * profile->slices + random_below(random, 30);
        best = MAXIMUM(best, curve[i]);
        if (curve[i] > 0)
            buffer_join(&points, ",", test_format("\"%s\":%g", profile->name, curve[i]));
    }
    for (int i = 0; i < problem->model.profile_count; i++)
        curve[i] /= best;

    buffer_join(jobs, ",",
                test_format("{\"name\":\"j%d\",\"curve\":{%s}}", problem->count++, points.bytes));
    buffer_free(&points);
}

static void occupy_some_slots(struct problem *problem, uint64_t *random)
{
    const struct profile *smallest = &problem->model.profiles[0];
    for (int gpu = 0; gpu < GPUS; gpu++) {
        int slot = random_below(random, 2 * problem->model.slots);
        problem->taken[gpu] = profile_starts_at(smallest, slot) ? 1U << slot : 0;
        if (problem->taken[gpu] != 0)
            ACCEPTED(line_ask(line, "reserve profile=%s duration=1h gpu=sim:%d slot=%d",
                              smallest->name, gpu, slot));
    }
}

static double worst_as_booked(const struct problem *problem, const cJSON *reply)
{
    double worst = 1;
    for (int job = 0; job < problem->count; job++) {
        const char *name = text_at(reply, test_format("jobs.%d.reservation.profile", job));
        worst = MINIMUM(worst, problem->curves[job][model_profile(&problem->model, name)->index]);
    }
    return worst;
}

static void solve_both_ways(struct problem *problem, uint64_t *random)
{
    struct buffer jobs = {0};
    occupy_some_slots(problem, random);
    problem->max_slices = 4 + random_below(random, 24);
    problem->count = 0;
    for (int i = random_below(random, MOST_JOBS); i >= 0; i--)
        draw_job(problem, random, &jobs);

    double best = best_minimum(problem, 0, 0, 1, 0);
    cJSON *reply = share(jobs.bytes, test_format(",\"max_slices\":%d", problem->max_slices));
    if (best == 0) {
        REFUSED(reply, "no_capacity");
    } else {
        ck_assert_double_eq(worst_as_booked(problem, ACCEPTED(reply)), best);
        ck_assert_double_eq_tol(number_at(reply, "min_performance"), best, 1e-9);
        ck_assert(flag_at(reply, "exact"));
    }
    buffer_free(&jobs);
}

static const char *const models[] = {"A100-40GB", "A30-24GB"};

TEST_EACH(the_worst_job_does_as_well_as_by_brute_force, LENGTH(models))
{
    struct problem problem;
    struct error error;
    ck_assert(builtin_model(models[_i], &problem.model, &error));
    begin(test_format("%dx%s", GPUS, models[_i]));

    uint64_t random = test_seed();
    const int64_t epoch = 1805673600;
    for (int64_t round = 0; round < 200 * test_setting("ROUNDS", 1); round++) {
        ACCEPTED(line_ask(line, "clock.set now=%lld", (long long)(epoch + 3600 * round)));
        solve_both_ways(&problem, &random);
        test_forget();
    }
    finish();
}

#define JOB(name, curve) "{\"name\":\"" name "\",\"curve\":{" curve "}}"
#define RISING "\"1g.5gb\":1,\"2g.10gb\":2,\"3g.20gb\":3,\"4g.20gb\":4,\"7g.40gb\":8"
#define FLAT "\"1g.5gb\":5,\"2g.10gb\":5,\"3g.20gb\":5,\"7g.40gb\":5"
#define PAIR JOB("rising", RISING) "," JOB("flat", FLAT)

TEST(a_flat_curve_gets_the_smallest_profile_and_the_equal_split_is_shown)
{
    begin("1xA100-40GB");
    cJSON *reply = ACCEPTED(share(PAIR, ""));
    ck_assert_str_eq(text_at(reply, "jobs.0.profile"), "4g.20gb");
    ck_assert_str_eq(text_at(reply, "jobs.1.profile"), "1g.5gb");
    ck_assert_double_eq(number_at(reply, "min_performance"), 0.5);
    ck_assert_str_eq(text_at(reply, "equal_split.profile"), "3g.20gb");
    ck_assert_double_eq(number_at(reply, "equal_split.min_performance"), 0.375);
    finish();
}

static const char *table_for(const char *jobs, const char *options)
{
    write_file("jobs.json", test_format("{\"jobs\":[%s]}", jobs));
    return shell_ok("migbook share jobs.json -t 1h --dry-run %s", options);
}

TEST(each_job_is_told_what_kept_it_from_the_next_size)
{
    begin("1xA100-40GB");
    ASSERT_CONTAINS(table_for(PAIR, ""), "no room for 7g.40gb");
    ASSERT_CONTAINS(table_for(PAIR, ""), "its curve has nothing faster");
    ASSERT_CONTAINS(table_for(PAIR, "--max-slices 3"), "3g.20gb would pass --max-slices");
    ASSERT_CONTAINS(table_for(JOB("a", RISING ",\"7g.80gb\":9"), ""), "this model has no 7g.80gb");
    ASSERT_CONTAINS(table_for(JOB("a", FLAT ",\"1g.5gb+me\":9"), ""),
                    "1g.5gb+me is given only by name");

    ACCEPTED(line_ask(line, "quota.set tenant=default max_slices=4"));
    ASSERT_CONTAINS(table_for(PAIR, ""), "4g.20gb would pass the quota");
    finish();
}

TEST(it_claims_no_proof_where_an_untried_choice_might_do_better)
{
    const char *either = JOB("a", "\"3g.20gb\":1,\"7g.40gb\":2,\"4g.24gb\":2");
    const char *both = test_format("%s,%s", either, either);
    begin("1xA100-40GB,1xA30-24GB");
    ck_assert(flag_at(share(either, ",\"dry_run\":true"), "exact"));
    ck_assert(flag_at(share(both, ",\"dry_run\":true,\"model\":\"A100-40GB\""), "exact"));
    ck_assert(!flag_at(share(both, ",\"dry_run\":true"), "exact"));
    ck_assert(!flag_at(share(JOB("a", FLAT ",\"1g.5gb+me\":9"), ""), "exact"));
    finish();
}

TEST(it_books_all_or_none)
{
    begin("1xA100-40GB");
    REFUSED(share(JOB("a", "\"4g.20gb\":1") "," JOB("b", "\"4g.20gb\":1"), ""), "no_capacity");
    ACCEPTED(line_ask(line, "quota.set tenant=default max_slices=1"));
    REFUSED(share(PAIR, ""), "quota_exceeded");
    ck_assert_int_eq(count_at(line_ask(line, "list"), "reservations"), 0);
    finish();
}

TEST(promises_make_way_for_a_larger_size)
{
    begin("2xA100-40GB");
    for (int id = 1; id <= 8; id++)
        ACCEPTED(line_ask(line, "reserve profile=1g.5gb start=2027-03-22T00:30:00Z duration=1h"));
    for (int id = 2; id <= 7; id++)
        ACCEPTED(line_ask(line, "release id=%d", id));
    ck_assert_str_eq(text_at(share(PAIR, ""), "jobs.0.profile"), "7g.40gb");
    finish();
}

TEST(curves_may_come_as_a_table_with_a_job_for_each_batch_size)
{
    begin("1xA100-40GB");
    write_file("curves.csv", "model;batch;profile;samples_per_s\r\n"
                             "bert;2;1g.5gb;1,5\r\nbert;2;3G.20GB;6\r\n"
                             "bert;8;4g.20gb;9\r\nresnet;8;7g.40gb;1\r\n");
    cJSON *reply = parsed(shell_ok("migbook share curves.csv --only bert/2,bert/8 -t 1h --json"));
    ck_assert_str_eq(text_at(reply, "jobs.0.reservation.note"), "bert/2");
    ck_assert_str_eq(text_at(reply, "jobs.0.profile"), "3g.20gb");
    ck_assert_int_eq(count_at(line_ask(line, "list"), "reservations"), 2);
    finish();
}

TEST(a_bad_curve_names_its_job)
{
    static const char *const curves[] = {
        "",
        "\"1g.5gb\":-1",
        "\"1g.5gb\":\"fast\"",
        "\"1g.5gb\":null",
        "\"1g.5gb\":0",
        "\"1g.5gb\":1,\"1G.5GB\":2",
        "\"1g.5gb\":1,\"5g.25gb\":2",
        "\"7g.80gb\":1",
    };
    begin("1xA100-40GB");
    for (int i = 0; i < LENGTH(curves); i++) {
        const char *jobs = test_format(PAIR "," JOB("odd", "%s"), curves[i]);
        ASSERT_CONTAINS(text_at(REFUSED(share(jobs, ""), "bad_request"), "message"), "'odd'");

        write_file("jobs.json", test_format("[%s]", jobs));
        struct outcome outcome = shell("migbook share jobs.json -t 1h");
        ck_assert_int_eq(outcome.status, 2);
        ASSERT_CONTAINS(outcome.errors, "'odd'");
    }
    ck_assert_int_eq(count_at(line_ask(line, "list"), "reservations"), 0);
    finish();
}
