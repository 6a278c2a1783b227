#include "placement/scout.h"

static int by_node(const void *left, const void *right)
{
    const struct scout_lane *a = left;
    const struct scout_lane *b = right;
    return a->node - b->node;
}

void scout_open(struct scout *scout, const struct calendar *calendar, const struct hold *wish,
                int count, int64_t latest)
{
    *scout = (struct scout){
        .calendar = calendar,
        .profile = wish->profile,
        .duration = window_length(wish->window),
        .latest = latest,
        .count = count,
    };

    for (int gpu = 0; gpu < calendar->gpus.count; gpu++) {
        if (!calendar_offers(calendar, gpu, wish->profile->model, wish->pins))
            continue;

        struct scout_lane lane = {.gpu = gpu, .node = calendar->gpus.items[gpu].node};
        lane.next = -FOREVER;
        for (uint32_t starts = wish_free_starts(wish, 0); starts != 0; starts &= ~lane.starts) {
            lane.starts = wish->profile->scarce ? starts : 1U << lowest_bit(starts);
            VECTOR_PUSH(&scout->lanes, lane);
        }
    }
    VECTOR_SORT(&scout->lanes, by_node);
}

void scout_close(struct scout *scout)
{
    VECTOR_FREE(&scout->lanes);
}

static int64_t first_gap(struct scout *scout, int gpu, uint32_t footprint, int64_t start)
{
    const struct step *step = timeline_at(&scout->calendar->gpus.items[gpu].use, start);
    for (; start <= scout->latest && step->start < start + scout->duration; step++) {
        if ((taken_bits(step->value) & footprint) != 0)
            start = step[1].start;
        scout->work++;
    }
    return start <= scout->latest ? start : FOREVER;
}

static void catch_up(struct scout *scout, struct scout_lane *lane, int64_t from)
{
    if (lane->next >= from)
        return;

    lane->next = FOREVER;
    for (uint32_t starts = lane->starts; starts != 0; starts &= starts - 1) {
        uint32_t footprint = profile_footprint(scout->profile, lowest_bit(starts));
        int64_t start = first_gap(scout, lane->gpu, footprint, from);
        lane->next = MINIMUM(lane->next, start);
    }
}

/* No node can be ready before `count` of its lanes are. */
static int64_t earliest_possible(struct scout *scout, int64_t from, int64_t *soonest)
{
    int64_t best = FOREVER;
    int known = 0;
    for (int i = 0; i < scout->lanes.count && best > from; i++) {
        struct scout_lane *lane = &scout->lanes.items[i];
        if (i > 0 && lane[-1].node != lane->node)
            known = 0;
        catch_up(scout, lane, from);
        scout->work++;

        int at = known;
        for (; at > 0 && soonest[at - 1] > lane->next; at--)
            soonest[at] = soonest[at - 1];
        soonest[at] = lane->next;
        known = MINIMUM(known + 1, scout->count);
        if (known == scout->count)
            best = MINIMUM(best, soonest[known - 1]);
    }
    return best;
}

int64_t scout_next(struct scout *scout, int64_t from)
{
    int64_t *soonest = NEW_ARRAY(int64_t, scout->count + 1);
    int64_t start = earliest_possible(scout, from, soonest);
    while (start != from && start != FOREVER) {
        from = start;
        start = earliest_possible(scout, from, soonest);
    }
    free(soonest);
    return start;
}

int64_t calendar_next_relief(const struct calendar *calendar, const struct model *model,
                             int64_t time)
{
    int64_t relief = FOREVER;
    for (int gpu = 0; gpu < calendar->gpus.count; gpu++) {
        if (!calendar_offers(calendar, gpu, model, NO_PINS))
            continue;
        const struct step *step = timeline_at(&calendar->gpus.items[gpu].use, time);
        for (; step[1].start < relief; step++)
            if ((step->value & ~step[1].value) != 0)
                relief = step[1].start;
    }
    return relief;
}
