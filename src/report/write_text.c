/* A report as plain text for mail, and as CSV for chargeback. */
#include "base/csv.h"
#include "base/time_text.h"
#include "report/page.h"

static void add_padded(struct buffer *out, const char *text, int width)
{
    buffer_format(out, "  %s", text);
    buffer_repeat(out, " ", MAXIMUM(width - text_width(text), 0));
}

static void add_states(const cJSON *report, struct buffer *out)
{
    const cJSON *hours = json_get(report, "gpu_hours");
    buffer_format(out, "\n%-14s%12s\n", "Capacity", "GPU-hours");
    for (int i = 0; i < SLICE_STATE_COUNT; i++) {
        double amount = json_number(hours, slice_state_names[i]);
        buffer_format(out, "  %-12s%12.1f %6.1f%%\n", slice_state_names[i], amount,
                      percent_of(amount, json_number(hours, "capacity")));
    }
    buffer_format(out, "  %-12s%12.1f\n", "in all", json_number(hours, "capacity"));
}

static void add_tenants(const cJSON *report, struct buffer *out)
{
    int width = 12;
    JSON_FOR_EACH (tenant, json_get(report, "tenants"))
        width = MAXIMUM(width, MINIMUM(text_width(json_text(tenant, "name")), 40));

    buffer_format(out, "\n%-*s%12s %16s %28s\n", width + 2, "Tenants", "GPU-hours", "peak slices",
                  "slice-hours this month");
    JSON_FOR_EACH (tenant, json_get(report, "tenants")) {
        if (!tenant_is_worth_a_row(tenant))
            continue;
        add_padded(out, json_text(tenant, "name"), width);
        buffer_format(out, "%12.1f %16s %28s\n", json_number(tenant, "gpu_hours"),
                      tenant_peak_text(tenant).text, tenant_budget_text(tenant).text);
    }
}

static void add_demand(const cJSON *report, struct buffer *out)
{
    buffer_format(out, "\nThe line\n  %s\n\nRefusals\n", line_sentence(report).text);
    JSON_FOR_EACH (row, json_get(report, "refusals"))
        buffer_format(out, "  %6lld  %-12s%s\n", (long long)json_integer(row, "count"),
                      json_text(row, "profile"), json_text(row, "reason"));
    if (json_count(json_get(report, "refusals")) == 0)
        buffer_add(out, "  None.\n");
}

static void add_outlook(const cJSON *report, struct buffer *out)
{
    buffer_add(out, "\nThe next seven days, in GPU-hours\n");
    JSON_FOR_EACH (day, json_get(report, "outlook")) {
        buffer_format(out, "  %-12s%8.1f booked of %.1f", json_text(day, "label"),
                      json_number(day, "booked_gpu_hours"), json_number(day, "capacity_gpu_hours"));
        if (json_number(day, "outage_gpu_hours") > 0)
            buffer_format(out, ", %.1f out of service", json_number(day, "outage_gpu_hours"));
        buffer_add(out, "\n");
    }
}

void report_write_text(const cJSON *report, struct buffer *out)
{
    buffer_format(out, "GPU allocation: %s (%s)%s\n\n%s\n", json_text(report, "title"),
                  json_text(report, "timezone"), json_flag(report, "complete") ? "" : ", so far",
                  headline_sentence(report).text);

    if (json_count(json_get(report, "attention")) > 0)
        buffer_add(out, "\nNeeds attention\n");
    JSON_FOR_EACH (item, json_get(report, "attention"))
        buffer_format(out, "  - %s\n", json_text(item, "text"));

    add_states(report, out);
    add_tenants(report, out);
    add_demand(report, out);
    add_outlook(report, out);
    buffer_add(out, "\nAllocated means held by a reservation. Activity is not measured.\n");
}

void report_write_csv(const cJSON *report, struct buffer *out)
{
    static const char *const columns[] = {"tenant",    "user",          "profile",
                                          "model",     "slice_hours",   "memory_gb_hours",
                                          "gpu_hours", "slice_seconds", "memory_gb_seconds"};

    buffer_add(out, "period");
    for (int i = 0; i < LENGTH(columns); i++)
        buffer_format(out, ",%s", columns[i]);
    buffer_add(out, "\n");

    JSON_FOR_EACH (charge, json_get(report, "charges")) {
        csv_add_text(out, text_or(json_text(report, "day"), json_text(report, "month")));
        for (int i = 0; i < LENGTH(columns); i++) {
            const cJSON *value = json_get(charge, columns[i]);
            buffer_add(out, ",");
            if (cJSON_IsString(value))
                csv_add_text(out, value->valuestring);
            else
                buffer_format(out, "%.15g", json_number(charge, columns[i]));
        }
        buffer_add(out, "\n");
    }
}
