#include "render/naming.h"

#include <string.h>

bool
naming_from_text(const char *text, Naming *naming)
{
    static const char *const names[] = {"colon", "dash", "nested", "singular", "agent"};

    for (*naming = 0; *naming < G_N_ELEMENTS(names); (*naming)++) {
        if (g_strcmp0(text, names[*naming]) == 0)
            return true;
    }
    *naming = NAMING_DASH;
    return false;
}

static char *
name_triple(Naming naming, const char *prefix, const char *module, const char *type,
            const char *name)
{
    if (naming == NAMING_NESTED)
        return g_strdup_printf("%s/%s/%s-%s", prefix, type, module, name);
    if (naming == NAMING_SINGULAR)
        return g_strdup_printf("%s-%.*s-%s-%s", prefix,
                               (int)strlen(type) - g_str_has_suffix(type, "s"), type, module, name);
    if (!g_str_equal(type, "agents"))
        return NULL;
    g_autofree char *own = g_strconcat("-", module, NULL);
    return g_strconcat(prefix, g_str_has_suffix(prefix, own) ? "" : own, "-", name, ".agent", NULL);
}

char *
naming_flatten(Naming naming, const char *prefix, const char *path)
{
    size_t size = strlen(path) - (g_str_has_suffix(path, ".md") ? strlen(".md") : 0);
    g_autofree char *stem = g_strndup(path, size);
    g_auto(GStrv) parts = naming <= NAMING_DASH ? NULL : g_strsplit_set(stem, "/\\", -1);

    if (parts != NULL && g_strv_length(parts) == 3)
        return name_triple(naming, prefix, parts[0], parts[1], parts[2]);
    return g_strdelimit(g_strjoin("/", prefix, stem, NULL),
                        "/\\:", naming == NAMING_COLON ? ':' : '-');
}
