/* What in a report's period somebody should look at, as sentences. */
#include "base/time_text.h"
#include "report/gather.h"

/* Where ordinary turns into worth a mention. */
#define NEARLY_SPENT 0.9
#define MUCH_STRANDED 0.05
#define LONG_WAIT (12 * HOUR)

static void mention(cJSON *list, const char *kind, struct buffer *text)
{
    cJSON *item = json_add_object(list, NULL);
    json_add_text(item, "kind", kind);
    json_add_text(item, "text", buffer_text(text));
    buffer_free(text);
}

static void name_overrun(const struct source *source, const struct outage *outage,
                         struct buffer *text)
{
    struct reservation record;
    if (!store_get_reservation(source->store, source->catalog, outage->reservation, &record))
        return;

    buffer_format(text, "Overrun: reservation %lld (%s, %s) kept its instance on ",
                  (long long)record.id, record.user,
                  catalog_tenant(source->catalog, record.tenant)->name);
    reservation_free(&record);
}

static void mention_outages(const struct gathering *gathering, cJSON *list)
{
    static const char *const what[OUTAGE_KIND_COUNT] = {
        [OUTAGE_DRAINED] = " was drained",
        [OUTAGE_DOWN] = " was down",
        [OUTAGE_FOREIGN] = " had slots that could not be handed out",
        [OUTAGE_OVERRUN] = " after its end",
    };

    const struct source *source = gathering->source;
    FOR_EACH (outage, &gathering->survey.outages) {
        struct window part = window_clip(outage->window, gathering->period);
        bool fleeting =
            outage->kind == OUTAGE_OVERRUN && window_contains(gathering->period, outage->created);
        if (outage->kind == OUTAGE_MAINTENANCE || (window_length(part) == 0 && !fleeting))
            continue;

        struct buffer text = {0};
        if (outage->kind == OUTAGE_OVERRUN)
            name_overrun(source, outage, &text);
        buffer_format(&text, "%s%s for %s", catalog_gpu(source->catalog, outage->gpu)->name,
                      what[outage->kind], duration_format(window_length(part)).text);
        if (outage->window.end >= gathering->period.end)
            buffer_add(&text, ", and still at the end");
        if (outage->reason != NULL)
            buffer_format(&text, " (%s)", outage->reason);
        buffer_add(&text, ".");
        mention(list, outage_kind_names[outage->kind], &text);
    }
}

static void mention_budgets(const cJSON *report, cJSON *list)
{
    JSON_FOR_EACH (tenant, json_get(report, "tenants")) {
        double budget = json_number(tenant, "monthly_slice_hours");
        double spent = json_number(tenant, "allocated_this_month") / HOUR;
        if (budget == 0 || spent < NEARLY_SPENT * budget)
            continue;

        struct buffer text = {0};
        buffer_format(&text, "%s has been allocated %.0f%% of its monthly budget.",
                      json_text(tenant, "name"), 100 * spent / budget);
        mention(list, "budget", &text);
    }
}

static void mention_demand(const cJSON *report, cJSON *list)
{
    struct buffer text = {0};
    int64_t no_room = 0;
    int64_t fragmented = 0;
    JSON_FOR_EACH (row, json_get(report, "refusals")) {
        const char *reason = json_text(row, "reason");
        fragmented += text_equal(reason, "fragmented") ? json_integer(row, "count") : 0;
        no_room += text_equal(reason, "full") ? json_integer(row, "count") : 0;
    }
    if (no_room + fragmented > 0) {
        buffer_format(&text, "%lld request%s found no room", (long long)(no_room + fragmented),
                      text_plural(no_room + fragmented));
        if (fragmented > 0)
            buffer_format(&text, "; for %lld, enough was free but in pieces",
                          (long long)fragmented);
        buffer_add(&text, ".");
        mention(list, "refusals", &text);
    }

    int64_t longest = json_integer(json_get(report, "line"), "longest_wait");
    if (longest >= LONG_WAIT) {
        buffer_format(&text, "The longest wait in line was %s.",
                      duration_format(longest - longest % MINUTE).text);
        mention(list, "line", &text);
    }

    const cJSON *utilization = json_get(report, "utilization");
    double stranded = json_number(utilization, "stranded");
    if (stranded > MUCH_STRANDED * json_number(utilization, "capacity")) {
        buffer_format(&text, "%.0f%% of the capacity was stranded by the shapes that were booked.",
                      100 * stranded / json_number(utilization, "capacity"));
        mention(list, "stranded", &text);
    }
}

void gather_attention(struct gathering *gathering, int displaced)
{
    cJSON *list = json_add_array(gathering->report, "attention");
    if (displaced > 0) {
        struct buffer text = {0};
        buffer_format(&text, "%d reservation%s had lost a GPU and found no other.", displaced,
                      text_plural(displaced));
        mention(list, "displaced", &text);
    }
    mention_outages(gathering, list);
    mention_budgets(gathering->report, list);
    mention_demand(gathering->report, list);
}
