/* The report's pictures, as SVG. Their colours are classes of the page's style sheet. */
#include <math.h>
#include <string.h>

#include "report/page.h"

/* Charts over time share their left and right edges, so one can be read against the next. */
enum {
    WIDTH = 1000,
    PLOT_LEFT = 96,
    PLOT_WIDTH = 858,
    AXIS_HEIGHT = 20,

    SMALL_WIDTH = 482,
    SMALL_HEIGHT = 130,
    SMALL_LEFT = 38,
    SMALL_TOP = 16,

    /* A page can break between two pictures, but not within one. */
    GPUS_PER_PICTURE = 16,
};

struct box {
    double x;
    double y;
    double width;
    double height;
};

static void begin_chart(struct buffer *out, int width, double height, const char *label)
{
    buffer_format(out, "<svg class=chart viewBox='0 0 %d %.0f' role=img aria-label='%s'>", width,
                  height, label);
}

static void begin_rectangle(struct buffer *out, const char *style, struct box box)
{
    buffer_format(out, "<rect class='%s' x=%.1f y=%.1f width=%.1f height=%.1f ", style, box.x,
                  box.y, box.width, box.height);
}

static void add_rectangle(struct buffer *out, const char *style, struct box box)
{
    if (box.width <= 0 || box.height <= 0)
        return;
    begin_rectangle(out, style, box);
    buffer_add(out, "/>");
}

static void add_label(struct buffer *out, const char *style, const char *anchor, double x, double y,
                      const char *text)
{
    buffer_format(out, "<text class='%s' text-anchor=%s x=%.1f y=%.1f>", style, anchor, x, y);
    html_add_text(out, text);
    buffer_add(out, "</text>");
}

static void add_level(struct buffer *out, double left, double right, double y, const char *label)
{
    buffer_format(out, "<path class=grid d='M%.1f %.1fH%.1f'/>", left, y, right);
    add_label(out, "", "end", left - 6, y + 4, label);
}

void chart_patterns(struct buffer *out)
{
    static const struct {
        const char *name;
        const char *ground;
        const char *ink;
        const char *strokes;
    } patterns[] = {
        {"stranded", "#fff", "#b84e00", "M-1 5L5 -1M1 7L7 1"},
        {"maintenance", "#e4def3", "#5b4a99", "M-1 -1L7 7M-1 5L1 7M5 -1L7 1"},
        {"down", "#c9ced6", "#1c2430", "M0 0L6 6M6 0L0 6"},
        {"blocked", "none", "#a3001b", "M1.5 0V6M4.5 0V6"},
    };

    buffer_add(out, "<svg width=0 height=0 style='position:absolute'><defs>");
    for (int i = 0; i < LENGTH(patterns); i++)
        buffer_format(
            out,
            "<pattern id=%s width=6 height=6 patternUnits=userSpaceOnUse><rect width=6 height=6 "
            "fill='%s'/><path d='%s' stroke='%s' stroke-width=1.2 /></pattern>",
            patterns[i].name, patterns[i].ground, patterns[i].strokes, patterns[i].ink);
    buffer_add(out, "</defs></svg>\n");
}

void chart_meter(double part, double whole, const char *style, struct buffer *out)
{
    const struct box track = {0, 0, 110, 10};
    struct box bar = track;
    bar.width *= whole > 0 ? fmin(part / whole, 1) : part > 0;

    buffer_format(out, "<svg width=%.0f height=%.0f>", track.width, track.height);
    add_rectangle(out, "track", track);
    add_rectangle(out, style, bar);
    buffer_add(out, "</svg>");
}

/* Pixels for each second of the period. */
static double time_scale(const cJSON *report)
{
    return PLOT_WIDTH / (double)(json_time(report, "to") - json_time(report, "from"));
}

