/* migbook sm-share: thread blocks for several kernels on one SM, beside the simpler policies. */
#include <math.h>
#include <string.h>

#include "cli.h"
#include "fairshare/sm.h"
#include "input.h"
#include "table.h"

enum {
    AMOUNT_LIMIT = 1 << 30,
    CHART_HEIGHT = 6,
    CHART_WIDTH = 64,
};

static const struct field sm_fields[] = {
    {"threads", FIELD_INTEGER, .required = true, .least = 1, .most = AMOUNT_LIMIT},
    {"registers", FIELD_INTEGER, .required = true, .most = AMOUNT_LIMIT},
    {"shared_memory", FIELD_INTEGER, .required = true, .most = AMOUNT_LIMIT},
    {"blocks", FIELD_INTEGER, .required = true, .least = 1, .most = AMOUNT_LIMIT},
    {0},
};

static const struct field kernel_fields[] = {
    {"name", FIELD_NAME, .required = true},
    {"threads", FIELD_INTEGER, .required = true, .least = 1, .most = 1 << 20},
    {"registers_per_thread", FIELD_INTEGER, .required = true, .most = 1 << 16},
    {"shared_memory", FIELD_INTEGER, .most = AMOUNT_LIMIT},
    {"ipc", FIELD_NUMBER, .required = true, .list_limit = SM_BLOCK_LIMIT, .most = AMOUNT_LIMIT},
    {0},
};

struct problem {
    struct sm sm;
    cJSON *entries; /* It owns the kernels' names. */
    struct kernel kernels[KERNEL_LIMIT];
    int count;
    struct sm_plan plans[SM_POLICY_COUNT];
};

static bool read_sm(const cJSON *value, struct sm *sm, struct error *error)
{
    if (cJSON_IsString(value))
        return sm_of_model(value->valuestring, sm, error);

    cJSON *totals = input_check(value, sm_fields, error);
    if (totals == NULL)
        return FAIL_AT(error, "sm (a model's name, or its totals)");
    for (int resource = 0; resource < SM_RESOURCE_COUNT; resource++)
        sm->totals[resource] = json_integer(totals, sm_resource_names[resource]);
    cJSON_Delete(totals);
    return true;
}

static bool read_kernel(const struct sm *sm, const cJSON *entry, struct kernel *kernel,
                        struct error *error)
{
    *kernel = (struct kernel){
        .name = json_text(entry, "name"),
        .threads = json_integer(entry, "threads"),
        .registers_per_thread = json_integer(entry, "registers_per_thread"),
        .shared_memory = json_integer(entry, "shared_memory"),
        .ipc = NEW_ARRAY(double, json_count(json_get(entry, "ipc"))),
    };

    bool runs = false;
    JSON_FOR_EACH (ipc, json_get(entry, "ipc")) {
        kernel->ipc[kernel->ipc_count++] = ipc->valuedouble;
        runs |= ipc->valuedouble > 0;
    }
    return (runs || FAIL_INPUT(error, "ipc has no value above 0")) &&
           sm_check_kernel(sm, kernel, error);
}

static bool read_problem(const cJSON *document, struct problem *problem, struct error *error)
{
    if (!read_sm(input_member(document, "sm"), &problem->sm, error))
        return false;
    problem->entries = input_list(document, "kernels", kernel_fields, KERNEL_LIMIT, error);
    if (problem->entries == NULL)
        return false;

    JSON_FOR_EACH (entry, problem->entries)
        if (!read_kernel(&problem->sm, entry, &problem->kernels[problem->count++], error))
            return FAIL_AT(error, "kernel '%s'", json_text(entry, "name"));
    return problem->count > 0 || FAIL_INPUT(error, "kernels is empty");
}

static void add_plan(const struct problem *problem, const struct sm_plan *plan, cJSON *object)
{
    cJSON *kernels = json_add_array(object, "kernels");
    for (int i = 0; i < problem->count; i++) {
        cJSON *kernel = json_add_object(kernels, NULL);
        json_add_text(kernel, "name", problem->kernels[i].name);
        json_add_integer(kernel, "blocks", plan->blocks[i]);
        json_add_number(kernel, "performance", plan->performance[i]);
    }
    json_add_number(object, "min_performance", plan->min_performance);
    json_add_number(object, "sum_performance", plan->sum_performance);

    cJSON *use = json_add_object(object, "use");
    for (int resource = 0; resource < SM_RESOURCE_COUNT; resource++)
        json_add_number(use, sm_resource_names[resource], plan->use[resource]);
}

static void present_data(struct cli *cli, const struct problem *problem)
{
    cJSON *result = json_object();
    add_plan(problem, &problem->plans[SM_WATER_FILLING], result);
    json_add_text(result, "recommended", sm_policy_names[sm_recommend(problem->plans)]);

    cJSON *policies = json_add_array(result, "policies");
    for (int policy = 0; policy < SM_POLICY_COUNT; policy++) {
        cJSON *entry = json_add_object(policies, NULL);
        json_add_text(entry, "name", sm_policy_names[policy]);
        add_plan(problem, &problem->plans[policy], entry);
    }
    cli_present(cli, result);
    cJSON_Delete(result);
}

