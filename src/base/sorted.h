/* Pointers kept in order. At the sizes of a live calendar, moving a flat array beats a tree. */
#pragma once

#include "base/memory.h"

/* Compares two items, not pointers to them. No two items of a list may compare equal. */
typedef int sorted_order(const void *a, const void *b);

struct sorted {
    void **items;
    int count;
    int capacity;
};

/* The index of the first item that does not come before `key`. */
int sorted_seek(const struct sorted *list, const void *key, sorted_order *order);

void sorted_insert(struct sorted *list, void *item, sorted_order *order);

/* Takes out and returns the item that equals `key`, which must be there. */
void *sorted_remove(struct sorted *list, const void *key, sorted_order *order);
