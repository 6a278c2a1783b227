/* The page's pictures, for the files of this folder only. */
#pragma once

#include "report/markup.h"

/* Charts over time share their left and right edges, so one can be read against the next. */
enum {
    CHART_WIDTH = 1000,
    PLOT_LEFT = 96,
    PLOT_WIDTH = 858,
    AXIS_HEIGHT = 20,
};

struct time_axis {
    const struct draft *draft;
    struct window whole;
};

struct time_axis time_axis_of(const struct draft *draft);
double time_axis_x(const struct time_axis *axis, int64_t time);

/* Its labels go under `bottom`, and its lines reach up to `top`. */
void time_axis_draw(const struct time_axis *axis, double top, double bottom);

/* charts.c */
void chart_states(const struct draft *draft);
void chart_trend(const struct draft *draft);
void chart_outlook(const struct draft *draft);

/* chart_gpus.c. For a day, each GPU's timeline with its legend; for a month, a bar of its states.
 */
void chart_gpus(const struct draft *draft);
