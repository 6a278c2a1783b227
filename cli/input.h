/* Users' files. JSON is read with loose keys: "Min memory GB" is min_memory_gb. */
#pragma once

#include "base/csv.h"
#include "wire/request.h"

cJSON *input_read_json(const char *path, struct error *error);

/* NULL if there is none. */
const cJSON *input_member(const cJSON *object, const char *name);

/* Checks an object against a table, and returns it in canonical form, or NULL. Keys that the table
 * does not have are passed over, unless a field is missing for which one may be a slip. */
cJSON *input_check(const cJSON *object, const struct field *fields, struct error *error);

/* The list that is `document` itself, or its member `name`, with each entry checked. */
cJSON *input_list(const cJSON *document, const char *name, const struct field *fields, int limit,
                  struct error *error);

/* Workloads, from JSON or from a table with the columns name, min_compute_slices, min_memory_gb. */
cJSON *input_workloads(const char *path, struct error *error);

/* Appends jobs to `jobs`: from JSON, or from a table with a row for each job and profile. */
bool input_jobs(const char *path, cJSON *jobs, struct error *error);

/* The members of a list field of an operation. */
const struct field *input_fields_of(const char *operation, const char *list);
