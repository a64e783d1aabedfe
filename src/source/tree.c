#include "source/tree-backend.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

#define MAX_LINK_HOPS 40

/* A *stored* node is what the backend listed. An *alias* is a stored node seen through a link. */
typedef struct TreeNode {
    TreeEntry entry;
    FsType type;
    guint depth;
    struct TreeNode *parent;
    struct TreeNode *stored; /* Itself, unless it is an alias. */
    char *link;
    const char *odd;
    Stamp stamp;
    struct Folder *folder;
    Content *content; /* Shared, so that a file is hashed once however often it is asked for. */
} TreeNode;

/* Each half is filled once. `show_mutex` is never taken while a `load_mutex` is held. */
typedef struct Folder {
    GMutex load_mutex;
    GPtrArray *children; /* Stored nodes, sorted. */
    GError *load_error;

    GMutex show_mutex;
    GPtrArray *visible; /* Sorted, with links followed. */
    GPtrArray *aliases; /* Owns those of `visible` that are not stored here. */
    GPtrArray *crossed; /* The stored folders that its links lead through. */
    Notes *skipped;
    GError *show_error;
} Folder;

typedef struct {
    const TreeBackend *backend;
    void *store;
    char *named_folder;
    char *real_folder;
    TreeNode *root;
    gint alias_count;
    GPtrArray *nothing;
} Files;

struct Tree {
    Files *files;
    GMutex mutex;
    GHashTable *observed; /* A set of stored nodes. */
};

static TreeNode *
tree_node_new(TreeNode *parent, const TreeChild *child)
{
    TreeNode *node = g_new0(TreeNode, 1);
    const char *path = path_join(parent == NULL ? "" : parent->entry.path, child->name);

    node->entry = (TreeEntry){
        .path = path,
        .name = path_name(path),
        .is_folder = child->type == FS_FOLDER,
        .executable = child->executable,
        .size = child->size,
    };
    node->type = child->type;
    node->depth = parent == NULL ? 0 : parent->depth + 1;
    node->parent = parent;
    node->stored = node;
    node->link = g_strdup(child->link);
    node->odd = child->odd;
    node->stamp = child->stamp;
    if (node->entry.is_folder) {
        node->folder = g_new0(Folder, 1);
        g_mutex_init(&node->folder->load_mutex);
        g_mutex_init(&node->folder->show_mutex);
    }
    return node;
}

static void
folder_free(Folder *folder)
{
    g_mutex_clear(&folder->load_mutex);
    g_mutex_clear(&folder->show_mutex);
    g_clear_pointer(&folder->children, g_ptr_array_unref);
    g_clear_pointer(&folder->visible, g_ptr_array_unref);
    g_clear_pointer(&folder->aliases, g_ptr_array_unref);
    g_clear_pointer(&folder->crossed, g_ptr_array_unref);
    g_clear_pointer(&folder->skipped, notes_free);
    g_clear_error(&folder->load_error);
    g_clear_error(&folder->show_error);
    g_free(folder);
}

static void
tree_node_free(gpointer data)
{
    TreeNode *node = data;

    g_clear_pointer(&node->folder, folder_free);
    g_free((char *)node->entry.path);
    g_free(node->link);
    content_unref(node->content);
    g_free(node);
}

static int
compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp((*(TreeEntry *const *)a)->name, (*(TreeEntry *const *)b)->name);
}

static TreeNode *
find_name(const GPtrArray *nodes, const char *name)
{
    const TreeEntry *key = &(TreeEntry){.name = name};
    TreeNode **found =
        nodes->len == 0 ? NULL : bsearch(&key, nodes->pdata, nodes->len, sizeof key, compare_names);

    return found == NULL ? NULL : *found;
}

void
tree_listing_add(TreeListing *listing, const TreeChild *child)
{
    if (g_str_equal(child->name, ".git"))
        return;
    TreeNode *node = tree_node_new(listing, child);
    if (*child->name == '\0' || !path_is_safe(child->name) ||
        !g_utf8_validate(child->name, -1, NULL)) {
        node->type = FS_OTHER;
        node->odd = "a name that is not safe to write";
    }
    g_ptr_array_add(listing->folder->children, node);
}

static const GPtrArray *
stored_children(Files *files, TreeNode *stored)
{
    Folder *folder = stored->folder;

    g_mutex_lock(&folder->load_mutex);
    if (folder->children == NULL) {
        folder->children = g_ptr_array_new_with_free_func(tree_node_free);
        files->backend->list(files->store, stored->entry.path, stored, &stored->stamp,
                             &folder->load_error);
        g_ptr_array_sort(folder->children, compare_names);
    }
    g_mutex_unlock(&folder->load_mutex);
    return folder->children;
}

