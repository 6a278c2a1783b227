#include "workloads.h"

#include "batch.h"
#include "placement/greedy.h"

#define NAME_COLUMN "name|workload"
#define SLICES_COLUMN "min_compute_slices|compute_slices|slices"
#define MEMORY_COLUMN "min_memory_gb|memory_gb"
#define COUNT_COLUMN "count|quantity|replicas"

static const struct field count_field[] = {{"count", FIELD_INTEGER, .most = WORKLOAD_LIMIT}, {0}};

/* Takes the count out of an entry. */
static bool take_count(cJSON *entry, int64_t *count, struct error *error)
{
    cJSON *taken = json_object();
    const cJSON *member = input_member(entry, "count");
    if (member != NULL)
        json_add(taken, "count", cJSON_DetachItemViaPointer(entry, (cJSON *)member));

    cJSON *checked = input_check(taken, count_field, error);
    *count = json_integer_or(checked, "count", 1);
    bool valid = checked != NULL;
    cJSON_Delete(checked);
    cJSON_Delete(taken);
    return valid;
}

static void append_numbered(const cJSON *workload, int64_t count, cJSON *list)
{
    for (int number = 1; number <= count; number++) {
        struct buffer name = {0};
        buffer_add(&name, json_text(workload, "name"));
        if (count > 1)
            buffer_format(&name, "-%d", number);

        cJSON *copy = json_add(list, NULL, cJSON_Duplicate(workload, true));
        cJSON_ReplaceItemInObjectCaseSensitive(copy, "name", cJSON_CreateString(name.bytes));
        buffer_free(&name);
    }
}

static bool append_entry(const cJSON *entry, cJSON *list, struct error *error)
{
    cJSON *copy = cJSON_Duplicate(entry, true);
    int64_t count = 0;
    cJSON *workload = take_count(copy, &count, error)
                          ? input_check(copy, input_fields_of("allocate", "workloads"), error)
                          : NULL;
    bool valid = workload != NULL && (json_count(list) + count <= WORKLOAD_LIMIT ||
                                      FAIL_INPUT(error, "a batch has at most %d", WORKLOAD_LIMIT));
    if (valid)
        append_numbered(workload, count, list);

    cJSON_Delete(workload);
    cJSON_Delete(copy);
    return valid;
}

bool workloads_read(const cJSON *document, cJSON *list, struct error *error)
{
    const cJSON *entries = input_entries(document, "workloads");
    if (entries == NULL)
        return FAIL_INPUT(error, "it has no list 'workloads'");

    int number = 0;
    JSON_FOR_EACH (entry, entries) {
        number++;
        if (!append_entry(entry, list, error))
            return input_blame_entry("workloads", number, entry, error);
    }
    return true;
}

static bool copy_number(const struct csv *csv, const char *column, cJSON *entry, const char *key,
                        struct error *error)
{
    double number = 0;
    bool valid = csv_number(csv, column, &number, error);
    json_add_number(entry, key, number);
    return valid;
}

static bool read_row(const struct csv *csv, cJSON *list, struct error *error)
{
    cJSON *entry = json_object();
    json_add_text(entry, "name", csv_text(csv, NAME_COLUMN));

    bool has_count = csv_text(csv, COUNT_COLUMN)[0] != '\0';
    bool valid = copy_number(csv, SLICES_COLUMN, entry, "min_compute_slices", error) &&
                 copy_number(csv, MEMORY_COLUMN, entry, "min_memory_gb", error) &&
                 (!has_count || copy_number(csv, COUNT_COLUMN, entry, "count", error)) &&
                 append_entry(entry, list, error);
    cJSON_Delete(entry);
    return valid;
}

bool fill_workloads(struct cli *cli, cJSON *request)
{
    const struct batch_format format = {
        .list = "workloads",
        .read_json = workloads_read,
        .read_row = read_row,
        .columns = (const char *const[]){NAME_COLUMN, SLICES_COLUMN, MEMORY_COLUMN, NULL},
        .known_keys = (const char *const[]){"name|min_compute_slices|min_memory_gb|count", NULL},
        .known_columns =
            (const char *const[]){NAME_COLUMN, SLICES_COLUMN, MEMORY_COLUMN, COUNT_COLUMN, NULL},
    };

    const char *path = cli_argument(cli);
    cJSON *workloads = json_add_array(request, "workloads");
    return path != NULL && batch_read(cli, path, &format, workloads) &&
           batch_check_names(cli, workloads);
}
