#include "base/csv.h"

#include <string.h>

#include "base/text.h"

enum {
    TITLE_ROW_LIMIT = 50,
    COLUMN_LIMIT = 16384,
};

static void clear_row(struct csv_row *row)
{
    FOR_EACH (cell, &row->cells)
        free(*cell);
    row->cells.count = 0;
}

static bool read_quoted(struct csv *csv, struct buffer *cell)
{
    for (csv->cursor++; *csv->cursor != '\0'; csv->cursor++) {
        if (csv->cursor[0] == '"' && *++csv->cursor != '"')
            return true;
        csv->line += *csv->cursor == '\n';
        buffer_add_char(cell, *csv->cursor);
    }
    return FAIL_INPUT(&csv->error, "line %d: a quotation mark is never closed", csv->row.line);
}

static bool read_cell(struct csv *csv)
{
    struct buffer cell = {0};
    csv->cursor += strspn(csv->cursor, " ");
    bool whole = *csv->cursor != '"' || read_quoted(csv, &cell);

    size_t length = strcspn(csv->cursor, (char[]){csv->separator, '\n', '\0'});
    buffer_add_bytes(&cell, csv->cursor, length);
    csv->cursor += length;

    VECTOR_PUSH(&csv->row.cells, text_duplicate(text_trim(cell.bytes)));
    buffer_free(&cell);
    return whole;
}

/* Empty cells at the end are dropped, so an empty row has none. */
static bool read_row(struct csv *csv)
{
    struct csv_row *row = &csv->row;
    clear_row(row);
    if (*csv->cursor == '\0')
        return false;

    row->line = ++csv->line;
    char delimiter = csv->separator;
    while (delimiter == csv->separator) {
        if (row->cells.count == COLUMN_LIMIT)
            return FAIL_INPUT(&csv->error, "line %d has more than %d columns", row->line,
                              COLUMN_LIMIT);
        if (!read_cell(csv))
            return false;
        delimiter = *csv->cursor;
        csv->cursor += delimiter != '\0';
    }

    while (row->cells.count > 0 && row->cells.items[row->cells.count - 1][0] == '\0')
        free(row->cells.items[--row->cells.count]);
    return true;
}

/* The first cell from `from` on that has the earliest of the names in "a|b", or -1. */
static int find_column(const struct csv_row *row, const char *names, int from)
{
    while (*names != '\0') {
        char name[NAME_SIZE];
        size_t length = strcspn(names, "|");
        text_copy(name, MINIMUM(length + 1, sizeof name), names);
        for (int i = from; i < row->cells.count; i++)
            if (text_equal_loosely(row->cells.items[i], name))
                return i;
        names += length + (names[length] == '|');
    }
    return -1;
}

/* How near a row came to being the header, for the message if none is. */
struct nearest {
    int found;
    int line;
    const char *missing;
};

static bool is_header(const struct csv_row *row, const char *const *columns, struct nearest *best)
{
    struct nearest this = {.line = row->line};
    for (; *columns != NULL; columns++) {
        if (find_column(row, *columns, 0) >= 0)
            this.found++;
        else if (this.missing == NULL)
            this.missing = *columns;
    }
    if (this.found > best->found)
        *best = this;
    return this.missing == NULL;
}

static bool take_header(struct csv *csv, const char *const *columns, struct error *error)
{
    csv->header = csv->row;
    csv->row = (struct csv_row){0};
    for (; *columns != NULL; columns++) {
        int column = find_column(&csv->header, *columns, 0);
        const char *name = csv->header.cells.items[column];
        if (find_column(&csv->header, name, column + 1) >= 0)
            return FAIL_INPUT(error, "line %d: two columns are named '%s'", csv->header.line, name);
    }
    return true;
}

static bool fail_without_header(const char *const *columns, struct nearest best,
                                struct error *error)
{
    if (best.missing != NULL)
        return FAIL_INPUT(error, "line %d: the header has no column '%.*s'", best.line,
                          (int)strcspn(best.missing, "|"), best.missing);

