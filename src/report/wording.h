/* What the page and the mail say alike, for the files of this folder only. */
#pragma once

#include "report/report.h"

/* From this part of a limit on, a tenant is near it. */
#define NEAR_LIMIT 0.9

static inline double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* Of a GPU, a day of the trend, or anything else that has a capacity. */
static inline double percent_allocated(const cJSON *sums)
{
    return percent_of(json_number(sums, "allocated"), json_number(sums, "capacity"));
}

static inline bool is_daily(const struct draft *draft)
{
    return json_has(draft->report, "day");
}

/* 2027-03-23 or 2027-03 */
static inline const char *period_name(const struct draft *draft)
{
    return text_or(json_text(draft->report, is_daily(draft) ? "day" : "month"), "");
}

/* The states in the order in which they are shown: idle last, so that the rest reads as a mass. */
extern const char *const shown_states[SLICE_STATE_COUNT];

/* Tuesday, 23 March 2027 */
struct phrase title_text(const struct draft *draft);

/* A row's "day" as strftime would show it. */
struct phrase day_text(const cJSON *row, const char *pattern);

/* Rounded down to minutes, unless it is short. */
struct phrase length_text(int64_t seconds);

/* These add sentences that hold no user's text. */
void say_headline(const struct draft *draft);
void say_line(const struct draft *draft);
void say_refusals(const struct draft *draft);
void say_quiet_tenants(const struct draft *draft);

/* The members of the report's "line" that are durations. The list ends in a NULL key. */
struct wait_figure {
    const char *key;
    const char *label;
};

extern const struct wait_figure wait_figures[];

bool tenant_is_worth_a_row(const cJSON *tenant);
int count_tenant_rows(const struct draft *draft);
struct phrase tenant_peak_text(const cJSON *tenant);
struct phrase tenant_budget_text(const cJSON *tenant);

const char *refusal_explained(const char *reason);
