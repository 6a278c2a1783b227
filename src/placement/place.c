#include "placement/place.h"

#include "placement/supply.h"

enum {
    DECISION_WORK = 60000,
    DECISION_WORK_PER_GPU = 4500,
    DECISION_GPU_LIMIT = 128,
    DECISIONS_PER_REQUEST = 3,
    WORK_PER_GPU_LOOK = 16,
};

int64_t place_decision_work(const struct calendar *calendar)
{
    return DECISION_WORK +
           (int64_t)DECISION_WORK_PER_GPU * MINIMUM(calendar->gpus.count, DECISION_GPU_LIMIT);
}

struct budget place_request_budget(const struct calendar *calendar)
{
    return (struct budget){DECISIONS_PER_REQUEST * place_decision_work(calendar)};
}

static bool is_better(struct placing a, struct placing b)
{
    return a.rank != b.rank ? a.rank < b.rank : a.cost < b.cost;
}

/* Nodes are tried in the order of their GPUs, since their own numbers may differ after a restart.
 * The shortlist grows for as long as every node on it would have a profile locked out. */
static int choose_node(const struct calendar *calendar, enum policy policy, struct hold *wishes,
                       int count)
{
    bool *tried = NEW_ARRAY(bool, calendar->nodes.count);
    struct placing best = {0};
    int chosen = ANYWHERE;
    int shortlisted = 0;

    for (int gpu = 0; gpu < calendar->gpus.count; gpu++) {
        int node = calendar->gpus.items[gpu].node;
        if (tried[node] || !calendar_offers(calendar, gpu, wishes->profile->model, wishes->pins))
            continue;
        tried[node] = true;

        struct placing placing = policy_place(calendar, policy, node, wishes, count);
        if (placing.placed < count)
            continue;
        if (chosen == ANYWHERE || is_better(placing, best)) {
            chosen = node;
            best = placing;
        }
        if (++shortlisted >= SHORTLIST_LENGTH && best.rank == 0)
            break;
    }
    free(tried);
    return chosen;
}

static bool place_freely(const struct calendar *calendar, enum policy policy, struct hold *wishes,
                         int count)
{
    if (count == 1 || wishes->pins.node != ANYWHERE)
        return policy_place(calendar, policy, ANYWHERE, wishes, count).placed == count;

    int node = choose_node(calendar, policy, wishes, count);
    return node != ANYWHERE && policy_place(calendar, policy, node, wishes, count).placed == count;
}

/* Whether some node would have room if every promise were gone. */
static bool only_promises_are_in_the_way(const struct calendar *calendar, const struct hold *wishes,
                                         int count)
{
    int *room = NEW_ARRAY(int, calendar->nodes.count);
    bool enough = false;
    for (int gpu = 0; gpu < calendar->gpus.count && !enough; gpu++) {
        uint32_t blocked = 0;
        bool looked = false;
        for (const struct hold *wish = wishes; wish < wishes + count; wish++) {
            if (!calendar_offers(calendar, gpu, wish->profile->model, wish->pins))
                continue;
            if (!looked)
                blocked = blocked_bits(calendar_use(calendar, gpu, wish->window));
            looked = true;

            uint32_t starts = wish_free_starts(wish, blocked);
            if (starts != 0) {
                blocked |= profile_footprint(wish->profile, lowest_bit(starts));
                enough |= ++room[calendar->gpus.items[gpu].node] >= count;
            }
        }
    }
    free(room);
    return enough;
}

bool place_by_moving(const struct calendar *calendar, struct hold *wishes, int count,
                     struct budget *budget, struct moves *moves)
{
    struct budget decision = budget_lend(budget, place_decision_work(calendar));
    bool found = rearrange(calendar, wishes, count, &decision, moves);
    budget_take_back(budget, &decision);
    return found;
}

bool place(const struct calendar *calendar, enum policy policy, struct hold *wishes, int count,
           struct budget *budget, struct moves *moves)
{
    if (place_freely(calendar, policy, wishes, count))
        return true;
    if (policy != POLICY_MIGBOOK || budget_is_spent(budget))
        return false;

    for (int i = 0; i < count; i++)
        wishes[i].gpu = ANYWHERE;
    budget_spend(budget, (int64_t)WORK_PER_GPU_LOOK * calendar->gpus.count);
    return only_promises_are_in_the_way(calendar, wishes, count) &&
           supply_fits_throughout(calendar, wishes, count, budget) &&
           place_by_moving(calendar, wishes, count, budget, moves);
}
