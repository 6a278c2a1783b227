#include "placement/place.h"

#include "placement/supply.h"

enum {
    DECISION_WORK = 60000,
    DECISION_WORK_PER_GPU = 2500,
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

static bool place_freely(const struct calendar *calendar, enum policy policy, struct hold *wishes,
                         int count)
{
    double cost = 0;
    if (count == 1 || wishes->pins.node != ANYWHERE)
        return policy_place(calendar, policy, ANYWHERE, wishes, count, &cost) == count;

    int best = ANYWHERE;
    double least = 0;
    for (int node = 0; node < calendar->node_count; node++) {
        if (policy_place(calendar, policy, node, wishes, count, &cost) < count)
            continue;
        if (best == ANYWHERE || cost < least || (cost == least && wishes->gpu < best)) {
            best = wishes->gpu;
            least = cost;
        }
    }
    return best != ANYWHERE && policy_place(calendar, policy, calendar->gpus.items[best].node,
                                            wishes, count, &cost) == count;
}

/* Whether some node would have room if every promise were gone. */
static bool only_promises_are_in_the_way(const struct calendar *calendar, const struct hold *wishes,
                                         int count)
{
    int *room = NEW_ARRAY(int, calendar->node_count);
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

/* Even if promises could change places from one instant to the next, there must be room. */
static bool fits_at_every_instant(const struct calendar *calendar, const struct hold *wish,
                                  int count, struct budget *budget)
{
    const struct model *model = wish->profile->model;
    if (!model->nests)
        return true;

    struct demand demand = {0};
    demand.counts[wish->profile->index] = count;
    struct supplies supplies = {0};
    supply_survey(calendar, model, NO_PINS, wish->window, budget, &supplies);

    bool fits = true;
    for (int i = 0; i < supplies.count && fits; i++)
        fits = supply_suffices(&supplies.items[i], model, &demand);
    VECTOR_FREE(&supplies);
    return fits;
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
           fits_at_every_instant(calendar, wishes, count, budget) &&
           place_by_moving(calendar, wishes, count, budget, moves);
}
