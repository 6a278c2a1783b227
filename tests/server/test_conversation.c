#include "support/programs.h"

TEST(a_reservation_outlives_the_service)
{
    pid_t service = service_start("--fleet 1xA100-40GB " SIMULATED_CLOCK);
    struct line line = line_open();
    ACCEPTED(line_ask(line, "reserve profile=7g.40gb duration=2h"));
    line_close(line);
    service_kill(service);

    service = service_start(SIMULATED_CLOCK);
    line = line_open();
    ck_assert_str_eq(text_at(line_ask(line, "get id=1"), "reservation.instances.0.gpu"), "sim:0");
    REFUSED(line_ask(line, "reserve profile=1g.5gb duration=1h"), "no_capacity");
    line_close(line);
    service_stop(service);
}
