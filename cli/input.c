#include "input.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "placement/greedy.h"

static bool is_json(const struct buffer *text)
{
    char first = buffer_text(text)[strspn(buffer_text(text), " \t\n")];
    return first == '{' || first == '[';
}

const struct field *input_fields_of(const char *operation, const char *list)
{
    return field_find(operation_find(operation)->fields, list)->members;
}

cJSON *input_read_json(const char *path, struct error *error)
{
    struct buffer text = {0};
    cJSON *document = NULL;
    if (file_read_text(path, &text, error)) {
        document = json_parse(buffer_text(&text), text.length, error);
        if (document == NULL)
            error_prefix(error, "%s", path);
    }
    buffer_free(&text);
    return document;
}

const cJSON *input_member(const cJSON *object, const char *name)
{
    JSON_FOR_EACH (member, cJSON_IsObject(object) ? object : NULL)
        if (text_equal_loosely(member->string, name))
            return member;
    return NULL;
}

/* A number in quotes is that number, a name without them that name, and spaces around go. */
static cJSON *loosen(const cJSON *value, const struct field *field)
{
    if (cJSON_IsNumber(value) && field->type == FIELD_NAME)
        return cJSON_CreateString(phrase_format("%.15g", value->valuedouble).text);
    if (!cJSON_IsString(value))
        return cJSON_Duplicate(value, true);

    char *copy = text_duplicate(value->valuestring);
    cJSON *loose = field_from_word(field, text_trim(copy));
    free(copy);
    return loose;
}

static bool gather_members(const cJSON *object, const struct field *fields, cJSON *out,
                           struct error *error)
{
    const char *stranger = NULL;
    JSON_FOR_EACH (member, object) {
        const struct field *field = fields;
        while (field->name != NULL && !text_equal_loosely(field->name, member->string))
            field++;
        if (field->name == NULL)
            stranger = member->string;
        else if (json_get(out, field->name) != NULL)
            return FAIL_INPUT(error, "%s is given twice", field->name);
        else
            json_add(out, field->name, loosen(member, field));
    }

    for (const struct field *field = fields; stranger != NULL && field->name != NULL; field++)
        if (json_get(out, field->name) == NULL)
            return FAIL_INPUT(error, "it has no %s, and '%.64s' is not known", field->name,
                              stranger);
    return true;
}

cJSON *input_check(const cJSON *object, const struct field *fields, struct error *error)
{
    if (!cJSON_IsObject(object)) {
        error_set(error, STATUS_BAD_REQUEST, "it must be an object");
        return NULL;
    }

    cJSON *members = json_object();
    cJSON *checked = gather_members(object, fields, members, error)
                         ? fields_check(members, fields, error)
                         : NULL;
    cJSON_Delete(members);
    return checked;
}

cJSON *input_list(const cJSON *document, const char *name, const struct field *fields, int limit,
                  struct error *error)
{
    const cJSON *list = cJSON_IsArray(document) ? document : input_member(document, name);
    if (!cJSON_IsArray(list) || json_count(list) > limit) {
        error_set(error, STATUS_BAD_REQUEST, "%s must be a list of at most %d", name, limit);
        return NULL;
    }

    cJSON *checked = json_array();
    int number = 0;
    JSON_FOR_EACH (entry, list) {
        number++;
        cJSON *one = input_check(entry, fields, error);
        if (one == NULL) {
            const char *called = cJSON_GetStringValue(input_member(entry, "name"));
            error_prefix(error, "%s, entry %d%s", name, number,
                         called != NULL ? phrase_format(" ('%.80s')", called).text : "");
            cJSON_Delete(checked);
            return NULL;
        }
        json_add(checked, NULL, one);
    }
    return checked;
}

static bool append_json_list(const struct buffer *text, const char *name,
                             const struct field *fields, cJSON *list, struct error *error)
{
    cJSON *document = json_parse(text->bytes, text->length, error);
    cJSON *entries =
        document != NULL ? input_list(document, name, fields, WORKLOAD_LIMIT, error) : NULL;
    cJSON_Delete(document);
    if (entries != NULL)
        json_merge(list, entries);
    return entries != NULL;
}

typedef bool row_reader(const struct csv *csv, cJSON *list, struct error *error);

