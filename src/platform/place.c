#include "platform/place.h"

#include "base/path.h"
#include "base/text.h"

/* In any spelling that some file system takes for the same folder. */
static bool
is_own(const char *path)
{
    g_autofree char *top = g_strndup(path, strcspn(path, "/:"));
    g_autofree char *folded = path_fold(top);

    if (!g_str_has_prefix(folded, OWN_FOLDER))
        return false;
    const char *rest = folded + strlen(OWN_FOLDER);
    return rest[strspn(rest, ". ")] == '\0';
}

bool
place_is_allowed(const char *path, Scope scope)
{
    if (*path == '/')
        return scope == SCOPE_USER && path_is_safe(path + 1);
    return path_is_safe(path) && !is_own(path);
}

char *
place_in_project(const char *path)
{
    g_autofree char *normal = path_below(path, "~") == NULL ? path_normalize(path) : NULL;

    if (normal == NULL || (*normal != '\0' && !place_is_allowed(normal, SCOPE_PROJECT)))
        return NULL;
    return g_steal_pointer(&normal);
}

/* Where a variable of `env` has moved the absolute `path`, or NULL if none has. */
static char *
moved_by_variable(const char *path, const char *home, const Node *env)
{
    for (guint i = 0; i < node_length(env); i++) {
        const Node *variable = node_at(env, i);
        const char *value = g_getenv(variable->key);

        if (value == NULL || *value != '/')
            continue;
        g_autoptr(GPtrArray) folders = node_strings(variable);
        for (guint j = 0; j < folders->len; j++) {
            const char *in_home = path_below(folders->pdata[j], "~");
            g_autofree char *folder =
                path_join(home, in_home != NULL ? in_home : folders->pdata[j]);
            const char *rest = path_below(path, folder);

            if (rest != NULL)
                return g_canonicalize_filename(rest, value);
        }
    }
    return NULL;
}

char *
place_in_home(const char *path, const char *home, const Node *env)
{
    const char *in_home = path_below(path, "~");
    g_autofree char *usual = g_canonicalize_filename(in_home != NULL ? in_home : path, home);
    g_autofree char *moved = moved_by_variable(usual, home, env);
    const char *absolute = moved != NULL ? moved : usual;
    const char *relative = path_below(absolute, home);
    const char *place = relative != NULL ? relative : absolute;

    return *place == '\0' || place_is_allowed(place, SCOPE_USER) ? g_strdup(place) : NULL;
}
