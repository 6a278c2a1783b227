#include "agent/reconcile.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "base/time_text.h"

#define MICROSECONDS INT64_C(1000000)
#define KILL_AFTER_TERM (10 * MICROSECONDS)

#define FOREIGN_INSTANCE "an instance that migbook did not create"

/* A failure loses nothing: what the file holds is checked against the GPU when it is read. */
static void save(struct reconciler *reconciler)
{
    struct error error;
    if (!journal_save(&reconciler->journal, &error))
        log_line("%s", error.message);
}

static void cross_out(struct reconciler *reconciler, struct journal_entry *entry)
{
    journal_remove(&reconciler->journal, entry);
    save(reconciler);
}

static struct journal_entry *entry_at(const struct reconciler *reconciler, const struct card *card,
                                      int slot)
{
    return journal_find(&reconciler->journal, card->about.uuid, slot);
}

static struct journal_entry *add_entry(struct reconciler *reconciler, const struct card *card,
                                       struct journal_entry entry)
{
    TEXT_COPY(entry.gpu, card->about.uuid);
    VECTOR_PUSH(&reconciler->journal.entries, entry);
    return entry_at(reconciler, card, entry.slot);
}

static bool is_for_card(const cJSON *wanted, const struct card *card)
{
    return strcasecmp(text_or(json_text(wanted, "gpu"), ""), card->about.uuid) == 0;
}

/* By name, in the driver's own table: an ID may mean another shape after an upgrade. */
static const struct profile *profile_of(const cJSON *wanted, const struct card *card)
{
    return model_profile(&card->about.table, text_or(json_text(wanted, "profile"), ""));
}

/* The active reservation that has booked this shape at this place, or 0. */
static int64_t holder_of(const struct reconciler *reconciler, const struct card *card,
                         int profile_id, int slot)
{
    JSON_FOR_EACH (wanted, reconciler->wanted) {
        const struct profile *profile = profile_of(wanted, card);
        if (is_for_card(wanted, card) && json_integer(wanted, "slot") == slot &&
            (profile != NULL ? profile->smi_id : WHOLE_GPU) == profile_id)
            return json_integer(wanted, "reservation");
    }
    return 0;
}

/* An instance never passes from one holder to the next, who would find the last one's processes. */
static bool is_wanted(const struct reconciler *reconciler, const struct card *card,
                      const struct journal_entry *entry)
{
    return entry->reservation != 0 &&
           entry->reservation == holder_of(reconciler, card, entry->profile_id, entry->slot);
}

/* An entry without an ID was written just before a crash, and what is in its place now is ours. */
static bool still_exists(struct journal_entry *entry, const struct card *card)
{
    if (card->about.mode == MIG_OFF)
        return entry->profile_id == WHOLE_GPU;

    const struct gpu_instance *instance = card_instance_at(card, entry->slot);
    if (instance == NULL || instance->profile_id != entry->profile_id)
        return false;
    if (entry->instance_id == NOT_CREATED_YET)
        entry->instance_id = instance->id;
    return entry->instance_id == instance->id;
}

static void cross_out_what_is_gone(struct reconciler *reconciler, const struct card *card)
{
    for (int slot = 0; slot < SLOT_LIMIT; slot++) {
        struct journal_entry *entry = entry_at(reconciler, card, slot);
        if (entry != NULL && !still_exists(entry, card))
            cross_out(reconciler, entry);
    }
}

static void adopt_one(struct reconciler *reconciler, const struct card *card,
                      struct journal_entry entry)
{
    if (entry_at(reconciler, card, entry.slot) != NULL)
        return;

    entry.reservation = holder_of(reconciler, card, entry.profile_id, entry.slot);
    add_entry(reconciler, card, entry);
    save(reconciler);
}

