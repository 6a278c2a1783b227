/* A report as one page: inline SVG, no scripts, no outside requests. */
#include <string.h>

#include "report/page.h"

enum {
    ATTENTION_LIMIT = 12
};

/* The tenants' colours are Okabe and Ito's, which colour-blind readers can tell apart. Letters and
 * hatching say the same again, for print. */
static const char style[] =
    "body{font:15px/1.45 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:1000px;"
    "margin:0 auto;padding:28px 24px;print-color-adjust:exact;-webkit-print-color-adjust:exact}"
    "h1{font-size:28px;margin:0}h2{font-size:17px;margin:30px 0 4px;break-after:avoid}"
    "p{margin:4px 0 10px}.lead{font-size:18px}.note,.legend,footer{color:#55606e;font-size:13px}"
    "footer{margin-top:30px;border-top:1px solid #d9dee5;padding-top:10px}"
    ".tiles{display:flex;flex-wrap:wrap;gap:10px;margin-top:14px}"
    ".tile{flex:1;min-width:120px;border:1px solid #d9dee5;border-radius:6px;padding:10px 12px}"
    ".tile b{display:block;font-size:26px;line-height:1.25}"
    ".attention{border-left:4px solid #d55e00;background:#fdf4ec;padding:8px 16px;margin-top:20px}"
    ".attention h2{margin:2px 0}.attention ul{margin:4px 0;padding-left:18px}"
    ".pair{display:flex;flex-wrap:wrap;gap:0 36px}.pair>section{flex:1;min-width:300px}"
    "svg{break-inside:avoid}svg.chart{display:block;width:100%}"
    "svg text{font-size:11px;fill:#55606e}svg text.name{fill:#1c2430;font-size:12px}"
    "svg text.on{fill:#000;font-size:10px}svg text.on0,svg text.on5{fill:#fff}"
    ".legend span{margin-right:14px;white-space:nowrap}.key{vertical-align:-3px;margin-right:5px}"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums;font-size:14px}"
    "th{font-weight:600;color:#55606e;font-size:13px}tr{break-inside:avoid}"
    "th,td{text-align:left;padding:4px 12px 4px 0;border-bottom:1px solid #e7eaef}"
    "td,li{overflow-wrap:anywhere}.n{text-align:right;white-space:nowrap}"
    ".grid{stroke:#d9dee5}.limit{stroke:#1c2430;stroke-width:1.5;fill:none}"
    ".allocated{fill:#2b5d8a}.idle,.track{fill:#eef1f5}.stranded{fill:url(#stranded)}"
    ".down,.drained{fill:url(#down)}.maintenance{fill:url(#maintenance)}"
    ".foreign,.overrun{fill:url(#blocked)}.past{fill:#8fb0cd}.over{fill:#d55e00}"
    ".hold{stroke:#fff;stroke-width:.6}.t0{fill:#0072b2}.t1{fill:#e69f00}.t2{fill:#009e73}"
    ".t3{fill:#cc79a7}.t4{fill:#56b4e9}.t5{fill:#b84e00}.t6{fill:#f0e442}.t7{fill:#aab2bd}";

void html_add_text(struct buffer *out, const char *text)
{
    for (text = text_or(text, ""); *text != '\0'; text++) {
        if (strchr("<>&\"'", *text) != NULL)
            buffer_format(out, "&#%d;", *text);
        else
            buffer_add_char(out, *text);
    }
}

int tenant_colour(const cJSON *report, const char *name)
{
    int colour = 0;
    for (const cJSON *tenant = json_first(json_get(report, "tenants"));
         tenant != NULL && colour < COLOURED_TENANTS; tenant = tenant->next, colour++)
        if (text_equal(json_text(tenant, "name"), name) && json_number(tenant, "allocated") > 0)
            return colour;
    return COLOURED_TENANTS;
}

static void add_key(struct buffer *out, const char *style_class, const char *inside)
{
    buffer_format(
        out, "<svg class=key width=16 height=15><rect class=%s width=16 height=15 rx=2 />%s</svg>",
        style_class, inside);
}

static void add_tenant_key(struct buffer *out, int colour)
{
    struct phrase letter = phrase_format(
        "<text class='on on%d' x=8 y=11 text-anchor=middle>%c</text>", colour, 'A' + colour);
    add_key(out, phrase_format("t%d", colour).text, colour < COLOURED_TENANTS ? letter.text : "");
}

