/* From what the user typed to entries of the manifest. */
#include "package/query.h"

#include "base/path.h"
#include "base/text.h"
#include "package/address.h"
#include "package/layout.h"
#include "package/plugin.h"

#include <string.h>

#define DEEPEST_ITEM 5
#define DEEPEST_PLUGIN 3

static void
query_clear(Query *query)
{
    source_free(query->source);
    g_ptr_array_unref(query->only);
    g_hash_table_unref(query->listed);
    g_hash_table_unref(query->taken);
    g_clear_pointer(&query->result, g_ptr_array_unref);
    spot_clear(&query->spot);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, query_clear)

static void
set_or_clear(char **field, const char *text)
{
    text_set(field, text_is_empty(text) ? NULL : text);
}

/* Selects the item, or the folder of items, at `path` in its package. */
static void
select_path(Query *query, const char *path)
{
    const KindFolder *folder = layout_kind_folder(path);
    g_autofree char *id = folder != NULL ? path_join(kind_key(folder->kind), "*") : g_strdup(path);
    g_autofree char *first = g_strndup(path, strcspn(path, "/"));
    Suffix suffix;

    if (!layout_kind_folder(first)->typed_only && layout_read_suffix(path_name(id), &suffix))
        ((char *)path_name(id))[suffix.stem_size] = '\0';
    if (folder == NULL || query->only->len == 0)
        strings_add_once(query->only, id);
}

/* The path of the folder that a file such as SKILL.md or plugin.json stands for. */
static char *
folder_of_marker(const char *path)
{
    static const char *const MARKERS[] = {SKILL_FILE, MANIFEST_NAME, "plugin.json",
                                          "marketplace.json", "gemini-extension.json"};

    for (size_t i = 0; i < G_N_ELEMENTS(MARKERS); i++) {
        if (layout_same_name(path_name(path), MARKERS[i])) {
            g_autofree char *parent = path_parent(path);

            return g_str_has_suffix(parent, "-plugin") && *path_name(parent) == '.'
                       ? path_parent(parent)
                       : g_steal_pointer(&parent);
        }
    }
    return g_strdup(path);
}

/* `tree` is NULL for an absolute path on this machine. */
static bool
is_package_root(Tree *tree, const char *path, bool or_marketplace)
{
    g_autoptr(Tree) opened = tree == NULL ? tree_open_folder(path, NULL) : tree_ref(tree);
    const char *folder = tree == NULL ? "" : path;

    return opened != NULL && (package_has_manifest(opened, folder) ||
                              (or_marketplace && marketplace_find_file(opened, folder) != NULL));
}

/* An item of a package that has a manifest is taken as a selection from that package, whose other
 * files it may need. Returns the path to install from. */
static char *
lift_to_package(Query *query, Tree *tree, const char *typed)
{
    g_autofree char *path = folder_of_marker(typed);
    g_autofree char *at = g_strdup(path);

    for (guint depth = 0; depth < DEEPEST_ITEM && *path_name(at) != '\0'; depth++) {
        bool holds_items = layout_kind_folder(path_name(at)) != NULL;
        g_autofree char *child = at;

        at = path_parent(child);
        if (holds_items && !g_str_equal(path_name(at), OWN_FOLDER) &&
            is_package_root(tree, at, false) && !is_package_root(tree, path, true)) {
            select_path(query, path_below(path, at));
            return g_steal_pointer(&at);
        }
    }
    return g_steal_pointer(&path);
}

static void
settle_local_path(Query *query)
{
    const Workspace *workspace = query->resolver->workspace;
    Source *source = query->source;
    g_autofree char *typed = source->location;
    g_autofree char *absolute = address_absolute(workspace, workspace->cwd, typed);
    bool exists = fs_stamp_target(AT_FDCWD, absolute).type != FS_ABSENT;
    g_autofree char *lifted = source->kind == SOURCE_PATH && exists
                                  ? lift_to_package(query, NULL, absolute)
                                  : g_strdup(absolute);

    source->location = address_portable(workspace, lifted, typed);
}

/* Notes what the manifest already has from this source, and keeps its ref if none was typed. */
static void
consult_manifest(Query *query)
{
    const GPtrArray *dependencies = query->manifest->dependencies;

    query->plain = NULL;
    g_hash_table_remove_all(query->listed);
    for (guint i = dependencies->len; i-- > 0;) {
        Dependency *dependency = dependencies->pdata[i];

        if (!address_same(query->resolver->workspace, dependency->source, query->source))
            continue;
        if (dependency->plugin == NULL)
            query->plain = dependency;
        else
            g_hash_table_insert(query->listed, dependency->plugin, dependency);
    }
}

static void
add_result(Query *query, const char *name, const Source *source, const char *plugin,
           const GPtrArray *only)
{
    if (g_hash_table_contains(query->taken, name))
        return;
    Dependency *dependency = dependency_new(name, source_copy(source));
    dependency->plugin = g_strdup(plugin);
    g_ptr_array_extend_and_steal(dependency->only, strings_copy(only));
    g_hash_table_add(query->taken, dependency->name);
    g_ptr_array_add(query->result, dependency);
}

