#include "base/zone.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/time_text.h"

/* No zone has changed its clocks and changed them back within this time. */
#define PROBE_STEP (6 * DAY)

/* The C library takes any unknown name for UTC, so look for the zone's file first. */
static bool zone_exists(const char *name)
{
    if (text_equal(name, "UTC"))
        return true;
    if (name[0] == '/' || strchr(name, '.') != NULL || text_starts_with(name, "right/") ||
        text_equal(name, "localtime") || strlen(name) > NAME_LIMIT)
        return false;

    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", text_or(getenv("TZDIR"), "/usr/share/zoneinfo"), name);
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return false;

    char magic[4];
    bool valid = fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, "TZif", 4) == 0;
    fclose(file);
    return valid;
}

static int32_t library_offset(int64_t time)
{
    struct tm fields;
    time_t seconds = time;
    return localtime_r(&seconds, &fields) != NULL ? (int32_t)fields.tm_gmtoff : 0;
}

static int64_t find_change(int64_t before, int64_t after, int32_t old_offset)
{
    while (after - before > 1) {
        int64_t middle = before + (after - before) / 2;
        if (library_offset(middle) == old_offset)
            before = middle;
        else
            after = middle;
    }
    return after;
}

static void probe_changes(struct zone *zone)
{
    zone->since[0] = -FOREVER;
    zone->offset[0] = library_offset(0);
    zone->count = 1;

    for (int64_t time = 0; time < ZONE_KNOWN_UNTIL && zone->count < ZONE_CHANGE_LIMIT;) {
        int32_t offset = zone->offset[zone->count - 1];
        if (library_offset(time + PROBE_STEP) == offset) {
            time += PROBE_STEP;
            continue;
        }
        time = find_change(time, time + PROBE_STEP, offset);
        zone->since[zone->count] = time;
        zone->offset[zone->count++] = library_offset(time);
    }
}

bool zone_load(struct zone *zone, const char *name, struct error *error)
{
    if (!zone_exists(name))
        return FAIL_INPUT(error, "'%.64s' is not a time zone; give a name such as Europe/Berlin",
                          name);

    char *before = text_duplicate(getenv("TZ"));
    TEXT_COPY(zone->name, name);
    setenv("TZ", zone->name, 1);
    tzset();

    probe_changes(zone);

    if (before != NULL)
        setenv("TZ", before, 1);
    else
        unsetenv("TZ");
    tzset();
    free(before);
    return true;
}

struct phrase zone_of_machine(void)
{
    const char *name = getenv("TZ");
    if (name != NULL && zone_exists(name + (name[0] == ':')))
        return phrase_format("%s", name + (name[0] == ':'));

    char text[PATH_MAX] = "";
    if (readlink("/etc/localtime", text, sizeof text - 1) > 0) {
        name = strstr(text, "zoneinfo/");
        if (name != NULL && zone_exists(name + strlen("zoneinfo/")))
            return phrase_format("%s", name + strlen("zoneinfo/"));
    }

    FILE *file = fopen("/etc/timezone", "re");
    name = file != NULL && fgets(text, sizeof text, file) != NULL ? text_trim(text) : "UTC";
    if (file != NULL)
        fclose(file);
    return phrase_format("%s", zone_exists(name) ? name : "UTC");
}

static int period_at(const struct zone *zone, int64_t time)
{
    int low = 0;
    int high = zone->count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (zone->since[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static int64_t period_end(const struct zone *zone, int period)
{
    return period + 1 < zone->count ? zone->since[period + 1] : FOREVER;
}

int64_t zone_to_local(const struct zone *zone, int64_t time)
{
    return time + zone->offset[period_at(zone, time)];
}

int zone_from_local(const struct zone *zone, int64_t local, int64_t *time)
{
    int found = 0;
    for (int period = period_at(zone, local + DAY); period >= period_at(zone, local - DAY);
         period--) {
        int64_t candidate = local - zone->offset[period];
        if (candidate >= zone->since[period] && candidate < period_end(zone, period)) {
            *time = candidate;
            found++;
        }
    }
    return found;
}

int64_t zone_reach(const struct zone *zone, int64_t local)
{
    int period = period_at(zone, local - DAY);
    while (local - zone->offset[period] >= period_end(zone, period))
        period++;
    return MAXIMUM(local - zone->offset[period], zone->since[period]);
}

/* The midnight that began the day of `time`. Clocks that go back over it do not undo it. */
static int64_t local_midnight(const struct zone *zone, int64_t time)
{
    int64_t local = zone_to_local(zone, time);
    int64_t midnight = local - (local % DAY + DAY) % DAY;
    return zone_reach(zone, midnight + DAY) <= time ? midnight + DAY : midnight;
}

struct window zone_day(const struct zone *zone, int64_t time)
{
    int64_t midnight = local_midnight(zone, time);
    return (struct window){zone_reach(zone, midnight), zone_reach(zone, midnight + DAY)};
}

struct window zone_month(const struct zone *zone, int64_t time)
{
    struct tm today;
    time_t midnight = local_midnight(zone, time);
    gmtime_r(&midnight, &today);

    struct tm first = {.tm_year = today.tm_year, .tm_mon = today.tm_mon, .tm_mday = 1};
    struct tm next = {.tm_year = today.tm_year, .tm_mon = today.tm_mon + 1, .tm_mday = 1};
    return (struct window){zone_reach(zone, timegm(&first)), zone_reach(zone, timegm(&next))};
}

struct phrase zone_format(const struct zone *zone, int64_t time, const char *pattern)
{
    return time_format_as(zone_to_local(zone, time), pattern);
}

struct phrase zone_date(const struct zone *zone, int64_t time)
{
    return time_format_as(local_midnight(zone, time), "%Y-%m-%d");
}

struct phrase zone_moment(const struct zone *zone, int64_t time)
{
    return zone_format(zone, time, time % MINUTE == 0 ? "%Y-%m-%d %H:%M" : "%Y-%m-%d %H:%M:%S");
}
