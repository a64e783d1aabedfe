#include "author/create.h"

#include "author/items.h"
#include "author/manifests.h"
#include "base/glob.h"
#include "base/limits.h"
#include "base/path.h"
#include "package/layout.h"
#include "publish/exclude.h"

#include <string.h>

#define FIRST_VERSION "0.1.0"
#define PLUGIN_MANIFESTS "{plugin,marketplace,gemini-extension}.json"

static Package *
open_original(const Studio *studio, const char *spec, GError **error)
{
    const Project *project = studio->project;
    const Dependency *recorded = manifest_find(project->manifest, spec);

    if (recorded != NULL)
        return resolver_preview(project->resolver, project->manifest, recorded, error);
    g_autoptr(GPtrArray) found =
        resolver_identify(project->resolver, project->manifest, spec, NULL, NULL, error);
    if (found != NULL && found->len != 1)
        fail(error, E_INVALID, "%s is %u packages, and one can be copied", spec, found->len);
    if (length_of(found) != 1)
        return NULL;
    return resolver_preview(project->resolver, project->manifest, found->pdata[0], error);
}

static bool
stays_behind(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);

    for (char **part = parts; *part != NULL; part++) {
        if (is_litter_name(*part) || is_secret_name(*part))
            return true;
    }
    return g_str_equal(path, MANIFEST_NAME) || path_below(path, OWN_FOLDER) != NULL;
}

static bool
copy_files(Changeset *changes, const Package *original, const Destination *to, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();

    g_ptr_array_add(folders, original->root);
    if (!tree_prefetch(original->tree, folders, error))
        return false;
    g_autoptr(GPtrArray) files = tree_walk(original->tree, original->root, NULL, error);
    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        const char *path = path_below(file->path, original->root);

        if (stays_behind(path))
            continue;
        g_autoptr(Content) content = tree_content(original->tree, file, error);
        if (content == NULL ||
            !changeset_create(changes, to->package,
                              &(Asset){(char *)path, content, file->executable}, to->force, error))
            return false;
    }
    return files != NULL;
}

/* A plugin's scripts, at the paths by which its items know them. */
static bool
copy_support(Changeset *changes, const Package *original, const Destination *to, GError **error)
{
    g_autoptr(GPtrArray) files = package_support_files(original, NULL, error);
    g_autoptr(GHashTable) converted = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < original->items->len; i++)
        g_hash_table_add(converted, ((Item *)original->items->pdata[i])->path);
    for (guint i = 0; i < length_of(files); i++) {
        const Asset *file = files->pdata[i];

        if (stays_behind(file->path) || g_hash_table_contains(converted, file->path) ||
            layout_known_file(file->path) != NULL ||
            glob_match(PLUGIN_MANIFESTS, path_name(file->path)))
            continue;
        if (!changeset_create(changes, to->package, file, to->force, error))
            return false;
    }
    return files != NULL;
}

/* What has no openpackage.yml is laid out anew, as that file changes which files are content. */
static bool
copy_items(Changeset *changes, Studio *studio, Package *original, Destination to, GError **error)
{
    g_autoptr(GPtrArray) ids = platforms_ids(studio->project->platforms);

    if (!package_load_items(original, NULL, ids, changes->workspace->notes, error))
        return false;
    for (guint i = 0; i < original->items->len; i++) {
        const Item *item = original->items->pdata[i];

        to.name = item->name;
        to.only_for = item->only_for;
        if (!items_put(changes, studio, item, &to, error))
            return false;
    }
    return original->layout != LAYOUT_PLUGIN || copy_support(changes, original, &to, error);
}

static bool
set_text(Manifest *manifest, const char *key, const char *text, GError **error)
{
    g_autoptr(Node) value = node_new_string(text);

    return text == NULL || manifest_set(manifest, key, value, error);
}

/* `original` may be NULL. */
static Manifest *
first_manifest(const char *name, const Package *original, GError **error)
{
    bool has_manifest = original != NULL && original->layout == LAYOUT_OPENPACKAGE;
    g_autofree char *path = has_manifest ? path_join(original->root, MANIFEST_NAME) : NULL;
    g_autoptr(GBytes) text =
        has_manifest ? tree_read(original->tree, path, LIMIT_CONFIG_BYTES, NULL) : NULL;
    g_autoptr(Manifest) manifest = manifest_parse(text, MANIFEST_NAME, error);

    if (manifest == NULL || !set_text(manifest, "name", name, error) ||
        !set_text(manifest, "version", FIRST_VERSION, error))
        return NULL;
    if (original != NULL && !has_manifest &&
        !(set_text(manifest, "description", original->description, error) &&
          (length_of(original->dependencies) == 0 ||
           manifest_put(manifest, original->dependencies, error))))
        return NULL;
    manifest->changed = true;
    return g_steal_pointer(&manifest);
}

bool
create_package(Changeset *changes, Studio *studio, const NewPackage *wanted, GError **error)
{
    Destination to = {.package = studio_at(studio, wanted->name, wanted->folder),
                      .force = wanted->force};
    g_autofree char *shown = changeset_show(changes, to.package, "");
    g_autoptr(GBytes) present = NULL;
    g_autoptr(Package) original = NULL;

    if (!manifests_check_name(wanted->name, error) ||
        !changeset_read(changes, to.package, MANIFEST_NAME, &present, error))
        return false;
    if (present != NULL && !wanted->force)
        return fail(error, E_CONFLICT, "%s is a package already\n--force replaces its manifest.",
                    shown);
    if (wanted->from != NULL) {
        original = open_original(studio, wanted->from, error);
        if (original == NULL)
            return false;
        bool whole = original->layout == LAYOUT_OPENPACKAGE || original->layout == LAYOUT_BMAD;
        if (!(whole ? copy_files(changes, original, &to, error)
                    : copy_items(changes, studio, original, to, error)))
            return false;
    }
    g_autoptr(Manifest) manifest = first_manifest(wanted->name, original, error);
    changeset_tell(changes, "created", wanted->name, "in", shown);
    return manifest != NULL && changeset_save_manifest(changes, to.package, manifest, error);
}
