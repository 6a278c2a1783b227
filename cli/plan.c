/* migbook plan: the greedy allocator on totals. */
#include "api/batches.h"
#include "cli.h"
#include "input.h"
#include "workloads.h"

enum {
    OFFER_LIMIT = 256,
    AMOUNT_LIMIT = 1000000,
};

static const struct field total_fields[] = {
    {"total_compute_slices", FIELD_INTEGER, .required = true, .most = AMOUNT_LIMIT},
    {"total_memory_gb", FIELD_NUMBER, .required = true, .most = 1000 * AMOUNT_LIMIT},
    {0},
};

static const struct field offer_fields[] = {
    {"name", FIELD_NAME, .required = true},
    {"compute_slices", FIELD_INTEGER, .required = true, .most = AMOUNT_LIMIT},
    {"memory_gb", FIELD_NUMBER, .required = true, .most = 1000 * AMOUNT_LIMIT},
    {0},
};

struct problem {
    cJSON *totals;
    cJSON *offers;
    cJSON *workloads;
};

static bool read_problem(const cJSON *document, struct problem *problem, struct error *error)
{
    problem->totals = input_check(input_member(document, "gpu_config"), total_fields, error);
    if (problem->totals == NULL)
        return FAIL_AT(error, "gpu_config");

    problem->offers = input_list(document, "mig_profiles", offer_fields, OFFER_LIMIT, error);
    if (problem->offers == NULL)
        return false;

    problem->workloads = json_array();
    return workloads_read(document, problem->workloads, error);
}

static cJSON *solve(const struct problem *problem)
{
    struct measure offers[OFFER_LIMIT];
    const char *names[OFFER_LIMIT];
    int offer_count = 0;
    JSON_FOR_EACH (offer, problem->offers) {
        names[offer_count] = json_text(offer, "name");
        offers[offer_count++] = (struct measure){(int)json_integer(offer, "compute_slices"),
                                                 json_number(offer, "memory_gb")};
    }

    struct measure totals = {(int)json_integer(problem->totals, "total_compute_slices"),
                             json_number(problem->totals, "total_memory_gb")};
    struct workload *workloads = workloads_from_json(problem->workloads);
    int count = json_count(problem->workloads);
    greedy_plan(workloads, count, offers, offer_count, totals);

    struct allocation_reply out;
    allocation_reply_begin(&out, json_object());
    for (const struct workload *workload = workloads; workload < workloads + count; workload++) {
        if (workload->offer == GREEDY_REJECTED)
            allocation_reply_reject(&out, workload->name);
        else
            allocation_reply_serve(&out, workload->name, names[workload->offer],
                                   offers[workload->offer]);
    }
    allocation_reply_end(&out, totals);
    free(workloads);
    return out.reply;
}

bool run_plan(struct cli *cli)
{
    const char *path = cli_argument(cli);
    cJSON *document = path != NULL ? input_read_json(path, &cli->error) : NULL;
    if (document == NULL)
        return false;

    struct problem problem = {0};
    bool valid = read_problem(document, &problem, &cli->error) || FAIL_AT(&cli->error, "%s", path);
    if (valid) {
        cJSON *result = solve(&problem);
        cli_present(cli, result);
        cJSON_Delete(result);
    }

    cJSON_Delete(problem.totals);
    cJSON_Delete(problem.offers);
    cJSON_Delete(problem.workloads);
    cJSON_Delete(document);
    return valid;
}
