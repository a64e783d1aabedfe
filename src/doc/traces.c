#include "doc/traces.h"

#include "base/text.h"

#include <string.h>

Traces *
traces_parse(const char *line)
{
    Traces *traces = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) records = g_strsplit_set(line != NULL ? line : "", " ", -1);

    for (char **record = records; *record != NULL; record++) {
        char *sign = strchr(*record, '=');
        char *trace = sign != NULL ? g_uri_unescape_string(sign + 1, NULL) : NULL;
        if (trace != NULL)
            g_hash_table_insert(traces, g_strndup(*record, (gsize)(sign - *record)), trace);
    }
    return traces;
}

static const Node *
find_by_path(const Node *root, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    const Node *node = g_strcmp0(parts[0], ROOT_PATH) == 0 ? root : NULL;

    for (guint i = 1; node != NULL && parts[i] != NULL; i++) {
        g_autofree char *key = g_uri_unescape_string(parts[i], NULL);
        node = node_get(node, key);
    }
    return node;
}

char *
traces_serialize(Traces *traces, const Node *root)
{
    g_autoptr(GPtrArray) records = strings_new();
    GHashTableIter iterator;
    void *path = NULL;
    void *trace = NULL;

    g_hash_table_iter_init(&iterator, traces);
    while (g_hash_table_iter_next(&iterator, &path, &trace)) {
        if (!node_is_container(find_by_path(root, path)))
            continue;
        g_autofree char *escaped = g_uri_escape_string(trace, NULL, FALSE);
        g_ptr_array_add(records, g_strconcat(path, "=", escaped, NULL));
    }
    strings_sort(records);
    return records->len > 0 ? strings_join(records, " ") : NULL;
}

char *
trace_path(const char *parent, const char *key)
{
    if (parent == NULL || key == NULL)
        return NULL;

    g_autofree char *escaped = g_uri_escape_string(key, NULL, FALSE);
    return g_strconcat(parent, "/", escaped, NULL);
}

const char *
traces_get(Traces *traces, const char *path)
{
    return path == NULL ? NULL : g_hash_table_lookup(traces, path);
}

bool
traces_say(Traces *traces, const char *path, const char *trace)
{
    return g_strcmp0(traces_get(traces, path), trace) == 0;
}

void
traces_set(Traces *traces, const char *path, const char *trace)
{
    if (path != NULL && trace != NULL)
        g_hash_table_insert(traces, g_strdup(path), g_strdup(trace));
    else if (path != NULL)
        g_hash_table_remove(traces, path);
}

Node *
blank_from_spelling(const char *spelling)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    g_autofree char *bare = g_strstrip(g_strdup(spelling));

    if (g_strv_contains(nulls, bare))
        return node_new_null();

    const char *closer = bare + 1 + strspn(bare + 1, " \t\r\n");
    if (bare[0] == '{' && g_str_equal(closer, "}"))
        return node_new_map();
    return bare[0] == '[' && g_str_equal(closer, "]") ? node_new_list() : NULL;
}
