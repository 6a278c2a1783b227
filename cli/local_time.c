#include "local_time.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/time_text.h"

static const char digits[] = "0123456789";

/* Reads up to `most` numbers with colons between, and returns how many there were. */
static int scan_clock_fields(const char *text, int64_t *fields, int most)
{
    for (int count = 0; count < most;) {
        size_t length = strspn(text, digits);
        if (length == 0 || length > 6)
            return 0;
        fields[count++] = strtol(text, NULL, 10);
        if (text[length] != ':')
            return text[length] == '\0' ? count : 0;
        text += length + 1;
    }
    return 0;
}

static bool parse_slurm(const char *text, int64_t *seconds)
{
    size_t day_digits = strspn(text, digits);
    bool has_days = day_digits > 0 && day_digits <= 6 && text[day_digits] == '-';
    int64_t fields[3] = {0};
    int count = scan_clock_fields(has_days ? text + day_digits + 1 : text, fields, 3);
    if (count < (has_days ? 1 : 3) || fields[1] > 59 || fields[2] > 59 ||
        (has_days && fields[0] > 23))
        return false;

    int64_t days = has_days ? strtol(text, NULL, 10) : 0;
    *seconds = days * DAY + fields[0] * HOUR + fields[1] * MINUTE + fields[2];
    return true;
}

/* 1.5h */
static bool parse_fraction(const char *text, int64_t *seconds)
{
    size_t length = strspn(text, "0123456789.");
    double amount = 0;
    if (!text_to_number(phrase_format("%.*s", (int)length, text).text, &amount) || amount > 1e5 ||
        length >= sizeof(struct phrase) || !isalpha((unsigned char)text[length]) ||
        strlen(text + length) != 1 ||
        !duration_parse(phrase_format("1%s", text + length).text, seconds))
        return false;

    *seconds = llround(amount * (double)*seconds);
    return true;
}

bool local_duration_parse(const char *text, int64_t *seconds, struct error *error)
{
    int64_t fields[2] = {0};
    int count = scan_clock_fields(text, fields, 2);
    long long first = fields[0];
    long long second = fields[1];
    if (count == 1)
        return FAIL_INPUT(error, "'%s' has no unit; write %llds, %lldm or %lldh", text, first,
                          first, first);
    if (count == 2)
        return FAIL_INPUT(error, "'%s' could be hours or minutes; write %lldh%lldm or %lldm%llds",
                          text, first, second, first, second);

    bool bare = text[strspn(text, digits)] == '\0';
    return (!bare && (duration_parse(text, seconds) || parse_slurm(text, seconds) ||
                      parse_fraction(text, seconds))) ||
           FAIL_INPUT(error, "'%.64s' is not a duration; write it like 90m, 1h30m, 3d or 01:30:00",
                      text);
}

/* Moves past a word and the spaces after it. */
static bool take_word(const char **cursor, const char *word)
{
    if (!text_starts_with(*cursor, word) || isalpha((unsigned char)(*cursor)[strlen(word)]))
        return false;

    *cursor += strlen(word);
    *cursor += strspn(*cursor, " ");
    return true;
}

/* 0 for Monday, or -1. */
static int take_weekday(const char **cursor)
{
    static const char *const names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday"};
    size_t length = strspn(*cursor, "abcdefghijklmnopqrstuvwxyz");
    for (int day = 0; day < LENGTH(names) && length >= 3; day++) {
        if (strncmp(*cursor, names[day], length) == 0) {
            *cursor += length + strspn(*cursor + length, " ");
            return day;
        }
    }
    return -1;
}

static int64_t midnight_of(int64_t local)
{
    return local - (local % DAY + DAY) % DAY;
}

static int64_t day_of(const struct time_context *context, int64_t time)
{
    return midnight_of(zone_to_local(context->zone, time));
}

static int64_t days_until(int weekday, int64_t midnight)
{
    const int thursday = 3; /* What 1970-01-01 was. */
    return ((weekday - (midnight / DAY + thursday)) % 7 + 7) % 7;
}

/* A day as its local midnight. If a time on it has passed, the one `repeat` later is meant. */
struct named_day {
    int64_t midnight;
    int64_t repeat;
};

static bool take_weekday_phrase(const char **cursor, const struct time_context *context,
                                struct named_day *day)
{
    bool last = take_word(cursor, "last");
    bool next = !last && take_word(cursor, "next");
    int weekday = take_weekday(cursor);
    if (weekday < 0)
        return false;

    /* The named day is one of the seven from this one on. */
    int64_t first = day_of(context, context->anchor);
    if (last)
        first = day_of(context, context->now) - 7 * DAY;
    else if (next)
        first += DAY;
    else if (context->looks_back)
        first = day_of(context, context->now) - 6 * DAY;
    else if (!context->is_end)
        day->repeat = 7 * DAY;

    day->midnight = first + days_until(weekday, first) * DAY;
    return true;
}

