/* What the forms of a report share, for the files of this folder only. */
#pragma once

#include "report/report.h"

static inline double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* wording.c */
struct sentence {
    char text[256];
};

struct sentence headline_sentence(const cJSON *report);
struct sentence line_sentence(const cJSON *report);
bool tenant_is_worth_a_row(const cJSON *tenant);
struct phrase tenant_peak_text(const cJSON *tenant);
struct phrase tenant_budget_text(const cJSON *tenant);

/* write_html.c. All text that came from a user goes through this. */
void html_add_text(struct buffer *out, const char *text);

/* The tenants with the most allocated get a colour and a letter each. The rest share one. */
enum {
    COLOURED_TENANTS = 7
};

int tenant_colour(const cJSON *report, const char *name);

/* charts.c */
void chart_patterns(struct buffer *out);
void chart_states(const cJSON *report, struct buffer *out);
void chart_timelines(const cJSON *report, struct buffer *out);
void chart_trend(const cJSON *report, struct buffer *out);
void chart_outlook(const cJSON *report, struct buffer *out);

/* A bar for a table's cell, full at `whole`. */
void chart_meter(double part, double whole, const char *style, struct buffer *out);
