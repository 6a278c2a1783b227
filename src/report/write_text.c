/* A report as plain text for mail, and as CSV for chargeback. */
#include "base/csv.h"
#include "report/wording.h"

static void add_padded(struct buffer *out, const char *text, int width)
{
    buffer_format(out, "  %s", text);
    buffer_repeat(out, " ", MAXIMUM(width - text_width(text), 0));
}

static void add_attention(const struct draft *draft)
{
    const cJSON *items = json_get(draft->report, "attention");
    if (json_count(items) > 0)
        buffer_add(draft->out, "\nNeeds attention\n");
    JSON_FOR_EACH (item, items)
        buffer_format(draft->out, "  - %s\n", json_text(item, "text"));
}

static void add_states(const struct draft *draft)
{
    const cJSON *hours = json_get(draft->report, "gpu_hours");
    buffer_format(draft->out, "\n%-14s%12s\n", "Capacity", "GPU-hours");
    for (int i = 0; i < SLICE_STATE_COUNT; i++) {
        double amount = json_number(hours, shown_states[i]);
        buffer_format(draft->out, "  %-12s%12.1f %6.1f%%\n", shown_states[i], amount,
                      percent_of(amount, json_number(hours, "capacity")));
    }
    buffer_format(draft->out, "  %-12s%12.1f\n", "in all", json_number(hours, "capacity"));
}

static void add_tenants(const struct draft *draft)
{
    struct buffer *out = draft->out;
    const cJSON *tenants = json_get(draft->report, "tenants");
    int rows = count_tenant_rows(draft);
    int width = 12;
    JSON_FOR_EACH (tenant, tenants)
        if (tenant_is_worth_a_row(tenant))
            width = MAXIMUM(width, MINIMUM(text_width(json_text(tenant, "name")), 40));

    if (rows > 0)
        buffer_format(out, "\n%-*s%12s %13s %24s\n", width + 2, "Tenants", "GPU-hours",
                      "peak slices", "slice-hours this month");
    JSON_FOR_EACH (tenant, tenants) {
        if (!tenant_is_worth_a_row(tenant))
            continue;
        add_padded(out, json_text(tenant, "name"), width);
        buffer_format(out, "%12.1f %13s %24s\n", json_number(tenant, "gpu_hours"),
                      tenant_peak_text(tenant).text, tenant_budget_text(tenant).text);
    }
    if (rows < json_count(tenants)) {
        buffer_add(out, rows > 0 ? "  " : "\n");
        say_quiet_tenants(draft);
        buffer_add(out, "\n");
    }
}

static void add_line(const struct draft *draft)
{
    const cJSON *line = json_get(draft->report, "line");
    buffer_add(draft->out, "\nTime in line\n  ");
    say_line(draft);
    buffer_add(draft->out, "\n");
    if (json_integer(line, "longest_wait") == 0)
        return;

    for (const struct wait_figure *wait = wait_figures; wait->key != NULL; wait++)
        buffer_format(draft->out, "  %-28s%s\n", wait->label,
                      length_text(json_integer(line, wait->key)).text);
}

static void add_refusals(const struct draft *draft)
{
    buffer_add(draft->out, "\nRefusals\n  ");
    say_refusals(draft);
    buffer_add(draft->out, "\n");
    JSON_FOR_EACH (row, json_get(draft->report, "refusals"))
        buffer_format(draft->out, "  %-37s%-12s%6lld\n",
                      refusal_explained(json_text(row, "reason")), json_text(row, "profile"),
                      (long long)json_integer(row, "count"));
}

static void add_outlook(const struct draft *draft)
{
    struct buffer *out = draft->out;
    buffer_add(out, "\nThe next seven days, in GPU-hours\n");
    JSON_FOR_EACH (day, json_get(draft->report, "outlook")) {
        buffer_format(out, "  %-12s%12.1f booked of %.1f", day_text(day, "%a %-d %b").text,
                      json_number(day, "booked_gpu_hours"), json_number(day, "capacity_gpu_hours"));
        if (json_number(day, "outage_gpu_hours") > 0)
            buffer_format(out, ", %.1f out of service", json_number(day, "outage_gpu_hours"));
        buffer_add(out, "\n");
    }
}

void report_write_text(const struct draft *draft)
{
    buffer_format(draft->out, "GPU allocation: %s (%s)\n\n", title_text(draft).text,
                  draft->zone->name);
    say_headline(draft);
    buffer_add(draft->out, "\n");

    add_attention(draft);
    add_states(draft);
    add_tenants(draft);
    add_line(draft);
    add_refusals(draft);
    add_outlook(draft);
    buffer_add(draft->out, "\nAllocated means held by a reservation. Activity is not measured.\n");
}

void report_write_csv(const struct draft *draft)
{
    static const char *const columns[] = {"tenant",    "user",          "profile",
                                          "model",     "slice_hours",   "memory_gb_hours",
                                          "gpu_hours", "slice_seconds", "memory_gb_seconds"};

    struct buffer *out = draft->out;
    buffer_add(out, "period");
    for (int i = 0; i < LENGTH(columns); i++)
        buffer_format(out, ",%s", columns[i]);
    buffer_add(out, "\n");

    JSON_FOR_EACH (charge, json_get(draft->report, "charges")) {
        csv_add_text(out, period_name(draft));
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
