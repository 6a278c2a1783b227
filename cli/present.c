/* Replies, for people. */
#include "base/file.h"
#include "base/time_text.h"
#include "cli.h"
#include "table.h"

struct phrase cli_moment(const struct cli *cli, int64_t time)
{
    return phrase_format("%s %s", zone_format(cli->zone, time, "%a").text,
                         zone_moment(cli->zone, time).text);
}

/* A line of a list of facts. It is left out if the field is absent or empty. */
static void add_fact(struct cli *cli, const char *label, const cJSON *value)
{
    struct buffer text = {0};
    value_describe(value, cli->zone, &text);
    if (text.length > 0) {
        text_make_printable(text.bytes);
        buffer_format(&cli->out, "  %-11s%s\n", label, text.bytes);
    }
    buffer_free(&text);
}

static void add_instance(struct cli *cli, const cJSON *reservation, const cJSON *instance)
{
    const char *state = json_text(reservation, "state");
    struct buffer line = {0};
    buffer_format(&line, "%s slot %d", json_text(instance, "gpu"),
                  (int)json_integer(instance, "slot"));
    if (!json_has(reservation, "id")) {
        buffer_add(&line, ", as things stand");
    } else if (json_flag(instance, "ready")) {
        buffer_add(&line, ", ready as ");
        value_describe(json_get(instance, "devices"), cli->zone, &line);
    } else if (json_time(instance, "end") < json_time(reservation, "end")) {
        buffer_format(&line, ", only until %s", cli_moment(cli, json_time(instance, "end")).text);
    } else if (text_equal(state, "active")) {
        buffer_format(
            &line, ", not ready: %s",
            text_or(json_text(instance, "problem"), "the node's agent has yet to create it"));
    } else if (text_equal(state, "scheduled")) {
        buffer_add(&line, ", for now");
    }
    buffer_format(&cli->out, "  %-11s%s\n", "place", line.bytes);
    buffer_free(&line);
}

/* "ended (released)", or "scheduled (in line)". */
static struct phrase describe_state(const cJSON *reservation)
{
    const char *state = json_text(reservation, "state");
    if (json_has(reservation, "end_reason"))
        return phrase_format("%s (%s)", state, json_text(reservation, "end_reason"));
    if (json_has(reservation, "line") && text_equal(state, "scheduled"))
        return phrase_format("%s (in line)", state);
    return phrase_format("%s", state);
}

void present_reservation(struct cli *cli, const cJSON *reply)
{
    const cJSON *reservation = json_get(reply, "reservation");
    struct buffer *out = &cli->out;
    bool dry_run = cli_option(cli, "dry_run") != NULL;
    if (json_has(reservation, "id"))
        buffer_format(out, "Reservation %lld ", (long long)json_integer(reservation, "id"));
    else
        buffer_add(out, "It ");
    buffer_format(out, "%s %s", dry_run ? "would be" : "is", describe_state(reservation).text);
    if (json_flag(reply, "replayed"))
        buffer_add(out, ", from the first request with this key");
    buffer_add(out, dry_run ? ". Nothing was changed.\n" : ".\n");

    struct window window = {json_time(reservation, "start"), json_time(reservation, "end")};
    int64_t count = json_integer(reservation, "count");
    buffer_format(out, "  %-11s%s%s on %s\n", "profile",
                  count > 1 ? phrase_format("%d x ", (int)count).text : "",
                  json_text(reservation, "profile"), json_text(reservation, "model"));
    buffer_format(out, "  %-11s%s to %s (%s, %s)\n", "window", cli_moment(cli, window.start).text,
                  cli_moment(cli, window.end).text, duration_format(window_length(window)).text,
                  cli->zone->name);
    JSON_FOR_EACH (instance, json_get(reservation, "instances"))
        add_instance(cli, reservation, instance);

    buffer_format(out, "  %-11s%s of %s\n", "held by", json_text(reservation, "user"),
                  json_text(reservation, "tenant"));
    add_fact(cli, "split", json_get(reservation, "compute_instances"));
    add_fact(cli, "lease", json_get(reservation, "lease"));
    add_fact(cli, "note", json_get(reservation, "note"));
    if (text_equal(json_text(reservation, "state"), "displaced"))
        buffer_format(
            out,
            "It lost its GPU, and is placed again if room appears. '%s history %lld' says why.\n",
            cli->program, (long long)json_integer(reservation, "id"));
}

