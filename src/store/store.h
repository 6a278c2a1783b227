/* The SQLite file of a ledger. All SQL is in this folder.
 *
 * Failure is sticky: after one statement fails, the rest do nothing and return no rows. So code
 * can run a series of them and ask `store_ok` once, before it trusts or keeps the result. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct store;

/* The only writer: creates or migrates the file, and locks it against a second writer. A file
 * that is not a ledger, or is from a newer version, is left untouched. A NULL path is in memory. */
struct store *store_open(const char *path, struct error *error);

/* From another process. A ledger in an older format is migrated in memory, not on disk. */
struct store *store_open_reader(const char *path, struct error *error);

/* For another thread of the writer's process. */
struct store *store_open_sibling(const struct store *writer, struct error *error);

void store_close(struct store *store);

/* Absolute, or NULL for a ledger in memory. */
const char *store_path(const struct store *store);

bool store_ok(const struct store *store, struct error *error);

/* For rows that SQLite accepts but that make no sense. */
void store_report_damage(struct store *store, const char *what);

/* Makes a running statement fail. Any thread may call it. */
void store_interrupt(struct store *store);

/* Begins a transaction, unless one is open. A reader sees one snapshot until it rolls back. */
void store_begin(struct store *store);

/* Rolls everything back, and if that works, forgets any failure. */
void store_rollback(struct store *store);

enum commit {
    COMMIT_DONE,
    COMMIT_FAILED,  /* Nothing was stored. Roll back. */
    COMMIT_UNKNOWN, /* The sync failed, so it may or may not be there after a restart. */
};

enum commit store_commit(struct store *store, struct error *error);

/* One request's share of the transaction, to be kept or undone. */
void store_savepoint(struct store *store);
void store_keep(struct store *store);
void store_undo(struct store *store);

/* The rows written since it was opened. */
int64_t store_rows_written(const struct store *store);

/* A consistent copy, made while the writer goes on. It never replaces a file. The copy's clock is
 * set no earlier than `now`. */
bool store_backup(struct store *store, const char *target, int64_t now, struct error *error);