static void adopt(struct reconciler *reconciler, const struct card *card)
{
    if (card->about.mode == MIG_OFF)
        adopt_one(reconciler, card, (struct journal_entry){.profile_id = WHOLE_GPU});

    for (int i = 0; i < card->instance_count; i++) {
        const struct gpu_instance *instance = &card->instances[i];
        adopt_one(reconciler, card,
                  (struct journal_entry){.profile_id = instance->profile_id,
                                         .slot = instance->slot,
                                         .instance_id = instance->id});
    }
}

static bool has_media_engines(const struct card *card, int profile_id)
{
    for (int i = 0; i < card->about.table.profile_count; i++)
        if (card->about.table.profiles[i].smi_id == profile_id)
            return strstr(card->about.table.profiles[i].name, "+me") != NULL;
    return false;
}

/* `instance` is NULL for the whole GPU. With a reservation it is that one's overrun. */
static void report_obstacle(struct reconciler *reconciler, const struct card *card,
                            const struct gpu_instance *instance, int64_t reservation,
                            const char *reason)
{
    cJSON *obstacle = json_add_object(reconciler->obstacles, NULL);
    json_add_text(obstacle, "gpu", card->about.uuid);
    json_add_integer(obstacle, "slot", instance != NULL ? instance->slot : 0);
    json_add_integer(obstacle, "size", instance != NULL ? instance->size : 1);
    json_add_flag(obstacle, "media",
                  instance != NULL && has_media_engines(card, instance->profile_id));
    json_add_id(obstacle, "reservation", reservation);
    json_add_text(obstacle, "reason", reason);
}

/* Only what ran under a reservation is ever signalled, and only if that was asked for. */
static void signal_overrun(struct reconciler *reconciler, struct journal_entry *entry,
                           const struct processes *processes)
{
    if (reconciler->signal_after < 0 || reconciler->dry_run || entry->reservation == 0)
        return;

    int64_t now = monotonic_microseconds();
    if (entry->overrun_since == 0)
        entry->overrun_since = now;
    if ((now - entry->overrun_since) / MICROSECONDS < reconciler->signal_after)
        return;

    reconciler->awaits_exit = true;
    if (entry->terminated_at != 0 && now - entry->terminated_at < KILL_AFTER_TERM)
        return;

    int number = entry->terminated_at == 0 ? SIGTERM : SIGKILL;
    for (int i = 0; i < processes->count; i++) {
        pid_t id = (pid_t)processes->ids[i];
        if (id > 1 && kill(id, number) == 0)
            log_line("sent SIG%s to process %d, which overran reservation %lld",
                     sigabbrev_np(number), id, (long long)entry->reservation);
    }
    entry->terminated_at = now;
}

/* Returns whether processes keep it, having reported that. */
static bool mind_overrun(struct reconciler *reconciler, const struct card *card,
                         struct journal_entry *entry, const struct processes *processes)
{
    if (processes->count == 0)
        return false;

    report_obstacle(reconciler, card, card_instance_at(card, entry->slot), entry->reservation,
                    "a process still uses it");
    signal_overrun(reconciler, entry, processes);
    return true;
}

/* A monitor can hold an instance too, and that is not the last holder's fault. */
static void report_undestroyed(struct reconciler *reconciler, const struct card *card,
                               struct journal_entry *entry, const struct error *why)
{
    const struct gpu_instance *instance = card_instance_at(card, entry->slot);
    struct processes processes;
    struct error error;
    if (why->status != STATUS_BUSY)
        report_obstacle(reconciler, card, instance, 0, why->message);
    else if (!card_processes(card, instance, &processes, &error))
        report_obstacle(reconciler, card, instance, 0, error.message);
    else if (!mind_overrun(reconciler, card, entry, &processes))
        report_obstacle(reconciler, card, instance, 0,
                        "no process runs on it, but another client holds it, perhaps a monitor");
}

