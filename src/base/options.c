#include "base/options.h"

#include <ctype.h>
#include <string.h>

void options_add(struct options *options, const struct option *table)
{
    for (; table->name != NULL; table++)
        if (options_find(options, table->name) == NULL)
            VECTOR_PUSH(&options->table, *table);
}

static bool same_name(const char *name, const char *given, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (name[i] != given[i] &&
            !(name[i] != '\0' && strchr("-_", name[i]) != NULL && strchr("-_", given[i]) != NULL))
            return false;
    return name[length] == '\0';
}

static struct option *find_long(const struct options *options, const char *given, size_t length)
{
    FOR_EACH (option, &options->table)
        if (same_name(option->name, given, length))
            return option;
    return NULL;
}

struct option *options_find(const struct options *options, const char *name)
{
    return find_long(options, name, strlen(name));
}

/* Sets `*attached` to the value in "--name=value" or "-nvalue". */
static struct option *find_option(const struct options *options, const char *word,
                                  const char **attached)
{
    if (word[1] == '-') {
        size_t length = strcspn(word, "=");
        *attached = word[length] == '=' ? word + length + 1 : NULL;
        return find_long(options, word + 2, length - 2);
    }

    *attached = word[2] != '\0' ? word + 2 : NULL;
    FOR_EACH (option, &options->table)
        if (option->letter == word[1])
            return option;
    return NULL;
}

static bool fail_unknown(const struct options *options, const char *given, struct error *error)
{
    struct buffer meant = {0};
    FOR_EACH (option, &options->table) {
        struct phrase spelling = option_spelling(option->name);
        bool shortened = strlen(given) > strlen("--x") && text_starts_with(spelling.text, given);
        if (shortened || text_resembles(given, spelling.text))
            buffer_join(&meant, " or ", spelling.text);
    }

    if (meant.length > 0)
        error_set(error, STATUS_BAD_REQUEST, "there is no option %s here; did you mean %s?", given,
                  meant.bytes);
    else
        error_set(error, STATUS_BAD_REQUEST, "there is no option %s here; see --help", given);
    buffer_free(&meant);
    return false;
}

static bool take_option(struct options *options, char ***cursor, struct error *error)
{
    const char *word = **cursor;
    const char *attached = NULL;
    struct option *option = find_option(options, word, &attached);

    /* Only the name is quoted, since the value may be a secret. */
    int length = word[1] == '-' ? (int)strcspn(word, "=") : 2;
    if (option == NULL)
        return fail_unknown(options, phrase_format("%.*s", length, word).text, error);
    if (option->value != NULL)
        return FAIL_INPUT(error, "%.*s is given twice", length, word);

    if (option->placeholder == NULL) {
        option->value = "true";
        return attached == NULL || FAIL_INPUT(error, "%.*s takes no value", length, word);
    }

    /* In `--note --dry-run` the note was forgotten, and the request must not be made for real. */
    const char *next = attached == NULL ? (*cursor)[1] : NULL;
    if (next != NULL && text_starts_with(next, "--") && options_find(options, next + 2) != NULL)
        return FAIL_INPUT(error, "%s needs a value before %s", word, next);

    option->value = attached != NULL ? attached : *++*cursor;
    if (option->value == NULL)
        options->unfinished = option;
    return option->value != NULL || FAIL_INPUT(error, "%s needs a value", word);
}

bool options_parse(struct options *options, char **words, bool bare_begins_command,
                   struct error *error)
{
    for (; *words != NULL; words++) {
        const char *word = *words;
        bool is_option = word[0] == '-' && word[1] != '\0' && !isdigit((unsigned char)word[1]);
        if (text_equal(word, "--") || (!is_option && bare_begins_command)) {
            options->command = words + is_option;
            return true;
        }

        if (!is_option)
            VECTOR_PUSH(&options->bare, word);
        else if (!take_option(options, &words, error))
            return false;
    }
    return true;
}

void options_free(struct options *options)
{
    VECTOR_FREE(&options->table);
    VECTOR_FREE(&options->bare);
}

const char *options_get(const struct options *options, const char *name)
{
    const struct option *option = options_find(options, name);
    return option != NULL ? option->value : NULL;
}

struct phrase option_spelling(const char *name)
{
    struct phrase spelling = phrase_format("--%s", name);
    for (char *underscore; (underscore = strchr(spelling.text, '_')) != NULL;)
        *underscore = '-';
    return spelling;
}

void examples_describe(const char *program, const char *examples, struct buffer *out)
{
    for (const char *line = examples; *line != '\0';) {
        size_t length = strcspn(line, "\n");
        buffer_format(out, "  %s %.*s\n", program, (int)length, line);
        line += length + (line[length] == '\n');
    }
}

void options_describe(const struct options *options, int first, int end, struct buffer *out)
{
    const int help_column = 34;
    for (int i = first; i < end; i++) {
        const struct option *option = &options->table.items[i];
        size_t line_start = out->length;
        if (option->letter != '\0')
            buffer_format(out, "  -%c, ", option->letter);
        else
            buffer_add(out, "      ");
        buffer_add(out, option_spelling(option->name).text);
        if (option->placeholder != NULL)
            buffer_format(out, " %s", option->placeholder);

        int width = (int)(out->length - line_start);
        buffer_add(out, width > help_column - 2 ? "\n" : "");
        buffer_repeat(out, " ", width > help_column - 2 ? help_column : help_column - width);
        buffer_format(out, "%s\n", option->help);
    }
}
