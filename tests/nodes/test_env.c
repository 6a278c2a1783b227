/* migbook env, through a real shell's eval. */
#include "base/memory.h"
#include "node.h"

static const char *devices_after(const char *arguments)
{
    return shell_ok("export CUDA_VISIBLE_DEVICES=0,1; eval \"$(migbook env %s)\"; "
                    "printenv CUDA_VISIBLE_DEVICES | tr -d '\\n'",
                    arguments);
}

TEST(it_exports_the_devices_on_their_node_and_none_on_another)
{
    struct fake_gpu *gpu = lab_with_node(1)->gpus;
    reserve("profile=7g.40gb");
    ck_assert_str_eq(devices_after("1 --node gpu01"), "");
    ASSERT_CONTAINS(shell("migbook env 1 --node gpu01").errors, "is being created");

    agent_once("");
    ck_assert_str_eq(devices_after("1 --node gpu01"), device_at(gpu, 0));
    ck_assert_str_eq(devices_after("1 --node gpu02"), "");
    ASSERT_CONTAINS(shell("MIGBOOK_NODE=gpu02 migbook env 1").errors,
                    "is on node gpu01, and this is gpu02");
}
END_TEST

TEST(every_failure_exports_no_device_and_has_a_status)
{
    lab_start("--fleet 1xA100-40GB");
    ACCEPTED(ask("release id=%d", reserve("profile=1g.5gb tenant=lab")));
    reserve("profile=1g.5gb tenant=lab start=2027-03-23T00:00:00Z");
    reserve("profile=1g.5gb tenant=lab count=2");
    ck_assert_str_eq(devices_after("3"), "MIG-sim-3-0-0,MIG-sim-3-1-0");

    static const char *const failures[] = {"1",    "2",           "99",
                                           "",     "3 4",         "'$(touch pwned)'",
                                           "3 -x", "3 --tz Moon", "3 --socket nowhere.sock"};
    for (int i = 0; i < LENGTH(failures); i++) {
        ck_assert_str_eq(devices_after(failures[i]), "");
        ck_assert_int_ne(shell("migbook env %s", failures[i]).status, 0);
    }
    shell_ok("test ! -e pwned");
}
END_TEST

TEST(a_device_s_name_cannot_carry_a_command)
{
    const char *uuid = lab_with_node(1)->gpus[0].uuid;
    reserve("profile=7g.40gb");
    REFUSED(ask("{\"op\":\"agent.sync\",\"node\":\"gpu01\",\"gpus\":[\"%s\"],\"instances\":"
                "[{\"reservation\":1,\"position\":0,\"devices\":[\"';touch pwned;'\"]}]}",
                uuid),
            "bad_request");
}
END_TEST
