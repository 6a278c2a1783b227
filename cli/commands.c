/* Every command of both programs. Most are an operation and a way to show its reply. */
#include "cli.h"
#include "job.h"

/* clang-format off */
#define OPTIONS(...) (const struct option[]){__VA_ARGS__, {0}}
#define FLAG(name, help) {name, 0, NULL, help, NULL}
#define VALUE(name, placeholder, help) {name, 0, placeholder, help, NULL}

#define RESERVATION_COLUMNS \
    "id tenant user state profile start end instances note end_reason model count created line lease"
#define EVENT_COLUMNS "seq time event reservation tenant actor detail reason user start end"
#define GPU_COLUMNS "name model state uuid reason | node index simulated added retired"
#define TENANT_COLUMNS \
    "name users groups max_slices max_duration max_ahead max_reservations monthly_slice_hours"
#define QUOTA_COLUMNS \
    "tenant max_slices max_duration max_ahead max_reservations monthly_slice_hours month " \
    "used.max_slices booked.max_slices left.max_slices " \
    "used.max_reservations booked.max_reservations left.max_reservations " \
    "used.monthly_slice_hours booked.monthly_slice_hours left.monthly_slice_hours"
#define ALLOCATION_COLUMNS "workload profile compute_slices memory_gb reservation"

#define ONE_RESERVATION .rows = "reservation", .columns = RESERVATION_COLUMNS, .present = present_reservation

#define EACH_RESERVATION ONE_RESERVATION, .run = run_for_each_id, .arguments = "ID..."

#define EACH_GPU \
    .run = run_for_each_gpu, .arguments = "GPU...", \
    .options = OPTIONS(VALUE("node", "NAME", "Or each of this node's GPUs in turn"))

#define JOB_OPTIONS \
    VALUE("wait", "DURATION", "Wait in line for up to this long"), \
    VALUE("tenant", "NAME", "For whom, if you belong to several"), \
    VALUE("model", "NAME", "Only on this model"), \
    VALUE("node", "NAME", "This machine's name (default: MIGBOOK_NODE, or its host name)"), \
    VALUE("note", "TEXT", "What it is for"), \
    VALUE("lease", "DURATION", "Free the GPU this long after migbook dies (default 2m)"), \
    VALUE("warn", "DURATION", "Warn this long before the end (default 5m)"), \
    VALUE("grace", "DURATION", "Between TERM and KILL (default 10s)")

