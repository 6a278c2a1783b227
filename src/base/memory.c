#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

_Noreturn void out_of_memory(void)
{
    /* Standard error has no buffer to allocate, and exit handlers might ask for one. */
    fputs(program_invocation_short_name, stderr);
    fputs(": out of memory\n", stderr);
    _exit(EX_OSERR);
}

static void *checked(void *block)
{
    if (block == NULL)
        out_of_memory();
    return block;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(MAXIMUM(count, 1), MAXIMUM(size, 1)));
}

void *reallocate(void *block, size_t size)
{
    size = MAXIMUM(size, 1);
    return checked(block != NULL ? realloc(block, size) : malloc(size));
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
