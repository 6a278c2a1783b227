/* Aligned tables for people, and the rows of a reply as a table or as CSV. */
#pragma once

#include "base/json.h"
#include "base/zone.h"

/* A zeroed table is empty. Its first row is the header. */
struct table {
    VECTOR(char *) cells;
    int columns;
};

/* What a terminal could take for a command is replaced. */
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2);

/* The header, from names with spaces between. An underscore becomes a space. */
void table_header(struct table *table, const char *names);

/* Columns of numbers are aligned right, and empty ones left out. It frees the table. */
void table_print(struct table *table, struct buffer *out);

/* `rows` is an array of objects, or one object. See `struct command` for `columns`. */
void rows_print(const cJSON *rows, const char *columns, const struct zone *zone,
                struct buffer *out);
void rows_print_csv(const cJSON *rows, const char *columns, bool with_header, struct buffer *out);

/* One field as people read it: local times, plain lists, "gpu@slot". Without a zone, for CSV. */
void value_describe(const cJSON *value, const struct zone *zone, struct buffer *out);
