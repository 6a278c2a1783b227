/* One real GPU, and what can be done with it. */
#pragma once

#include "agent/nvml.h"
#include "base/json.h"
#include "mig/smi.h"

enum {
    PROCESS_LIMIT = 1024
};

struct processes {
    int count;
    unsigned ids[PROCESS_LIMIT];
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

    /* As `card_discover` found them, and as they have been changed since. */
    struct gpu_instance instances[SLOT_LIMIT];
    int instance_count;
};

/* Reads what the GPU at this index is, and which instances it has. */
bool card_discover(struct card *card, const struct nvml *nvml, int index, struct error *error);

/* NULL if no instance begins at this slot. */
const struct gpu_instance *card_instance_at(const struct card *card, int slot);

/* After a failure, `*left_behind` says whether an instance was created and is still there. */
const struct gpu_instance *card_create(struct card *card, const struct profile *profile, int slot,
                                       bool *left_behind, struct error *error);

/* Makes its compute instances those of `split`, and appends their UUIDs. */
bool card_furnish(const struct card *card, const struct gpu_instance *instance,
                  const struct split *split, cJSON *devices, struct error *error);

/* STATUS_BUSY while a process uses it. Pointers to the card's instances are stale afterwards. */
bool card_destroy(struct card *card, const struct gpu_instance *instance, struct error *error);

/* Takes it off the card's list only, as a dry run does. */
void card_forget(struct card *card, const struct gpu_instance *instance);

/* The processes on an instance, or with NULL on the whole GPU. */
bool card_processes(const struct card *card, const struct gpu_instance *instance,
                    struct processes *processes, struct error *error);
