#include "platform/jsonpath.h"

#include <string.h>

typedef struct {
    char *key; /* NULL for `*`. */
    bool at_any_depth;
} Step;

static bool
read_bracket(const char **path, Step *step)
{
    const char *start = *path + 1;
    bool quoted = *start == '\'' || *start == '"';
    const char *end = quoted ? strchr(start + 1, *start) : start + strspn(start, "-0123456789*");

    if (end == NULL || end == start || end[quoted] != ']')
        return false;
    if (*start != '*')
        step->key = g_strndup(start + quoted, (gsize)(end - start - quoted));
    *path = end + quoted + 1;
    return true;
}

/* Reads one step and moves past it. */
static bool
read_step(const char **path, Step *step)
{
    size_t dots = strspn(*path, ".");

    *step = (Step){.at_any_depth = dots == 2};
    *path += MIN(dots, 2);
    if (**path == '[')
        return read_bracket(path, step);
    size_t size = strcspn(*path, ".[]");

    if (size == 0)
        return false;
    if (size != 1 || **path != '*')
        step->key = g_strndup(*path, size);
    *path += size;
    return true;
}

bool
jsonpath_is_valid(const char *path)
{
    for (path += *path == '$'; *path != '\0';) {
        Step step;

        if (!read_step(&path, &step))
            return false;
        g_free(step.key);
    }
    return true;
}

static bool
step_takes(const Step *step, const Node *parent, guint index)
{
    gint64 wanted = 0;

    if (step->key == NULL)
        return true;
    if (parent->kind == NODE_MAP)
        return g_str_equal(node_at(parent, index)->key, step->key);
    return g_ascii_string_to_signed(step->key, 10, G_MININT, G_MAXINT, &wanted, NULL) &&
           index == wanted + (wanted < 0 ? node_length(parent) : 0);
}

/* `visited` keeps `..` after `..` from finding a node once for each of its ancestors. */
static void
take_step(const Step *step, const Node *node, GHashTable *visited, GPtrArray *found)
{
    if (!g_hash_table_add(visited, (Node *)node))
        return;
    for (guint i = 0; i < node_length(node); i++) {
        if (step_takes(step, node, i))
            g_ptr_array_add(found, node_at(node, i));
    }
    for (guint i = 0; step->at_any_depth && i < node_length(node); i++)
        take_step(step, node_at(node, i), visited, found);
}

Node *
jsonpath_select(const Node *root, const char *path)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    Step step;

    g_ptr_array_add(nodes, (Node *)root);
    for (path += *path == '$'; *path != '\0' && read_step(&path, &step); g_free(step.key)) {
        g_autoptr(GPtrArray) parents = g_steal_pointer(&nodes);
        g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);

        nodes = g_ptr_array_new();
        for (guint i = 0; i < parents->len; i++)
            take_step(&step, parents->pdata[i], visited, nodes);
    }
    if (nodes->len <= 1)
        return nodes->len == 0 ? node_new_map() : node_copy(nodes->pdata[0]);
    Node *list = node_new_list();

    for (guint i = 0; i < nodes->len; i++)
        node_append(list, node_copy(nodes->pdata[i]));
    return list;
}
