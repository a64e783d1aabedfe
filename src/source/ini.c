#include "source/ini.h"

#include "base/fs.h"
#include "base/limits.h"
#include "base/text.h"

#include <string.h>

static char *
value_of(char *text)
{
    char *close = *text == '"' || *text == '\'' ? strrchr(text + 1, *text) : NULL;

    if (close != NULL) {
        *close = '\0';
        return text + 1;
    }
    for (char *c = text; *c != '\0'; c++) {
        if (g_ascii_isspace(c[0]) && (c[1] == '#' || c[1] == ';'))
            c[1] = '\0';
    }
    return g_strchomp(text);
}

static char *
key_of(char *text)
{
    char *colon = strrchr(text, ':');

    for (char *c = colon != NULL ? colon : text; *c != '\0'; c++)
        *c = g_ascii_tolower(*c);
    return g_strchomp(text);
}

Node *
ini_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = NULL;

    if (!fs_read_optional(path, LIMIT_CONFIG_BYTES, &bytes, error))
        return NULL;
    Slice rest = slice_without_bom(slice_of_bytes(bytes));
    if (slice_is_binary(rest)) {
        fail_at(error, E_PARSE, path, 0, "this is not UTF-8 text\nSave it as UTF-8.");
        return NULL;
    }
    Node *sections = node_new_map();
    Node *section = NULL;
    g_auto(GStrv) lines = g_strsplit_set(rest.size == 0 ? "" : rest.data, "\r\n", -1);
    for (char **next = lines; *next != NULL; next++) {
        char *line = g_strstrip(*next);
        char *mark = strchr(line, *line == '[' ? ']' : '=');

        if (mark == NULL || *line == '#' || *line == ';')
            continue;
        *mark = '\0';
        if (*line == '[')
            section = node_ensure(sections, g_strstrip(line + 1), NODE_MAP);
        else
            node_set_string(section != NULL ? section : node_ensure(sections, "", NODE_MAP),
                            key_of(line), value_of(g_strchug(mark + 1)));
    }
    return sections;
}

GBytes *
ini_serialize(const Node *sections)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < node_length(sections); i++) {
        const Node *section = node_at(sections, i);

        if (*section->key != '\0')
            g_string_append_printf(text, "%s[%s]\n", text->len > 0 ? "\n" : "", section->key);
        for (guint j = 0; j < node_length(section); j++)
            g_string_append_printf(text, "%s = %s\n", node_at(section, j)->key,
                                   node_at(section, j)->text);
    }
    return g_string_free_to_bytes(text);
}