const struct command commands[] = {
    {"status", FOR_BOTH, "status\nstatus --at 'tue 09:00'", "status",
     .rows = "gpus", .columns = "name model state instances fits", .present = present_status},
    {"calendar", FOR_BOTH, "calendar --days 7", "calendar",
     .rows = "gpus", .columns = "name model slices booked own out", .present = present_calendar},
    {"profiles", FOR_BOTH, "profiles A100-80GB", "profiles",
     .rows = "profiles", .columns = "model name compute_slices memory_gb sm_count size starts"},
    {"reserve", FOR_TENANTS,
     "reserve -p 3g.20gb -t 2h\nreserve -p 7g.40gb -t 8h --start 'tue 09:00' --note 'final run'\n"
     "reserve --min-memory-gb 16 -t 90m --start asap --earlier", "reserve", ONE_RESERVATION},
    {"run", FOR_TENANTS, "run -p 1g.5gb -t 2h --wait 6h -- python train.py\nrun --reservation 17 -- bash",
     .run = run_job, .summary = "Reserve an instance on this node, and run a command on it",
     .arguments = "-- COMMAND...", .failure_status = JOB_NOT_STARTED, .only_text = true,
     .options = OPTIONS(
        {"profile", 'p', "NAME", "Such as 3g.20gb", NULL},
        VALUE("min_compute_slices", "N", "Or at least this many slices"),
        VALUE("min_memory_gb", "N", "And at least this much memory"),
        {"duration", 't', "DURATION", "The most that it may run", NULL},
        VALUE("end", "TIME", "Or until when"),
        {"count", 'c', "N", "This many instances", NULL},
        VALUE("compute_instances", "N,...", "Split each instance, as in 2,2"),
        VALUE("reservation", "ID", "Use this reservation, which is kept afterwards"),
        JOB_OPTIONS)},
    {"env", FOR_TENANTS, "env 17    # as in: eval \"$(migbook env 17)\"",
     .run = run_env, .summary = "Print the exports that direct a shell to a reservation",
     .arguments = "ID", .only_text = true, .on_failure = "export CUDA_VISIBLE_DEVICES=''\n",
     .options = OPTIONS(
        VALUE("node", "NAME", "This machine's name (default: MIGBOOK_NODE, or its host name)"))},
    {"list", FOR_BOTH, "list\nlist --state ended --user alice --csv", "list",
     .rows = "reservations", .columns = RESERVATION_COLUMNS, .present = present_reservations},
    {"get", FOR_BOTH, "get 17", "get", EACH_RESERVATION},
    {"extend", FOR_TENANTS, "extend 17 30m", "extend", ONE_RESERVATION},
    {"amend", FOR_TENANTS, "amend 17 --end 18:00\namend 17 --start 'wed 09:00' -t 8h", "amend",
     .options = OPTIONS({"duration", 't', "DURATION", "Or its new length, from its start", NULL}),
     ONE_RESERVATION},
    {"release", FOR_BOTH, "release 17\nrelease 17 18 19", "release", EACH_RESERVATION},
    {"renew", FOR_TENANTS, "renew 17", "renew", EACH_RESERVATION},
    {"allocate", FOR_TENANTS, "allocate workloads.json -t 4h\nallocate workloads.csv -t 4h --strategy optimal",
     "allocate", fill_workloads, .arguments = "FILE",
     .rows = "allocations", .columns = ALLOCATION_COLUMNS, .present = present_allocation},
    {"share", FOR_TENANTS, "share jobs.json -t 4h\nshare curves.csv --only bert/4,resnet/64 -t 4h -n",
     "share", fill_jobs, .arguments = "FILE...",
     .options = OPTIONS(VALUE("only", "NAME,...", "Only these of the files' jobs")),
     .rows = "jobs", .columns = "name profile performance next_profile limited_by reservation",
     .present = present_sharing},
    {"profile", FOR_TENANTS,
     "profile --name bert -- python step.py > bert.json\nprofile --pattern '([0-9.]+) it/s' -- ./bench",
     .run = run_profile, .summary = "Measure a command on each profile, as a curve for share",
     .arguments = "-- COMMAND...",
     .options = OPTIONS(
        {"duration", 't', "DURATION", "The most that one sample may run (default 10m)", NULL},
        VALUE("name", "NAME", "The job's name (default: the command's)"),
        VALUE("profiles", "NAME,...", "Only these"),
        FLAG("from_output", "The throughput is the last number that it prints, not 1/time"),
        VALUE("pattern", "REGEX", "The throughput is the first group of this pattern's last match"),
        {"out", 'o', "FILE", "Write the curve here", NULL},
        FLAG("csv", "Write it as CSV"),
        JOB_OPTIONS)},
    {"quota", FOR_BOTH, "quota", "quota", .rows = "quota", .columns = QUOTA_COLUMNS, .present = present_quota},
    {"watch", FOR_BOTH, "watch\nwatch --after 1200 --json", "watch",
     .rows = "events", .columns = EVENT_COLUMNS, .run = run_watch},
    {"history", FOR_BOTH, "history 17\nhistory --tenant vision --from yesterday", "history",
     .rows = "events", .columns = EVENT_COLUMNS, .present = present_history},
    {"utilization", FOR_BOTH, "utilization --from 2027-03-01 --to 2027-04-01 --by tenant --csv",
     "utilization", .rows = "rows", .columns = "name allocated", .present = present_utilization},
    {"node list", FOR_BOTH, "node list", "node.list",
     .rows = "nodes", .columns = "name gpus agent simulated"},
    {"hello", FOR_BOTH, "hello", "hello", .present = present_hello},
    {"auth", 0, "auth", "hello", .present = present_hello,
     .summary = "Show whom the token in MIGBOOK_TOKEN or --token-file stands for"},
    {"help", 0, "help --json", .operation = "help"},
    {"plan", FOR_TENANTS, "plan problem.json", .standalone = true,
     .run = run_plan, .summary = "Run the greedy allocator on totals, without a service",
     .arguments = "FILE", .rows = "allocations", .columns = "workload profile compute_slices memory_gb",
     .present = present_allocation},
    {"sm-share", FOR_TENANTS, "sm-share kernels.json", .standalone = true,
     .run = run_sm_share, .summary = "Divide one SM among kernels, without a service",
     .arguments = "FILE", .rows = "kernels", .columns = "name blocks performance"},

    {"who", FOR_ADMINS, "who --at 'last fri 14:00'", "who",
     .rows = "holders", .columns = "gpu slot profile reservation tenant user start end"},
    {"layout", FOR_ADMINS, "layout gpu01:0\nlayout --node gpu01 --mig-parted", "layout",
     .options = OPTIONS(FLAG("mig_parted", "Print YAML for mig-parted, which keeps no positions")),
     .rows = "instances", .columns = "profile slot size sm_count reservation", .present = present_layout},
    {"report", FOR_ADMINS, "report --out /var/lib/migbook/reports\nreport --month last --out .",
     .run = run_report, .summary = "Write a day's or a month's report as HTML, text, CSV and JSON",
     .options = OPTIONS(
        VALUE("day", "DAY", "Such as 2027-03-28 (default: yesterday, and missed days)"),
        VALUE("month", "MONTH", "Such as 2027-03, 'last' or 'this'"),
        {"out", 'o', "DIR", "Where to write (default: here)", NULL},
        FLAG("print", "Print the text too, for mail"))},
    {"metrics", FOR_ADMINS, "metrics --out /var/lib/prometheus/node-exporter/migbook.prom", "metrics",
     .options = OPTIONS({"out", 'o', "FILE", "Replace this file in one step", NULL}),
     .present = present_metrics},
    {"gpu add", FOR_ADMINS, "gpu add --node gpu01 --index 0 --model A100-40GB", "gpu.add",
     .rows = "gpu", .columns = GPU_COLUMNS},
    {"gpu import", FOR_ADMINS,
     "gpu import --node gpu01 gpus.txt\ngpu import --node gpu01 - < <(nvidia-smi -L)", "gpu.import",
     fill_gpus, .arguments = "FILE",
     .options = OPTIONS(
        FLAG("whole", "Offer GPUs with MIG off as the profile 'whole'"),
        VALUE("skip", "GPU,...", "Leave these out, by index or UUID")),
     .rows = "gpus", .columns = "name model outcome uuid", .present = present_import},
    {"gpu list", FOR_ADMINS, "gpu list", "gpu.list", .rows = "gpus", .columns = GPU_COLUMNS},
    {"gpu drain", FOR_ADMINS, "gpu drain gpu01:3 --reason 'fan noise'", "gpu.drain",
     EACH_GPU, .present = present_impact},
    {"gpu down", FOR_ADMINS, "gpu down gpu01:3 --reason 'Xid 79'\ngpu down --node gpu01", "gpu.down",
     EACH_GPU, .present = present_impact},
    {"gpu resume", FOR_ADMINS, "gpu resume gpu01:3", "gpu.resume",
     EACH_GPU, .rows = "gpu", .columns = GPU_COLUMNS, .present = present_gpu_state},
    {"gpu retire", FOR_ADMINS, "gpu retire gpu01:3", "gpu.retire", .rows = "gpu", .columns = GPU_COLUMNS},
    {"maintenance add", FOR_ADMINS, "maintenance add --node gpu01 --start 'tue 08:00' --end 12:00 --dry-run",
     "maintenance.add", .present = present_impact,
     .options = OPTIONS({"duration", 't', "DURATION", "For how long, instead of an end", NULL})},
    {"maintenance cancel", FOR_ADMINS, "maintenance cancel 3", "maintenance.cancel", .present = present_done},
    {"maintenance list", FOR_ADMINS, "maintenance list", "maintenance.list",
     .rows = "windows", .columns = "id gpus start end reason | gpu node"},
    {"tenant add", FOR_ADMINS, "tenant add vision --users alice,amir --groups vision-lab", "tenant.add",
     .rows = "tenant", .columns = TENANT_COLUMNS},
    {"tenant set", FOR_ADMINS,
     "tenant set vision --add-users ana --remove-users amir\ntenant set vision --users alice,ana", "tenant.set",
     .rows = "tenant", .columns = TENANT_COLUMNS},
    {"tenant list", FOR_ADMINS, "tenant list", "tenant.list", .rows = "tenants", .columns = TENANT_COLUMNS},
    {"quota set", FOR_ADMINS, "quota set vision --max-slices 14 --max-duration none", "quota.set",
     .rows = "quota", .columns = QUOTA_COLUMNS, .present = present_quota},
    {"token create", FOR_ADMINS, "token create alice --tenant vision\ntoken create --role agent --node gpu01",
     "token.create", .present = present_token},
    {"token revoke", FOR_ADMINS, "token revoke 4", "token.revoke", .present = present_done},
    {"token list", FOR_ADMINS, "token list", "token.list",
     .rows = "tokens", .columns = "id role user tenant node created revoked"},
    {"check", FOR_ADMINS, "check\ncheck --db backup.db", "check", .present = present_check},
    {"backup", FOR_ADMINS, "backup ledger-copy.db",
     .run = run_backup, .summary = "Copy the ledger while it runs, to a new file", .arguments = "FILE"},
    {"timezone set", FOR_ADMINS, "timezone set Europe/Berlin", "timezone.set", .present = present_done},
    {"clock set", FOR_ADMINS, "clock set now+2h", "clock.set", .present = present_done},
    {"replay", FOR_ADMINS, "replay trace.csv --fleet 8xA100-40GB --db replayed.db", .standalone = true,
     .run = run_replay, .summary = "Run a trace of requests through a new ledger", .arguments = "TRACE.csv",
     .columns = "fleet policy requests accepted requested_slice_seconds accepted_slice_seconds",
     .options = OPTIONS(
        VALUE("fleet", "FLEET", "Such as 4xA100-40GB,2xA100-80GB"),
        VALUE("policy", "NAME", "migbook, first-fit, best-fit, driver-order or least-fragmentation"),
        VALUE("db", "NEW.db", "Keep the ledger in this new file"),
        VALUE("tz", "ZONE", "Its time zone, and that of times without an offset"))},
    {"compare", FOR_ADMINS,
     "compare trace.csv --fleet 8xA100-40GB\ncompare trace.csv --fleet 8xA100-40GB --add 2,4",
     .standalone = true, .run = run_compare, .summary = "Replay a trace on several fleets and policies",
     .arguments = "TRACE.csv", .rows = "runs",
     .columns = "fleet policy requests accepted requested_slice_seconds accepted_slice_seconds",
     .options = OPTIONS(
        VALUE("fleet", "FLEET", "Such as 4xA100-40GB,2xA100-80GB"),
        VALUE("add", "GPUS,...", "Also with each of these more: a count, or like 2xA100-80GB"),
        VALUE("policies", "NAME,...", "Only these (default: all five; with --add, migbook)"),
        VALUE("tz", "ZONE", "The zone of times without an offset"))},
    {"completion", FOR_BOTH, "completion bash    # as in: source <(migbook completion bash)",
     .standalone = true, .run = run_completion, .summary = "Print a completion script for a shell",
     .arguments = "bash|zsh", .only_text = true},
    {"complete", 0, "complete -- reserve -p 3g", .standalone = true,
     .run = run_complete, .summary = "List what the last word could be, for the completion scripts",
     .arguments = "-- WORD...", .only_text = true},
    {"manual", FOR_BOTH, "manual | man -l -", .standalone = true, .only_text = true,
     .run = run_manual, .summary = "Print the man page, in roff"},
};
/* clang-format on */

const int command_count = LENGTH(commands);