static bool take_day(const char **cursor, const struct time_context *context, struct named_day *day)
{
    int64_t today = day_of(context, context->now);
    *day = (struct named_day){today, 0};
    if (date_scan(cursor, &day->midnight)) {
        *cursor += **cursor == 't' ? 1 : strspn(*cursor, " ");
    } else if (take_word(cursor, "tomorrow")) {
        day->midnight = today + DAY;
    } else if (take_word(cursor, "yesterday")) {
        day->midnight = today - DAY;
    } else if (isdigit((unsigned char)**cursor)) {
        if (!context->looks_back)
            *day = (struct named_day){day_of(context, context->anchor), DAY};
    } else {
        return take_word(cursor, "today") || take_weekday_phrase(cursor, context, day);
    }
    return true;
}

static bool resolve(const struct zone *zone, int64_t local, int64_t *time, struct error *error)
{
    int meanings = zone_from_local(zone, local, time);
    struct phrase shown = time_format_as(local, "%Y-%m-%d %H:%M");
    if (meanings == 0)
        return FAIL_INPUT(error, "%s does not exist in %s: the clocks skip it", shown.text,
                          zone->name);
    return meanings == 1 ||
           FAIL_INPUT(error, "%s comes twice in %s, as the clocks go back; for the first, write %s",
                      shown.text, zone->name, time_format(*time).text);
}

static bool parse_relative(const char *text, int64_t now, int64_t *time, struct error *error)
{
    int64_t seconds = 0;
    if (text[0] != '\0' && !local_duration_parse(text + 1 + strspn(text + 1, " "), &seconds, error))
        return false;
    *time = text[0] == '-' ? now - seconds : now + seconds;
    return true;
}

/* A small number is more likely an hour or a date than a second in 1970. */
static bool is_absolute(const char *text, int64_t *time)
{
    bool number = strchr(text, ':') == NULL;
    return (!number || strspn(text, digits) >= 9 || text_equal(text, "0")) &&
           time_parse(text, time);
}

static int64_t choose_occurrence(struct named_day day, int64_t time_of_day,
                                 const struct time_context *context)
{
    int64_t local = day.midnight + time_of_day;
    if (local <= zone_to_local(context->zone, context->anchor) - MINUTE)
        local += day.repeat;

    int64_t too_early_by = zone_to_local(context->zone, context->near) - local;
    if (day.repeat == DAY && too_early_by > 0)
        local += (too_early_by + DAY / 2) / DAY * DAY;
    return local;
}

static bool fail_as_no_time(const char *text, struct error *error)
{
    if (strchr(text, '/') != NULL)
        return FAIL_INPUT(
            error, "'%.64s' could be day/month or month/day; write it like 2027-03-04", text);
    return FAIL_INPUT(error,
                      "'%.64s' is not a time; write it like '2027-03-30 09:00', 09:00, tomorrow, "
                      "'tue 09:00' or now+2h",
                      text);
}

/* `words` is `text` in lower case, and trimmed. */
static bool parse_words(const char *words, const char *text, const struct time_context *context,
                        int64_t *time, struct error *error)
{
    const char *cursor = words;
    if (is_absolute(cursor, time) || (cursor[0] == '@' && time_parse(cursor + 1, time)))
        return true;
    if ((take_word(&cursor, "now") && (*cursor == '\0' || *cursor == '-')) || *cursor == '+')
        return parse_relative(cursor, context->now, time, error);

    struct named_day day;
    int64_t time_of_day = 0;
    bool valid = cursor == words && take_day(&cursor, context, &day);
    bool has_time = valid && time_of_day_scan(&cursor, &time_of_day);
    if (!valid || *cursor != '\0')
        return fail_as_no_time(text, error);

    int64_t local = choose_occurrence(day, time_of_day, context);
    if (has_time)
        return resolve(context->zone, local, time, error);

    *time = zone_reach(context->zone, local);
    return true;
}

bool local_time_parse(const char *text, const struct time_context *context, int64_t *time,
                      struct error *error)
{
    struct phrase copy = phrase_format("%s", text);
    if (strlen(text) >= sizeof copy.text)
        return fail_as_no_time(text, error);

    text_lower(copy.text);
    if (!parse_words(text_trim(copy.text), text, context, time, error))
        return false;

    /* East of Greenwich, the first day of 1970 begins before the first second of Unix time. */
    if (*time < 0 && zone_to_local(context->zone, *time) >= 0)
        *time = 0;
    return (*time >= 0 && *time <= TIME_LAST) ||
           FAIL_INPUT(error, "'%.64s' is not between 1970 and 9999", text);
}

bool local_time_is_ahead_of_now(const char *text)
{
    text += strspn(text, " ");
    if (strncasecmp(text, "now", strlen("now")) == 0)
        text += strlen("now");
    return text[strspn(text, " ")] == '+';
}
