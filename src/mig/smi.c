#include "mig/smi.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>
#include <strings.h>

#include "base/csv.h"

#define BLANK "[[:space:]]"
#define NUMBER "([0-9]{1,5})"

enum line_kind {
    LINE_GPU,
    LINE_BROKEN_GPU,
    LINE_DEVICE,
    LINE_PROFILE,
    LINE_PLACEMENTS,
    LINE_BARE_ROW,
    LINE_FRAME,
    LINE_KIND_COUNT,
};

/* Column widths vary by driver, so only the order of things counts. The first match wins. */
static const char *const patterns[LINE_KIND_COUNT] = {
    [LINE_GPU] = "^GPU" BLANK "+" NUMBER ":(.+)\\(UUID:" BLANK "*([^) ]+)" BLANK "*\\)",
    [LINE_BROKEN_GPU] = "^GPU" BLANK "+[0-9]+:",
    [LINE_DEVICE] = "^MIG" BLANK ".*Device",
    [LINE_PROFILE] =
        "^\\|" BLANK "*" NUMBER BLANK "+MIG" BLANK "+([^[:space:]]+)" BLANK "+" NUMBER BLANK
        "+[0-9]+/" NUMBER BLANK "+[0-9.,]+" BLANK "+[A-Za-z]+" BLANK "+" NUMBER,
    [LINE_PLACEMENTS] = "^GPU" BLANK "+" NUMBER BLANK "+Profile" BLANK "+ID" BLANK "+" NUMBER BLANK
                        "+Placements?" BLANK "*:" BLANK "*\\{([0-9, ]+)\\}:" NUMBER,
    [LINE_BARE_ROW] = "^" NUMBER ",([^,]+)," BLANK "*(GPU-[-0-9a-f]+)$",
    [LINE_FRAME] = "^[|+]",
};

enum {
    GROUP_LIMIT = 6
};

struct match {
    const char *line;
    regmatch_t groups[GROUP_LIMIT];
};

/* Tables may come before the GPU that they are of. */
struct table {
    int index;
    struct model model;
};

struct parser {
    regex_t expressions[LINE_KIND_COUNT];
    struct smi_listing *listing;
    VECTOR(struct table) tables;
    struct buffer rest; /* The lines that no pattern knows, in their places: perhaps a CSV. */
    struct error *error;
};

static int group_number(const struct match *match, int group)
{
    return (int)strtol(match->line + match->groups[group].rm_so, NULL, 10);
}

static void group_text(const struct match *match, int group, char text[NAME_SIZE])
{
    size_t length = (size_t)(match->groups[group].rm_eo - match->groups[group].rm_so);
    text_copy(text, MINIMUM(length + 1, NAME_SIZE), match->line + match->groups[group].rm_so);
    text_copy(text, NAME_SIZE, text_trim(text));
}

bool profile_from_name(const char *name, struct profile *profile)
{
    name += strncasecmp(name, "MIG ", 4) == 0 ? 4 : 0;
    if (!isdigit((unsigned char)name[0]) || strlen(name) >= sizeof profile->name)
        return false;

    char *rest = NULL;
    long slices = strtol(name, &rest, 10);
    if (strncasecmp(rest, "g.", 2) != 0)
        return false;
    long memory = strtol(rest + 2, &rest, 10);
    if (strncasecmp(rest, "gb", 2) != 0 || slices > SLOT_LIMIT || memory < 0 || memory > UINT16_MAX)
        return false;

    TEXT_COPY(profile->name, name);
    text_lower(profile->name);
    profile->slices = (int)slices;
    profile->memory_gb = (int)memory;
    return true;
}

/* The same GPU twice, as in both kinds of listing, is one GPU. */
static struct smi_gpu *add_gpu(struct parser *parser, int index, const char *product,
                               const char *uuid)
{
    struct smi_listing *listing = parser->listing;
    for (int i = 0; i < listing->count; i++)
        if (listing->gpus[i].index == index && strcasecmp(listing->gpus[i].uuid, uuid) == 0)
            return &listing->gpus[i];

    if (listing->count == SMI_GPU_LIMIT) {
        error_set(parser->error, STATUS_BAD_REQUEST, "a node has at most %d GPUs", SMI_GPU_LIMIT);
        return NULL;
    }
    if (strncasecmp(uuid, "GPU-", 4) != 0 || product[0] == '\0') {
        error_set(parser->error, STATUS_BAD_REQUEST, "a GPU needs a name, and a UUID like GPU-...");
        return NULL;
    }

    struct smi_gpu *gpu = &listing->gpus[listing->count++];
    *gpu = (struct smi_gpu){.index = index};
    TEXT_COPY(gpu->product, product);
    TEXT_COPY(gpu->uuid, uuid);
    return gpu;
}

