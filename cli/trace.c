#include "trace.h"

#include <string.h>
#include <strings.h>

#include "base/csv.h"
#include "base/file.h"
#include "base/time_text.h"
#include "local_time.h"

static const char *const columns[] = {"submit", "start", "end", "profile", NULL};

/* 40.752 and 40,752 are forty thousand to one spreadsheet and forty to another, and 1.8E+09 has
 * lost its last digits. */
static bool is_doubtful_number(const char *text)
{
    size_t whole = strspn(text, "0123456789");
    bool grouped = whole <= 3 && text[whole] != '\0' && strspn(text + whole + 1, "0123456789") == 3;
    return grouped || strpbrk(text, "eE") != NULL;
}

static bool read_seconds(const struct csv *csv, const char *column, int64_t *time,
                         struct error *error)
{
    const char *text = csv_text(csv, column);
    double seconds = 0;
    if (is_doubtful_number(text))
        return FAIL_INPUT(error,
                          "%s '%.32s' is not plain seconds; write it without grouping or exponent",
                          column, text);
    if (!csv_number(csv, column, &seconds, error))
        return FAIL_AT(error, "a time is Unix seconds, or like 2027-03-22T16:00:00Z");
    if (seconds < 0 || seconds >= (double)ZONE_KNOWN_UNTIL)
        return FAIL_INPUT(error, "%s '%.32s' is not in seconds from 1970 to 2199", column, text);

    *time = (int64_t)seconds;
    return true;
}

static bool read_time(const struct csv *csv, const char *column, const struct zone *zone,
                      int64_t *time, struct error *error)
{
    const char *text = csv_text(csv, column);
    const char *cursor = text;
    int64_t date = 0;
    if (!date_scan(&cursor, &date))
        return read_seconds(csv, column, time, error);
    if (time_parse(text, time))
        return true;

    if (zone == NULL)
        return FAIL_INPUT(error, "%s '%.32s' has no offset; say with --tz which zone it is in",
                          column, text);
    return local_time_parse(text, &(struct time_context){.zone = zone}, time, error);
}

static bool read_name(const struct csv *csv, const char *column, const char *fallback, char **name,
                      struct error *error)
{
    const char *text = csv_has_column(csv, column) ? csv_text(csv, column) : fallback;
    *name = text_duplicate(text);
    return (text[0] != '\0' && strlen(text) <= NAME_LIMIT && text_is_printable(text)) ||
           FAIL_INPUT(error, "%s must be 1 to %d bytes without control characters", column,
                      NAME_LIMIT);
}

static bool read_request(const struct csv *csv, const struct zone *zone,
                         struct trace_request *request, struct error *error)
{
    request->line = csv->row.line;
    request->id = text_duplicate(csv_text(csv, "id"));
    text_make_printable(request->id);
    if (strlen(request->id) > NAME_LIMIT)
        return FAIL_INPUT(error, "id has more than %d bytes", NAME_LIMIT);

    if (!read_name(csv, "tenant", "default", &request->tenant, error) ||
        !read_name(csv, "user", request->tenant, &request->user, error) ||
        !read_name(csv, "profile", "", &request->profile, error) ||
        !read_time(csv, "submit", zone, &request->submit, error) ||
        !read_time(csv, "start", zone, &request->window.start, error) ||
        !read_time(csv, "end", zone, &request->window.end, error))
        return false;

    if (request->window.end >= ZONE_KNOWN_UNTIL || request->submit < 0)
        return FAIL_INPUT(error, "its times are not between 1970 and 2199");
    if (request->window.start < request->submit - MINUTE)
        return FAIL_INPUT(error, "start is before submit");
    return request->window.end > request->window.start ||
           FAIL_INPUT(error, "end is not after start");
}

static int by_submit(const void *left, const void *right)
{
    const struct trace_request *a = left;
    const struct trace_request *b = right;
    const int orders[] = {
        COMPARE(a->submit, b->submit),
        strverscmp(a->id, b->id),
        COMPARE(a->window.start, b->window.start),
        COMPARE(a->window.end, b->window.end),
        strcasecmp(a->profile, b->profile),
        strcmp(a->tenant, b->tenant),
    };
    for (int i = 0; i < LENGTH(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return a->line - b->line;
}

static bool read_rows(const char *text, const struct zone *zone, struct trace *trace,
                      struct error *error)
{
    struct csv csv;
    bool valid = csv_open(&csv, text, columns, error);
    while (valid && csv_next(&csv)) {
        VECTOR_PUSH(trace, (struct trace_request){0});
        valid = read_request(&csv, zone, &trace->items[trace->count - 1], error) ||
                FAIL_AT(error, "line %d", csv.row.line);
    }
    valid = valid && csv_finished(&csv, error);
    csv_close(&csv);
    return valid && (trace->count > 0 || FAIL_INPUT(error, "it holds no requests"));
}

bool trace_read(const char *path, const struct zone *zone, struct trace *trace, struct error *error)
{
    struct buffer text = {0};
    bool valid = file_read_text(path, &text, error) &&
                 (read_rows(buffer_text(&text), zone, trace, error) || FAIL_AT(error, "%s", path));
    buffer_free(&text);
    if (valid)
        VECTOR_SORT(trace, by_submit);
    return valid;
}

void trace_free(struct trace *trace)
{
    FOR_EACH (request, trace) {
        free(request->id);
        free(request->tenant);
        free(request->user);
        free(request->profile);
    }
    VECTOR_FREE(trace);
}
