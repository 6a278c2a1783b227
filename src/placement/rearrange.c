#include "placement/rearrange.h"

#include <limits.h>
#include <string.h>

#include "base/random.h"

/* The costs that steer the search. Those that are per slot scale with the piece's size. */
enum {
    FIRST_WEIGHT_PER_SLOT = 8,
    WEIGHT_GAIN_PER_SLOT = 4,
    RETRY_PENALTY_PER_SLOT = 24,
    AWAY_PENALTY = 1,
    WASTE_PENALTY = 4,
};

enum {
    WORK_PER_STEP = 12,
    WORK_PER_LOOKUP = 8,
    WORK_PER_GPU_VISIT = 32,
};

/* A wish or a promise that the search has met. */
struct piece {
    const struct hold *hold; /* For a promise, its place there is its home. */
    int gpu;                 /* ANYWHERE while it waits for a place. */
    int slot;
    int size;
    int weight;
    bool scarce;
    bool must_move;

    /* Ranges of the search's arrays, filled when it first needs a place. */
    bool explored;
    int first_rival;
    int rival_count;
    int first_spot;
    int spot_count;
};

/* A place that a piece could have, if the promises there were gone. */
struct spot {
    int gpu;
    int slot;
    int penalty;
};

struct search {
    const struct calendar *calendar;
    struct budget *budget;
    int wish_count;
    uint64_t random;
    VECTOR(struct piece) pieces; /* The wishes come first. */
    VECTOR(int) rivals;          /* Pieces whose windows overlap. Windows never change. */
    VECTOR(struct spot) spots;
    VECTOR(int) waiting;
    struct hold_list found;
    int *piece_of_hold; /* A hash table of piece numbers, plus one. */
    int table_size;
    int (*in_the_way)[SLOT_LIMIT]; /* By GPU and start. */
};

static int *table_entry(const struct search *search, const struct hold *hold)
{
    uint64_t mask = (uint64_t)search->table_size - 1;
    for (uint64_t at = (uintptr_t)hold * UINT64_C(0x9E3779B97F4A7C15) >> 32;; at++) {
        int *entry = &search->piece_of_hold[at & mask];
        if (*entry == 0 || search->pieces.items[*entry - 1].hold == hold)
            return entry;
    }
}

static int piece_for(struct search *search, const struct hold *hold)
{
    if (2 * search->pieces.count >= search->table_size) {
        free(search->piece_of_hold);
        search->table_size = MAXIMUM(256, 4 * search->table_size);
        search->piece_of_hold = NEW_ARRAY(int, search->table_size);
        for (int i = 0; i < search->pieces.count; i++)
            *table_entry(search, search->pieces.items[i].hold) = i + 1;
    }

    int *entry = table_entry(search, hold);
    if (*entry == 0) {
        VECTOR_PUSH(&search->pieces,
                    (struct piece){.hold = hold,
                                   .gpu = hold->gpu,
                                   .slot = hold->slot,
                                   .size = hold->profile->size,
                                   .scarce = hold->profile->scarce,
                                   .weight = FIRST_WEIGHT_PER_SLOT * hold->profile->size});
        *entry = search->pieces.count;
    }
    return *entry - 1;
}

static void list_spots(struct search *search, int number, int gpu)
{
    const struct hold *hold = search->pieces.items[number].hold;
    bool promise = number >= search->wish_count;
    struct pins pins = promise ? calendar_binding_pins(search->calendar, hold) : hold->pins;
    if (!calendar_offers(search->calendar, gpu, hold->profile->model, pins))
        return;

    int64_t use = calendar_use(search->calendar, gpu, hold->window);
    for (uint32_t starts = wish_free_starts(hold, blocked_bits(use)); starts != 0;
         starts &= starts - 1) {
        struct spot spot = {.gpu = gpu, .slot = lowest_bit(starts)};
        bool home = promise && spot.gpu == hold->gpu && spot.slot == hold->slot;
        bool wasteful = (hold->profile->wasteful_starts >> spot.slot & 1) != 0;
        spot.penalty = (home ? 0 : AWAY_PENALTY) + (wasteful ? WASTE_PENALTY : 0);
        VECTOR_PUSH(&search->spots, spot);
    }
}

