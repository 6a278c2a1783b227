#include "fairshare/water_fill.h"

void water_job_add(struct water_job *job, int size, double throughput)
{
    double so_far = job->points.count > 0 ? job->points.items[job->points.count - 1].throughput : 0;
    if (throughput > so_far)
        VECTOR_PUSH(&job->points, (struct point){size, throughput});
    job->best = MAXIMUM(job->best, throughput);
}

void water_jobs_free(struct water_job *jobs, int count)
{
    for (int i = 0; i < count; i++)
        VECTOR_FREE(&jobs[i].points);
    free(jobs);
}

double water_job_performance(const struct water_job *job)
{
    return job->points.items[job->level].throughput / job->best;
}

int water_job_size(const struct water_job *job)
{
    return job->points.items[job->level].size;
}

double water_min_performance(const struct water_job *jobs, int count)
{
    double least = 1;
    for (int i = 0; i < count; i++)
        least = MINIMUM(least, water_job_performance(&jobs[i]));
    return least;
}

/* The jobs that may still rise are a heap, with the worst on top. Ties go to the earlier job. */
struct rising {
    double performance;
    int job;
};

static bool is_worse(struct rising a, struct rising b)
{
    return a.performance != b.performance ? a.performance < b.performance : a.job < b.job;
}

static void sink(struct rising *heap, int count, int at)
{
    struct rising sinking = heap[at];
    for (int child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static bool try_to_raise(struct water_job *jobs, int count, int raised, water_fits *fits,
                         void *context)
{
    struct water_job *job = &jobs[raised];
    if (job->level + 1 == job->points.count)
        return false;

    job->level++;
    if (fits(context, jobs, count, raised))
        return true;
    job->level--;
    return false;
}

bool water_fill(struct water_job *jobs, int count, water_fits *fits, void *context)
{
    for (int i = 0; i < count; i++) {
        if (jobs[i].points.count == 0)
            return false;
        jobs[i].level = 0;
    }
    if (!fits(context, jobs, count, WATER_EVERY_JOB))
        return false;

    struct rising *heap = NEW_ARRAY(struct rising, count);
    for (int i = count - 1; i >= 0; i--) {
        heap[i] = (struct rising){water_job_performance(&jobs[i]), i};
        sink(heap, count, i);
    }

    for (int open = count; open > 0; sink(heap, open, 0)) {
        int worst = heap[0].job;
        if (try_to_raise(jobs, count, worst, fits, context))
            heap[0].performance = water_job_performance(&jobs[worst]);
        else
            heap[0] = heap[--open];
    }
    free(heap);
    return true;
}
