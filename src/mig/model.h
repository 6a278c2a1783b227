/* A GPU model: the shapes that it can be cut into, and where each may lie.
 *
 * A set of slots is a bit mask. One more bit, SCARCE_BIT, stands for the media engines, so that
 * "one +me instance on a GPU" is an overlap like any other. */
#pragma once

#include <stdint.h>

#include "base/text.h"

enum {
    SLOT_LIMIT = 16,
    ALL_SLOTS = (1 << SLOT_LIMIT) - 1,
    SCARCE_BIT = 1 << SLOT_LIMIT,
    PROFILE_LIMIT = 24,
    BLOCK_LIMIT = 48,
    PROFILE_NAME_SIZE = 33,
    SPLIT_LIMIT = 16,
};

/* The one profile of a GPU that is offered with MIG off. */
#define WHOLE_PROFILE "whole"

struct profile {
    char name[PROFILE_NAME_SIZE];
    int smi_id; /* What nvidia-smi and NVML call its ID. */
    int slices;
    int memory_gb; /* Nominal, as in its name. */
    int sm_count;
    int max_instances;
    int size;        /* In slots. */
    uint32_t starts; /* A bit for each legal first slot. */

    /* Derived by `model_finish`. */
    const struct model *model;
    int index;
    bool scarce;
    bool fills_corner;        /* One of its places is a corner block. */
    uint32_t wasteful_starts; /* Where a profile of the same size would have more slices. */
    uint32_t locking_starts;  /* Those of them that take that profile's only place. */

    int64_t id; /* Its row in a ledger. */
};

/* A run of slots that some profile can occupy. */
struct block {
    uint32_t slots;
    int start;
    int size;
    int slices;        /* The most that instances within it can have. */
    uint32_t profiles; /* A bit for each profile that can occupy exactly this block. */
    uint64_t inner;    /* A bit for each smaller block within it. */
    int options;       /* The placements that lie within it. */
    double weight;     /* Of its free time, against that of a block which others can replace. */
    bool corner;       /* It has smaller blocks within it, and a slot that none of them reaches. */
};

struct model {
    char name[NAME_SIZE];
    int profile_count;
    struct profile profiles[PROFILE_LIMIT]; /* By fewest slices, then least memory. */

    /* Derived by `model_finish`. */
    int slots;
    int slices;
    int memory_gb;
    int block_count;
    struct block blocks[BLOCK_LIMIT]; /* Largest first; of one size, the fewest options first. */
    bool nests;                       /* See placement/supply.h. */

    int64_t id;
};

/* Checks the table and derives the rest. The model must not be copied afterwards, since its
 * profiles point to it. */
bool model_finish(struct model *model, struct error *error);

/* Ignores letter case. NULL if there is none. */
const struct profile *model_profile(const struct model *model, const char *name);

/* Whether both offer the same shapes under the same names and IDs. */
bool model_same_table(const struct model *a, const struct model *b);

/* The most slices that further instances could add around the slots in `taken`. */
int model_reachable_slices(const struct model *model, uint32_t taken);

/* The block that `profile` occupies at `slot`. */
const struct block *profile_block(const struct profile *profile, int slot);

/* A profile that is picked only by name, never by its size: "+me" and its like. */
bool profile_is_special(const struct profile *profile);

/* By fewest slices, then least memory. */
int profile_compare_size(const struct profile *a, const struct profile *b);

/* "0, 2, 4" */
struct phrase profile_starts_text(const struct profile *profile);

static inline bool profile_starts_at(const struct profile *profile, int slot)
{
    return slot >= 0 && slot < SLOT_LIMIT && (profile->starts >> slot & 1) != 0;
}

static inline uint32_t profile_footprint(const struct profile *profile, int slot)
{
    return ((1U << profile->size) - 1) << slot | (profile->scarce ? SCARCE_BIT : 0);
}

/* The starts that are free around `taken`. */
uint32_t profile_free_starts(const struct profile *profile, uint32_t taken);

/* How many instances fit side by side around `taken`. */
int profile_room(const struct profile *profile, uint32_t taken);

static inline int lowest_bit(uint32_t bits)
{
    return __builtin_ctz(bits);
}

static inline int bit_count(uint32_t bits)
{
    return __builtin_popcount(bits);
}

/* The compute instances that one instance is divided into, by their slices. None: one for all. */
struct split {
    int count;
    uint8_t slices[SPLIT_LIMIT];
};

bool split_check(const struct split *split, const struct profile *profile, struct error *error);

/* The number by which nvidia-smi and NVML know a compute instance of this many slices. */
int split_profile_number(int slices);
