#include "doc/number.h"

#include <string.h>

static guint
base_of(const char *digits)
{
    if (digits[0] != '0')
        return 10;
    switch (digits[1]) {
    case 'x':
        return 16;
    case 'o':
        return 8;
    case 'b':
        return 2;
    default:
        return 10;
    }
}

/* JSON wants a digit on both sides of the point, and no leading zero. */
static void
append_decimal(GString *out, const char *digits)
{
    while (digits[0] == '0' && g_ascii_isdigit(digits[1]))
        digits++;
    if (digits[0] == '.')
        g_string_append_c(out, '0');
    for (const char *at = digits; *at != '\0'; at++) {
        g_string_append_c(out, *at);
        if (*at == '.' && !g_ascii_isdigit(at[1]))
            g_string_append_c(out, '0');
    }
}

char *
number_portable(const char *text)
{
    g_autoptr(GString) bare = g_string_new(NULL);
    for (const char *at = text + strspn(text, "+-"); *at != '\0'; at++) {
        if (*at != '_')
            g_string_append_c(bare, *at);
    }

    const char *word = bare->str + (bare->str[0] == '.');
    if (g_ascii_strcasecmp(word, "nan") == 0)
        return g_strdup("nan");

    GString *out = g_string_new(text[0] == '-' ? "-" : "");
    guint base = base_of(bare->str);
    if (g_ascii_strcasecmp(word, "inf") == 0)
        g_string_append(out, "inf");
    else if (base != 10)
        g_string_append_printf(out, "%" G_GUINT64_FORMAT,
                               g_ascii_strtoull(bare->str + 2, NULL, base));
    else
        append_decimal(out, bare->str);
    return g_string_free(out, FALSE);
}

bool
number_is_finite(const char *portable)
{
    return g_ascii_isdigit(portable[portable[0] == '-']);
}

char *
number_canonical(const char *text)
{
    g_autofree char *portable = number_portable(text);
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];

    /* A whole number may have more digits than a double holds. */
    if (portable[strspn(portable, "-" G_CSET_DIGITS)] == '\0' || !number_is_finite(portable))
        return g_steal_pointer(&portable);
    return g_strdup(g_ascii_dtostr(buffer, sizeof buffer, g_ascii_strtod(portable, NULL)));
}
