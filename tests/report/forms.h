/* A lab's report in all of its forms. They last until the test ends. */
#pragma once

#include "support/lab.h"

struct forms {
    const cJSON *json;
    const char *html;
    const char *text;
    const char *csv;
};

/* `period` is a day such as 2027-03-22, or a month such as 2027-03. */
const cJSON *report_on(struct lab *lab, const char *period);
struct forms forms_on(struct lab *lab, const char *period);

/* The sum of a member over a list's rows. */
int64_t sum_of(const cJSON *report, const char *list, const char *member);
