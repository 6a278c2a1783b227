/* Each container against a plain array. */
#include "base/random.h"
#include "base/sorted.h"
#include "base/tally.h"
#include "base/text.h"
#include "base/timeline.h"
#include "support/test.h"

enum {
    SIZE = 64,
    STEPS = 20000,
};

static struct window random_window(uint64_t *random)
{
    int start = random_below(random, SIZE);
    return (struct window){start, start + 1 + random_below(random, SIZE - start)};
}

static void check_queries(const struct timeline *timeline, const int64_t *values,
                          struct window window)
{
    int64_t bits = 0;
    int64_t peak = 0;
    int64_t area = 0;
    for (int64_t time = window.start; time < window.end; time++) {
        bits |= values[time];
        peak = MAXIMUM(peak, values[time]);
        area += values[time];
    }
    REQUIRE(timeline_at(timeline, window.start)->value == values[window.start], "a value differs");
    REQUIRE(timeline_union(timeline, window) == bits, "the union differs");
    REQUIRE(timeline_peak(timeline, window) == peak, "the peak differs");
    REQUIRE(timeline_area(timeline, window) == area, "the area differs");
}

static void check_merged(const struct timeline *timeline)
{
    for (int i = 1; i < timeline->count - 1; i++)
        REQUIRE(timeline->items[i].value != timeline->items[i - 1].value, "equal neighbours");
}

TEST(a_timeline_is_an_array_of_seconds)
{
    uint64_t random = test_seed();
    int64_t values[SIZE] = {0};
    struct timeline timeline;
    timeline_open(&timeline);

    for (int step = 0; step < STEPS; step++) {
        struct window window = random_window(&random);
        int64_t amount = random_below(&random, 5) - 2;
        bool masks = random_below(&random, 4) == 0;
        if (masks)
            timeline_mask(&timeline, window, 1, amount & 6);
        else
            timeline_add(&timeline, window, amount);
        for (int64_t time = window.start; time < window.end; time++)
            values[time] = masks ? (values[time] & 1) | (amount & 6) : values[time] + amount;

        check_queries(&timeline, values, random_window(&random));
        check_merged(&timeline);
    }
    timeline_close(&timeline);
}

static int by_address(const void *a, const void *b)
{
    return COMPARE((const bool *)a, (const bool *)b);
}

TEST(a_sorted_list_holds_what_was_put_in_and_in_order)
{
    uint64_t random = test_seed();
    bool present[SIZE] = {0};
    struct sorted list = {0};
    for (int step = 0; step < STEPS; step++) {
        bool *item = &present[random_below(&random, SIZE)];
        *item = !*item;
        if (*item)
            sorted_insert(&list, item, by_address);
        else
            REQUIRE(sorted_remove(&list, item, by_address) == item, "another was removed");

        int count = 0;
        for (int i = 0; i < SIZE; i++)
            REQUIRE(!present[i] || list.items[count++] == &present[i], "%d is out of place", i);
        REQUIRE(count == list.count, "the count differs");
    }
    VECTOR_FREE(&list);
}

TEST(a_tally_sums_by_name_and_sorts_numbers_by_value)
{
    uint64_t random = test_seed();
    int64_t sums[SIZE] = {0};
    struct tally tally = {0};
    for (int step = 0; step < STEPS; step++) {
        int gpu = random_below(&random, SIZE);
        sums[gpu] += step;
        tally_add(&tally, phrase_format("sim:%d", gpu).text, step);
    }

    tally_sort_by_name(&tally);
    for (int gpu = 0; gpu < SIZE; gpu++) {
        ck_assert_int_eq(tally_find(&tally, phrase_format("sim:%d", gpu).text), gpu);
        ck_assert_int_eq(tally.entries.items[gpu].sum, sums[gpu]);
    }
    tally_sort_largest_first(&tally);
    for (int i = 1; i < SIZE; i++)
        ck_assert_int_ge(tally.entries.items[i - 1].sum, tally.entries.items[i].sum);
    ck_assert_int_eq(tally_get(&tally, "sim:7"), sums[7]);
    ck_assert_int_eq(tally_find(&tally, "sim"), -1);
    tally_free(&tally);
}
