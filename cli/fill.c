/* The parts of a request that come from files. */
#include <string.h>

#include "base/file.h"
#include "cli.h"
#include "client/inventory.h"
#include "input.h"

bool fill_workloads(struct cli *cli, cJSON *request)
{
    const char *path = cli_argument(cli);
    cJSON *workloads = path != NULL ? input_workloads(path, &cli->error) : NULL;
    if (workloads != NULL)
        json_add(request, "workloads", workloads);
    return workloads != NULL;
}

static bool pick_job(struct cli *cli, const cJSON *all, const char *name, cJSON *picked)
{
    struct buffer names = {0};
    JSON_FOR_EACH (job, all) {
        buffer_join(&names, ", ", json_text(job, "name"));
        if (text_equal(json_text(job, "name"), name)) {
            json_add_copy(picked, NULL, job);
            buffer_free(&names);
            return true;
        }
    }
    error_set(&cli->error, STATUS_BAD_REQUEST, "--only: there is no job '%s' among %s", name,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

bool fill_jobs(struct cli *cli, cJSON *request)
{
    cJSON *all = json_array();
    bool valid = cli->options.bare.count > 0 || cli_argument(cli) != NULL;
    FOR_EACH (path, &cli->options.bare)
        valid = valid && input_jobs(*path, all, &cli->error);

    char *only = text_duplicate(cli_option(cli, "only"));
    if (only == NULL) {
        json_add(request, "jobs", all);
        return valid;
    }

    cJSON *picked = json_add_array(request, "jobs");
    for (char *rest = only; valid && rest != NULL;)
        valid = pick_job(cli, all, text_trim(strsep(&rest, ",")), picked);
    free(only);
    cJSON_Delete(all);
    return valid;
}

static bool add_listing(struct cli *cli, struct smi_listing *listing, cJSON *request)
{
    bool whole = cli_option(cli, "whole") != NULL;
    cJSON *gpus = json_add_array(request, "gpus");
    for (struct smi_gpu *gpu = listing->gpus; gpu < listing->gpus + listing->count; gpu++) {
        /* `nvidia-smi -L` does not show the mode of a GPU that has no instances. */
        if (whole && gpu->mode == MIG_UNKNOWN)
            gpu->mode = MIG_OFF;
        if (whole || gpu->mode != MIG_OFF)
            inventory_add(gpus, gpu);
        else
            cli_say(cli, "GPU %d has MIG off and is left out; --whole offers it uncut", gpu->index);
    }
    return json_count(gpus) > 0 || CLI_FAIL_INPUT(cli, "no GPU is left to import");
}

bool fill_gpus(struct cli *cli, cJSON *request)
{
    const char *path = cli_argument(cli);
    struct buffer text = {0};
    struct smi_listing *listing = NEW(struct smi_listing);

    bool valid = path != NULL && file_read_text(path, &text, &cli->error) &&
                 (smi_parse(buffer_text(&text), listing, &cli->error) ||
                  FAIL_AT(&cli->error, "%s", text_equal(path, "-") ? "standard input" : path)) &&
                 add_listing(cli, listing, request);
    free(listing);
    buffer_free(&text);
    return valid;
}
