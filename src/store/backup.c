/* Copies of a ledger, which appear whole or not at all. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "store/file.h"

enum {
    PAGES_PER_STEP = 64
};

/* Left to the final sync, the whole copy would stand between the service and the disk. */
static void write_back(int file)
{
    sync_file_range(file, 0, 0,
                    SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE |
                        SYNC_FILE_RANGE_WAIT_AFTER);
}

void store_copy(struct store *source, struct store *target, int target_file)
{
    /* This holds one snapshot, or the copy would start again whenever the writer commits. */
    struct query snapshot = QUERY_ALL(source, "SELECT count(*) FROM sqlite_schema");
    query_next(&snapshot);

    sqlite3_backup *backup =
        sqlite3_backup_init(target->database, "main", source->database, "main");
    int result = backup != NULL && store_ok(source, NULL) ? SQLITE_OK : SQLITE_ERROR;
    while (result == SQLITE_OK) {
        result = sqlite3_backup_step(backup, PAGES_PER_STEP);
        if (target_file >= 0)
            write_back(target_file);
    }
    query_close(&snapshot);

    sqlite3_backup_finish(backup);
    if (result != SQLITE_DONE)
        error_set(&target->error, STATUS_STORAGE, "cannot copy the ledger: %s",
                  sqlite3_errstr(result));
}

/* A service writes no time in which nothing happens. But one that cannot write has not done what
 * is due either, and the copy's clock must not pass that. */
static void bring_clock_forward(struct store *copy, int64_t now)
{
    EXECUTE(copy,
            "UPDATE ledger SET clock = max(clock, (SELECT min(due) - 1 FROM (SELECT ? + 1 AS due"
            " UNION ALL SELECT end FROM holds UNION ALL"
            " SELECT iif(state = 'displaced' AND line IS NOT NULL, latest_start, start)"
            " FROM reservations WHERE closed IS NULL AND state != 'active')))",
            sql_integer(now));
}

static bool write_copy(struct store *store, const char *path, int file, int64_t now,
                       struct error *error)
{
    struct store *copy = store_connect(path, SQLITE_OPEN_READWRITE);
    if (store_ok(copy, NULL))
        store_copy(store, copy, file);
    store_script(copy, "PRAGMA journal_mode = DELETE");
    bring_clock_forward(copy, now);

    bool complete = store_ok(copy, error);
    store_close(copy);
    return complete;
}

/* Some file systems have no links, and others no renaming that spares the target. */
static int rename_sparingly(const char *draft, const char *target)
{
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, target, RENAME_NOREPLACE) == 0)
        return 0;
    return errno == EEXIST ? -1 : link(draft, target);
}

static bool publish_copy(struct store *store, const char *target, int64_t now,
                         int (*publish)(const char *, const char *), struct error *error)
{
    struct buffer draft = {0};
    buffer_format(&draft, "%s.XXXXXX", target);
    int file = mkstemp(draft.bytes);
    if (file < 0) {
        error_set(error, STATUS_CONFLICT, "cannot write %s: %s", target, strerror(errno));
        buffer_free(&draft);
        return false;
    }

    bool done = write_copy(store, draft.bytes, file, now, error) &&
                (publish(draft.bytes, target) == 0 ||
                 FAIL(error, STATUS_CONFLICT, "cannot write %s: %s", target, strerror(errno)));
    close(file);
    unlink(draft.bytes);
    file_sync_folder(target);
    buffer_free(&draft);
    return done;
}

bool store_backup(struct store *store, const char *target, int64_t now, struct error *error)
{
    struct stat about;
    if (lstat(target, &about) == 0)
        return FAIL(error, STATUS_CONFLICT, "%s exists, and a backup never replaces a file",
                    target);
    return publish_copy(store, target, now, rename_sparingly, error);
}

/* It replaces the copy of an earlier try, so that a migration that keeps failing fills no disk. */
bool store_keep_old_format(struct store *store, int64_t version, struct error *error)
{
    struct buffer target = {0};
    buffer_format(&target, "%s.format-%lld", store->path, (long long)version);
    bool kept = publish_copy(store, target.bytes, 0, rename, error) ||
                FAIL_AT(error, "the ledger is not upgraded without a backup");
    buffer_free(&target);
    return kept;
}
