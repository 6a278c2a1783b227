#include "agent/agent.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/time_text.h"
#include "client/inventory.h"

enum {
    CALL_TIMEOUT_SECONDS = 15,

    /* One failed call is no reason to take a GPU away from its holders. */
    DISCOVERY_ATTEMPTS = 3,

    /* The rest between visits doubles for as long as they find the same. */
    SHORTEST_REST_MICROSECONDS = 250000,
    LONGEST_REST_MICROSECONDS = 8000000,
};

/* One session with the driver. */
struct visit {
    struct agent *agent;
    struct nvml nvml;
    VECTOR(struct card) cards; /* Those that the agent manages. */
    cJSON *remarks;
};

/* Logs a line about how things stand, unless the last visit found the same. */
PRINTF_LIKE(2) static void remark(struct visit *visit, const char *format, ...)
{
    char line[NOTE_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    json_add_text(visit->remarks, NULL, line);
    JSON_FOR_EACH (earlier, visit->agent->remarks)
        if (text_equal(earlier->valuestring, line))
            return;
    log_line("%s", line);
}

static void discover_one(struct visit *visit, int index)
{
    struct card card;
    struct error error;
    bool found = false;
    for (int attempt = 0; attempt < DISCOVERY_ATTEMPTS && !found; attempt++)
        found = card_discover(&card, &visit->nvml, index, &error);

    if (!found)
        remark(visit, "GPU %d is left out: %s", index, error.message);
    else if (card.about.mode == MIG_ON || visit->agent->offers_whole)
        VECTOR_PUSH(&visit->cards, card);
    else
        remark(visit, "GPU %d (%s) has MIG off and is left alone; --whole offers it uncut", index,
               card.about.product);
}

static bool discover(struct visit *visit, struct error *error)
{
    unsigned count = 0;
    if (!nvml_check(&visit->nvml, visit->nvml.count_devices(&count), "count the GPUs", error))
        return false;

    for (int index = 0; index < (int)MINIMUM(count, SMI_GPU_LIMIT); index++)
        discover_one(visit, index);
    return true;
}

/* The ledger keeps a GPU in its former MIG mode for as long as it has live reservations. */
static bool modes_agree(const struct card *card, const cJSON *gpu)
{
    bool listed_whole = strstr(text_or(json_text(gpu, "model"), ""), "-" WHOLE_PROFILE) != NULL;
    return listed_whole == (card->about.mode == MIG_OFF);
}

static void take_registration(struct visit *visit, const cJSON *reply)
{
    const cJSON *gpu = json_first(json_get(reply, "gpus"));
    int kept = 0;
    for (int i = 0; i < visit->cards.count && gpu != NULL; i++, gpu = gpu->next) {
        const char *name = json_text(gpu, "name");
        const char *model = json_text(gpu, "model");
        const char *outcome = json_text(gpu, "outcome");
        if (visit->agent->reconciler.dry_run)
            printf("would register %s as %s (%s)\n", name, model, outcome);
        else
            remark(visit, "%s is registered as %s%s", name, model,
                   text_equal(outcome, "retired") ? ", but retired" : "");

        if (modes_agree(&visit->cards.items[i], gpu))
            visit->cards.items[kept++] = visit->cards.items[i];
    }
    visit->cards.count = kept;

    JSON_FOR_EACH (warning, json_get(reply, "warnings"))
        remark(visit, "%s", warning->valuestring);
}

static cJSON *request_for_node(const struct agent *agent, const char *operation)
{
    cJSON *request = request_new(operation);
    json_add_text(request, "node", agent->node);
    return request;
}

static bool register_cards(struct visit *visit, struct error *error)
{
    struct agent *agent = visit->agent;
    cJSON *request = request_for_node(agent, "gpu.import");
    json_add_flag(request, "keep_retired", true);
    json_add_flag(request, "dry_run", agent->reconciler.dry_run);
    cJSON *gpus = json_add_array(request, "gpus");
    FOR_EACH (card, &visit->cards)
        json_add_integer(inventory_add(gpus, &card->about), "memory_gb", card->memory_gb);

    cJSON *reply = client_ask(agent->client, request, error);
    if (reply != NULL)
        take_registration(visit, reply);
    cJSON_Delete(reply);
    return reply != NULL;
}

static void remark_on_trouble(struct visit *visit, const cJSON *report)
{
    JSON_FOR_EACH (obstacle, json_get(report, "obstacles"))
        remark(visit, "slot %d of %s is withheld: %s", (int)json_integer(obstacle, "slot"),
               json_text(obstacle, "gpu"), json_text(obstacle, "reason"));

    JSON_FOR_EACH (instance, json_get(report, "instances"))
        if (json_has(instance, "problem"))
            remark(visit, "reservation %lld is not ready: %s",
                   (long long)json_integer(instance, "reservation"),
                   json_text(instance, "problem"));
}

/* Returns the `agent.sync` request that tells how it went. */
static cJSON *reconcile(struct visit *visit)
{
    struct reconciler *reconciler = &visit->agent->reconciler;
    cJSON *report = request_for_node(visit->agent, "agent.sync");
    cJSON *gpus = json_add_array(report, "gpus");
    reconciler->wanted = json_get(visit->agent->wanted, "instances");
    reconciler->instances = json_add_array(report, "instances");
    reconciler->obstacles = json_add_array(report, "obstacles");
    reconciler->awaits_exit = false;

    FOR_EACH (card, &visit->cards) {
        json_add_text(gpus, NULL, card->about.uuid);
        reconcile_card(reconciler, card);
    }
    reconciler->adopt = false;
    remark_on_trouble(visit, report);
    return report;
}

/* Deletes what was kept and keeps `value`. Returns whether they differ. */
static bool replace(cJSON **kept, cJSON *value)
{
    bool differs = !cJSON_Compare(*kept, value, true);
    cJSON_Delete(*kept);
    *kept = value;
    return differs;
}

static bool send_report(struct agent *agent, cJSON *report, struct error *error)
{
    bool unsettled = replace(&agent->report, report) || agent->reconciler.awaits_exit;
    agent->visited_at = monotonic_microseconds();
    agent->rest = unsettled ? SHORTEST_REST_MICROSECONDS
                            : MINIMUM(2 * agent->rest, LONGEST_REST_MICROSECONDS);
    if (agent->reconciler.dry_run)
        return true;

    cJSON *reply = client_call(agent->client, report, error);
    bool taken = reply_is_ok(reply, error);
    cJSON_Delete(reply);
    return taken;
}

static bool visit_gpus(struct agent *agent, struct error *error)
{
    struct visit visit = {.agent = agent};
    if (!nvml_open(&visit.nvml, error))
        return false;

    visit.remarks = json_array();
    bool registered = discover(&visit, error) && register_cards(&visit, error);
    cJSON *report = registered ? reconcile(&visit) : NULL;
    nvml_close(&visit.nvml);
    VECTOR_FREE(&visit.cards);
    replace(&agent->remarks, visit.remarks);
    return registered && send_report(agent, report, error);
}

static bool run_pass(struct agent *agent, struct error *error)
{
    if (agent->client == NULL)
        agent->client = client_open(agent->options, CALL_TIMEOUT_SECONDS, error);
    if (agent->client == NULL)
        return false;

    cJSON *wanted = client_ask(agent->client, request_for_node(agent, "agent.sync"), error);
    if (wanted == NULL)
        return false;

    bool changed = replace(&agent->wanted, wanted);
    if (!changed && monotonic_microseconds() - agent->visited_at < agent->rest)
        return true;
    return visit_gpus(agent, error);
}

/* Whatever went wrong, the next pass begins from nothing. */
static void start_afresh(struct agent *agent)
{
    client_close(agent->client);
    agent->client = NULL;
    replace(&agent->wanted, NULL);
    replace(&agent->report, NULL);
}

bool agent_pass(struct agent *agent, struct error *error)
{
    if (run_pass(agent, error))
        return true;
    start_afresh(agent);
    return false;
}

void agent_close(struct agent *agent)
{
    start_afresh(agent);
    cJSON_Delete(agent->remarks);
    journal_close(&agent->reconciler.journal);
}
