#include "table.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "base/csv.h"
#include "base/time_text.h"

void table_cell(struct table *table, const char *format, ...)
{
    struct buffer cell = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&cell, format, arguments);
    va_end(arguments);

    char *text = buffer_take(&cell);
    text_make_printable(text);
    VECTOR_PUSH(&table->cells, text);
}

/* Steps through a list of names. Returns false at its end, and at a '|' unless `all`. */
static bool next_name(const char **cursor, bool all, struct phrase *name)
{
    *cursor += strspn(*cursor, all ? " |" : " ");
    size_t length = strcspn(*cursor, " |");
    *name = phrase_format("%.*s", (int)length, *cursor);
    *cursor += length;
    return length > 0;
}

void table_header(struct table *table, const char *names)
{
    for (struct phrase name; next_name(&names, false, &name); table->columns++) {
        for (char *letter = name.text; *letter != '\0'; letter++)
            *letter = (char)(*letter == '_' ? ' ' : toupper((unsigned char)*letter));
        table_cell(table, "%s", name.text);
    }
}

struct column {
    int width;
    bool has_text;
    bool has_anything;
};

static bool looks_like_number(const char *text)
{
    return text[strspn(text, "0123456789.+-%")] == '\0' &&
           strchr(text + (text[0] != '\0'), '-') == NULL;
}

static void print_cell(const char *text, const struct column *column, struct buffer *out)
{
    int padding = column->width - text_width(text);
    buffer_repeat(out, " ", column->has_text ? 0 : padding);
    buffer_add(out, text);
    buffer_repeat(out, " ", 2 + (column->has_text ? padding : 0));
}

void table_print(struct table *table, struct buffer *out)
{
    INVARIANT(table->columns > 0);
    struct column *columns = NEW_ARRAY(struct column, table->columns);
    for (int i = 0; i < table->cells.count; i++) {
        const char *text = table->cells.items[i];
        struct column *column = &columns[i % table->columns];
        int width = text_width(text);
        column->width = MAXIMUM(column->width, width);
        column->has_text |= i >= table->columns && !looks_like_number(text);
        column->has_anything |=
            (i >= table->columns && width > 0) || table->cells.count == table->columns;
    }

    for (int i = 0; i < table->cells.count; i++) {
        if (columns[i % table->columns].has_anything)
            print_cell(table->cells.items[i], &columns[i % table->columns], out);
        free(table->cells.items[i]);
        if ((i + 1) % table->columns != 0)
            continue;
        while (out->length > 0 && out->bytes[out->length - 1] == ' ')
            buffer_cut(out, out->length - 1);
        buffer_add_char(out, '\n');
    }
    free(columns);
    VECTOR_FREE(&table->cells);
}

static bool is_time_field(const char *name)
{
    static const char *const names[] = {"start", "end",     "time",   "created",
                                        "added", "retired", "revoked"};
    return name != NULL && text_choice(name, names, LENGTH(names)) >= 0;
}

static bool is_duration_field(const char *name)
{
    static const char *const names[] = {"max_duration", "max_ahead", "lease"};
    return text_choice(name, names, LENGTH(names)) >= 0;
}

static void describe_object(const cJSON *object, struct buffer *out)
{
    const char *where = text_or(json_text(object, "gpu"), json_text(object, "profile"));
    if (json_has(object, "slot"))
        buffer_format(out, "%s@%d", text_or(where, ""), (int)json_integer(object, "slot"));
    else if (json_has(object, "id"))
        buffer_format(out, "%lld", (long long)json_integer(object, "id"));
}

void value_describe(const cJSON *value, const struct zone *zone, struct buffer *out)
{
    int64_t time = 0;
    if (cJSON_IsString(value)) {
        bool local =
            zone != NULL && is_time_field(value->string) && time_parse(value->valuestring, &time);
        buffer_add(out, local ? zone_moment(zone, time).text : value->valuestring);
    } else if (cJSON_IsArray(value)) {
        JSON_FOR_EACH (item, value) {
            buffer_add(out, item != value->child ? "," : "");
            value_describe(item, zone, out);
        }
    } else if (cJSON_IsObject(value)) {
        describe_object(value, out);
    } else if (cJSON_IsNumber(value) && zone != NULL && is_duration_field(value->string)) {
        buffer_add(out, duration_format((int64_t)value->valuedouble).text);
    } else if (cJSON_IsBool(value) && zone != NULL) {
        buffer_add(out, cJSON_IsTrue(value) ? "yes" : "no");
    } else if (value != NULL && !cJSON_IsNull(value)) {
        json_print(out, value);
    }
}

/* A name such as "used.max_slices" reaches into an object. */
static const cJSON *cell_of(const cJSON *row, struct phrase name)
{
    for (char *rest = name.text; rest != NULL;)
        row = json_get(row, strsep(&rest, "."));
    return row;
}

static const cJSON *first_row(const cJSON *rows)
{
    return cJSON_IsArray(rows) ? rows->child : rows;
}

static const cJSON *next_row(const cJSON *rows, const cJSON *row)
{
    return row == rows ? NULL : row->next;
}

void rows_print(const cJSON *rows, const char *columns, const struct zone *zone, struct buffer *out)
{
    struct table table = {0};
    table_header(&table, columns);
    for (const cJSON *row = first_row(rows); row != NULL; row = next_row(rows, row)) {
        struct phrase name;
        for (const char *cursor = columns; next_name(&cursor, false, &name);) {
            struct buffer cell = {0};
            value_describe(cell_of(row, name), zone, &cell);
            table_cell(&table, "%s", buffer_text(&cell));
            buffer_free(&cell);
        }
    }
    table_print(&table, out);
}

static void print_csv_row(const cJSON *row, const char *columns, struct buffer *out)
{
    struct phrase name;
    for (const char *cursor = columns; next_name(&cursor, true, &name);) {
        const cJSON *value = cell_of(row, name);
        struct buffer cell = {0};
        value_describe(value, NULL, &cell);
        if (row == NULL)
            buffer_add(out, name.text);
        else if (cJSON_IsNumber(value))
            buffer_add(out, buffer_text(&cell));
        else
            csv_add_text(out, buffer_text(&cell));
        buffer_add_char(out, *cursor != '\0' ? ',' : '\n');
        buffer_free(&cell);
    }
}

void rows_print_csv(const cJSON *rows, const char *columns, bool with_header, struct buffer *out)
{
    if (with_header)
        print_csv_row(NULL, columns, out);
    for (const cJSON *row = first_row(rows); row != NULL; row = next_row(rows, row))
        print_csv_row(row, columns, out);
}
