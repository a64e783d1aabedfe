#include "doc/node.h"

#include "base/text.h"
#include "doc/number.h"

#include <string.h>
#include <xxhash.h>

/* Up to this many keys, comparing each is faster than hashing. */
#define SMALL_MAP 16

Node *
node_new_take(NodeKind kind, char *text)
{
    Node *node = g_new(Node, 1);

    *node = (Node){.kind = kind, .text = text};
    return node;
}

Node *
node_new_null(void)
{
    return node_new_take(NODE_NULL, NULL);
}

Node *
node_new_bool(bool value)
{
    return node_new_take(NODE_BOOL, g_strdup(value ? "true" : "false"));
}

Node *
node_new_int(gint64 value)
{
    return node_new_take(NODE_NUMBER, g_strdup_printf("%" G_GINT64_FORMAT, value));
}

Node *
node_new_number(const char *text)
{
    return node_new_take(NODE_NUMBER, g_strdup(text));
}

Node *
node_new_string(const char *text)
{
    return node_new_take(text == NULL ? NODE_NULL : NODE_STRING, g_strdup(text));
}

static Node *
new_container(NodeKind kind)
{
    Node *node = node_new_take(kind, NULL);

    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    return node;
}

Node *
node_new_list(void)
{
    return new_container(NODE_LIST);
}

Node *
node_new_map(void)
{
    return new_container(NODE_MAP);
}

Node *
node_new_strings(const GPtrArray *strings)
{
    Node *list = node_new_list();

    for (guint i = 0; i < length_of(strings); i++)
        node_append(list, node_new_string(strings->pdata[i]));
    return list;
}

/* Keys that collide under g_str_hash are easy to make, and would make parsing quadratic. */
static guint
hash_key(const void *key)
{
    return (guint)XXH3_64bits(key, strlen(key));
}

static Node *
adopt(Node *parent, char *key, Node *child)
{
    g_free(child->key);
    child->key = key;
    child->position = parent->children->len;
    g_ptr_array_add(parent->children, child);

    if (parent->index == NULL && parent->kind == NODE_MAP && child->position == SMALL_MAP) {
        parent->index = g_hash_table_new(hash_key, g_str_equal);
        for (guint i = 0; i < child->position; i++)
            g_hash_table_insert(parent->index, node_at(parent, i)->key, node_at(parent, i));
    }
    if (parent->index != NULL)
        g_hash_table_insert(parent->index, key, child);
    return child;
}

Node *
node_copy(const Node *node)
{
    if (node == NULL)
        return NULL;

    Node *copy = node_is_container(node) ? new_container(node->kind)
                                         : node_new_take(node->kind, g_strdup(node->text));
    copy->style = node->style;
    copy->line = node->line;
    copy->key_span = node->key_span;
    copy->span = node->span;
    for (guint i = 0; i < node_length(node); i++)
        adopt(copy, g_strdup(node_at(node, i)->key), node_copy(node_at(node, i)));
    return copy;
}

void
node_free(Node *node)
{
    if (node == NULL)
        return;
    g_clear_pointer(&node->index, g_hash_table_unref);
    g_clear_pointer(&node->children, g_ptr_array_unref);
    g_free(node->key);
    g_free(node->text);
    g_free(node);
}

Node *
node_append(Node *list, Node *child)
{
    return adopt(list, NULL, child);
}

Node *
node_set_take(Node *map, char *key, Node *child)
{
    Node *old = node_get(map, key);

    if (old == NULL)
        return adopt(map, key, child);
    g_free(child->key);
    child->key = key;
    child->position = old->position;
    map->children->pdata[old->position] = child;
    if (map->index != NULL)
        g_hash_table_replace(map->index, key, child);
    node_free(old);
    return child;
}

Node *
node_set(Node *map, const char *key, Node *child)
{
    return node_set_take(map, g_strdup(key), child);
}

void
node_set_string(Node *map, const char *key, const char *text)
{
    if (text != NULL)
        node_set(map, key, node_new_string(text));
}

bool
node_unset(Node *map, const char *key)
{
    const Node *child = node_get(map, key);

    if (child == NULL)
        return false;
    guint position = child->position;
    if (map->index != NULL)
        g_hash_table_remove(map->index, key);
    g_ptr_array_remove_index(map->children, position);
    for (guint i = position; i < map->children->len; i++)
        node_at(map, i)->position = i;
    return true;
}

Node *
node_ensure(Node *map, const char *key, NodeKind kind)
{
    Node *child = node_get(map, key);

    return node_is(child, kind) ? child : node_set(map, key, new_container(kind));
}

void
node_overlay(Node *map, const Node *layer)
{
    for (guint i = 0; node_is(layer, NODE_MAP) && i < node_length(layer); i++)
        node_set(map, node_at(layer, i)->key, node_copy(node_at(layer, i)));
}

void
node_merge(Node *map, const Node *layer)
{
    for (guint i = 0; node_is(layer, NODE_MAP) && i < node_length(layer); i++) {
        const Node *child = node_at(layer, i);
        Node *present = node_get(map, child->key);

        if (node_is(present, NODE_MAP) && node_is(child, NODE_MAP))
            node_merge(present, child);
        else
            node_set(map, child->key, node_copy(child));
    }
}

