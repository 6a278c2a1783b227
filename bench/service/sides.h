/* What the load generator talks to. Any failure but a refusal for lack of room ends the program. */
#pragma once

#include <libpq-fe.h>

#include "workload.h"

struct link {
    int socket;
    PGconn *postgresql;
    struct buffer input;
    int64_t sent_at_microseconds;
};

enum answer {
    ANSWER_PENDING,
    ANSWER_ACCEPTED,
    ANSWER_REFUSED,
};

struct side {
    const char *name;
    void (*open)(struct link *link, const char *address);
    void (*send)(struct link *link, const struct wanted *wanted);

    /* Called when the socket is readable. */
    enum answer (*receive)(struct link *link);
};

const struct side *side_named(const char *name);

/* Asks migbook anything, and waits until it is accepted. */
void link_ask(struct link *link, const char *request);
void link_close(struct link *link);
