/* Sentences that the page and the mail have in common. */
#include <stdio.h>

#include "base/time_text.h"
#include "report/page.h"

struct sentence headline_sentence(const cJSON *report)
{
    const cJSON *hours = json_get(report, "gpu_hours");
    const char *period = json_has(report, "day") ? "on this day" : "in this month";
    double capacity = json_number(hours, "capacity");
    double allocated = json_number(hours, "allocated");
    int gpus = json_count(json_get(report, "gpus"));

    struct sentence sentence;
    if (capacity == 0)
        snprintf(sentence.text, sizeof sentence.text,
                 "Nothing was allocated %s: no GPU was in service.", period);
    else if (allocated == 0)
        snprintf(sentence.text, sizeof sentence.text,
                 "Nothing was allocated %s, of %.1f GPU-hours on %d GPU%s.", period, capacity, gpus,
                 text_plural(gpus));
    else
        snprintf(sentence.text, sizeof sentence.text,
                 "%.1f of %.1f GPU-hours were allocated (%.1f%%), on %d GPU%s.", allocated,
                 capacity, percent_of(allocated, capacity), gpus, text_plural(gpus));
    return sentence;
}

static struct phrase wait_text(const cJSON *line, const char *key)
{
    int64_t seconds = json_integer(line, key);
    return duration_format(seconds > 10 * MINUTE ? seconds - seconds % MINUTE : seconds);
}

struct sentence line_sentence(const cJSON *report)
{
    const cJSON *line = json_get(report, "line");
    struct sentence sentence = {"No reservation came out of the line."};
    if (json_integer(line, "started") > 0)
        snprintf(
            sentence.text, sizeof sentence.text,
            "%lld started from the line, %lld of them at once. Half waited at most %.20s, nine in "
            "ten at most %.20s, and the longest %.20s.",
            (long long)json_integer(line, "started"),
            (long long)json_integer(line, "started_at_once"), wait_text(line, "median_wait").text,
            wait_text(line, "p90_wait").text, wait_text(line, "longest_wait").text);
    return sentence;
}

bool tenant_is_worth_a_row(const cJSON *tenant)
{
    return json_number(tenant, "allocated_this_month") > 0;
}

static struct phrase against_limit(double amount, const cJSON *tenant, const char *limit)
{
    if (!json_has(tenant, limit))
        return phrase_format("%.0f", amount);
    return phrase_format("%.0f of %.0f", amount, json_number(tenant, limit));
}

struct phrase tenant_peak_text(const cJSON *tenant)
{
    return against_limit(json_number(tenant, "peak_slices"), tenant, "max_slices");
}

struct phrase tenant_budget_text(const cJSON *tenant)
{
    return against_limit(json_number(tenant, "allocated_this_month") / HOUR, tenant,
                         "monthly_slice_hours");
}