static void add_time_axis(const cJSON *report, double top, double bottom, struct buffer *out)
{
    double scale = time_scale(report);
    JSON_FOR_EACH (tick, json_get(report, "ticks")) {
        double x = PLOT_LEFT + json_number(tick, "offset") * scale;
        buffer_format(out, "<path class=grid d='M%.1f %.1fV%.1f'/>", x, top, bottom + 4);
        add_label(out, "", json_has(report, "day") ? "middle" : "start", x, bottom + 16,
                  json_text(tick, "label"));
    }
}

/* Idle is on top, so that what is in use or lost reads as one mass. */
static const char *const stacking[] = {"allocated", "stranded", "maintenance", "down", "idle"};

/* The outline of the first `layers` states together, in mean slices. */
static void add_outline(const cJSON *report, int layers, double bottom, double per_slice,
                        struct buffer *out)
{
    double scale = time_scale(report);
    buffer_format(out, "M%d %.1f", PLOT_LEFT, bottom);
    JSON_FOR_EACH (step, json_get(report, "series")) {
        double sum = 0;
        for (int i = 0; i < layers; i++)
            sum += json_number(step, stacking[i]);
        double seconds = json_number(step, "end") - json_number(step, "start");
        buffer_format(out, "V%.1fH%.1f", bottom - per_slice * sum / seconds,
                      PLOT_LEFT + json_number(step, "end") * scale);
    }
}

void chart_states(const cJSON *report, struct buffer *out)
{
    const double top = 10;
    const double bottom = 170;
    double most = 1;
    JSON_FOR_EACH (step, json_get(report, "series"))
        most = fmax(most, json_number(step, "capacity") /
                              (json_number(step, "end") - json_number(step, "start")));
    most = ceil(most);
    double per_slice = (bottom - top) / most;

    begin_chart(out, WIDTH, bottom + AXIS_HEIGHT, "Slices in each state over time");
    add_time_axis(report, bottom, bottom, out);
    for (int layers = LENGTH(stacking); layers > 0; layers--) {
        buffer_format(out, "<path class=%s d='", stacking[layers - 1]);
        add_outline(report, layers, bottom, per_slice, out);
        buffer_format(out, "V%.1fZ'/>\n", bottom);
    }
    for (int quarter = 0; quarter <= 4; quarter++) {
        double slices = round(most * quarter / 4);
        add_level(out, PLOT_LEFT - 4, PLOT_LEFT, bottom - slices * per_slice,
                  phrase_format("%.0f", slices).text);
    }

    struct buffer capacity = {0};
    add_outline(report, LENGTH(stacking), bottom, per_slice, &capacity);
    const char *first_level = strchr(buffer_text(&capacity), 'V');
    if (first_level != NULL)
        buffer_format(out, "<path class=limit d='M%d %s'/>", PLOT_LEFT, first_level + 1);
    buffer_free(&capacity);
    buffer_add(out, "</svg>\n");
}

/* One GPU's strip. */
struct strip {
    const cJSON *report;
    double top;
    double height;
    double lane;
    double scale;
};

static struct box span_box(const struct strip *strip, const cJSON *span)
{
    double seconds = json_number(span, "end") - json_number(span, "start");
    return (struct box){PLOT_LEFT + json_number(span, "start") * strip->scale,
                        strip->top + json_number(span, "slot") * strip->lane,
                        fmax(seconds * strip->scale, 1), json_number(span, "size") * strip->lane};
}

static void add_titled(struct buffer *out, const char *style, struct box box, struct buffer *title)
{
    begin_rectangle(out, style, box);
    buffer_add(out, "><title>");
    html_add_text(out, buffer_text(title));
    buffer_add(out, "</title></rect>");
    buffer_free(title);
}

