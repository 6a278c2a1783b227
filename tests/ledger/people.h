/* Two tenants on a small fleet: "vision" has ada and bob, and "speech" has cy. */
#pragma once

#include "support/lab.h"

/* In memory, unless the test restarts it. */
struct lab lab_with_people(const char *fleet);
struct lab lab_with_people_in(const char *path, const char *fleet);

/* Reserves as the user, from and to so many hours after the epoch. */
cJSON *try_hours(struct lab *lab, const char *user, const char *profile, double from, double to);
int64_t book_hours(struct lab *lab, const char *user, const char *profile, double from, double to);

/* The id of the reservation in an accepted reply. */
#define BOOKED(reply) integer_at(ACCEPTED(reply), "reservation.id")

void set_hour(struct lab *lab, double hour);

/* A time in a reply, as hours after the epoch. */
double hour_at(const cJSON *value, const char *path);

#define ASSERT_STATE(lab, id, state) ck_assert_str_eq(text_at(lab_get(lab, id), "state"), state)
#define ASSERT_HOUR(value, path, hour) ck_assert_double_eq(hour_at(value, path), hour)
#define ASSERT_OVER_QUOTA(reply, limit) \
    ck_assert_str_eq(text_at(REFUSED(reply, "quota_exceeded"), "limit"), limit)
