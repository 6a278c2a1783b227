#include "disk.h"

#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "support/test.h"

enum {
    SECTOR_SIZE = 512,
    NAMES = 3,
    NO_FILE = -1,
};

static const char *const suffixes[NAMES] = {"", "-journal", "-wal"};

enum action {
    CREATE,
    DELETE,
    WRITE,
    TRUNCATE,
    SYNC,
    SYNC_FOLDER,
};

struct operation {
    enum action action;
    int name;
    int file; /* A name stands for a new file each time that it is created. */
    int64_t offset;
    int length;
    char *bytes;
};

static struct {
    sqlite3_vfs vfs;
    sqlite3_vfs *real;
    VECTOR(struct operation) log;
    int files[NAMES];
} disk;

/* It follows the real VFS's own structure in memory. */
struct handle {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    int name;
    bool is_new;
};

static struct handle *handle_of(sqlite3_file *file)
{
    return (struct handle *)(void *)((char *)file + disk.real->szOsFile);
}

static int name_of(const char *path)
{
    const char *rest = path != NULL ? strstr(path, "/ledger.db") : NULL;
    return rest != NULL ? text_choice(rest + strlen("/ledger.db"), suffixes, NAMES) : -1;
}

static void note(enum action action, int name, int64_t offset, const void *bytes, int length)
{
    if (action == CREATE)
        disk.files[name] = disk.log.count;
    VECTOR_PUSH(&disk.log, (struct operation){action, name, disk.files[name], offset, length,
                                              length > 0 ? duplicate(bytes, length) : NULL});
    if (action == DELETE)
        disk.files[name] = NO_FILE;
}

static int write_file_part(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    note(WRITE, handle_of(file)->name, offset, bytes, length);
    return handle_of(file)->real->xWrite(file, bytes, length, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    note(TRUNCATE, handle_of(file)->name, size, NULL, 0);
    return handle_of(file)->real->xTruncate(file, size);
}

/* The real VFS syncs the folder along with a new journal or log. */
static int sync_file(sqlite3_file *file, int flags)
{
    (void)flags;
    struct handle *handle = handle_of(file);
    note(SYNC, handle->name, 0, NULL, 0);
    if (handle->is_new)
        note(SYNC_FOLDER, handle->name, 0, NULL, 0);
    handle->is_new = false;
    return SQLITE_OK;
}

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *out)
{
    (void)vfs;
    int result = disk.real->xOpen(disk.real, path, file, flags, out);
    int name = name_of(path);
    if (result != SQLITE_OK || name < 0)
        return result;

    struct handle *handle = handle_of(file);
    *handle = (struct handle){*file->pMethods, file->pMethods, name, .is_new = name != 0};
    handle->methods.xWrite = write_file_part;
    handle->methods.xTruncate = truncate_file;
    handle->methods.xSync = sync_file;
    file->pMethods = &handle->methods;

    if (disk.files[name] == NO_FILE)
        note(CREATE, name, 0, NULL, 0);
    return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *vfs, const char *path, int sync_folder)
{
    (void)vfs;
    int name = name_of(path);
    if (name >= 0)
        note(DELETE, name, 0, NULL, 0);
    if (name >= 0 && sync_folder)
        note(SYNC_FOLDER, name, 0, NULL, 0);
    return disk.real->xDelete(disk.real, path, 0);
}

void disk_record(void)
{
    disk.real = sqlite3_vfs_find(NULL);
    disk.vfs = *disk.real;
    disk.vfs.zName = "recorded";
    disk.vfs.szOsFile += sizeof(struct handle);
    disk.vfs.xOpen = open_file;
    disk.vfs.xDelete = delete_file;
    disk.files[1] = disk.files[2] = NO_FILE;

    /* The store makes the main file, and syncs the folder, before SQLite sees it. */
    note(CREATE, 0, 0, NULL, 0);
    note(SYNC_FOLDER, 0, 0, NULL, 0);
    REQUIRE(sqlite3_vfs_register(&disk.vfs, 1) == SQLITE_OK, "cannot register the VFS");
}

void disk_stop(void)
{
    sqlite3_vfs_unregister(&disk.vfs);
    sqlite3_vfs_register(disk.real, 1);
}

void disk_forget(void)
{
    FOR_EACH (operation, &disk.log)
        free(operation->bytes);
    VECTOR_FREE(&disk.log);
}

int disk_operations(void)
{
    return disk.log.count;
}

/* The number of operations up to and with the last such one, among the first `operations`. */
static int count_until_last(enum action action, int file, int operations)
{
    for (; operations > 0; operations--) {
        const struct operation *last = &disk.log.items[operations - 1];
        if (last->action == action && (file == NO_FILE || last->file == file))
            break;
    }
    return operations;
}

struct image {
    char *items;
    int count;
    int capacity;
};

static void resize(struct image *image, int size)
{
    VECTOR_RESERVE(image, size + 1);
    if (size > image->count)
        memset(image->items + image->count, 0, size - image->count);
    image->count = size;
}

static void apply_write(struct image *image, const struct operation *write, int percent_kept,
                        uint64_t *random)
{
    int end = (int)write->offset + write->length;
    for (int start = (int)write->offset, next; start < end; start = next) {
        next = MINIMUM(end, start - start % SECTOR_SIZE + SECTOR_SIZE);
        if (percent_kept < 100 && random_below(random, 100) >= percent_kept)
            continue;
        resize(image, MAXIMUM(image->count, next));
        memcpy(image->items + start, write->bytes + (start - write->offset), next - start);
    }
}

static void write_image(int file, int operations, uint64_t *random, const char *path)
{
    static const int chances[] = {0, 50, 90, 99, 100};
    int chance = chances[random_below(random, LENGTH(chances))];
    int synced = count_until_last(SYNC, file, operations);
    struct image image = {0};
    resize(&image, 0);

    for (int i = file; i < operations; i++) {
        const struct operation *operation = &disk.log.items[i];
        bool whole = i < synced || random_below(random, 100) < chance;
        if (operation->file != file)
            continue;
        if (operation->action == WRITE)
            apply_write(&image, operation, whole ? 100 : chance / 2, random);
        else if (operation->action == TRUNCATE && whole)
            resize(&image, (int)operation->offset);
    }

    FILE *out = fopen(path, "w");
    REQUIRE(out != NULL && fwrite(image.items, 1, image.count, out) == (size_t)image.count &&
                fclose(out) == 0,
            "cannot write %s", path);
    VECTOR_FREE(&image);
}

void disk_after_power_cut(int operations, uint64_t *random, const char *name)
{
    int synced = count_until_last(SYNC_FOLDER, NO_FILE, operations);
    int reached = synced + random_below(random, operations - synced + 1);

    int files[NAMES] = {NO_FILE, NO_FILE, NO_FILE};
    for (int i = 0; i < reached; i++) {
        const struct operation *operation = &disk.log.items[i];
        if (operation->action == CREATE || operation->action == DELETE)
            files[operation->name] = operation->action == CREATE ? operation->file : NO_FILE;
    }

    unlink(test_format("%s-shm", name));
    for (int i = 0; i < NAMES; i++) {
        const char *path = test_format("%s%s", name, suffixes[i]);
        unlink(path);
        if (files[i] != NO_FILE)
            write_image(files[i], operations, random, path);
    }
}
