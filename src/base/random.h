/* A small seeded generator (SplitMix64), for choices that must come out the same every time. */
#pragma once

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9E3779B97F4A7C15);
    value = (value ^ (value >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94D049BB133111EB);
    return value ^ (value >> 31);
}

/* From 0 to `bound` - 1. */
static inline int random_below(uint64_t *state, int bound)
{
    return (int)(((random_next(state) >> 32) * (uint64_t)bound) >> 32);
}

/* Above 0 and below 1. */
static inline double random_fraction(uint64_t *state)
{
    return ((double)(random_next(state) >> 12) + 0.5) / (double)(UINT64_C(1) << 52);
}
