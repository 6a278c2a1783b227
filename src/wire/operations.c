#include "wire/operations.h"

#include "base/text.h"
#include "base/window.h"

/* The largest integer that every JSON library holds exactly, and that cJSON prints exactly. */
#define ID_LIMIT INT64_C(999999999999999)

#define LONGEST (366 * DAY)

/* clang-format off */
#define FIELDS(...) (const struct field[]){__VA_ARGS__, {0}}
#define NO_FIELDS (const struct field[]){{0}}

#define FIELD(field_name, kind, ...) {.name = field_name, .type = FIELD_##kind, .help = __VA_ARGS__}
#define RANGE(low, high) .least = (low), .most = (high)
#define CHIEF .required = true, .bare = true

#define ID(help) FIELD("id", INTEGER, help, RANGE(0, ID_LIMIT), CHIEF)
#define RESERVATION_ID ID("The reservation")
#define THE_GPU FIELD("gpu", NAME, "The GPU's name or UUID", CHIEF)
#define REASON FIELD("reason", NOTE, "Why, for the owners of what is hit")
#define DRY_RUN FIELD("dry_run", FLAG, "Answer as if it were done, but change nothing", .letter = 'n')

#define PAGING \
    FIELD("limit", INTEGER, "Rows in a page (default 1000)", RANGE(1, PAGE_LIMIT)), \
    FIELD("after", INTEGER, "The 'next' of the page before", RANGE(0, ID_LIMIT))

#define ORDER \
    FIELD("duration", DURATION, "How long", RANGE(1, LONGEST), .letter = 't'), \
    FIELD("end", TIME, "Until when, instead of a duration"), \
    FIELD("tenant", NAME, "For whom, if you belong to several"), \
    FIELD("model", NAME, "Only on this model"), \
    FIELD("node", NAME, "Only on this node"), \
    FIELD("note", NOTE, "What it is for"), \
    FIELD("key", NAME, "Makes a retry of this very request safe"), \
    DRY_RUN

#define MINIMUMS \
    FIELD("min_compute_slices", INTEGER, "At least this many slices", RANGE(0, 1000000)), \
    FIELD("min_memory_gb", NUMBER, "At least this much memory", RANGE(0, 1000000000))

#define MEMBERS \
    FIELD("name", NAME, "The tenant", CHIEF), \
    FIELD("users", NAME, "Its users", .list_limit = 1024), \
    FIELD("groups", NAME, "Unix groups whose members belong to it", .list_limit = 1024)

#define LIMIT(name, kind, help, high) FIELD(name, kind, help, RANGE(0, high), .keeps_null = true)

static const struct field workload_fields[] = {
    FIELD("name", NAME, "What the reply calls it", .required = true),
    MINIMUMS,
    {0},
};

static const struct field job_fields[] = {
    FIELD("name", NAME, "What the reply calls it", .required = true),
    FIELD("curve", CURVE, "Throughput by profile name", .required = true),
    {0},
};

static const struct field profile_fields[] = {
    FIELD("name", IDENTIFIER, "Such as 3g.20gb", .required = true),
    FIELD("id", INTEGER, "The driver's profile ID", RANGE(0, 65535), .required = true),
    FIELD("compute_slices", INTEGER, "Its slices", RANGE(1, 16), .required = true),
    FIELD("memory_gb", INTEGER, "Its nominal memory", RANGE(0, 65535), .required = true),
    FIELD("sm_count", INTEGER, "Its SMs", RANGE(0, 65535), .required = true),
    FIELD("max_instances", INTEGER, "How many a GPU can have", RANGE(1, 16), .required = true),
    FIELD("size", INTEGER, "Its slots", RANGE(1, 16), .required = true),
    FIELD("starts", INTEGER, "Its first slots", RANGE(0, 15), .list_limit = 16, .required = true),
    {0},
};

