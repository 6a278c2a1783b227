/* The pictures of the whole fleet: its states over time, the days before and the days after. */
#include "report/charts.h"

#include <math.h>

enum {
    STATES_TOP = 10,
    STATES_BOTTOM = 170,

    SMALL_WIDTH = 482,
    SMALL_HEIGHT = 130,
    SMALL_LEFT = 38,
    SMALL_TOP = 16,
    SMALL_BOTTOM = SMALL_TOP + SMALL_HEIGHT,
};

struct time_axis time_axis_of(const struct draft *draft)
{
    return (struct time_axis){draft,
                              {json_time(draft->report, "from"), json_time(draft->report, "to")}};
}

double time_axis_x(const struct time_axis *axis, int64_t time)
{
    double seconds = (double)MAXIMUM(window_length(axis->whole), 1);
    return PLOT_LEFT + PLOT_WIDTH * (double)(time - axis->whole.start) / seconds;
}

static void add_tick(const struct time_axis *axis, int64_t time, double top, double bottom)
{
    buffer_format(axis->draft->out, "<path class=grid d='M%.1f %.1fV%.1f'/>",
                  time_axis_x(axis, time), top, bottom + 4);
}

/* It steps by the quarter, since the clocks may change along the way. */
static void draw_hours(const struct time_axis *axis, double top, double bottom)
{
    const struct draft *draft = axis->draft;
    for (int64_t time = axis->whole.start; time <= axis->whole.end; time += 15 * MINUTE) {
        if (zone_to_local(draft->zone, time) % (3 * HOUR) != 0)
            continue;
        add_tick(axis, time, top, bottom);
        svg_add_label(draft->out, "", "middle", time_axis_x(axis, time), bottom + 16,
                      zone_format(draft->zone, time, "%H:%M").text);
    }
}

static void draw_days(const struct time_axis *axis, double top, double bottom)
{
    const struct draft *draft = axis->draft;
    for (struct window day = zone_day(draft->zone, axis->whole.start); day.start < axis->whole.end;
         day = zone_day(draft->zone, day.end)) {
        int64_t noon = day.start + window_length(day) / 2;
        add_tick(axis, day.start, top, bottom);
        svg_add_label(draft->out, "", "middle", time_axis_x(axis, noon), bottom + 16,
                      zone_format(draft->zone, noon, "%-d").text);
    }
}

void time_axis_draw(const struct time_axis *axis, double top, double bottom)
{
    if (is_daily(axis->draft))
        draw_hours(axis, top, bottom);
    else
        draw_days(axis, top, bottom);
}

static void add_level(struct buffer *out, double left, double right, double y, const char *label)
{
    buffer_format(out, "<path class=grid d='M%.1f %.1fH%.1f'/>", left, y, right);
    svg_add_label(out, "", "end", left - 6, y + 4, label);
}

/* Of the first `layers` states together, over a step of the series. */
static double mean_slices(const cJSON *step, int layers)
{
    double sum = 0;
    for (int i = 0; i < layers; i++)
        sum += json_number(step, shown_states[i]);
    return sum / (double)MAXIMUM(json_time(step, "end") - json_time(step, "start"), 1);
}

/* A staircase, as the rest of a path that has its x already: its y, and the steps from there. */
static void add_outline(const struct time_axis *axis, int layers, double per_slice)
{
    const cJSON *series = json_get(axis->draft->report, "series");
    JSON_FOR_EACH (step, series)
        buffer_format(axis->draft->out, "%s%.1fH%.1f", step == series->child ? "" : "V",
                      STATES_BOTTOM - per_slice * mean_slices(step, layers),
                      time_axis_x(axis, json_time(step, "end")));
}

