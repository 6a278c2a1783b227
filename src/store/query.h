/* Running SQL, for the files of this folder only. */
#pragma once

#include <sqlite3.h>

#include "base/memory.h"
#include "base/window.h"
#include "store/store.h"

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

/* A ledger's format is the number of migrations that it has had. */
struct format {
    const char *const *migrations;
    int count;
};

/* A savepoint makes SQLite copy each page before it changes, and most requests write nothing until
 * they are sure to succeed. So it is opened by the first write that needs it. */
enum savepoint {
    SAVEPOINT_NONE,
    SAVEPOINT_WANTED,
    SAVEPOINT_OPEN,
};

struct store {
    sqlite3 *database;
    const struct format *format;
    char *path;
    int lock;
    bool writer;
    bool in_memory;
    enum savepoint savepoint;
    struct error error;
    VECTOR(struct prepared) prepared;
};

struct value {
    bool is_null;
    int64_t integer;
    const char *text;
};

static inline struct value sql_integer(int64_t integer)
{
    return (struct value){.integer = integer};
}

/* NULL where it equals `absent`. */
static inline struct value sql_unless(int64_t integer, int64_t absent)
{
    return (struct value){.is_null = integer == absent, .integer = integer};
}

static inline struct value sql_text(const char *text)
{
    return (struct value){.is_null = text == NULL, .text = text};
}

/* NULL where it is empty. */
static inline struct value sql_name(const char *text)
{
    return sql_text(text[0] != '\0' ? text : NULL);
}

struct query {
    struct store *store;
    sqlite3_stmt *statement;
    int column;
};

/* `sql` is prepared once and known by its address, so it must be a constant. Text among the values
 * is borrowed until the query closes. */
struct query query_open(struct store *store, const char *sql, const struct value *values,
                        int count);

#define SQL_VALUES(...) (struct value[]){__VA_ARGS__}, LENGTH(((struct value[]){__VA_ARGS__}))
#define QUERY(store, sql, ...) query_open(store, sql, SQL_VALUES(__VA_ARGS__))
#define QUERY_ALL(store, sql) query_open(store, sql, NULL, 0)

/* Steps to the next row. A query closes itself after its last. */
bool query_next(struct query *query);
void query_close(struct query *query);

/* Each reads the next column of the row. Text is valid until the next row. */
int64_t query_integer(struct query *query);
int64_t query_integer_or(struct query *query, int64_t absent);
int query_int(struct query *query);
const char *query_text(struct query *query);

/* The index of the column's text among `names`. Anything else is damage, and gives 0. */
int query_choice(struct query *query, const char *const *names, int count);

/* The first column of the first row, or 0. */
int64_t query_scalar(struct query query);

/* Runs a statement for its effect, and returns the id of the row that it inserted. */
int64_t query_run(struct query query);
#define EXECUTE(store, sql, ...) query_run(QUERY(store, sql, __VA_ARGS__))

/* Any number of statements, not kept prepared. */
void store_script(struct store *store, const char *sql);

/* Records the connection's last error as the store's failure. */
void store_fail(struct store *store);