static const struct field sighting_fields[] = {
    FIELD("index", INTEGER, "Its index on the node", RANGE(0, 65535), .required = true),
    FIELD("uuid", IDENTIFIER, "Its UUID", .required = true),
    FIELD("product", NAME, "Its name, as the driver gives it", .required = true),
    FIELD("profiles", OBJECT, "Its table", .members = profile_fields, .list_limit = 24),
    FIELD("whole", FLAG, "Offer it with MIG off"),
    FIELD("memory_gb", INTEGER, "Its memory", RANGE(0, 65535)),
    {0},
};

static const struct field device_fields[] = {
    FIELD("reservation", INTEGER, "Whose it is", RANGE(1, ID_LIMIT), .required = true),
    FIELD("position", INTEGER, "Which of its instances", RANGE(0, 63), .required = true),
    FIELD("devices", IDENTIFIER, "Its device UUIDs, once it is ready", .list_limit = 16),
    FIELD("problem", NOTE, "Why it is not ready"),
    {0},
};

static const struct field obstacle_fields[] = {
    FIELD("gpu", IDENTIFIER, "The GPU's UUID", .required = true),
    FIELD("slot", INTEGER, "Its first slot", RANGE(0, 15), .required = true),
    FIELD("size", INTEGER, "Its slots", RANGE(1, 16), .required = true),
    FIELD("media", FLAG, "It has the media engines"),
    FIELD("reservation", INTEGER, "The ended reservation that it was made for", RANGE(1, ID_LIMIT)),
    FIELD("reason", NOTE, "What keeps it there"),
    {0},
};

