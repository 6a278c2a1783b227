/* migbook-admin gpu import, and the layout that goes the other way. */
#include "node.h"

/* What makes a UUID of four digits. */
#define TAIL "0000-1111-2222-3333-444444444444"

#define A100(index, uuid) "GPU " #index ": NVIDIA A100-SXM4-40GB (UUID: GPU-" uuid TAIL ")\n"

#define UNSEEN_GPU "GPU 0: NVIDIA Z9 48GB (UUID: GPU-ffff" TAIL ")\n"
#define UNSEEN_TABLES                                                                   \
    "|   0  MIG 1g.16gb       11     3/3        15.50      No     20     1     0   |\n" \
    "|                                                             1     0     0   |\n" \
    "|   0  MIG 3g.48gb        0     1/1        47.00      No     60     3     0   |\n" \
    "GPU  0 Profile ID 11 Placements: {0,2,4}:2\n"                                      \
    "GPU  0 Profile ID  0 Placement : {0}:6\n"

static struct outcome try_import(const char *listing, const char *options)
{
    write_file("listing.txt", listing);
    return shell("migbook-admin gpu import --node gpu01 --json %s - <listing.txt", options);
}

static cJSON *import(const char *listing, const char *options)
{
    struct outcome outcome = try_import(listing, options);
    REQUIRE(outcome.status == 0, "the import failed: %s", outcome.errors);
    return parsed(outcome.output);
}

TEST_EACH(a_second_import_changes_nothing_in_whichever_form_it_comes, 3)
{
    static const char *const forms[] = {
        A100(0, "aaaa") "  MIG 1g.5gb      Device  0: (UUID: MIG-1234)\n" A100(1, "bbbb"),
        "GPU 0: A100-SXM4-40GB (UUID: GPU-aaaa" TAIL ")\r\n"
        "  MIG 3g.20gb Device 0: (UUID: MIG-GPU-aaaa" TAIL "/1/0)\r\n"
        "GPU 1: A100-SXM4-40GB (UUID: GPU-bbbb" TAIL ")\r\n",
        "index, name, uuid\n0, NVIDIA A100-SXM4-40GB, GPU-aaaa" TAIL
        "\n1, NVIDIA A100-SXM4-40GB, GPU-bbbb" TAIL,
    };
    lab_start("");
    const cJSON *first = import(forms[_i], "");
    ck_assert_str_eq(text_at(first, "gpus.1.name"), "gpu01:1");
    ck_assert_str_eq(text_at(first, "gpus.1.model"), "A100-40GB");
    ck_assert_str_eq(text_at(first, "gpus.1.uuid"), "GPU-bbbb" TAIL);

    const char *events = events_of(0);
    const cJSON *second = import(forms[(_i + 1) % 3], "");
    ck_assert_str_eq(text_at(second, "gpus.0.outcome"), "unchanged");
    ck_assert_str_eq(events_of(0), events);
}
END_TEST

TEST(swapped_indexes_rename_the_gpus_and_reservations_follow_the_hardware)
{
    pid_t service = lab_start("");
    import(A100(0, "aaaa") A100(1, "bbbb"), "");
    int id = reserve("profile=7g.40gb gpu=gpu01:0");

    const char *swapped = A100(0, "bbbb") A100(1, "aaaa");
    ck_assert_str_eq(text_at(import(swapped, "--dry-run"), "gpus.0.outcome"), "renamed");
    ck_assert_str_eq(text_at(instance_of(id), "gpu"), "gpu01:0");
    import(swapped, "");
    ck_assert_str_eq(text_at(instance_of(id), "gpu"), "gpu01:1");

    service_kill(service);
    service_start(SIMULATED_CLOCK);
    ck_assert_str_eq(text_at(instance_of(id), "gpu"), "gpu01:1");
    reserve("profile=7g.40gb gpu=gpu01:0");
    shell_ok("migbook-admin check");
}
END_TEST

TEST(a_gpu_that_is_gone_steps_aside_and_is_named_in_a_warning)
{
    lab_start("");
    import(A100(0, "aaaa") A100(1, "bbbb"), "");
    const cJSON *reply = import(A100(0, "bbbb"), "");
    ck_assert_str_eq(text_at(reply, "gpus.0.name"), "gpu01:0");
    ASSERT_CONTAINS(text_at(reply, "warnings.0"), "(GPU-aaaa" TAIL ") is not in the listing");
    ck_assert_int_eq(count_at(ask("gpu.list"), "gpus"), 2);
}
END_TEST

TEST(a_gpu_that_was_added_by_hand_learns_its_uuid)
{
    lab_start("");
    ACCEPTED(ask("gpu.add node=gpu01 index=0 model=A100-40GB"));
    int id = reserve("profile=7g.40gb");
    ck_assert_str_eq(text_at(import(A100(0, "aaaa"), ""), "gpus.0.outcome"), "identified");
    ck_assert_int_eq(integer_at(ask("who gpu=GPU-aaaa" TAIL), "holders.0.reservation"), id);
}
END_TEST

