/* migbook-admin report: which days, and their files. */
#include "report/report.h"

#include <unistd.h>

#include "base/file.h"
#include "base/time_text.h"
#include "cli.h"
#include "input.h"
#include "local_time.h"

enum {
    CATCH_UP_DAYS = 366
};

static void write_json(const struct draft *draft)
{
    json_print(draft->out, draft->report);
    buffer_add_char(draft->out, '\n');
}

/* The JSON is last: a day that has it, marked complete, has them all. */
static const struct {
    const char *extension;
    void (*write)(const struct draft *draft);
} forms[] = {
    {"html", report_write_html},
    {"txt", report_write_text},
    {"csv", report_write_csv},
    {"json", write_json},
};

static void path_for(const struct cli *cli, const char *name, const char *extension,
                     struct buffer *path)
{
    buffer_cut(path, 0);
    buffer_format(path, "%s/%s.%s", text_or(cli_option(cli, "out"), "."), name, extension);
}

static bool write_files(struct cli *cli, const char *name, const cJSON *report)
{
    struct buffer path = {0};
    bool written = true;
    for (int i = 0; i < LENGTH(forms) && written; i++) {
        struct buffer content = {0};
        forms[i].write(&(struct draft){report, cli->zone, &content});
        path_for(cli, name, forms[i].extension, &path);
        written = file_make_parents(path.bytes, 0777, &cli->error) &&
                  file_write(path.bytes, &content, 0666, &cli->error);
        buffer_free(&content);
    }

    const struct draft printed = {report, cli->zone, &cli->out};
    path_for(cli, name, "{html,txt,csv,json}", &path);
    if (written && cli->format == FORMAT_JSON)
        write_json(&printed);
    else if (written && cli_option(cli, "print") != NULL)
        report_write_text(&printed);
    else if (written)
        cli_say(cli, "wrote %s", path.bytes);
    buffer_free(&path);
    return written;
}

static bool make_report(struct cli *cli, const char *kind, const char *name)
{
    cJSON *request = request_new("report");
    json_add_text(request, kind, name);
    cJSON *reply = cli_ask(cli, request);
    bool written = reply != NULL && write_files(cli, name, json_get(reply, "report"));
    cJSON_Delete(reply);
    return written;
}

static int count_files(const struct cli *cli, const char *name)
{
    struct buffer path = {0};
    int count = 0;
    for (int i = 0; i < LENGTH(forms); i++) {
        path_for(cli, name, forms[i].extension, &path);
        count += access(path.bytes, F_OK) == 0;
    }
    buffer_free(&path);
    return count;
}

/* One that was made while its day still ran is not, nor one from before the zone was corrected. */
static bool is_finished(const struct cli *cli, const char *name)
{
    struct buffer path = {0};
    struct error error;
    path_for(cli, name, "json", &path);
    cJSON *report =
        count_files(cli, name) == LENGTH(forms) ? input_read_json(path.bytes, &error) : NULL;
    bool finished =
        json_flag(report, "complete") && text_equal(json_text(report, "timezone"), cli->zone->name);
    cJSON_Delete(report);
    buffer_free(&path);
    return finished;
}

/* The oldest day that has a report here, so that those which were cleared away stay away. If there
 * is none, the ledger's first day. */
static struct window first_day_owed(const struct cli *cli, struct window yesterday)
{
    int64_t earliest =
        MAXIMUM(json_time(cli->hello, "created"), yesterday.start - CATCH_UP_DAYS * DAY);
    struct window first = zone_day(cli->zone, MINIMUM(earliest, yesterday.start));
    for (struct window day = first; day.start <= yesterday.start;
         day = zone_day(cli->zone, day.end))
        if (count_files(cli, zone_date(cli->zone, day.start).text) > 0)
            return day;
    return first;
}

static bool make_nightly(struct cli *cli)
{
    struct window yesterday = zone_day(cli->zone, zone_day(cli->zone, cli_now(cli)).start - 1);
    for (struct window day = first_day_owed(cli, yesterday); day.start <= yesterday.start;
         day = zone_day(cli->zone, day.end)) {
        struct phrase name = zone_date(cli->zone, day.start);
        if ((day.start == yesterday.start || !is_finished(cli, name.text)) &&
            !make_report(cli, "day", name.text))
            return false;
    }
    return true;
}

static bool make_for_day(struct cli *cli, const char *text)
{
    struct time_context context = {cli->zone, cli_now(cli), .looks_back = true};
    int64_t time = 0;
    return (local_time_parse(text, &context, &time, &cli->error) ||
            FAIL_AT(&cli->error, "--day")) &&
           make_report(cli, "day", zone_date(cli->zone, time).text);
}

static bool make_for_month(struct cli *cli, const char *text)
{
    int64_t start = zone_month(cli->zone, cli_now(cli)).start;
    if (!text_equal(text, "last") && !text_equal(text, "this"))
        return make_report(cli, "month", text);
    return make_report(cli, "month",
                       zone_format(cli->zone, start - text_equal(text, "last"), "%Y-%m").text);
}

bool run_report(struct cli *cli)
{
    const char *day = cli_option(cli, "day");
    const char *month = cli_option(cli, "month");
    if (cli->options.bare.count == 1 && day == NULL)
        day = cli->options.bare.items[0];
    else if (cli->options.bare.count > 0)
        return CLI_FAIL_INPUT(cli, "a report is on one --day or one --month; see --help");
    if (day != NULL && month != NULL)
        return CLI_FAIL_INPUT(cli, "give --day or --month, not both");
    if (text_equal(cli_option(cli, "out"), ""))
        return CLI_FAIL_INPUT(cli, "--out must name a folder");
    if (cli_option(cli, "tz") != NULL)
        return CLI_FAIL_INPUT(cli,
                              "a report's days are those of the ledger's zone, so --tz is refused");

    if (!cli_greet(cli))
        return false;
    if (month != NULL)
        return make_for_month(cli, month);
    return day != NULL ? make_for_day(cli, day) : make_nightly(cli);
}
