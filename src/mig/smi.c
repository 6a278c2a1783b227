#include "mig/smi.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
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
    LINE_COMPLAINT,
    LINE_OTHER_ROW,
    LINE_FRAME,
    LINE_KIND_COUNT,
};

/* Column widths vary by driver, so only the order of things counts. The first match wins. */
static const char *const patterns[LINE_KIND_COUNT] = {
    [LINE_GPU] = "^GPU" BLANK "+" NUMBER ":(.+)\\(UUID:" BLANK "*([^) ]+)" BLANK "*\\)",
    [LINE_BROKEN_GPU] = "^GPU" BLANK "+[0-9]{1,3}(:|$)",
    [LINE_DEVICE] = "^MIG" BLANK ".*Device",
    [LINE_PROFILE] =
        "^\\|" BLANK "*" NUMBER BLANK "+MIG" BLANK "+([^[:space:]]+)" BLANK "+" NUMBER BLANK
        "+[0-9]+/" NUMBER BLANK "+[0-9.,]+" BLANK "+[A-Za-z]+" BLANK "+" NUMBER,
    [LINE_PLACEMENTS] = "^GPU" BLANK "+" NUMBER BLANK "+Profile" BLANK "+ID" BLANK "+" NUMBER BLANK
                        "+Placements?" BLANK "*:" BLANK "*\\{([0-9, ]+)\\}:" NUMBER,
    [LINE_BARE_ROW] = "^" NUMBER ",([^,]+)," BLANK "*(GPU-[-0-9a-f]+)$",
    [LINE_COMPLAINT] = "^(Unable to (determine|detect)|Failed to initialize|NVIDIA-SMI has failed|"
                       "No devices were found)|\\[(GPU is lost|Unknown Error)\\]",
    [LINE_OTHER_ROW] = "^" NUMBER ",",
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
    int line;
    int stray_row; /* The first line that is a row, but could be read only under a header. */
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

static bool is_uuid(const char *text)
{
    const char *shape = "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (; *shape != '\0'; shape++, text++)
        if (*shape == 'x' ? !isxdigit((unsigned char)*text)
                          : toupper((unsigned char)*text) != *shape)
            return false;
    return *text == '\0';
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
    if (!is_uuid(uuid)) {
        error_set(parser->error, STATUS_BAD_REQUEST,
                  "'%.64s' is not a GPU's whole UUID, which is GPU- and 32 digits in five groups; "
                  "was it cut short?",
                  uuid);
        return NULL;
    }
    if (product[0] == '\0') {
        error_set(parser->error, STATUS_BAD_REQUEST, "GPU %d has no name", index);
        return NULL;
    }

    struct smi_gpu *gpu = &listing->gpus[listing->count++];
    *gpu = (struct smi_gpu){.index = index};
    TEXT_COPY(gpu->product, product);
    snprintf(gpu->uuid, sizeof gpu->uuid, "GPU-%s", uuid + strlen("GPU-"));
    text_lower(gpu->uuid + strlen("GPU-"));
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
    bool maybe_csv = kind == LINE_KIND_COUNT || kind == LINE_BARE_ROW || kind == LINE_OTHER_ROW;
    buffer_format(&parser->rest, "%s\n", maybe_csv ? line : "");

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
    case LINE_COMPLAINT:
        if (listing->complaint_count++ == 0)
            TEXT_COPY(listing->first_complaint, line);
        return true;
    case LINE_OTHER_ROW:
        if (parser->stray_row == 0)
            parser->stray_row = parser->line;
        return true;
    default:
        return true;
    }
}

static bool read_lines(struct parser *parser, const char *text)
{
    const size_t line_limit = 4096;
    char *copy = text_duplicate(text);
    bool valid = true;
    for (char *rest = copy; rest != NULL && valid;) {
        char *line = text_trim(strsep(&rest, "\n"));
        parser->line++;
        valid = strlen(line) <= line_limit
                    ? read_line(parser, line)
                    : FAIL_INPUT(parser->error, "it is too long to be nvidia-smi's");
    }
    free(copy);
    return valid || FAIL_AT(parser->error, "line %d", parser->line);
}

static bool read_row(struct parser *parser, const struct csv *csv)
{
    double index = 0;
    if (!csv_number(csv, "index", &index, parser->error))
        return false;
    if (index < 0 || index > UINT16_MAX || index != (int)index)
        return FAIL_INPUT(parser->error, "the index is not a whole number");

    struct smi_gpu *gpu =
        add_gpu(parser, (int)index, csv_text(csv, "name|gpu_name"), csv_text(csv, "uuid|gpu_uuid"));
    if (gpu == NULL)
        return false;

    const char *mode = csv_text(csv, "mig.mode.current");
    if (text_equal_loosely(mode, "Enabled"))
        gpu->mode = MIG_ON;
    else if (text_equal_loosely(mode, "Disabled") || text_equal_loosely(mode, "[N/A]"))
        gpu->mode = MIG_OFF;
    return true;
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
    } else if (parser->stray_row != 0 && parser->listing->count > 0) {
        valid = FAIL_INPUT(parser->error,
                           "line %d is not an index, a name and a UUID; was it cut short?",
                           parser->stray_row);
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

static bool check_not_empty(const struct smi_listing *listing, struct error *error)
{
    if (listing->count > 0)
        return true;
    if (listing->complaint_count > 0)
        return FAIL_INPUT(error, "it lists no GPU, since nvidia-smi failed: %s",
                          listing->first_complaint);
    return FAIL_INPUT(error, "it lists no GPU with an index, a name and a UUID. Give the output of "
                             "'nvidia-smi -L', or of '" SMI_QUERY "'");
}

bool smi_parse(const char *text, struct smi_listing *listing, struct error *error)
{
    struct parser parser = {.listing = listing, .error = error};
    listing->count = 0;
    listing->complaint_count = 0;
    for (int i = 0; i < LINE_KIND_COUNT; i++) {
        int result = regcomp(&parser.expressions[i], patterns[i], REG_EXTENDED | REG_ICASE);
        if (result == REG_ESPACE)
            out_of_memory();
        INVARIANT(result == 0);
    }

    bool valid = read_lines(&parser, text) && read_query(&parser) &&
                 check_not_empty(listing, error) && attach_tables(&parser);

    for (int i = 0; i < LINE_KIND_COUNT; i++)
        regfree(&parser.expressions[i]);
    VECTOR_FREE(&parser.tables);
    buffer_free(&parser.rest);
    return valid;
}
