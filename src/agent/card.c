#include "agent/card.h"

#include "base/memory.h"

/* More than any driver lists of anything on one GPU. */
enum {
    LIST_LIMIT = 64
};

static bool read_profile(const struct card *card, const nvml_profile *info, struct profile *profile,
                         struct error *error)
{
    nvml_placement placements[LIST_LIMIT];
    unsigned count = LIST_LIMIT;
    if (!nvml_check(card->nvml,
                    card->nvml->list_placements(card->device, info->id, placements, &count),
                    "list a profile's placements", error))
        return false;
    if (!profile_from_name(info->name, profile))
        return FAIL(error, STATUS_CONFLICT, "the driver has a profile named '%.96s'", info->name);

    profile->smi_id = (int)info->id;
    profile->slices = (int)info->slices;
    profile->sm_count = (int)info->sm_count;
    profile->max_instances = (int)info->max_instances;
    for (unsigned i = 0; i < count; i++) {
        if (placements[i].start + placements[i].size > SLOT_LIMIT)
            return FAIL(error, STATUS_CONFLICT, "the GPU has more than %d slots", SLOT_LIMIT);
        profile->starts |= 1U << placements[i].start;
        profile->size = (int)placements[i].size;
    }
    return true;
}

/* This one call takes a number from an enumeration. Every other takes the ID that it returns. */
static bool read_table(struct card *card, struct error *error)
{
    struct model *table = &card->about.table;
    for (unsigned number = 0; number < LIST_LIMIT && table->profile_count < PROFILE_LIMIT;
         number++) {
        nvml_profile info = {.version = NVML_PROFILE_VERSION};
        nvml_result result = card->nvml->get_profile(card->device, number, &info);
        if (result == NVML_INVALID_ARGUMENT)
            break;
        if (result == NVML_NOT_SUPPORTED)
            continue;

        struct profile profile = {0};
        if (!nvml_check(card->nvml, result, "read a profile", error) ||
            !read_profile(card, &info, &profile, error))
            return false;
        if (profile.starts != 0 && profile.max_instances > 0)
            table->profiles[table->profile_count++] = profile;
    }
    return table->profile_count > 0 || FAIL(error, STATUS_CONFLICT, "the driver lists no profile");
}

static bool read_mode(struct card *card, struct error *error)
{
    unsigned current = 0;
    unsigned pending = 0;
    nvml_result result = card->nvml->get_mig_mode(card->device, &current, &pending);
    card->about.mode = result == NVML_OK && current == NVML_MIG_ON ? MIG_ON : MIG_OFF;
    return result == NVML_NOT_SUPPORTED ||
           nvml_check(card->nvml, result, "read the MIG mode", error);
}

static bool read_memory(struct card *card, struct error *error)
{
    nvml_memory memory = {0};
    nvml_result result = card->nvml->get_memory(card->device, &memory);
    card->memory_gb = (int)((memory.total + (1ULL << 29)) >> 30);
    return result == NVML_NOT_SUPPORTED ||
           nvml_check(card->nvml, result, "read the memory size", error);
}

static const struct gpu_instance *note_instance(struct card *card, nvml_instance handle,
                                                struct error *error)
{
    nvml_instance_info info;
    if (!nvml_check(card->nvml, card->nvml->get_instance_info(handle, &info), "read an instance",
                    error))
        return NULL;
    if (card->instance_count == SLOT_LIMIT || info.placement.size == 0 ||
        info.placement.start + info.placement.size > SLOT_LIMIT) {
        error_set(error, STATUS_CONFLICT, "the driver lists an instance outside the GPU");
        return NULL;
    }

    struct gpu_instance *instance = &card->instances[card->instance_count++];
    *instance = (struct gpu_instance){handle, (int)info.id, (int)info.profile_id,
                                      (int)info.placement.start, (int)info.placement.size};
    return instance;
}

/* GPU instances are walked, not MIG devices, or one without a compute instance would be missed. */
static bool read_instances(struct card *card, struct error *error)
{
    for (int i = 0; i < card->about.table.profile_count; i++) {
        nvml_instance handles[LIST_LIMIT];
        unsigned count = 0;
        unsigned id = (unsigned)card->about.table.profiles[i].smi_id;
        if (!nvml_check(card->nvml, card->nvml->list_instances(card->device, id, handles, &count),
                        "list the instances", error))
            return false;
        for (unsigned j = 0; j < count; j++)
            if (note_instance(card, handles[j], error) == NULL)
                return false;
    }
    return true;
}