static void draw_curve(const struct kernel *kernel, int chosen, struct buffer *out)
{
    /* A long curve shows every nth point, among them the chosen one. */
    int stride = (kernel->ipc_count + CHART_WIDTH - 1) / CHART_WIDTH;
    int first = (chosen - 1) % stride + 1;
    int cell = kernel->ipc_count <= CHART_WIDTH / 3 ? 3 : 1;

    buffer_format(out, "\n%s: %d block%s, %.1f%% of its best\n", kernel->name, chosen,
                  text_plural(chosen), 100 * kernel_performance(kernel, chosen));
    for (int row = CHART_HEIGHT; row >= 1; row--) {
        size_t ink = out->length + strlen("  100% |");
        buffer_format(out, "  %3d%% |", 100 * row / CHART_HEIGHT);
        for (int blocks = first; blocks <= kernel->ipc_count; blocks += stride) {
            long height = lround(kernel_performance(kernel, blocks) * CHART_HEIGHT);
            char mark = MAXIMUM(height, 1) != row ? ' ' : '.';
            if (blocks == chosen && MAXIMUM(height, 1) >= row)
                mark = mark == '.' ? 'O' : ':';
            buffer_format(out, "%*c", cell, mark);
            ink = mark != ' ' ? out->length : ink;
        }
        buffer_cut(out, ink);
        buffer_add(out, "\n");
    }

    int width = cell * ((kernel->ipc_count - first) / stride + 1);
    buffer_add(out, "       +");
    buffer_repeat(out, "-", width);
    buffer_format(out, "\n        %*d", cell, first);
    if (kernel->ipc_count > 1)
        buffer_format(out, "%*d", width - cell, kernel->ipc_count);
    buffer_add(out, " blocks\n");
}

static void present_comparison(struct cli *cli, const struct problem *problem)
{
    struct table table = {0};
    table_header(&table, "policy blocks_each worst sum threads registers shared_memory blocks");
    for (int policy = 0; policy < SM_POLICY_COUNT; policy++) {
        const struct sm_plan *plan = &problem->plans[policy];
        struct buffer blocks = {0};
        for (int i = 0; i < problem->count; i++)
            buffer_join(&blocks, ", ", phrase_format("%d", plan->blocks[i]).text);

        table_cell(&table, "%s", sm_policy_names[policy]);
        table_cell(&table, "%s", buffer_text(&blocks));
        table_cell(&table, "%.1f%%", 100 * plan->min_performance);
        table_cell(&table, "%.1f%%", 100 * plan->sum_performance);
        for (int resource = 0; resource < SM_RESOURCE_COUNT; resource++)
            table_cell(&table, "%.0f%%", 100 * plan->use[resource]);
        buffer_free(&blocks);
    }
    table_print(&table, &cli->out);

    buffer_format(&cli->out,
                  "\nRecommended: %s, under which the worst kernel does best.\n"
                  "This is a plan only: real GPUs offer no such control.\n",
                  sm_policy_names[sm_recommend(problem->plans)]);
    for (int i = 0; i < problem->count; i++)
        draw_curve(&problem->kernels[i], problem->plans[SM_WATER_FILLING].blocks[i], &cli->out);
}

static bool solve(struct cli *cli, struct problem *problem)
{
    for (int policy = 0; policy < SM_POLICY_COUNT; policy++)
        sm_plan(&problem->sm, problem->kernels, problem->count, policy, &problem->plans[policy]);
    if (!problem->plans[SM_WATER_FILLING].possible)
        return CLI_FAIL(cli, STATUS_NO_CAPACITY,
                        "the kernels do not fit one SM together, even at their fewest blocks. With "
                        "SMs of its own (inter-SM), the worst would run at %.1f%% of its best",
                        100 * problem->plans[SM_INTER_SM].min_performance);

    if (cli->format == FORMAT_TABLE)
        present_comparison(cli, problem);
    else
        present_data(cli, problem);
    return true;
}

bool run_sm_share(struct cli *cli)
{
    const char *path = cli_argument(cli);
    cJSON *document = path != NULL ? input_read_json(path, &cli->error) : NULL;
    if (document == NULL)
        return false;

    struct problem *problem = NEW(struct problem);
    bool solved =
        (read_problem(document, problem, &cli->error) || FAIL_AT(&cli->error, "%s", path)) &&
        solve(cli, problem);

    for (int i = 0; i < problem->count; i++)
        free(problem->kernels[i].ipc);
    cJSON_Delete(problem->entries);
    free(problem);
    cJSON_Delete(document);
    return solved;
}
