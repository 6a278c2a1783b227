#include "ledger/devices.h"

#include "ledger/change.h"
#include "ledger/outages.h"
#include "ledger/relocate.h"

/* Those that start later are moved when their time comes, if the obstacle lasts that long. */
enum {
    EARLY_MOVE_LIMIT = 200
};

void ledger_active_on_node(const struct ledger *ledger, const char *node, struct hold_list *holds)
{
    struct hold_list present = {0};
    FOR_EACH (gpu, &ledger->catalog.gpus)
        if (!(*gpu)->simulated && text_equal((*gpu)->node, node))
            calendar_holds(&ledger->calendar, (*gpu)->id - 1,
                           (struct window){ledger->now, ledger->now + 1}, &present);

    FOR_EACH (hold, &present)
        if (ledger_booking(ledger, (*hold)->owner)->record.state == STATE_ACTIVE)
            VECTOR_PUSH(holds, *hold);
    VECTOR_FREE(&present);
}

/* Of an instance that the agent does not mention: what is in its way, if anything. */
static const char *reason_for_silence(const struct node_report *report, const struct hold *hold)
{
    uint32_t slots = profile_footprint(hold->profile, hold->slot) & ALL_SLOTS;
    FOR_EACH (obstacle, &report->obstacles)
        if (obstacle->gpu == hold->gpu + 1 && (obstacle->slots & slots) != 0)
            return obstacle->reason;
    return NULL;
}

static void update_devices(struct ledger *ledger, const struct node_report *report)
{
    struct hold_list holds = {0};
    ledger_active_on_node(ledger, report->node, &holds);

    /* Editing a booking frees its holds, so first note what each is to become. */
    VECTOR(struct device_report) updates = {0};
    FOR_EACH (hold, &holds) {
        struct device_report update = {(*hold)->owner, (*hold)->position, NULL,
                                       reason_for_silence(report, *hold)};
        FOR_EACH (device, &report->devices)
            if (device->reservation == update.reservation && device->position == update.position)
                update = *device;
        VECTOR_PUSH(&updates, update);
    }
    VECTOR_FREE(&holds);

    FOR_EACH (update, &updates) {
        struct booking *booking = ledger_booking(ledger, update->reservation);
        struct instance *instance = &booking->record.instances[update->position];
        if (text_equal(instance->devices, update->devices) &&
            text_equal(instance->problem, update->problem))
            continue;
        change_edit(ledger, booking);
        text_replace(&instance->devices, update->devices);
        text_replace(&instance->problem, update->problem);
        change_done(ledger, booking);
    }
    VECTOR_FREE(&updates);
}

/* Fills `*record` if the reservation really had an instance on that GPU, and it has ended. */
static bool find_overrunner(struct ledger *ledger, int64_t id, int gpu, struct reservation *record)
{
    if (id == 0 || !store_get_reservation(ledger->store, &ledger->catalog, id, record))
        return false;

    for (int i = 0; i < record->count; i++)
        if (record->instances[i].gpu == gpu && record->instances[i].over)
            return true;
    reservation_free(record);
    return false;
}

static void tell_history(struct ledger *ledger, const struct outage *outage, bool begins)
{
    const struct gpu *gpu = catalog_gpu(&ledger->catalog, outage->gpu);
    struct reservation record;
    if (find_overrunner(ledger, outage->reservation, outage->gpu, &record)) {
        change_note(ledger, &record, begins ? "overrun" : "overrun_ended", NULL, outage->reason);
        reservation_free(&record);
        return;
    }

    uint32_t slots = outage->slots & ALL_SLOTS;
    change_announce(ledger, begins ? "slots_blocked" : "slots_freed",
                    (struct subject){.gpu = gpu, .reason = outage->reason}, "%s: %d from slot %d",
                    gpu->name, bit_count(slots), lowest_bit(slots));
}

static bool is_same(const struct outage *outage, const struct obstacle *obstacle)
{
    bool same_kind =
        outage->kind == OUTAGE_FOREIGN ||
        (outage->kind == OUTAGE_OVERRUN && outage->reservation == obstacle->reservation);
    return same_kind && outage->gpu == obstacle->gpu && outage->slots == obstacle->slots;
}

static bool lift_what_is_gone(struct ledger *ledger, const struct node_report *report)
{
    bool any = false;
    FOR_EACH (outage, &ledger->outages) {
        bool remains = (outage->kind != OUTAGE_FOREIGN && outage->kind != OUTAGE_OVERRUN) ||
                       !text_equal(catalog_gpu(&ledger->catalog, outage->gpu)->node, report->node);
        FOR_EACH (obstacle, &report->obstacles)
            remains |= is_same(outage, obstacle);
        if (remains)
            continue;

        store_lift_outage(ledger->store, outage->id, ledger->now);
        tell_history(ledger, outage, false);
        any = true;
    }
    return any;
}

static bool add_if_new(struct ledger *ledger, const struct obstacle *obstacle)
{
    FOR_EACH (outage, &ledger->outages)
        if (is_same(outage, obstacle))
            return false;

    struct outage outage = {
        .kind = OUTAGE_FOREIGN,
        .gpu = obstacle->gpu,
        .slots = obstacle->slots,
        .window = {ledger->now, FOREVER},
        .created = ledger->now,
        .reason = text_duplicate(obstacle->reason),
    };
    struct reservation record;
    if (find_overrunner(ledger, obstacle->reservation, obstacle->gpu, &record)) {
        outage.kind = OUTAGE_OVERRUN;
        outage.reservation = record.id;
        reservation_free(&record);
    }

    store_add_outage(ledger->store, &outage);
    tell_history(ledger, &outage, true);
    free(outage.reason);
    outages_reload(ledger);
    return true;
}

static void move_next_holders(struct ledger *ledger, struct budget *budget)
{
    struct ids soonest = {0};
    struct booking **bookings = agenda_in_order(&ledger->agenda);
    for (int i = 0; i < ledger->agenda.count && soonest.count < EARLY_MOVE_LIMIT; i++)
        if (booking_is_obstructed(ledger, bookings[i]))
            VECTOR_PUSH(&soonest, bookings[i]->record.id);
    free(bookings);

    FOR_EACH (id, &soonest)
        relocate_around_obstacles(ledger, ledger_booking(ledger, *id), budget);
    VECTOR_FREE(&soonest);
}

void ledger_take_report(struct ledger *ledger, const struct node_report *report)
{
    update_devices(ledger, report);
    if (lift_what_is_gone(ledger, report)) {
        outages_reload(ledger);
        ledger->change.frees_room = true;
    }

    bool any_new = false;
    FOR_EACH (obstacle, &report->obstacles)
        any_new |= add_if_new(ledger, obstacle);

    struct budget budget = place_request_budget(&ledger->calendar);
    if (any_new)
        move_next_holders(ledger, &budget);
}
