/* A catalogue of plugins, in the form of Claude Code, Copilot, Cursor or Codex. */
#pragma once

#include "doc/node.h"
#include "source/source.h"

typedef struct {
    char *folder; /* What its paths start from, in the tree. */
    char *file;
    Node *document;
    GPtrArray *names;    /* Of its entries, in order. Borrowed. */
    GHashTable *entries; /* Name to Node*. */
} Marketplace;

/* The catalogue that counts in `folder`, or NULL. */
const TreeEntry *marketplace_find_file(Tree *tree, const char *folder);

Marketplace *marketplace_read(Tree *tree, const char *folder, GError **error);
void marketplace_free(Marketplace *marketplace);

/* The entry of that name, in any letter case, or the one that it was renamed to. */
const Node *marketplace_entry(const Marketplace *marketplace, const char *name, GError **error);

/* Where an entry's plugin is: sets either `*folder`, in the same tree, or `*source`. An archive's
 * digest, if the entry gives one, comes back as the source's `ref`. */
bool marketplace_locate(const Marketplace *marketplace, Tree *tree, const Node *entry,
                        char **folder, Source **source, GError **error);
