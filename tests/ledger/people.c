#include "people.h"

#include "base/time_text.h"

struct lab lab_with_people(const char *fleet)
{
    return lab_with_people_in(NULL, fleet);
}

struct lab lab_with_people_in(const char *path, const char *fleet)
{
    struct lab lab = lab_open(path, fleet);
    LAB_DO(&lab, "tenant.add name=vision users=ada,bob");
    LAB_DO(&lab, "tenant.add name=speech users=cy");
    return lab;
}

cJSON *try_hours(struct lab *lab, const char *user, const char *profile, double from, double to)
{
    return lab_ask_as(lab, user, "reserve profile=%s start=%lld end=%lld", profile, AT(from),
                      AT(to));
}

int64_t book_hours(struct lab *lab, const char *user, const char *profile, double from, double to)
{
    return BOOKED(try_hours(lab, user, profile, from, to));
}

void set_hour(struct lab *lab, double hour)
{
    LAB_DO(lab, "clock.set now=%lld", AT(hour));
}

double hour_at(const cJSON *value, const char *path)
{
    int64_t time = 0;
    REQUIRE(time_parse(text_at(value, path), &time), "%s is no time", path);
    return (double)(time - EPOCH) / HOUR;
}