static void add_legend_entry(struct buffer *out, const char *style_class, const char *label)
{
    buffer_add(out, "<span>");
    add_key(out, style_class, "");
    buffer_format(out, "%s</span> ", label);
}

static void add_tiles(const cJSON *report, struct buffer *out)
{
    static const enum slice_state order[] = {SLICE_ALLOCATED, SLICE_IDLE, SLICE_STRANDED,
                                             SLICE_MAINTENANCE, SLICE_DOWN};
    const cJSON *hours = json_get(report, "gpu_hours");
    buffer_add(out, "<div class=tiles>");
    for (int i = 0; i < LENGTH(order); i++) {
        const char *state = slice_state_names[order[i]];
        buffer_add(out, "<div class=tile>");
        add_key(out, state, "");
        buffer_format(out, "%c%s<b>%.1f</b><span class=note>GPU-hours, %.1f%%</span></div>",
                      state[0] - 'a' + 'A', state + 1, json_number(hours, state),
                      percent_of(json_number(hours, state), json_number(hours, "capacity")));
    }
    buffer_add(out, "</div>\n");
}

static void add_attention(const cJSON *report, struct buffer *out)
{
    const cJSON *items = json_get(report, "attention");
    if (json_count(items) == 0) {
        buffer_add(out, "<p class=note style='margin-top:14px'>Nothing needs attention.</p>\n");
        return;
    }

    int shown = 0;
    buffer_add(out, "<section class=attention><h2>Needs attention</h2><ul>");
    for (const cJSON *item = items->child; item != NULL && shown < ATTENTION_LIMIT;
         item = item->next, shown++) {
        buffer_add(out, "<li>");
        html_add_text(out, json_text(item, "text"));
    }
    if (json_count(items) > shown)
        buffer_format(out, "<li>And %d more, in the text and the JSON.", json_count(items) - shown);
    buffer_add(out, "</ul></section>\n");
}

static void add_states(const cJSON *report, struct buffer *out)
{
    buffer_format(out, "<h2>Through the %s</h2><p class=legend>",
                  json_has(report, "day") ? "day" : "month");
    for (int i = 0; i < SLICE_STATE_COUNT; i++)
        add_legend_entry(out, slice_state_names[i], slice_state_names[i]);
    buffer_add(out, "in slices, under the line of capacity</p>\n");
    chart_states(report, out);
}

static void add_timelines(const cJSON *report, struct buffer *out)
{
    buffer_add(out, "<h2>Each GPU</h2><p class=legend>");
    bool others = false;
    JSON_FOR_EACH (tenant, json_has(report, "day") ? json_get(report, "tenants") : NULL) {
        int colour = tenant_colour(report, json_text(tenant, "name"));
        others |= colour == COLOURED_TENANTS && json_number(tenant, "allocated") > 0;
        if (colour == COLOURED_TENANTS)
            continue;
        buffer_add(out, "<span>");
        add_tenant_key(out, colour);
        html_add_text(out, json_text(tenant, "name"));
        buffer_add(out, "</span> ");
    }
    if (others)
        add_legend_entry(out, "t7", "other tenants");

    if (json_has(report, "day")) {
        buffer_add(out, "<br>");
        add_legend_entry(out, "stranded", "stranded");
        add_legend_entry(out, "maintenance", "maintenance");
        add_legend_entry(out, "down", "down or drained");
        add_legend_entry(out, "overrun", "overrun or foreign");
        buffer_add(out, "A lane is a slot, with slot 0 on top.");
    } else {
        buffer_add(out, "Its states over the month, as above, and the part that was allocated.");
    }
    buffer_add(out, "</p>\n");
    chart_timelines(report, out);
}

static void add_limit_cells(struct buffer *out, struct phrase text, double amount,
                            const cJSON *tenant, const char *limit)
{
    buffer_format(out, "<td class=n>%s<td>", text.text);
    if (json_has(tenant, limit))
        chart_meter(amount, json_number(tenant, limit),
                    amount >= 0.9 * json_number(tenant, limit) ? "over" : "allocated", out);
    else
        buffer_add(out, "<span class=note>no limit</span>");
}

