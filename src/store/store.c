/* Opening, migrating and closing the file. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "store/file.h"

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

static bool check_version(const char *path, int64_t version, const struct format *format,
                          struct error *error)
{
    return version <= format->count ||
           FAIL(error, STATUS_CONFLICT,
                "%s is from a newer migbook (format %lld, and this one reads up to %d)", path,
                (long long)version, format->count);
}

/* Power failed while the file was first written. SQLite will empty it again from its journal. */
static bool was_never_finished(const char *path, const unsigned char *header, ssize_t length)
{
    static const unsigned char blank[HEADER_SIZE];
    struct buffer journal = {0};
    buffer_format(&journal, "%s-journal", path);
    bool has_journal = access(journal.bytes, F_OK) == 0;
    buffer_free(&journal);
    return length == 0 ||
           (length == HEADER_SIZE && has_journal && memcmp(header, blank, HEADER_SIZE) == 0);
}

/* Even a read-only SQLite connection can leave files beside a database, so look at the header
 * first. No connection of this process may have the file open: closing it drops their locks. */
static bool check_header(const char *path, bool may_create, const struct format *format,
                         struct error *error)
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

    if (may_create && was_never_finished(path, header, length))
        return true;
    if (length != HEADER_SIZE || memcmp(header, "SQLite format 3", 16) != 0 ||
        big_endian(header + APPLICATION_ID_OFFSET) != APPLICATION_ID)
        return FAIL(error, STATUS_CONFLICT, "%s is not a migbook ledger", path);
    return check_version(path, big_endian(header + VERSION_OFFSET), format, error);
}

/* Counting its memory would take SQLite a lock for each allocation. */
static void configure_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

struct store *store_connect(const char *path, int flags)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure_sqlite);

    struct store *store = NEW(struct store);
    store->lock = -1;
    store->format = &present_format;
    store->in_memory = path == NULL;

    char absolute[PATH_MAX];
    store->path =
        text_duplicate(path != NULL && realpath(path, absolute) != NULL ? absolute : path);
    const char *name = text_or(store->path, ":memory:");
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
    for (int64_t version = version_of(store); version < store->format->count; version++) {
        store_script(store, "BEGIN IMMEDIATE");
        store_script(store, store->format->migrations[version]);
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

struct store *store_open_as(const char *path, const struct format *format, struct error *error)
{
    int lock = -1;
    if (path != NULL) {
        if (!check_header(path, true, format, error) || !create_private(path, error))
            return NULL;
        lock = file_lock_beside(path, error);
        if (lock < 0)
            return NULL;
    }

    struct store *store = store_connect(path, SQLITE_OPEN_READWRITE);
    store->lock = lock;
    store->format = format;
    int64_t version = version_of(store);
    if (!check_version(text_or(path, ""), version, format, error)) {
        /* The newer version is still in the log. Closing must not fold it into the file. */
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        return opened(store, false, error);
    }

    if (version > 0 && version < format->count && !store_keep_old_format(store, version, error))
        return opened(store, false, error);

    /* A change touches about ten pages and little of each, so small ones halve what is synced. */
    if (version == 0)
        store_script(store, "PRAGMA page_size = 2048");

    /* A new file is set up before it gets a log, so that its header says what it is. */
    store_script(store, "PRAGMA synchronous = FULL; PRAGMA cache_size = -16384");
    migrate(store);
    store_script(store, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864;"
                        "PRAGMA wal_autocheckpoint = 8000");
    store->writer = store_ok(store, NULL);
    return opened(store, true, error);
}

struct store *store_open(const char *path, struct error *error)
{
    return store_open_as(path, &present_format, error);
}

struct store *store_open_reader(const char *path, struct error *error)
{
    if (!check_header(path, false, &present_format, error))
        return NULL;

    struct store *store = store_connect(path, SQLITE_OPEN_READONLY);
    int64_t version = version_of(store);
    if (!store_ok(store, NULL) || version >= present_format.count)
        return opened(store, check_version(path, version, &present_format, error), error);

    struct store *copy = store_connect(NULL, SQLITE_OPEN_READWRITE);
    store_copy(store, copy, -1);
    migrate(copy);
    copy->path = text_duplicate(store->path);
    store_close(store);
    return opened(copy, true, error);
}

struct store *store_open_sibling(const struct store *writer, struct error *error)
{
    INVARIANT(!writer->in_memory);
    return opened(store_connect(writer->path, SQLITE_OPEN_READONLY), true, error);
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
