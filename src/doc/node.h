/* One tree for JSON, TOML and YAML. A parsed node knows where in the text it stood. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

typedef enum {
    NODE_NULL,
    NODE_BOOL,
    NODE_NUMBER,
    NODE_STRING,
    NODE_LIST,
    NODE_MAP,
} NodeKind;

typedef struct {
    size_t start; /* Byte offsets; `end` is one past the last byte. */
    size_t end;
} Span;

typedef struct Node {
    NodeKind kind;
    char *key;           /* Set on the children of a map. */
    char *text;          /* A scalar: the string, "true" or "false", or the number as written. */
    GPtrArray *children; /* A list or map, in order. Change it through the functions below. */
    guint line;          /* From 1; 0 for a node that was not parsed. */
    Span key_span;
    Span span;
} Node;

Node *node_new_null(void);
Node *node_new_bool(bool value);
Node *node_new_int(gint64 value);
Node *node_new_number(const char *text);
Node *node_new_string(const char *text); /* NULL gives a null node. */
Node *node_new_list(void);
Node *node_new_map(void);
Node *node_new_strings(const GPtrArray *strings);
Node *node_copy(const Node *node);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* These take `child` and return it. node_set replaces a child of the same key in its place. */
Node *node_append(Node *list, Node *child);
Node *node_set(Node *map, const char *key, Node *child);
void node_set_string(Node *map, const char *key, const char *text); /* NULL sets nothing. */
bool node_unset(Node *map, const char *key);

/* The readers take NULL, or a node of another kind, as "nothing there". Look-up in a large map
 * takes constant time, and readers may share a node between threads. */
bool node_is(const Node *node, NodeKind kind);
guint node_length(const Node *node);
Node *node_at(const Node *node, guint index);
Node *node_get(const Node *map, const char *key);
Node *node_find(const Node *root, const char *const *keys); /* NULL-terminated. */
const char *node_text(const Node *node);                    /* Any scalar but null. */
const char *node_get_text(const Node *map, const char *key);
bool node_get_bool(const Node *map, const char *key, bool fallback);
gint64 node_get_int(const Node *map, const char *key, gint64 fallback);
GPtrArray *node_strings(const Node *node); /* A scalar or a list of scalars. Never NULL. */

/* By value: layout, and the order of a map's keys, do not count. */
bool node_equal(const Node *a, const Node *b);
Digest node_digest(const Node *node);
