/* The greedy allocator against its specification, and `migbook plan`. */
#include "base/random.h"
#include "placement/greedy.h"
#include "scene.h"
#include "support/programs.h"

enum {
    COUNT = 12,
    OFFER_COUNT = 5,
};

static bool is_larger(struct measure a, struct measure b)
{
    return a.slices > b.slices || (a.slices == b.slices && a.memory_gb > b.memory_gb);
}

static int take_largest(const struct workload *workloads, bool *taken)
{
    int largest = -1;
    for (int i = 0; i < COUNT; i++)
        if (!taken[i] && (largest < 0 || is_larger(workloads[i].needs, workloads[largest].needs)))
            largest = i;
    taken[largest] = true;
    return largest;
}

static int take_smallest_with_room(const struct measure *offers, struct measure needs,
                                   struct measure *left)
{
    int best = GREEDY_REJECTED;
    for (int i = 0; i < OFFER_COUNT; i++)
        if (needs.slices <= offers[i].slices && offers[i].slices <= left->slices &&
            needs.memory_gb <= offers[i].memory_gb && offers[i].memory_gb <= left->memory_gb &&
            (best == GREEDY_REJECTED || is_larger(offers[best], offers[i])))
            best = i;

    if (best != GREEDY_REJECTED) {
        left->slices -= offers[best].slices;
        left->memory_gb -= offers[best].memory_gb;
    }
    return best;
}

static struct measure draw_measure(int most, uint64_t *random)
{
    int slices = random_below(random, most + 1);
    return (struct measure){slices, 2.5 * random_below(random, most + 1)};
}

TEST(each_workload_from_the_largest_gets_the_smallest_profile_with_room)
{
    static const char names[COUNT + 1] = "abcdefghijkl";
    uint64_t random = test_seed();
    for (int round = case_count(5000); round > 0; round--) {
        struct workload given[COUNT];
        struct workload planned[COUNT];
        struct measure offers[OFFER_COUNT];
        for (int i = 0; i < COUNT; i++)
            given[i] = planned[i] = (struct workload){&names[i], .needs = draw_measure(3, &random)};
        for (int i = 0; i < OFFER_COUNT; i++)
            offers[i] = draw_measure(4, &random);

        struct measure left = draw_measure(30, &random);
        greedy_plan(planned, COUNT, offers, OFFER_COUNT, left);

        bool taken[COUNT] = {false};
        for (int i = 0; i < COUNT; i++) {
            const struct workload *next = &given[take_largest(given, taken)];
            REQUIRE(planned[i].name == next->name, "workload %d is out of order", i);
            REQUIRE(planned[i].offer == take_smallest_with_room(offers, next->needs, &left),
                    "workload %d has another profile", i);
        }
    }
}

static struct outcome plan(const char *totals, const char *workloads)
{
    write_file("problem.json",
               test_format("{\"gpu_config\": {%s}, \"workloads\": [%s], \"mig_profiles\": ["
                           "{\"name\": \"big\", \"compute_slices\": 3, \"memory_gb\": 0.2},"
                           "{\"name\": \"small\", \"compute_slices\": 1, \"memory_gb\": 0.1}]}",
                           totals, workloads));
    return shell("migbook plan problem.json --json");
}

#define TOTALS "\"total_compute_slices\": 7, \"total_memory_gb\": 0.3"
#define WORKLOAD(name, slices) \
    "{\"name\": \"" name "\", \"min_compute_slices\": " slices ", \"min_memory_gb\": 0.1}"

TEST(plan_lists_both_outcomes_in_processing_order_and_rounds_to_two_decimals)
{
    struct outcome outcome =
        plan(TOTALS, WORKLOAD("first", "1") "," WORKLOAD("second", "1") "," WORKLOAD(
                         "wide", "2") "," WORKLOAD("huge", "4"));
    ck_assert_str_eq(
        printed(parsed(outcome.output)),
        "{\"allocations\":["
        "{\"workload\":\"wide\",\"profile\":\"big\",\"compute_slices\":3,\"memory_gb\":0.2},"
        "{\"workload\":\"first\",\"profile\":\"small\",\"compute_slices\":1,\"memory_gb\":0.1}],"
        "\"total_compute_used\":4,\"total_memory_used\":0.3,\"compute_utilization\":57.14,"
        "\"memory_utilization\":100,\"workloads_served\":2,"
        "\"workloads_rejected\":[\"huge\",\"second\"]}");
    ASSERT_CONTAINS(shell_ok("migbook plan problem.json"), "2 of 4 served");
}

TEST(in_a_plan_a_total_of_zero_gives_zero_percent_and_keys_may_have_spaces)
{
    cJSON *result = parsed(
        plan("\"total compute slices\": 0, \"Total memory GB\": 0", WORKLOAD("only", "1")).output);
    ck_assert_double_eq(number_at(result, "compute_utilization"), 0);
    ck_assert_str_eq(text_at(result, "workloads_rejected.0"), "only");
}

TEST(a_bad_plan_names_the_workload_and_the_field)
{
    struct outcome outcome = plan(TOTALS, WORKLOAD("good", "1") "," WORKLOAD("odd", "-1"));
    ck_assert_int_eq(outcome.status, 2);
    REFUSED(parsed(outcome.output), "bad_request");
    ASSERT_CONTAINS(outcome.errors, "'odd'");
    ASSERT_CONTAINS(outcome.errors, "min_compute_slices");
    ASSERT_CONTAINS(plan("\"total_compute_slices\": 7", "").errors, "total_memory_gb");
}
