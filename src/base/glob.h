/* Path patterns: `*`, `?`, `**`, `[a-z]` and `{a,b}`. A wildcard matches dotfiles too. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Takes time proportional to pattern times path at worst. */
bool glob_match(const char *pattern, const char *path);

/* Splits "a/ **, *.{c,h}" at the commas outside braces, into trimmed, non-empty strings. */
GPtrArray *glob_split(const char *list);

/* "*.{c,h}" gives "*.c" and "*.h". A pattern with over 256 expansions comes back as it is. */
GPtrArray *glob_expand_braces(const char *pattern);
