/* Carries a path from the pattern that it matches over to another pattern. */
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "platform/target.h"

#define CAPTURE "{name}"

/* What the wildcards of a pattern matched. */
typedef struct {
    char *folders; /* Between the pattern's fixed part and the file. May be "". */
    const char *leaf;
    char *stem;     /* The leaf, less what the pattern spells out around its `*`. */
    char *captured; /* What "{name}" stood for, or NULL. */
} Match;

static void
match_clear(Match *match)
{
    g_free(match->folders);
    g_free(match->stem);
    g_free(match->captured);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Match, match_clear)

static char *
replaced(const char *text, const char *old, const char *new)
{
    GString *result = g_string_new(text);

    string_replace_all(result, old, new);
    return g_string_free(result, FALSE);
}

/* What lies between the text before the first `*` of `part` and the text after its last. */
static char *
starred_text(const char *part, const char *name)
{
    size_t before = strcspn(part, "*");
    size_t after = strlen(strrchr(part, '*') + 1);

    if (strchr(part, '[') != NULL || before + after > strlen(name))
        return g_strndup(name, (gsize)(path_extension(name) - name));
    return g_strndup(name + before, strlen(name) - before - after);
}

static char *
capture(const char *pattern, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(pattern, "/", -1);
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    guint skipped = 0;

    for (guint i = 0; parts[i] != NULL; i++) {
        if (g_str_equal(parts[i], "**"))
            skipped = g_strv_length(names) - g_strv_length(parts);
        if (strstr(parts[i], CAPTURE) != NULL && i + skipped < g_strv_length(names)) {
            g_autofree char *part = replaced(parts[i], CAPTURE, "*");

            return starred_text(part, names[i + skipped]);
        }
    }
    return NULL;
}

/* What follows the folders that `pattern` fixes: those before its last `**`, else those before its
 * first wildcard. */
static const char *
carried_part(const char *pattern, const char *path)
{
    const char *deep = g_strrstr(pattern, "**");
    size_t size = deep != NULL ? (size_t)(deep - pattern) : strcspn(pattern, "*?[");

    while (size > 0 && pattern[size - 1] != '/')
        size--;
    if (size == 0 || strncmp(pattern, path, size) == 0)
        return path + size;
    g_autofree char *head = g_strndup(pattern, size - 1);

    for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(path, (gsize)(slash - path));

        if (glob_match(head, folder))
            return slash + 1;
    }
    return path_name(path);
}

static bool
match_plain(const char *pattern, const char *path, Match *match)
{
    if (!glob_match(pattern, path))
        return false;
    const char *last = path_name(pattern);
    bool names_ending = strchr(last, '*') != NULL && !g_str_has_suffix(last, "*");

    match->folders = path_parent(carried_part(pattern, path));
    match->leaf = path_name(path);
    match->stem = names_ending
                      ? starred_text(last, match->leaf)
                      : g_strndup(match->leaf, (gsize)(path_extension(path) - match->leaf));
    return true;
}

static bool
match_pattern(const char *pattern, const char *path, Match *match)
{
    if (strchr(pattern, '{') == NULL)
        return match_plain(pattern, path, match);
    g_autofree char *starred = replaced(pattern, CAPTURE, "*");
    g_autoptr(GPtrArray) choices = glob_expand_braces(starred);

    for (guint i = 0; i < choices->len; i++) {
        if (match_plain(choices->pdata[i], path, match)) {
            match->captured = capture(pattern, path);
            return true;
        }
    }
    return false;
}

static char *
fill_leaf(const char *part, const Match *match, bool flatten)
{
    const char *ending = strrchr(part, '*') + 1;
    g_autofree char *name =
        path_join(flatten ? match->folders : "", *ending == '\0' ? match->leaf : match->stem);

    return g_strdup_printf("%.*s%s%s", (int)strcspn(part, "*"), part, g_strdelimit(name, "/", '-'),
                           ending);
}

static char *
fill_pattern(const char *pattern, const Match *match, bool keep_names_apart)
{
    g_autofree char *folder = path_parent(pattern);
    const char *last = path_name(pattern);
    bool deep_leaf = g_str_equal(last, "**");
    bool flat = !deep_leaf && strchr(folder, '*') == NULL;
    g_autofree char *leaf = strchr(last, '*') == NULL
                                ? g_strdup(last)
                                : fill_leaf(last, match, flat && keep_names_apart);

    if (flat)
        return path_join(folder, leaf);
    /* The folders that were matched take the place of the first wildcard folder. */
    size_t fixed = strcspn(pattern, "*");

    while (fixed > 0 && pattern[fixed - 1] != '/')
        fixed--;
    g_autofree char *head = g_strndup(pattern, fixed);
    const char *tail = deep_leaf ? NULL : strchr(strrchr(folder, '*'), '/');

    return g_build_path("/", head, match->folders, tail != NULL ? tail + 1 : "", leaf, NULL);
}

char *
route_map(const Route *route, const char *path)
{
    for (guint i = 0; i < route->from->len; i++) {
        g_auto(Match) match = {0};

        if (!match_pattern(route->from->pdata[i], path, &match))
            continue;
        g_autofree char *filled = fill_pattern(route->to, &match, route->dialect != NULL);

        if (match.captured == NULL)
            return g_steal_pointer(&filled);
        return replaced(filled, CAPTURE, match.captured);
    }
    return NULL;
}

char *
pattern_folder(const char *pattern)
{
    size_t size = strcspn(pattern, "*?[{");

    if (pattern[size] == '\0')
        return g_strdup(pattern);
    while (size > 0 && pattern[size] != '/')
        size--;
    return g_strndup(pattern, size);
}
