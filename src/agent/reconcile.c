#include "agent/reconcile.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "base/time_text.h"

#define MICROSECONDS INT64_C(1000000)
#define KILL_AFTER_TERM (10 * MICROSECONDS)

static void save(struct reconciler *reconciler)
{
    struct error error;
    if (!journal_save(&reconciler->journal, &error))
        log_line("%s", error.message);
}

static bool is_for_card(const cJSON *wanted, const struct card *card)
{
    return strcasecmp(text_or(json_text(wanted, "gpu"), ""), card->about.uuid) == 0;
}

static bool is_wanted(const struct reconciler *reconciler, const struct card *card,
                      const struct journal_entry *entry)
{
    JSON_FOR_EACH (wanted, reconciler->wanted)
        if (is_for_card(wanted, card) && json_integer(wanted, "slot") == entry->slot &&
            json_integer(wanted, "profile_id") == entry->profile_id &&
            (entry->reservation == 0 || json_integer(wanted, "reservation") == entry->reservation))
            return true;
    return false;
}

static struct journal_entry entry_for(const struct card *card, int profile_id, int slot, int id)
{
    struct journal_entry entry = {.profile_id = profile_id, .slot = slot, .instance_id = id};
    TEXT_COPY(entry.gpu, card->about.uuid);
    return entry;
}

/* An entry without an ID was written just before a crash, and what is in its place now is ours. */
static bool still_exists(struct journal_entry *entry, const struct card *card)
{
    const struct gpu_instance *instance = card_instance_at(card, entry->slot);
    if (instance == NULL || instance->profile_id != entry->profile_id)
        return false;
    if (entry->instance_id == NOT_CREATED_YET)
        entry->instance_id = instance->id;
    return entry->instance_id == instance->id;
}

static void update_journal(struct reconciler *reconciler, const struct card *card)
{
    struct journal *journal = &reconciler->journal;
    bool changed = false;
    for (int i = journal->entries.count - 1; i >= 0; i--) {
        struct journal_entry *entry = &journal->entries.items[i];
        if (text_equal(entry->gpu, card->about.uuid) && !still_exists(entry, card)) {
            journal_remove(journal, entry);
            changed = true;
        }
    }

    for (int i = 0; i < card->instance_count && reconciler->adopt; i++) {
        const struct gpu_instance *instance = &card->instances[i];
        if (journal_find(journal, card->about.uuid, instance->slot) != NULL)
            continue;
        VECTOR_PUSH(&journal->entries,
                    entry_for(card, instance->profile_id, instance->slot, instance->id));
        changed = true;
    }
    if (changed)
        save(reconciler);
}

static bool has_media_engines(const struct card *card, int profile_id)
{
    for (int i = 0; i < card->about.table.profile_count; i++)
        if (card->about.table.profiles[i].smi_id == profile_id)
            return strstr(card->about.table.profiles[i].name, "+me") != NULL;
    return false;
}

/* `instance` is NULL for the whole GPU. */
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
static void signal_overrun(const struct reconciler *reconciler, const struct card *card,
                           const struct gpu_instance *instance, struct journal_entry *entry)
{
    int64_t now = monotonic_microseconds();
    if (entry->overrun_since == 0) {
        log_line("GPU %d slot %d is still in use after reservation %lld", card->about.index,
                 entry->slot, (long long)entry->reservation);
        entry->overrun_since = now;
    }
    if (reconciler->signal_after < 0 || entry->reservation == 0 ||
        now - entry->overrun_since < reconciler->signal_after * MICROSECONDS ||
        (entry->terminated_at != 0 && now - entry->terminated_at < KILL_AFTER_TERM))
        return;

    unsigned pids[PROCESS_LIMIT];
    int number = entry->terminated_at == 0 ? SIGTERM : SIGKILL;
    for (int i = card_processes(card, instance, pids) - 1; i >= 0; i--) {
        pid_t pid = (pid_t)pids[i];
        if (pid > 1 && kill(pid, number) == 0)
            log_line("sent SIG%s to process %d, which overran", sigabbrev_np(number), pid);
    }
    entry->terminated_at = now;
}

static void remove_instance(struct reconciler *reconciler, struct card *card,
                            struct journal_entry *entry)
{
    const struct gpu_instance *instance = card_instance_at(card, entry->slot);
    struct error error;
    if (reconciler->dry_run) {
        printf("would destroy the instance at slot %d of GPU %d\n", entry->slot, card->about.index);
        card->instances[instance - card->instances] = card->instances[--card->instance_count];
    } else if (card_destroy(card, instance, &error)) {
        log_line("destroyed the instance at slot %d of GPU %d", entry->slot, card->about.index);
    } else {
        bool in_use = error.status == STATUS_BUSY;
        report_obstacle(reconciler, card, instance, in_use ? entry->reservation : 0,
                        in_use ? "a process still uses it" : error.message);
        if (in_use)
            signal_overrun(reconciler, card, instance, entry);
        return;
    }

    journal_remove(&reconciler->journal, entry);
    save(reconciler);
}

static void clear_away(struct reconciler *reconciler, struct card *card)
{
    for (int slot = 0; slot < SLOT_LIMIT; slot++) {
        const struct gpu_instance *instance = card_instance_at(card, slot);
        struct journal_entry *entry = journal_find(&reconciler->journal, card->about.uuid, slot);
        if (entry != NULL && !is_wanted(reconciler, card, entry))
            remove_instance(reconciler, card, entry);
        if (instance == NULL || entry != NULL)
            continue;

        report_obstacle(reconciler, card, instance, 0, "an instance that migbook did not create");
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
        const struct journal_entry *entry =
            journal_find(&reconciler->journal, card->about.uuid, other->slot);
        if (other->slot < slot + size && slot < other->slot + other->size)
            return FAIL(
                error, STATUS_BUSY, "%s is in the way at slot %d",
                entry != NULL
                    ? "an overrun, the instance of an ended reservation that is still in use,"
                    : "an instance that migbook did not create",
                other->slot);
    }
    return true;
}

