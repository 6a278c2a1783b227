#include "base/csv.h"

#include <string.h>
#include <strings.h>

#include "base/decimal.h"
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

bool csv_is_called(const char *name, const char *column)
{
    const struct csv_row row = {.cells = {.items = (char *[]){(char *)name}, .count = 1}};
    return find_column(&row, column, 0) >= 0;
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
    csv->body = csv->cursor;
    csv->surveys = NEW_ARRAY(struct csv_survey, csv->header.cells.count);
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
    if (text[strspn(text, " \t\n")] == '\0')
        return FAIL_INPUT(error, "it is empty");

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

static bool is_total(const struct csv_row *row)
{
    static const char *const labels[] = {"total", "totals", "subtotal", "grand total", "sum"};
    char **first = row->cells.items;
    while ((*first)[0] == '\0')
        first++;

    for (int i = 0; i < LENGTH(labels); i++)
        if (text_equal_loosely(*first, labels[i]))
            return true;
    return false;
}

static bool read_data_row(struct csv *csv)
{
    while (read_row(csv)) {
        if (carries_no_data(csv))
            continue;
        if (!is_total(&csv->row))
            return true;
        csv->total_line = csv->row.line;
    }
    return false;
}

bool csv_next(struct csv *csv)
{
    if (!read_data_row(csv))
        return false;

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
    free(csv->surveys);
    csv->surveys = NULL;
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

/* The decimal mark that the column's other numbers show: 0 if none does, or if they disagree. */
static char survey_column(const struct csv *csv, int column)
{
    struct csv other = {.cursor = csv->body, .separator = csv->separator};
    bool points = false;
    bool commas = false;
    while (read_row(&other)) {
        const char *cell = column < other.row.cells.count ? other.row.cells.items[column] : "";
        double number = 0;
        bool with_point = decimal_parse(cell, '.', &number);
        bool with_comma = decimal_parse(cell, ',', &number);
        points |= with_point && !with_comma;
        commas |= with_comma && !with_point;
    }
    csv_close(&other);

    if (points == commas)
        return '\0';
    return points ? '.' : ',';
}

/* For a number such as 1.200. Where semicolons separate, that is because the comma is the decimal
 * mark, so its own comma is believed; elsewhere, its own point. */
static char decimal_mark_for(const struct csv *csv, const char *column, const char *text)
{
    int index = find_column(&csv->header, column, 0);
    struct csv_survey *survey = &csv->surveys[index];
    if (!survey->done)
        *survey = (struct csv_survey){true, survey_column(csv, index)};
    if (survey->decimal_mark != '\0')
        return survey->decimal_mark;

    char usual = csv->separator == ';' ? ',' : '.';
    if (strchr(text, usual) == NULL)
        return '\0';
    return usual;
}

/* Under min_memory_gb, "18.5 GB" is "18.5". */
static void drop_unit(char *cell, const char *column)
{
    struct phrase name = phrase_format("%.*s", (int)strcspn(column, "|"), column);
    const char *unit = strrchr(name.text, '_');
    char *letters = cell + strspn(cell, "0123456789., ");
    if (unit != NULL && letters > cell && strcasecmp(letters, unit + 1) == 0) {
        *letters = '\0';
        text_trim(cell);
    }
}

bool csv_number(const struct csv *csv, const char *column, double *out, struct error *error)
{
    char text[NAME_SIZE];
    int name_length = (int)strcspn(column, "|");
    TEXT_COPY(text, csv_text(csv, column));
    if (text[0] == '\0')
        return FAIL_INPUT(error, "'%.*s' is empty", name_length, column);
    drop_unit(text, column);

    double other = 0;
    if (!decimal_parse(text, '.', out))
        return decimal_parse(text, ',', out) ||
               FAIL_INPUT(error, "%.*s '%.32s' is not a plain number", name_length, column, text);
    if (!decimal_parse(text, ',', &other) || other == *out)
        return true;

    char mark = decimal_mark_for(csv, column, text);
    if (mark != '\0')
        return decimal_parse(text, mark, out);
    return FAIL_INPUT(error, "%.*s '%.32s' could have decimals or thousands; write %.4f or %.0f",
                      name_length, column, text, MINIMUM(*out, other), MAXIMUM(*out, other));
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
