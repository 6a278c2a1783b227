/* A request's times. What "17:00" means depends on the operation, and on the times before it. */
#include "base/time_text.h"
#include "cli.h"
#include "local_time.h"

struct timing {
    struct cli *cli;
    const struct operation *operation;
    cJSON *request;
    struct window present; /* For amend, the reservation's window as it is. Else zero. */
    int64_t start;         /* The start or the "from" that was given, or FOREVER. */
};

bool field_is_time(const struct field *field)
{
    return field->type == FIELD_TIME || field->type == FIELD_START;
}

static bool asks_about_the_past(const struct timing *timing)
{
    static const char *const names[] = {"history", "utilization", "who", "layout"};
    return text_choice(timing->operation->name, names, LENGTH(names)) >= 0;
}

static bool begins_window(const char *field)
{
    return text_equal(field, "start") || text_equal(field, "from");
}

static struct time_context context_for(const struct timing *timing, const char *field)
{
    int64_t now = cli_now(timing->cli);
    struct time_context context = {
        .zone = timing->cli->zone,
        .now = now,
        .looks_back = asks_about_the_past(timing),
        .anchor = now,
        .is_end = text_equal(field, "end") || text_equal(field, "to"),
    };

    if (context.is_end && timing->start != FOREVER) {
        context.looks_back = false;
        context.anchor = timing->start;
    } else if (context.is_end) {
        context.anchor = MAXIMUM(now, timing->present.start);
        context.near = timing->present.end;
    } else {
        context.near = timing->present.start;
    }
    return context;
}

/* What is booked shows its window in the reply. An answer about the past does not. */
static void echo(const struct timing *timing, const char *field, const char *text, int64_t time)
{
    const struct cli *cli = timing->cli;
    int64_t date = 0;
    bool spelled_out = date_scan(&(const char *){text}, &date);
    if (asks_about_the_past(timing) && cli->format == FORMAT_TABLE && !spelled_out)
        cli_say(cli, "--%s %s is %s (%s)", field, text, cli_moment(cli, time).text,
                cli->zone->name);
}

static bool add_time(struct timing *timing, const struct field *field, const char *text)
{
    struct cli *cli = timing->cli;
    if (text_equal(text, "now") || (field->type == FIELD_START && text_equal(text, "asap"))) {
        json_add_text(timing->request, field->name, text);
        return true;
    }
    if (!cli_greet(cli))
        return false;

    struct time_context context = context_for(timing, field->name);
    int64_t time = 0;
    if (!local_time_parse(text, &context, &time, &cli->error))
        return cli_blame(cli, field->name);
    if (begins_window(field->name))
        timing->start = time;
    echo(timing, field->name, text, time);

    /* A retry must be the very same request, however much later it comes. */
    if (json_has(timing->request, "key") && local_time_is_ahead_of_now(text))
        json_add_text(timing->request, field->name,
                      phrase_format("now+%lld", (long long)(time - context.now)).text);
    else
        json_add_integer(timing->request, field->name, time);
    return true;
}

static bool learn_present_window(struct timing *timing)
{
    struct cli *cli = timing->cli;
    cJSON *question = request_new("get");
    json_add_copy(question, "id", json_get(timing->request, "id"));
    cJSON *reply = cli_ask(cli, question);
    if (reply == NULL)
        return false;

    const cJSON *reservation = json_get(reply, "reservation");
    timing->present =
        (struct window){json_time(reservation, "start"), json_time(reservation, "end")};
    cJSON_Delete(reply);
    if (!cli_greet(cli))
        return false;

    if (text_equal(cli_option(cli, "start"), "now"))
        timing->start = cli_now(cli);
    return true;
}

/* For an operation that takes only an end. */
static bool add_end_from_duration(struct timing *timing)
{
    struct cli *cli = timing->cli;
    int64_t duration = 0;
    if (json_has(timing->request, "end"))
        return CLI_FAIL_INPUT(cli, "give --duration or --end, not both");
    if (!cli_duration(cli, "duration", 0, &duration) || !cli_greet(cli))
        return false;

    int64_t start = timing->present.end != 0 ? timing->present.start : cli_now(cli);
    json_add_integer(timing->request, "end",
                     (timing->start != FOREVER ? timing->start : start) + duration);
    return true;
}

static bool check_moved_start(const struct timing *timing)
{
    struct cli *cli = timing->cli;
    struct window present = timing->present;
    if (timing->start == FOREVER || timing->start < present.end || json_has(timing->request, "end"))
        return true;
    return CLI_FAIL_INPUT(cli,
                          "--start %s is not before the reservation's end, %s; to move all of it, "
                          "add -t %s",
                          cli_moment(cli, timing->start).text, cli_moment(cli, present.end).text,
                          duration_format(window_length(present)).text);
}

/* People who leave a period out mean all of it. */
static void add_default_period(cJSON *request)
{
    if (!json_has(request, "from"))
        json_add_integer(request, "from", 0);
    if (!json_has(request, "to"))
        json_add_text(request, "to", "now");
}

bool request_add_times(struct cli *cli, const struct operation *operation, cJSON *request)
{
    struct timing timing = {cli, operation, request, .start = FOREVER};
    bool amends = text_equal(operation->name, "amend") && json_has(request, "id");
    if (amends && !learn_present_window(&timing))
        return false;

    for (const struct field *field = operation->fields; field->name != NULL; field++) {
        const char *text = cli_option(cli, field->name);
        if (text != NULL && field_is_time(field) && !add_time(&timing, field, text))
            return false;
    }
    if (text_equal(operation->name, "utilization"))
        add_default_period(request);

    if (cli_option(cli, "duration") != NULL && field_find(operation->fields, "duration") == NULL)
        return add_end_from_duration(&timing);
    return !amends || check_moved_start(&timing);
}
