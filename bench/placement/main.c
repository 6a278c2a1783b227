/* bench_placement PART [SEED]. bench/run-placement runs every part. */
#include <stdio.h>

#include "base/memory.h"
#include "mig/builtin.h"
#include "parts.h"

static const struct {
    const char *name;
    benchmark_part *run;
} parts[] = {
    {"gains", measure_gains},
    {"missed", measure_missed},
    {"decisions", measure_decisions},
    {"requests", measure_requests},
};

int main(int count, char **words)
{
    struct model model;
    struct error error;
    INVARIANT(builtin_model("A100-40GB", &model, &error));

    int64_t seed = 1;
    bool well_formed = count == 2 || (count == 3 && text_to_integer(words[2], &seed));
    for (int i = 0; well_formed && i < LENGTH(parts); i++) {
        if (text_equal(words[1], parts[i].name)) {
            setvbuf(stdout, NULL, _IOLBF, 0);
            parts[i].run(&model, (uint64_t)seed);
            return 0;
        }
    }
    fputs("usage: bench_placement gains|missed|decisions|requests [SEED]\n", stderr);
    return 2;
}