bool card_discover(struct card *card, const struct nvml *nvml, int index, struct error *error)
{
    *card = (struct card){.nvml = nvml, .about.index = index};
    struct smi_gpu *about = &card->about;
    if (!nvml_check(nvml, nvml->get_device((unsigned)index, &card->device), "open the GPU",
                    error) ||
        !nvml_check(nvml, nvml->get_uuid(card->device, about->uuid, NVML_TEXT_SIZE),
                    "read the UUID", error) ||
        !nvml_check(nvml, nvml->get_name(card->device, about->product, NVML_TEXT_SIZE),
                    "read the name", error) ||
        !read_mode(card, error))
        return false;

    if (about->mode == MIG_OFF)
        return read_memory(card, error);
    return read_table(card, error) && read_instances(card, error);
}

const struct gpu_instance *card_instance_at(const struct card *card, int slot)
{
    for (int i = 0; i < card->instance_count; i++)
        if (card->instances[i].slot == slot)
            return &card->instances[i];
    return NULL;
}

void card_forget(struct card *card, const struct gpu_instance *instance)
{
    card->instances[instance - card->instances] = card->instances[--card->instance_count];
}

const struct gpu_instance *card_create(struct card *card, const struct profile *profile, int slot,
                                       bool *left_behind, struct error *error)
{
    const struct nvml *nvml = card->nvml;
    const nvml_placement placement = {(unsigned)slot, (unsigned)profile->size};
    nvml_instance handle = NULL;
    nvml_result result =
        nvml->create_instance(card->device, (unsigned)profile->smi_id, &placement, &handle);
    *left_behind = false;
    if (!nvml_check(nvml, result, "create the instance", error))
        return NULL;

    const struct gpu_instance *instance = note_instance(card, handle, error);
    if (instance != NULL && instance->slot == slot)
        return instance;

    if (instance != NULL) {
        error_set(error, STATUS_CONFLICT, "the driver put the instance at slot %d, not %d",
                  instance->slot, slot);
        card_forget(card, instance);
    }
    *left_behind = nvml->destroy_instance(handle) != NVML_OK;
    return NULL;
}

/* The compute instances that a GPU instance offers, and those that it has. */
struct computes {
    int best_profile[SLOT_LIMIT + 1]; /* By slices: the ID with the most SMs, or -1. */
    nvml_compute handles[LIST_LIMIT];
    int slices[LIST_LIMIT];
    int count;
};

static bool list_computes_of(const struct card *card, const struct gpu_instance *instance,
                             const nvml_compute_profile *profile, struct computes *computes,
                             struct error *error)
{
    nvml_compute handles[LIST_LIMIT];
    unsigned count = 0;
    if (!nvml_check(card->nvml,
                    card->nvml->list_computes(instance->handle, profile->id, handles, &count),
                    "list the compute instances", error))
        return false;

    for (unsigned i = 0; i < count && computes->count < LIST_LIMIT; i++) {
        computes->handles[computes->count] = handles[i];
        computes->slices[computes->count++] = (int)profile->slices;
    }
    return true;
}

static bool list_computes(const struct card *card, const struct gpu_instance *instance,
                          struct computes *computes, struct error *error)
{
    unsigned most_sms[SLOT_LIMIT + 1] = {0};
    computes->count = 0;
    for (int slices = 0; slices <= SLOT_LIMIT; slices++)
        computes->best_profile[slices] = -1;

    for (unsigned number = 0; number < LIST_LIMIT; number++) {
        nvml_compute_profile profile = {0};
        nvml_result result = card->nvml->get_compute_profile(instance->handle, number,
                                                             NVML_SHARED_ENGINES, &profile);
        if (result == NVML_INVALID_ARGUMENT)
            break;
        if (result == NVML_NOT_SUPPORTED)
            continue;
        if (!nvml_check(card->nvml, result, "read a compute profile", error) ||
            !list_computes_of(card, instance, &profile, computes, error))
            return false;

        if (profile.slices <= SLOT_LIMIT && profile.sm_count > most_sms[profile.slices]) {
            most_sms[profile.slices] = profile.sm_count;
            computes->best_profile[profile.slices] = (int)profile.id;
        }
    }
    return true;
}

static bool destroy_compute(const struct card *card, nvml_compute compute, struct error *error)
{
    return nvml_check(card->nvml, card->nvml->destroy_compute(compute),
                      "destroy a compute instance", error);
}

static bool create_compute(const struct card *card, const struct gpu_instance *instance,
                           const struct computes *computes, int slices, struct error *error)
{
    int profile = computes->best_profile[slices];
    if (profile < 0)
        return FAIL(error, STATUS_CONFLICT, "the driver offers no %dc here", slices);

    nvml_compute compute = NULL;
    return nvml_check(card->nvml,
                      card->nvml->create_compute(instance->handle, (unsigned)profile, &compute),
                      "create a compute instance", error);
}

