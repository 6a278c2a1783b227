/* Running a command on a reservation: the part that `run` and `profile` share. */
#pragma once

#include "cli.h"
#include "process.h"

enum {
    JOB_TIMED_OUT = 124,
    JOB_NOT_STARTED = 125,
};

struct job {
    char **command;
    struct streams streams;

    /* The result. */
    int status;
    double seconds;
    int signal; /* One that was sent to us meanwhile, or 0. */
};

/* Checks that there is a command, and reaches the service. */
bool job_prepare(struct cli *cli);

/* A `reserve` request from the options, for this node. NULL if they are wrong. */
cJSON *job_request(struct cli *cli, const char *node);

/* The name of the node on which this machine may run jobs: its own, or a simulated one. It is NULL
 * where any will do. The caller frees it. */
bool job_choose_node(struct cli *cli, char **node);

/* Reserves by `request`, which it deletes, or with NULL takes --reservation. Then it runs the job
 * to its end. Returns false if the command was never started. */
bool job_run(struct cli *cli, cJSON *request, struct job *job);

/* The devices of a reservation that is ready on this machine, with commas between. It is
 * STATUS_BUSY while that is still to come. */
bool job_devices(struct cli *cli, const cJSON *reservation, struct buffer *devices);