static void remove_instance(struct reconciler *reconciler, struct card *card,
                            struct journal_entry *entry)
{
    const struct gpu_instance *instance = card_instance_at(card, entry->slot);
    struct error error;
    if (reconciler->dry_run) {
        printf("would destroy the instance at slot %d of GPU %d\n", entry->slot, card->about.index);
        card_forget(card, instance);
    } else if (card_destroy(card, instance, &error)) {
        log_line("destroyed the instance at slot %d of GPU %d", entry->slot, card->about.index);
    } else {
        report_undestroyed(reconciler, card, entry, &error);
        return;
    }
    cross_out(reconciler, entry);
}

static void clear_away(struct reconciler *reconciler, struct card *card)
{
    for (int slot = 0; slot < SLOT_LIMIT; slot++) {
        const struct gpu_instance *instance = card_instance_at(card, slot);
        struct journal_entry *entry = entry_at(reconciler, card, slot);
        if (entry != NULL && !is_wanted(reconciler, card, entry))
            remove_instance(reconciler, card, entry);
        if (instance == NULL || entry != NULL)
            continue;

        report_obstacle(reconciler, card, instance, 0, FOREIGN_INSTANCE);
        if (reconciler->dry_run)
            printf("would leave the instance at slot %d of GPU %d, which is not its own\n", slot,
                   card->about.index);
    }
}

/* The next holder learns that something is in its way, but not whose it is. */
static bool check_way_is_clear(const struct reconciler *reconciler, const struct card *card,
                               int slot, int size, struct error *error)
{
    for (int i = 0; i < card->instance_count; i++) {
        const struct gpu_instance *other = &card->instances[i];
        bool ours = entry_at(reconciler, card, other->slot) != NULL;
        if (other->slot < slot + size && slot < other->slot + other->size)
            return FAIL(error, STATUS_BUSY, "%s is in the way at slot %d",
                        ours ? "an overrun (an earlier instance, still in use)" : FOREIGN_INSTANCE,
                        other->slot);
    }
    return true;
}

static bool create(struct reconciler *reconciler, struct card *card, const struct profile *profile,
                   int slot, int64_t reservation, struct error *error)
{
    struct journal_entry *entry = add_entry(reconciler, card,
                                            (struct journal_entry){.reservation = reservation,
                                                                   .profile_id = profile->smi_id,
                                                                   .slot = slot,
                                                                   .instance_id = NOT_CREATED_YET});
    bool left_behind = false;
    const struct gpu_instance *instance = NULL;
    if (journal_save(&reconciler->journal, error))
        instance = card_create(card, profile, slot, &left_behind, error);

    if (instance != NULL) {
        entry->instance_id = instance->id;
        save(reconciler);
    } else if (!left_behind) {
        cross_out(reconciler, entry);
    }
    return instance != NULL;
}

static bool furnish(const struct card *card, const struct profile *profile, const cJSON *wanted,
                    cJSON *devices, struct error *error)
{
    struct split split = {0};
    JSON_FOR_EACH (slices, json_get(wanted, "compute_instances"))
        if (split.count < SPLIT_LIMIT)
            split.slices[split.count++] = (uint8_t)slices->valueint;
    if (split.count == 0)
        split.slices[split.count++] = (uint8_t)profile->slices;

    int slot = (int)json_integer(wanted, "slot");
    return card_furnish(card, card_instance_at(card, slot), &split, devices, error);
}

static bool provide(struct reconciler *reconciler, struct card *card, const cJSON *wanted,
                    cJSON *devices, struct error *error)
{
    const struct profile *profile = profile_of(wanted, card);
    if (profile == NULL)
        return FAIL(error, STATUS_CONFLICT, "the driver offers no %s now",
                    json_text(wanted, "profile"));

    long long reservation = json_integer(wanted, "reservation");
    int slot = (int)json_integer(wanted, "slot");
    const struct journal_entry *entry = entry_at(reconciler, card, slot);
    bool exists = entry != NULL && is_wanted(reconciler, card, entry);
    if (!exists && !check_way_is_clear(reconciler, card, slot, profile->size, error))
        return false;

    struct phrase what = phrase_format("%s at slot %d of GPU %d for reservation %lld",
                                       profile->name, slot, card->about.index, reservation);
    if (reconciler->dry_run) {
        printf("would %s %s\n", exists ? "keep" : "create", what.text);
        return true;
    }
    if (exists)
        return furnish(card, profile, wanted, devices, error);
    if (!create(reconciler, card, profile, slot, reservation, error))
        return false;
    if (furnish(card, profile, wanted, devices, error)) {
        log_line("created %s", what.text);
        return true;
    }

    /* Half an instance is of no use, and nobody has been given this one yet. */
    struct error ignored;
    if (card_destroy(card, card_instance_at(card, slot), &ignored))
        cross_out(reconciler, entry_at(reconciler, card, slot));
    return false;
}

