/* Random operations of every kind, with restarts, each judged by a naive model. It runs in
 * episodes on new ledgers, so that a failure is repeated quickly with the episode's own seed. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "world.h"

/* Nothing here loses power, and a sync for each step would take most of the time. */
int fsync(int fd)
{
    (void)fd;
    return 0;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

int world_draw(struct world *world, int bound)
{
    return random_below(&world->random, bound);
}

struct deed world_send(struct world *world, const char *user, const char *format, ...)
{
    struct deed deed = {0};
    FORMAT_ARGUMENTS(deed.line, format);
    deed.reply = lab_answer(&world->lab, user, deed.line);
    deed.must_change_nothing = !json_flag(deed.reply, "ok") || strstr(deed.line, "dry_run") != NULL;
    tally_add(world->seen, "steps", 1);

    const char *code = json_text(json_get(deed.reply, "error"), "code");
    REQUIRE(!text_equal(code, "storage"), "%s: %s", deed.line, printed(deed.reply));
    return deed;
}

static void take_a_step(struct world *world)
{
    static const struct {
        simulated_step *take;
        int per_thousand;
    } steps[] = {
        {step_reserve, 120},
        {step_reserve_plainly, 150},
        {step_wait_in_line, 90},
        {step_allocate, 20},
        {step_share, 15},
        {step_release, 95},
        {step_amend, 70},
        {step_extend, 45},
        {step_renew, 25},
        {step_look, 15},
        {step_pass_time, 180},
        {step_restart, 2},
        {step_add_gpu, 8},
        {step_retire_gpu, 5},
        {step_swap_indexes, 3},
        {step_take_out, 12},
        {step_resume, 70},
        {step_maintain, 18},
        {step_cancel_maintenance, 15},
        {step_report_obstacle, 10},
        {step_set_quota, 28},
        {step_administer, 4},
    };

    int index = 0;
    for (int left = world_draw(world, 1000); left >= steps[index].per_thousand; index++)
        left -= steps[index].per_thousand;
    steps[index].take(world);
}

static void begin_episode(struct world *world)
{
    static const char *const members[] = {"ada,bob", "cy,dee", "eve,fay"};
    for (int tenant = 1; tenant <= TENANTS; tenant++) {
        LAB_DO(&world->lab, "tenant.add name=group%d users=%s", tenant, members[tenant - 1]);
        int64_t *limits = world->limits[tenant];
        limits[LIMIT_SLICES] = limits[LIMIT_MONTHLY] = FOREVER;
        limits[LIMIT_DURATION] = 7 * DAY;
        limits[LIMIT_AHEAD] = 90 * DAY;
        limits[LIMIT_RESERVATIONS] = 100;
    }

    VECTOR_PUSH(&world->lease_ends, FOREVER);
    while (world->card_count < 3)
        step_add_gpu(world);
}

static void end_episode(struct world *world)
{
    struct deed deed =
        world_send(world, NULL, "clock.set now=%lld", (long long)world->now + 40 * DAY);
    world_judge(world, &deed);
    lab_check(&world->lab);

    int64_t allocated = 0;
    FOR_EACH (usage, &world->past)
        allocated += usage->slices * window_length(usage->window);
    REQUIRE(world->live.count == 0, "something never ended");
    REQUIRE(allocated == integer_at(LAB_DO(&world->lab, "utilization from=0 to=now"), "allocated"),
            "the usage does not add up to %lld", (long long)allocated);
}

static void run_episode(uint64_t seed, struct tally *seen)
{
    struct world world = {lab_open("ledger.db", NULL), .random = seed, .now = EPOCH, .seen = seen};
    begin_episode(&world);
    for (int step = 0; step < STEPS_PER_EPISODE; step++) {
        take_a_step(&world);
        test_forget();
    }
    end_episode(&world);

    world_forget(&world);
    lab_close(&world.lab);
    unlink("ledger.db");
}

TEST(the_ledger_agrees_with_a_naive_model)
{
    static const char *const expected[] = {
        "made way",    "moved by an outage", "moved up the line",
        "displaced",   "a hint worked",      "expired",
        "released",    "lease_lost",         "gpu_down",
        "maintenance", "max_slices",         "max_duration",
        "max_ahead",   "max_reservations",   "monthly_slice_hours",
    };

    struct tally seen = {0};
    for (uint64_t seed = test_seed(); tally_get(&seen, "steps") < test_setting("STEPS", 20000);
         seed++) {
        printf("episode with MIGBOOK_TEST_SEED=%llu\n", (unsigned long long)seed);
        fflush(stdout);
        run_episode(seed, &seen);
    }

    FOR_EACH (entry, &seen.entries)
        printf("%12lld %s\n", (long long)entry->sum, entry->name);
    for (int i = 0; i < LENGTH(expected); i++)
        ck_assert_msg(tally_get(&seen, expected[i]) > 0, "never seen: %s", expected[i]);
    tally_free(&seen);
}