void
query_add_known(Query *query, const Dependency *known, const GPtrArray *only)
{
    g_autoptr(Source) source = source_copy(known->source);

    if (query->source->ref != NULL)
        set_or_clear(&source->ref, query->source->ref);
    add_result(query, known->name, source, known->plugin, only);
}

static bool
is_free(const Query *query, const char *name)
{
    return manifest_find(query->manifest, name) == NULL &&
           !g_hash_table_contains(query->taken, name);
}

void
query_add_new(Query *query, const char *wanted, const char *plugin, const GPtrArray *only)
{
    g_autofree char *name = package_name_from(wanted);
    g_autofree char *first = g_strdup(name);

    for (guint number = 2; !is_free(query, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%u", first, number);
    }
    add_result(query, name, query->source, plugin, only);
}

/* Whether the manifest alone answers the query, so that nothing need be opened. */
static bool
answer_from_manifest(Query *query)
{
    consult_manifest(query);
    if (length_of(query->plugins) == 0) {
        if (query->plain != NULL)
            query_add_known(query, query->plain, query->only);
        return query->plain != NULL;
    }
    for (guint i = 0; i < query->plugins->len; i++) {
        if (!g_hash_table_contains(query->listed, query->plugins->pdata[i]))
            return false;
    }
    for (guint i = 0; i < query->plugins->len; i++)
        query_add_known(query, g_hash_table_lookup(query->listed, query->plugins->pdata[i]),
                        query->only);
    return true;
}

/* The revision at which the lock has something from the same location and ref, or NULL. */
static const char *
pinned_revision(const Query *query)
{
    const Workspace *workspace = query->resolver->workspace;
    const GPtrArray *dependencies = query->manifest->dependencies;
    g_autofree char *key = address_key(workspace, query->source);

    for (guint i = 0; i < dependencies->len && query->source->kind != SOURCE_PATH; i++) {
        const Dependency *dependency = dependencies->pdata[i];
        const LockEntry *entry = lock_find(query->resolver->lock, dependency->name);
        g_autofree char *other = address_key(workspace, dependency->source);

        if (entry != NULL && entry->origin == NULL && g_str_equal(key, other) &&
            (query->source->ref == NULL ||
             g_strcmp0(query->source->ref, dependency->source->ref) == 0))
            return entry->revision;
    }
    return NULL;
}

static Volume *
open_as_it_is_now(Resolver *resolver, const Source *source, GError **error)
{
    g_autoptr(GPtrArray) ranges = strings_new();
    g_autofree char *version = NULL;

    if (address_is_range(source->kind, source->ref))
        g_ptr_array_add(ranges, g_strdup(source->ref));
    return resolver_open_latest(resolver, source, ranges, &version, error);
}

static bool
open_source(Query *query, const char *revision, GError **error)
{
    Resolver *resolver = query->resolver;
    g_autoptr(Source) source = address_look_up(resolver->workspace, query->manifest, query->source);
    Volume *volume = revision != NULL ? shelf_open(resolver->shelf, source, revision, error)
                                      : open_as_it_is_now(resolver, source, error);

    if (volume == NULL)
        return false;
    if (query->source->subpath != NULL && tree_find(volume->tree, query->source->subpath) != NULL) {
        g_autofree char *lifted = lift_to_package(query, volume->tree, query->source->subpath);

        set_or_clear(&query->source->subpath, lifted);
        set_or_clear(&source->subpath, lifted);
    }
    spot_clear(&query->spot);
    return spot_find(&query->spot, resolver->shelf, volume, source, NULL, error);
}

/* A local plugin that lists files from the top of its repository is read through the marketplace
 * there, since no source is read outside its own folder. False if there is none. */
static bool
add_through_marketplace(Query *query, const Package *package)
{
    const Workspace *workspace = query->resolver->workspace;
    g_autofree char *folder = g_strdup(package->label);

    if (query->source->kind != SOURCE_PATH || package->manifests->len == 0 ||
        plugin_repository_lists(package->manifests->pdata[0]) == NULL)
        return false;
    for (guint depth = 0; depth < DEEPEST_PLUGIN; depth++) {
        g_autofree char *child = folder;

        folder = path_parent(child);
        g_autoptr(Tree) tree = tree_open_folder(folder, NULL);
        if (tree != NULL && marketplace_find_file(tree, "") != NULL) {
            g_autofree char *typed = query->source->location;

            query->source->location = address_portable(workspace, folder, typed);
            consult_manifest(query);
            query_add_plugin(query, package->name, query->only);
            return true;
        }
    }
    return false;
}

static bool
add_package(Query *query, GError **error)
{
    const Source *source = query->source;
    g_autoptr(Package) package = spot_open(&query->spot, NULL, error);

    if (package == NULL)
        return false;
    if (add_through_marketplace(query, package))
        return true;
    g_autofree char *by_name =
        path_join(source->location, source->subpath == NULL ? "" : source->subpath);
    /* A project has one BMAD, so another release of it takes the place of the first. */
    if (query->plain == NULL && package->bmad == BMAD_METHOD &&
        manifest_find(query->manifest, package->name) != NULL)
        add_result(query, package->name, source, NULL, query->only);
    else if (query->plain != NULL)
        query_add_known(query, query->plain, query->only);
    else
        query_add_new(query, source->kind == SOURCE_REGISTRY ? by_name : package->name, NULL,
                      query->only);
    if (package->layout == LAYOUT_BMAD)
        ((Dependency *)query->result->pdata[query->result->len - 1])->settings = node_new_map();
    return true;
}

static bool
answer_from_source(Query *query, GError **error)
{
    Tree *tree = query->spot.volume->tree;
    const char *folder = query->spot.path;
    bool has_choice = marketplace_find_file(tree, folder) != NULL &&
                      package_bmad_shape(tree, folder) == BMAD_NONE;

    consult_manifest(query);
    if (!has_choice &&
        (length_of(query->plugins) == 0 || strings_contain(query->plugins, EVERY_PLUGIN)))
        return add_package(query, error);
    const Marketplace *marketplace = volume_marketplace(query->spot.volume, folder, error);
    if (marketplace == NULL)
        return false;
    return query_means_whole_folder(query, marketplace)
               ? add_package(query, error)
               : query_add_plugins(query, marketplace, error);
}

/* Whether the revision that is pinned already gives only what the manifest has. Anything new is
 * looked for in the source as it is now. */
static bool
answer_from_pin(Query *query)
{
    const char *revision = pinned_revision(query);
    bool would_ask = length_of(query->plugins) == 0 && query->only->len == 0 &&
                     g_hash_table_size(query->listed) > 0 &&
                     query->resolver->workspace->console.choose != NULL;
    bool known = revision != NULL && !would_ask && open_source(query, revision, NULL) &&
                 answer_from_source(query, NULL);

    for (guint i = 0; i < query->result->len && known; i++)
        known =
            manifest_find(query->manifest, ((Dependency *)query->result->pdata[i])->name) != NULL;
    if (!known) {
        g_hash_table_remove_all(query->taken);
        g_ptr_array_set_size(query->result, 0);
    }
    return known;
}

/* "kit" or "kit/skills/lint", where the manifest has a package named kit from anywhere. */
static bool
answer_by_name(Query *query)
{
    const Source *source = query->source;
    const Dependency *known =
        source->kind == SOURCE_REGISTRY ? manifest_find(query->manifest, source->location) : NULL;
    g_autofree char *first =
        source->subpath == NULL ? NULL : g_strndup(source->subpath, strcspn(source->subpath, "/"));

    if (known == NULL || length_of(query->plugins) > 0 ||
        (first != NULL && layout_kind_folder(first) == NULL) ||
        (source->ref != NULL && address_is_path(known->source)))
        return false;
    if (first != NULL)
        select_path(query, source->subpath);
    query_add_known(query, known, query->only);
    return true;
}

GPtrArray *
resolver_identify(Resolver *resolver, const Manifest *manifest, const char *spec,
                  const GPtrArray *plugins, const GPtrArray *only, GError **error)
{
    g_auto(Query) query = {
        .resolver = resolver,
        .manifest = manifest,
        .plugins = plugins,
        .source = source_parse(spec, error),
        .only = strings_copy(only),
        .listed = g_hash_table_new(g_str_hash, g_str_equal),
        .taken = g_hash_table_new(g_str_hash, g_str_equal),
        .result = dependencies_new(),
    };

    if (query.source == NULL)
        return NULL;
    if (address_is_path(query.source))
        settle_local_path(&query);
    if (answer_by_name(&query) || answer_from_manifest(&query) || answer_from_pin(&query))
        return g_steal_pointer(&query.result);
    if (!source_settle(resolver->workspace, query.source, error) ||
        !open_source(&query, NULL, error) || !answer_from_source(&query, error))
        return NULL;
    return g_steal_pointer(&query.result);
}

Package *
resolver_preview(Resolver *resolver, const Manifest *manifest, const Dependency *dependency,
                 GError **error)
{
    const LockEntry *entry = lock_find(resolver->lock, dependency->name);
    g_auto(Spot) spot = {0};

    if (entry != NULL && entry->revision != NULL)
        return resolver_open_locked(resolver, entry, error);
    g_autoptr(Source) source = address_look_up(resolver->workspace, manifest, dependency->source);
    Volume *volume = open_as_it_is_now(resolver, source, error);
    if (volume == NULL ||
        !spot_find(&spot, resolver->shelf, volume, source, dependency->plugin, error))
        return NULL;
    return spot_open(&spot, dependency->name, error);
}
