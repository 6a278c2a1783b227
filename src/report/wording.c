#include "report/wording.h"

#include "base/time_text.h"

const char *const shown_states[] = {"allocated", "stranded", "maintenance", "down", "idle"};

const struct wait_figure wait_figures[] = {
    {"median_wait", "Half waited at most"},
    {"p90_wait", "Nine in ten waited at most"},
    {"longest_wait", "The longest wait was"},
    {0},
};

struct phrase title_text(const struct draft *draft)
{
    struct phrase date = zone_format(draft->zone, json_time(draft->report, "from"),
                                     is_daily(draft) ? "%A, %-d %B %Y" : "%B %Y");
    return phrase_format("%s%s", date.text, json_flag(draft->report, "complete") ? "" : ", so far");
}

struct phrase day_text(const cJSON *row, const char *pattern)
{
    const char *cursor = text_or(json_text(row, "day"), "");
    int64_t midnight = 0;
    date_scan(&cursor, &midnight);
    return time_format_as(midnight, pattern);
}

struct phrase length_text(int64_t seconds)
{
    return duration_format(seconds > 10 * MINUTE ? seconds - seconds % MINUTE : seconds);
}

static const char *period_text(const struct draft *draft)
{
    return is_daily(draft) ? "on this day" : "in this month";
}

void say_headline(const struct draft *draft)
{
    const cJSON *hours = json_get(draft->report, "gpu_hours");
    double capacity = json_number(hours, "capacity");
    double allocated = json_number(hours, "allocated");
    int gpus = json_count(json_get(draft->report, "gpus"));

    if (capacity == 0)
        buffer_format(draft->out, "Nothing was allocated %s: no GPU was in service.",
                      period_text(draft));
    else if (allocated == 0)
        buffer_format(draft->out, "Nothing was allocated %s, of %.1f GPU-hours on %d GPU%s.",
                      period_text(draft), capacity, gpus, text_plural(gpus));
    else
        buffer_format(draft->out, "%.1f of %.1f GPU-hours were allocated (%.1f%%), on %d GPU%s.",
                      allocated, capacity, percent_allocated(hours), gpus, text_plural(gpus));
}

void say_line(const struct draft *draft)
{
    const cJSON *line = json_get(draft->report, "line");
    long long started = json_integer(line, "started");
    long long at_once = json_integer(line, "started_at_once");
    if (started == 0) {
        buffer_add(draft->out, "No reservation started from the line.");
        return;
    }

    buffer_format(draft->out, "%lld reservation%s started from the line", started,
                  text_plural(started));
    if (at_once == started)
        buffer_add(draft->out, ", without waiting.");
    else if (at_once > 0)
        buffer_format(draft->out, ", %lld of them without waiting.", at_once);
    else
        buffer_add(draft->out, ".");
}

void say_refusals(const struct draft *draft)
{
    long long count = 0;
    JSON_FOR_EACH (row, json_get(draft->report, "refusals"))
        count += json_integer(row, "count");

    if (count == 0)
        buffer_add(draft->out, "No request was refused for room or quota.");
    else
        buffer_format(draft->out, "%lld %s refused for room or quota.", count,
                      count == 1 ? "request was" : "requests were");
}

void say_quiet_tenants(const struct draft *draft)
{
    int rows = count_tenant_rows(draft);
    int count = json_count(json_get(draft->report, "tenants")) - rows;
    buffer_format(draft->out, "%d %stenant%s had nothing allocated %s.", count,
                  rows > 0 ? "other " : "", text_plural(count), period_text(draft));
}

/* A budget is of interest on a day of rest too. */
bool tenant_is_worth_a_row(const cJSON *tenant)
{
    return json_number(tenant, "allocated") > 0 ||
           (json_number(tenant, "allocated_this_month") > 0 &&
            json_has(tenant, "monthly_slice_hours"));
}

int count_tenant_rows(const struct draft *draft)
{
    int rows = 0;
    JSON_FOR_EACH (tenant, json_get(draft->report, "tenants"))
        rows += tenant_is_worth_a_row(tenant);
    return rows;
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

const char *refusal_explained(const char *reason)
{
    static const struct {
        const char *reason;
        const char *explanation;
    } reasons[] = {
        {"full", "The GPUs were full"},
        {"fragmented", "Enough was free, but in pieces"},
        {"max_slices", "Over the quota of slices"},
        {"max_duration", "Longer than the quota allows"},
        {"max_ahead", "Further ahead than the quota allows"},
        {"max_reservations", "Over the quota of reservations"},
        {"monthly_slice_hours", "Over the monthly budget"},
    };

    for (int i = 0; i < LENGTH(reasons); i++)
        if (text_equal(reason, reasons[i].reason))
            return reasons[i].explanation;
    return text_or(reason, "");
}