/* An outage may have ended some of a running reservation's instances. */
static void drop_lost_instances(const struct cli *cli, cJSON *reservation)
{
    if (!text_equal(json_text(reservation, "state"), "active"))
        return;

    cJSON *kept = json_array();
    JSON_FOR_EACH (instance, json_get(reservation, "instances"))
        if (json_time(instance, "end") > cli_now(cli))
            json_add_copy(kept, NULL, instance);
    cJSON_ReplaceItemInObjectCaseSensitive(reservation, "instances", kept);
}

void present_reservations(struct cli *cli, const cJSON *reply)
{
    cJSON *rows = cJSON_Duplicate(json_get(reply, "reservations"), true);
    JSON_FOR_EACH (row, rows) {
        drop_lost_instances(cli, row);
        cJSON_ReplaceItemInObjectCaseSensitive(row, "state",
                                               cJSON_CreateString(describe_state(row).text));
    }

    if (json_count(rows) > 0)
        rows_print(rows, "id tenant user state profile start end instances note", cli->zone,
                   &cli->out);
    else if (cli_option(cli, "state") == NULL)
        cli_say(cli, "there are no live reservations; --state all shows past ones too");
    else
        cli_say(cli, "there are no such reservations");
    cJSON_Delete(rows);
}

/* The window that a batch was given, from any of its members. */
static void add_batch_window(struct cli *cli, const cJSON *reply, const cJSON *rows)
{
    const cJSON *reservation = json_get(json_first(rows), "reservation");
    if (reservation == NULL)
        return;

    const char *outcome =
        json_has(reservation, "id") ? "Booked" : "Nothing was booked. It would be";
    if (json_flag(reply, "replayed"))
        outcome = "Nothing new was booked. The first request with this key got these,";
    buffer_format(&cli->out, "%s from %s to %s (%s).\n", outcome,
                  cli_moment(cli, json_time(reservation, "start")).text,
                  cli_moment(cli, json_time(reservation, "end")).text, cli->zone->name);
}

void present_allocation(struct cli *cli, const cJSON *reply)
{
    const cJSON *rows = json_get(reply, "allocations");
    rows_print(rows, cli->command->columns, cli->zone, &cli->out);

    int rejected = json_count(json_get(reply, "workloads_rejected"));
    buffer_format(&cli->out, "\n%d of %d served, with %lld slices (%.2f%%) and %g GB (%.2f%%).\n",
                  json_count(rows), json_count(rows) + rejected,
                  (long long)json_integer(reply, "total_compute_used"),
                  json_number(reply, "compute_utilization"),
                  json_number(reply, "total_memory_used"),
                  json_number(reply, "memory_utilization"));
    if (json_has(reply, "exact"))
        buffer_add(&cli->out, json_flag(reply, "exact") ? "No choice serves more slices.\n"
                                                        : "A better choice may exist.\n");
    add_batch_window(cli, reply, rows);
    add_fact(cli, "rejected", json_get(reply, "workloads_rejected"));
}

static struct phrase explain_limit(const cJSON *job)
{
    const char *limit = json_text(job, "limited_by");
    const char *next = json_text(job, "next_profile");
    if (limit == NULL)
        return phrase_format("its curve has nothing faster");
    if (text_equal(limit, "model"))
        return phrase_format("this model has no %s", next);
    if (text_equal(limit, "variant"))
        return phrase_format("%s is given only by name", next);
    if (text_equal(limit, "room"))
        return phrase_format("no room for %s", next);
    return phrase_format("%s would pass %s", next,
                         text_equal(limit, "quota") ? "the quota" : "--max-slices");
}

