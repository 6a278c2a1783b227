#include "placement/worth.h"

enum {
    /* T, in mean durations of what the calendar holds. */
    TYPICAL_DURATIONS = 2,
    /* A slot that stays free for this many steps counts as free to the horizon. */
    LOOK_LIMIT = 48,
};

#define HORIZON (1024 * DAY)

/* A measured figure: twice as much loses most of the gain. */
#define CORNER_WEIGHT 0.5

static void record(int64_t *times, uint32_t slots, int64_t time)
{
    for (; slots != 0; slots &= slots - 1)
        times[lowest_bit(slots)] = time;
}

static void look_back(struct outlook *outlook, uint32_t open, int64_t now)
{
    int64_t edge = outlook->window.start;
    const struct step *step = outlook->first - (outlook->first->start == edge);
    for (int looked = 0; open != 0 && edge > now && looked < LOOK_LIMIT; looked++) {
        record(outlook->free_since, open & taken_bits(step->value), edge);
        open &= ~taken_bits(step->value);
        edge = step->start;
        step -= edge > now;
    }
    record(outlook->free_since, open, MINIMUM(now, outlook->window.start));
}

static void look_ahead(struct outlook *outlook, uint32_t open)
{
    int64_t edge = outlook->window.end;
    const struct step *step = outlook->end - (outlook->end->start > edge);
    for (int looked = 0; open != 0 && edge < FOREVER && looked < LOOK_LIMIT; looked++) {
        record(outlook->free_until, open & taken_bits(step->value), edge);
        open &= ~taken_bits(step->value);
        edge = (++step)->start;
    }
    record(outlook->free_until, open, outlook->window.end + HORIZON);
}

static void look_around(struct outlook *outlook)
{
    const struct calendar *calendar = outlook->calendar;
    outlook->typical = TYPICAL_DURATIONS *
                       (double)(calendar->held_seconds + window_length(outlook->window)) /
                       (double)(calendar->hold_count + 1);

    uint32_t slots = (1U << outlook->model->slots) - 1;
    look_back(outlook, slots, calendar->now);
    look_ahead(outlook, slots);
}

void outlook_begin(struct outlook *outlook, const struct calendar *calendar, int gpu,
                   struct window window, uint32_t claimed)
{
    const struct gpu_calendar *entry = &calendar->gpus.items[gpu];
    const struct step *step = timeline_at(&entry->use, window.start);
    outlook->first = step;

    int64_t use = 0;
    for (; step->start < window.end; step++)
        use |= step->value;

    outlook->calendar = calendar;
    outlook->model = entry->model;
    outlook->window = window;
    outlook->end = step;
    outlook->claimed = claimed;
    outlook->taken = taken_bits(use) | claimed;
    outlook->known = 0;
}

static double worth(const struct outlook *outlook, int64_t start, int64_t end)
{
    double length = (double)(end - start);
    return length * length / (length + outlook->typical);
}

/* The worth of the block's free stretches between `around.start` and `around.end`. */
static double worth_as_it_is(const struct outlook *outlook, uint32_t slots, struct window around)
{
    struct window window = outlook->window;
    int64_t since = around.start;
    double sum = 0;
    if ((outlook->taken & slots) != 0) {
        for (const struct step *step = outlook->first; step < outlook->end; step++) {
            if ((taken_bits(step->value) & slots) == 0)
                continue;
            int64_t until = MAXIMUM(step->start, window.start);
            sum += until > since ? worth(outlook, since, until) : 0;
            since = MINIMUM(step[1].start, window.end);
        }
    }
    return sum + worth(outlook, since, around.end);
}

/* A corner is where a small instance is least in the way, unless people book what fills it. */
static double weight_of(const struct calendar *calendar, const struct block *block)
{
    bool wanted = block->corner && calendar->corner_demand > 0;
    return block->weight + (wanted ? CORNER_WEIGHT : 0);
}

static double block_loss(const struct outlook *outlook, const struct block *block)
{
    if ((outlook->claimed & block->slots) != 0)
        return 0;

    struct window around = {-FOREVER, FOREVER};
    for (int slot = block->start; slot < block->start + block->size; slot++) {
        around.start = MAXIMUM(around.start, outlook->free_since[slot]);
        around.end = MINIMUM(around.end, outlook->free_until[slot]);
    }

    double left_over = worth(outlook, around.start, outlook->window.start) +
                       worth(outlook, outlook->window.end, around.end);
    double loss = worth_as_it_is(outlook, block->slots, around) - left_over;
    return weight_of(outlook->calendar, block) * loss;
}

double outlook_loss(struct outlook *outlook, uint32_t slots)
{
    const struct model *model = outlook->model;
    if (outlook->known == 0)
        look_around(outlook);

    double loss = 0;
    for (int i = 0; i < model->block_count; i++) {
        if ((model->blocks[i].slots & slots) == 0)
            continue;
        if ((outlook->known >> i & 1) == 0)
            outlook->block_loss[i] = block_loss(outlook, &model->blocks[i]);
        outlook->known |= UINT64_C(1) << i;
        loss += outlook->block_loss[i];
    }
    return loss;
}
