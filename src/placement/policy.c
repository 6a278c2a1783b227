#include "placement/policy.h"

#include <string.h>

#include "placement/worth.h"

const char *const policy_names[POLICY_COUNT] = {
    "migbook", "first-fit", "best-fit", "driver-order", "least-fragmentation",
};

/* Losses this close are ties, whatever the rounding. */
#define TOLERANCE 1e-3

/* Less is better: `rank` decides, then `cost`, then the GPU's number, then `taste`. */
struct choice {
    int slot; /* ANYWHERE if the GPU has no room. */
    int rank;
    double cost;
    int taste;
};

static int options_around(const struct model *model, uint32_t taken)
{
    int options = 0;
    for (int i = 0; i < model->profile_count; i++)
        if (!model->profiles[i].scarce)
            options += bit_count(profile_free_starts(&model->profiles[i], taken));
    return options;
}

/* The placements that are blocked although enough slots are free, weighted by their size. */
static int fragmentation(const struct model *model, uint32_t taken)
{
    int free_slots = model->slots - bit_count(taken & ((1U << model->slots) - 1));
    int sum = 0;
    for (int i = 0; i < model->profile_count; i++) {
        const struct profile *profile = &model->profiles[i];
        if (!profile->scarce && profile->size <= free_slots)
            sum +=
                profile->size * bit_count(profile->starts & ~profile_free_starts(profile, taken));
    }
    return sum;
}

/* On an empty A100 this orders the slots 6, 4, 5, 0, 1, 2, 3: the awkward corners go first. */
static int taste_for(const struct profile *profile, int slot)
{
    const struct model *model = profile->model;
    return -options_around(model, profile_footprint(profile, slot)) * SLOT_LIMIT + slot;
}

static struct choice judge(enum policy policy, const struct profile *profile, int slot,
                           uint32_t taken, struct outlook *outlook)
{
    const struct model *model = profile->model;
    uint32_t footprint = profile_footprint(profile, slot);
    struct choice choice = {.slot = slot, .taste = slot};

    switch (policy) {
    case POLICY_MIGBOOK:
        choice.rank = (int)(profile->locking_starts >> slot & 1);
        choice.cost = outlook_loss(outlook, footprint);
        choice.taste = -slot;
        break;
    case POLICY_POOREST_BLOCK:
        choice.rank = profile_block(profile, slot)->options;
        choice.cost = outlook_loss(outlook, footprint);
        break;
    case POLICY_BEST_FIT:
        choice.cost = -bit_count(taken & ALL_SLOTS);
        choice.taste = taste_for(profile, slot);
        break;
    case POLICY_DRIVER_ORDER:
        choice.taste = -options_around(model, taken | footprint) * SLOT_LIMIT + slot;
        break;
    case POLICY_LEAST_FRAGMENTATION:
        choice.cost = fragmentation(model, taken | footprint) - fragmentation(model, taken);
        break;
    default:
        break;
    }
    return choice;
}

static int compare_choices(const struct choice *a, const struct choice *b)
{
    if (a->slot == ANYWHERE || b->slot == ANYWHERE)
        return (a->slot == ANYWHERE) - (b->slot == ANYWHERE);
    if (a->rank != b->rank)
        return a->rank - b->rank;
    return (a->cost > b->cost + TOLERANCE) - (a->cost < b->cost - TOLERANCE);
}

static struct choice best_on_gpu(const struct calendar *calendar, enum policy policy, int gpu,
                                 const struct hold *wish, uint32_t claimed)
{
    struct choice best = {.slot = ANYWHERE};
    uint32_t taken = taken_bits(calendar_use(calendar, gpu, wish->window)) | claimed;
    uint32_t starts = wish_free_starts(wish, taken);
    if (starts == 0)
        return best;

    struct outlook outlook;
    outlook_take(&outlook, calendar, gpu, wish->window, claimed);
    for (; starts != 0; starts &= starts - 1) {
        struct choice choice = judge(policy, wish->profile, lowest_bit(starts), taken, &outlook);
        int order = compare_choices(&choice, &best);
        if (order < 0 || (order == 0 && choice.taste < best.taste))
            best = choice;
    }
    return best;
}

/* What is known of one GPU while a batch is placed. */
struct candidate {
    uint32_t claimed;
    struct choice choice;
    const struct hold *judged_for;
};

static bool same_request(const struct hold *a, const struct hold *b)
{
    return a != NULL && a->profile == b->profile && a->pins.slot == b->pins.slot;
}

static bool is_untouched(const struct calendar *calendar, int gpu,
                         const struct candidate *candidate)
{
    return candidate->claimed == 0 && calendar->gpus.items[gpu].use.count == 2;
}

static int choose_gpu(const struct calendar *calendar, enum policy policy, int node,
                      const struct hold *wish, struct candidate *candidates)
{
    int best = ANYWHERE;
    bool seen_untouched = false;
    for (int gpu = 0; gpu < calendar->gpus.count; gpu++) {
        struct candidate *candidate = &candidates[gpu];
        if ((node != ANYWHERE && calendar->gpus.items[gpu].node != node) ||
            !calendar_offers(calendar, gpu, wish->profile->model, wish->pins))
            continue;

        /* GPUs with nothing on them are all alike, and ties go to the first. */
        bool untouched = is_untouched(calendar, gpu, candidate);
        if (untouched && seen_untouched)
            continue;
        seen_untouched |= untouched;

        if (!same_request(candidate->judged_for, wish)) {
            candidate->choice = best_on_gpu(calendar, policy, gpu, wish, candidate->claimed);
            candidate->judged_for = wish;
        }
        if (candidate->choice.slot != ANYWHERE &&
            (best == ANYWHERE || compare_choices(&candidate->choice, &candidates[best].choice) < 0))
            best = gpu;
    }
    return best;
}

int policy_place(const struct calendar *calendar, enum policy policy, int node, struct hold *wishes,
                 int count, double *cost)
{
    struct candidate *candidates = NEW_ARRAY(struct candidate, calendar->gpus.count);
    int placed = 0;
    *cost = 0;

    for (struct hold *wish = wishes; wish < wishes + count; wish++) {
        wish->gpu = choose_gpu(calendar, policy, node, wish, candidates);
        if (wish->gpu == ANYWHERE)
            continue;

        struct candidate *chosen = &candidates[wish->gpu];
        wish->slot = chosen->choice.slot;
        chosen->claimed |= profile_footprint(wish->profile, wish->slot);
        chosen->judged_for = NULL;
        *cost += chosen->choice.rank * (double)FOREVER + chosen->choice.cost;
        placed++;
    }
    free(candidates);
    return placed;
}