TEST(an_unseen_model_is_learnt_from_its_tables)
{
    lab_start("");
    struct outcome bare = try_import(A100(1, "aaaa") UNSEEN_GPU, "");
    ck_assert_int_eq(bare.status, 2);
    ASSERT_CONTAINS(bare.errors, "'NVIDIA Z9 48GB' is not known");
    ASSERT_CONTAINS(bare.errors, "nvidia-smi mig -lgipp");
    ck_assert_int_eq(count_at(ask("gpu.list"), "gpus"), 0);

    ck_assert_str_eq(text_at(import(UNSEEN_GPU UNSEEN_TABLES, ""), "gpus.0.model"), "Z9-48GB");
    ck_assert_str_eq(text_at(import(UNSEEN_GPU, ""), "gpus.0.outcome"), "unchanged");
    reserve("profile=1g.16gb count=3");
    REFUSED(ask("reserve profile=1g.16gb duration=1h"), "no_capacity");
    ASSERT_CONTAINS(text_at(ask("layout gpu=gpu01:0"), "commands.2"), "-cgi 11:4 -C");
}
END_TEST

TEST(a_gpu_with_mig_off_is_offered_whole_only_when_that_is_asked_for)
{
    const char *listing = "index, name, uuid, mig.mode.current\n"
                          "0, NVIDIA A100-SXM4-40GB, GPU-aaaa" TAIL ", Disabled\n"
                          "1, NVIDIA A100-SXM4-40GB, GPU-bbbb" TAIL ", Enabled\n";
    lab_start("");
    ASSERT_CONTAINS(try_import(listing, "").errors, "GPU 0 has MIG off and is left out");
    REFUSED(ask("reserve profile=whole duration=1h"), "bad_request");

    ck_assert_str_eq(text_at(import(listing, "--whole"), "gpus.1.outcome"), "unchanged");
    ck_assert_str_eq(text_at(instance_of(reserve("profile=whole")), "gpu"), "gpu01:0");
    ASSERT_CONTAINS(shell_ok("migbook-admin layout gpu01:0 --mig-parted"), "mig-enabled: false");
}
END_TEST

TEST(two_nodes_in_one_listing_are_refused)
{
    lab_start("");
    ASSERT_CONTAINS(try_import(A100(0, "aaaa") A100(0, "bbbb"), "").errors, "one node at a time");
    ck_assert_int_eq(count_at(ask("gpu.list"), "gpus"), 0);
}
END_TEST

TEST(a_gpu_changes_its_node_only_without_live_reservations)
{
    lab_start("");
    write_file("other.txt", A100(0, "aaaa"));
    shell_ok("migbook-admin gpu import --node gpu02 other.txt");
    int id = reserve("profile=1g.5gb");
    ASSERT_CONTAINS(try_import(A100(3, "aaaa"), "").errors, "drain it");

    ACCEPTED(ask("release id=%d", id));
    ck_assert_str_eq(text_at(import(A100(3, "aaaa"), ""), "gpus.0.name"), "gpu01:3");
    ck_assert_int_eq(count_at(ask("gpu.list"), "gpus"), 1);
}
END_TEST

TEST(a_node_s_layout_is_exported_for_mig_parted)
{
    lab_start("");
    import(A100(0, "aaaa") A100(1, "bbbb"), "");
    reserve("profile=4g.20gb gpu=gpu01:0 compute_instances=2,2");
    reserve("profile=1g.5gb gpu=gpu01:0 count=3");

    ck_assert_str_eq(shell_ok("migbook-admin layout --node gpu01 --mig-parted | grep -v '^#'"),
                     "version: v1\n"
                     "mig-configs:\n"
                     "  migbook:\n"
                     "    - devices: [0]\n"
                     "      mig-enabled: true\n"
                     "      mig-devices:\n"
                     "        \"2c.4g.20gb\": 2\n"
                     "        \"1g.5gb\": 3\n"
                     "    - devices: [1]\n"
                     "      mig-enabled: true\n"
                     "      mig-devices: {}\n");
}
END_TEST

TEST(the_commands_of_a_layout_name_the_gpu_the_slot_and_the_instance)
{
    lab_start("");
    import(A100(0, "aaaa"), "");
    reserve("profile=4g.20gb compute_instances=2,1");
    reserve("profile=3g.20gb");

    const cJSON *layout = ask("layout gpu=gpu01:0");
    shell_ok("nvidia-smi() { echo \"$*\" >>calls; "
             "echo 'Successfully created GPU instance ID  2 on GPU  0'; }\n%s\n%s",
             text_at(layout, "commands.0"), text_at(layout, "commands.1"));
    ck_assert_str_eq(read_file("calls"), "mig -i GPU-aaaa" TAIL " -cgi 5:0\n"
                                         "mig -i GPU-aaaa" TAIL " -gi 2 -cci 1,0\n"
                                         "mig -i GPU-aaaa" TAIL " -cgi 9:4 -C\n");
}
END_TEST
