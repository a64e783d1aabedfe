/* The dotted paths by which flows name a place in a document. */
#pragma once

#include "doc/node.h"

/* Keys joined by a control character, so that one which a wildcard matched may hold a dot. */
typedef char KeyPath;

KeyPath *keypath_parse(const char *dotted);
KeyPath *keypath_parse_with(const char *text, const char *separator);

/* A number also picks an element of a list. NULL if nothing is there. */
Node *keypath_get(const Node *root, const KeyPath *path);

/* Takes `value`, and makes the parents. Does nothing unless `root` is a map. */
void keypath_set(Node *root, const KeyPath *path, Node *value);
void keypath_unset(Node *root, const KeyPath *path);

/* KeyPath* for each place that `dotted` names, where `*` is any one key. */
GPtrArray *keypath_expand(const Node *root, const char *dotted);

/* Moves what is at `from` to `to`, both dotted. One `*` in each may span several keys. */
void keypath_rename(Node *root, const char *from, const char *to);

/* `patterns` is a string or a list of them, each as for keypath_expand. It may be NULL. */
Node *keypath_pick(const Node *root, const Node *patterns); /* A copy with only those places. */
void keypath_omit(Node *root, const Node *patterns);
