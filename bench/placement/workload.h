/* Synthetic requests for an A100-40GB fleet, and a calendar to run them through in memory. */
#pragma once

#include "placement/place.h"
#include "timing.h"

struct job {
    int64_t submit;
    struct window window;
    const struct profile *profile;
};

struct jobs {
    struct job *items;
    int count;
    int capacity;
};

enum {
    MIX_COUNT = 4,
    GPUS_PER_NODE = 8,
};

const struct profile *draw_profile(const struct model *model, int mix, uint64_t *random);

/* Poisson starts at a load of 1.0, lognormal durations of mean 4 hours, and for the fraction
 * `ahead` a lead of 1 to 72 hours. `mix` weights the profiles: even, small, large or both ends. */
struct jobs jobs_generate(const struct model *model, int gpus, double ahead, int mix, int count,
                          uint64_t seed);

struct simulation {
    struct calendar calendar;
    enum policy policy;
    VECTOR(struct hold) holds; /* By owner, less one. */
    VECTOR(int) live;
    int64_t slice_seconds;
    int rescues;
    int moves;
    struct samples decision_microseconds;
};

void simulation_open(struct simulation *simulation, const struct model *model, int gpus,
                     enum policy policy);
void simulation_close(struct simulation *simulation);

/* Lets time pass until the job is submitted, and books it if there is room. */
bool simulation_submit(struct simulation *simulation, const struct job *job);