/* With MIG off there is nothing to destroy, but the last holder's processes can still overrun.
 * Returns whether the GPU may be handed out, or stay with its holder. */
static bool clear_away_whole(struct reconciler *reconciler, const struct card *card)
{
    struct journal_entry *entry = entry_at(reconciler, card, 0);
    if (entry != NULL && is_wanted(reconciler, card, entry))
        return true;

    struct processes processes;
    struct error error;
    if (!card_processes(card, NULL, &processes, &error)) {
        report_obstacle(reconciler, card, NULL, 0, error.message);
        return false;
    }

    if (entry != NULL && !mind_overrun(reconciler, card, entry, &processes))
        cross_out(reconciler, entry);
    else if (entry == NULL && processes.count > 0)
        report_obstacle(reconciler, card, NULL, 0, "a process uses it without a reservation");
    return processes.count == 0;
}

static void hand_out_whole(struct reconciler *reconciler, const struct card *card,
                           int64_t reservation)
{
    if (reconciler->dry_run)
        printf("would give all of GPU %d to reservation %lld\n", card->about.index,
               (long long)reservation);
    if (entry_at(reconciler, card, 0) != NULL)
        return;

    add_entry(reconciler, card,
              (struct journal_entry){.reservation = reservation, .profile_id = WHOLE_GPU});
    save(reconciler);
}

/* It takes over `devices`. `problem` is NULL if the instance is ready. */
static void report_instance(struct reconciler *reconciler, const cJSON *wanted, cJSON *devices,
                            const char *problem)
{
    cJSON *report = json_add_object(reconciler->instances, NULL);
    json_add_integer(report, "reservation", json_integer(wanted, "reservation"));
    json_add_integer(report, "position", json_integer(wanted, "position"));
    if (problem == NULL) {
        json_add(report, "devices", devices);
    } else {
        json_add_text(report, "problem", problem);
        cJSON_Delete(devices);
    }
}

static void reconcile_instances(struct reconciler *reconciler, struct card *card)
{
    clear_away(reconciler, card);
    JSON_FOR_EACH (wanted, reconciler->wanted) {
        if (!is_for_card(wanted, card))
            continue;

        struct error error;
        cJSON *devices = json_array();
        bool ready = provide(reconciler, card, wanted, devices, &error);
        report_instance(reconciler, wanted, devices, ready ? NULL : error.message);
    }
}

static void reconcile_whole(struct reconciler *reconciler, const struct card *card)
{
    bool clear = clear_away_whole(reconciler, card);
    JSON_FOR_EACH (wanted, reconciler->wanted) {
        if (!is_for_card(wanted, card))
            continue;

        cJSON *devices = json_array();
        json_add_text(devices, NULL, card->about.uuid);
        if (clear)
            hand_out_whole(reconciler, card, json_integer(wanted, "reservation"));
        report_instance(reconciler, wanted, devices,
                        clear ? NULL : "another process may still be using the GPU");
    }
}

void reconcile_card(struct reconciler *reconciler, struct card *card)
{
    cross_out_what_is_gone(reconciler, card);
    if (reconciler->adopt)
        adopt(reconciler, card);

    if (card->about.mode == MIG_OFF)
        reconcile_whole(reconciler, card);
    else
        reconcile_instances(reconciler, card);
}
