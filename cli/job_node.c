/* Whether this machine is the one that a reservation is on, and `migbook env`. */
#include <poll.h>
#include <string.h>

#include "job.h"

enum {
    AGENT_LOOKS = 30,
    AGENT_LOOK_MILLISECONDS = 100,
};

static struct phrase own_node(const struct cli *cli)
{
    const char *given = cli_option(cli, "node");
    return given != NULL ? phrase_format("%s", given) : client_node_name();
}

static const cJSON *find_node(const cJSON *reply, const char *name)
{
    JSON_FOR_EACH (node, json_get(reply, "nodes"))
        if (text_equal(json_text(node, "name"), name))
            return node;
    return NULL;
}

static bool is_served(const cJSON *node)
{
    return json_flag(node, "simulated") || json_flag(node, "agent");
}

/* A service that has just started has yet to hear from the agents, which call twice a second. */
static bool await_agent(struct cli *cli, const char *name)
{
    for (int look = 0; look < AGENT_LOOKS; look++) {
        cJSON *reply = cli_ask(cli, request_new("node.list"));
        if (reply == NULL)
            return false;

        bool served = is_served(find_node(reply, name));
        cJSON_Delete(reply);
        if (served)
            return true;
        if (look == 0)
            cli_say(cli, "waiting a moment for the agent of node %s", name);
        poll(NULL, 0, AGENT_LOOK_MILLISECONDS);
    }
    return CLI_FAIL(cli, STATUS_CONFLICT,
                    "node %s has no running migbook-agent, so no instance would be created", name);
}

static bool choose_simulated(struct cli *cli, const cJSON *reply, const char *own, char **name)
{
    struct buffer real = {0};
    const char *simulated = NULL;
    JSON_FOR_EACH (node, json_get(reply, "nodes")) {
        if (!json_flag(node, "simulated"))
            buffer_join(&real, ", ", json_text(node, "name"));
        else if (simulated == NULL)
            simulated = json_text(node, "name");
    }

    bool found =
        (simulated != NULL && cli_option(cli, "node") == NULL) ||
        CLI_FAIL(
            cli, STATUS_NOT_FOUND,
            "this machine, %s, has no GPUs in the ledger and no migbook-agent; the nodes are: %s",
            own, text_or(real.bytes, text_or(simulated, "none")));
    *name = found && real.length > 0 ? text_duplicate(simulated) : NULL;
    buffer_free(&real);
    return found;
}

bool job_choose_node(struct cli *cli, char **name)
{
    cJSON *reply = cli_ask(cli, request_new("node.list"));
    if (reply == NULL)
        return false;

    struct phrase own = own_node(cli);
    const cJSON *node = find_node(reply, own.text);
    bool usable = node != NULL ? is_served(node) || await_agent(cli, own.text)
                               : choose_simulated(cli, reply, own.text, name);
    if (usable && node != NULL)
        *name = text_duplicate(own.text);
    cJSON_Delete(reply);
    return usable;
}

static bool check_instance(struct cli *cli, long long id, const cJSON *instance)
{
    const char *gpu = text_or(json_text(instance, "gpu"), "");
    const char *device = cJSON_GetStringValue(json_first(json_get(instance, "devices")));
    if (device != NULL && text_starts_with(device, "MIG-sim-"))
        return true;

    struct phrase node = phrase_format("%.*s", (int)strcspn(gpu, ":"), gpu);
    if (!text_equal(node.text, own_node(cli).text))
        return CLI_FAIL(cli, STATUS_CONFLICT, "reservation %lld is on node %s, and this is %s", id,
                        node.text, own_node(cli).text);
    if (json_flag(instance, "ready"))
        return true;

    return await_agent(cli, node.text) &&
           CLI_FAIL(cli, STATUS_BUSY, "reservation %lld is not ready: %s", id,
                    text_or(json_text(instance, "problem"), "its instance is being created"));
}

bool job_devices(struct cli *cli, const cJSON *reservation, struct buffer *devices)
{
    long long id = json_integer(reservation, "id");
    const char *state = json_text(reservation, "state");
    if (json_has(reservation, "end_reason"))
        return CLI_FAIL(cli, STATUS_CONFLICT, "reservation %lld is %s (%s)", id, state,
                        json_text(reservation, "end_reason"));
    if (text_equal(state, "displaced"))
        return CLI_FAIL(cli, STATUS_BUSY,
                        "reservation %lld has lost its GPU, and waits for another", id);
    if (!text_equal(state, "active"))
        return CLI_FAIL(cli, STATUS_BUSY, "reservation %lld starts at %s", id,
                        zone_moment(cli->zone, json_time(reservation, "start")).text);

    JSON_FOR_EACH (instance, json_get(reservation, "instances")) {
        /* One that an outage has ended is left out. */
        if (!json_flag(instance, "ready") &&
            json_time(instance, "end") < json_time(reservation, "end"))
            continue;
        if (!check_instance(cli, id, instance))
            return false;
        JSON_FOR_EACH (device, json_get(instance, "devices"))
            buffer_join(devices, ",", text_or(device->valuestring, ""));
    }
    return devices->length > 0 ||
           CLI_FAIL(cli, STATUS_BUSY, "reservation %lld has no device yet", id);
}

static void add_export(struct buffer *out, const char *name, const char *value)
{
    buffer_format(out, "export %s='", name);
    for (; *value != '\0'; value++) {
        if (*value == '\'')
            buffer_add(out, "'\\''");
        else
            buffer_add_char(out, *value);
    }
    buffer_add(out, "'\n");
}

bool run_env(struct cli *cli)
{
    const char *id = cli_argument(cli);
    if (id == NULL || !cli_greet(cli))
        return false;

    cJSON *request = request_new("get");
    json_add(request, "id", field_from_word(operation_find("get")->fields, id));
    cJSON *reply = cli_ask(cli, request);
    const cJSON *reservation = json_get(reply, "reservation");

    struct buffer devices = {0};
    bool ready = reply != NULL && job_devices(cli, reservation, &devices);
    if (ready) {
        add_export(&cli->out, "CUDA_VISIBLE_DEVICES", buffer_text(&devices));
        add_export(&cli->out, "MIGBOOK_RESERVATION",
                   phrase_format("%lld", (long long)json_integer(reservation, "id")).text);
    } else if (reply != NULL) {
        cli->error.status = STATUS_CONFLICT;
    }
    buffer_free(&devices);
    cJSON_Delete(reply);
    return ready;
}