static void add_hold(const struct strip *strip, const cJSON *hold, struct buffer *out)
{
    struct box box = span_box(strip, hold);
    int colour = tenant_colour(strip->report, json_text(hold, "tenant"));
    struct buffer title = {0};
    buffer_format(&title, "Reservation %lld: %s, %s of %s",
                  (long long)json_integer(hold, "reservation"), json_text(hold, "profile"),
                  json_text(hold, "user"), json_text(hold, "tenant"));
    add_titled(out, phrase_format("%st%d", box.width > 3 ? "hold " : "", colour).text, box, &title);

    /* A slice that an instance strands lies under its own slots, so it is marked there. */
    double stranded = json_number(hold, "strands") * strip->lane;
    box.height -= stranded;
    add_rectangle(out, "stranded", (struct box){box.x, box.y + box.height, box.width, stranded});

    struct phrase letter = phrase_format(colour < COLOURED_TENANTS ? "%c " : "", 'A' + colour);
    const char *profile = box.width > 76 ? json_text(hold, "profile") : "";
    if (box.width > 13 && box.height >= 9.5)
        add_label(out, phrase_format("on on%d", colour).text, "start", box.x + 3,
                  box.y + box.height / 2 + 3.5, phrase_format("%s%s", letter.text, profile).text);
}

static void add_outages(const struct strip *strip, const cJSON *gpu, bool on_top,
                        struct buffer *out)
{
    JSON_FOR_EACH (outage, json_get(gpu, "outages")) {
        const char *kind = text_or(json_text(outage, "kind"), "");
        if (on_top != (text_equal(kind, "overrun") || text_equal(kind, "foreign")))
            continue;

        struct buffer title = {0};
        buffer_add(&title, kind);
        if (json_has(outage, "reason"))
            buffer_format(&title, ": %s", json_text(outage, "reason"));
        add_titled(out, kind, span_box(strip, outage), &title);
    }
}

static void add_month_bar(const struct strip *strip, const cJSON *gpu, struct buffer *out)
{
    struct box box = {PLOT_LEFT, strip->top, 0, strip->height};
    for (int i = 0; i < LENGTH(stacking); i++, box.x += box.width) {
        box.width =
            PLOT_WIDTH * json_number(gpu, stacking[i]) / fmax(json_number(gpu, "capacity"), 1);
        add_rectangle(out, stacking[i], box);
    }
}

/* A long name keeps its end, where the index is. */
static struct phrase short_name(const char *name)
{
    const size_t room = 13;
    if (strlen(name) <= room)
        return phrase_format("%s", name);

    const char *tail = name + strlen(name) - (room - 1);
    while ((*tail & 0xC0) == 0x80)
        tail++;
    return phrase_format("\u2026%s", tail);
}

static void add_strip(struct strip strip, const cJSON *gpu, struct buffer *out)
{
    double middle = strip.top + strip.height / 2 + 4;
    double allocated = percent_of(json_number(gpu, "allocated"), json_number(gpu, "capacity"));
    strip.lane = strip.height / fmax(json_number(gpu, "slots"), 1);
    add_label(out, "name", "end", PLOT_LEFT - 6, middle,
              short_name(text_or(json_text(gpu, "name"), "")).text);
    add_label(out, "", "end", WIDTH, middle, phrase_format("%.0f%%", allocated).text);
    add_rectangle(out, "track", (struct box){PLOT_LEFT, strip.top, PLOT_WIDTH, strip.height});

    if (!json_has(gpu, "holds"))
        add_month_bar(&strip, gpu, out);
    add_outages(&strip, gpu, false, out);
    JSON_FOR_EACH (hold, json_get(gpu, "holds"))
        add_hold(&strip, hold, out);
    add_outages(&strip, gpu, true, out);
    buffer_add(out, "\n");
}

static double strip_height(const cJSON *report, int gpus)
{
    if (!json_has(report, "day"))
        return 13;
    if (gpus <= 4)
        return gpus == 1 ? 144 : 80;
    return gpus <= 16 ? 48 : 20;
}