const struct operation operations[OPERATION_COUNT] = {
    [OP_HELLO] = {"hello", ROLE_ANYONE, NO_FIELDS,
        "Show who you are, and the ledger's time", true},
    [OP_HELP] = {"help", ROLE_USER, NO_FIELDS,
        "List the operations and their fields", true},
    [OP_AUTH] = {"auth", ROLE_ANYONE, FIELDS(FIELD("token", NOTE, "The token", .required = true)),
        "Take on a token's identity", true},
    [OP_PROFILES] = {"profiles", ROLE_USER, FIELDS(
        FIELD("model", NAME, "Only this model, in the ledger or built in", .bare = true)),
        "List the shapes that the GPUs can be cut into", true},
    [OP_STATUS] = {"status", ROLE_USER, FIELDS(
        FIELD("at", TIME, "At this time (default now)"),
        FIELD("node", NAME, "Only this node", .bare = true)),
        "Show what is on each GPU, and what still fits", true},
    [OP_CALENDAR] = {"calendar", ROLE_USER, FIELDS(
        FIELD("from", TIME, "From when (default now)"),
        FIELD("days", INTEGER, "How many days (default 3)", RANGE(1, 92)),
        FIELD("steps", INTEGER, "Into how many steps (default 72)", RANGE(1, 512)),
        FIELD("node", NAME, "Only this node", .bare = true)),
        "Show how full each GPU is in the coming days", true},
    [OP_NODE_LIST] = {"node.list", ROLE_USER, NO_FIELDS,
        "List the nodes, and whether each has an agent", true},
    [OP_RESERVE] = {"reserve", ROLE_USER, FIELDS(
        FIELD("profile", NAME, "Such as 3g.20gb", .letter = 'p', .bare = true),
        MINIMUMS,
        FIELD("start", START, "From when (default now), or 'asap' to wait in line", .letter = 's'),
        ORDER,
        FIELD("count", INTEGER, "This many instances on one node", RANGE(1, 64), .letter = 'c'),
        FIELD("gpu", NAME, "Only on this GPU"),
        FIELD("slot", INTEGER, "Only at this slot of that GPU", RANGE(0, 1000)),
        FIELD("compute_instances", INTEGER, "Split each instance, as in 2,2", RANGE(1, 16),
              .list_limit = 16),
        FIELD("latest_start", TIME, "With asap: start no later than this"),
        FIELD("earlier", FLAG, "With asap: move up when room appears"),
        FIELD("lease", DURATION, "Give it up after this long without a renew", RANGE(1, LONGEST))),
        "Book instances of one profile for a window", false},
    [OP_ALLOCATE] = {"allocate", ROLE_USER, FIELDS(
        FIELD("workloads", OBJECT, "What each needs", .members = workload_fields,
              .list_limit = 4096, .required = true),
        FIELD("start", TIME, "From when (default now)", .letter = 's'),
        ORDER,
        FIELD("strategy", CHOICE, "Largest first, or the most slices", .choices = "greedy|optimal"),
        FIELD("all_or_nothing", FLAG, "Refuse the batch if any workload is rejected")),
        "Book a batch of workloads by what they need", false},
    [OP_SHARE] = {"share", ROLE_USER, FIELDS(
        FIELD("jobs", OBJECT, "Each with its curve", .members = job_fields, .list_limit = 4096,
              .required = true),
        FIELD("start", TIME, "From when (default now)", .letter = 's'),
        ORDER,
        FIELD("max_slices", INTEGER, "At most this many slices in all", RANGE(1, 1000000))),
        "Size and book a group of jobs, fairly", false},
    [OP_GET] = {"get", ROLE_USER, FIELDS(RESERVATION_ID),
        "Show one reservation", true},
    [OP_LIST] = {"list", ROLE_USER, FIELDS(
        FIELD("tenant", NAME, "Only this tenant's"),
        FIELD("user", NAME, "Only this user's"),
        FIELD("state", CHOICE, "Only these (default: the live ones)",
              .choices = "scheduled|active|displaced|ended|cancelled|all"),
        PAGING),
        "List reservations", true},
    [OP_RELEASE] = {"release", ROLE_USER, FIELDS(RESERVATION_ID),
        "End a reservation now, or cancel it", false},
    [OP_AMEND] = {"amend", ROLE_USER, FIELDS(
        RESERVATION_ID,
        FIELD("start", TIME, "Its new start, if it has not begun", .letter = 's'),
        FIELD("end", TIME, "Its new end"),
        DRY_RUN),
        "Change a reservation's window", false},
    [OP_EXTEND] = {"extend", ROLE_USER, FIELDS(
        RESERVATION_ID,
        FIELD("duration", DURATION, "How much longer", RANGE(1, LONGEST), CHIEF, .letter = 't'),
        FIELD("key", NAME, "Makes a retry of this very request safe"),
        DRY_RUN),
        "Make a reservation last longer", false},
    [OP_RENEW] = {"renew", ROLE_USER, FIELDS(RESERVATION_ID),
        "Keep a reservation's lease alive", false},
    [OP_QUOTA] = {"quota", ROLE_USER, FIELDS(
        FIELD("tenant", NAME, "Whose, if you belong to several", .bare = true)),
        "Show a tenant's limits, and what is left of them", true},
    [OP_WATCH] = {"watch", ROLE_USER, FIELDS(
        FIELD("after", INTEGER, "Resume after this seq (default: from now on)", RANGE(0, ID_LIMIT))),
        "Follow events as they happen", false},
    [OP_HISTORY] = {"history", ROLE_USER, FIELDS(
        FIELD("reservation", INTEGER, "Only this reservation's", RANGE(1, ID_LIMIT), .bare = true),
        FIELD("tenant", NAME, "Only this tenant's"),
        FIELD("user", NAME, "Only of this user's reservations"),
        FIELD("gpu", NAME, "Only on this GPU"),
        FIELD("from", TIME, "From this time"),
        FIELD("to", TIME, "Before this time"),
        PAGING),
        "List what happened, and who did it", true},
    [OP_UTILIZATION] = {"utilization", ROLE_USER, FIELDS(
        FIELD("from", TIME, "From this time", .required = true),
        FIELD("to", TIME, "Until this time, or now if that is sooner", .required = true),
        FIELD("by", CHOICE, "What the rows are", .choices = "tenant|user|gpu|node|profile|day"),
        FIELD("tenant", NAME, "Only this tenant's")),
        "Count the slice-seconds of a period", true},

    [OP_GPU_ADD] = {"gpu.add", ROLE_ADMIN, FIELDS(
        FIELD("node", NAME, "Its node", CHIEF),
        FIELD("index", INTEGER, "Its index there", RANGE(0, 65535), CHIEF),
        FIELD("model", NAME, "Such as A100-40GB", CHIEF),
        FIELD("uuid", IDENTIFIER, "Its UUID"),
        FIELD("simulated", FLAG, "Its instances are ready at once, without an agent")),
        "Add one GPU by hand", false},
    [OP_GPU_IMPORT] = {"gpu.import", ROLE_AGENT, FIELDS(
        FIELD("node", NAME, "The node that they are on", .required = true),
        FIELD("gpus", OBJECT, "As its driver shows them", .members = sighting_fields,
              .list_limit = 64, .required = true),
        FIELD("keep_retired", FLAG, "Do not add a GPU again that was retired"),
        DRY_RUN),
        "Add or update a node's GPUs from what nvidia-smi prints", false},
    [OP_GPU_LIST] = {"gpu.list", ROLE_ADMIN, FIELDS(
        FIELD("retired", FLAG, "Include retired ones"),
        PAGING),
        "List the GPUs", true},
    [OP_GPU_DRAIN] = {"gpu.drain", ROLE_ADMIN, FIELDS(THE_GPU, REASON),
        "Let running work finish on a GPU, and start nothing new", false},
    [OP_GPU_DOWN] = {"gpu.down", ROLE_ADMIN, FIELDS(THE_GPU, REASON),
        "Take a GPU out of service now", false},
    [OP_GPU_RESUME] = {"gpu.resume", ROLE_ADMIN, FIELDS(THE_GPU),
        "Put a drained or down GPU back in service", false},
    [OP_GPU_RETIRE] = {"gpu.retire", ROLE_ADMIN, FIELDS(THE_GPU),
        "Remove a GPU for good; its history stays", false},
    [OP_MAINTENANCE_ADD] = {"maintenance.add", ROLE_ADMIN, FIELDS(
        FIELD("gpu", NAME, "On this GPU", .bare = true),
        FIELD("node", NAME, "Or on all of this node's"),
        FIELD("start", TIME, "From when", .required = true, .letter = 's'),
        FIELD("end", TIME, "Until when", .required = true),
        REASON,
        FIELD("force", FLAG, "Cut short or displace what cannot move"),
        DRY_RUN),
        "Keep GPUs free for a window", false},
    [OP_MAINTENANCE_CANCEL] = {"maintenance.cancel", ROLE_ADMIN, FIELDS(ID("The window")),
        "Call a maintenance window off, or end it now", false},
    [OP_MAINTENANCE_LIST] = {"maintenance.list", ROLE_ADMIN, FIELDS(PAGING),
        "List the present and coming maintenance windows", true},
    [OP_TENANT_ADD] = {"tenant.add", ROLE_ADMIN, FIELDS(MEMBERS),
        "Add a tenant, with the default limits", false},
    [OP_TENANT_SET] = {"tenant.set", ROLE_ADMIN, FIELDS(MEMBERS),
        "Replace a tenant's users or groups", false},
    [OP_TENANT_LIST] = {"tenant.list", ROLE_ADMIN, FIELDS(PAGING),
        "List the tenants", true},
    [OP_TOKEN_CREATE] = {"token.create", ROLE_ADMIN, FIELDS(
        FIELD("user", NAME, "Whom it stands for", .bare = true),
        FIELD("tenant", NAME, "As a member of this tenant"),
        FIELD("role", CHOICE, "What it may do", .choices = "tenant|admin|agent"),
        FIELD("node", NAME, "For an agent: its node")),
        "Make a token, which is shown only once", false},
    [OP_TOKEN_REVOKE] = {"token.revoke", ROLE_ADMIN, FIELDS(ID("The token")),
        "Make a token stop working at once", false},
    [OP_TOKEN_LIST] = {"token.list", ROLE_ADMIN, FIELDS(PAGING),
        "List the tokens, without their secrets", true},
    [OP_QUOTA_SET] = {"quota.set", ROLE_ADMIN, FIELDS(
        FIELD("tenant", NAME, "The tenant", CHIEF),
        LIMIT("max_slices", INTEGER, "Slices at any instant", 1000000),
        LIMIT("max_duration", DURATION, "The length of a reservation", 100 * LONGEST),
        LIMIT("max_ahead", DURATION, "How far ahead one may start", 100 * LONGEST),
        LIMIT("max_reservations", INTEGER, "Live reservations of each user", 1000000000),
        LIMIT("monthly_slice_hours", INTEGER, "Used and booked in a month", 1000000000)),
        "Change a tenant's limits; 'none' lifts one", false},
    [OP_WHO] = {"who", ROLE_ADMIN, FIELDS(
        FIELD("at", TIME, "At this time (default now)", .bare = true),
        FIELD("gpu", NAME, "Only on this GPU")),
        "Show who held what at some time", true},
    [OP_LAYOUT] = {"layout", ROLE_ADMIN, FIELDS(
        FIELD("gpu", NAME, "Of this GPU", .bare = true),
        FIELD("node", NAME, "Or of all of this node's"),
        FIELD("at", TIME, "At this time (default now)")),
        "Show a GPU's instances, and the commands that create them", true},
    [OP_REPORT] = {"report", ROLE_ADMIN, FIELDS(
        FIELD("day", NAME, "A local day, such as 2027-03-28"),
        FIELD("month", NAME, "Or a local month, such as 2027-03")),
        "Report on a day or a month", true},
    [OP_METRICS] = {"metrics", ROLE_ADMIN, NO_FIELDS,
        "Print the present state for Prometheus", true},
    [OP_CHECK] = {"check", ROLE_ADMIN, NO_FIELDS,
        "Verify that the ledger agrees with itself", true},
    [OP_TIMEZONE_SET] = {"timezone.set", ROLE_ADMIN, FIELDS(
        FIELD("timezone", NAME, "Such as Europe/Berlin", CHIEF)),
        "Correct the ledger's time zone", false},
    [OP_CLOCK_SET] = {"clock.set", ROLE_ADMIN, FIELDS(FIELD("now", TIME, "The new time", CHIEF)),
        "Move a simulated clock forward", false},
    [OP_AGENT_SYNC] = {"agent.sync", ROLE_AGENT, FIELDS(
        FIELD("node", NAME, "The agent's node", .required = true),
        FIELD("gpus", IDENTIFIER, "The UUIDs of the GPUs that it manages; without it, only look",
              .list_limit = 64),
        FIELD("instances", OBJECT, "What it has made", .members = device_fields, .list_limit = 1024),
        FIELD("obstacles", OBJECT, "What should not be there", .members = obstacle_fields,
              .list_limit = 1024)),
        "Report a node's instances, and learn which it should have", false},
};
/* clang-format on */

const struct operation *operation_find(const char *name)
{
    for (int i = 0; i < OPERATION_COUNT; i++)
        if (text_equal(operations[i].name, name))
            return &operations[i];
    return NULL;
}

const struct field *field_find(const struct field *fields, const char *name)
{
    for (; fields->name != NULL; fields++)
        if (text_equal(fields->name, name))
            return fields;
    return NULL;
}

const char *field_type_name(const struct field *field)
{
    static const char *const names[] = {
        [FIELD_NAME] = "name",         [FIELD_IDENTIFIER] = "name", [FIELD_NOTE] = "text",
        [FIELD_CHOICE] = "choice",     [FIELD_FLAG] = "flag",       [FIELD_INTEGER] = "integer",
        [FIELD_NUMBER] = "number",     [FIELD_TIME] = "time",       [FIELD_START] = "time",
        [FIELD_DURATION] = "duration", [FIELD_OBJECT] = "object",   [FIELD_CURVE] = "curve",
    };
    return names[field->type];
}