static void add_tenants(const cJSON *report, struct buffer *out)
{
    const cJSON *tenants = json_get(report, "tenants");
    int quiet = 0;
    buffer_add(
        out,
        "<h2>Tenants</h2><table><thead><tr><th>Tenant<th class=n>GPU-hours<th>"
        "<th class=n>Peak slices<th>Quota<th class=n>Slice-hours this month<th>Budget</thead>\n");
    JSON_FOR_EACH (tenant, tenants) {
        if (!tenant_is_worth_a_row(tenant)) {
            quiet++;
            continue;
        }

        int colour = tenant_colour(report, json_text(tenant, "name"));
        buffer_add(out, "<tr><td>");
        add_tenant_key(out, colour);
        html_add_text(out, json_text(tenant, "name"));
        buffer_format(out, "<td class=n>%.1f<td>", json_number(tenant, "gpu_hours"));
        chart_meter(json_number(tenant, "allocated"), json_number(tenants->child, "allocated"),
                    phrase_format("t%d", colour).text, out);
        add_limit_cells(out, tenant_peak_text(tenant), json_number(tenant, "peak_slices"), tenant,
                        "max_slices");
        add_limit_cells(out, tenant_budget_text(tenant),
                        json_number(tenant, "allocated_this_month") / HOUR, tenant,
                        "monthly_slice_hours");
        buffer_add(out, "\n");
    }
    buffer_add(out, "</table>\n");
    if (quiet > 0)
        buffer_format(out, "<p class=note>%d tenant%s had nothing allocated this month.</p>\n",
                      quiet, text_plural(quiet));
}

static const char *explain_reason(const char *reason)
{
    if (text_equal(reason, "full"))
        return "the GPUs were full";
    return text_equal(reason, "fragmented") ? "enough was free, in pieces" : "the tenant's quota";
}

static void add_demand(const cJSON *report, struct buffer *out)
{
    const cJSON *refusals = json_get(report, "refusals");
    buffer_format(out,
                  "<div class=pair><section><h2>Time in line</h2><p>%s</p></section>\n"
                  "<section><h2>Refusals</h2>",
                  line_sentence(report).text);
    if (json_count(refusals) == 0)
        buffer_add(out, "<p>No request was refused for room or quota.</p>");
    else
        buffer_add(out, "<table><thead><tr><th class=n>Requests<th>Profile<th>Reason</thead>");

    JSON_FOR_EACH (row, refusals) {
        buffer_format(out, "<tr><td class=n>%lld<td>", (long long)json_integer(row, "count"));
        html_add_text(out, json_text(row, "profile"));
        buffer_add(out, "<td>");
        html_add_text(out, json_text(row, "reason"));
        buffer_format(out, " <span class=note>%s</span>\n",
                      explain_reason(json_text(row, "reason")));
    }
    buffer_add(out, json_count(refusals) > 0 ? "</table></section></div>\n" : "</section></div>\n");
}

void report_write_html(const cJSON *report, struct buffer *out)
{
    buffer_add(
        out,
        "<!doctype html>\n<html lang=en><meta charset=utf-8>"
        "<meta name=viewport content='width=device-width,initial-scale=1'><title>GPU allocation: ");
    html_add_text(out, json_text(report, "title"));
    buffer_format(out, "</title>\n<style>%s</style>\n<body>", style);
    chart_patterns(out);

    buffer_add(out, "<p class=note>GPU allocation, in ");
    html_add_text(out, json_text(report, "timezone"));
    buffer_add(out, "</p><h1>");
    html_add_text(out, json_text(report, "title"));
    buffer_format(out, "%s</h1>\n<p class=lead>%s</p>\n",
                  json_flag(report, "complete") ? "" : ", so far", headline_sentence(report).text);
    add_tiles(report, out);
    add_attention(report, out);

    if (json_count(json_get(report, "gpus")) > 0)
        add_states(report, out);
    bool large_fleet = json_count(json_get(report, "gpus")) > 16;
    if (json_count(json_get(report, "gpus")) > 0 && !large_fleet)
        add_timelines(report, out);
    add_tenants(report, out);

    buffer_add(out, "<div class=pair><section><h2>The last 30 days</h2>"
                    "<p class=note>The part of capacity that was allocated</p>");
    chart_trend(report, out);
    buffer_add(out, "</section><section><h2>The next seven days</h2>"
                    "<p class=note>GPU-hours booked, and hatched those out of service</p>");
    chart_outlook(report, out);
    buffer_add(out, "</section></div>\n");
    add_demand(report, out);

    /* Pages of timelines would bury everything after them. */
    if (large_fleet)
        add_timelines(report, out);
    buffer_add(
        out, "<footer>Allocated means held by a reservation; activity is not measured. Stranded "
             "slices were free, but no further instance could have had them. A GPU-hour is all of "
             "one GPU's slices for an hour. Made by migbook.</footer>\n</body></html>\n");
}
