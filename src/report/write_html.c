/* A report as one page: inline SVG, no scripts, no outside requests. */
#include "report/charts.h"

enum {
    /* Of one kind, so that a bad night on a large fleet does not bury the rest. */
    ATTENTION_LIMIT = 5,

    /* A section with more GPUs or tenants than this goes to the end, for the same reason. */
    SHORT_SECTION = 16,
};

/* The tenants' colours are Okabe and Ito's, which colour-blind readers can tell apart, with the
 * green and the vermilion darkened to carry white text. Names, letters and hatching say the same
 * again, for print. */
/* clang-format off */
static const char style[] =
    "body{font:15px/1.45 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:1000px;"
        "margin:0 auto;padding:28px 24px;print-color-adjust:exact;-webkit-print-color-adjust:exact}"
    "h1{font-size:28px;margin:0}"
    "h2{font-size:17px;margin:30px 0 2px}"
    "p{margin:4px 0 8px}"
    ".lead{font-size:18px}"
    ".note,.legend,footer{color:#55606e;font-size:13px}"
    "footer{margin-top:30px;border-top:1px solid #d9dee5;padding-top:10px}"

    ".tiles{display:flex;flex-wrap:wrap;gap:10px;margin:14px 0}"
    ".tile{flex:1;min-width:130px;border:1px solid #d9dee5;border-radius:6px;padding:10px 12px}"
    ".tile b{display:block;font-size:26px;line-height:1.25}"
    ".attention{border-left:4px solid #d55e00;background:#fdf4ec;padding:8px 16px;margin-top:20px}"
    ".attention h2{margin:2px 0}"
    ".attention ul{margin:4px 0;padding-left:18px}"
    ".pair{display:flex;flex-wrap:wrap;gap:0 36px}"
    ".pair>section{flex:1;min-width:280px}"
    ".legend span{display:inline-block;margin-right:14px}"
    ".key{vertical-align:-3px;margin-right:6px}"
    ".meter{width:100%;min-width:40px;max-width:110px;height:10px}"
    ".chart{display:block;width:100%}"
    ".patterns{position:absolute}"

    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums;font-size:14px}"
    "th,td{text-align:left;padding:4px 12px 4px 0;border-bottom:1px solid #e7eaef}"
    "th{font-weight:600;color:#55606e;font-size:13px}"
    "td:first-child,li,.legend{overflow-wrap:anywhere}"
    ".tenants{overflow-x:auto}"
    ".tenants td:first-child{min-width:110px;width:28%}"
    ".n{text-align:right;white-space:nowrap}"

    ".grid{stroke:#d9dee5}"
    ".lane{stroke:#fff;stroke-width:.8}"
    ".hold{stroke:#fff;stroke-width:.8}"
    ".capacity{stroke:#1c2430;stroke-width:1.5;fill:none}"
    ".allocated{fill:#2b5d8a}"
    ".past{fill:#8fb0cd}"
    ".near{fill:#d55e00}"
    ".idle{fill:#ebeff4}"
    ".stranded{fill:url(#stranded)}"
    ".maintenance{fill:url(#maintenance)}"
    ".down,.drained{fill:url(#down)}"
    ".foreign,.overrun{fill:url(#blocked)}"
    ".t0{fill:#00805d}.t1{fill:#0072b2}.t2{fill:#e69f00}.t3{fill:#cc79a7}"
    ".t4{fill:#56b4e9}.t5{fill:#b84e00}.t6{fill:#f0e442}.others{fill:#b9c0c9}"
    "text{font-size:11px;fill:#55606e}"
    "text.name{font-size:12px;fill:#1c2430}"
    "text.on{font-size:10px;fill:#000}"
    "text.t0,text.t1,text.t5,text.light{fill:#fff}"

    "h2,h2+p,.legend{break-after:avoid}"
    "svg,thead,tr,.pair,.tiles,footer{break-inside:avoid}"
    "@page{margin:12mm}"
    "@media print{body{padding:0;zoom:.7}.tenants{overflow:visible}}";
/* clang-format on */

static void add_head(const struct draft *draft)
{
    buffer_format(draft->out,
                  "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
                  "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
                  "<meta http-equiv=Content-Security-Policy"
                  " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<title>GPU allocation: %s</title>\n<style>%s</style>\n<body>",
                  title_text(draft).text, style);
    svg_add_patterns(draft->out);
}