static bool append_rows(const struct buffer *text, const char *const *columns, row_reader *read,
                        cJSON *list, struct error *error)
{
    struct csv csv;
    bool valid = csv_open(&csv, buffer_text(text), columns, error);
    while (valid && csv_next(&csv)) {
        valid = read(&csv, list, error) &&
                (json_count(list) <= WORKLOAD_LIMIT ||
                 FAIL_INPUT(error, "a file lists at most %d", WORKLOAD_LIMIT));
        if (!valid)
            error_prefix(error, "line %d", csv.row.line);
    }
    valid = valid && csv_finished(&csv, error);
    csv_close(&csv);
    return valid;
}

/* A list that may come as JSON or as a table. */
struct list_format {
    const char *name;
    const struct field *fields;
    const char *const *columns;
    row_reader *read_row;
};

static bool append_file(const char *path, const struct list_format *format, cJSON *list,
                        struct error *error)
{
    struct buffer text = {0};
    bool valid = file_read_text(path, &text, error);
    if (valid) {
        valid = is_json(&text) ? append_json_list(&text, format->name, format->fields, list, error)
                               : append_rows(&text, format->columns, format->read_row, list, error);
        if (!valid)
            error_prefix(error, "%s", path);
    }
    buffer_free(&text);
    return valid;
}

static const char *const workload_columns[] = {"name|workload", "min_compute_slices",
                                               "min_memory_gb", NULL};

static bool read_workload(const struct csv *csv, cJSON *list, struct error *error)
{
    cJSON *row = json_object();
    json_add_text(row, "name", csv_text(csv, workload_columns[0]));

    bool valid = true;
    for (const char *const *column = workload_columns + 1; *column != NULL && valid; column++) {
        double number = 0;
        valid = csv_number(csv, *column, &number, error);
        json_add_number(row, *column, number);
    }

    cJSON *checked =
        valid ? fields_check(row, input_fields_of("allocate", "workloads"), error) : NULL;
    cJSON_Delete(row);
    if (checked != NULL)
        json_add(list, NULL, checked);
    return checked != NULL;
}

cJSON *input_workloads(const char *path, struct error *error)
{
    const struct list_format format = {"workloads", input_fields_of("allocate", "workloads"),
                                       workload_columns, read_workload};
    cJSON *list = json_array();
    if (append_file(path, &format, list, error))
        return list;
    cJSON_Delete(list);
    return NULL;
}

static const char *const curve_columns[] = {"name|job|model", "profile", "throughput|samples_per_s",
                                            NULL};

static cJSON *curve_of(cJSON *jobs, const char *name)
{
    JSON_FOR_EACH (job, jobs)
        if (text_equal(json_text(job, "name"), name))
            return json_get(job, "curve");

    cJSON *job = json_add_object(jobs, NULL);
    json_add_text(job, "name", name);
    return json_add_object(job, "curve");
}

static bool add_point(const struct csv *csv, cJSON *curve, struct error *error)
{
    struct phrase profile = phrase_format("%s", csv_text(csv, "profile"));
    text_lower(profile.text);

    double throughput = 0;
    if (!csv_number(csv, curve_columns[2], &throughput, error))
        return false;
    if (throughput < 0)
        return FAIL_INPUT(error, "the throughput is negative");
    if (json_has(curve, profile.text))
        return FAIL_INPUT(error, "%s is given twice", profile.text);

    json_add_number(curve, profile.text, throughput);
    return true;
}

/* Each batch size of a model is a job of its own, such as bert/4. */
static bool read_point(const struct csv *csv, cJSON *jobs, struct error *error)
{
    struct buffer name = {0};
    double batch = 0;
    buffer_add(&name, csv_text(csv, curve_columns[0]));
    bool valid = name.length > 0 || FAIL_INPUT(error, "the job has no name");
    if (valid && csv_text(csv, "batch|batch_size")[0] != '\0') {
        valid = csv_number(csv, "batch|batch_size", &batch, error);
        buffer_format(&name, "/%.15g", batch);
    }

    valid = valid && (add_point(csv, curve_of(jobs, name.bytes), error) ||
                      FAIL_AT(error, "job '%.128s'", name.bytes));
    buffer_free(&name);
    return valid;
}

bool input_jobs(const char *path, cJSON *jobs, struct error *error)
{
    const struct list_format format = {"jobs", input_fields_of("share", "jobs"), curve_columns,
                                       read_point};
    return append_file(path, &format, jobs, error);
}
