/* Finding the command, running it, and how the program ends. */
#include "cli.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void cli_say(const struct cli *cli, const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    text_make_printable(line);
    fprintf(stderr, "%s: %s\n", cli->program, line);
}

bool cli_flush(struct cli *cli)
{
    bool written = fputs(buffer_text(&cli->out), stdout) >= 0 && fflush(stdout) == 0;
    buffer_cut(&cli->out, 0);
    if (!written && errno == EPIPE) {
        /* Whoever was reading has had enough, as with `| head`. */
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    return written ||
           CLI_FAIL(cli, STATUS_CONFLICT, "cannot write the output: %s", strerror(errno));
}

const char *cli_argument(struct cli *cli)
{
    if (cli->options.bare.count == 1)
        return cli->options.bare.items[0];

    error_set(&cli->error, STATUS_BAD_REQUEST, "usage: %s %s %s; see --help", cli->program,
              cli->command->name, cli->command->arguments);
    return NULL;
}

char **cli_skip_options(char **words)
{
    static const char *const with_values[] = {"--socket",     "--server", "--tls-ca",
                                              "--token-file", "--db",     "--tz"};
    int at = 0;
    while (words[at] != NULL && words[at][0] == '-' && !text_equal(words[at], "--")) {
        bool has_value = text_choice(words[at], with_values, LENGTH(with_values)) >= 0;
        at += has_value && words[at + 1] != NULL ? 2 : 1;
    }
    return words + at;
}

static void remove_word(char **words)
{
    for (; *words != NULL; words++)
        words[0] = words[1];
}

/* An operation without a row of its own is not listed, and its reply is printed as it comes. */
static const struct command *plain_command(struct phrase name)
{
    static struct phrase spelling;
    static struct command command = {.name = spelling.text, .example = spelling.text};

    struct phrase dotted = name;
    char *space = strchr(dotted.text, ' ');
    if (space != NULL)
        *space = '.';
    const struct operation *operation = operation_find(dotted.text);
    if (operation == NULL)
        return NULL;

    spelling = name;
    command.operation = operation->name;
    return &command;
}

static const struct command *command_named(const char *first, const char *second)
{
    struct phrase name =
        phrase_format("%s%s%s", first, second != NULL ? " " : "", text_or(second, ""));
    char *dot = strchr(name.text, '.');
    if (dot != NULL && second == NULL)
        *dot = ' ';

    for (int i = 0; i < command_count; i++)
        if (text_equal(commands[i].name, name.text))
            return &commands[i];
    return plain_command(name);
}

const struct command *cli_take_command(char **words)
{
    if (words[0] == NULL)
        return NULL;

    const struct command *command = words[1] != NULL ? command_named(words[0], words[1]) : NULL;
    if (command != NULL)
        remove_word(words);
    else
        command = command_named(words[0], NULL);

    if (command != NULL)
        remove_word(words);
    return command;
}

static bool has_word(char **words, const char *word)
{
    for (; *words != NULL && !text_equal(*words, "--"); words++)
        if (text_equal(*words, word))
            return true;
    return false;
}

static bool is_group(const char *word)
{
    for (int i = 0; i < command_count; i++)
        if (text_starts_with(commands[i].name, phrase_format("%s ", word).text))
            return true;
    return false;
}

/* Other schedulers' words, and the commands that they stand for here. */
static const char *const synonyms[][2] = {
    {"cancel", "release"}, {"delete", "release"}, {"free", "release"}, {"book", "reserve"},
    {"queue", "list"},     {"ls", "list"},        {"show", "get"},     {"whoami", "hello"},
};

static bool fail_unknown_command(struct cli *cli, const char *word)
{
    const char *meant = NULL;
    for (int i = 0; i < command_count && meant == NULL; i++)
        if (commands[i].audience != 0 && text_resembles(word, commands[i].name))
            meant = commands[i].name;
    for (int i = 0; i < LENGTH(synonyms); i++)
        if (text_equal(word, synonyms[i][0]))
            meant = synonyms[i][1];

    if (meant != NULL)
        return CLI_FAIL_INPUT(cli, "there is no command '%.64s'; did you mean '%s'?", word, meant);
    return CLI_FAIL_INPUT(cli, "there is no command '%.64s'; see --help", word);
}

static bool run_without_command(struct cli *cli, char **words, const char *unknown, bool wants_help)
{
    if (unknown == NULL && has_word(words, "--version")) {
        buffer_format(&cli->out, "%s %s\n", cli->program, MIGBOOK_VERSION);
        return true;
    }
    if (unknown != NULL && !is_group(unknown))
        return fail_unknown_command(cli, unknown);

    help_overview(cli, unknown);
    if (wants_help || has_word(words, "--help") || has_word(words, "-h"))
        return true;

    fputs(buffer_text(&cli->out), stderr);
    buffer_cut(&cli->out, 0);
    const char *second = unknown != NULL ? cli_skip_options(words)[1] : NULL;
    if (second != NULL && second[0] != '-')
        return CLI_FAIL_INPUT(cli, "there is no command '%s %.64s'", unknown, second);
    return CLI_FAIL_INPUT(cli, "one of these commands is needed");
}

static bool choose_format(struct cli *cli)
{
    bool json = cli_option(cli, "json") != NULL;
    bool csv = cli_option(cli, "csv") != NULL;
    cli->format = csv ? FORMAT_CSV : FORMAT_TABLE;
    if (json)
        cli->format = FORMAT_JSON;
    return !(json && csv) || CLI_FAIL_INPUT(cli, "give --json or --csv, not both");
}

static bool run_words(struct cli *cli, char **words)
{
    char **name = cli_skip_options(words);

    /* Known this early so that a wrong command or option, too, is answered in JSON. */
    if (has_word(words, "--json"))
        cli->format = FORMAT_JSON;

    /* `help` alone is the overview. With --json it is the protocol's own. */
    bool wants_help = text_equal(*name, "help") && cli->format != FORMAT_JSON;
    if (wants_help)
        remove_word(name);

    cli->command = cli_take_command(name);
    const struct command *command = cli->command;
    if (command == NULL)
        return run_without_command(cli, words, *name != NULL && **name != '-' ? *name : NULL,
                                   wants_help);

    command_options(command, &cli->options);
    bool takes_command = command_takes_command(command);
    if (!options_parse(&cli->options, words, takes_command, &cli->error) || !choose_format(cli))
        return false;
    if (wants_help || cli_option(cli, "help") != NULL) {
        help_command(cli);
        return true;
    }

    for (char **word = cli->options.command; !takes_command && word != NULL && *word != NULL;
         word++)
        VECTOR_PUSH(&cli->options.bare, *word);
    return command->run != NULL ? command->run(cli) : run_operation(cli);
}

/* A failure of this program's own looks like one of the service's. */
static void add_refusal(struct cli *cli)
{
    if (cli->refusal == NULL) {
        cli->refusal = json_object();
        json_add_flag(cli->refusal, "ok", false);
        cJSON *error = json_add_object(cli->refusal, "error");
        json_add_text(error, "code", status_code(cli->error.status));
        json_add_text(error, "message", cli->error.message);
    }
    json_print(&cli->out, cli->refusal);
    buffer_add_char(&cli->out, '\n');
}

static int report_failure(struct cli *cli)
{
    const struct command *command = cli->command;
    if (command != NULL && command->on_failure != NULL)
        buffer_add(&cli->out, command->on_failure);
    else if (cli->format == FORMAT_JSON && (command == NULL || !command->only_text))
        add_refusal(cli);

    fputs(buffer_text(&cli->out), stdout);
    fflush(stdout);
    cli_say(cli, "%s", cli->error.message);

    bool own_status = command != NULL && command->failure_status != 0;
    return own_status ? command->failure_status : status_exit_code(cli->error.status);
}

int cli_main(enum audience audience, char **words)
{
    struct cli cli = {
        .audience = audience,
        .program = audience == FOR_ADMINS ? "migbook-admin" : "migbook",
    };
    signal(SIGPIPE, SIG_IGN);

    bool succeeded = run_words(&cli, words);
    succeeded = cli_flush(&cli) && succeeded;
    int status = succeeded ? cli.exit_status : report_failure(&cli);

    cli_disconnect(&cli);
    cJSON_Delete(cli.hello);
    cJSON_Delete(cli.refusal);
    FOR_EACH (text, &cli.texts)
        free(*text);
    VECTOR_FREE(&cli.texts);
    free(cli.zone);
    options_free(&cli.options);
    buffer_free(&cli.out);
    return status;
}