static bool read_gpu(struct parser *parser, const struct match *match)
{
    char product[NAME_SIZE];
    char uuid[NAME_SIZE];
    group_text(match, 2, product);
    group_text(match, 3, uuid);
    return add_gpu(parser, group_number(match, 1), product, uuid) != NULL;
}

static struct model *find_table(const struct parser *parser, int index)
{
    FOR_EACH (table, &parser->tables)
        if (table->index == index)
            return &table->model;
    return NULL;
}

static struct profile *table_entry(struct parser *parser, int index, int id)
{
    if (find_table(parser, index) == NULL && parser->tables.count < SMI_GPU_LIMIT)
        VECTOR_PUSH(&parser->tables, (struct table){.index = index});

    struct model *model = find_table(parser, index);
    for (int i = 0; model != NULL && i < model->profile_count; i++)
        if (model->profiles[i].smi_id == id)
            return &model->profiles[i];
    if (model == NULL || model->profile_count == PROFILE_LIMIT) {
        error_set(parser->error, STATUS_BAD_REQUEST, "a node has at most %d GPUs of %d profiles",
                  SMI_GPU_LIMIT, PROFILE_LIMIT);
        return NULL;
    }

    model->profiles[model->profile_count] = (struct profile){.smi_id = id};
    return &model->profiles[model->profile_count++];
}

static bool read_profile(struct parser *parser, const struct match *match)
{
    struct profile *profile = table_entry(parser, group_number(match, 1), group_number(match, 3));
    if (profile == NULL)
        return false;

    char name[NAME_SIZE];
    group_text(match, 2, name);
    profile->max_instances = group_number(match, 4);
    profile->sm_count = group_number(match, 5);
    return profile_from_name(name, profile) ||
           FAIL_INPUT(parser->error, "'%s' is not the name of a profile", name);
}

static bool read_placements(struct parser *parser, const struct match *match)
{
    struct profile *profile = table_entry(parser, group_number(match, 1), group_number(match, 2));
    if (profile == NULL)
        return false;

    profile->size = group_number(match, 4);
    for (const char *at = match->line + match->groups[3].rm_so; *(at += strspn(at, ", ")) != '}';) {
        char *end = NULL;
        long start = strtol(at, &end, 10);
        if (start >= SLOT_LIMIT)
            return FAIL_INPUT(parser->error, "a GPU has at most %d slots", SLOT_LIMIT);
        profile->starts |= 1U << start;
        at = end;
    }
    return true;
}

static bool read_line(struct parser *parser, const char *line)
{
    struct smi_listing *listing = parser->listing;
    struct match match = {.line = line};
    int kind = 0;
    while (kind < LINE_KIND_COUNT &&
           regexec(&parser->expressions[kind], line, GROUP_LIMIT, match.groups, 0) != 0)
        kind++;
    buffer_format(&parser->rest, "%s\n",
                  kind == LINE_KIND_COUNT || kind == LINE_BARE_ROW ? line : "");

    switch (kind) {
    case LINE_GPU:
    case LINE_BARE_ROW:
        return read_gpu(parser, &match);
    case LINE_BROKEN_GPU:
        return FAIL_INPUT(parser->error, "this GPU has no UUID; was the line cut short?");
    case LINE_DEVICE:
        if (listing->count > 0)
            listing->gpus[listing->count - 1].mode = MIG_ON;
        return true;
    case LINE_PROFILE:
        return read_profile(parser, &match);
    case LINE_PLACEMENTS:
        return read_placements(parser, &match);
    default:
        return true;
    }
}

