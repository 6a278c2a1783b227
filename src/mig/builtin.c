#include "mig/builtin.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/memory.h"

enum {
    SHAPE_LIMIT = 7
};

/* What the cards of one family have in common. They differ in memory and in SMs. */
struct shape {
    const char *suffix;
    int slices;
    int smi_id;
    int max_instances;
    int size;
    const char *starts;
};

static const struct shape seven_slices[SHAPE_LIMIT] = {
    {"", 1, 19, 7, 1, "0123456"}, {"+me", 1, 20, 1, 1, "0123456"}, {"", 1, 15, 4, 2, "0246"},
    {"", 2, 14, 3, 2, "024"},     {"", 3, 9, 2, 4, "04"},          {"", 4, 5, 1, 4, "0"},
    {"", 7, 0, 1, 8, "0"},
};

static const struct shape four_slices[SHAPE_LIMIT] = {
    {"", 1, 14, 4, 1, "0123"}, {"+me", 1, 21, 1, 1, "0123"}, {"", 2, 5, 2, 2, "02"},
    {"+me", 2, 6, 1, 2, "02"}, {"", 4, 0, 1, 4, "0"},
};

static const struct card {
    const char *name;
    const struct shape *shapes;
    int memory_gb[SHAPE_LIMIT];
    int sm_count[SHAPE_LIMIT];
} cards[] = {
    {"A100-40GB", seven_slices, {5, 5, 10, 10, 20, 20, 40}, {14, 14, 14, 28, 42, 56, 98}},
    {"A100-80GB", seven_slices, {10, 10, 20, 20, 40, 40, 80}, {14, 14, 14, 28, 42, 56, 98}},
    {"A30-24GB", four_slices, {6, 6, 12, 12, 24}, {14, 14, 28, 28, 56}},
    {"H100-80GB", seven_slices, {10, 10, 20, 20, 40, 40, 80}, {16, 16, 26, 32, 60, 64, 132}},
    {"H100-80GB-PCIe", seven_slices, {10, 10, 20, 20, 40, 40, 80}, {14, 14, 14, 30, 46, 62, 114}},
    {"H100-94GB", seven_slices, {12, 12, 24, 24, 47, 47, 94}, {16, 16, 26, 32, 60, 64, 132}},
    {"GH200-96GB", seven_slices, {12, 12, 24, 24, 48, 48, 96}, {16, 16, 26, 32, 60, 64, 132}},
    {"H200-141GB", seven_slices, {18, 18, 35, 35, 71, 71, 141}, {16, 16, 26, 32, 60, 64, 132}},
};

static const struct {
    const char *product;
    const char *model;
} products[] = {
    {"A100-SXM4-40GB", "A100-40GB"},
    {"A100-PG509-200", "A100-40GB"},
    {"A100-PCIE-40GB", "A100-40GB"},
    {"A800 40GB Active", "A100-40GB"},
    {"A800-SXM4-40GB", "A100-40GB"},
    {"A100-SXM4-80GB", "A100-80GB"},
    {"A100 80GB PCIe", "A100-80GB"},
    {"A800-SXM4-80GB", "A100-80GB"},
    {"A800 80GB PCIe", "A100-80GB"},
    {"A800 80GB PCIe LC", "A100-80GB"},
    {"A30", "A30-24GB"},
    {"H100 80GB HBM3", "H100-80GB"},
    {"H100 PCIe", "H100-80GB-PCIe"},
    {"H100 NVL", "H100-94GB"},
    {"GH200 120GB", "GH200-96GB"},
    {"GH200 480GB", "GH200-96GB"},
    {"H200", "H200-141GB"},
    {"H200 NVL", "H200-141GB"},
};

static struct profile card_profile(const struct card *card, int index)
{
    const struct shape *shape = &card->shapes[index];
    struct profile profile = {
        .smi_id = shape->smi_id,
        .slices = shape->slices,
        .memory_gb = card->memory_gb[index],
        .sm_count = card->sm_count[index],
        .max_instances = shape->max_instances,
        .size = shape->size,
    };
    snprintf(profile.name, sizeof profile.name, "%dg.%dgb%s", profile.slices, profile.memory_gb,
             shape->suffix);
    for (const char *start = shape->starts; *start != '\0'; start++)
        profile.starts |= 1U << (*start - '0');
    return profile;
}

static bool fail_unknown_model(const char *name, struct error *error)
{
    struct buffer names = {0};
    for (int i = 0; i < LENGTH(cards); i++)
        buffer_join(&names, ", ", cards[i].name);
    error_set(error, STATUS_BAD_REQUEST, "unknown model '%.64s'; the built-in ones are %s", name,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

bool builtin_model(const char *name, struct model *model, struct error *error)
{
    for (const struct card *card = cards; card < cards + LENGTH(cards); card++) {
        if (strcasecmp(card->name, name) != 0)
            continue;

        *model = (struct model){0};
        TEXT_COPY(model->name, card->name);
        for (int i = 0; i < SHAPE_LIMIT && card->shapes[i].slices > 0; i++)
            model->profiles[model->profile_count++] = card_profile(card, i);
        return model_finish(model, error);
    }
    return fail_unknown_model(name, error);
}

const char *builtin_model_name(int index)
{
    return index < LENGTH(cards) ? cards[index].name : NULL;
}

/* Old drivers leave the maker out. */
static const char *without_maker(const char *product)
{
    static const char maker[] = "NVIDIA ";
    return strncasecmp(product, maker, strlen(maker)) == 0 ? product + strlen(maker) : product;
}

const char *builtin_model_of_product(const char *product)
{
    for (int i = 0; i < LENGTH(products); i++)
        if (text_equal_loosely(products[i].product, without_maker(product)))
            return products[i].model;
    return NULL;
}

struct phrase model_name_of_product(const char *product)
{
    const char *known = builtin_model_of_product(product);
    struct phrase name = phrase_format("%.80s", text_or(known, without_maker(product)));
    for (char *character = name.text; *character != '\0'; character++)
        if (!isalnum((unsigned char)*character))
            *character = '-';
    return name;
}

void builtin_whole_model(const char *product, int memory_gb, struct model *model)
{
    struct profile whole = {
        .name = WHOLE_PROFILE,
        .slices = 1,
        .memory_gb = memory_gb,
        .max_instances = 1,
        .size = 1,
        .starts = 1,
    };

    /* A card that could be cut counts for as many slices as it would have. */
    struct error error;
    const char *known = builtin_model_of_product(product);
    if (known != NULL && builtin_model(known, model, &error)) {
        whole.slices = model->slices;
        whole.memory_gb = model->memory_gb;
        whole.sm_count = model->profiles[model->profile_count - 1].sm_count;
    }

    *model = (struct model){.profile_count = 1, .profiles = {whole}};
    snprintf(model->name, sizeof model->name, "%s-whole", model_name_of_product(product).text);
    bool valid = model_finish(model, &error);
    INVARIANT(valid);
}
