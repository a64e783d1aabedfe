/* A source's files, whatever they came from. Folders are listed only when asked for.
 *
 * Paths are normal and relative, and the root is "". A link that stays inside the tree reads as
 * its target; one that leaves it, and `.git`, do not exist. Every function is thread-safe. */
#pragma once

#include "base/content.h"
#include "base/fs.h"
#include "base/notes.h"
#include "source/pending.h"

typedef struct Tree Tree;

typedef struct {
    const char *path;
    const char *name;
    bool is_folder;
    bool executable;
    guint64 size; /* 0 for a file of a git tree that is not downloaded yet. */
} TreeEntry;

/* A file or folder of this machine on which a result depends. */
typedef struct {
    char *path;  /* Absolute. */
    Stamp stamp; /* As by fs_stamp_target. */
} Observation;

void observation_free(Observation *observation);

Tree *tree_open_folder(const char *absolute_path, GError **error);

/* The folder as it will be after `pending`, which may be NULL and must outlive the tree. */
Tree *tree_open_pending(const char *absolute_path, const Pending *pending, GError **error);

/* Another handle on the same files, with an empty list of observations. */
Tree *tree_view(Tree *tree);
Tree *tree_ref(Tree *tree);
void tree_unref(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_unref)

/* The folder on this machine, or NULL for a remote source. */
const char *tree_folder(const Tree *tree);

/* Entries belong to the tree. Names are compared exactly. NULL if there is none. */
const TreeEntry *tree_find(Tree *tree, const char *path);

/* The entries of a folder, sorted by name; empty if it is none. Belongs to the tree. */
const GPtrArray *tree_list(Tree *tree, const char *folder);

/* The same, for a caller that looks into each subfolder next: all cores list those now. */
const GPtrArray *tree_list_ahead(Tree *tree, const char *folder);

/* Every file below `folder`, sorted, within the package limits. Links that leave the tree are
 * named in `notes`, and a folder that cannot be read is an error. */
GPtrArray *tree_walk(Tree *tree, const char *folder, Notes *notes, GError **error);

/* The same for all of these files and folders together, each file once. */
GPtrArray *tree_walk_all(Tree *tree, const GPtrArray *paths, GError **error);

/* What tree_list passes over in silence: fails if the folder `entry` cannot be read, and names in
 * `notes` what is left out of it. */
bool tree_check(Tree *tree, const TreeEntry *entry, Notes *notes, GError **error);

/* Downloads, in one go, what is missing of these files and folders. Reading does it file by file
 * otherwise. Free for a folder or an archive. */
bool tree_prefetch(Tree *tree, const GPtrArray *paths, GError **error);

Content *tree_content(Tree *tree, const TreeEntry *file, GError **error); /* A new reference. */
GBytes *tree_read(Tree *tree, const char *path, guint64 limit, GError **error);

/* SHA-256 over the path, execute bit and bytes of every file in or below `paths`. Stored in locks,
 * so the method never changes. */
bool tree_digest(Tree *tree, const GPtrArray *paths, Digest *digest, GError **error);

/* Observation* for all that was asked through this handle: while their stamps stay the same, so do
 * the answers, "there is none" included. A file's own size, mode and bytes are observed once its
 * content is asked for. Sorted by path. Empty for a remote source. */
GPtrArray *tree_observations(Tree *tree);