static void explore(struct search *search, int number)
{
    const struct calendar *calendar = search->calendar;
    const struct hold *hold = search->pieces.items[number].hold;
    int first_rival = search->rivals.count;
    int first_spot = search->spots.count;

    search->found.count = 0;
    for (int i = 0; i < search->wish_count; i++)
        if (window_overlaps(search->pieces.items[i].hold->window, hold->window))
            VECTOR_PUSH(&search->found, search->pieces.items[i].hold);
    for (int gpu = 0; gpu < calendar->gpus.count; gpu++) {
        if (calendar_offers(calendar, gpu, hold->profile->model, NO_PINS)) {
            calendar_holds(calendar, gpu, hold->window, &search->found);
            list_spots(search, number, gpu);
        }
    }
    FOR_EACH (rival, &search->found) {
        if (*rival == hold || (*rival)->fixed)
            continue;
        int other = piece_for(search, *rival);
        VECTOR_PUSH(&search->rivals, other);
    }
    budget_spend(search->budget, (int64_t)WORK_PER_LOOKUP * search->found.count +
                                     (int64_t)WORK_PER_GPU_VISIT * calendar->gpus.count);

    struct piece *piece = &search->pieces.items[number];
    piece->explored = true;
    piece->first_rival = first_rival;
    piece->rival_count = search->rivals.count - first_rival;
    piece->first_spot = first_spot;
    piece->spot_count = search->spots.count - first_spot;
}

static struct piece *rival_of(const struct search *search, const struct piece *piece, int index)
{
    return &search->pieces.items[search->rivals.items[piece->first_rival + index]];
}

/* The starts on one GPU at which `piece` would collide with `rival` lying at `slot`. */
static uint32_t colliding_starts(const struct piece *piece, const struct piece *rival, int slot)
{
    uint32_t starts = piece->hold->profile->starts;
    if (piece->scarce && rival->scarce)
        return starts;
    uint64_t span = (UINT64_C(1) << (rival->size + piece->size - 1)) - 1;
    return starts & (uint32_t)(span << slot >> (piece->size - 1));
}

static bool are_siblings(const struct piece *a, const struct piece *b)
{
    return a->hold->owner != 0 && a->hold->owner == b->hold->owner;
}

static int node_of(const struct search *search, int gpu)
{
    return search->calendar->gpus.items[gpu].node;
}

/* Whether `rival` could not lie at `gpu` and `slot` while `piece` lies where it does. */
static bool clashes(const struct search *search, const struct piece *piece,
                    const struct piece *rival, int gpu, int slot)
{
    if (gpu == piece->gpu)
        return (colliding_starts(piece, rival, slot) >> piece->slot & 1) != 0;
    return gpu != ANYWHERE && are_siblings(piece, rival) &&
           node_of(search, gpu) != node_of(search, piece->gpu);
}

/* The spot with the least weight in its way. Ties are broken by chance. */
static struct spot *cheapest_spot(struct search *search, const struct piece *piece)
{
    int sibling_node = ANYWHERE;
    int sibling_weight = 0;
    memset(search->in_the_way, 0,
           (size_t)search->calendar->gpus.count * sizeof *search->in_the_way);
    for (int i = 0; i < piece->rival_count; i++) {
        const struct piece *rival = rival_of(search, piece, i);
        if (rival->gpu == ANYWHERE)
            continue;
        for (uint32_t starts = colliding_starts(piece, rival, rival->slot); starts != 0;
             starts &= starts - 1)
            search->in_the_way[rival->gpu][lowest_bit(starts)] += rival->weight;
        if (are_siblings(piece, rival)) {
            sibling_node = node_of(search, rival->gpu);
            sibling_weight += rival->weight;
        }
    }

    struct spot *best = NULL;
    int least = INT_MAX;
    int ties = 0;
    for (int i = 0; i < piece->spot_count; i++) {
        struct spot *spot = &search->spots.items[piece->first_spot + i];
        int cost = search->in_the_way[spot->gpu][spot->slot];
        if (sibling_weight > 0 && node_of(search, spot->gpu) != sibling_node)
            cost += sibling_weight;
        cost += spot->penalty;

        if (cost < least) {
            least = cost;
            ties = 0;
        }
        if (cost == least && random_below(&search->random, ++ties) == 0)
            best = spot;
    }
    return best;
}

