/* A node's GPUs as a `gpu.import` request spells them. */
#pragma once

#include "base/json.h"
#include "mig/smi.h"

/* A GPU with MIG off is marked to be offered whole. Returns the new entry of `list`. */
cJSON *inventory_add(cJSON *list, const struct smi_gpu *gpu);
