/* Opening, migrating and closing the file, and its transactions. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "store/query.h"

enum {
    APPLICATION_ID = 0x4D494742, /* "MIGB" */
    HEADER_SIZE = 100,
    VERSION_OFFSET = 60,
    APPLICATION_ID_OFFSET = 68,
    BUSY_TIMEOUT_MS = 2000,
};

static uint32_t big_endian(const unsigned char *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static bool check_version(const char *path, int64_t version, struct error *error)
{
    return version <= migration_count ||
           FAIL(error, STATUS_CONFLICT,
                "%s is from a newer migbook (format %lld, and this one reads up to %d)", path,
                (long long)version, migration_count);
}

/* Even a read-only SQLite connection can leave files beside a database, so look at the header
 * first. No connection of this process may have the file open: closing it drops their locks. */
static bool check_header(const char *path, bool may_create, struct error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return (errno == ENOENT && may_create) ||
               FAIL(error, errno == EACCES ? STATUS_DENIED : STATUS_NOT_FOUND,
                    "cannot open the ledger %s: %s", path, strerror(errno));

    struct stat about;
    unsigned char header[HEADER_SIZE];
    bool regular = fstat(file, &about) == 0 && S_ISREG(about.st_mode);
    ssize_t length = regular ? read(file, header, sizeof header) : -1;
    close(file);

    if (length == 0 && may_create)
        return true;
    if (length != HEADER_SIZE || memcmp(header, "SQLite format 3", 16) != 0 ||
        big_endian(header + APPLICATION_ID_OFFSET) != APPLICATION_ID)
        return FAIL(error, STATUS_CONFLICT, "%s is not a migbook ledger", path);
    return check_version(path, big_endian(header + VERSION_OFFSET), error);
}

/* Counting its memory would take SQLite a lock for each allocation. */
static void configure_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static struct store *connect_to(const char *path, int flags)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure_sqlite);

    struct store *store = NEW(struct store);
    store->lock = -1;
    store->in_memory = path == NULL;
    store->path = path != NULL ? realpath(path, NULL) : NULL;

    const char *name = path != NULL ? text_or(store->path, path) : ":memory:";
    if (sqlite3_open_v2(name, &store->database, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        store_fail(store);
    else
        sqlite3_busy_timeout(store->database, BUSY_TIMEOUT_MS);
    store_script(store, "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
                        "PRAGMA cache_size = -4096");
    return store;
}

static struct store *opened(struct store *store, bool usable, struct error *error)
{
    if (usable && store_ok(store, error))
        return store;
    store_close(store);
    return NULL;
}

static int64_t version_of(struct store *store)
{
    return query_scalar(QUERY_ALL(store, "PRAGMA user_version"));
}

static void migrate(struct store *store)
{
    for (int64_t version = version_of(store); version < migration_count; version++) {
        store_script(store, "BEGIN IMMEDIATE");
        store_script(store, migrations[version]);
        store_script(store, phrase_format("PRAGMA application_id = %d; PRAGMA user_version = %lld",
                                          APPLICATION_ID, (long long)version + 1)
                                .text);
        store_script(store, "COMMIT");
    }
}

/* SQLite gives its side files the mode of the main one. */
static bool create_private(const char *path, struct error *error)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return FAIL(error, STATUS_STORAGE, "cannot write the ledger %s: %s", path, strerror(errno));

    struct stat about;
    if (fstat(file, &about) == 0 && about.st_size == 0)
        fchmod(file, 0600);
    close(file);
    file_sync_folder(path);
    return true;
}

struct store *store_open(const char *path, struct error *error)
{
    int lock = -1;
    if (path != NULL) {
        if (!check_header(path, true, error) || !create_private(path, error))
            return NULL;
        lock = file_lock_beside(path, error);
        if (lock < 0)
            return NULL;
    }

    struct store *store = connect_to(path, SQLITE_OPEN_READWRITE);
    store->lock = lock;
    if (!check_version(text_or(path, ""), version_of(store), error)) {
        /* The newer version is still in the log. Closing must not fold it into the file. */
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        return opened(store, false, error);
    }

    /* A new file is set up before it gets a log, so that its header says what it is. */
    store_script(store, "PRAGMA synchronous = FULL; PRAGMA cache_size = -16384");
    migrate(store);
    store_script(store, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864");
    store->writer = store_ok(store, NULL);
    return opened(store, true, error);
}

static void copy_database(struct store *source, struct store *target)
{
    sqlite3_backup *backup =
        sqlite3_backup_init(target->database, "main", source->database, "main");

    /* In one step: a copy made in several starts again whenever the writer commits. */
    int result = backup != NULL ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    if (result != SQLITE_DONE)
        error_set(&target->error, STATUS_STORAGE, "cannot copy the ledger: %s",
                  sqlite3_errstr(result));
}

struct store *store_open_reader(const char *path, struct error *error)
{
    if (!check_header(path, false, error))
        return NULL;

