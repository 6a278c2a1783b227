/* The parts of the placement benchmark. Each prints one table. */
#pragma once

#include "mig/model.h"

typedef void benchmark_part(const struct model *model, uint64_t seed);

benchmark_part measure_gains, measure_missed, measure_decisions, measure_requests;
