/* The pictures of `status` and `calendar`, in plain ASCII so that they survive any terminal, pipe
 * or mail. */
#include <string.h>

#include "base/time_text.h"
#include "cli.h"
#include "table.h"

enum {
    SLOT_WIDTH = 6
};

static const cJSON *starting_at(const cJSON *list, int slot)
{
    JSON_FOR_EACH (item, list)
        if (json_integer(item, "slot") == slot)
            return item;
    return NULL;
}

/* The longest of its labels that fits. */
static struct phrase label_for(const struct cli *cli, const cJSON *instance, int64_t at,
                               size_t room)
{
    const char *profile = json_text(instance, "profile");
    const char *mark =
        text_equal(json_text(instance, "user"), json_text(cli->hello, "user")) ? "*" : "";
    int64_t end = json_time(instance, "end");
    bool soon = end - at < 18 * HOUR;
    struct phrase until = zone_format(cli->zone, end,
                                      soon                 ? "%H:%M"
                                      : end - at < 6 * DAY ? "%a %H:%M"
                                                           : "%b %-d");

    const struct phrase labels[] = {
        phrase_format("%s%s to %s", profile, mark, until.text),
        phrase_format("%s%s", profile, mark),
        phrase_format("%.*s%s", (int)MINIMUM(strcspn(profile, "."), room - 1), profile, mark),
    };
    int choice = 0;
    while (choice < LENGTH(labels) - 1 && strlen(labels[choice].text) > room)
        choice++;
    return labels[choice];
}

static bool is_blocked(const cJSON *gpu, int slot)
{
    JSON_FOR_EACH (span, json_get(gpu, "blocked"))
        if (slot >= json_integer(span, "slot") &&
            slot < json_integer(span, "slot") + json_integer(span, "size"))
            return true;
    return !text_equal(json_text(gpu, "state"), "up");
}

static void draw_slots(const struct cli *cli, const cJSON *gpu, int64_t at, struct buffer *out)
{
    int slots = (int)json_integer(gpu, "slots");
    int width = slots == 1 ? 8 * SLOT_WIDTH : SLOT_WIDTH;
    for (int slot = 0; slot < slots;) {
        const cJSON *instance = starting_at(json_get(gpu, "instances"), slot);
        if (instance == NULL) {
            buffer_format(out, "%-*s", width, is_blocked(gpu, slot++) ? " xxxx" : " ....");
            continue;
        }
        int size = (int)MAXIMUM(json_integer(instance, "size"), 1);
        int room = size * width - 2;
        buffer_format(out, "[%-*s]", room, label_for(cli, instance, at, (size_t)room).text);
        slot += size;
    }
}

static struct phrase largest_fit(const cJSON *gpu)
{
    const cJSON *largest = NULL;
    JSON_FOR_EACH (profile, json_get(gpu, "fits"))
        if (strpbrk(profile->valuestring, "+-") == NULL)
            largest = profile;

    if (!text_equal(json_text(gpu, "state"), "up"))
        return phrase_format("%s%s%.60s", json_text(gpu, "state"),
                             json_has(gpu, "reason") ? ": " : "",
                             text_or(json_text(gpu, "reason"), ""));
    return phrase_format("%s", largest != NULL ? largest->valuestring : "nothing");
}

void present_status(struct cli *cli, const cJSON *reply)
{
    const cJSON *gpus = json_get(reply, "gpus");
    if (json_count(gpus) == 0) {
        buffer_add(&cli->out,
                   "There are no GPUs. An admin adds them with 'migbook-admin gpu import'.\n");
        return;
    }

    int most_slots = 0;
    JSON_FOR_EACH (gpu, gpus)
        most_slots = (int)MAXIMUM(most_slots, json_integer(gpu, "slots"));
    struct buffer ruler = {0};
    for (int slot = 0; slot < most_slots; slot++)
        buffer_format(&ruler, " %-*d", SLOT_WIDTH - 1, slot);

    struct table table = {0};
    table_header(&table, "gpu model slots fits_up_to");
    text_replace(&table.cells.items[2], buffer_text(&ruler));
    buffer_free(&ruler);

    int64_t at = json_time(reply, "at");
    JSON_FOR_EACH (gpu, gpus) {
        struct buffer slots = {0};
        draw_slots(cli, gpu, at, &slots);
        table_cell(&table, "%s", json_text(gpu, "name"));
        table_cell(&table, "%s", json_text(gpu, "model"));
        table_cell(&table, "%s", buffer_text(&slots));
        table_cell(&table, "%s", largest_fit(gpu).text);
        buffer_free(&slots);
    }
    table_print(&table, &cli->out);
    buffer_format(&cli->out, "\nAt %s (%s).  .... free   xxxx out of service   * yours\n",
                  zone_moment(cli->zone, at).text, cli->zone->name);
}

