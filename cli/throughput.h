/* Finding the throughput in what a command has printed. */
#pragma once

#include <regex.h>
#include <stdio.h>

#include "base/error.h"

struct gauge {
    bool has_pattern;
    bool pattern_minds_commas;
    regex_t pattern;
};

/* `pattern` is an extended regular expression that may also use \d, or NULL for any number. */
bool gauge_open(struct gauge *gauge, const char *pattern, struct error *error);
void gauge_close(struct gauge *gauge);

/* The last number in all of `output`, or the last that the pattern finds; 0 if there is none. */
double gauge_read(const struct gauge *gauge, FILE *output);
