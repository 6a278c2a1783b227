/* Water-filling alone, on a resource that is one number. */
#include "base/random.h"
#include "fairshare/water_fill.h"
#include "support/test.h"

struct resource {
    int capacity;
    int tests;
};

static bool sizes_fit(void *context, const struct water_job *jobs, int count, int raised)
{
    struct resource *resource = context;
    REQUIRE((raised == WATER_EVERY_JOB) == (resource->tests++ == 0), "job %d was raised", raised);

    int total = 0;
    for (int i = 0; i < count; i++)
        total += water_job_size(&jobs[i]);
    return total <= resource->capacity;
}

static void add_curve(struct water_job *job, const double *throughputs, int count)
{
    for (int i = 0; i < count; i++)
        water_job_add(job, i + 1, throughputs[i]);
}

TEST(a_job_steps_over_a_dip_and_a_flat_one_stays_small)
{
    struct water_job *jobs = NEW_ARRAY(struct water_job, 2);
    add_curve(&jobs[0], (double[]){4, 2, 3, 8, 7}, 5);
    add_curve(&jobs[1], (double[]){5, 5, 5}, 3);

    ck_assert(water_fill(jobs, 2, sizes_fit, &(struct resource){.capacity = 100}));
    ck_assert_int_eq(water_job_size(&jobs[0]), 4);
    ck_assert_int_eq(water_job_size(&jobs[1]), 1);

    ck_assert(water_fill(jobs, 2, sizes_fit, &(struct resource){.capacity = 4}));
    ck_assert_int_eq(water_job_size(&jobs[0]), 1);
    ck_assert_double_eq(water_min_performance(jobs, 2), 0.5);
    water_jobs_free(jobs, 2);
}

TEST(there_is_no_solution_unless_every_job_can_run)
{
    struct water_job *jobs = NEW_ARRAY(struct water_job, 2);
    add_curve(&jobs[0], (double[]){0, 0, 1}, 3);
    ck_assert(!water_fill(jobs, 1, sizes_fit, &(struct resource){.capacity = 2}));

    add_curve(&jobs[1], (double[]){0, 0}, 2);
    ck_assert(!water_fill(jobs, 2, sizes_fit, &(struct resource){.capacity = 100}));
    water_jobs_free(jobs, 2);
}

TEST(it_takes_at_most_one_fit_test_for_each_point)
{
    const int count = 200;
    const int points = 30;
    uint64_t random = test_seed();
    struct water_job *jobs = NEW_ARRAY(struct water_job, count);
    for (int i = 0; i < count; i++)
        for (int size = 1; size <= points; size++)
            water_job_add(&jobs[i], size, size + random_fraction(&random));

    struct resource resource = {.capacity = count * points - 1};
    ck_assert(water_fill(jobs, count, sizes_fit, &resource));
    ck_assert_int_le(resource.tests, count * points);
    ck_assert_double_gt(water_min_performance(jobs, count), 0.9);
    water_jobs_free(jobs, count);
}
