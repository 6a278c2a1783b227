/* What every test has. It runs in a process and an empty folder of its own, with the built
 * programs first on PATH, and whatever it leaves running is killed when it ends.
 *
 *     build/tests/test_FOLDER [SUITE [TEST]] */
#pragma once

#include <check.h>
#include <stdarg.h>

#include "base/json.h"

/* Check's START_TEST, and it enlists the test too, so that none can be forgotten. */
#define TEST(name) TEST_EACH(name, 1)

/* Runs `count` times, with `_i` counting from 0. */
#define TEST_EACH(name, count)                                   \
    static const TTest *name;                                    \
    __attribute__((constructor)) static void enlist_##name(void) \
    {                                                            \
        test_enlist(name, count);                                \
    }                                                            \
    START_TEST(name)

void test_enlist(const TTest *test, int count);

/* For inner loops, since Check writes to a file at every ck_assert that passes. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))

_Noreturn void test_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);

#define ASSERT_CONTAINS(text, part) test_contains(text, part, true, __FILE__, __LINE__)
#define ASSERT_LACKS(text, part) test_contains(text, part, false, __FILE__, __LINE__)

void test_contains(const char *text, const char *part, bool wanted, const char *file, int line);

/* MIGBOOK_TEST_<name> from the environment. That is how a long form asks for more. */
int64_t test_setting(const char *name, int64_t fallback);

/* MIGBOOK_TEST_SEED, or 1. It is printed. */
uint64_t test_seed(void);

/* What these two return is freed when the test ends. The second deletes its argument then. */
char *test_format(const char *format, ...) PRINTF_LIKE(1);
cJSON *test_keep(cJSON *value);

/* Within a function that takes `format, ...`: sets `text` as `test_format` would. */
#define FORMAT_ARGUMENTS(text, format)                \
    do {                                              \
        va_list arguments;                            \
        va_start(arguments, format);                  \
        (text) = test_format_list(format, arguments); \
        va_end(arguments);                            \
    } while (0)

char *test_format_list(const char *format, va_list arguments);

/* Frees all of that now, for a test that runs long. */
void test_forget(void);

void write_file(const char *path, const char *text);
char *read_file(const char *path);

/* Fails the test unless `text` is JSON. */
cJSON *parsed(const char *text);
char *printed(const cJSON *value);

/* By a path such as "reservation.instances.0.gpu". The first gives NULL for what is not there,
 * and the others fail the test. */
cJSON *find_at(const cJSON *value, const char *path);
const char *text_at(const cJSON *value, const char *path);
int64_t integer_at(const cJSON *value, const char *path);
double number_at(const cJSON *value, const char *path);
bool flag_at(const cJSON *value, const char *path);
int count_at(const cJSON *value, const char *path);

/* Each gives a part of the reply, or fails the test: the whole, and its error object. */
#define ACCEPTED(reply) test_accepted(reply, __FILE__, __LINE__)
#define REFUSED(reply, code) test_refused(reply, code, __FILE__, __LINE__)

cJSON *test_accepted(cJSON *reply, const char *file, int line);
cJSON *test_refused(cJSON *reply, const char *code, const char *file, int line);
