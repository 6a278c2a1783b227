/* Sends migbook one request several times, and prints the milliseconds that each reply took. */
#include <err.h>
#include <stdio.h>

#include "base/time_text.h"
#include "sides.h"

int main(int count, char **words)
{
    if (count != 4)
        errx(2, "usage: ask SOCKET TIMES REQUEST");

    struct link link = {0};
    side_named("migbook")->open(&link, words[1]);
    for (int64_t left = number_argument(words[2]); left > 0; left--) {
        int64_t began = monotonic_microseconds();
        link_ask(&link, words[3]);
        printf("%.2f\n", (double)(monotonic_microseconds() - began) / 1000);
    }
    link_close(&link);
    return 0;
}
