#include "timing.h"

#include <time.h>

double processor_microseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double samples_quantile(struct samples *samples, double fraction)
{
    VECTOR_SORT(samples, ascending);
    return samples->count > 0 ? samples->items[(int)(fraction * (samples->count - 1))] : 0;
}
