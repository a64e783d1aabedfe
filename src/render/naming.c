#include "render/naming.h"

#include <string.h>

bool
naming_from_text(const char *text, Naming *naming)
{
    *naming = g_strcmp0(text, "colon") == 0 ? NAMING_COLON : NAMING_DASH;
    return *naming == NAMING_COLON || g_strcmp0(text, "dash") == 0;
}

char *
naming_flatten(Naming naming, const char *prefix, const char *path)
{
    size_t size = strlen(path) - (g_str_has_suffix(path, ".md") ? strlen(".md") : 0);
    char *name = g_strdup_printf("%s/%.*s", prefix, (int)size, path);

    return g_strdelimit(name, "/\\:", naming == NAMING_COLON ? ':' : '-');
}
