#include "ledger/outages.h"

#include "ledger/change.h"
#include "ledger/lifecycle.h"
#include "ledger/relocate.h"

#define EVERYTHING (ALL_SLOTS | SCARCE_BIT)

void impact_free(struct impact *impact)
{
    VECTOR_FREE(&impact->evicted);
    VECTOR_FREE(&impact->cut_short);
}

bool outages_are_evicting(const struct ledger *ledger)
{
    return ledger->settling.phase == SETTLE_EVICTED;
}

void outages_reload(struct ledger *ledger)
{
    ledger->change.outages_changed = true;
    load_outages(ledger);
}

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void sort_without_repeats(struct ids *ids)
{
    VECTOR_SORT(ids, ascending);
    int kept = 0;
    FOR_EACH (id, ids)
        if (kept == 0 || ids->items[kept - 1] != *id)
            ids->items[kept++] = *id;
    ids->count = kept;
}

void ledger_holders(const struct ledger *ledger, int gpu, struct window window, struct ids *ids)
{
    struct hold_list holds = {0};
    calendar_holds(&ledger->calendar, gpu - 1, window, &holds);
    FOR_EACH (hold, &holds)
        VECTOR_PUSH(ids, (*hold)->owner);
    VECTOR_FREE(&holds);
    sort_without_repeats(ids);
}

const char *outages_gpu_state(const struct outages *outages, int gpu, int64_t time,
                              const char **reason)
{
    static const int gravity[OUTAGE_KIND_COUNT] = {
        [OUTAGE_MAINTENANCE] = 1, [OUTAGE_DRAINED] = 2, [OUTAGE_DOWN] = 3};

    const struct outage *worst = NULL;
    FOR_EACH (outage, outages)
        if (outage->gpu == gpu && window_contains(outage->window, time) &&
            gravity[outage->kind] > (worst != NULL ? gravity[worst->kind] : 0))
            worst = outage;

    *reason = worst != NULL ? worst->reason : NULL;
    return worst != NULL ? outage_kind_names[worst->kind] : "up";
}

/* Scheduled holders are listed. Active ones are listed too, and cut short unless `reason` is none.
 */
static void hit_holders(struct ledger *ledger, int gpu, struct window window,
                        enum end_reason reason, struct impact *impact)
{
    struct ids holders = {0};
    ledger_holders(ledger, gpu, window, &holders);
    FOR_EACH (id, &holders) {
        struct booking *booking = ledger_booking(ledger, *id);
        bool active = booking->record.state == STATE_ACTIVE;
        struct ids *list = active ? &impact->cut_short : &impact->evicted;
        VECTOR_PUSH(list, *id);
        if (active && reason != END_NONE)
            lifecycle_cut_short(ledger, booking, gpu, window.start, reason);
    }
    VECTOR_FREE(&holders);
}

static const struct outage *find_outage(const struct ledger *ledger, int gpu, enum outage_kind kind)
{
    FOR_EACH (outage, &ledger->outages)
        if (outage->gpu == gpu && outage->kind == kind)
            return outage;
    return NULL;
}

static bool lift(struct ledger *ledger, int gpu, enum outage_kind kind)
{
    const struct outage *outage = find_outage(ledger, gpu, kind);
    if (outage != NULL)
        store_lift_outage(ledger->store, outage->id, ledger->now);
    return outage != NULL;
}

static void add_outage(struct ledger *ledger, struct outage outage, const char *reason)
{
    outage.slots = EVERYTHING;
    outage.created = ledger->now;
    outage.reason = text_duplicate(reason);
    store_add_outage(ledger->store, &outage);
    free(outage.reason);
}

bool outages_take_out(struct ledger *ledger, const struct gpu *gpu, enum outage_kind kind,
                      const char *reason, struct impact *impact, struct error *error)
{
    bool down = kind == OUTAGE_DOWN;
    if (find_outage(ledger, gpu->id, kind) != NULL)
        return true;
    if (!down && find_outage(ledger, gpu->id, OUTAGE_DOWN) != NULL)
        return FAIL(error, STATUS_CONFLICT, "%s is down already; resume it first", gpu->name);

    struct window window = {ledger->now, FOREVER};
    lift(ledger, gpu->id, OUTAGE_DRAINED);
    add_outage(ledger, (struct outage){.kind = kind, .gpu = gpu->id, .window = window}, reason);
    outages_reload(ledger);
    change_announce(ledger, down ? "gpu_down" : "gpu_drained",
                    (struct subject){.gpu = gpu, .reason = reason}, "%s", gpu->name);

    hit_holders(ledger, gpu->id, window, down ? END_GPU_DOWN : END_NONE, impact);
    ledger->change.leaves_evicted = true;
    return true;
}

void outages_resume(struct ledger *ledger, const struct gpu *gpu)
{
    if (!lift(ledger, gpu->id, OUTAGE_DOWN) && !lift(ledger, gpu->id, OUTAGE_DRAINED))
        return;

    outages_reload(ledger);
    change_announce(ledger, "gpu_resumed", (struct subject){.gpu = gpu}, "%s", gpu->name);
    ledger->change.frees_room = true;
}

