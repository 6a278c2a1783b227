/* The policies that `replay` compares with, each against its definition on an A100. */
#include <limits.h>
#include <string.h>

#include "scene.h"

static int free_starts(const struct profile *profile, uint32_t used)
{
    int count = 0;
    for (int slot = 0; slot < SLOT_LIMIT; slot++)
        count += profile_starts_at(profile, slot) && (profile_footprint(profile, slot) & used) == 0;
    return count;
}

static const char *const plain_profiles[] = {"1g.5gb",  "1g.10gb", "2g.10gb",
                                             "3g.20gb", "4g.20gb", "7g.40gb"};

static int options_left(uint32_t used)
{
    int options = 0;
    for (int i = 0; i < LENGTH(plain_profiles); i++)
        options += free_starts(a100(plain_profiles[i]), used);
    return options;
}

static int fragmentation(uint32_t used)
{
    int sum = 0;
    for (int i = 0; i < LENGTH(plain_profiles); i++) {
        const struct profile *profile = a100(plain_profiles[i]);
        if (profile->size <= 8 - bit_count(used))
            sum += profile->size * (free_starts(profile, 0) - free_starts(profile, used));
    }
    return sum;
}

/* Less is better. Each criterion is worth more than all that follow it. */
static int score(enum policy policy, int gpu, int slot, uint32_t before, uint32_t after)
{
    static const char corners_first[] = {6, 4, 5, 0, 1, 2, 3};
    switch (policy) {
    case POLICY_BEST_FIT:
        return -10000 * bit_count(before) + 100 * gpu +
               (int)((const char *)memchr(corners_first, slot, 7) - corners_first);
    case POLICY_DRIVER_ORDER:
        return 10000 * gpu - 100 * options_left(after) + slot;
    case POLICY_LEAST_FRAGMENTATION:
        return 10000 * (fragmentation(after) - fragmentation(before)) + 100 * gpu + slot;
    default:
        return 100 * gpu + slot;
    }
}

static struct hold choose(const struct scene *scene, enum policy policy, struct hold wish)
{
    int least = INT_MAX;
    for (int gpu = 0; gpu < scene->calendar.gpus.count; gpu++) {
        uint32_t used = 0;
        FOR_EACH (hold, &scene->holds)
            if (hold->gpu == gpu && window_overlaps(hold->window, wish.window))
                used |= profile_footprint(hold->profile, hold->slot);

        for (int slot = 0; slot < SLOT_LIMIT; slot++) {
            uint32_t slots = profile_footprint(wish.profile, slot);
            if (!profile_starts_at(wish.profile, slot) || (slots & used) != 0 ||
                score(policy, gpu, slot, used, used | slots) >= least)
                continue;
            least = score(policy, gpu, slot, used, used | slots);
            wish.gpu = gpu;
            wish.slot = slot;
        }
    }
    return wish;
}

static void fill_and_compare(enum policy policy, uint64_t *random)
{
    struct scene scene;
    scene_open(&scene, model_of_kind(EIGHT_SLOTS), "aaaaaabbbbbb");
    for (int i = 0; i < 120; i++) {
        struct hold wish = {.window = draw_window(random), .pins = NO_PINS, .gpu = ANYWHERE};
        do
            wish.profile = draw_profile(model_of_kind(EIGHT_SLOTS), random);
        while (wish.profile->scarce);

        struct hold expected = choose(&scene, policy, wish);
        bool placed = place(&scene.calendar, policy, &wish, 1, &(struct budget){0}, NULL);
        REQUIRE(wish.gpu == expected.gpu && (!placed || wish.slot == expected.slot),
                "%s put a %s at %d of GPU %d, not at %d of %d", policy_names[policy],
                wish.profile->name, wish.slot, wish.gpu, expected.slot, expected.gpu);
        if (placed)
            scene_add(&scene, wish);
    }
    scene_close(&scene);
}

TEST_EACH(a_rival_chooses_as_it_is_defined, POLICY_COUNT - POLICY_FIRST_FIT)
{
    uint64_t random = test_seed();
    for (int i = case_count(40); i > 0; i--)
        fill_and_compare(POLICY_FIRST_FIT + _i, &random);
}

TEST(the_driver_order_fills_an_empty_a100_from_the_awkward_corner)
{
    struct scene scene;
    scene_open(&scene, model_of_kind(EIGHT_SLOTS), "a");
    for (const char *slot = "6450123"; *slot != '\0'; slot++) {
        struct hold wish = {.profile = a100("1g.5gb"), .window = ticks(0, 1), .pins = NO_PINS};
        ck_assert(place(&scene.calendar, POLICY_DRIVER_ORDER, &wish, 1, &(struct budget){0}, NULL));
        ck_assert_int_eq(wish.slot, *slot - '0');
        scene_add(&scene, wish);
    }
    scene_close(&scene);
}
