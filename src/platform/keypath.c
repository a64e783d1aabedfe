#include "platform/keypath.h"

#include "base/limits.h"
#include "base/text.h"

#define SEPARATOR "\x1f"

KeyPath *
keypath_parse_with(const char *text, const char *separator)
{
    g_auto(GStrv) keys = g_strsplit(text, separator, -1);

    return g_strjoinv(SEPARATOR, keys);
}

KeyPath *
keypath_parse(const char *dotted)
{
    return keypath_parse_with(dotted, ".");
}

static char **
split(const KeyPath *path)
{
    return g_strsplit(path, SEPARATOR, LIMIT_NESTING + 1);
}

static KeyPath *
child_path(const KeyPath *parent, const char *key)
{
    return parent == NULL ? g_strdup(key) : g_strconcat(parent, SEPARATOR, key, NULL);
}

static Node *
child(const Node *node, const char *key)
{
    guint64 index = 0;

    if (node_is(node, NODE_LIST) && g_ascii_string_to_unsigned(key, 10, 0, G_MAXUINT, &index, NULL))
        return node_at(node, (guint)index);
    return node_get(node, key);
}

Node *
keypath_get(const Node *root, const KeyPath *path)
{
    g_auto(GStrv) keys = split(path);
    Node *node = (Node *)root;

    for (char **key = keys; *key != NULL; key++)
        node = child(node, *key);
    return node;
}

void
keypath_set(Node *root, const KeyPath *path, Node *value)
{
    g_auto(GStrv) keys = split(path);
    char **key = keys;
    Node *parent = root;

    if (*key == NULL || root->kind != NODE_MAP) {
        node_free(value);
        return;
    }
    for (; key[1] != NULL; key++) {
        Node *next = child(parent, *key);
        bool holds_rest = node_is(next, NODE_MAP) || (node_is(next, NODE_LIST) && key[2] != NULL &&
                                                      node_is(child(next, key[1]), NODE_MAP));

        parent = holds_rest ? next : node_set(parent, *key, node_new_map());
    }
    node_set(parent, *key, value);
}

void
keypath_unset(Node *root, const KeyPath *path)
{
    const char *last = strrchr(path, *SEPARATOR);
    g_autofree KeyPath *parent = g_strndup(path, last == NULL ? 0 : (gsize)(last - path));

    node_unset(keypath_get(root, parent), last == NULL ? path : last + 1);
}

static void
expand(const Node *node, char **keys, const KeyPath *here, GPtrArray *paths)
{
    if (*keys == NULL) {
        g_ptr_array_add(paths, g_strdup(here));
    } else if (g_str_equal(*keys, "*")) {
        for (guint i = 0; node->kind == NODE_MAP && i < node_length(node); i++) {
            g_autofree KeyPath *path = child_path(here, node_at(node, i)->key);

            expand(node_at(node, i), keys + 1, path, paths);
        }
    } else if (child(node, *keys) != NULL) {
        g_autofree KeyPath *path = child_path(here, *keys);

        expand(child(node, *keys), keys + 1, path, paths);
    }
}

GPtrArray *
keypath_expand(const Node *root, const char *dotted)
{
    g_auto(GStrv) keys = g_strsplit(dotted, ".", -1);
    GPtrArray *paths = strings_new();

    if (*keys != NULL)
        expand(root, keys, NULL, paths);
    return paths;
}

/* Adds what the `*` between the two `ends` stands for in each outermost path that fits them. */
static void
find_between(const Node *node, const KeyPath *here, char **ends, GPtrArray *middles)
{
    size_t fixed = strlen(ends[0]) + strlen(ends[1]);

    for (guint i = 0; node->kind == NODE_MAP && i < node_length(node); i++) {
        g_autofree KeyPath *path = child_path(here, node_at(node, i)->key);
        size_t size = strlen(path);

        if (size > fixed && g_str_has_prefix(path, ends[0]) && g_str_has_suffix(path, ends[1]))
            g_ptr_array_add(middles, g_strndup(path + strlen(ends[0]), size - fixed));
        else
            find_between(node_at(node, i), path, ends, middles);
    }
}

void
keypath_rename(Node *root, const char *from, const char *to)
{
    g_autofree KeyPath *old_pattern = keypath_parse(from);
    g_autofree KeyPath *new_pattern = keypath_parse(to);
    g_auto(GStrv) old_ends = g_strsplit(old_pattern, "*", 2);
    g_auto(GStrv) new_ends = g_strsplit(new_pattern, "*", 2);
    g_autoptr(GPtrArray) middles = strings_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();

    if (g_strv_length(old_ends) == 2)
        find_between(root, NULL, old_ends, middles);
    else if (keypath_get(root, old_pattern) != NULL)
        strings_add_once(middles, "");

    /* All leave before any arrives, as one may move into another's place. Last first is cheapest.
     */
    g_ptr_array_set_size(values, (gint)middles->len);
    for (guint i = middles->len; i-- > 0;) {
        g_autofree KeyPath *path = g_strjoinv(middles->pdata[i], old_ends);

        values->pdata[i] = node_copy(keypath_get(root, path));
        keypath_unset(root, path);
    }
    for (guint i = 0; i < middles->len; i++) {
        g_autofree KeyPath *path = g_strjoinv(middles->pdata[i], new_ends);

        if (values->pdata[i] != NULL)
            keypath_set(root, path, values->pdata[i]);
    }
}

static GPtrArray *
expand_all(const Node *root, const Node *patterns)
{
    g_autoptr(GPtrArray) dotted = node_strings(patterns);
    GPtrArray *paths = strings_new();

    for (guint i = 0; i < dotted->len; i++)
        g_ptr_array_extend_and_steal(paths, keypath_expand(root, dotted->pdata[i]));
    return paths;
}

Node *
keypath_pick(const Node *root, const Node *patterns)
{
    if (root->kind != NODE_MAP)
        return node_copy(root);
    g_autoptr(GPtrArray) paths = expand_all(root, patterns);
    Node *picked = node_new_map();

    for (guint i = 0; i < paths->len; i++) {
        const Node *value = keypath_get(root, paths->pdata[i]);

        if (value != NULL)
            keypath_set(picked, paths->pdata[i], node_copy(value));
    }
    return picked;
}

void
keypath_omit(Node *root, const Node *patterns)
{
    g_autoptr(GPtrArray) paths = expand_all(root, patterns);

    for (guint i = paths->len; i-- > 0;)
        keypath_unset(root, paths->pdata[i]);
}