/* Writes `label` at `column`, unless the line has already run past it. */
static void put_label(struct buffer *line, size_t column, const char *label)
{
    if (line->length > 0 && line->length >= column)
        return;
    buffer_repeat(line, " ", (int)(column - line->length));
    buffer_add(line, label);
}

static void draw_axis(const struct cli *cli, const cJSON *reply, int steps, struct buffer *days,
                      struct buffer *hours)
{
    int64_t step = json_integer(reply, "step");
    int64_t from = json_time(reply, "from");
    int64_t marked_hours = step <= 30 * MINUTE ? 3 * HOUR : 6 * HOUR;
    for (int i = 0; i < steps; i++) {
        int64_t start = from + i * step;
        int64_t last = start + step - 1;
        struct window day = zone_day(cli->zone, last);
        bool room_for_today = i == 0 && day.end - start > 8 * step;
        if (day.start >= start || room_for_today)
            put_label(days, (size_t)i,
                      zone_format(cli->zone, last, day.start >= start ? "|%a %-d" : "%a %-d").text);

        int64_t local = zone_to_local(cli->zone, last);
        if (step <= 2 * HOUR && local % marked_hours < step)
            put_label(hours, (size_t)i, time_format_as(local - local % marked_hours, "%H").text);
    }
}

static void draw_steps(const cJSON *gpu, const char *series, struct buffer *line)
{
    const cJSON *out = json_first(json_get(gpu, "out"));
    bool whole_gpu = text_equal(series, "booked");
    JSON_FOR_EACH (slices, json_get(gpu, series)) {
        char mark = whole_gpu ? '.' : ' ';
        if (slices->valueint >= json_integer(gpu, "slices"))
            mark = '#';
        else if (slices->valueint > 0)
            mark = (char)('0' + MINIMUM(slices->valueint, 9));
        if (whole_gpu && slices->valueint == 0 && out != NULL && out->valueint != 0)
            mark = 'x';
        buffer_add_char(line, mark);
        out = out != NULL ? out->next : NULL;
    }
}

static void add_calendar_row(struct cli *cli, int width, const char *label, struct buffer *line)
{
    while (line->length > 0 && line->bytes[line->length - 1] == ' ')
        buffer_cut(line, line->length - 1);
    if (line->length > 0) {
        buffer_add(&cli->out, label);
        buffer_repeat(&cli->out, " ", width + 2 - text_width(label));
        buffer_format(&cli->out, "%s\n", line->bytes);
    }
    buffer_free(line);
}

void present_calendar(struct cli *cli, const cJSON *reply)
{
    static const char yours[] = " yours";
    const cJSON *gpus = json_get(reply, "gpus");
    int width = text_width(yours);
    JSON_FOR_EACH (gpu, gpus)
        width = MAXIMUM(width, text_width(json_text(gpu, "name")));

    struct buffer days = {0};
    struct buffer line = {0};
    draw_axis(cli, reply, json_count(json_get(json_first(gpus), "booked")), &days, &line);
    add_calendar_row(cli, width, "", &days);
    add_calendar_row(cli, width, "", &line);

    JSON_FOR_EACH (gpu, gpus) {
        draw_steps(gpu, "booked", &line);
        add_calendar_row(cli, width, json_text(gpu, "name"), &line);
        draw_steps(gpu, "own", &line);
        add_calendar_row(cli, width, yours, &line);
    }
    buffer_format(&cli->out,
                  "\nThe most slices booked in each %s (%s).  . free   # full   x out of service\n"
                  "What has not started may still move to make room.\n",
                  duration_format(json_integer(reply, "step")).text, cli->zone->name);
}
