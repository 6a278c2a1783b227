/* Workloads from users' files. One with a `count` of 3 becomes NAME-1, NAME-2 and NAME-3. */
#pragma once

#include "base/json.h"

/* Appends those of a document to `list`, as `allocate` takes them. */
bool workloads_read(const cJSON *document, cJSON *list, struct error *error);
