/* Changes single MCP servers, hooks and permission rules in a package's files, keeping comments. */
#pragma once

#include "author/changeset.h"
#include "base/secrets.h"
#include "dialect/setting.h"

/* A server's entry or a hook's group, as the universal form has it. */
Node *setting_to_node(const Item *item);

/* The server or hook `item` of `package` becomes `value`, a universal node. NULL removes it. */
bool setting_replace(Changeset *changes, const Editable *package, const Item *item,
                     const Node *value, GError **error);

/* Adds a server under `name`, a hook, or the rules of a permission set. Unless `force`, another
 * server of that name is E_CONFLICT. */
bool setting_insert(Changeset *changes, Studio *studio, Editable *package, const Item *item,
                    const char *name, bool force, GError **error);

/* Makes the server or hook `item`, which was read from a tool's file with `options`, `owner`'s
 * copy. */
void setting_take_over(Changeset *changes, const char *owner, const Item *item,
                       const Node *options);

/* In the file at `path`, `old`'s rules give way to `new`'s. Either may be NULL. */
bool setting_swap_rules(Changeset *changes, const Editable *package, const char *path,
                        const Setting *old, const Setting *new, GError **error);

/* The Item* that a document holds if `value` is all there is in it, at `key`. `file` gives their
 * kind and path. */
GPtrArray *settings_read_at(const Item *file, const Node *options, char **key, const Node *value);

/* The first secret that `value`, which may be NULL, writes out and the text `known` does not. */
bool setting_find_secret(const Node *value, Slice known, Secret *secret);