    struct store *store = connect_to(path, SQLITE_OPEN_READONLY);
    int64_t version = version_of(store);
    if (!store_ok(store, NULL) || version >= migration_count)
        return opened(store, check_version(path, version, error), error);

    struct store *copy = connect_to(NULL, SQLITE_OPEN_READWRITE);
    copy_database(store, copy);
    migrate(copy);
    copy->path = text_duplicate(store->path);
    store_close(store);
    return opened(copy, true, error);
}

struct store *store_open_sibling(const struct store *writer, struct error *error)
{
    INVARIANT(!writer->in_memory);
    return opened(connect_to(writer->path, SQLITE_OPEN_READONLY), true, error);
}

void store_close(struct store *store)
{
    if (store == NULL)
        return;

    FOR_EACH (prepared, &store->prepared)
        sqlite3_finalize(prepared->statement);
    VECTOR_FREE(&store->prepared);

    /* At rest a ledger is one plain file, which can be read without writing to its folder. If
     * a reader is still there this fails, and the log stays. */
    if (store->writer) {
        store_rollback(store);
        sqlite3_busy_timeout(store->database, 0);
        store_script(store, "PRAGMA journal_mode = DELETE");
    }

    sqlite3_close(store->database);
    if (store->lock >= 0)
        close(store->lock);
    free(store->path);
    free(store);
}

const char *store_path(const struct store *store)
{
    return store->path;
}

void store_interrupt(struct store *store)
{
    sqlite3_interrupt(store->database);
}

static bool in_transaction(const struct store *store)
{
    return sqlite3_get_autocommit(store->database) == 0;
}

void store_begin(struct store *store)
{
    if (!in_transaction(store))
        query_scalar(QUERY_ALL(store, "BEGIN"));
}

void store_rollback(struct store *store)
{
    /* Some failures, such as a full disk, have rolled back already. */
    if (in_transaction(store))
        sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    store->error.status = STATUS_OK;
}

enum commit store_commit(struct store *store, struct error *error)
{
    if (!store_ok(store, error))
        return COMMIT_FAILED;
    if (!in_transaction(store))
        return COMMIT_DONE;

    int result = sqlite3_exec(store->database, "COMMIT", NULL, NULL, NULL);
    if (result == SQLITE_OK)
        return COMMIT_DONE;

    /* A write that failed cannot have completed the commit record. After that, anything may. */
    bool certain = result == SQLITE_FULL || result == SQLITE_BUSY || result == SQLITE_CONSTRAINT ||
                   sqlite3_extended_errcode(store->database) == SQLITE_IOERR_WRITE;
    store_fail(store);
    store_ok(store, error);
    return certain ? COMMIT_FAILED : COMMIT_UNKNOWN;
}

void store_savepoint(struct store *store)
{
    store_begin(store);
    store->savepoint = SAVEPOINT_WANTED;
}

void store_keep(struct store *store)
{
    if (store->savepoint == SAVEPOINT_OPEN)
        query_scalar(QUERY_ALL(store, "RELEASE request"));
    store->savepoint = SAVEPOINT_NONE;
}

void store_undo(struct store *store)
{
    if (store->savepoint == SAVEPOINT_OPEN)
        query_scalar(QUERY_ALL(store, "ROLLBACK TO request"));
    store_keep(store);
}

int64_t store_rows_written(const struct store *store)
{
    return sqlite3_total_changes64(store->database);
}

static bool write_copy(struct store *store, const char *path, int64_t now, struct error *error)
{
    struct store *copy = connect_to(path, SQLITE_OPEN_READWRITE);
    if (store_ok(copy, NULL))
        copy_database(store, copy);
    store_script(copy, "PRAGMA journal_mode = DELETE");
    EXECUTE(copy, "UPDATE ledger SET clock = max(clock, ?)", sql_integer(now));

    bool complete = store_ok(copy, error);
    store_close(copy);
    return complete;
}

bool store_backup(struct store *store, const char *target, int64_t now, struct error *error)
{
    struct stat about;
    if (lstat(target, &about) == 0)
        return FAIL(error, STATUS_CONFLICT, "%s exists, and a backup never replaces a file",
                    target);

    struct buffer draft = {0};
    buffer_format(&draft, "%s.XXXXXX", target);
    int file = mkstemp(draft.bytes);
    if (file < 0) {
        buffer_free(&draft);
        return FAIL(error, STATUS_CONFLICT, "cannot write %s: %s", target, strerror(errno));
    }
    close(file);

    /* Unlike rename, link fails if the target has appeared meanwhile. */
    bool done = write_copy(store, draft.bytes, now, error) &&
                (link(draft.bytes, target) == 0 ||
                 FAIL(error, STATUS_CONFLICT, "cannot write %s: %s", target, strerror(errno)));
    unlink(draft.bytes);
    file_sync_folder(target);
    buffer_free(&draft);
    return done;
}