static bool create(struct reconciler *reconciler, struct card *card, const cJSON *wanted,
                   struct error *error)
{
    struct journal *journal = &reconciler->journal;
    int slot = (int)json_integer(wanted, "slot");
    int size = (int)json_integer(wanted, "size");
    struct journal_entry entry =
        entry_for(card, (int)json_integer(wanted, "profile_id"), slot, NOT_CREATED_YET);
    entry.reservation = json_integer(wanted, "reservation");
    if (!check_way_is_clear(reconciler, card, slot, size, error))
        return false;

    VECTOR_PUSH(&journal->entries, entry);
    const struct gpu_instance *instance =
        journal_save(journal, error) ? card_create(card, entry.profile_id, slot, size, error)
                                     : NULL;
    if (instance != NULL) {
        journal->entries.items[journal->entries.count - 1].instance_id = instance->id;
        log_line("created %s at slot %d of GPU %d for reservation %lld",
                 json_text(wanted, "profile"), slot, card->about.index,
                 (long long)entry.reservation);
    } else {
        journal->entries.count--;
    }
    save(reconciler);
    return instance != NULL;
}

static struct split split_of(const cJSON *wanted)
{
    struct split split = {0};
    JSON_FOR_EACH (slices, json_get(wanted, "compute_instances"))
        if (split.count < SPLIT_LIMIT)
            split.slices[split.count++] = (uint8_t)slices->valueint;
    if (split.count == 0)
        split.slices[split.count++] = (uint8_t)json_integer(wanted, "compute_slices");
    return split;
}

static bool provide(struct reconciler *reconciler, struct card *card, const cJSON *wanted,
                    cJSON *devices, struct error *error)
{
    int slot = (int)json_integer(wanted, "slot");
    struct journal_entry *entry = journal_find(&reconciler->journal, card->about.uuid, slot);
    bool fresh = entry == NULL || !is_wanted(reconciler, card, entry);
    if (reconciler->dry_run) {
        printf("would %s %s at slot %d of GPU %d for reservation %lld\n", fresh ? "create" : "keep",
               json_text(wanted, "profile"), slot, card->about.index,
               (long long)json_integer(wanted, "reservation"));
        return true;
    }
    if (fresh && !create(reconciler, card, wanted, error))
        return false;

    entry = journal_find(&reconciler->journal, card->about.uuid, slot);
    if (entry->reservation == 0) {
        fresh = true;
        entry->reservation = json_integer(wanted, "reservation");
        save(reconciler);
    }

    struct split split = split_of(wanted);
    if (card_furnish(card, card_instance_at(card, slot), &split, devices, error))
        return true;

    /* Half an instance is of no use. One that has been handed out is left to the next pass. */
    struct error ignored;
    if (fresh && card_destroy(card, card_instance_at(card, slot), &ignored))
        update_journal(reconciler, card);
    return false;
}

/* With MIG off there is nothing to destroy, but the last holder's processes can still overrun. */
static void clear_away_whole(struct reconciler *reconciler, const struct card *card)
{
    struct journal_entry *entry = journal_find(&reconciler->journal, card->about.uuid, 0);
    unsigned pids[PROCESS_LIMIT];
    if (entry != NULL && is_wanted(reconciler, card, entry))
        return;

    if (card_processes(card, NULL, pids) > 0) {
        report_obstacle(reconciler, card, NULL, entry != NULL ? entry->reservation : 0,
                        "a process uses it without a reservation");
        if (entry != NULL && !reconciler->dry_run)
            signal_overrun(reconciler, card, NULL, entry);
    } else if (entry != NULL) {
        journal_remove(&reconciler->journal, entry);
        save(reconciler);
    }
}

static bool provide_whole(struct reconciler *reconciler, const struct card *card,
                          const cJSON *wanted, cJSON *devices, struct error *error)
{
    const struct journal_entry *entry = journal_find(&reconciler->journal, card->about.uuid, 0);
    unsigned pids[PROCESS_LIMIT];
    if (entry != NULL ? !is_wanted(reconciler, card, entry) : card_processes(card, NULL, pids) > 0)
        return FAIL(error, STATUS_BUSY, "another process is still using the GPU");

    if (entry == NULL) {
        struct journal_entry next = entry_for(card, 0, 0, 0);
        next.reservation = json_integer(wanted, "reservation");
        VECTOR_PUSH(&reconciler->journal.entries, next);
        save(reconciler);
    }
    json_add_text(devices, NULL, card->about.uuid);
    return true;
}

void reconcile_card(struct reconciler *reconciler, struct card *card)
{
    bool whole = card->about.mode == MIG_OFF;
    struct error error;
    if (whole) {
        clear_away_whole(reconciler, card);
    } else {
        update_journal(reconciler, card);
        clear_away(reconciler, card);
    }

    JSON_FOR_EACH (wanted, reconciler->wanted) {
        if (!is_for_card(wanted, card))
            continue;

        cJSON *report = json_add_object(reconciler->instances, NULL);
        cJSON *devices = json_array();
        json_add_integer(report, "reservation", json_integer(wanted, "reservation"));
        json_add_integer(report, "position", json_integer(wanted, "position"));
        if (whole ? provide_whole(reconciler, card, wanted, devices, &error)
                  : provide(reconciler, card, wanted, devices, &error))
            json_add_copy(report, "devices", devices);
        else
            json_add_text(report, "problem", error.message);
        cJSON_Delete(devices);
    }
}
