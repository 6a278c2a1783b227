/* migbookd: its options, and the order in which things open and close. */
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/program.h"
#include "base/time_text.h"
#include "server/server.h"
#include "wire/endpoint.h"
#include "wire/operations.h"

static const struct option table[] = {
    {"db", 0, "FILE", "The ledger; it is created if it does not exist", NULL},
    {"socket", 0, "PATH", "The Unix socket to serve", NULL},
    {"admin-group", 0, "GROUP", "Its members are admins, beside root and this user", NULL},
    {"timezone", 0, "ZONE", "For a new ledger: where days begin (default: this machine's)", NULL},
    {"fleet", 0, "FLEET", "For a new ledger: simulated GPUs, as in 4xA100-40GB", NULL},
    {"simulated-clock", 0, "TIME", "Time stands still there until clock.set moves it", NULL},
    {"listen", 0, "HOST:PORT", "Also serve over TLS, to holders of tokens", NULL},
    {"tls-cert", 0, "FILE", "The certificate chain for --listen, in PEM", NULL},
    {"tls-key", 0, "FILE", "Its private key", NULL},
    {0},
};

static bool check_options(const struct options *options, struct ledger_setup *setup,
                          struct error *error)
{
    int tls_parts = (options_get(options, "listen") != NULL) +
                    (options_get(options, "tls-cert") != NULL) +
                    (options_get(options, "tls-key") != NULL);
    if (tls_parts != 0 && tls_parts != 3)
        return FAIL_INPUT(error, "--listen, --tls-cert and --tls-key go together: there is no TCP "
                                 "without TLS");

    const char *clock = options_get(options, "simulated-clock");
    setup->simulated = clock != NULL;
    setup->now = wall_clock();
    if (clock != NULL && !text_equal(clock, "now") && !time_parse(clock, &setup->now))
        return FAIL_INPUT(error, "--simulated-clock must be a time such as 2027-03-22T00:00:00Z");
    return ledger_check_setup(setup, error);
}

static void log_ledger(const struct ledger *ledger, const struct options *options)
{
    const struct settings *settings = &ledger->catalog.settings;
    log_line("migbookd %s opened %s: %d live reservations, time zone %s, %s clock", MIGBOOK_VERSION,
             store_path(ledger->store), ledger->bookings.count, settings->timezone,
             settings->simulated ? "simulated" : "real");

    const char *zone = options_get(options, "timezone");
    if (zone != NULL && !text_equal(zone, settings->timezone))
        log_line(
            "--timezone applies only to a new ledger; 'migbook-admin timezone set' changes it");
}

static bool serve(const struct options *options, const struct ledger_setup *setup,
                  const char *ledger_path, const char *socket, struct error *error)
{
    struct server_options server_options = {
        .socket = socket,
        .admin_group = options_get(options, "admin-group"),
        .listen = options_get(options, "listen"),
        .certificate = options_get(options, "tls-cert"),
        .key = options_get(options, "tls-key"),
    };
    struct server *server = NEW(struct server);
    struct ledger *ledger = NULL;

    if (server_open(server, &server_options, error) &&
        file_make_parents(ledger_path, 0700, error)) {
        struct store *store = store_open(ledger_path, error);
        ledger = store != NULL ? ledger_open(store, setup, error) : NULL;
    }
    if (ledger != NULL)
        log_ledger(ledger, options);
    bool served = ledger != NULL && server_run(server, ledger, error);

    server_close(server);
    ledger_close(ledger);
    free(server);
    return served;
}

static bool run(const struct options *options, struct error *error)
{
    char owner[NAME_SIZE];
    endpoint_user_name(geteuid(), owner);
    struct phrase machine_zone = zone_of_machine();
    struct ledger_setup setup = {
        .timezone = text_or(options_get(options, "timezone"), machine_zone.text),
        .fleet = options_get(options, "fleet"),
        .owner = owner,
    };
    if (!check_options(options, &setup, error))
        return false;

    struct buffer ledger = {0};
    struct buffer socket = {0};
    endpoint_default_ledger(&ledger);
    endpoint_default_socket(&socket);
    bool served = serve(options, &setup, text_or(options_get(options, "db"), ledger.bytes),
                        text_or(options_get(options, "socket"), socket.bytes), error);
    buffer_free(&ledger);
    buffer_free(&socket);
    return served;
}

int main(int count, char **words)
{
    const struct program program = {
        .name = "migbookd",
        .version = MIGBOOK_VERSION,
        .summary = "keep a ledger of GPU reservations",
        .description = "The service that keeps a migbook ledger. It runs in the foreground and "
                       "logs to standard error.",
        .examples = "--db lab.db --socket lab.sock --fleet 4xA100-40GB",
        .options = {table},
        .run = run,
    };
    return program_main(&program, words + (count > 0));
}
