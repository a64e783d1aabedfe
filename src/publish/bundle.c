#include "publish/bundle.h"

#include "base/limits.h"
#include "base/path.h"
#include "publish/exclude.h"
#include "source/semver.h"
#include "source/url.h"

#include <string.h>

typedef struct {
    const Bundle *bundle;
    Tree *tree;
    Notes *notes;
    char *stem;
    Slice gitignore;
    bool is_workspace;
    GPtrArray *paths;
    GHashTable *secrets; /* A set of Content, so that a link to a secret is seen for what it is. */
} Gathering;

void
bundle_free(Bundle *bundle)
{
    if (bundle == NULL)
        return;
    g_free(bundle->folder);
    g_free(bundle->version);
    manifest_free(bundle->manifest);
    g_ptr_array_unref(bundle->files);
    g_free(bundle);
}

char *
bundle_stem(const Bundle *bundle)
{
    const char *name = bundle->manifest->name;

    return g_strdelimit(g_ascii_strdown(name + (*name == '@'), -1), "/", '-');
}

static bool
has_manifest(const char *folder)
{
    g_autofree char *path = path_join(folder, MANIFEST_NAME);

    return fs_stamp_target(AT_FDCWD, path).type == FS_FILE;
}

static char *
find_folder(const Workspace *workspace, const char *spec, GError **error)
{
    g_autoptr(GPtrArray) places = strings_new();
    const char *path = spec == NULL ? "." : spec;

    if (spec != NULL && source_is_package_name(spec)) {
        g_ptr_array_add(places, g_build_filename(workspace->root, PACKAGES_PATH, spec, NULL));
        g_ptr_array_add(places, g_build_filename(workspace->home, PACKAGES_PATH, spec, NULL));
    }
    g_ptr_array_add(places, *path == '~' ? workspace_path(workspace, path)
                                         : g_canonicalize_filename(path, workspace->cwd));
    if (spec == NULL && workspace->scope == SCOPE_PROJECT)
        g_ptr_array_add(places, path_join(workspace->root, OWN_FOLDER));
    for (guint i = 0; i < places->len; i++) {
        if (has_manifest(places->pdata[i]))
            return g_strdup(places->pdata[i]);
    }
    fail(error, E_NOT_FOUND,
         "%s is not a package: it has no " MANIFEST_NAME "\nTo make one, run outfit new.",
         spec == NULL ? "this folder" : spec);
    return NULL;
}

static Bundle *
bundle_new(Tree *tree, const char *shown, GError **error)
{
    g_autoptr(Bundle) bundle = g_new0(Bundle, 1);
    g_autofree char *path = path_join(shown, MANIFEST_NAME);
    g_autoptr(GBytes) text = tree_read(tree, MANIFEST_NAME, LIMIT_CONFIG_BYTES, error);

    bundle->folder = g_strdup(shown);
    bundle->files = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);
    if (text == NULL || (bundle->manifest = manifest_parse(text, path, error)) == NULL)
        return NULL;

    const Manifest *manifest = bundle->manifest;
    bundle->version =
        g_strdup(manifest->version == NULL ? "0.0.0" : semver_of_tag(manifest->version));
    if (manifest->name == NULL || !source_is_package_name(manifest->name))
        fail_at(error, E_INVALID, path, 0,
                "a package needs a name such as kit or @team/kit\nRun outfit set --name NAME.");
    else if (manifest->version != NULL && !semver_is_version(manifest->version))
        fail_at(error, E_INVALID, path, node_get(manifest->document, "version")->line,
                "%s is not a version such as 1.2.0", manifest->version);
    else
        return g_steal_pointer(&bundle);
    return NULL;
}

/* The path within the package of a local dependency; NULL if it lies outside, or is not local. */
static char *
inner_path(const Dependency *dependency)
{
    const Source *source = dependency->source;

    return source->kind == SOURCE_PATH && *source->location != '~'
               ? path_normalize(source->location)
               : NULL;
}

static bool
depends_on(const Bundle *bundle, const char *folder)
{
    for (guint i = 0; i < length_of(bundle->manifest->dependencies); i++) {
        g_autofree char *path = inner_path(bundle->manifest->dependencies->pdata[i]);

        if (path != NULL && path_below(path, folder) != NULL)
            return true;
    }
    return false;
}

