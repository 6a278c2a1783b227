/* migbook profile: the sampling phase of water-filling. */
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/csv.h"
#include "base/file.h"
#include "job.h"
#include "throughput.h"

struct sampler {
    struct cli *cli;
    char *node;
    const char *model;
    bool reads_output;
    struct gauge gauge;
    cJSON *curve;
};

static cJSON *request_for(const struct sampler *sampler, const char *profile)
{
    cJSON *request = job_request(sampler->cli, sampler->node);
    if (request == NULL)
        return NULL;

    json_add_text(request, "profile", profile);
    if (!json_has(request, "model"))
        json_add_text(request, "model", sampler->model);
    if (!json_has(request, "duration"))
        json_add_integer(request, "duration", 10 * MINUTE);
    return request;
}

static void note_result(struct sampler *sampler, const char *profile, const struct job *job,
                        double throughput)
{
    const struct cli *cli = sampler->cli;
    if (job->status != 0) {
        cli_say(cli, "%s is left out: the command %s", profile,
                job->status == JOB_TIMED_OUT
                    ? "ran out of time"
                    : phrase_format("failed with status %d", job->status).text);
    } else if (throughput <= 0) {
        cli_say(cli, "%s is left out: the command printed no throughput", profile);
    } else {
        cli_say(cli, "%s: %g", profile, throughput);
        json_add_number(sampler->curve, profile,
                        strtod(phrase_format("%.6g", throughput).text, NULL));
    }
}

static void show_and_close(FILE *output)
{
    char chunk[8192];
    rewind(output);
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, output)) > 0;)
        fwrite(chunk, 1, length, stderr);
    fclose(output);
}

/* Returns false only where going on would be pointless. */
static bool sample(struct sampler *sampler, const char *profile)
{
    struct cli *cli = sampler->cli;
    FILE *output = sampler->reads_output ? tmpfile() : NULL;
    if (sampler->reads_output && output == NULL)
        return CLI_FAIL(cli, STATUS_CONFLICT,
                        "cannot make a temporary file for the command's output");

    /* Standard output is for the curve. A pattern can tell a warning from a result, so it is shown
     * standard error too, where progress bars go. */
    struct job job = {.command = cli->options.command, .streams = {STDERR_FILENO, -1}};
    if (output != NULL)
        job.streams =
            (struct streams){fileno(output), sampler->gauge.has_pattern ? fileno(output) : -1};

    cJSON *request = request_for(sampler, profile);
    bool started = request != NULL && job_run(cli, request, &job);
    double throughput =
        output != NULL ? gauge_read(&sampler->gauge, output) : 1 / MAXIMUM(job.seconds, 1e-6);
    if (output != NULL)
        show_and_close(output);

    if (job.signal != 0)
        return CLI_FAIL(cli, STATUS_CONFLICT, "interrupted; no curve was written");
    if (started) {
        note_result(sampler, profile, &job, throughput);
        return true;
    }
    if (cli->error.status != STATUS_NO_CAPACITY && cli->error.status != STATUS_QUOTA_EXCEEDED)
        return false;

    cli_say(cli, "%s was not measured: %s", profile, cli->error.message);
    return true;
}

/* Marks the profiles that --profiles names, or else all but "+me" and its like. */
static bool choose_profiles(struct cli *cli, const cJSON *profiles)
{
    char *only = text_duplicate(cli_option(cli, "profiles"));
    JSON_FOR_EACH (profile, only == NULL ? profiles : NULL)
        if (strpbrk(json_text(profile, "name"), "+-") == NULL)
            json_add_flag(profile, "chosen", true);

    bool offered = true;
    for (char *rest = only; rest != NULL && offered;) {
        const char *name = text_trim(strsep(&rest, ","));
        cJSON *profile = json_first(profiles);
        while (profile != NULL && strcasecmp(json_text(profile, "name"), name) != 0)
            profile = profile->next;

        offered = profile != NULL ||
                  CLI_FAIL_INPUT(cli, "--profiles: this node's model offers no '%.64s'", name);
        if (offered)
            json_add_flag(profile, "chosen", true);
    }
    free(only);
    return offered;
}

/* The profiles of the node's first GPU, or of --model, smallest first. */
static cJSON *list_profiles(struct sampler *sampler)
{
    struct cli *cli = sampler->cli;
    cJSON *request = request_new("status");
    json_add_text(request, "node", sampler->node);
    cJSON *status = cli_ask(cli, request);
    if (status == NULL)
        return NULL;

    request = request_new("profiles");
    json_add_text(request, "model",
                  text_or(cli_option(cli, "model"),
                          json_text(json_first(json_get(status, "gpus")), "model")));
    cJSON_Delete(status);
    return cli_ask(cli, request);
}

static bool sample_all(struct sampler *sampler)
{
    cJSON *reply = list_profiles(sampler);
    const cJSON *profiles = json_get(reply, "profiles");
    bool going = reply != NULL && choose_profiles(sampler->cli, profiles);
    JSON_FOR_EACH (profile, profiles) {
        sampler->model = json_text(profile, "model");
        if (going && json_flag(profile, "chosen"))
            going = sample(sampler, json_text(profile, "name"));
    }
    cJSON_Delete(reply);

    return going && (json_count(sampler->curve) > 0 ||
                     CLI_FAIL(sampler->cli, STATUS_CONFLICT, "no profile gave a measurement"));
}

static bool write_curve(struct cli *cli, const cJSON *document)
{
    const cJSON *job = json_first(json_get(document, "jobs"));
    if (cli->format == FORMAT_CSV) {
        buffer_add(&cli->out, "name,profile,throughput\n");
        JSON_FOR_EACH (point, json_get(job, "curve")) {
            csv_add_text(&cli->out, json_text(job, "name"));
            buffer_format(&cli->out, ",%s,%g\n", point->string, point->valuedouble);
        }
    } else {
        json_print(&cli->out, document);
        buffer_add_char(&cli->out, '\n');
    }

    /* If the file cannot be written, the curve goes to standard output and is not lost. */
    const char *path = cli_option(cli, "out");
    if (path == NULL)
        return true;
    if (!file_write(path, &cli->out, 0666, &cli->error))
        return false;
    buffer_cut(&cli->out, 0);
    return true;
}

bool run_profile(struct cli *cli)
{
    const char *pattern = cli_option(cli, "pattern");
    struct sampler sampler = {cli, .reads_output =
                                       pattern != NULL || cli_option(cli, "from_output") != NULL};
    if (!job_prepare(cli) || !gauge_open(&sampler.gauge, pattern, &cli->error))
        return false;

    char *program = text_duplicate(cli->options.command[0]);
    cJSON *document = json_object();
    cJSON *job = json_add_object(json_add_array(document, "jobs"), NULL);
    json_add_text(job, "name", text_or(cli_option(cli, "name"), basename(program)));
    sampler.curve = json_add_object(job, "curve");

    bool measured =
        job_choose_node(cli, &sampler.node) && sample_all(&sampler) && write_curve(cli, document);
    gauge_close(&sampler.gauge);
    cJSON_Delete(document);
    free(sampler.node);
    free(program);
    return measured;
}
