/* A short list of texts, which it owns. A zeroed one is empty. */
#pragma once

#include <stdbool.h>

struct names {
    char **items;
    int count;
    int capacity;
};

bool names_contain(const struct names *names, const char *name);

/* Copies the name in, unless it is there. */
void names_add(struct names *names, const char *name);
void names_free(struct names *names);