static bool
stays_behind(const Gathering *gathering, const TreeEntry *entry)
{
    static const char *const state[] = {".state",      "cache",          "credentials",
                                        "outfit.lock", "outfit.receipt", "openpackage.lock",
                                        "plugins",     "registry",       NULL};
    const char *tail =
        g_str_has_prefix(entry->name, gathering->stem) ? entry->name + strlen(gathering->stem) : "";
    bool was_packed = g_str_equal(tail, "-claude-plugin") || g_pattern_match_simple("-*.tgz", tail);

    if (g_str_equal(entry->path, MANIFEST_NAME))
        return false;
    if (g_str_equal(entry->path, "packages"))
        return !depends_on(gathering->bundle, entry->path);
    return was_packed || is_litter_name(entry->name) ||
           (gathering->is_workspace && g_strv_contains(state, entry->path)) ||
           gitignore_names(gathering->gitignore, entry->path, entry->is_folder);
}

static void
warn_of_secret(const Gathering *gathering, const char *path)
{
    notes_add(gathering->notes, NOTE_WARNING, NULL, path, "left out, as it may hold a secret");
}

static void
note_secret(Gathering *gathering, const TreeEntry *entry)
{
    g_autoptr(GPtrArray) files = tree_walk(gathering->tree, entry->path, NULL, NULL);

    warn_of_secret(gathering, entry->path);
    for (guint i = 0; i < length_of(files); i++)
        g_hash_table_add(gathering->secrets, tree_content(gathering->tree, files->pdata[i], NULL));
}

static bool
gather(Gathering *gathering, const TreeEntry *folder, GError **error)
{
    const GPtrArray *entries = tree_list(gathering->tree, folder->path);

    if (!tree_check(gathering->tree, folder, gathering->notes, error))
        return false;
    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];

        if (is_secret_name(entry->name))
            note_secret(gathering, entry);
        else if (stays_behind(gathering, entry))
            continue;
        else if (!entry->is_folder)
            g_ptr_array_add(gathering->paths, (char *)entry->path);
        else if (!gather(gathering, entry, error))
            return false;
    }
    return true;
}

static bool
add_files(Bundle *bundle, Tree *tree, const GPtrArray *files, GError **error)
{
    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        g_autoptr(Content) content = tree_content(tree, file, error);

        if (content == NULL)
            return false;
        g_ptr_array_add(bundle->files, asset_new(file->path, content, file->executable));
    }
    return files != NULL;
}

static bool
drop_secrets(Bundle *bundle, const Gathering *gathering, GError **error)
{
    for (guint i = 0; i < bundle->files->len;) {
        const Asset *file = bundle->files->pdata[i];
        g_autoptr(GBytes) bytes = content_read(file->content, error);

        if (bytes == NULL)
            return false;
        if (!g_hash_table_contains(gathering->secrets, file->content) &&
            !holds_private_key(slice_of_bytes(bytes))) {
            i++;
        } else if (g_str_equal(file->path, MANIFEST_NAME)) {
            return fail_at(error, E_UNSAFE, file->path, 0, "this file holds a private key");
        } else {
            warn_of_secret(gathering, file->path);
            g_ptr_array_remove_index(bundle->files, i);
        }
    }
    return true;
}

static bool
check_urls(const Bundle *bundle, GError **error)
{
    for (guint i = 0; i < length_of(bundle->manifest->dependencies); i++) {
        const Dependency *dependency = bundle->manifest->dependencies->pdata[i];
        g_autofree char *public_location = url_without_secrets(dependency->source->location);

        if (!g_str_equal(public_location, dependency->source->location))
            return fail_at(error, E_UNSAFE, MANIFEST_NAME, dependency->line,
                           "the URL of %s holds a password or a token\nTake it out.",
                           dependency->name);
    }
    return true;
}

Bundle *
bundle_collect(const Workspace *workspace, const char *spec, GError **error)
{
    g_autofree char *folder = find_folder(workspace, spec, error);
    g_autoptr(Tree) tree = folder == NULL ? NULL : tree_open_folder(folder, error);
    g_autoptr(Bundle) bundle = tree == NULL ? NULL : bundle_new(tree, folder, error);

    if (bundle == NULL || !check_urls(bundle, error))
        return NULL;
    g_autofree char *stem = bundle_stem(bundle);
    g_autoptr(GBytes) gitignore = tree_read(tree, ".gitignore", LIMIT_CONFIG_BYTES, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GHashTable) secrets =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)content_unref, NULL);
    Gathering gathering = {
        .bundle = bundle,
        .tree = tree,
        .notes = workspace->notes,
        .stem = stem,
        .gitignore = slice_of_bytes(gitignore),
        .is_workspace = g_str_equal(path_name(folder), OWN_FOLDER),
        .paths = paths,
        .secrets = secrets,
    };
    if (!gather(&gathering, tree_find(tree, ""), error))
        return NULL;
    g_autoptr(GPtrArray) files = tree_walk_all(tree, paths, error);
    if (!add_files(bundle, tree, files, error) || !drop_secrets(bundle, &gathering, error))
        return NULL;
    return g_steal_pointer(&bundle);
}

