/* A service on two simulated A100s in Berlin, where it is Monday 2027-03-22, 01:00. */
#pragma once

#include "base/memory.h"
#include "support/programs.h"

pid_t berlin_start(void);

/* Each runs a command, and fails the test unless it ends as named and says `part`: on standard
 * output, or for the last two on standard error. */
#define PRINTS(command, part) ASSERT_CONTAINS(shell_ok("%s", command), part)
#define MENTIONS(command, part) ASSERT_CONTAINS(errors_of(command, 0), part)
#define FAILS(command, status, part) ASSERT_CONTAINS(errors_of(command, status), part)

const char *errors_of(const char *command, int status);

/* What a command prints with --json. */
cJSON *json_of(const char *command);

/* What to put before a command to run it as a new tenant's one member. */
const char *new_member(const char *user, const char *tenant);