bool
node_is(const Node *node, NodeKind kind)
{
    return node != NULL && node->kind == kind;
}

bool
node_is_container(const Node *node)
{
    return node_is(node, NODE_LIST) || node_is(node, NODE_MAP);
}

guint
node_length(const Node *node)
{
    return node == NULL ? 0 : length_of(node->children);
}

Node *
node_at(const Node *node, guint index)
{
    return index < node_length(node) ? node->children->pdata[index] : NULL;
}

Node *
node_get(const Node *map, const char *key)
{
    if (!node_is(map, NODE_MAP) || key == NULL)
        return NULL;
    if (map->index != NULL)
        return g_hash_table_lookup(map->index, key);
    for (guint i = 0; i < map->children->len; i++) {
        Node *child = map->children->pdata[i];
        if (child->key[0] == key[0] && strcmp(child->key, key) == 0)
            return child;
    }
    return NULL;
}

Node *
node_find(const Node *root, const char *const *keys)
{
    Node *node = (Node *)root;

    for (; *keys != NULL; keys++)
        node = node_get(node, *keys);
    return node;
}

const char *
node_text(const Node *node)
{
    return node == NULL ? NULL : node->text;
}

const char *
node_get_text(const Node *map, const char *key)
{
    return node_text(node_get(map, key));
}

bool
node_get_bool(const Node *map, const char *key, bool fallback)
{
    static const char *const words[][2] = {{"true", "false"}, {"yes", "no"}, {"on", "off"}};
    const char *text = node_get_text(map, key);

    for (size_t i = 0; text != NULL && i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i][0]) == 0)
            return true;
        if (g_ascii_strcasecmp(text, words[i][1]) == 0)
            return false;
    }
    return fallback;
}

gint64
node_get_int(const Node *map, const char *key, gint64 fallback)
{
    const Node *node = node_get(map, key);
    gint64 value = 0;

    if (node_text(node) == NULL)
        return fallback;
    g_autofree char *digits =
        node->kind == NODE_NUMBER ? number_canonical(node->text) : g_strdup(node->text);
    if (!g_ascii_string_to_signed(digits, 10, G_MININT64, G_MAXINT64, &value, NULL))
        return fallback;
    return value;
}

GPtrArray *
node_strings(const Node *node)
{
    GPtrArray *strings = strings_new();

    if (node_text(node) != NULL)
        g_ptr_array_add(strings, g_strdup(node->text));
    for (guint i = 0; node_is(node, NODE_LIST) && i < node_length(node); i++) {
        if (node_at(node, i)->text != NULL)
            g_ptr_array_add(strings, g_strdup(node_at(node, i)->text));
    }
    return strings;
}

static bool
numbers_equal(const char *a, const char *b)
{
    if (strcmp(a, b) == 0)
        return true;

    g_autofree char *first = number_canonical(a);
    g_autofree char *second = number_canonical(b);
    return strcmp(first, second) == 0;
}

bool
node_equal(const Node *a, const Node *b)
{
    if (a == NULL || b == NULL)
        return a == b;
    if (a->kind != b->kind || node_length(a) != node_length(b))
        return false;
    if (a->kind == NODE_NUMBER)
        return numbers_equal(a->text, b->text);
    for (guint i = 0; i < node_length(a); i++) {
        const Node *child = node_at(a, i);
        if (!node_equal(child, a->kind == NODE_MAP ? node_get(b, child->key) : node_at(b, i)))
            return false;
    }
    return g_strcmp0(a->text, b->text) == 0;
}

static int
compare_keys(const void *a, const void *b)
{
    return strcmp((*(Node *const *)a)->key, (*(Node *const *)b)->key);
}

/* Receipts store these digests, so what is hashed here is a stored format. */
static void
hash_node(Hasher *hasher, const Node *node)
{
    static const char tags[] = {[NODE_NULL] = '~',   [NODE_BOOL] = '?', [NODE_NUMBER] = '#',
                                [NODE_STRING] = '"', [NODE_LIST] = '[', [NODE_MAP] = '{'};

    hasher_add(hasher, &tags[node->kind], 1);
    if (!node_is_container(node)) {
        g_autofree char *number = node->kind == NODE_NUMBER ? number_canonical(node->text) : NULL;
        hasher_add_field(hasher, number != NULL ? number : node->text);
        return;
    }

    g_autoptr(GPtrArray) children = g_ptr_array_sized_new(node_length(node));
    g_ptr_array_extend(children, node->children, NULL, NULL);
    if (node->kind == NODE_MAP)
        g_ptr_array_sort(children, compare_keys);
    for (guint i = 0; i < children->len; i++) {
        const Node *child = children->pdata[i];
        hash_node(hasher, child);
        hasher_add_field(hasher, child->key);
    }
    hasher_add(hasher, "]", 1);
}

Digest
node_digest(const Node *node)
{
    Hasher hasher;

    hasher_init(&hasher);
    if (node != NULL)
        hash_node(&hasher, node);
    return hasher_finish(&hasher);
}