void present_sharing(struct cli *cli, const cJSON *reply)
{
    struct table table = {0};
    table_header(&table, "job profile performance reservation why_not_larger");
    JSON_FOR_EACH (job, json_get(reply, "jobs")) {
        int64_t id = json_integer(json_get(job, "reservation"), "id");
        table_cell(&table, "%s", json_text(job, "name"));
        table_cell(&table, "%s", json_text(job, "profile"));
        table_cell(&table, "%.1f%%", 100 * json_number(job, "performance"));
        table_cell(&table, "%s", id != 0 ? phrase_format("%lld", (long long)id).text : "");
        table_cell(&table, "%s", explain_limit(job).text);
    }
    table_print(&table, &cli->out);

    const cJSON *equal = json_get(reply, "equal_split");
    buffer_format(&cli->out, "\nThe worst-off job runs at %.1f%% of its best%s.\n",
                  100 * json_number(reply, "min_performance"),
                  json_flag(reply, "exact") ? ", and no sizes do better" : "");
    if (cJSON_IsObject(equal))
        buffer_format(&cli->out, "With the best equal split, %s each, it would be %.1f%%.\n",
                      json_text(equal, "profile"), 100 * json_number(equal, "min_performance"));
    else
        buffer_add(&cli->out, "No equal split would run them all.\n");
    add_batch_window(cli, reply, json_get(reply, "jobs"));
}

static void add_amount(struct table *table, const cJSON *value, bool is_duration,
                       const char *absent)
{
    if (!cJSON_IsNumber(value))
        table_cell(table, "%s", absent);
    else if (is_duration)
        table_cell(table, "%s", duration_format((int64_t)value->valuedouble).text);
    else
        table_cell(table, "%.*f", value->valuedouble == value->valueint ? 0 : 1,
                   value->valuedouble);
}

void present_quota(struct cli *cli, const cJSON *reply)
{
    static const char *const meanings[LIMIT_COUNT] = {"slices at once", "length of a reservation",
                                                      "start ahead", "your live reservations",
                                                      "slice-hours this month"};

    const cJSON *quota = json_get(reply, "quota");
    struct table table = {0};
    table_header(&table, "quota limit used booked left meaning");
    for (int i = 0; i < LIMIT_COUNT; i++) {
        const char *name = limit_names[i];
        table_cell(&table, "%s", name);
        add_amount(&table, json_get(quota, name), i == LIMIT_DURATION || i == LIMIT_AHEAD, "none");
        add_amount(&table, json_get(json_get(quota, "used"), name), false, "");
        add_amount(&table, json_get(json_get(quota, "booked"), name), false, "");
        add_amount(&table, json_get(json_get(quota, "left"), name), false, "");
        table_cell(&table, "%s", meanings[i]);
    }
    buffer_format(&cli->out, "Tenant %s, %s\n\n", json_text(quota, "tenant"),
                  json_text(quota, "month"));
    table_print(&table, &cli->out);
}

static void add_share(struct table *table, const char *name, double slice_seconds, double whole)
{
    table_cell(table, "%s", name);
    table_cell(table, "%.1f", slice_seconds / HOUR);
    table_cell(table, "%.1f%%", whole > 0 ? 100 * slice_seconds / whole : 0);
}

void present_utilization(struct cli *cli, const cJSON *reply)
{
    static const char *const states[] = {"allocated", "down", "maintenance",
                                         "stranded",  "idle", "capacity"};
    struct table table = {0};
    if (json_has(reply, "capacity")) {
        table_header(&table, "state slice-hours of_capacity");
        for (int i = 0; i < LENGTH(states); i++)
            add_share(&table, states[i], json_number(reply, states[i]),
                      json_number(reply, "capacity"));
        table_print(&table, &cli->out);
    }
    if (json_count(json_get(reply, "rows")) == 0) {
        cli_say(cli, "nothing was allocated in this period");
        return;
    }

    buffer_add(&cli->out, json_has(reply, "capacity") ? "\n" : "");
    table = (struct table){0};
    table_header(&table, phrase_format("%s slice-hours of_allocated",
                                       text_or(cli_option(cli, "by"), "tenant"))
                             .text);
    JSON_FOR_EACH (row, json_get(reply, "rows"))
        add_share(&table, json_text(row, "name"), json_number(row, "allocated"),
                  json_number(reply, "allocated"));
    table_print(&table, &cli->out);
}

