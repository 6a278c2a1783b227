/* Events for people: the table of `history`, and the lines of `watch`. */
#include <unistd.h>

#include "cli.h"
#include "table.h"

/* The events that give something its window. */
static bool sets_window(const cJSON *event)
{
    const char *kind = json_text(event, "event");
    return json_has(event, "end") && (text_equal(kind, "reserved") || text_equal(kind, "amended") ||
                                      !json_has(event, "reservation"));
}

static void describe_event(const struct cli *cli, const cJSON *event, struct buffer *out)
{
    buffer_add(out, text_or(json_text(event, "detail"), ""));
    if (sets_window(event))
        buffer_format(out, ", %s to %s", zone_moment(cli->zone, json_time(event, "start")).text,
                      zone_moment(cli->zone, json_time(event, "end")).text);
    if (json_has(event, "reason"))
        buffer_format(out, " (%s)", json_text(event, "reason"));
}

void present_history(struct cli *cli, const cJSON *reply)
{
    cJSON *events = cJSON_Duplicate(json_get(reply, "events"), true);
    JSON_FOR_EACH (event, events) {
        struct buffer what = {0};
        describe_event(cli, event, &what);
        json_add_text(event, "what", buffer_text(&what));
        buffer_free(&what);
    }

    if (json_count(events) > 0)
        rows_print(events, "seq time event reservation tenant actor what", cli->zone, &cli->out);
    else
        cli_say(cli, "there are no events to show");
    cJSON_Delete(events);
}

static void present_event(struct cli *cli, const cJSON *event)
{
    if (cli->format == FORMAT_JSON) {
        cli_present(cli, event);
        return;
    }
    if (cli->format == FORMAT_CSV) {
        rows_print_csv(event, cli->command->columns, false, &cli->out);
        return;
    }

    struct buffer line = {0};
    buffer_format(&line, "%6lld  %-19s  %-10s ", (long long)json_integer(event, "seq"),
                  zone_moment(cli->zone, json_time(event, "time")).text, json_text(event, "event"));
    if (json_has(event, "reservation"))
        buffer_format(&line, "#%lld ", (long long)json_integer(event, "reservation"));
    describe_event(cli, event, &line);
    buffer_format(&line, ", by %s", json_text(event, "actor"));

    text_make_printable(line.bytes);
    buffer_format(&cli->out, "%s\n", line.bytes);
    buffer_free(&line);
}

/* Returns once the watch has ended, with the error set and the request ready to resume. */
static void follow(struct cli *cli, cJSON *request)
{
    for (bool going = true; going;) {
        cJSON *line = client_receive(cli->client, &cli->error);
        going = line != NULL && (json_has(line, "seq") || reply_is_ok(line, &cli->error));
        if (going) {
            request_set_after(request, json_integer(line, "seq"));
            present_event(cli, line);
            going = cli_flush(cli);
        }
        cJSON_Delete(line);
    }
    cli_disconnect(cli);
}

/* It outlives a restart of the service, and misses nothing. */
bool run_watch(struct cli *cli)
{
    cJSON *request = cli_build_request(cli, "watch");
    bool ever_watched = false;
    if (request != NULL && cli_greet(cli) && cli->format == FORMAT_CSV)
        rows_print_csv(NULL, cli->command->columns, true, &cli->out);

    while (request != NULL && cli->zone != NULL && cli_flush(cli)) {
        cJSON *reply = cli_ask(cli, cJSON_Duplicate(request, true));
        if (reply != NULL) {
            ever_watched = true;
            request_set_after(request, json_integer(reply, "after"));
            cJSON_Delete(reply);
            follow(cli, request);
        }
        if (!ever_watched || cli->error.status != STATUS_BUSY)
            break;
        if (reply != NULL)
            cli_say(cli, "%s; it will resume after event %lld", cli->error.message,
                    (long long)json_integer(request, "after"));
        sleep(1);
    }
    cJSON_Delete(request);
    return false;
}