void chart_states(const struct draft *draft)
{
    struct buffer *out = draft->out;
    struct time_axis axis = time_axis_of(draft);
    double most = 1;
    JSON_FOR_EACH (step, json_get(draft->report, "series"))
        most = fmax(most, ceil(mean_slices(step, SLICE_STATE_COUNT)));
    double per_slice = (STATES_BOTTOM - STATES_TOP) / most;

    svg_begin(out, CHART_WIDTH, STATES_BOTTOM + AXIS_HEIGHT, "Slices in each state over time");
    time_axis_draw(&axis, STATES_BOTTOM, STATES_BOTTOM);
    for (int layers = SLICE_STATE_COUNT; layers > 0; layers--) {
        const char *state = shown_states[layers - 1];
        if (json_number(json_get(draft->report, "utilization"), state) == 0)
            continue;
        buffer_format(out, "<path class=%s d='M%d %dV", state, PLOT_LEFT, STATES_BOTTOM);
        add_outline(&axis, layers, per_slice);
        buffer_format(out, "V%dZ'/>\n", STATES_BOTTOM);
    }
    buffer_format(out, "<path class=capacity d='M%d ", PLOT_LEFT);
    add_outline(&axis, SLICE_STATE_COUNT, per_slice);
    buffer_add(out, "'/>\n");

    int steps = most <= 8 ? (int)most : 4;
    for (int step = 0; step <= steps; step++) {
        double slices = round(most * step / steps);
        add_level(out, PLOT_LEFT - 4, PLOT_LEFT, STATES_BOTTOM - slices * per_slice,
                  phrase_format("%.0f%s", slices, step == steps ? " slices" : "").text);
    }
    svg_end(out);
}

/* A chart of columns from 0 to 100%. Returns the width that each has. */
static double begin_columns(struct buffer *out, int count, const char *description)
{
    svg_begin(out, SMALL_WIDTH, SMALL_BOTTOM + AXIS_HEIGHT, description);
    for (int percent = 0; percent <= 100; percent += 50)
        add_level(out, SMALL_LEFT, SMALL_WIDTH, SMALL_BOTTOM - SMALL_HEIGHT * percent / 100.0,
                  phrase_format("%d%%", percent).text);
    return (SMALL_WIDTH - SMALL_LEFT) / (double)MAXIMUM(count, 1);
}

static struct box column_box(int index, double pitch, double percent)
{
    double height = SMALL_HEIGHT * fmin(percent, 100) / 100;
    return (struct box){SMALL_LEFT + (index + 0.12) * pitch, SMALL_BOTTOM - height, 0.76 * pitch,
                        height};
}

void chart_trend(const struct draft *draft)
{
    const cJSON *trend = json_get(draft->report, "trend");
    int count = json_count(trend);
    double pitch = begin_columns(draft->out, count, "The allocated part of capacity on each day");

    int index = 0;
    JSON_FOR_EACH (day, trend) {
        double percent = percent_allocated(day);
        struct box box = column_box(index, pitch, percent);
        bool within = text_starts_with(text_or(json_text(day, "day"), ""), period_name(draft));
        svg_add_box(draft->out, within ? "allocated" : "past", box,
                    phrase_format("%s: %.1f%%", day_text(day, "%a %-d %b").text, percent).text);

        bool last = day->next == NULL;
        if ((count - 1 - index++) % 7 == 0)
            svg_add_label(draft->out, "", last ? "end" : "middle",
                          box.x + box.width / (last ? 1 : 2), SMALL_BOTTOM + 15,
                          day_text(day, "%-d %b").text);
    }
    svg_end(draft->out);
}

void chart_outlook(const struct draft *draft)
{
    const cJSON *outlook = json_get(draft->report, "outlook");
    struct buffer *out = draft->out;
    double pitch = begin_columns(out, json_count(outlook), "GPU-hours booked on each coming day");

    int index = 0;
    JSON_FOR_EACH (day, outlook) {
        double capacity = json_number(day, "capacity_gpu_hours");
        double booked_hours = json_number(day, "booked_gpu_hours");
        double lost_hours = json_number(day, "outage_gpu_hours");
        struct box booked = column_box(index, pitch, percent_of(booked_hours, capacity));
        struct box lost = column_box(index++, pitch, percent_of(lost_hours, capacity));
        lost.y = SMALL_TOP;
        svg_add_box(out, "maintenance", lost,
                    phrase_format("%.1f GPU-hours out of service", lost_hours).text);
        svg_add_box(out, "allocated", booked, NULL);

        double middle = booked.x + booked.width / 2;
        bool inside = booked.height > 18;
        svg_add_label(out, inside ? "light" : "name", "middle", middle,
                      booked.y + (inside ? 13 : -4), phrase_format("%.0f", booked_hours).text);
        svg_add_label(out, "", "middle", middle, SMALL_BOTTOM + 15, day_text(day, "%a %-d").text);
    }
    svg_end(out);
}
