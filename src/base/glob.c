#include "base/glob.h"

#include "base/text.h"

#include <string.h>

#define MOST_EXPANSIONS 256

/* Tests `c` against the "[...]" at `*pattern` and moves past it. An unclosed "[" is literal. */
static bool
class_matches(const char **pattern, gunichar c)
{
    const char *at = *pattern + 1;
    bool negated = *at == '!' || *at == '^';
    bool found = false;

    at += negated;
    const char *end = *at == '\0' ? NULL : strchr(at + 1, ']');
    if (end == NULL) {
        (*pattern)++;
        return c == '[';
    }
    while (at < end) {
        gunichar low = g_utf8_get_char(at);
        gunichar high = low;

        at = g_utf8_next_char(at);
        if (*at == '-' && at + 1 < end) {
            high = g_utf8_get_char(at + 1);
            at = g_utf8_next_char(at + 1);
        }
        found = found || (c >= low && c <= high);
    }
    *pattern = end + 1;
    return found != negated;
}

static bool
character_matches(const char **pattern, gunichar c)
{
    if (**pattern == '[')
        return class_matches(pattern, c);
    gunichar wanted = g_utf8_get_char(*pattern);
    *pattern = g_utf8_next_char(*pattern);
    return wanted == '?' || wanted == c;
}

/* Only the latest star is ever retried, which is enough and keeps the time bounded. */
static bool
name_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL;
    const char *retry = NULL;

    while (*name != '\0') {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern != '\0' && character_matches(&pattern, g_utf8_get_char(name))) {
            name = g_utf8_next_char(name);
        } else if (after_star != NULL) {
            pattern = after_star;
            name = retry = g_utf8_next_char(retry);
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

/* The same walk one level up, with "**" as the star. */
static bool
parts_match(char **patterns, char **names)
{
    char **after_star = NULL;
    char **retry = NULL;

    while (*names != NULL) {
        if (*patterns != NULL && g_str_equal(*patterns, "**")) {
            after_star = ++patterns;
            retry = names;
        } else if (*patterns != NULL && name_matches(*patterns, *names)) {
            patterns++;
            names++;
        } else if (after_star != NULL) {
            patterns = after_star;
            names = ++retry;
        } else {
            return false;
        }
    }
    while (*patterns != NULL && g_str_equal(*patterns, "**"))
        patterns++;
    return *patterns == NULL;
}

bool
glob_match(const char *pattern, const char *path)
{
    size_t fixed = strcspn(pattern, "*?[{");

    if (pattern[fixed] == '\0')
        return g_str_equal(pattern, path);
    /* One less, as a final "**" also matches the folder itself. */
    if (fixed > 0 && strncmp(pattern, path, fixed - 1) != 0)
        return false;

    g_autofree char *valid_pattern = g_utf8_make_valid(pattern, -1);
    g_autofree char *valid_path = g_utf8_make_valid(path, -1);
    g_autoptr(GPtrArray) plain = glob_expand_braces(valid_pattern);
    g_auto(GStrv) names = g_strsplit(valid_path, "/", -1);
    for (guint i = 0; i < plain->len; i++) {
        g_auto(GStrv) patterns = g_strsplit(plain->pdata[i], "/", -1);

        if (parts_match(patterns, names))
            return true;
    }
    return false;
}

/* The first of `stops` outside braces, or the end of the text. */
static const char *
next_outside_braces(const char *text, const char *stops)
{
    for (guint depth = 0; *text != '\0'; text++) {
        if (depth == 0 && strchr(stops, *text) != NULL)
            break;
        if (*text == '{')
            depth++;
        else if (*text == '}' && depth > 0)
            depth--;
    }
    return text;
}

GPtrArray *
glob_split(const char *list)
{
    GPtrArray *patterns = strings_new();

    while (*list != '\0') {
        const char *end = next_outside_braces(list, ",");
        Slice pattern = slice_trim(slice_between(list, end));

        if (pattern.size > 0)
            g_ptr_array_add(patterns, slice_dup(pattern));
        list = end + (*end == ',');
    }
    return patterns;
}

static bool
expand_into(const char *pattern, guint depth, GPtrArray *plain)
{
    const char *open = strchr(pattern, '{');
    const char *close = open == NULL ? "" : next_outside_braces(open + 1, "}");

    if (*close == '\0') {
        g_ptr_array_add(plain, g_strdup(pattern));
        return plain->len <= MOST_EXPANSIONS;
    }
    for (const char *start = open + 1; start <= close;) {
        const char *end = next_outside_braces(start, ",}");
        g_autofree char *choice = g_strdup_printf("%.*s%.*s%s", (int)(open - pattern), pattern,
                                                  (int)(end - start), start, close + 1);

        if (depth >= MOST_EXPANSIONS / 8 || !expand_into(choice, depth + 1, plain))
            return false;
        start = end + 1;
    }
    return true;
}

GPtrArray *
glob_expand_braces(const char *pattern)
{
    GPtrArray *plain = strings_new();

    if (!expand_into(pattern, 0, plain)) {
        g_ptr_array_set_size(plain, 0);
        g_ptr_array_add(plain, g_strdup(pattern));
    }
    return plain;
}
