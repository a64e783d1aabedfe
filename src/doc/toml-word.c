/* TOML's unquoted values: booleans, numbers, dates and times. */
#include "doc/number.h"
#include "doc/syntax.h"

#include <string.h>

static bool
take(const char **at, const char *any_of)
{
    if (**at == '\0' || strchr(any_of, **at) == NULL)
        return false;
    ++*at;
    return true;
}

/* One or more digits, with single underscores between them. */
static bool
take_digits(const char **at, const char *digits)
{
    do {
        size_t count = strspn(*at, digits);
        if (count == 0)
            return false;
        *at += count;
    } while (take(at, "_"));
    return true;
}

static bool
fits_64_bits(const char *integer)
{
    g_autofree char *decimal = number_portable(integer);

    return g_ascii_string_to_signed(decimal, 10, G_MININT64, G_MAXINT64, NULL, NULL);
}

static bool
is_number(const char *word)
{
    static const char *const bases[][2] = {
        {"0x", G_CSET_DIGITS "abcdefABCDEF"}, {"0o", "01234567"}, {"0b", "01"}};
    const char *at = word;

    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        if (g_str_has_prefix(word, bases[i][0])) {
            at += 2;
            return take_digits(&at, bases[i][1]) && *at == '\0' && fits_64_bits(word);
        }
    }
    take(&at, "+-");
    if (g_str_equal(at, "inf") || g_str_equal(at, "nan"))
        return true;
    if (!take(&at, "0") && !take_digits(&at, G_CSET_DIGITS))
        return false;
    if (*at == '\0')
        return fits_64_bits(word);
    if (take(&at, ".") && !take_digits(&at, G_CSET_DIGITS))
        return false;
    if (take(&at, "eE")) {
        take(&at, "+-");
        if (!take_digits(&at, G_CSET_DIGITS))
            return false;
    }
    return *at == '\0';
}

/* Exactly `width` digits, as a number; -1 if they are not there or exceed `most`. */
static int
take_field(const char **at, int width, int most)
{
    int value = 0;

    for (int i = 0; i < width; i++, ++*at) {
        if (!g_ascii_isdigit(**at))
            return -1;
        value = value * 10 + g_ascii_digit_value(**at);
    }
    return value <= most ? value : -1;
}

static bool
take_date(const char **at)
{
    int year = take_field(at, 4, 9999);
    int month = year >= 0 && take(at, "-") ? take_field(at, 2, 12) : -1;
    int day = month > 0 && take(at, "-") ? take_field(at, 2, 31) : -1;

    /* GLib has no year 0, and the calendar repeats every 400 years. */
    return day > 0 && g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)(year + 400));
}

static bool
take_hour_and_minute(const char **at)
{
    return take_field(at, 2, 23) >= 0 && take(at, ":") && take_field(at, 2, 59) >= 0;
}

static bool
take_time(const char **at)
{
    if (!take_hour_and_minute(at) || !take(at, ":") || take_field(at, 2, 60) < 0)
        return false;
    if (!take(at, "."))
        return true;

    size_t fraction = strspn(*at, G_CSET_DIGITS);
    *at += fraction;
    return fraction > 0;
}

static bool
is_date_or_time(const char *word)
{
    const char *at = word;

    if (take_time(&at))
        return *at == '\0';
    at = word;
    if (!take_date(&at))
        return false;
    if (*at == '\0')
        return true;
    if (!take(&at, "Tt ") || !take_time(&at))
        return false;
    if (take(&at, "+-"))
        return take_hour_and_minute(&at) && *at == '\0';
    take(&at, "Zz");
    return *at == '\0';
}

NodeKind
toml_word_kind(const char *word)
{
    if (g_str_equal(word, "true") || g_str_equal(word, "false"))
        return NODE_BOOL;
    if (is_number(word))
        return NODE_NUMBER;
    return is_date_or_time(word) ? NODE_STRING : NODE_NULL;
}
