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
    guint start; /* Byte offsets; `end` is one past the last byte. */
    guint end;
} Span;

/* How a parsed node was written down, which decides how it can be edited. */
typedef enum {
    STYLE_INLINE,     /* A scalar, or a list or map in brackets. */
    STYLE_ABSENT,     /* The empty map that stands for a document with nothing in it. */
    STYLE_BLOCK,      /* YAML: an indented list or map. */
    STYLE_ALIAS,      /* YAML: a copy of what is written elsewhere. */
    STYLE_TABLE,      /* TOML: the root, or a table whose header is its `key_span`. */
    STYLE_TABLE_LIST, /* TOML: an array of tables. */
    STYLE_IMPLIED,    /* TOML: a table that only the headers of its subtables name. */
    STYLE_DOTTED,     /* TOML: a table that dotted keys make. */
} NodeStyle;

typedef struct Node {
    NodeKind kind;
    NodeStyle style;
    char *key;           /* Set on the children of a map. */
    char *text;          /* A scalar: the string, "true" or "false", or the number as written. */
    GPtrArray *children; /* A list or map, in order. Change it through the functions below. */
    guint line;          /* From 1; 0 for a node that was not parsed. */
    guint position;      /* Among its parent's children. */
    Span key_span;       /* The key, or the dash of an item in a YAML block. */
    Span span;
    GHashTable *index; /* Private: the children of a large map by key. */
} Node;

Node *node_new_null(void);
Node *node_new_bool(bool value);
Node *node_new_int(gint64 value);
Node *node_new_number(const char *text);
Node *node_new_string(const char *text);        /* NULL gives a null node. */
Node *node_new_take(NodeKind kind, char *text); /* A scalar that owns `text`. */
Node *node_new_list(void);
Node *node_new_map(void);
Node *node_new_strings(const GPtrArray *strings);
Node *node_copy(const Node *node); /* NULL gives NULL. */
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* These take `child` and return it. node_set replaces a child of the same key in its place. */
Node *node_append(Node *list, Node *child);
Node *node_set(Node *map, const char *key, Node *child);
Node *node_set_take(Node *map, char *key, Node *child);             /* Takes `key` too. */
void node_set_string(Node *map, const char *key, const char *text); /* NULL sets nothing. */
bool node_unset(Node *map, const char *key);

/* The list or map at `key`. An empty one is put there first if there is none of that `kind`. */
Node *node_ensure(Node *map, const char *key, NodeKind kind);

/* These copy each child of `layer`, if that is a map, over the one of `map`. Where both have a map,
 * node_merge goes on inside it. */
void node_overlay(Node *map, const Node *layer);
void node_merge(Node *map, const Node *layer);

/* The readers take NULL, or a node of another kind, as "nothing there". Look-up in a large map
 * takes constant time, and readers may share a node between threads. */
bool node_is(const Node *node, NodeKind kind);
bool node_is_container(const Node *node); /* A list or a map. */
guint node_length(const Node *node);
Node *node_at(const Node *node, guint index);
Node *node_get(const Node *map, const char *key);
Node *node_find(const Node *root, const char *const *keys); /* NULL-terminated. */
const char *node_text(const Node *node);                    /* Any scalar but null. */
const char *node_get_text(const Node *map, const char *key);
bool node_get_bool(const Node *map, const char *key, bool fallback); /* Also "yes", "Off". */
gint64 node_get_int(const Node *map, const char *key, gint64 fallback);
GPtrArray *node_strings(const Node *node); /* A scalar or a list of scalars. Never NULL. */

/* By value: layout, and the order of a map's keys, do not count. NULL equals only NULL. */
bool node_equal(const Node *a, const Node *b);
Digest node_digest(const Node *node);