void chart_timelines(const cJSON *report, struct buffer *out)
{
    int left = json_count(json_get(report, "gpus"));
    bool daily = json_has(report, "day");
    struct strip strip = {report, .height = strip_height(report, left),
                          .scale = time_scale(report)};
    double pitch = strip.height + (strip.height > 20 ? 7 : 3);

    for (const cJSON *gpu = json_first(json_get(report, "gpus")); gpu != NULL;) {
        int rows = MINIMUM(left, strip.height > 20 ? GPUS_PER_PICTURE : 2 * GPUS_PER_PICTURE);
        begin_chart(out, WIDTH, rows * pitch + (daily ? AXIS_HEIGHT + 4 : 0), "Each GPU");
        if (daily)
            add_time_axis(report, 0, rows * pitch - 4, out);
        for (int row = 0; row < rows && gpu != NULL; row++, left--, gpu = gpu->next) {
            strip.top = row * pitch;
            add_strip(strip, gpu, out);
        }
        buffer_add(out, "</svg>\n");
    }
}

/* A chart of columns from 0 to 100%. Returns the width that each has. */
static double begin_columns(struct buffer *out, int count, const char *label)
{
    begin_chart(out, SMALL_WIDTH, SMALL_TOP + SMALL_HEIGHT + AXIS_HEIGHT, label);
    for (int percent = 0; percent <= 100; percent += 50)
        add_level(out, SMALL_LEFT, SMALL_WIDTH, SMALL_TOP + SMALL_HEIGHT * (1 - percent / 100.0),
                  phrase_format("%d%%", percent).text);
    return (SMALL_WIDTH - SMALL_LEFT) / (double)MAXIMUM(count, 1);
}

static struct box column_box(int index, double pitch, double percent)
{
    double height = SMALL_HEIGHT * fmin(percent, 100) / 100;
    return (struct box){SMALL_LEFT + (index + 0.12) * pitch, SMALL_TOP + SMALL_HEIGHT - height,
                        0.76 * pitch, height};
}

void chart_trend(const cJSON *report, struct buffer *out)
{
    const cJSON *trend = json_get(report, "trend");
    int count = json_count(trend);
    double pitch = begin_columns(out, count, "The part of capacity that was allocated on each day");

    int index = 0;
    JSON_FOR_EACH (day, trend) {
        double percent = percent_of(json_number(day, "allocated"), json_number(day, "capacity"));
        struct box box = column_box(index, pitch, percent);
        struct buffer title = {0};
        bool last = day->next == NULL;
        buffer_format(&title, "%s: %.1f%%", json_text(day, "day"), percent);
        add_titled(out, last ? "allocated" : "past", box, &title);

        if ((count - 1 - index++) % 7 == 0)
            add_label(out, "", last ? "end" : "middle", box.x + box.width / (last ? 1 : 2),
                      SMALL_TOP + SMALL_HEIGHT + 15, json_text(day, "label"));
    }
    buffer_add(out, "</svg>");
}

void chart_outlook(const cJSON *report, struct buffer *out)
{
    const cJSON *outlook = json_get(report, "outlook");
    double pitch =
        begin_columns(out, json_count(outlook), "GPU-hours booked on each of the next days");

    int index = 0;
    JSON_FOR_EACH (day, outlook) {
        double capacity = json_number(day, "capacity_gpu_hours");
        struct box booked =
            column_box(index, pitch, percent_of(json_number(day, "booked_gpu_hours"), capacity));
        struct box lost =
            column_box(index++, pitch, percent_of(json_number(day, "outage_gpu_hours"), capacity));
        lost.y = SMALL_TOP;
        add_rectangle(out, "maintenance", lost);
        add_rectangle(out, "allocated", booked);

        double middle = booked.x + booked.width / 2;
        bool inside = booked.height > 18;
        add_label(out, inside ? "on0" : "name", "middle", middle, booked.y + (inside ? 13 : -4),
                  phrase_format("%.0f", json_number(day, "booked_gpu_hours")).text);
        add_label(out, "", "middle", middle, SMALL_TOP + SMALL_HEIGHT + 15,
                  json_text(day, "label"));
    }
    buffer_add(out, "</svg>");
}