/* The stored file or folder that `link` ends at. NULL if it leaves the tree, dangles or loops. */
static TreeNode *
follow_link(Files *files, const TreeNode *link, GPtrArray *crossed, guint *hops)
{
    const char *target = link->link;
    TreeNode *at = link->parent;

    if (*target == '/') {
        target = files->real_folder == NULL ? NULL : path_below(target, files->real_folder);
        at = files->root;
    }
    if (target == NULL || ++*hops > MAX_LINK_HOPS)
        return NULL;

    g_auto(GStrv) parts = g_strsplit(target, "/", -1);
    for (char **part = parts; *part != NULL && at != NULL; part++) {
        if (at->type != FS_FOLDER)
            return NULL;
        if (g_str_equal(*part, "..")) {
            at = at->parent;
        } else if (**part != '\0' && !g_str_equal(*part, ".")) {
            if (files->real_folder != NULL)
                g_ptr_array_add(crossed, at);
            at = find_name(stored_children(files, at), *part);
            if (at != NULL && at->type == FS_LINK)
                at = follow_link(files, at, crossed, hops);
        }
    }
    return at == NULL || at->type == FS_OTHER ? NULL : at;
}

static bool
is_on_the_way_to(const TreeNode *stored, const TreeNode *node)
{
    while (node != NULL && node->stored != stored)
        node = node->parent;
    return node != NULL;
}

static void
skip_child(TreeNode *node, const TreeNode *child, const char *what)
{
    g_autofree char *path = path_join(node->entry.path, child->entry.name);
    g_autofree char *subject = g_utf8_make_valid(path, -1);

    if (node->folder->skipped == NULL)
        node->folder->skipped = notes_new();
    notes_add(node->folder->skipped, NOTE_WARNING, NULL, subject, "skipped %s", what);
}

static bool
show_alias(Files *files, TreeNode *node, const char *name, TreeNode *stored, GError **error)
{
    /* A few links to folders of links can stand for billions of files. */
    if (g_atomic_int_add(&files->alias_count, 1) >= LIMIT_PACKAGE_FILES)
        return fail_limit(error, node->entry.path, "files in a package", LIMIT_PACKAGE_FILES);

    TreeNode *alias = tree_node_new(node, &(TreeChild){.name = name,
                                                       .type = stored->type,
                                                       .executable = stored->entry.executable,
                                                       .size = stored->entry.size});
    alias->stored = stored;
    g_ptr_array_add(node->folder->aliases, alias);
    g_ptr_array_add(node->folder->visible, alias);
    return true;
}

static bool
show_children(Files *files, TreeNode *node, GError **error)
{
    const GPtrArray *children = stored_children(files, node->stored);

    if (node->depth >= LIMIT_NESTING)
        return fail_limit(error, node->entry.path, "nesting", LIMIT_NESTING);
    for (guint i = 0; i < children->len; i++) {
        TreeNode *child = children->pdata[i];
        guint hops = 0;
        TreeNode *stored = child->type == FS_LINK
                               ? follow_link(files, child, node->folder->crossed, &hops)
                               : child;

        if (stored == NULL)
            skip_child(node, child, "a link that leads to nothing inside the source");
        else if (stored->type == FS_OTHER)
            skip_child(node, child, stored->odd);
        else if (stored == child && node->stored == node)
            g_ptr_array_add(node->folder->visible, child);
        else if (is_on_the_way_to(stored, node))
            skip_child(node, child, "a link that leads in a circle");
        else if (!show_alias(files, node, child->entry.name, stored, error))
            return false;
    }
    return true;
}

static void
observe(Tree *tree, const TreeNode *node)
{
    if (tree->files->real_folder == NULL)
        return;
    g_mutex_lock(&tree->mutex);
    g_hash_table_add(tree->observed, node->stored);
    g_mutex_unlock(&tree->mutex);
}

static const Folder *
open_folder(Tree *tree, TreeNode *node)
{
    Folder *folder = node->folder;

    g_mutex_lock(&folder->show_mutex);
    if (folder->visible == NULL) {
        folder->visible = g_ptr_array_new();
        folder->aliases = g_ptr_array_new_with_free_func(tree_node_free);
        folder->crossed = g_ptr_array_new();
        show_children(tree->files, node, &folder->show_error);
    }
    g_mutex_unlock(&folder->show_mutex);

    observe(tree, node);
    for (guint i = 0; i < folder->crossed->len; i++)
        observe(tree, folder->crossed->pdata[i]);
    return folder;
}

static TreeNode *
find_node(Tree *tree, const char *path)
{
    g_autofree char *parts = g_strdup(path);
    char *rest = NULL;
    TreeNode *at = tree->files->root;

    for (const char *part = strtok_r(parts, "/", &rest); part != NULL && at != NULL;
         part = strtok_r(NULL, "/", &rest))
        at = at->entry.is_folder ? find_name(open_folder(tree, at)->visible, part) : NULL;
    return at;
}

static Tree *
tree_on(Files *files)
{
    Tree *tree = g_atomic_rc_box_new0(Tree);

    tree->files = files;
    tree->observed = g_hash_table_new(NULL, NULL);
    g_mutex_init(&tree->mutex);
    return tree;
}

