/* kill -9, and coming back from a backup. MIGBOOK_TEST_KILLS is the number of rounds. */
#include <unistd.h>

#include "base/random.h"
#include "crowd.h"

TEST(every_request_is_applied_exactly_once_across_kills)
{
    uint64_t random = test_seed();
    int64_t rounds = test_setting("KILLS", 15);
    struct crowd crowd = {0};
    for (int64_t round = 0; round < rounds; round++) {
        pid_t service = service_start(CROWD_FLEET);
        crowd_arrive(&crowd);
        crowd_work(&crowd, random_below(&random, 5 * CROWD_SIZE));
        usleep((useconds_t)random_below(&random, 5000));
        service_kill(service);
        crowd_leave(&crowd);
    }

    pid_t service = service_start(CROWD_FLEET);
    crowd_arrive(&crowd);
    crowd_leave(&crowd);
    crowd_verify(&crowd);
    service_stop(service);
    fprintf(stderr, "%lld kills, %lld requests, %lld of them replayed\n", (long long)rounds,
            (long long)crowd.acknowledged[ERRAND_RESERVE] + crowd.acknowledged[ERRAND_EXTEND] +
                crowd.acknowledged[ERRAND_RELEASE],
            (long long)crowd.replayed);
}

TEST(a_request_that_was_stored_but_never_answered_is_replayed)
{
    struct rig rig = rig_open(ONE_GPU);
    struct line line = line_open();
    ACCEPTED(line_ask(line, SMALL_RESERVE));
    rig.shim->syncs.shut = true;
    line_send(line, SMALL_RESERVE " key=k\n");
    AWAIT(rig.shim->syncs.waiting > 0);
    service_kill(rig.service);
    ck_assert_ptr_null(line_receive(line));

    pid_t service = service_start(SIMULATED_CLOCK);
    cJSON *retry = line_ask(line_open(), SMALL_RESERVE " key=k");
    ck_assert(flag_at(retry, "replayed"));
    ck_assert_int_eq(integer_at(retry, "reservation.id"), 2);
    service_stop(service);
}

TEST(a_kill_at_any_moment_of_the_first_start_leaves_a_ledger_that_opens)
{
    struct rig rig = rig_open(ONE_GPU);
    int syncs = rig.shim->syncs.passed;
    service_stop(rig.service);

    for (int sync = 0; sync < syncs; sync++) {
        shell_ok("rm ledger.db*");
        rig.shim->syncs = (struct gate){.shut = true, .let_through = sync};
        rig_launch(&rig, "", ONE_GPU);
        AWAIT(rig.shim->syncs.waiting > 0);
        service_kill(rig.service);

        pid_t service = service_start(ONE_GPU);
        ACCEPTED(line_ask(line_open(), SMALL_RESERVE));
        service_stop(service);
    }
}

TEST(a_backup_under_load_restores_and_passes_check)
{
    struct crowd crowd = {0};
    pid_t service = service_start(CROWD_FLEET);
    crowd_arrive(&crowd);
    crowd_work(&crowd, 3000);

    int64_t booked_before = crowd.acknowledged[ERRAND_RESERVE];
    pid_t backup = background("migbook-admin backup copy.db 2>backup.log; touch finished");
    while (access("finished", F_OK) != 0)
        crowd_work(&crowd, CROWD_SIZE);
    wait_for_exit(backup);
    crowd_leave(&crowd);
    crowd_verify(&crowd);
    service_stop(service);

    shell_ok("cat backup.log >&2 && migbook-admin check --db copy.db && mv copy.db ledger.db");
    service = service_start(SIMULATED_CLOCK);
    struct line line = line_open();
    require_sound_ledger(line);
    ck_assert_int_ge(integer_at(line_ask(line, "check"), "reservations"), booked_before);
    ck_assert(flag_at(line_ask(line, SMALL_RESERVE " note=1 key=reserve-1"), "replayed"));
    ACCEPTED(line_ask(line, SMALL_RESERVE));
    service_stop(service);
}
