/* The part of a batch that serves the most slices: branch and bound over how many of each profile
 * to take, against the arithmetic of supply.h. */
#include "placement/batch.h"

/* About ten milliseconds, and nearly always enough for a proof on a hundred GPUs. */
#define TEST_LIMIT 100000

struct branching {
    const struct model *model;
    const struct demand *wanted;
    const struct supply *supplies; /* A choice must fit each of them. */
    int supply_count;
    struct allowance allowance;
    int64_t tests_left;

    struct demand choice;
    struct demand best;
    int64_t best_slices;
};

static bool choice_fits(struct branching *search)
{
    if (!demand_is_allowed(&search->choice, search->model, search->allowance))
        return false;

    for (int i = 0; i < search->supply_count; i++) {
        search->tests_left--;
        if (!supply_suffices(&search->supplies[i], search->model, &search->choice))
            return false;
    }
    return true;
}

/* The most instances of a profile that can be added to the choice. */
static int most_that_fit(struct branching *search, int profile)
{
    int low = 0;
    int high = search->wanted->counts[profile];
    while (low < high) {
        int middle = (low + high + 1) / 2;
        search->choice.counts[profile] = middle;
        if (choice_fits(search))
            low = middle;
        else
            high = middle - 1;
    }
    search->choice.counts[profile] = 0;
    return low;
}

/* The slices that the profiles up to `last` could add in `slots`, if they could be cut to fit:
 * first those with a slice for every slot, then the others at the best rate among them. */
static int64_t slices_for_slots(const struct branching *search, int last, int64_t slots)
{
    int64_t dense_slots = 0;
    int64_t sparse_slices = 0;
    double sparse_rate = 0;
    for (int i = 0; i <= last; i++) {
        const struct profile *profile = &search->model->profiles[i];
        int64_t count = search->wanted->counts[i];
        if (count > 0 && profile->slices == profile->size) {
            dense_slots += count * profile->size;
        } else if (count > 0) {
            sparse_slices += count * profile->slices;
            sparse_rate = MAXIMUM(sparse_rate, (double)profile->slices / profile->size);
        }
    }

    dense_slots = sparse_rate > 1 ? dense_slots : MINIMUM(dense_slots, slots);
    int64_t sparse_slots = sparse_rate > 1 ? slots : slots - dense_slots;
    return dense_slots +
           MINIMUM(sparse_slices, (int64_t)((double)sparse_slots * sparse_rate + 1e-6));
}

/* The most that the choice can reach with the profiles up to `last` still to be decided. */
static int64_t upper_bound(const struct branching *search, int last)
{
    const struct model *model = search->model;
    int64_t slices = demand_slices(&search->choice, model);
    int64_t slots = search->supplies[0].slots;
    for (int i = last + 1; i < model->profile_count; i++)
        slots -= (int64_t)search->choice.counts[i] * model->profiles[i].size;

    int64_t ceiling = MINIMUM(search->allowance.slices, search->supplies[0].slices);
    return MINIMUM(ceiling, slices + slices_for_slots(search, last, slots));
}

/* The next profile from `profile` down of which any are wanted, or -1. */
static int next_wanted(const struct branching *search, int profile)
{
    while (profile >= 0 && search->wanted->counts[profile] == 0)
        profile--;
    return profile;
}

/* Large profiles are decided first, and more before fewer, so the first answer is the greedy one.
 */
static void branch(struct branching *search, int profile)
{
    if (upper_bound(search, profile) <= search->best_slices)
        return;
    if (profile < 0) {
        search->best = search->choice;
        search->best_slices = demand_slices(&search->choice, search->model);
        return;
    }

    int next = next_wanted(search, profile - 1);
    int most = most_that_fit(search, profile);
    int fewest = next < 0 ? most : 0;
    for (int count = most; count >= fewest && (count == most || search->tests_left > 0); count--) {
        search->choice.counts[profile] = count;
        search->tests_left--;
        branch(search, next);
    }
    search->choice.counts[profile] = 0;
}

static struct demand best_within(struct batch *batch, const struct demand *wanted,
                                 const struct supply *supplies, int count)
{
    struct branching search = {
        .model = batch->model,
        .wanted = wanted,
        .supplies = supplies,
        .supply_count = count,
        .allowance = batch->allowance,
        .tests_left = TEST_LIMIT,
    };
    branch(&search, next_wanted(&search, batch->model->profile_count - 1));
    batch->exact &= search.tests_left > 0;
    return search.best;
}

/* Adds one instance at a time, largest first, for as long as promises make way. */
static void fill_up(struct batch *batch, const struct demand *wanted, struct demand *choice)
{
    for (int i = batch->model->profile_count - 1; i >= 0; i--) {
        while (choice->counts[i] < wanted->counts[i]) {
            choice->counts[i]++;
            if (!batch_fits(batch, choice)) {
                choice->counts[i]--;
                break;
            }
        }
    }
}

void batch_place_best(struct batch *batch, const struct demand *wanted)
{
    const struct model *model = batch->model;
    struct demand ideal = best_within(batch, wanted, batch->bounds.items, batch->bounds.count);
    bool proved = batch->exact;
    if (batch_place(batch, &ideal))
        return;

    struct demand modest = {0};
    if (model->nests)
        modest = best_within(batch, wanted, &batch->untouched, 1);
    fill_up(batch, wanted, &modest);

    bool placed = batch_place(batch, &modest);
    INVARIANT(placed);
    batch->exact = proved && demand_slices(&modest, model) == demand_slices(&ideal, model);
}
