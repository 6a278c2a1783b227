#include "base/time_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static bool scan_digits(const char **cursor, int least, int most, int *value)
{
    int count = 0;
    *value = 0;
    for (; count < most && isdigit((unsigned char)**cursor); count++, (*cursor)++)
        *value = *value * 10 + (**cursor - '0');
    return count >= least;
}

static bool scan_one_of(const char **cursor, const char *characters)
{
    if (**cursor == '\0' || strchr(characters, **cursor) == NULL)
        return false;
    (*cursor)++;
    return true;
}

struct date {
    int year;
    int month;
    int day;
};

/* The arithmetic counts years from March 1, which puts a leap day at a year's end, and gives the
 * months from there a rhythm of 153 days in five. It is far cheaper than timegm and gmtime. */
enum {
    DAYS_TO_1970 = 719468, /* From March 1 of the year 0. */
    DAYS_IN_400_YEARS = 146097,
};

static int64_t days_before_year(int64_t year)
{
    return 365 * year + year / 4 - year / 100 + year / 400;
}

static int days_before_month(int months_from_march)
{
    return (153 * months_from_march + 2) / 5;
}

/* A day past the end of its month runs on into the next. */
static int64_t days_from_date(struct date date)
{
    return days_before_year(date.year - (date.month < 3)) +
           days_before_month((date.month + 9) % 12) + date.day - 1 - DAYS_TO_1970;
}

static struct date date_from_days(int64_t days)
{
    days += DAYS_TO_1970;
    int64_t year = 400 * days / DAYS_IN_400_YEARS + 1;
    while (days_before_year(year) > days)
        year--;

    int day_of_year = (int)(days - days_before_year(year));
    int months_from_march = (5 * day_of_year + 2) / 153;
    int month = (months_from_march + 2) % 12 + 1;
    return (struct date){(int)year + (month < 3), month,
                         day_of_year - days_before_month(months_from_march) + 1};
}

bool date_scan(const char **cursor, int64_t *seconds)
{
    const char *at = *cursor;
    struct date date;
    if (!scan_digits(&at, 4, 4, &date.year) || !scan_one_of(&at, "-") ||
        !scan_digits(&at, 2, 2, &date.month) || !scan_one_of(&at, "-") ||
        !scan_digits(&at, 2, 2, &date.day))
        return false;

    /* February 30 comes back as a day of March, which gives it away. */
    int64_t days = days_from_date(date);
    if (date.year == 0 || date_from_days(days).month != date.month)
        return false;

    *seconds = days * DAY;
    *cursor = at;
    return true;
}

bool time_of_day_scan(const char **cursor, int64_t *seconds)
{
    const char *at = *cursor;
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (!scan_digits(&at, 1, 2, &hour) || !scan_one_of(&at, ":") ||
        !scan_digits(&at, 2, 2, &minute))
        return false;

    if (scan_one_of(&at, ":")) {
        if (!scan_digits(&at, 2, 2, &second))
            return false;
        if (at[0] == '.' && isdigit((unsigned char)at[1]))
            at += 1 + strspn(at + 1, "0123456789");
    }
    if (hour > 23 || minute > 59 || second > 59)
        return false;

    *seconds = hour * HOUR + minute * MINUTE + second;
    *cursor = at;
    return true;
}

static bool scan_offset(const char **cursor, int64_t *offset)
{
    *offset = 0;
    if (scan_one_of(cursor, "Zz"))
        return true;

    int sign = **cursor == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    if (!scan_one_of(cursor, "+-") || !scan_digits(cursor, 2, 2, &hours))
        return false;
    scan_one_of(cursor, ":");
    if (!scan_digits(cursor, 2, 2, &minutes) || hours > 23 || minutes > 59)
        return false;

    *offset = sign * (hours * HOUR + minutes * MINUTE);
    return true;
}

static bool parse_rfc3339(const char *text, int64_t *time)
{
    int64_t date = 0;
    int64_t time_of_day = 0;
    int64_t offset = 0;
    if (!date_scan(&text, &date) || !scan_one_of(&text, "Tt ") ||
        !time_of_day_scan(&text, &time_of_day) || !scan_offset(&text, &offset))
        return false;

    *time = date + time_of_day - offset;
    return *text == '\0';
}

static bool parse_unix_seconds(const char *text, int64_t *time)
{
    double seconds = 0;
    if (!text_to_number(text, &seconds) || seconds < 0 || seconds > (double)TIME_LAST)
        return false;

    *time = (int64_t)seconds;
    return true;
}

bool time_parse(const char *text, int64_t *time)
{
    return (parse_rfc3339(text, time) || parse_unix_seconds(text, time)) && *time >= 0 &&
           *time <= TIME_LAST;
}

struct phrase time_format_as(int64_t time, const char *pattern)
{
    struct phrase phrase = {""};
    struct tm fields;
    time_t seconds = time;
    if (gmtime_r(&seconds, &fields) != NULL)
        strftime(phrase.text, sizeof phrase.text, pattern, &fields);
    return phrase;
}

static void put_digits(char *text, int count, int64_t value)
{
    for (; count > 0; value /= 10)
        text[--count] = (char)('0' + value % 10);
}

struct phrase time_format(int64_t time)
{
    time = MINIMUM(time, TIME_LAST);
    int64_t second = (time % DAY + DAY) % DAY;
    struct date date = date_from_days((time - second) / DAY);

    struct phrase phrase = {"YYYY-MM-DDThh:mm:ssZ"};
    put_digits(phrase.text, 4, date.year);
    put_digits(phrase.text + 5, 2, date.month);
    put_digits(phrase.text + 8, 2, date.day);
    put_digits(phrase.text + 11, 2, second / HOUR);
    put_digits(phrase.text + 14, 2, second % HOUR / MINUTE);
    put_digits(phrase.text + 17, 2, second % MINUTE);
    return phrase;
}

static const struct unit {
    char letter;
    int64_t seconds;
} units[] = {{'w', 7 * DAY}, {'d', DAY}, {'h', HOUR}, {'m', MINUTE}, {'s', 1}};

bool duration_parse(const char *text, int64_t *seconds)
{
    if (text_to_integer(text, seconds))
        return *seconds >= 0 && *seconds <= TIME_LAST;

    const char *cursor = text;
    *seconds = 0;
    for (int i = 0; i < LENGTH(units); i++) {
        const char *at = cursor;
        int amount = 0;
        if (scan_digits(&at, 1, 9, &amount) && tolower((unsigned char)*at) == units[i].letter) {
            *seconds += amount * units[i].seconds;
            cursor = at + 1;
        }
    }
    return cursor != text && *cursor == '\0' && *seconds <= TIME_LAST;
}

bool time_from_now_parse(const char *text, int64_t *seconds)
{
    *seconds = 0;
    bool ago = text_starts_with(text, "now-");
    if (!ago && !text_starts_with(text, "now+"))
        return text_equal(text, "now");

    bool valid = duration_parse(text + strlen("now+"), seconds);
    *seconds = ago ? -*seconds : *seconds;
    return valid;
}

struct phrase duration_format(int64_t seconds)
{
    struct phrase phrase = {"0s"};
    size_t length = 0;
    const int days = 1;
    for (int i = days; i < LENGTH(units); i++) {
        if (seconds < units[i].seconds)
            continue;
        length += (size_t)snprintf(phrase.text + length, sizeof phrase.text - length,
                                   "%" PRId64 "%c", seconds / units[i].seconds, units[i].letter);
        seconds %= units[i].seconds;
    }
    return phrase;
}

int64_t wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

int64_t monotonic_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
