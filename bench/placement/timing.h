/* Processor time, which other programs on the machine do not add to. */
#pragma once

#include "base/memory.h"

double processor_microseconds(void);

struct samples {
    double *items;
    int count;
    int capacity;
};

/* The sample that this fraction of them do not exceed. It sorts them. */
double samples_quantile(struct samples *samples, double fraction);
