/* How the time of water-filling and of brute force grows with K jobs of N points each. Point n
 * takes n units of a resource, which has half of what all the jobs could use. */
#include <stdio.h>
#include <time.h>

#include "base/error.h"
#include "base/random.h"
#include "fairshare/water_fill.h"

/* Brute force is left out where it would try more choices than this. */
#define CHOICE_LIMIT 2e9

/* A method is repeated for this long, so that the clock's steps do not matter. */
#define MEASURED_SECONDS 0.2

struct problem {
    int count;
    int points;
    double *throughputs; /* By job, then by point. Each job's last is its best, and is 1. */
    int capacity;

    int used;
    int64_t fit_tests;
};

typedef double method(struct problem *problem);

static struct problem problem_draw(int count, int points, uint64_t random)
{
    struct problem problem = {count, points, .capacity = count * points / 2};
    problem.throughputs = allocate((size_t)count, points * sizeof(double));
    for (double *curve = problem.throughputs; curve < problem.throughputs + count * points;
         curve += points) {
        for (int n = 0; n < points; n++)
            curve[n] = (n > 0 ? curve[n - 1] : 0) + random_fraction(&random);
        for (int n = 0; n < points; n++)
            curve[n] /= curve[points - 1];
    }
    return problem;
}

static bool one_more_fits(void *context, const struct water_job *jobs, int count, int raised)
{
    (void)jobs;
    struct problem *problem = context;
    int wanted = raised == WATER_EVERY_JOB ? count : problem->used + 1;
    problem->fit_tests++;
    problem->used = MINIMUM(wanted, problem->capacity);
    return wanted <= problem->capacity;
}

static double by_water_filling(struct problem *problem)
{
    struct water_job *jobs = NEW_ARRAY(struct water_job, problem->count);
    for (int i = 0; i < problem->count; i++)
        for (int n = 0; n < problem->points; n++)
            water_job_add(&jobs[i], n + 1, problem->throughputs[i * problem->points + n]);

    bool solved = water_fill(jobs, problem->count, one_more_fits, problem);
    double minimum = solved ? water_min_performance(jobs, problem->count) : 0;
    water_jobs_free(jobs, problem->count);
    return minimum;
}

static double try_every_choice(struct problem *problem, int job, int used, double worst)
{
    if (job == problem->count) {
        problem->fit_tests++;
        return used <= problem->capacity ? worst : 0;
    }

    double best = 0;
    for (int n = 0; n < problem->points; n++) {
        double performance = problem->throughputs[job * problem->points + n];
        double result =
            try_every_choice(problem, job + 1, used + n + 1, MINIMUM(worst, performance));
        best = MAXIMUM(best, result);
    }
    return best;
}

static double by_brute_force(struct problem *problem)
{
    return try_every_choice(problem, 0, 0, 1);
}

/* Prints the fit tests and the microseconds of one run, and returns its minimum. */
static double measure(struct problem *problem, method *solve)
{
    double minimum = 0;
    double seconds = 0;
    int64_t runs = 0;
    clock_t began = clock();
    for (int64_t wanted = 1; seconds < MEASURED_SECONDS; wanted *= 2) {
        for (; runs < wanted; runs++) {
            problem->fit_tests = 0;
            minimum = solve(problem);
        }
        seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    }
    printf("  %10lld  %12.1f", (long long)problem->fit_tests, 1e6 * seconds / (double)runs);
    return minimum;
}

static bool is_within_reach(const struct problem *problem)
{
    double choices = 1;
    for (int i = 0; i < problem->count && choices <= CHOICE_LIMIT; i++)
        choices *= problem->points;
    return choices <= CHOICE_LIMIT;
}

int main(void)
{
    static const struct {
        int count;
        int points;
    } sizes[] = {{2, 8}, {4, 8}, {6, 8}, {8, 8}, {10, 8}, {4, 32}, {4, 128}, {64, 32}, {4096, 32}};

    puts("            water-filling             brute force\n"
         "   K     N   fit tests  microseconds   fit tests  microseconds");
    for (int i = 0; i < LENGTH(sizes); i++) {
        struct problem problem = problem_draw(sizes[i].count, sizes[i].points, (uint64_t)i);
        printf("%4d  %4d", problem.count, problem.points);
        double minimum = measure(&problem, by_water_filling);
        if (is_within_reach(&problem))
            INVARIANT(measure(&problem, by_brute_force) == minimum);
        putchar('\n');
        free(problem.throughputs);
    }
    return 0;
}
