/* A strip for each GPU. In a day's report time runs along it, and its slots are lanes. */
#include <math.h>
#include <string.h>

#include "report/charts.h"

/* In pixels. A lower box gets no label, and a narrower one no gap to its neighbours. */
#define LABEL_HEIGHT 11.5
#define GAP_WIDTH 3
#define CHARACTER_WIDTH 6.4

struct strip {
    const struct draft *draft;
    struct time_axis axis;
    double top;
    double height;
    double lane;
};

/* Over the whole height, unless the span names slots. */
static struct box span_box(const struct strip *strip, const cJSON *span)
{
    double left = time_axis_x(&strip->axis, json_time(span, "start"));
    double right = time_axis_x(&strip->axis, json_time(span, "end"));
    double height =
        json_has(span, "size") ? json_number(span, "size") * strip->lane : strip->height;
    return (struct box){left, strip->top + json_number(span, "slot") * strip->lane,
                        fmax(right - left, 1), height};
}

static bool fits(const struct buffer *label, struct box box)
{
    return text_width(buffer_text(label)) * CHARACTER_WIDTH + 7 <= box.width;
}

/* As much as has room: tenant and profile, the tenant, or its letter. */
static void label_hold(const cJSON *hold, struct badge badge, struct box box, struct buffer *out)
{
    struct buffer label = {0};
    buffer_add(&label, text_or(json_text(hold, "tenant"), ""));
    size_t name_length = label.length;
    buffer_format(&label, " \u00B7 %s", text_or(json_text(hold, "profile"), ""));
    if (!fits(&label, box))
        buffer_cut(&label, name_length);
    if (!fits(&label, box)) {
        buffer_cut(&label, 0);
        buffer_add(&label, badge.letter);
    }

    if (label.length > 0 && fits(&label, box) && box.height >= LABEL_HEIGHT)
        svg_add_label(out, phrase_format("on %s", badge.style).text, "start", box.x + 4,
                      box.y + box.height / 2 + 3.5, buffer_text(&label));
    buffer_free(&label);
}

static struct phrase clock_text(const struct strip *strip, const cJSON *span, const char *key)
{
    return zone_format(strip->draft->zone, json_time(span, key), "%H:%M");
}

static void add_hold(const struct strip *strip, const cJSON *hold)
{
    struct buffer *out = strip->draft->out;
    struct box box = span_box(strip, hold);
    struct badge badge = tenant_badge(strip->draft->report, json_text(hold, "tenant"));
    struct buffer tip = {0};
    buffer_format(&tip, "Reservation %lld: %s, %s of %s, %s to %s",
                  (long long)json_integer(hold, "reservation"), json_text(hold, "profile"),
                  json_text(hold, "user"), json_text(hold, "tenant"),
                  clock_text(strip, hold, "start").text, clock_text(strip, hold, "end").text);
    svg_add_box(out, phrase_format("%s%s", badge.style, box.width > GAP_WIDTH ? " hold" : "").text,
                box, buffer_text(&tip));
    buffer_free(&tip);

    /* A slice that an instance strands lies under its own slots, so it is marked there. */
    double stranded = json_number(hold, "stranded_slices") * strip->lane;
    box.height -= stranded;
    svg_add_box(out, "stranded", (struct box){box.x, box.y + box.height, box.width, stranded},
                NULL);
    label_hold(hold, badge, box, out);
}

/* Holds go on through a drain, so it lies under them. An overrun is drawn over what it delays. */
static void add_outages(const struct strip *strip, const cJSON *gpu, bool on_top)
{
    JSON_FOR_EACH (outage, json_get(gpu, "outages")) {
        const char *kind = text_or(json_text(outage, "kind"), "");
        if (on_top != (text_equal(kind, "overrun") || text_equal(kind, "foreign")))
            continue;

        struct buffer tip = {0};
        buffer_add(&tip, kind);
        if (json_has(outage, "reason"))
            buffer_format(&tip, ": %s", json_text(outage, "reason"));
        svg_add_box(strip->draft->out, kind, span_box(strip, outage), buffer_text(&tip));
        buffer_free(&tip);
    }
}

static void add_timeline(struct strip *strip, const cJSON *gpu)
{
    struct buffer *out = strip->draft->out;
    int slots = (int)MAXIMUM(json_integer(gpu, "slots"), 1);
    strip->lane = strip->height / slots;

    struct box track = span_box(strip, gpu);
    svg_add_box(out, "idle", track, NULL);
    for (int slot = 1; slot < slots && strip->lane >= 5; slot++)
        buffer_format(out, "<path class=lane d='M%.1f %.1fh%.1f'/>", track.x,
                      track.y + slot * strip->lane, track.width);

    add_outages(strip, gpu, false);
    JSON_FOR_EACH (hold, json_get(gpu, "holds"))
        add_hold(strip, hold);
    add_outages(strip, gpu, true);
}

