#include "base/decimal.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const char digits[] = "0123456789";

/* The length of the separator at `text` if a group of three digits follows it, else 0. */
static size_t group_separator(const char *text, char mark)
{
    /* The last two are the narrow space of French and the apostrophe of Swiss spreadsheets. */
    static const char *const separators[] = {".", ",", " ", "'", "\xE2\x80\xAF", "\xE2\x80\x99"};
    for (int i = 0; i < LENGTH(separators) && text[0] != mark; i++) {
        size_t length = strlen(separators[i]);
        if (text_starts_with(text, separators[i]) && strspn(text + length, digits) == 3)
            return length;
    }
    return 0;
}

static void remove_grouping(char *number, char mark)
{
    size_t first_group = strspn(number, digits);
    if (first_group < 1 || first_group > 3 || number[0] == '0')
        return;

    char *at = number + first_group;
    for (size_t length; (length = group_separator(at, mark)) > 0; at += 3)
        memmove(at, at + length, strlen(at + length) + 1);
}

bool decimal_parse(const char *text, char mark, double *out)
{
    struct phrase copy;
    if (strlen(text) >= sizeof copy.text)
        return false;

    TEXT_COPY(copy.text, text);
    remove_grouping(copy.text + (text[0] == '-' || text[0] == '+'), mark);

    char *decimals = strpbrk(copy.text, ".,");
    if (decimals != NULL && *decimals != mark)
        return false;
    if (decimals != NULL)
        *decimals = '.';
    return text_to_number(copy.text, out);
}
