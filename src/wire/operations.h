/* The one table of operations. Validation, `help`, the options of the command line and its
 * completion all come from it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MIGBOOK_VERSION "1.0.0"
#define LINE_LIMIT ((size_t)1 << 20)

enum {
    PROTOCOL_VERSION = 1,
    PAGE_DEFAULT = 1000,
    PAGE_LIMIT = 10000,
    CURVE_LIMIT = 64, /* Profiles in a job's curve. */
};

enum field_type {
    FIELD_NAME,       /* 1 to 128 bytes of printable UTF-8. */
    FIELD_IDENTIFIER, /* A name that a driver gave, of characters that are safe in any shell. */
    FIELD_NOTE,
    FIELD_CHOICE,
    FIELD_FLAG,
    FIELD_INTEGER,
    FIELD_NUMBER,
    FIELD_TIME,  /* Becomes Unix seconds, or stays "now" or "now+SECONDS". */
    FIELD_START, /* The same, or "asap". */
    FIELD_DURATION,
    FIELD_OBJECT,
    FIELD_CURVE, /* An object of numbers by profile name. */
};

struct field {
    const char *name;
    enum field_type type;
    const char *help;
    bool required;
    bool bare;       /* On the command line it may be given without its option. */
    bool keeps_null; /* Null means something of its own. */
    char letter;     /* Its short option. */
    int list_limit;  /* If not 0, it is a list of up to this many. */
    int64_t least;   /* For numbers and durations. */
    int64_t most;
    const char *choices;         /* As in "greedy|optimal". */
    const struct field *members; /* Of an object. */
};

enum role {
    ROLE_ANYONE, /* Even before `auth` over TCP. */
    ROLE_USER,
    ROLE_ADMIN,
    ROLE_AGENT, /* An admin, or the agent of the node that the request names. */
};

enum operation_id {
    OP_HELLO,
    OP_HELP,
    OP_AUTH,
    OP_PROFILES,
    OP_STATUS,
    OP_CALENDAR,
    OP_NODE_LIST,
    OP_RESERVE,
    OP_ALLOCATE,
    OP_SHARE,
    OP_GET,
    OP_LIST,
    OP_RELEASE,
    OP_AMEND,
    OP_EXTEND,
    OP_RENEW,
    OP_QUOTA,
    OP_WATCH,
    OP_HISTORY,
    OP_UTILIZATION,
    OP_GPU_ADD,
    OP_GPU_IMPORT,
    OP_GPU_LIST,
    OP_GPU_DRAIN,
    OP_GPU_DOWN,
    OP_GPU_RESUME,
    OP_GPU_RETIRE,
    OP_MAINTENANCE_ADD,
    OP_MAINTENANCE_CANCEL,
    OP_MAINTENANCE_LIST,
    OP_TENANT_ADD,
    OP_TENANT_SET,
    OP_TENANT_LIST,
    OP_TOKEN_CREATE,
    OP_TOKEN_REVOKE,
    OP_TOKEN_LIST,
    OP_QUOTA_SET,
    OP_WHO,
    OP_LAYOUT,
    OP_REPORT,
    OP_METRICS,
    OP_CHECK,
    OP_TIMEZONE_SET,
    OP_CLOCK_SET,
    OP_AGENT_SYNC,
    OPERATION_COUNT,
};

struct operation {
    const char *name;
    enum role role;
    const struct field *fields; /* Ends with one that has no name. */
    const char *summary;
    bool only_reads;
};

extern const struct operation operations[OPERATION_COUNT];

static inline enum operation_id operation_id(const struct operation *operation)
{
    return (enum operation_id)(operation - operations);
}

/* NULL if there is none. */
const struct operation *operation_find(const char *name);
const struct field *field_find(const struct field *fields, const char *name);

/* "time", "duration", ... */
const char *field_type_name(const struct field *field);