static void add_headline(const struct draft *draft)
{
    struct buffer *out = draft->out;
    buffer_add(out, "<p class=note>GPU allocation \u00B7 ");
    html_add_text(out, draft->zone->name);
    buffer_format(out, "</p><h1>%s</h1>\n<p class=lead>", title_text(draft).text);
    say_headline(draft);
    buffer_add(out, "</p>\n<div class=tiles>");

    const cJSON *hours = json_get(draft->report, "gpu_hours");
    for (int i = 0; i < SLICE_STATE_COUNT; i++) {
        const char *state = shown_states[i];
        buffer_add(out, "<div class=tile>");
        svg_add_key(out, state, "");
        buffer_format(out, "%c%s<b>%.1f</b><span class=note>GPU-hours, %.1f%%</span></div>\n",
                      state[0] - 'a' + 'A', state + 1, json_number(hours, state),
                      percent_of(json_number(hours, state), json_number(hours, "capacity")));
    }
    buffer_add(out, "</div>\n");
}

static void add_attention(const struct draft *draft)
{
    struct buffer *out = draft->out;
    const cJSON *items = json_get(draft->report, "attention");
    if (json_count(items) == 0) {
        buffer_add(out, "<p class=note>Nothing needs attention.</p>\n");
        return;
    }

    struct tally kinds = {0};
    int left_out = 0;
    buffer_add(out, "<section class=attention><h2>Needs attention</h2><ul>");
    JSON_FOR_EACH (item, items) {
        int kind = tally_add(&kinds, text_or(json_text(item, "kind"), ""), 1);
        if (kinds.entries.items[kind].sum > ATTENTION_LIMIT) {
            left_out++;
            continue;
        }
        buffer_add(out, "\n<li>");
        html_add_text(out, json_text(item, "text"));
    }
    if (left_out > 0)
        buffer_format(out, "\n<li>The text form of this report has %d more like these.", left_out);
    buffer_add(out, "</ul></section>\n");
    tally_free(&kinds);
}

static void add_state_legend(const struct draft *draft)
{
    buffer_add(draft->out, "<p class=legend>");
    for (int i = 0; i < SLICE_STATE_COUNT; i++)
        if (json_number(json_get(draft->report, "utilization"), shown_states[i]) > 0)
            legend_add(draft->out, shown_states[i], "", shown_states[i]);
    buffer_add(draft->out, "</p>\n");
}

static void add_states(const struct draft *draft)
{
    buffer_format(draft->out,
                  "<h2>Through the %s</h2><p class=note>Slices in each state, under the line of "
                  "capacity.</p>",
                  is_daily(draft) ? "day" : "month");
    add_state_legend(draft);
    chart_states(draft);
}

static void add_gpus(const struct draft *draft)
{
    buffer_format(
        draft->out,
        "<h2>Each GPU</h2><p class=note>%s On the right, the part that was allocated.</p>",
        is_daily(draft) ? "Its slots are lanes, with slot 0 on top."
                        : "Its states, summed over the month.");
    if (!is_daily(draft))
        add_state_legend(draft);
    chart_gpus(draft);
}

static void add_limit_cells(struct buffer *out, struct phrase text, double amount,
                            const cJSON *tenant, const char *limit)
{
    double most = json_number(tenant, limit);
    buffer_format(out, "<td class=n>%s<td>", text.text);
    if (json_has(tenant, limit))
        svg_add_meter(out, amount >= NEAR_LIMIT * most ? "near" : "allocated", amount, most);
    else
        buffer_add(out, "<span class=note>none</span>");
}

static void add_tenant(const struct draft *draft, const cJSON *tenant)
{
    struct buffer *out = draft->out;
    const cJSON *first = json_first(json_get(draft->report, "tenants"));
    struct badge badge = tenant_badge(draft->report, json_text(tenant, "name"));
    double hours = json_number(tenant, "gpu_hours");
    double all = json_number(json_get(draft->report, "gpu_hours"), "allocated");

    buffer_add(out, "<tr><td>");
    if (is_daily(draft))
        svg_add_key(out, badge.style, badge.letter);
    html_add_text(out, json_text(tenant, "name"));
    buffer_format(out, "<td class=n>%.1f<td class=n>%.0f%%<td>", hours, percent_of(hours, all));
    svg_add_meter(out, is_daily(draft) ? badge.style : "allocated",
                  json_number(tenant, "allocated"), json_number(first, "allocated"));

    add_limit_cells(out, tenant_peak_text(tenant), json_number(tenant, "peak_slices"), tenant,
                    "max_slices");
    add_limit_cells(out, tenant_budget_text(tenant),
                    json_number(tenant, "allocated_this_month") / HOUR, tenant,
                    "monthly_slice_hours");
    buffer_add(out, "\n");
}

