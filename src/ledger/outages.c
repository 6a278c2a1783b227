#include "ledger/outages.h"

#include "ledger/change.h"
#include "ledger/lifecycle.h"

void impact_free(struct impact *impact)
{
    VECTOR_FREE(&impact->evicted);
    VECTOR_FREE(&impact->cut_short);
}

bool outages_are_evicting(const struct ledger *ledger)
{
    return ledger->settling.phase == SETTLE_EVICTED;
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

void outages_hit_holders(struct ledger *ledger, int gpu, struct window window,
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
    FOR_EACH (outage, ledger_outages(ledger, gpu))
        if (outage->kind == kind)
            return outage;
    return NULL;
}

static bool lift(struct ledger *ledger, int gpu, enum outage_kind kind)
{
    const struct outage *outage = find_outage(ledger, gpu, kind);
    if (outage != NULL)
        closures_lift(ledger, outage);
    return outage != NULL;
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
    closures_add(
        ledger, (struct outage){.kind = kind, .gpu = gpu->id, .slots = WHOLE_GPU, .window = window},
        reason);
    change_announce(ledger, down ? "gpu_down" : "gpu_drained",
                    (struct subject){.gpu = gpu, .reason = reason}, "%s", gpu->name);

    outages_hit_holders(ledger, gpu->id, window, down ? END_GPU_DOWN : END_NONE, impact);
    ledger->change.leaves_evicted = true;
    return true;
}

void outages_resume(struct ledger *ledger, const struct gpu *gpu)
{
    if (!lift(ledger, gpu->id, OUTAGE_DOWN) && !lift(ledger, gpu->id, OUTAGE_DRAINED))
        return;

    change_announce(ledger, "gpu_resumed", (struct subject){.gpu = gpu}, "%s", gpu->name);
    ledger->change.frees_room = true;
}

void outages_lift_all(struct ledger *ledger, const struct gpu *gpu)
{
    const struct outages *outages = ledger_outages(ledger, gpu->id);
    for (int i = outages->count - 1; i >= 0; i--)
        if (outages->items[i].window.end > ledger->now)
            closures_lift(ledger, &outages->items[i]);
}
