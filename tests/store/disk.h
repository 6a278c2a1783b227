/* A VFS under SQLite that records what happens to ledger.db, its journal and its log, so that the
 * disk can be rebuilt as a power cut at any moment could have left it. */
#pragma once

#include <stdint.h>

/* From now on, until `disk_stop`, SQLite goes through it. */
void disk_record(void);
void disk_stop(void);
void disk_forget(void);

/* The creations, writes, truncations, syncs and deletions so far. */
int disk_operations(void);

/* Writes the files as `name`, as they may be after the first `operations`. Of what was not synced,
 * each write is kept, dropped or torn into sectors, and the folder's changes stop at some point. */
void disk_after_power_cut(int operations, uint64_t *random, const char *name);
