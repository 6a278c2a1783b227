/* The jobs of `share`: from JSON, or from a table with a row for each job and profile. */
#include <string.h>
#include <strings.h>

#include "batch.h"
#include "placement/greedy.h"

#define NAME_COLUMN "name|job|model"
#define THROUGHPUT_COLUMN "throughput|samples_per_s"
#define BATCH_COLUMN "batch|batch_size"

static bool read_json(const cJSON *document, cJSON *jobs, struct error *error)
{
    cJSON *entries =
        input_list(document, "jobs", input_fields_of("share", "jobs"), WORKLOAD_LIMIT, error);
    if (entries != NULL)
        json_merge(jobs, entries);
    return entries != NULL;
}

/* Rows of bert and of Bert are one job, since half a curve each would size both wrongly. */
static cJSON *find_job(const cJSON *jobs, const char *name)
{
    JSON_FOR_EACH (job, jobs)
        if (strcasecmp(json_text(job, "name"), name) == 0)
            return job;
    return NULL;
}

static cJSON *curve_of(cJSON *jobs, const char *name)
{
    cJSON *job = find_job(jobs, name);
    if (job != NULL)
        return json_get(job, "curve");

    job = json_add_object(jobs, NULL);
    json_add_text(job, "name", name);
    return json_add_object(job, "curve");
}

static bool add_point(const struct csv *csv, cJSON *curve, struct error *error)
{
    struct phrase profile = input_profile_name(csv_text(csv, "profile"));
    if (profile.text[0] == '\0')
        return FAIL_INPUT(error, "'profile' is empty");

    double throughput = 0;
    if (!csv_number(csv, THROUGHPUT_COLUMN, &throughput, error))
        return false;
    if (throughput < 0)
        return FAIL_INPUT(error, "the throughput is negative");
    if (json_has(curve, profile.text))
        return FAIL_INPUT(error, "%s is given twice", profile.text);
    if (json_count(curve) == CURVE_LIMIT)
        return FAIL_INPUT(error, "a curve has at most %d profiles", CURVE_LIMIT);

    json_add_number(curve, profile.text, throughput);
    return true;
}

/* Each batch size of a model is a job of its own, such as bert/4. */
static bool read_row(const struct csv *csv, cJSON *jobs, struct error *error)
{
    struct buffer name = {0};
    double batch = 0;
    buffer_add(&name, csv_text(csv, NAME_COLUMN));
    bool valid = (name.length > 0 && name.length <= NAME_LIMIT && text_is_printable(name.bytes)) ||
                 FAIL_INPUT(error, "a job's name must be 1 to %d bytes without control characters",
                            NAME_LIMIT);
    if (valid && csv_text(csv, BATCH_COLUMN)[0] != '\0') {
        valid = csv_number(csv, BATCH_COLUMN, &batch, error);
        buffer_format(&name, "/%.15g", batch);
    }

    valid = valid && (add_point(csv, curve_of(jobs, name.bytes), error) ||
                      FAIL_AT(error, "job '%.128s'", name.bytes));
    buffer_free(&name);
    return valid;
}

static bool pick_job(struct cli *cli, const cJSON *all, const char *name, cJSON *picked)
{
    const cJSON *job = find_job(all, name);
    if (job != NULL) {
        json_add_copy(picked, NULL, job);
        return true;
    }

    struct buffer names = {0};
    JSON_FOR_EACH (other, all)
        buffer_join(&names, ", ", json_text(other, "name"));
    error_set(&cli->error, STATUS_BAD_REQUEST, "--only: there is no job '%.128s' among %s", name,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool pick_jobs(struct cli *cli, const cJSON *all, cJSON *picked)
{
    char *only = text_duplicate(cli_option(cli, "only"));
    if (only == NULL)
        json_merge(picked, cJSON_Duplicate(all, true));

    bool valid = true;
    for (char *rest = only; valid && rest != NULL;)
        valid = pick_job(cli, all, text_trim(strsep(&rest, ",")), picked);
    free(only);
    return valid;
}

/* A slip in one row's name makes a job of that row, and leaves a gap in another's curve. */
static void mention_stray_rows(const struct cli *cli, const cJSON *jobs)
{
    JSON_FOR_EACH (job, jobs) {
        const cJSON *point = json_first(json_get(job, "curve"));
        JSON_FOR_EACH (other, point->next == NULL ? jobs : NULL) {
            const cJSON *curve = json_get(other, "curve");
            if (json_count(curve) > 1 && !json_has(curve, point->string)) {
                cli_say(cli, "'%s' has only %s, which '%s' lacks; they count as two jobs",
                        json_text(job, "name"), point->string, json_text(other, "name"));
                return;
            }
        }
    }
}

bool fill_jobs(struct cli *cli, cJSON *request)
{
    const struct batch_format format = {
        .list = "jobs",
        .read_json = read_json,
        .read_row = read_row,
        .columns = (const char *const[]){NAME_COLUMN, "profile", THROUGHPUT_COLUMN, NULL},
        .known_keys = (const char *const[]){"name|curve", NULL},
    };

    cJSON *all = json_array();
    bool valid = cli->options.bare.count > 0 || cli_argument(cli) != NULL;
    FOR_EACH (path, &cli->options.bare)
        valid = valid && batch_read(cli, *path, &format, all);

    valid = valid && batch_check_names(cli, all) &&
            pick_jobs(cli, all, json_add_array(request, "jobs"));
    if (valid)
        mention_stray_rows(cli, json_get(request, "jobs"));
    cJSON_Delete(all);
    return valid;
}
