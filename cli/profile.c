/* migbook profile: the sampling phase of water-filling. */
#include <libgen.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/csv.h"
#include "base/file.h"
#include "job.h"

/* A number that is no part of a word, such as the 4 in "epoch4". */
static const char any_number[] = "\\<([0-9]+(\\.[0-9]+)?([eE][-+]?[0-9]+)?)";

struct sampler {
    struct cli *cli;
    char *node;
    const char *model;
    bool reads_output;
    regex_t pattern;
    cJSON *curve;
};

static void match_line(const struct sampler *sampler, const char *line, double *throughput)
{
    regmatch_t match[2];
    for (const char *at = line;
         regexec(&sampler->pattern, at, 2, match, at == line ? 0 : REG_NOTBOL) == 0 &&
         match[0].rm_eo > 0;
         at += match[0].rm_eo) {
        regmatch_t number = match[1].rm_so >= 0 ? match[1] : match[0];
        double value = 0;
        if (text_to_number(
                phrase_format("%.*s", (int)(number.rm_eo - number.rm_so), at + number.rm_so).text,
                &value))
            *throughput = value;
    }
}

/* What the command printed goes to standard error, since standard output is for the curve. */
static double read_throughput(const struct sampler *sampler, FILE *output)
{
    double throughput = 0;
    char *line = NULL;
    size_t size = 0;
    rewind(output);
    while (getline(&line, &size, output) > 0) {
        fputs(line, stderr);
        match_line(sampler, line, &throughput);
    }
    free(line);
    return throughput;
}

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

/* Returns false only where going on would be pointless. */
static bool sample(struct sampler *sampler, const char *profile)
{
    struct cli *cli = sampler->cli;
    FILE *output = sampler->reads_output ? tmpfile() : NULL;
    if (sampler->reads_output && output == NULL)
        return CLI_FAIL(cli, STATUS_CONFLICT,
                        "cannot make a temporary file for the command's output");

    struct job job = {cli->options.command,
                      .output = output != NULL ? fileno(output) : STDERR_FILENO};
    cJSON *request = request_for(sampler, profile);
    bool started = request != NULL && job_run(cli, request, &job);
    double throughput =
        output != NULL ? read_throughput(sampler, output) : 1 / MAXIMUM(job.seconds, 1e-6);
    if (output != NULL)
        fclose(output);

    if (job.signal != 0)
        return CLI_FAIL(cli, STATUS_CONFLICT, "interrupted; no curve was written");
    if (started) {
        note_result(sampler, profile, &job, throughput);
        return true;
    }
    if (cli->error.status != STATUS_NO_CAPACITY && cli->error.status != STATUS_QUOTA_EXCEEDED)
        return false;

    cli_say(cli, "%s was not measured (see --wait): %s", profile, cli->error.message);
    return true;
}

static bool is_among(const char *list, const char *name)
{
    while (*list != '\0') {
        size_t length = strcspn(list, ", ");
        if (length == strlen(name) && strncasecmp(list, name, length) == 0)
            return true;
        list += length + (list[length] != '\0');
    }
    return false;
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
    const char *only = cli_option(sampler->cli, "profiles");
    cJSON *reply = list_profiles(sampler);
    bool going = reply != NULL;
    int tried = 0;

    JSON_FOR_EACH (profile, json_get(reply, "profiles")) {
        const char *name = json_text(profile, "name");
        sampler->model = json_text(profile, "model");
        if (going && (only != NULL ? is_among(only, name) : strpbrk(name, "+-") == NULL)) {
            going = sample(sampler, name);
            tried++;
        }
    }
    cJSON_Delete(reply);

    if (going && tried == 0)
        return CLI_FAIL_INPUT(sampler->cli, "--profiles names none that this node offers");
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
    if (cli_option(cli, "out") == NULL ||
        !file_write(cli_option(cli, "out"), &cli->out, 0666, &cli->error))
        return cli_option(cli, "out") == NULL;

    buffer_cut(&cli->out, 0);
    return true;
}

bool run_profile(struct cli *cli)
{
    const char *pattern = cli_option(cli, "pattern");
    struct sampler sampler = {cli, .reads_output =
                                       pattern != NULL || cli_option(cli, "from_output") != NULL};
    if (!job_prepare(cli))
        return false;
    if (regcomp(&sampler.pattern, text_or(pattern, any_number), REG_EXTENDED) != 0)
        return CLI_FAIL_INPUT(cli, "--pattern is not an extended regular expression");

    char *program = text_duplicate(cli->options.command[0]);
    cJSON *document = json_object();
    cJSON *job = json_add_object(json_add_array(document, "jobs"), NULL);
    json_add_text(job, "name", text_or(cli_option(cli, "name"), basename(program)));
    sampler.curve = json_add_object(job, "curve");

    bool measured =
        job_choose_node(cli, &sampler.node) && sample_all(&sampler) && write_curve(cli, document);
    regfree(&sampler.pattern);
    cJSON_Delete(document);
    free(sampler.node);
    free(program);
    return measured;
}
