#include "agent/agent.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/time_text.h"
#include "client/inventory.h"

enum {
    CALL_TIMEOUT_SECONDS = 15,

    /* One failed call is no reason to take a GPU away from its holders. */
    TROUBLED_PASSES_LIMIT = 3,
};

#define REGISTER_EVERY (INT64_C(60) * 1000000)

/* A failing GPU spoils the first few passes. After that the others go on without it. */
static bool tolerate(struct agent *agent, int index, struct error *error)
{
    error_prefix(error, "GPU %d", index);
    if (++agent->troubled_passes < TROUBLED_PASSES_LIMIT && !agent->single_pass)
        return false;

    log_line("leaving out %s", error->message);
    return true;
}

static bool discover(struct agent *agent, struct error *error)
{
    unsigned count = 0;
    if (!nvml_check(&agent->nvml, agent->nvml.count_devices(&count), "count the GPUs", error))
        return false;

    agent->cards.count = 0;
    for (int index = 0; index < (int)MINIMUM(count, SMI_GPU_LIMIT); index++) {
        struct card card;
        if (!card_discover(&card, &agent->nvml, index, error)) {
            if (!tolerate(agent, index, error))
                return false;
        } else if (card.about.mode == MIG_ON || agent->offers_whole) {
            VECTOR_PUSH(&agent->cards, card);
        } else if (agent->passes == 0) {
            log_line("GPU %d (%s) has MIG off and is left alone; --whole offers it uncut", index,
                     card.about.product);
        }
    }
    return true;
}

/* The ledger may have retired a GPU, or still have it in its other MIG mode. */
static bool is_usable(const struct card *card, const cJSON *gpu)
{
    const char *model = text_or(json_text(gpu, "model"), "");
    return !text_equal(json_text(gpu, "outcome"), "retired") &&
           (strstr(model, "-" WHOLE_PROFILE) != NULL) == (card->about.mode == MIG_OFF);
}

static void take_registration(struct agent *agent, const cJSON *reply)
{
    const cJSON *gpu = json_first(json_get(reply, "gpus"));
    int kept = 0;
    for (int i = 0; i < agent->cards.count && gpu != NULL; i++, gpu = gpu->next) {
        const char *outcome = text_or(json_text(gpu, "outcome"), "");
        if (agent->reconciler.dry_run)
            printf("would have %s as %s (%s)\n", json_text(gpu, "name"), json_text(gpu, "model"),
                   outcome);
        else if (agent->passes == 0 ||
                 (!text_equal(outcome, "unchanged") && !text_equal(outcome, "retired")))
            log_line("%s is a %s (%s)", json_text(gpu, "name"), json_text(gpu, "model"), outcome);

        if (is_usable(&agent->cards.items[i], gpu))
            agent->cards.items[kept++] = agent->cards.items[i];
    }
    agent->cards.count = kept;

    JSON_FOR_EACH (warning, agent->passes == 0 ? json_get(reply, "warnings") : NULL)
        log_line("%s", warning->valuestring);
}

static cJSON *request_for_node(const struct agent *agent, const char *operation)
{
    cJSON *request = request_new(operation);
    json_add_text(request, "node", agent->node);
    return request;
}

static bool register_cards(struct agent *agent, struct error *error)
{
    if (!discover(agent, error))
        return false;

    cJSON *request = request_for_node(agent, "gpu.import");
    json_add_flag(request, "keep_retired", true);
    json_add_flag(request, "dry_run", agent->reconciler.dry_run);
    cJSON *gpus = json_add_array(request, "gpus");
    FOR_EACH (card, &agent->cards)
        json_add_integer(inventory_add(gpus, &card->about), "memory_gb", card->memory_gb);

    cJSON *reply = client_ask(agent->client, request, error);
    if (reply == NULL)
        return false;

    take_registration(agent, reply);
    agent->registered_at = monotonic_microseconds();
    cJSON_Delete(reply);
    return true;
}

static bool scan_cards(struct agent *agent, struct error *error)
{
    for (int i = agent->cards.count - 1; i >= 0; i--) {
        struct card *card = &agent->cards.items[i];
        if (card_scan(card, error))
            continue;
        if (!tolerate(agent, card->about.index, error))
            return false;
        *card = agent->cards.items[--agent->cards.count];
    }
    return true;
}

static bool reconcile_and_report(struct agent *agent, const cJSON *wanted, struct error *error)
{
    struct reconciler *reconciler = &agent->reconciler;
    cJSON *report = request_for_node(agent, "agent.sync");
    cJSON *gpus = json_add_array(report, "gpus");
    reconciler->wanted = wanted;
    reconciler->instances = json_add_array(report, "instances");
    reconciler->obstacles = json_add_array(report, "obstacles");

    FOR_EACH (card, &agent->cards) {
        json_add_text(gpus, NULL, card->about.uuid);
        reconcile_card(reconciler, card);
    }
    reconciler->adopt = false;

    cJSON *reply = reconciler->dry_run ? report : client_ask(agent->client, report, error);
    cJSON_Delete(reply);
    return reply != NULL;
}

static bool run_pass(struct agent *agent, struct error *error)
{
    if (agent->client == NULL)
        agent->client = client_open(agent->options, CALL_TIMEOUT_SECONDS, error);
    if (agent->client == NULL)
        return false;

    bool due = agent->registered_at == 0 ||
               monotonic_microseconds() - agent->registered_at > REGISTER_EVERY;
    if ((due && !register_cards(agent, error)) || !scan_cards(agent, error))
        return false;

    cJSON *reply = client_ask(agent->client, request_for_node(agent, "agent.sync"), error);
    bool reported =
        reply != NULL && reconcile_and_report(agent, json_get(reply, "instances"), error);
    cJSON_Delete(reply);
    return reported;
}

bool agent_pass(struct agent *agent, struct error *error)
{
    if (run_pass(agent, error)) {
        agent->troubled_passes = 0;
        agent->passes++;
        return true;
    }

    /* Whatever went wrong, the next pass begins from nothing. */
    client_close(agent->client);
    agent->client = NULL;
    agent->registered_at = 0;
    return false;
}

void agent_close(struct agent *agent)
{
    client_close(agent->client);
    VECTOR_FREE(&agent->cards);
    journal_close(&agent->reconciler.journal);
    nvml_close(&agent->nvml);
}
