/* Rebuilding memory from the store. Of the past it reads only this month's usage. */
#include "base/log.h"
#include "ledger/change.h"

void unload_everything(struct ledger *ledger)
{
    FOR_EACH (item, &ledger->bookings) {
        struct booking *booking = *item;
        reservation_free(&booking->record);
        free(booking);
    }
    FOR_EACH (account, &ledger->accounts) {
        timeline_close(&account->slices);
        tally_free(&account->reservations);
    }
    ledger->waiting = 0;
    VECTOR_FREE(&ledger->bookings);
    VECTOR_FREE(&ledger->agenda);
    VECTOR_FREE(&ledger->accounts);
    outages_free(&ledger->outages);
    calendar_free(&ledger->calendar);
    catalog_free(&ledger->catalog);
}

void load_outages(struct ledger *ledger)
{
    struct calendar *calendar = &ledger->calendar;
    FOR_EACH (outage, &ledger->outages)
        calendar_reopen(calendar, outage->gpu - 1);
    outages_free(&ledger->outages);

    calendar_keep_first_gpus(calendar, ledger->catalog.gpus.count);
    for (int i = 0; i < ledger->catalog.gpus.count; i++) {
        const struct gpu *gpu = ledger->catalog.gpus.items[i];
        if (i == calendar->gpus.count)
            calendar_add_gpu(calendar, gpu->model, 0);
        calendar_move_gpu(calendar, i, ledger_node(ledger, gpu->node));
        calendar->gpus.items[i].in_service = !gpu_is_retired(gpu);
    }

    struct outages stored = {0};
    store_list_outages(ledger->store, &ledger->catalog, ledger->now, &stored);
    FOR_EACH (outage, &stored) {
        if (outage->lifted != FOREVER)
            continue;
        if (outage->kind == OUTAGE_DOWN || outage->kind == OUTAGE_DRAINED)
            calendar->gpus.items[outage->gpu - 1].in_service = false;
        else
            calendar_close(calendar, outage->gpu - 1, outage->window, outage->slots);
        VECTOR_PUSH(&ledger->outages, *outage);
        outage->reason = NULL;
    }
    outages_free(&stored);
}

static void charge(void *context, const struct occupant *occupant)
{
    struct ledger *ledger = context;
    ledger_account(ledger, occupant->tenant)->spent +=
        occupant->profile->slices * window_length(window_clip(occupant->window, ledger->month));
}

void load_spending(struct ledger *ledger)
{
    ledger->month = zone_month(&ledger->zone, ledger->now);
    FOR_EACH (account, &ledger->accounts)
        account->spent = 0;
    store_list_past_occupants(ledger->store, &ledger->catalog, ledger->month, charge, ledger);
}

/* The database guards these too, but a file can be edited around its guards. */
static bool is_legal(const struct ledger *ledger, const struct reservation *record)
{
    for (int i = 0; i < record->count; i++) {
        const struct instance *instance = &record->instances[i];
        if ((instance->gpu == 0) != (record->state == STATE_DISPLACED))
            return false;
        if (!instance_is_held(instance))
            continue;

        struct window window = {record->window.start, instance->end};
        int64_t use = calendar_use(&ledger->calendar, instance->gpu - 1, window);
        uint32_t held = layer_bits(use, LAYER_MOVABLE) | layer_bits(use, LAYER_FIXED);
        if (catalog_gpu(&ledger->catalog, instance->gpu)->model != record->profile->model ||
            !profile_starts_at(record->profile, instance->slot) ||
            (held & profile_footprint(record->profile, instance->slot)) != 0)
            return false;
    }
    return true;
}

/* A reader goes on without a damaged reservation, so that `check` and `history` can tell more. */
static void adopt(void *context, struct reservation *record)
{
    struct ledger *ledger = context;
    if (!is_legal(ledger, record)) {
        struct phrase damage =
            phrase_format("reservation %lld has no legal place", (long long)record->id);
        if (ledger->only_reads)
            log_line("the ledger is damaged: %s", damage.text);
        else
            store_report_damage(ledger->store, damage.text);
        reservation_free(record);
        return;
    }

    struct booking *booking = NEW(struct booking);
    booking->record = *record;
    booking->lease_end = record->lease > 0 ? ledger->lease_epoch + record->lease : FOREVER;
    index_register(ledger, booking);
    index_add(ledger, booking);
}

static bool load_zone(struct ledger *ledger)
{
    const char *name = ledger->catalog.settings.timezone;
    struct error error;
    if (text_equal(ledger->zone.name, name) || zone_load(&ledger->zone, name, &error))
        return true;

    error_prefix(&error, "this machine lacks its time zone (is tzdata installed?)");
    store_report_damage(ledger->store, error.message);
    return false;
}

bool load_everything(struct ledger *ledger)
{
    ledger->stale = true;
    ledger->lease_epoch = MAXIMUM(ledger->lease_epoch, ledger->now);
    unload_everything(ledger);
    if (!catalog_load(&ledger->catalog, ledger->store) || !load_zone(ledger))
        return false;

    ledger->now = ledger->calendar.now = ledger->catalog.settings.clock;
    ledger->lease_epoch = MAXIMUM(ledger->lease_epoch, ledger->now);
    ledger->last_id = store_last_reservation(ledger->store);
    load_outages(ledger);
    load_spending(ledger);

    const struct reservation_filter live = {.live_only = true, .limit = -1};
    store_list_reservations(ledger->store, &ledger->catalog, &live, adopt, ledger);

    ledger->settling.phase = SETTLE_DONE;
    if (ledger->catalog.settings.unsettled)
        settle_from(ledger, SETTLE_EVICTED);
    ledger->stale = !store_ok(ledger->store, NULL);
    return !ledger->stale;
}