/* Largest first, since the small ones could otherwise leave no run of slices for it. */
static bool split_instance(const struct card *card, const struct gpu_instance *instance,
                           const struct split *split, struct error *error)
{
    struct computes computes;
    if (!list_computes(card, instance, &computes, error))
        return false;

    int missing[SLOT_LIMIT + 1] = {0};
    for (int i = 0; i < split->count; i++)
        missing[MINIMUM(split->slices[i], SLOT_LIMIT)]++;
    for (int i = 0; i < computes.count; i++) {
        bool surplus = --missing[MINIMUM(computes.slices[i], SLOT_LIMIT)] < 0;
        if (surplus && !destroy_compute(card, computes.handles[i], error))
            return false;
    }

    for (int slices = SLOT_LIMIT; slices > 0; slices--)
        for (int i = 0; i < missing[slices]; i++)
            if (!create_compute(card, instance, &computes, slices, error))
                return false;
    return true;
}

/* A MIG device is known only by the two IDs. Its UUID very likely was another's before. */
static bool find_device(const struct card *card, const struct gpu_instance *instance,
                        nvml_compute compute, nvml_device *device, struct error *error)
{
    const struct nvml *nvml = card->nvml;
    nvml_compute_info info;
    unsigned count = 0;
    if (!nvml_check(nvml, nvml->get_compute_info(compute, &info), "read a compute instance",
                    error) ||
        !nvml_check(nvml, nvml->count_mig_devices(card->device, &count), "count the MIG devices",
                    error))
        return false;

    for (unsigned i = 0; i < count; i++) {
        unsigned instance_id = 0;
        unsigned compute_id = 0;
        if (nvml->get_mig_device(card->device, i, device) == NVML_OK &&
            nvml->get_instance_id(*device, &instance_id) == NVML_OK &&
            nvml->get_compute_id(*device, &compute_id) == NVML_OK &&
            instance_id == (unsigned)instance->id && compute_id == info.id)
            return true;
    }
    return FAIL(error, STATUS_CONFLICT, "the driver shows no MIG device for the instance");
}

bool card_furnish(const struct card *card, const struct gpu_instance *instance,
                  const struct split *split, cJSON *devices, struct error *error)
{
    struct computes computes;
    if (!split_instance(card, instance, split, error) ||
        !list_computes(card, instance, &computes, error))
        return false;

    for (int i = 0; i < computes.count; i++) {
        nvml_device device = NULL;
        char uuid[NVML_TEXT_SIZE] = "";
        if (!find_device(card, instance, computes.handles[i], &device, error) ||
            !nvml_check(card->nvml, card->nvml->get_uuid(device, uuid, sizeof uuid),
                        "read a device's UUID", error))
            return false;
        json_add_text(devices, NULL, uuid);
    }
    return true;
}

bool card_destroy(struct card *card, const struct gpu_instance *instance, struct error *error)
{
    const struct nvml *nvml = card->nvml;
    struct computes computes;
    if (!list_computes(card, instance, &computes, error))
        return false;
    for (int i = 0; i < computes.count; i++)
        if (!destroy_compute(card, computes.handles[i], error))
            return false;
    if (!nvml_check(nvml, nvml->destroy_instance(instance->handle), "destroy the instance", error))
        return false;

    card_forget(card, instance);
    return true;
}

/* Some drivers of the 535 series write longer entries than their header declares. The second then
 * reads as process 0, and those after it as the numbers of innocent processes. */
static bool add_processes(const struct card *card, nvml_device device, struct processes *processes,
                          struct error *error)
{
    nvml_process found[2 * PROCESS_LIMIT] = {0};
    unsigned count = PROCESS_LIMIT;
    if (!nvml_check(card->nvml, card->nvml->list_processes(device, &count, found),
                    "list the processes", error))
        return false;

    for (unsigned i = 0; i < count && found[i].pid != 0 && processes->count < PROCESS_LIMIT; i++)
        processes->ids[processes->count++] = found[i].pid;
    return true;
}

bool card_processes(const struct card *card, const struct gpu_instance *instance,
                    struct processes *processes, struct error *error)
{
    processes->count = 0;
    if (instance == NULL)
        return add_processes(card, card->device, processes, error);

    struct computes computes;
    if (!list_computes(card, instance, &computes, error))
        return false;
    for (int i = 0; i < computes.count; i++) {
        nvml_device device = NULL;
        if (!find_device(card, instance, computes.handles[i], &device, error) ||
            !add_processes(card, device, processes, error))
            return false;
    }
    return true;
}