static void add_state_bar(const struct strip *strip, const cJSON *gpu)
{
    struct box box = {PLOT_LEFT, strip->top, 0, strip->height};
    for (int i = 0; i < SLICE_STATE_COUNT; i++) {
        double percent =
            percent_of(json_number(gpu, shown_states[i]), json_number(gpu, "capacity"));
        box.x += box.width;
        box.width = PLOT_WIDTH * percent / 100;
        svg_add_box(strip->draft->out, shown_states[i], box,
                    phrase_format("%.1f%% %s", percent, shown_states[i]).text);
    }
}

/* A long name keeps its end, where the index is. */
static struct phrase short_name(const char *name)
{
    const size_t room = 12;
    if (strlen(name) <= room)
        return phrase_format("%s", name);

    const char *tail = name + strlen(name) - (room - 1);
    while ((*tail & 0xC0) == 0x80)
        tail++;
    return phrase_format("\u2026%s", tail);
}

static void add_strip(struct strip *strip, const cJSON *gpu)
{
    struct buffer *out = strip->draft->out;
    double middle = strip->top + strip->height / 2 + 4;
    svg_add_label(out, "name", "end", PLOT_LEFT - 6, middle,
                  short_name(text_or(json_text(gpu, "name"), "")).text);
    svg_add_label(out, "", "end", CHART_WIDTH, middle,
                  phrase_format("%.0f%%", percent_allocated(gpu)).text);

    if (is_daily(strip->draft))
        add_timeline(strip, gpu);
    else
        add_state_bar(strip, gpu);
    buffer_add(out, "\n");
}

/* How large a fleet is drawn. A printed page can break between two pictures, but not within one. */
struct sizing {
    int most_gpus;
    int height;
    int gap;
    int gpus_per_picture;
};

static struct sizing sizing_for(const struct draft *draft, int gpus)
{
    static const struct sizing sizings[] = {{1, 176, 8, 1}, {6, 104, 8, 6}, {16, 56, 6, 4}};
    if (!is_daily(draft))
        return (struct sizing){gpus, 14, 3, 16};

    for (int i = 0; i < LENGTH(sizings); i++)
        if (gpus <= sizings[i].most_gpus)
            return sizings[i];
    return (struct sizing){gpus, 24, 7, 16};
}

static bool has_outage(const cJSON *report, const char *kind)
{
    JSON_FOR_EACH (gpu, json_get(report, "gpus"))
        JSON_FOR_EACH (outage, json_get(gpu, "outages"))
            if (text_equal(json_text(outage, "kind"), kind))
                return true;
    return false;
}

static void add_legend(const struct draft *draft)
{
    const cJSON *report = draft->report;
    struct buffer *out = draft->out;
    bool others = false;
    buffer_add(out, "<p class=legend>");
    JSON_FOR_EACH (tenant, json_get(report, "tenants")) {
        struct badge badge = tenant_badge(report, json_text(tenant, "name"));
        if (json_number(tenant, "allocated") > 0 && badge.letter[0] != '\0')
            legend_add(out, badge.style, badge.letter, json_text(tenant, "name"));
        else
            others |= json_number(tenant, "allocated") > 0;
    }
    if (others)
        legend_add(out, "others", "", "other tenants");

    if (json_number(json_get(report, "utilization"), "stranded") > 0)
        legend_add(out, "stranded", "", "stranded");
    if (has_outage(report, "maintenance"))
        legend_add(out, "maintenance", "", "maintenance");
    if (has_outage(report, "down") || has_outage(report, "drained"))
        legend_add(out, "down", "", "down or drained");
    if (has_outage(report, "overrun") || has_outage(report, "foreign"))
        legend_add(out, "overrun", "", "overrun or foreign instance");
    buffer_add(out, "</p>\n");
}

void chart_gpus(const struct draft *draft)
{
    const cJSON *gpus = json_get(draft->report, "gpus");
    int left = json_count(gpus);
    struct sizing sizing = sizing_for(draft, left);
    struct strip strip = {draft, time_axis_of(draft), .height = sizing.height};
    double pitch = sizing.height + sizing.gap;

    if (is_daily(draft))
        add_legend(draft);
    for (const cJSON *gpu = json_first(gpus); gpu != NULL;) {
        int rows = MINIMUM(left, sizing.gpus_per_picture);
        double bottom = rows * pitch;
        svg_begin(draft->out, CHART_WIDTH, bottom + (is_daily(draft) ? AXIS_HEIGHT : 0),
                  "Each GPU");
        if (is_daily(draft))
            time_axis_draw(&strip.axis, 0, bottom - sizing.gap);
        for (int row = 0; row < rows && gpu != NULL; row++, left--, gpu = gpu->next) {
            strip.top = row * pitch;
            add_strip(&strip, gpu);
        }
        svg_end(draft->out);
    }
}
