/* A service with the shim in it, and what the tests of this folder do with it. */
#pragma once

#include <limits.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "shim/shim.h"
#include "support/programs.h"

/* Users and groups without names, so that the service calls them by their numbers. */
enum {
    ALICE = 3000001,
    BOB = 3000002,
};

#define ONE_GPU "--fleet 1xA100-40GB " SIMULATED_CLOCK
#define SMALL_RESERVE "reserve profile=1g.5gb duration=1h"

struct rig {
    struct shim *shim;
    pid_t service;
};

/* The first starts nothing yet. */
struct rig rig_prepare(void);
struct rig rig_open(const char *options);

/* `prelude` is run by the shell first. Both start the service, and the second waits for it. */
void rig_launch(struct rig *rig, const char *prelude, const char *options);
void rig_start(struct rig *rig, const char *options);

/* Waits until the service accepts, and gives -1, or until it ends, and gives its status. */
int rig_await(const struct rig *rig);

/* From now on, counts the calls that can have this fault and fails those in the range. */
void rig_fail(struct rig *rig, enum fault fault, long first, long last);
void rig_heal(struct rig *rig);

/* Sets a soft limit of the running service. */
void rig_limit(const struct rig *rig, int resource, rlim_t amount);
bool rig_is_sanitized(const struct rig *rig);

/* A connection of another user, whose identity the service has settled. */
struct line rig_connect_as(struct rig *rig, unsigned uid);

/* Puts ALICE and BOB into a tenant each, named alice and bob, without limits. */
void add_both_tenants(struct line admin);

/* Without waiting: whether a reply, or the end of the connection, has come. */
bool line_has_news(struct line line);

/* Sends without waiting, and returns how much was taken, or -1 if the connection is closed. */
ssize_t line_offer(struct line line, const char *bytes, size_t length);

/* Lets this process have thousands of connections. Returns how many files it may open. */
rlim_t allow_many_files(void);

/* Fails the test if the service has ever had more memory. Not under a sanitizer, which keeps what
 * is freed. */
void require_peak_below(const struct rig *rig, int mebibytes);

void require_sound_ledger(struct line line);
char *repeated(const char *text, int times);

#define AWAIT(condition) \
    while (!(condition)) \
    pause_briefly()
