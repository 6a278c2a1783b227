/* The built-in tables, and the layouts that follow from them. */
#include "base/memory.h"
#include "mig/builtin.h"
#include "support/test.h"

static const struct model *model_named(const char *name)
{
    static struct model model;
    struct error error;
    REQUIRE(builtin_model(name, &model, &error), "%s", error.message);
    return &model;
}

struct census {
    VECTOR(const struct profile *) profiles;
    int states;
    int full;
};

static bool is_full(const struct census *census, uint32_t taken)
{
    FOR_EACH (profile, &census->profiles)
        if (profile_room(*profile, taken) > 0)
            return false;
    return true;
}

/* Visits every way to add instances from `slot` on, and returns the most slices that they add. */
static int enumerate(struct census *census, int slot, uint32_t taken)
{
    if (slot >= SLOT_LIMIT) {
        census->states++;
        census->full += is_full(census, taken);
        return 0;
    }

    int most = enumerate(census, slot + 1, taken);
    FOR_EACH (each, &census->profiles) {
        const struct profile *profile = *each;
        if ((profile_free_starts(profile, taken) >> slot & 1) == 0)
            continue;
        int slices = profile->slices + enumerate(census, slot + profile->size,
                                                 taken | profile_footprint(profile, slot));
        most = MAXIMUM(most, slices);
    }
    return most;
}

static struct census census_of(const struct model *model, const char *left_out)
{
    struct census census = {0};
    for (int i = 0; i < model->profile_count; i++)
        if (!profile_is_special(&model->profiles[i]) &&
            !text_equal(model->profiles[i].name, left_out))
            VECTOR_PUSH(&census.profiles, &model->profiles[i]);
    return census;
}

/* These are the layouts of NVIDIA's guide, where each placement has one profile. */
TEST(an_a100_has_298_states_and_19_full_layouts)
{
    struct census census = census_of(model_named("A100-40GB"), "1g.10gb");
    enumerate(&census, 0, 0);
    ck_assert_int_eq(census.states, 298);
    ck_assert_int_eq(census.full, 19);
    VECTOR_FREE(&census.profiles);
}

TEST(with_the_two_slot_1g_it_has_723_and_78)
{
    struct census census = census_of(model_named("A100-40GB"), NULL);
    enumerate(&census, 0, 0);
    ck_assert_int_eq(census.states, 723);
    ck_assert_int_eq(census.full, 78);
    VECTOR_FREE(&census.profiles);
}

TEST(the_slices_within_reach_are_what_enumeration_finds)
{
    for (int i = 0; builtin_model_name(i) != NULL; i++) {
        const struct model *model = model_named(builtin_model_name(i));
        struct census census = census_of(model, NULL);
        for (uint32_t taken = 0; taken < 1U << model->slots; taken++)
            REQUIRE(model_reachable_slices(model, taken) == enumerate(&census, 0, taken),
                    "%s around %#x", model->name, taken);
        ck_assert(model->nests);
        VECTOR_FREE(&census.profiles);
    }
}

/* A line for each profile: name, ID, SMs, slots and starts. */
static const char *table_of(const char *name)
{
    const struct model *model = model_named(name);
    const char *text = "";
    for (const struct profile *profile = model->profiles;
         profile < model->profiles + model->profile_count; profile++)
        text = test_format("%s%s %d %d %d: %s\n", text, profile->name, profile->smi_id,
                           profile->sm_count, profile->size, profile_starts_text(profile).text);
    return text;
}

TEST(the_tables_are_the_drivers)
{
    ck_assert_str_eq(table_of("a100-40gb"), "1g.5gb 19 14 1: 0, 1, 2, 3, 4, 5, 6\n"
                                            "1g.5gb+me 20 14 1: 0, 1, 2, 3, 4, 5, 6\n"
                                            "1g.10gb 15 14 2: 0, 2, 4, 6\n"
                                            "2g.10gb 14 28 2: 0, 2, 4\n"
                                            "3g.20gb 9 42 4: 0, 4\n"
                                            "4g.20gb 5 56 4: 0\n"
                                            "7g.40gb 0 98 8: 0\n");
    ck_assert_str_eq(table_of("A30-24GB"), "1g.6gb 14 14 1: 0, 1, 2, 3\n"
                                           "1g.6gb+me 21 14 1: 0, 1, 2, 3\n"
                                           "2g.12gb 5 28 2: 0, 2\n"
                                           "2g.12gb+me 6 28 2: 0, 2\n"
                                           "4g.24gb 0 56 4: 0\n");
    ASSERT_CONTAINS(table_of("A100-80GB"), "1g.10gb 19 14 1:");
    ASSERT_CONTAINS(table_of("H100-80GB"), "1g.20gb 15 26 2:");
}