void present_impact(struct cli *cli, const cJSON *reply)
{
    static const char *const lists[][2] = {
        {"moved", "moved"},         {"displaced", "displaced"}, {"ended", "ended"},
        {"cut_short", "cut short"}, {"running", "finishing"},
    };

    if (json_has(reply, "id"))
        buffer_format(&cli->out, "Maintenance window %lld runs ",
                      (long long)json_integer(reply, "id"));
    else if (json_has(reply, "start"))
        buffer_add(&cli->out, "Nothing was changed. The window would run ");
    if (json_has(reply, "start"))
        buffer_format(&cli->out, "from %s to %s (%s).\n",
                      cli_moment(cli, json_time(reply, "start")).text,
                      cli_moment(cli, json_time(reply, "end")).text, cli->zone->name);
    else
        buffer_format(&cli->out, "%s %s %s.\n", cli_option(cli, "gpu"),
                      cli_option(cli, "dry_run") != NULL ? "would be" : "is",
                      json_has(reply, "ended") ? "down" : "drained");

    size_t before = cli->out.length;
    for (int i = 0; i < LENGTH(lists); i++)
        add_fact(cli, lists[i][1], json_get(reply, lists[i][0]));
    if (cli->out.length == before)
        buffer_add(&cli->out, "No reservation is affected.\n");
}

void present_gpu_state(struct cli *cli, const cJSON *reply)
{
    const cJSON *gpu = json_get(reply, "gpu");
    buffer_format(&cli->out, "%s is %s.\n", json_text(gpu, "name"), json_text(gpu, "state"));
}

void present_token(struct cli *cli, const cJSON *reply)
{
    cli_say(cli, "token %lld is shown only this once", (long long)json_integer(reply, "id"));
    buffer_format(&cli->out, "%s\n", json_text(reply, "token"));
}

void present_import(struct cli *cli, const cJSON *reply)
{
    rows_print(json_get(reply, "gpus"), cli->command->columns, cli->zone, &cli->out);
    JSON_FOR_EACH (warning, json_get(reply, "warnings"))
        cli_say(cli, "%s", warning->valuestring);
    if (cli_option(cli, "dry_run") != NULL)
        cli_say(cli, "nothing was changed");
}

void present_check(struct cli *cli, const cJSON *reply)
{
    const cJSON *problems = json_get(reply, "problems");
    long long reservations = json_integer(reply, "reservations");
    long long events = json_integer(reply, "events");
    JSON_FOR_EACH (problem, problems)
        add_fact(cli, "problem", problem);
    buffer_format(&cli->out, "%s: %lld reservation%s and %lld event%s were checked.\n",
                  json_count(problems) == 0 ? "The ledger is sound" : "The ledger has problems",
                  reservations, text_plural(reservations), events, text_plural(events));
}

void present_metrics(struct cli *cli, const cJSON *reply)
{
    buffer_add(&cli->out, text_or(json_text(reply, "text"), ""));
    if (cli_option(cli, "out") == NULL)
        return;

    file_write(cli_option(cli, "out"), &cli->out, 0666, &cli->error);
    buffer_cut(&cli->out, 0);
}

void present_hello(struct cli *cli, const cJSON *reply)
{
    buffer_format(&cli->out, "migbook %s, at %s (%s)%s\n", json_text(reply, "version"),
                  cli_moment(cli, json_time(reply, "now")).text, cli->zone->name,
                  json_flag(reply, "simulated") ? " on a simulated clock" : "");
    add_fact(cli, "user", json_get(reply, "user"));
    add_fact(cli, "admin", json_get(reply, "admin"));
    add_fact(cli, "tenants", json_get(reply, "tenants"));
    add_fact(cli, "ledger", json_get(reply, "ledger"));
}

void present_done(struct cli *cli, const cJSON *reply)
{
    if (json_has(reply, "now"))
        buffer_format(&cli->out, "It is now %s (%s).\n",
                      cli_moment(cli, json_time(reply, "now")).text, cli->zone->name);
    else
        buffer_add(&cli->out, "Done.\n");
}