Bundle *
bundle_of_tree(Tree *tree, const char *shown, GError **error)
{
    g_autoptr(Bundle) bundle = bundle_new(tree, shown, error);
    g_autoptr(GPtrArray) files = bundle == NULL ? NULL : tree_walk(tree, "", NULL, error);

    return add_files(bundle, tree, files, error) ? g_steal_pointer(&bundle) : NULL;
}

bool
bundle_set(Bundle *bundle, const char *key, Node *value, GError **error)
{
    g_autoptr(Node) taken = value;

    if (!manifest_set(bundle->manifest, key, taken, error))
        return false;
    for (guint i = 0; i < bundle->files->len; i++) {
        Asset *file = bundle->files->pdata[i];

        if (g_str_equal(file->path, MANIFEST_NAME)) {
            content_unref(file->content);
            file->content = content_new(bundle->manifest->text);
        }
    }
    return true;
}

bool
bundle_narrow(Bundle *bundle, const GPtrArray *paths, GError **error)
{
    g_autofree bool *kept = g_new0(bool, bundle->files->len);

    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *wanted = path_normalize(paths->pdata[i]);
        bool found = false;

        for (guint j = 0; wanted != NULL && j < bundle->files->len; j++) {
            if (path_below(((const Asset *)bundle->files->pdata[j])->path, wanted) != NULL)
                found = kept[j] = true;
        }
        if (!found)
            return fail(error, E_NOT_FOUND, "%s has no %s", bundle->manifest->name,
                        (const char *)paths->pdata[i]);
    }
    for (guint i = bundle->files->len; i-- > 0;) {
        if (!kept[i] && !g_str_equal(((Asset *)bundle->files->pdata[i])->path, MANIFEST_NAME))
            g_ptr_array_remove_index(bundle->files, i);
    }
    return bundle_set(bundle, "partial", node_new_bool(true), error);
}

void
bundle_describe(const Bundle *bundle, const GPtrArray *files, Node *map)
{
    node_set_string(map, "name", bundle->manifest->name);
    node_set_string(map, "version", bundle->version);
    Node *paths = node_set(map, "files", node_new_list());
    for (guint i = 0; i < files->len; i++)
        node_append(paths, node_new_string(((const Asset *)files->pdata[i])->path));
}

bool
bundle_check_publishable(const Bundle *bundle, GError **error)
{
    const Manifest *manifest = bundle->manifest;
    g_autofree char *path = path_join(bundle->folder, MANIFEST_NAME);

    if (manifest->version == NULL)
        return fail_at(error, E_INVALID, path, 0,
                       "a package needs a version to be published\nRun outfit set --ver 1.0.0.");
    for (guint i = 0; i < length_of(manifest->dependencies); i++) {
        const Dependency *dependency = manifest->dependencies->pdata[i];
        const Source *source = dependency->source;
        g_autofree char *inner = inner_path(dependency);

        if (source->kind == SOURCE_PATH && inner == NULL && !dependency->dev)
            return fail_at(error, E_INVALID, path, dependency->line,
                           "%s is a folder of this machine, which others do not have\n"
                           "Publish it too and depend on its version, or move it to "
                           "dev-dependencies.",
                           dependency->name);
    }
    return true;
}

Node *
bundle_metadata(const Bundle *bundle)
{
    static const char *const keys[] = {"description", "keywords", "author",
                                       "license",     "homepage", "repository"};
    g_autofree char *name = g_ascii_strdown(bundle->manifest->name, -1);
    Node *metadata = node_new_map();

    node_set_string(metadata, "name", name);
    node_set_string(metadata, "version", bundle->version);
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        const Node *value = node_get(bundle->manifest->document, keys[i]);

        if (value != NULL && !node_is(value, NODE_NULL))
            node_set(metadata, keys[i], node_copy(value));
    }
    return metadata;
}