Tree *
tree_new(const TreeBackend *backend, void *store, const char *folder)
{
    Files *files = g_atomic_rc_box_new0(Files);

    files->backend = backend;
    files->store = store;
    files->named_folder = g_strdup(folder);
    files->real_folder = folder == NULL ? NULL : fs_real_path(folder);
    files->root = tree_node_new(NULL, &(TreeChild){.name = "", .type = FS_FOLDER});
    files->nothing = g_ptr_array_new();
    return tree_on(files);
}

Tree *
tree_view(Tree *tree)
{
    return tree_on(g_atomic_rc_box_acquire(tree->files));
}

Tree *
tree_ref(Tree *tree)
{
    return g_atomic_rc_box_acquire(tree);
}

static void
files_clear(gpointer data)
{
    Files *files = data;

    tree_node_free(files->root);
    files->backend->release(files->store);
    g_ptr_array_unref(files->nothing);
    g_free(files->named_folder);
    g_free(files->real_folder);
}

static void
tree_clear(gpointer data)
{
    Tree *tree = data;

    g_atomic_rc_box_release_full(tree->files, files_clear);
    g_hash_table_unref(tree->observed);
    g_mutex_clear(&tree->mutex);
}

void
tree_unref(Tree *tree)
{
    if (tree != NULL)
        g_atomic_rc_box_release_full(tree, tree_clear);
}

const char *
tree_folder(const Tree *tree)
{
    return tree->files->real_folder;
}

const TreeEntry *
tree_find(Tree *tree, const char *path)
{
    const TreeNode *node = find_node(tree, path);

    return node == NULL ? NULL : &node->entry;
}

const GPtrArray *
tree_list(Tree *tree, const char *folder)
{
    TreeNode *node = find_node(tree, folder);

    if (node == NULL || !node->entry.is_folder)
        return tree->files->nothing;
    return open_folder(tree, node)->visible;
}

bool
tree_check(Tree *tree, const TreeEntry *entry, Notes *notes, GError **error)
{
    TreeNode *node = (TreeNode *)entry;
    const Folder *folder = open_folder(tree, node);
    const GError *problem = node->stored->folder->load_error;
    const GPtrArray *skipped = folder->skipped == NULL ? NULL : notes_list(folder->skipped);

    for (guint i = 0; i < length_of(skipped); i++) {
        const Note *note = skipped->pdata[i];

        notes_add(notes, note->level, NULL, note->subject, "%s", note->text);
    }
    if (problem == NULL)
        problem = folder->show_error;
    if (problem != NULL)
        g_propagate_error(error, g_error_copy(problem));
    return problem == NULL;
}

bool
tree_prefetch(Tree *tree, const GPtrArray *paths, GError **error)
{
    const Files *files = tree->files;

    if (files->backend->prefetch == NULL)
        return true;
    g_autoptr(GPtrArray) wanted = tree_walk_all(tree, paths, error);
    if (wanted == NULL)
        return false;
    for (guint i = 0; i < wanted->len; i++)
        wanted->pdata[i] = (char *)((const TreeNode *)wanted->pdata[i])->stored->entry.path;
    return files->backend->prefetch(files->store, wanted, error);
}

Content *
tree_content(Tree *tree, const TreeEntry *file, GError **error)
{
    TreeNode *stored = ((const TreeNode *)file)->stored;
    const Files *files = tree->files;

    if (file->is_folder) {
        fail(error, E_INVALID, "%s is a folder, not a file", file->path);
        return NULL;
    }
    observe(tree, stored);
    if (g_atomic_pointer_get(&stored->content) == NULL) {
        Content *made =
            files->backend->content(files->store, stored->entry.path, file->size, error);

        if (made == NULL)
            return NULL;
        if (!g_atomic_pointer_compare_and_exchange(&stored->content, NULL, made))
            content_unref(made);
    }
    return content_ref(g_atomic_pointer_get(&stored->content));
}

void
observation_free(Observation *observation)
{
    g_free(observation->path);
    g_free(observation);
}

static int
compare_observations(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Observation *const *)a)->path, (*(Observation *const *)b)->path);
}

GPtrArray *
tree_observations(Tree *tree)
{
    GPtrArray *observations = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
    GHashTableIter iter;

    g_mutex_lock(&tree->mutex);
    g_hash_table_iter_init(&iter, tree->observed);
    for (gpointer key; g_hash_table_iter_next(&iter, &key, NULL);) {
        const TreeNode *node = key;
        Observation *observation = g_new(Observation, 1);

        /* By the name given, so that pointing a link at another folder counts as a change. */
        observation->path = path_join(tree->files->named_folder, node->entry.path);
        observation->stamp = node->stamp;
        g_ptr_array_add(observations, observation);
    }
    g_mutex_unlock(&tree->mutex);
    g_ptr_array_sort(observations, compare_observations);
    return observations;
}