    struct buffer names = {0};
    for (; *columns != NULL; columns++)
        buffer_join(&names, ", ",
                    phrase_format("%.*s", (int)strcspn(*columns, "|"), *columns).text);
    error_set(error, STATUS_BAD_REQUEST, "no header row names the columns %s", buffer_text(&names));
    buffer_free(&names);
    return false;
}

bool csv_open(struct csv *csv, const char *text, const char *const *columns, struct error *error)
{
    struct nearest best = {0};
    *csv = (struct csv){0};
    for (const char *separator = ",;\t|"; *separator != '\0'; separator++) {
        csv_close(csv);
        *csv = (struct csv){.cursor = text, .separator = *separator};
        while (csv->line < TITLE_ROW_LIMIT && read_row(csv))
            if (is_header(&csv->row, columns, &best))
                return take_header(csv, columns, error);
    }
    return fail_without_header(columns, best, error);
}

static bool carries_no_data(const struct csv *csv)
{
    const struct csv_row *row = &csv->row;
    if (row->cells.count == 0 || (row->cells.count == 1 && row->cells.items[0][0] == '#'))
        return true;

    for (int i = 0; i < row->cells.count; i++)
        if (i >= csv->header.cells.count ||
            !text_equal(row->cells.items[i], csv->header.cells.items[i]))
            return false;
    return row->cells.count == csv->header.cells.count;
}

bool csv_next(struct csv *csv)
{
    do {
        if (!read_row(csv))
            return false;
    } while (carries_no_data(csv));

    /* An unquoted separator has shifted the cells, and no guess at them would be safe. */
    if (csv->row.cells.count > csv->header.cells.count)
        return FAIL_INPUT(&csv->error, "line %d has %d cells, but the header names %d",
                          csv->row.line, csv->row.cells.count, csv->header.cells.count);
    return true;
}

bool csv_finished(const struct csv *csv, struct error *error)
{
    if (csv->error.status != STATUS_OK)
        *error = csv->error;
    return csv->error.status == STATUS_OK;
}

void csv_close(struct csv *csv)
{
    clear_row(&csv->header);
    clear_row(&csv->row);
    VECTOR_FREE(&csv->header.cells);
    VECTOR_FREE(&csv->row.cells);
}

bool csv_has_column(const struct csv *csv, const char *column)
{
    return find_column(&csv->header, column, 0) >= 0;
}

const char *csv_text(const struct csv *csv, const char *column)
{
    int index = find_column(&csv->header, column, 0);
    return index >= 0 && index < csv->row.cells.count ? csv->row.cells.items[index] : "";
}

static bool could_mark_thousands(const char *text, const char *mark)
{
    return text[0] != '0' && mark - text <= 3 && strspn(mark + 1, "0123456789") == 3;
}

bool csv_number(const struct csv *csv, const char *column, double *out, struct error *error)
{
    const char *text = csv_text(csv, column);
    int name_length = (int)strcspn(column, "|");
    if (text[0] == '\0')
        return FAIL_INPUT(error, "'%.*s' is empty", name_length, column);

    struct phrase number = phrase_format("%s", text);
    char *comma = strchr(number.text, ',');
    /* Where semicolons separate, that is because the comma is the decimal mark. */
    if (comma != NULL && csv->separator != ';' && could_mark_thousands(number.text, comma))
        return FAIL_INPUT(error,
                          "the comma in %.*s '%.32s' may mark thousands or decimals; write the "
                          "number without it, or with a point",
                          name_length, column, text);
    if (comma != NULL)
        *comma = '.';
    return (strlen(text) < sizeof number.text && text_to_number(number.text, out)) ||
           FAIL_INPUT(error, "%.*s '%.32s' is not a plain number", name_length, column, text);
}

void csv_add_text(struct buffer *out, const char *text)
{
    char first = text[strspn(text, " ")];
    bool formula = first != '\0' && strchr("=+-@\t\r", first) != NULL;
    bool quoted = formula || strpbrk(text, ",;\"\t\r\n") != NULL;

    buffer_add(out, quoted ? "\"" : "");
    buffer_add(out, formula ? "'" : "");
    for (; *text != '\0'; text++) {
        if (*text == '"')
            buffer_add_char(out, '"');
        buffer_add_char(out, *text);
    }
    buffer_add(out, quoted ? "\"" : "");
}
