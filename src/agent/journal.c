#include "agent/journal.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"

static struct phrase boot_id(void)
{
    struct phrase id = {""};
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file == NULL)
        return id;

    if (fgets(id.text, sizeof id.text, file) != NULL)
        id.text[strcspn(id.text, "\n")] = '\0';
    fclose(file);
    return id;
}

static void read_entries(struct journal *journal, const cJSON *document)
{
    if (!text_equal(json_text(document, "boot"), journal->boot.text))
        return;

    JSON_FOR_EACH (item, json_get(document, "instances")) {
        struct journal_entry entry = {
            .reservation = json_integer(item, "reservation"),
            .profile_id = (int)json_integer(item, "profile_id"),
            .slot = (int)json_integer(item, "slot"),
            .instance_id = (int)json_integer(item, "instance_id"),
        };
        TEXT_COPY(entry.gpu, json_text(item, "gpu"));
        VECTOR_PUSH(&journal->entries, entry);
    }
}

static bool load(struct journal *journal, struct error *error)
{
    struct buffer text = {0};
    cJSON *document = NULL;
    if (file_read_text(journal->path, &text, error))
        document = json_parse(buffer_text(&text), text.length, error);
    buffer_free(&text);

    bool valid = document != NULL && (cJSON_IsArray(json_get(document, "instances")) ||
                                      FAIL_INPUT(error, "it lists no instances"));
    read_entries(journal, document);
    cJSON_Delete(document);
    return valid || FAIL_AT(error, "%s is not the state of an agent (remove it, and see --adopt)",
                            journal->path);
}

bool journal_open(struct journal *journal, const char *path, bool read_only, struct error *error)
{
    *journal = (struct journal){.path = path, .boot = boot_id(), .lock = -1};
    if (!read_only) {
        journal->lock = file_make_parents(path, 0700, error) ? file_lock_beside(path, error) : -1;
        if (journal->lock < 0)
            return false;
    }
    return access(path, F_OK) != 0 || load(journal, error);
}

void journal_close(struct journal *journal)
{
    if (journal->path != NULL && journal->lock >= 0)
        close(journal->lock);
    VECTOR_FREE(&journal->entries);
}

bool journal_save(const struct journal *journal, struct error *error)
{
    if (journal->lock < 0)
        return true;

    cJSON *document = json_object();
    json_add_text(document, "boot", journal->boot.text);
    cJSON *list = json_add_array(document, "instances");
    FOR_EACH (entry, &journal->entries) {
        cJSON *item = json_add_object(list, NULL);
        json_add_text(item, "gpu", entry->gpu);
        json_add_integer(item, "reservation", entry->reservation);
        json_add_integer(item, "profile_id", entry->profile_id);
        json_add_integer(item, "slot", entry->slot);
        json_add_integer(item, "instance_id", entry->instance_id);
    }

    struct buffer text = {0};
    json_print(&text, document);
    bool saved = file_write(journal->path, &text, 0600, error);
    buffer_free(&text);
    cJSON_Delete(document);
    return saved;
}

struct journal_entry *journal_find(const struct journal *journal, const char *gpu, int slot)
{
    FOR_EACH (entry, &journal->entries)
        if (entry->slot == slot && text_equal(entry->gpu, gpu))
            return entry;
    return NULL;
}

void journal_remove(struct journal *journal, struct journal_entry *entry)
{
    *entry = journal->entries.items[--journal->entries.count];
}
