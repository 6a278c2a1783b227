/* Numbers as spreadsheets show them, in any country: 1234.5, 1,234.5, 1.234,5 or 1 234,5. */
#pragma once

#include <stdbool.h>

/* Reads all of `text`, given that `mark` ('.' or ',') comes before the decimals. The other of the
 * two, a space or an apostrophe may stand between groups of three digits. */
bool decimal_parse(const char *text, char mark, double *out);