TEST(a_3g_at_slot_0_locks_out_the_4g)
{
    const struct model *model = model_named("A100-40GB");
    const struct profile *three = model_profile(model, "3g.20gb");
    const struct profile *four = model_profile(model, "4G.20GB");
    ck_assert_int_eq(profile_room(four, profile_footprint(three, 0)), 0);
    ck_assert_int_eq(profile_room(four, profile_footprint(three, 4)), 1);
    ck_assert_int_eq(model_reachable_slices(model, profile_footprint(three, 0)), 3);
    ck_assert_uint_eq(three->locking_starts, 1U << 0);
}

TEST(a_block_that_nothing_can_replace_weighs_more)
{
    const struct model *model = model_named("A100-40GB");
    for (const struct block *block = model->blocks; block < model->blocks + model->block_count;
         block++) {
        double expected = 1;
        if (block->slots == 0xff)
            expected = 2;
        else if (block->slots == 0x0f)
            expected = 1 + 4.0 / 7;
        ck_assert_double_eq_tol(block->weight, expected, 1e-9);
        ck_assert(block->corner == (block->slots == 0xc0));
    }
}

TEST(a_gpu_has_one_instance_with_the_media_engines)
{
    const struct model *model = model_named("A30-24GB");
    uint32_t taken = profile_footprint(model_profile(model, "1g.6gb+me"), 0);
    ck_assert_int_eq(profile_room(model_profile(model, "1g.6gb+me"), 0), 1);
    ck_assert_int_eq(profile_room(model_profile(model, "2g.12gb+me"), taken), 0);
    ck_assert_int_eq(profile_room(model_profile(model, "1g.6gb"), taken), 3);
}

static bool splits(const char *profile, struct split split)
{
    struct error error;
    return split_check(&split, model_profile(model_named("A100-40GB"), profile), &error);
}

TEST(compute_instances_are_those_that_the_hardware_offers)
{
    ck_assert(splits("4g.20gb", (struct split){2, {2, 2}}));
    ck_assert(splits("7g.40gb", (struct split){2, {4, 3}}));
    ck_assert(!splits("4g.20gb", (struct split){1, {3}}));
    ck_assert(!splits("7g.40gb", (struct split){1, {5}}));
    ck_assert(!splits("3g.20gb", (struct split){2, {2, 2}}));
}

TEST(a_product_is_known_under_old_and_new_drivers)
{
    ck_assert_str_eq(builtin_model_of_product("A100-SXM4-40GB"), "A100-40GB");
    ck_assert_str_eq(builtin_model_of_product("NVIDIA A100 80GB PCIe"), "A100-80GB");
    ck_assert_ptr_null(builtin_model_of_product("NVIDIA RTX A3000"));
    ck_assert_str_eq(model_name_of_product("NVIDIA RTX PRO 6000").text, "RTX-PRO-6000");

    struct model whole;
    builtin_whole_model("NVIDIA A30", 0, &whole);
    ck_assert(whole.slots == 1 && whole.slices == 4 && whole.memory_gb == 24);
}

TEST(a_table_that_no_gpu_could_have_is_refused)
{
    static const struct profile wrong[] = {
        {"1g.1gb", .slices = 1, .max_instances = 1, .size = 1, .starts = 0},
        {"1g.1gb", .slices = 0, .max_instances = 1, .size = 1, .starts = 1},
        {"1g.1gb", .slices = 1, .max_instances = 1, .size = 2, .starts = 1U << (SLOT_LIMIT - 1)},
    };
    struct error error;
    for (int i = 0; i < LENGTH(wrong); i++) {
        struct model model = {.profile_count = 1, .profiles = {wrong[i]}};
        ck_assert(!model_finish(&model, &error));
        ASSERT_CONTAINS(error.message, "profile 1g.1gb");
    }
}
