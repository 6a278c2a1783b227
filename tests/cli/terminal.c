#include "terminal.h"

#include <string.h>

pid_t berlin_start(void)
{
    return service_start("--fleet 2xA100-40GB --timezone Europe/Berlin " SIMULATED_CLOCK);
}

const char *errors_of(const char *command, int status)
{
    struct outcome outcome = shell("%s", command);
    REQUIRE(outcome.status == status, "%s: status %d, not %d: %s", command, outcome.status, status,
            outcome.errors);
    return outcome.errors;
}

cJSON *json_of(const char *command)
{
    return parsed(shell_ok("%s --json", command));
}

const char *new_member(const char *user, const char *tenant)
{
    shell_ok("migbook-admin tenant add %s --users %s", tenant, user);
    const char *token = shell_ok("migbook-admin token create %s --tenant %s", user, tenant);
    return test_format("MIGBOOK_TOKEN=%.*s", (int)strcspn(token, "\n"), token);
}
