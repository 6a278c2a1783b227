/* migbook-admin gpu import: from what nvidia-smi printed to the GPUs of a request. */
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "cli.h"
#include "client/inventory.h"
#include "mig/builtin.h"

static bool skip_gpu(struct cli *cli, struct smi_listing *listing, const char *name)
{
    for (int i = 0; i < listing->count; i++) {
        struct smi_gpu *gpu = &listing->gpus[i];
        if (text_equal(phrase_format("%d", gpu->index).text, name) ||
            strcasecmp(gpu->uuid, name) == 0) {
            memmove(gpu, gpu + 1, (size_t)(--listing->count - i) * sizeof *gpu);
            return true;
        }
    }
    return CLI_FAIL_INPUT(cli, "--skip: no listed GPU has the index or UUID '%.64s'", name);
}

static bool skip_gpus(struct cli *cli, struct smi_listing *listing)
{
    char *names = text_duplicate(cli_option(cli, "skip"));
    bool valid = true;
    for (char *rest = names; valid && rest != NULL;)
        valid = skip_gpu(cli, listing, text_trim(strsep(&rest, ",")));
    free(names);
    return valid;
}

/* In `nvidia-smi -L`, a GPU with MIG on and no instances looks like one with MIG off. */
static bool assume_mig_off(struct cli *cli, struct smi_gpu *gpu)
{
    if (builtin_model_of_product(gpu->product) != NULL)
        return CLI_FAIL_INPUT(cli,
                              "--whole: the listing does not show whether GPU %d has MIG on or "
                              "off. Give the output of '" SMI_QUERY "', or add --skip %d",
                              gpu->index, gpu->index);
    gpu->mode = MIG_OFF;
    return true;
}

static bool add_listing(struct cli *cli, struct smi_listing *listing, cJSON *request)
{
    if (listing->complaint_count > 0)
        cli_say(cli, "%d GPU%s left out, since nvidia-smi says: %s", listing->complaint_count,
                listing->complaint_count == 1 ? " is" : "s are", listing->first_complaint);

    bool whole = cli_option(cli, "whole") != NULL;
    cJSON *gpus = json_add_array(request, "gpus");
    for (struct smi_gpu *gpu = listing->gpus; gpu < listing->gpus + listing->count; gpu++) {
        if (whole && gpu->mode == MIG_UNKNOWN && !assume_mig_off(cli, gpu))
            return false;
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
                  FAIL_AT(&cli->error, "%s", file_name(path))) &&
                 skip_gpus(cli, listing) && add_listing(cli, listing, request);
    free(listing);
    buffer_free(&text);
    return valid;
}