static void add_tenants(const struct draft *draft)
{
    struct buffer *out = draft->out;
    const cJSON *tenants = json_get(draft->report, "tenants");
    int rows = count_tenant_rows(draft);
    if (json_count(tenants) > 0)
        buffer_add(out, "<h2>Tenants</h2>");

    if (rows > 0) {
        buffer_add(out, "<div class=tenants><table><thead><tr><th>Tenant<th class=n>GPU-hours"
                        "<th class=n>Share<th><th class=n>Peak slices<th>Quota"
                        "<th class=n>Slice-hours this month<th>Budget</thead>\n");
        JSON_FOR_EACH (tenant, tenants)
            if (tenant_is_worth_a_row(tenant))
                add_tenant(draft, tenant);
        buffer_add(out, "</table></div>\n");
    }
    if (rows < json_count(tenants)) {
        buffer_add(out, "<p class=note>");
        say_quiet_tenants(draft);
        buffer_add(out, "</p>\n");
    }
}

static void add_trend(const struct draft *draft)
{
    const cJSON *trend = json_get(draft->report, "trend");
    double allocated = 0;
    double capacity = 0;
    JSON_FOR_EACH (day, trend) {
        allocated += json_number(day, "allocated");
        capacity += json_number(day, "capacity");
    }

    buffer_format(draft->out,
                  "<h2>The last %d days</h2><p class=note>The part of capacity that was allocated: "
                  "%.0f%% in all.</p>",
                  json_count(trend), percent_of(allocated, capacity));
    chart_trend(draft);
}

static void add_outlook(const struct draft *draft)
{
    bool outages = false;
    JSON_FOR_EACH (day, json_get(draft->report, "outlook"))
        outages |= json_number(day, "outage_gpu_hours") > 0;

    buffer_format(draft->out, "<h2>The next seven days</h2><p class=note>GPU-hours booked.%s</p>",
                  outages ? " Hatched: out of service." : "");
    chart_outlook(draft);
}

static void add_line(const struct draft *draft)
{
    struct buffer *out = draft->out;
    const cJSON *line = json_get(draft->report, "line");
    double longest = json_number(line, "longest_wait");
    buffer_add(out, "<h2>Time in line</h2><p class=note>");
    say_line(draft);
    buffer_add(out, "</p>");
    if (longest == 0)
        return;

    buffer_add(out, "<table>");
    for (const struct wait_figure *wait = wait_figures; wait->key != NULL; wait++) {
        buffer_format(out, "<tr><td>%s<td class=n>%s<td class=n>", wait->label,
                      length_text(json_integer(line, wait->key)).text);
        svg_add_meter(out, "allocated", json_number(line, wait->key), longest);
    }
    buffer_add(out, "</table>");
}

static void add_refusals(const struct draft *draft)
{
    struct buffer *out = draft->out;
    const cJSON *refusals = json_get(draft->report, "refusals");
    buffer_add(out, "<h2>Refusals</h2><p class=note>");
    say_refusals(draft);
    buffer_add(out, "</p>");
    if (json_count(refusals) == 0)
        return;

    buffer_add(out, "<table>");
    JSON_FOR_EACH (row, refusals) {
        buffer_add(out, "<tr><td>");
        html_add_text(out, refusal_explained(json_text(row, "reason")));
        buffer_add(out, "<td>");
        html_add_text(out, json_text(row, "profile"));
        buffer_format(out, "<td class=n>%lld\n", (long long)json_integer(row, "count"));
    }
    buffer_add(out, "</table>");
}

typedef void section_writer(const struct draft *draft);

static void add_pair(const struct draft *draft, section_writer *left, section_writer *right)
{
    buffer_add(draft->out, "<div class=pair><section>");
    left(draft);
    buffer_add(draft->out, "</section>\n<section>");
    right(draft);
    buffer_add(draft->out, "</section></div>\n");
}

void report_write_html(const struct draft *draft)
{
    const cJSON *sums = json_get(draft->report, "utilization");
    bool eventful = json_number(sums, "idle") < json_number(sums, "capacity");
    bool few_gpus = json_count(json_get(draft->report, "gpus")) <= SHORT_SECTION;
    bool few_tenants = count_tenant_rows(draft) <= SHORT_SECTION;

    add_head(draft);
    add_headline(draft);
    add_attention(draft);
    if (json_number(sums, "capacity") > 0)
        add_states(draft);
    if (eventful && few_gpus)
        add_gpus(draft);
    if (few_tenants)
        add_tenants(draft);

    add_pair(draft, add_trend, add_outlook);
    add_pair(draft, add_line, add_refusals);

    if (!few_tenants)
        add_tenants(draft);
    if (eventful && !few_gpus)
        add_gpus(draft);
    buffer_add(draft->out,
               "<footer>Allocated means held by a reservation; activity is not measured. Stranded "
               "slices were free, but no further instance could have had them. A GPU-hour is all "
               "of one GPU's slices for an hour. Made by migbook.</footer>\n</body></html>\n");
}
