#include "mig/model.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

int profile_compare_size(const struct profile *a, const struct profile *b)
{
    return a->slices != b->slices ? a->slices - b->slices : a->memory_gb - b->memory_gb;
}

static int by_size_then_name(const void *left, const void *right)
{
    const struct profile *a = left;
    const struct profile *b = right;
    int order = profile_compare_size(a, b);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static bool check_profile(const struct model *model, const struct profile *profile,
                          struct error *error)
{
    if (profile->slices < 1 || profile->slices > SLOT_LIMIT || profile->max_instances < 1 ||
        profile->starts == 0)
        return FAIL_INPUT(error, "profile %s needs 1 to %d slices, an instance and a start",
                          profile->name, SLOT_LIMIT);
    if (profile->size < 1 || profile->size > SLOT_LIMIT ||
        profile->starts >> (SLOT_LIMIT - profile->size) > 1)
        return FAIL_INPUT(error, "profile %s does not lie within %d slots", profile->name,
                          SLOT_LIMIT);
    if (model_profile(model, profile->name) != profile)
        return FAIL_INPUT(error, "profile %s is listed twice", profile->name);
    return true;
}

/* Afterwards, any instances that do not overlap also respect the profile's count. A limit of one
 * is the media engines. Any other limit, and starts that overlap, are met by offering fewer
 * starts: no known GPU has either. */
static void enforce_instance_limit(struct profile *profile)
{
    profile->scarce = profile->max_instances == 1 &&
                      (bit_count(profile->starts) > 1 || strstr(profile->name, "+me") != NULL);
    if (profile->scarce)
        return;

    uint32_t taken = 0;
    for (int slot = 0, kept = 0; slot < SLOT_LIMIT; slot++) {
        if (!profile_starts_at(profile, slot))
            continue;
        if (kept++ < profile->max_instances && (taken & profile_footprint(profile, slot)) == 0)
            taken |= profile_footprint(profile, slot);
        else
            profile->starts &= ~(1U << slot);
    }
}

static void mark_wasteful_starts(struct profile *profile)
{
    const struct model *model = profile->model;
    profile->wasteful_starts = 0;
    profile->locking_starts = 0;
    for (int i = 0; i < model->profile_count; i++) {
        const struct profile *other = &model->profiles[i];
        if (other->size != profile->size || other->slices <= profile->slices)
            continue;
        profile->wasteful_starts |= profile->starts & other->starts;
        if (bit_count(other->starts) == 1)
            profile->locking_starts |= profile->starts & other->starts;
    }
}

/* The starts of `profile` that lie within `block`, counted from the block's own start. */
static uint32_t starts_within(const struct block *block, const struct profile *profile)
{
    if (profile->size > block->size)
        return 0;
    return profile->starts >> block->start & ((1U << (block->size - profile->size + 1)) - 1);
}

static struct block describe_block(const struct model *model, int start, int size)
{
    struct block block = {.slots = ((1U << size) - 1) << start, .start = start, .size = size};
    block.slices = model_reachable_slices(model, ALL_SLOTS & ~block.slots);
    for (int i = 0; i < model->profile_count; i++) {
        const struct profile *profile = &model->profiles[i];
        block.options += bit_count(starts_within(&block, profile));
        if (profile->size == size && profile_starts_at(profile, start))
            block.profiles |= 1U << i;
    }
    return block;
}

static int largest_then_poorest(const void *left, const void *right)
{
    const struct block *a = left;
    const struct block *b = right;
    if (a->size != b->size)
        return b->size - a->size;
    return a->options != b->options ? a->options - b->options : a->start - b->start;
}

static bool find_blocks(struct model *model, struct error *error)
{
    model->block_count = 0;
    for (int size = 1; size <= model->slots; size++) {
        for (int start = 0; start + size <= model->slots; start++) {
            struct block block = describe_block(model, start, size);
            if (block.profiles == 0)
                continue;
            if (model->block_count == BLOCK_LIMIT)
                return FAIL_INPUT(error, "the model has more than %d distinct placements",
                                  BLOCK_LIMIT);
            model->blocks[model->block_count++] = block;
        }
    }
    qsort(model->blocks, (size_t)model->block_count, sizeof(struct block), largest_then_poorest);
    return true;
}

/* Whether everything that can lie in `poorer` can lie in `richer` in the same way. */
static bool block_dominates(const struct model *model, const struct block *richer,
                            const struct block *poorer)
{
    for (int i = 0; i < model->profile_count; i++) {
        const struct profile *profile = &model->profiles[i];
        if ((starts_within(poorer, profile) & ~starts_within(richer, profile)) != 0)
            return false;
    }
    return true;
}

/* A profile's only place is missed more, the more so the larger that profile. */
static double block_weight(const struct model *model, const struct block *block)
{
    int exclusive_slices = 0;
    for (uint32_t rest = block->profiles; rest != 0; rest &= rest - 1) {
        const struct profile *profile = &model->profiles[lowest_bit(rest)];
        if (bit_count(profile->starts) == 1)
            exclusive_slices = MAXIMUM(exclusive_slices, profile->slices);
    }
    return 1 + (double)exclusive_slices / model->slices;
}

static void mark_corner(struct model *model, struct block *block)
{
    uint32_t reached = 0;
    for (int i = 0; i < model->block_count; i++)
        if ((block->inner >> i & 1) != 0)
            reached |= model->blocks[i].slots;

    block->corner = block->inner != 0 && reached != block->slots;
    for (uint32_t rest = block->profiles; block->corner && rest != 0; rest &= rest - 1)
        model->profiles[lowest_bit(rest)].fills_corner = true;
}

static void relate_blocks(struct model *model)
{
    model->nests = true;
    for (int i = 0; i < model->block_count; i++) {
        struct block *block = &model->blocks[i];
        for (int j = i + 1; j < model->block_count; j++) {
            const struct block *later = &model->blocks[j];
            uint32_t shared = block->slots & later->slots;
            if (shared == later->slots)
                block->inner |= UINT64_C(1) << j;
            else if (shared != 0)
                model->nests = false;
            if (later->size == block->size && !block_dominates(model, later, block))
                model->nests = false;
        }
        block->weight = block_weight(model, block);
        mark_corner(model, block);
    }
}

bool model_finish(struct model *model, struct error *error)
{
    if (model->profile_count < 1 || model->profile_count > PROFILE_LIMIT)
        return FAIL_INPUT(error, "a model needs 1 to %d profiles", PROFILE_LIMIT);
    qsort(model->profiles, (size_t)model->profile_count, sizeof(struct profile), by_size_then_name);

    model->slots = 0;
    model->memory_gb = 0;
    for (int i = 0; i < model->profile_count; i++) {
        struct profile *profile = &model->profiles[i];
        if (!check_profile(model, profile, error))
            return false;

        profile->model = model;
        profile->index = i;
        profile->fills_corner = false;
        enforce_instance_limit(profile);

        int last_start = 31 - __builtin_clz(profile->starts);
        model->slots = MAXIMUM(model->slots, last_start + profile->size);
        model->memory_gb = MAXIMUM(model->memory_gb, profile->memory_gb);
    }

    model->slices = model_reachable_slices(model, 0);
    for (int i = 0; i < model->profile_count; i++)
        mark_wasteful_starts(&model->profiles[i]);
    if (!find_blocks(model, error))
        return false;
    relate_blocks(model);
    return true;
}

const struct profile *model_profile(const struct model *model, const char *name)
{
    for (int i = 0; i < model->profile_count; i++)
        if (strcasecmp(model->profiles[i].name, name) == 0)
            return &model->profiles[i];
    return NULL;
}

bool model_same_table(const struct model *a, const struct model *b)
{
    if (a->profile_count != b->profile_count)
        return false;

    for (int i = 0; i < a->profile_count; i++) {
        const struct profile *ours = &a->profiles[i];
        const struct profile *theirs = model_profile(b, ours->name);
        if (theirs == NULL || theirs->smi_id != ours->smi_id || theirs->slices != ours->slices ||
            theirs->size != ours->size || theirs->starts != ours->starts ||
            theirs->scarce != ours->scarce)
            return false;
    }
    return true;
}

int model_reachable_slices(const struct model *model, uint32_t taken)
{
    /* best[slot] is the answer for the slots from `slot` on. */
    int best[SLOT_LIMIT + 1] = {0};
    for (int slot = model->slots - 1; slot >= 0; slot--) {
        best[slot] = best[slot + 1];
        for (int i = 0; i < model->profile_count; i++) {
            const struct profile *profile = &model->profiles[i];
            if (!profile->scarce && profile_starts_at(profile, slot) &&
                (profile_footprint(profile, slot) & taken) == 0)
                best[slot] = MAXIMUM(best[slot], profile->slices + best[slot + profile->size]);
        }
    }
    return best[0];
}

const struct block *profile_block(const struct profile *profile, int slot)
{
    const struct block *block = profile->model->blocks;
    INVARIANT(profile_starts_at(profile, slot));
    while (block->start != slot || block->size != profile->size)
        block++;
    return block;
}

bool profile_is_special(const struct profile *profile)
{
    return profile->scarce || strpbrk(profile->name, "+-") != NULL;
}

struct phrase profile_starts_text(const struct profile *profile)
{
    struct phrase text = {""};
    for (uint32_t starts = profile->starts; starts != 0; starts &= starts - 1)
        text = phrase_format("%s%s%d", text.text, text.text[0] != '\0' ? ", " : "",
                             lowest_bit(starts));
    return text;
}

uint32_t profile_free_starts(const struct profile *profile, uint32_t taken)
{
    if (profile->scarce && (taken & SCARCE_BIT) != 0)
        return 0;

    uint32_t starts = profile->starts;
    for (int i = 0; i < profile->size; i++)
        starts &= ~((taken & ALL_SLOTS) >> i);
    return starts;
}

int profile_room(const struct profile *profile, uint32_t taken)
{
    int room = bit_count(profile_free_starts(profile, taken));
    return profile->scarce ? MINIMUM(room, 1) : room;
}

/* A compute instance has the size of one of the model's profiles, but a 4g offers no 3c. */
static bool offers_compute_instance(const struct profile *profile, int slices)
{
    if (slices > profile->slices || (slices == 3 && profile->slices == 4))
        return false;

    for (int i = 0; i < profile->model->profile_count; i++)
        if (profile->model->profiles[i].slices == slices)
            return split_profile_number(slices) >= 0;
    return false;
}

bool split_check(const struct split *split, const struct profile *profile, struct error *error)
{
    if (split->count > 0 && text_equal(profile->name, WHOLE_PROFILE))
        return FAIL_INPUT(error, "compute_instances: a GPU with MIG off cannot be split");

    int total = 0;
    for (int i = 0; i < split->count; i++) {
        if (!offers_compute_instance(profile, split->slices[i]))
            return FAIL_INPUT(error, "compute_instances: a %s offers no %dc", profile->name,
                              split->slices[i]);
        total += split->slices[i];
    }
    return total <= profile->slices ||
           FAIL_INPUT(error, "compute_instances add up to %d slices, but a %s has %d", total,
                      profile->name, profile->slices);
}

int split_profile_number(int slices)
{
    static const int sizes[] = {1, 2, 3, 4, 7, 8, 6};
    for (int number = 0; number < LENGTH(sizes); number++)
        if (sizes[number] == slices)
            return number;
    return -1;
}
