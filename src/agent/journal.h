/* The instances that this agent may destroy. Nothing on the GPU says who made an instance, so each
 * is written down before it is created, and crossed out after it is gone. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

enum {
    NOT_CREATED_YET = -1,
    WHOLE_GPU = -1,
};

struct journal_entry {
    char gpu[NAME_SIZE];
    int64_t reservation; /* 0 for one that was adopted and belongs to none. */
    int profile_id;      /* Or WHOLE_GPU, for a GPU with MIG off that was handed out. */
    int slot;
    int instance_id; /* Or NOT_CREATED_YET. */

    /* Not stored. Monotonic microseconds, or 0. */
    int64_t overrun_since;
    int64_t terminated_at;
};

struct journal {
    const char *path;
    struct phrase boot; /* Instances never survive a reboot, so neither do the entries. */
    VECTOR(struct journal_entry) entries;
    int lock;
};

/* Unless `read_only`, it locks the file against a second agent. */
bool journal_open(struct journal *journal, const char *path, bool read_only, struct error *error);
void journal_close(struct journal *journal);

bool journal_save(const struct journal *journal, struct error *error);

/* NULL if there is none. */
struct journal_entry *journal_find(const struct journal *journal, const char *gpu, int slot);
void journal_remove(struct journal *journal, struct journal_entry *entry);
