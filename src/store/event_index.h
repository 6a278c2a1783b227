/* Which events concern which tenant, user and GPU. See event_index in the schema. */
#pragma once

#include "store/store.h"

enum {
    CHAPTER_SIZE = 4096
};

/* The index covers the events whose seq is below this many chapters. */
int64_t store_indexed_chapters(struct store *store);

/* Indexes one more chapter, or returns false if history has not finished it. */
bool store_index_next_chapter(struct store *store);

/* The first chapter whose index does not match its events, or -1. */
int64_t store_find_wrong_chapter(struct store *store);