void outages_lift_all(struct ledger *ledger, const struct gpu *gpu)
{
    FOR_EACH (outage, &ledger->outages)
        if (outage->gpu == gpu->id && outage->window.end > ledger->now)
            store_lift_outage(ledger->store, outage->id, ledger->now);
    outages_reload(ledger);
}

static bool is_covered(const struct maintenance_request *request, const struct gpu *gpu)
{
    return !gpu_is_retired(gpu) &&
           (request->gpu != NULL ? request->gpu == gpu : text_equal(request->node, gpu->node));
}

/* Without force, one that would lose its start, even in the line, blocks the window. */
static void evict_now(struct ledger *ledger, bool force, const struct impact *impact,
                      struct ids *blocked_by)
{
    struct budget budget = place_request_budget(&ledger->calendar);
    FOR_EACH (id, &impact->evicted) {
        struct booking *booking = ledger_booking(ledger, *id);
        if (force)
            relocate_if_evicted(ledger, booking, &budget);
        else if (!relocate_keeping_time(ledger, booking, &budget))
            VECTOR_PUSH(blocked_by, *id);
    }
}

static bool refuse_maintenance(struct refusal *refusal)
{
    struct ids *ids = &refusal->blocked_by;
    sort_without_repeats(ids);

    struct buffer list = {0};
    for (int i = 0; i < MINIMUM(ids->count, 10); i++)
        buffer_join(&list, ", ", phrase_format("%lld", (long long)ids->items[i]).text);
    error_set(&refusal->error, STATUS_CONFLICT,
              "the window is blocked by %d reservation%s running or unable to move: %s%s; force "
              "would cut them short or displace them",
              ids->count, ids->count == 1 ? " that is" : "s that are", buffer_text(&list),
              ids->count > 10 ? ", ..." : "");
    buffer_free(&list);
    return false;
}

bool outages_add_maintenance(struct ledger *ledger, const struct maintenance_request *request,
                             struct impact *impact, struct refusal *refusal)
{
    impact->maintenance = store_last_maintenance(ledger->store) + 1;
    struct outage outage = {
        .kind = OUTAGE_MAINTENANCE,
        .window = request->window,
        .maintenance = impact->maintenance,
        .whole_node = request->gpu == NULL,
    };

    FOR_EACH (entry, &ledger->catalog.gpus) {
        const struct gpu *gpu = *entry;
        if (!is_covered(request, gpu))
            continue;
        outage.gpu = gpu->id;
        add_outage(ledger, outage, request->reason);
        change_announce(
            ledger, "maintenance_added",
            (struct subject){.gpu = gpu, .window = request->window, .reason = request->reason},
            "window %lld on %s", (long long)impact->maintenance, gpu->name);
        hit_holders(ledger, gpu->id, request->window, request->force ? END_MAINTENANCE : END_NONE,
                    impact);
    }
    outages_reload(ledger);
    sort_without_repeats(&impact->evicted);
    sort_without_repeats(&impact->cut_short);

    ledger->change.leaves_evicted = true;
    if (!request->force || request->at_once)
        evict_now(ledger, request->force, impact, &refusal->blocked_by);
    for (int i = 0; !request->force && i < impact->cut_short.count; i++)
        VECTOR_PUSH(&refusal->blocked_by, impact->cut_short.items[i]);
    return refusal->blocked_by.count == 0 || refuse_maintenance(refusal);
}

bool outages_cancel_maintenance(struct ledger *ledger, int64_t id, struct error *error)
{
    if (id < 1 || id > store_last_maintenance(ledger->store))
        return FAIL(error, STATUS_NOT_FOUND, "there is no maintenance window %lld", (long long)id);

    FOR_EACH (outage, &ledger->outages) {
        if (outage->maintenance != id || outage->window.end <= ledger->now)
            continue;
        const struct gpu *gpu = catalog_gpu(&ledger->catalog, outage->gpu);
        store_lift_outage(ledger->store, outage->id, ledger->now);
        change_announce(ledger, "maintenance_cancelled", (struct subject){.gpu = gpu},
                        "window %lld on %s", (long long)id, gpu->name);
        ledger->change.frees_room = true;
    }
    outages_reload(ledger);
    return ledger->change.frees_room ||
           FAIL(error, STATUS_CONFLICT, "maintenance window %lld is over or was cancelled",
                (long long)id);
}

void outages_inherit(struct ledger *ledger, const struct gpu *gpu)
{
    struct ids inherited = {0};
    FOR_EACH (outage, &ledger->outages) {
        bool known = false;
        FOR_EACH (id, &inherited)
            known |= *id == outage->maintenance;
        if (known || !outage->whole_node || outage->window.end <= ledger->now ||
            !text_equal(catalog_gpu(&ledger->catalog, outage->gpu)->node, gpu->node))
            continue;

        struct outage copy = *outage;
        copy.gpu = gpu->id;
        copy.window.start = MAXIMUM(copy.window.start, ledger->now);
        add_outage(ledger, copy, outage->reason);
        VECTOR_PUSH(&inherited, outage->maintenance);
    }
    VECTOR_FREE(&inherited);
    outages_reload(ledger);
}
