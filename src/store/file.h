/* The file itself, for this folder and its tests only. */
#pragma once

#include "store/query.h"

/* The files of migrations/, compiled in by the build. */
extern const struct format present_format;

/* `store_open`, for a program that has these migrations. */
struct store *store_open_as(const char *path, const struct format *format, struct error *error);

/* Never NULL: a failure sticks to the store. A NULL path is in memory. */
struct store *store_connect(const char *path, int flags);

/* `target_file` is a descriptor of the target, or -1 for one in memory. */
void store_copy(struct store *source, struct store *target, int target_file);

/* Copies the ledger to LEDGER.format-N. */
bool store_keep_old_format(struct store *store, int64_t version, struct error *error);
