#include "base/memory.h"

#include <stdio.h>
#include <string.h>

static void *checked(void *block)
{
    if (block == NULL) {
        fputs("migbook: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(MAXIMUM(count, 1), MAXIMUM(size, 1)));
}

void *reallocate(void *block, size_t size)
{
    return checked(realloc(block, MAXIMUM(size, 1)));
}

void *duplicate(const void *block, size_t size)
{
    void *copy = reallocate(NULL, size);
    return size > 0 ? memcpy(copy, block, size) : copy;
}

void *vector_grow(void *items, int *capacity, int wanted, size_t size)
{
    if (items != NULL && wanted <= *capacity)
        return items;

    *capacity = MAXIMUM(wanted, 2 * *capacity + 8);
    return reallocate(items, (size_t)*capacity * size);
}
