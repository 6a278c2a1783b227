/* The README's exchange is what the programs print. */
#include "support/programs.h"

TEST(the_exchange_is_real)
{
    const char *shown =
        shell_ok("sed -n '/^```console/,/^```$/{/```/!p}' '" SOURCE_FOLDER "/README.md'");
    ASSERT_CONTAINS(shown, "$ migbook reserve");
    write_file("exchange", shown);

    /* The fleet of scripts/run. */
    pid_t service =
        service_start("--fleet 4xA100-40GB --timezone UTC --simulated-clock 2027-03-22T09:00:00Z");
    const char *real = shell_ok("sed -n 's/^\\$ //p' exchange | while read -r command; do"
                                "  echo \"\\$ $command\"; eval \"$command\" 2>&1 </dev/null;"
                                " done | sed 's/held by    .* of/held by    alice of/'");
    ck_assert_str_eq(real, shown);
    service_stop(service);
}
