/* The built programs, run as a user runs them. Every wait is for a condition, and is bounded by
 * the test's timeout. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "support/test.h"

/* A Monday, six days before the clocks go forward in Berlin. */
#define TEST_EPOCH "2027-03-22T00:00:00Z"
#define SIMULATED_CLOCK "--simulated-clock " TEST_EPOCH

struct outcome {
    int status; /* 128 + N after signal N. */
    const char *output;
    const char *errors;
};

/* Runs a bash command to its end. */
struct outcome shell(const char *format, ...) PRINTF_LIKE(1);

/* The same, but it fails the test unless the status is 0. Returns the output. */
const char *shell_ok(const char *format, ...) PRINTF_LIKE(1);

/* Starts a bash command. Begin it with `exec` to get the program's own id. */
pid_t background(const char *format, ...) PRINTF_LIKE(1);
int wait_for_exit(pid_t process);

/* One step of waiting for a condition. */
void pause_briefly(void);

/* Runs migbookd on ledger.db and migbook.sock, logging to service.log, until it accepts. The
 * second waits for one that the test has started in some other way. */
pid_t service_start(const char *options);
pid_t service_await(pid_t service);

/* The first sends SIGTERM and expects status 0, the second SIGKILL. */
void service_stop(pid_t service);
void service_kill(pid_t service);

/* A connection to migbook.sock. */
struct line {
    int socket;
    FILE *replies;
};

struct line line_open(void);
void line_close(struct line line);

/* Sends exactly these bytes. False if the service has closed the connection. */
bool line_send(struct line line, const char *bytes);

/* The next reply, or NULL at the end of the connection. */
cJSON *line_receive(struct line line);

/* Sends one request, adding the newline, and returns its reply. */
cJSON *line_ask(struct line line, const char *format, ...) PRINTF_LIKE(2);