static bool read_lines(struct parser *parser, const char *text)
{
    const size_t line_limit = 4096;
    char *copy = text_duplicate(text);
    bool valid = true;
    int number = 0;
    for (char *rest = copy; rest != NULL && valid;) {
        char *line = text_trim(strsep(&rest, "\n"));
        number++;
        valid = strlen(line) <= line_limit
                    ? read_line(parser, line)
                    : FAIL_INPUT(parser->error, "it is too long to be nvidia-smi's");
    }
    free(copy);
    return valid || FAIL_AT(parser->error, "line %d", number);
}

static bool read_row(struct parser *parser, const struct csv *csv)
{
    int64_t index = 0;
    if (!text_to_integer(csv_text(csv, "index"), &index) || index < 0 || index > UINT16_MAX)
        return FAIL_INPUT(parser->error, "the index is not a whole number");

    struct smi_gpu *gpu =
        add_gpu(parser, (int)index, csv_text(csv, "name|gpu_name"), csv_text(csv, "uuid|gpu_uuid"));
    const char *mode = csv_text(csv, "mig.mode.current");
    if (gpu != NULL && mode[0] != '\0')
        gpu->mode = strcasecmp(mode, "Enabled") == 0 ? MIG_ON : MIG_OFF;
    return gpu != NULL;
}

/* A row of one cell is a message, such as "No MIG-enabled devices found." */
static bool read_query(struct parser *parser)
{
    static const char *const columns[] = {"index", "name|gpu_name", "uuid|gpu_uuid", NULL};
    struct csv csv;
    struct error no_header;
    bool valid = true;
    if (csv_open(&csv, buffer_text(&parser->rest), columns, &no_header)) {
        while (valid && csv_next(&csv))
            valid = csv.row.cells.count == 1 || read_row(parser, &csv) ||
                    FAIL_AT(parser->error, "line %d", csv.row.line);
        valid = valid && csv_finished(&csv, parser->error);
    }
    csv_close(&csv);
    return valid;
}

static bool check_table(const struct table *table, struct error *error)
{
    for (int i = 0; i < table->model.profile_count; i++) {
        const struct profile *profile = &table->model.profiles[i];
        if (profile->name[0] == '\0' || profile->starts == 0)
            return FAIL_INPUT(
                error, "GPU %d: profile ID %d lacks its line from 'nvidia-smi mig %s'",
                table->index, profile->smi_id, profile->starts == 0 ? "-lgipp" : "-lgip");
    }
    return true;
}

/* A GPU without tables of its own has those of another of the same product. */
static bool attach_tables(struct parser *parser)
{
    struct smi_listing *listing = parser->listing;
    FOR_EACH (table, &parser->tables) {
        const struct smi_gpu *owner = NULL;
        for (int i = 0; i < listing->count; i++)
            owner = listing->gpus[i].index == table->index ? &listing->gpus[i] : owner;
        if (owner == NULL)
            return FAIL_INPUT(parser->error, "there are profiles of GPU %d, which is not listed",
                              table->index);
        if (!check_table(table, parser->error))
            return false;

        for (struct smi_gpu *gpu = listing->gpus; gpu < listing->gpus + listing->count; gpu++) {
            if (gpu == owner && gpu->mode == MIG_UNKNOWN)
                gpu->mode = MIG_ON;
            if (gpu == owner ||
                (gpu->table.profile_count == 0 && text_equal(gpu->product, owner->product)))
                gpu->table = table->model;
        }
    }
    return true;
}

bool smi_parse(const char *text, struct smi_listing *listing, struct error *error)
{
    struct parser parser = {.listing = listing, .error = error};
    listing->count = 0;
    for (int i = 0; i < LINE_KIND_COUNT; i++) {
        int result = regcomp(&parser.expressions[i], patterns[i], REG_EXTENDED | REG_ICASE);
        if (result == REG_ESPACE)
            out_of_memory();
        INVARIANT(result == 0);
    }

    bool valid =
        read_lines(&parser, text) && read_query(&parser) &&
        (listing->count > 0 ||
         FAIL_INPUT(error, "it lists no GPU with an index, a name and a UUID. Give the output "
                           "of 'nvidia-smi -L', or of 'nvidia-smi "
                           "--query-gpu=index,name,uuid --format=csv'")) &&
        attach_tables(&parser);

    for (int i = 0; i < LINE_KIND_COUNT; i++)
        regfree(&parser.expressions[i]);
    VECTOR_FREE(&parser.tables);
    buffer_free(&parser.rest);
    return valid;
}