static int64_t area_of(const struct search *search, int number)
{
    const struct piece *piece = &search->pieces.items[number];
    return piece->size * window_length(piece->hold->window);
}

static int take_largest_waiting(struct search *search)
{
    int *waiting = search->waiting.items;
    int best = 0;
    for (int i = 1; i < search->waiting.count; i++)
        if (area_of(search, waiting[i]) > area_of(search, waiting[best]))
            best = i;

    int number = waiting[best];
    waiting[best] = waiting[--search->waiting.count];
    return number;
}

/* Returns false if the piece has nowhere to go at all. */
static bool step(struct search *search)
{
    int number = take_largest_waiting(search);
    if (!search->pieces.items[number].explored)
        explore(search, number);

    struct piece *piece = &search->pieces.items[number];
    struct spot *spot = cheapest_spot(search, piece);
    budget_spend(search->budget, WORK_PER_STEP + search->waiting.count + 2 * piece->rival_count +
                                     piece->spot_count);
    if (spot == NULL)
        return false;

    piece->gpu = spot->gpu;
    piece->slot = spot->slot;
    int waiting_before = search->waiting.count;
    for (int i = 0; i < piece->rival_count; i++) {
        struct piece *rival = rival_of(search, piece, i);
        if (clashes(search, piece, rival, rival->gpu, rival->slot)) {
            rival->gpu = ANYWHERE;
            VECTOR_PUSH(&search->waiting, (int)(rival - search->pieces.items));
        }
    }

    /* Without the penalty, two pieces can trade one place for ever. */
    if (search->waiting.count > waiting_before) {
        piece->weight += WEIGHT_GAIN_PER_SLOT * piece->size;
        spot->penalty += RETRY_PENALTY_PER_SLOT * piece->size;
    }
    return true;
}

/* Only what the wishes push from its home has to move, and what that pushes in turn. All the
 * rest can go home together, because their homes never clashed. */
static void collect_moves(struct search *search, struct moves *moves)
{
    for (int i = 0; i < search->wish_count; i++) {
        search->pieces.items[i].must_move = true;
        VECTOR_PUSH(&search->waiting, i);
    }

    for (int next = 0; next < search->waiting.count; next++) {
        /* A wish that kept its first place has no rivals listed, and lies where nothing was. */
        const struct piece *piece = &search->pieces.items[search->waiting.items[next]];
        for (int i = 0; i < piece->rival_count; i++) {
            struct piece *rival = rival_of(search, piece, i);
            const struct hold *home = rival->hold;
            if (rival->must_move || !clashes(search, piece, rival, home->gpu, home->slot))
                continue;
            rival->must_move = true;
            VECTOR_PUSH(&search->waiting, (int)(rival - search->pieces.items));
            VECTOR_PUSH(moves, (struct move){home->owner, home->position, rival->gpu, rival->slot});
        }
    }
}

bool rearrange(const struct calendar *calendar, struct hold *wishes, int count,
               struct budget *budget, struct moves *moves)
{
    struct search search = {.calendar = calendar, .budget = budget, .wish_count = count};
    search.in_the_way = allocate((size_t)calendar->gpus.count, sizeof *search.in_the_way);
    for (int i = 0; i < count; i++) {
        piece_for(&search, &wishes[i]);
        if (wishes[i].gpu == ANYWHERE)
            VECTOR_PUSH(&search.waiting, i);
    }

    bool possible = true;
    while (possible && search.waiting.count > 0)
        possible = !budget_is_spent(budget) && step(&search);

    if (possible) {
        collect_moves(&search, moves);
        for (int i = 0; i < count; i++) {
            wishes[i].gpu = search.pieces.items[i].gpu;
            wishes[i].slot = search.pieces.items[i].slot;
        }
    }

    VECTOR_FREE(&search.pieces);
    VECTOR_FREE(&search.rivals);
    VECTOR_FREE(&search.spots);
    VECTOR_FREE(&search.waiting);
    VECTOR_FREE(&search.found);
    free(search.piece_of_hold);
    free(search.in_the_way);
    return possible;
}
