#include "batch.h"

#include "base/file.h"
#include "placement/greedy.h"

struct reading {
    struct cli *cli;
    const char *path;
    const struct batch_format *format;
    cJSON *list;
    struct tally ignored; /* Keys and columns. */
};

static void note_if_unknown(struct reading *reading, const char *name, const char *const *known)
{
    const int most_to_name = 20;
    while (*known != NULL && !csv_is_called(name, *known))
        known++;
    if (*known == NULL && name[0] != '\0' && reading->ignored.entries.count < most_to_name)
        tally_add(&reading->ignored, name, 1);
}

static void say_what_was_ignored(const struct reading *reading)
{
    struct buffer names = {0};
    FOR_EACH (entry, &reading->ignored.entries)
        buffer_join(&names, ", ", phrase_format("'%.64s'", entry->name).text);
    if (names.length > 0)
        cli_say(reading->cli, "%s: ignoring %s", file_name(reading->path), names.bytes);
    buffer_free(&names);
}

/* As the value would be typed. The caller frees it. */
static char *spell_as_option(const cJSON *value, const struct field *field)
{
    if (cJSON_IsString(value))
        return text_duplicate(value->valuestring);

    struct buffer text = {0};
    bool number = cJSON_IsNumber(value);
    buffer_add(&text, number && field_is_time(field) ? "@" : "");
    json_print(&text, value);
    buffer_add(&text, number && field->type == FIELD_DURATION ? "s" : "");
    return buffer_take(&text);
}

static bool gives_length(const struct cli *cli)
{
    return cli_option(cli, "duration") != NULL || cli_option(cli, "end") != NULL;
}

static bool take_as_option(struct cli *cli, const struct field *field, const cJSON *value)
{
    if (cJSON_IsArray(value) || cJSON_IsObject(value))
        return CLI_FAIL_INPUT(cli, "%s must be a single value", field->name);

    struct option *option = options_find(&cli->options, field->name);
    if (option->value != NULL || cJSON_IsNull(value) || cJSON_IsFalse(value))
        return true;

    char *text = spell_as_option(value, field);
    VECTOR_PUSH(&cli->texts, text);
    if (field->type != FIELD_FLAG || !text_equal(text, "false"))
        option->value = text;
    return true;
}

/* A slip in "dry_run" or "all_or_nothing" would book what was not meant to be booked. */
static bool check_stranger(struct reading *reading, const struct field *fields, const char *key)
{
    for (; fields->name != NULL; fields++)
        if (text_resembles(key, fields->name))
            return CLI_FAIL_INPUT(reading->cli, "there is no field '%.64s'; did you mean %s?", key,
                                  fields->name);

    note_if_unknown(reading, key, (const char *const[]){"op|tag", NULL});
    return true;
}

static bool take_other_fields(struct reading *reading, const cJSON *document)
{
    struct cli *cli = reading->cli;
    const struct field *fields = operation_find(cli->command->operation)->fields;
    bool had_length = gives_length(cli);

    JSON_FOR_EACH (member, cJSON_IsObject(document) ? document : NULL) {
        const struct field *field = input_field(fields, member->string);
        if (field == NULL) {
            if (!check_stranger(reading, fields, member->string))
                return false;
            continue;
        }

        bool is_length = text_equal(field->name, "duration") || text_equal(field->name, "end");
        bool passed_over = field->type == FIELD_OBJECT || (is_length && had_length);
        if (!passed_over && !take_as_option(cli, field, member))
            return false;
    }
    return true;
}

static bool read_json(struct reading *reading, struct buffer *text)
{
    const struct batch_format *format = reading->format;
    struct error *error = &reading->cli->error;
    cJSON *document = input_parse_json(text, error);
    bool valid = document != NULL && take_other_fields(reading, document) &&
                 format->read_json(document, reading->list, error);

    JSON_FOR_EACH (entry, valid ? input_entries(document, format->list) : NULL)
        JSON_FOR_EACH (member, entry)
            note_if_unknown(reading, member->string, format->known_keys);
    cJSON_Delete(document);
    return valid;
}

static bool read_row(struct reading *reading, const struct csv *csv)
{
    struct error *error = &reading->cli->error;
    bool valid = reading->format->read_row(csv, reading->list, error) &&
                 (json_count(reading->list) <= WORKLOAD_LIMIT ||
                  FAIL_INPUT(error, "a batch has at most %d", WORKLOAD_LIMIT));
    return valid || FAIL_AT(error, "line %d", csv->row.line);
}

static bool read_table(struct reading *reading, const char *text)
{
    const struct batch_format *format = reading->format;
    struct cli *cli = reading->cli;
    struct csv csv;
    bool valid = csv_open(&csv, text, format->columns, &cli->error);
    while (valid && csv_next(&csv))
        valid = read_row(reading, &csv);
    valid = valid && csv_finished(&csv, &cli->error);

    FOR_EACH (column, &csv.header.cells)
        if (format->known_columns != NULL)
            note_if_unknown(reading, *column, format->known_columns);
    if (valid && csv.total_line != 0)
        cli_say(cli, "%s: ignoring the total on line %d", file_name(reading->path), csv.total_line);
    csv_close(&csv);
    return valid;
}

bool batch_read(struct cli *cli, const char *path, const struct batch_format *format, cJSON *list)
{
    struct buffer text = {0};
    if (!input_read_text(path, &text, &cli->error)) {
        buffer_free(&text);
        return false;
    }

    struct reading reading = {cli, path, format, .list = list};
    bool valid = input_is_json(buffer_text(&text)) ? read_json(&reading, &text)
                                                   : read_table(&reading, buffer_text(&text));
    valid = valid && (json_count(list) > 0 || CLI_FAIL_INPUT(cli, "it lists no %s", format->list));
    if (valid)
        say_what_was_ignored(&reading);

    tally_free(&reading.ignored);
    buffer_free(&text);
    return valid || FAIL_AT(&cli->error, "%s", file_name(path));
}

bool batch_check_names(struct cli *cli, const cJSON *list)
{
    struct tally seen = {0};
    bool distinct = true;
    for (const cJSON *entry = json_first(list); entry != NULL && distinct; entry = entry->next) {
        char name[NAME_SIZE];
        TEXT_COPY(name, json_text(entry, "name"));
        text_lower(name);

        int first = tally_find(&seen, name);
        tally_add(&seen, name, 1);
        if (first >= 0)
            distinct = CLI_FAIL_INPUT(cli, "'%s' and '%s' are one name; give each its own",
                                      json_text(cJSON_GetArrayItem(list, first), "name"),
                                      json_text(entry, "name"));
    }
    tally_free(&seen);
    return distinct;
}
