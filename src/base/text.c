#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"

struct phrase phrase_format(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

bool text_equal(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

static const char *skip_punctuation(const char *text)
{
    while (*text != '\0' && !isalnum((unsigned char)*text))
        text++;
    return text;
}

bool text_equal_loosely(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_punctuation(a);
        b = skip_punctuation(b);
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (*a == '\0' || *b == '\0')
            return true;
    }
}

/* Whether at most `slips` letters were added, left out, changed or swapped with a neighbour. */
static bool is_within(const char *a, const char *b, int slips)
{
    while (*a != '\0' && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
        a++;
        b++;
    }
    if (*a == '\0' || *b == '\0')
        return strlen(a) + strlen(b) <= (size_t)slips;
    if (slips-- == 0)
        return false;

    bool swapped = a[0] == b[1] && a[1] == b[0];
    return is_within(a + 1, b, slips) || is_within(a, b + 1, slips) ||
           is_within(a + 1, b + 1, slips) || (swapped && is_within(a + 2, b + 2, slips));
}

bool text_resembles(const char *typed, const char *word)
{
    const size_t long_word = 7;
    return is_within(typed, word, strlen(word) >= long_word ? 2 : 1);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

int text_choice(const char *text, const char *const *choices, int count)
{
    for (int i = 0; i < count; i++)
        if (text_equal(text, choices[i]))
            return i;
    return -1;
}

char *text_duplicate(const char *text)
{
    return text != NULL ? duplicate(text, strlen(text) + 1) : NULL;
}

void text_replace(char **slot, const char *text)
{
    char *copy = text_duplicate(text);
    free(*slot);
    *slot = copy;
}

void text_copy(char *target, size_t size, const char *text)
{
    size_t length = text != NULL ? strnlen(text, size - 1) : 0;
    if (length > 0)
        memmove(target, text, length);
    target[length] = '\0';
}

const char *text_or(const char *text, const char *fallback)
{
    return text != NULL ? text : fallback;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;

    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

void text_lower(char *text)
{
    for (; *text != '\0'; text++)
        *text = (char)tolower((unsigned char)*text);
}

const char *text_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

bool text_to_integer(const char *text, int64_t *out)
{
    if (!isdigit((unsigned char)text[text[0] == '-']))
        return false;

    char *end = NULL;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return errno == 0 && *end == '\0';
}

bool text_to_number(const char *text, double *out)
{
    /* strtod alone would also take "nan", "inf" and hexadecimal. */
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;

    char *end = NULL;
    *out = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*out);
}

/* The bytes in the character at `text`, or 0 if it is not valid UTF-8. */
static int text_decode(const char *text, size_t length, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;

    int size = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if ((size_t)size > length)
        return 0;

    *character &= 0x7FU >> size;
    for (int i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3FU);
    }

    bool surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character < least[size] || *character > 0x10FFFF || surrogate ? 0 : size;
}

bool text_is_utf8(const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        uint32_t character = 0;
        bool ascii = (unsigned char)text[at] < 0x80;
        int size = ascii ? 1 : text_decode(text + at, length - at, &character);
        if (size == 0)
            return false;
        at += (size_t)size;
    }
    return true;
}

/* The overrides of writing direction count too: they reorder the rest of a line. */
static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7F && character <= 0x9F) ||
           (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

static size_t printable_length(const char *text, size_t length)
{
    size_t at = 0;
    while (at < length) {
        uint32_t character = 0;
        int size = text_decode(text + at, length - at, &character);
        if (size == 0 || is_control(character))
            break;
        at += (size_t)size;
    }
    return at;
}

bool text_is_printable(const char *text)
{
    size_t length = strlen(text);
    return printable_length(text, length) == length;
}

void text_make_printable(char *text)
{
    size_t length = strlen(text);
    for (size_t at = printable_length(text, length); at < length;) {
        text[at] = '?';
        at += printable_length(text + at, length - at);
    }
}

static int wide_character_width(uint32_t character)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (utf8 == (locale_t)0)
        return 1;

    locale_t before = uselocale(utf8);
    int width = wcwidth((wchar_t)character);
    uselocale(before);
    freelocale(utf8);
    return width < 0 ? 1 : width;
}

int text_width(const char *text)
{
    size_t length = strlen(text);
    int width = 0;
    for (size_t at = 0; at < length;) {
        uint32_t character = 0;
        int size = text_decode(text + at, length - at, &character);
        width += size > 1 ? wide_character_width(character) : 1;
        at += (size_t)MAXIMUM(size, 1);
    }
    return width;
}
