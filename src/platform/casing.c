#include "platform/casing.h"

#include "base/text.h"

#define WORD_BREAKS "[-_\\s]+|(?<=[a-z])(?=[A-Z])"

char *
casing_capitalized(const char *text)
{
    const char *rest = *text == '\0' ? text : g_utf8_next_char(text);
    g_autofree char *first = g_utf8_strup(text, rest - text);

    return g_strconcat(first, rest, NULL);
}

char *
casing_upper(const char *text)
{
    return g_utf8_strup(text, -1);
}

char *
casing_lower(const char *text)
{
    return g_utf8_strdown(text, -1);
}

/* The words of `text` in lower case, with a capital from word number `capitals_from` on. */
static char *
rejoin(const char *text, const char *breaks, guint capitals_from, const char *separator)
{
    g_autoptr(GRegex) regex = g_regex_new(breaks, 0, 0, NULL);
    g_autofree char *spaced = g_regex_replace_literal(regex, text, -1, 0, " ", 0, NULL);
    g_auto(GStrv) parts = g_strsplit(spaced != NULL ? spaced : text, " ", -1);
    g_autoptr(GPtrArray) words = strings_new();

    for (char **part = parts; *part != NULL; part++) {
        g_autofree char *word = casing_lower(*part);

        if (*word != '\0')
            g_ptr_array_add(words,
                            words->len < capitals_from ? g_strdup(word) : casing_capitalized(word));
    }
    return strings_join(words, separator);
}

char *
casing_title(const char *text)
{
    return rejoin(text, "\\s+", 0, " ");
}

char *
casing_camel(const char *text)
{
    return rejoin(text, WORD_BREAKS, 1, "");
}

char *
casing_kebab(const char *text)
{
    return rejoin(text, WORD_BREAKS, G_MAXUINT, "-");
}

char *
casing_snake(const char *text)
{
    return rejoin(text, WORD_BREAKS, G_MAXUINT, "_");
}
