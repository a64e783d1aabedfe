/* The parts of tree.h that are built from its other parts. */
#include "source/tree.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"

#include <string.h>

#define FILES_PER_THREAD 128
#define LISTINGS_PER_THREAD 32

typedef struct {
    Tree *tree;
    const GPtrArray *entries;
} Preview;

static bool
preview_entry(guint index, void *data, G_GNUC_UNUSED GError **error)
{
    const Preview *preview = data;
    const TreeEntry *entry = preview->entries->pdata[index];

    if (entry->is_folder)
        tree_list(preview->tree, entry->path);
    return true;
}

const GPtrArray *
tree_list_ahead(Tree *tree, const char *folder)
{
    Preview preview = {tree, tree_list(tree, folder)};

    if (tree_folder(tree) != NULL && preview.entries->len > LISTINGS_PER_THREAD)
        parallel_for(preview.entries->len, LISTINGS_PER_THREAD, preview_entry, &preview, NULL);
    return preview.entries;
}

typedef struct {
    Tree *tree;
    const char *start;
    Notes *notes;
    GPtrArray *files;
    guint64 bytes;
} Walk;

static bool
walk_file(Walk *walk, const TreeEntry *file, GError **error)
{
    const char *where = *walk->start == '\0' ? "the package" : walk->start;

    walk->bytes += file->size;
    g_ptr_array_add(walk->files, (gpointer)file);
    if (file->size > LIMIT_FILE_BYTES)
        return fail_limit(error, file->path, "file size", LIMIT_FILE_BYTES);
    if (walk->files->len > LIMIT_PACKAGE_FILES)
        return fail_limit(error, where, "files in a package", LIMIT_PACKAGE_FILES);
    if (walk->bytes > LIMIT_PACKAGE_BYTES)
        return fail_limit(error, where, "package size", LIMIT_PACKAGE_BYTES);
    return true;
}

static bool
walk_entry(Walk *walk, const TreeEntry *entry, GError **error)
{
    if (entry == NULL)
        return true;
    if (!entry->is_folder)
        return walk_file(walk, entry, error);
    if (!tree_check(walk->tree, entry, walk->notes, error))
        return false;

    const GPtrArray *children = tree_list_ahead(walk->tree, entry->path);
    for (guint i = 0; i < children->len; i++) {
        if (!walk_entry(walk, children->pdata[i], error))
            return false;
    }
    return true;
}

static int
compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp((*(TreeEntry *const *)a)->path, (*(TreeEntry *const *)b)->path);
}

static GPtrArray *
walk_paths(Tree *tree, const char *const *paths, guint count, Notes *notes, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    Walk walk = {.tree = tree, .notes = notes, .files = files};
    guint kept = 0;

    for (guint i = 0; i < count; i++) {
        walk.start = paths[i];
        if (!walk_entry(&walk, tree_find(tree, paths[i]), error))
            return NULL;
    }
    g_ptr_array_sort(files, compare_paths);
    for (guint i = 0; i < files->len; i++) {
        if (kept == 0 || files->pdata[i] != files->pdata[kept - 1])
            files->pdata[kept++] = files->pdata[i];
    }
    g_ptr_array_set_size(files, (gint)kept);
    return g_steal_pointer(&files);
}

GPtrArray *
tree_walk(Tree *tree, const char *folder, Notes *notes, GError **error)
{
    return walk_paths(tree, &folder, 1, notes, error);
}

GPtrArray *
tree_walk_all(Tree *tree, const GPtrArray *paths, GError **error)
{
    return walk_paths(tree, (const char *const *)paths->pdata, paths->len, NULL, error);
}

GBytes *
tree_read(Tree *tree, const char *path, guint64 limit, GError **error)
{
    const TreeEntry *file = tree_find(tree, path);

    if (file == NULL) {
        fail(error, E_NOT_FOUND, "%s does not exist", path);
        return NULL;
    }
    g_autoptr(Content) content = tree_content(tree, file, error);
    if (content == NULL)
        return NULL;
    if (content_size(content) > limit) {
        fail_limit(error, path, limit == LIMIT_CONFIG_BYTES ? "config size" : "file size", limit);
        return NULL;
    }
    return content_read(content, error);
}

typedef struct {
    Tree *tree;
    const GPtrArray *files;
    Digest *digests;
} Hashing;

static bool
hash_file(guint index, void *data, GError **error)
{
    const Hashing *hashing = data;
    g_autoptr(Content) content = tree_content(hashing->tree, hashing->files->pdata[index], error);

    return content != NULL && content_digest(content, &hashing->digests[index], error);
}

bool
tree_digest(Tree *tree, const GPtrArray *paths, Digest *digest, GError **error)
{
    g_autoptr(GPtrArray) files = tree_walk_all(tree, paths, error);

    if (files == NULL || !tree_prefetch(tree, paths, error))
        return false;
    g_autofree Digest *digests = g_new(Digest, files->len);
    Hashing hashing = {tree, files, digests};
    if (!parallel_for(files->len, FILES_PER_THREAD, hash_file, &hashing, error))
        return false;

    Hasher hasher;
    hasher_init(&hasher);
    for (guint i = 0; i < files->len; i++) {
        const TreeEntry *file = files->pdata[i];

        hasher_add_field(&hasher, file->path);
        hasher_add(&hasher, file->executable ? "x" : "-", 1);
        hasher_add(&hasher, digests[i].bytes, sizeof digests[i].bytes);
    }
    *digest = hasher_finish(&hasher);
    return true;
}
