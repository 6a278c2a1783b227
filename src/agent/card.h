/* One real GPU, and what can be done with it. */
#pragma once

#include "agent/nvml.h"
#include "base/json.h"
#include "mig/smi.h"

enum {
    PROCESS_LIMIT = 256
};

struct gpu_instance {
    nvml_instance handle;
    int id;
    int profile_id;
    int slot;
    int size;
};

struct card {
    const struct nvml *nvml;
    nvml_device device;
    struct smi_gpu about; /* With MIG on, its table has every profile that the driver offers. */
    int memory_gb;

    /* As `card_scan` found them, and as they have been changed since. */
    struct gpu_instance instances[SLOT_LIMIT];
    int instance_count;
};

/* Reads what the GPU at this index is. */
bool card_discover(struct card *card, const struct nvml *nvml, int index, struct error *error);

/* GPU instances are walked, not MIG devices, or one without a compute instance would be missed. */
bool card_scan(struct card *card, struct error *error);

/* NULL if no instance begins at this slot. */
const struct gpu_instance *card_instance_at(const struct card *card, int slot);

/* Creates a GPU instance exactly there, or nothing. */
const struct gpu_instance *card_create(struct card *card, int profile_id, int slot, int size,
                                       struct error *error);

/* Creates whichever of these compute instances are missing, and appends the UUIDs of all. */
bool card_furnish(const struct card *card, const struct gpu_instance *instance,
                  const struct split *split, cJSON *devices, struct error *error);

/* STATUS_BUSY while a process uses it. Pointers to the card's instances are stale afterwards. */
bool card_destroy(struct card *card, const struct gpu_instance *instance, struct error *error);

/* The processes on an instance, or with NULL on the whole GPU. Returns how many there are. */
int card_processes(const struct card *card, const struct gpu_instance *instance,
                   unsigned pids[PROCESS_LIMIT]);
