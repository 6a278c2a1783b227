/* Building and reading cJSON trees without a check at every step. A getter takes NULL, and
 * gives NULL, zero or false for what is absent or of another type. */
#pragma once

#include <cjson/cJSON.h>
#include <stdint.h>

#include "base/buffer.h"

#define JSON_FOR_EACH(item, parent) \
    for (cJSON *item = json_first(parent); (item) != NULL; (item) = (item)->next)

enum {
    JSON_DEPTH_LIMIT = 16
};

/* Strict where cJSON is lax: it refuses repeated keys, invalid UTF-8, NUL, numbers out of range
 * and trailing text. The caller deletes the result. */
cJSON *json_parse(const char *text, size_t length, struct error *error);

/* Appends `value` on one line, without a newline. */
void json_print(struct buffer *out, const cJSON *value);

cJSON *json_object(void) __attribute__((returns_nonnull));
cJSON *json_array(void) __attribute__((returns_nonnull));

/* Adds `value` to an object under `key`, or to an array if `key` is NULL, and returns it. */
cJSON *json_add(cJSON *parent, const char *key, cJSON *value);
cJSON *json_add_object(cJSON *parent, const char *key);
cJSON *json_add_array(cJSON *parent, const char *key);
void json_add_null(cJSON *parent, const char *key);
void json_add_flag(cJSON *parent, const char *key, bool flag);
void json_add_integer(cJSON *parent, const char *key, int64_t integer);
void json_add_number(cJSON *parent, const char *key, double number);
void json_add_copy(cJSON *parent, const char *key, const cJSON *value);

/* Rounded as printf rounds. */
void json_add_rounded(cJSON *parent, const char *key, double number, int decimals);

/* These three add null for NULL, for the id 0 and for the time FOREVER. */
void json_add_text(cJSON *parent, const char *key, const char *text);
void json_add_id(cJSON *parent, const char *key, int64_t id);
void json_add_time(cJSON *parent, const char *key, int64_t time);

/* Moves every member of `source` to the end of `target`, and deletes `source`. */
void json_merge(cJSON *target, cJSON *source);

cJSON *json_first(const cJSON *parent);
int json_count(const cJSON *parent);
cJSON *json_get(const cJSON *object, const char *key);

/* Present, and not null. */
bool json_has(const cJSON *object, const char *key);

const char *json_text(const cJSON *object, const char *key);
bool json_flag(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key);
int64_t json_integer(const cJSON *object, const char *key);
int64_t json_integer_or(const cJSON *object, const char *key, int64_t fallback);

/* Reads RFC 3339 text, and gives FOREVER for anything else. */
int64_t json_time(const cJSON *object, const char *key);
