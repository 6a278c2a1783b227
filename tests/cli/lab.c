#include "lab.h"

#include <string.h>

pid_t lab_start(void)
{
    return service_start("--fleet 2xA100-40GB --timezone Europe/Berlin " SIMULATED_CLOCK);
}

const char *lab_errors(const char *command, int status)
{
    struct outcome outcome = shell("%s", command);
    REQUIRE(outcome.status == status, "%s: status %d, not %d: %s", command, outcome.status, status,
            outcome.errors);
    return outcome.errors;
}

cJSON *lab_json(const char *command)
{
    return parsed(shell_ok("%s --json", command));
}

const char *lab_member(const char *user, const char *tenant)
{
    shell_ok("migbook-admin tenant add %s --users %s", tenant, user);
    const char *token = shell_ok("migbook-admin token create %s --tenant %s", user, tenant);
    return test_format("MIGBOOK_TOKEN=%.*s", (int)strcspn(token, "\n"), token);
}
