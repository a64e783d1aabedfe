/* Gives the packages of one level of the graph their lock entries. */
#include "package/resolver.h"

#include "base/parallel.h"
#include "base/text.h"
#include "package/address.h"
#include "package/plugin.h"
#include "source/semver.h"

#define FETCHES_AT_ONCE 8
#define PACKAGES_PER_THREAD 8

typedef struct {
    Resolver *resolver;
    GPtrArray *visits;  /* Those that must be opened. */
    GPtrArray *volumes; /* The remote ones among theirs, each once. */
    GHashTable *paths;  /* Volume* to what it should download next. */
} Batch;

bool
entry_satisfies(const LockEntry *entry, SourceKind kind, const char *ref)
{
    if (ref == NULL)
        return true;
    if (address_is_range(kind, ref) && entry->version != NULL && semver_is_version(entry->version))
        return semver_satisfies(entry->version, ref, true);
    if (address_is_range(kind, ref) && semver_satisfies("0.0.0", ref, true))
        return true;
    g_autoptr(Source) asked = source_parse(entry->source, NULL);
    return g_strcmp0(entry->revision, ref) == 0 ||
           (asked != NULL && g_strcmp0(asked->ref, ref) == 0);
}

/* A pin outlives a change of range that it still satisfies, and of who asks first. */
static bool
is_same_request(const Resolver *resolver, const Resolved *resolved)
{
    const Source *source = resolved->source;
    g_autofree char *text = address_for_lock(source);

    if (g_strcmp0(resolved->before->plugin, resolved->dependency->plugin) != 0)
        return false;
    if (g_str_equal(text, resolved->before->source))
        return true;
    g_autoptr(Source) locked = source_parse(resolved->before->source, NULL);
    if (locked == NULL || source->kind == SOURCE_PATH ||
        !address_same(resolver->workspace, locked, source))
        return false;
    if (source->ref == NULL)
        return !resolved->direct || locked->ref == NULL;
    bool by_version = source->kind != SOURCE_GIT || address_is_range(locked->kind, locked->ref);
    return by_version && entry_satisfies(resolved->before, source->kind, source->ref);
}

static bool
lock_answers(const Resolver *resolver, const Visit *visit)
{
    const Resolved *resolved = visit->resolved;
    const LockEntry *before = resolved->before;

    if (before == NULL || !is_same_request(resolver, resolved))
        return false;
    if (before->origin == NULL) {
        if ((before->revision == NULL) != (resolved->source->kind == SOURCE_PATH))
            return false;
        if (visit->revision != NULL && g_strcmp0(visit->revision, before->revision) != 0)
            return false;
    }
    for (guint i = 0; i < length_of(visit->demands); i++) {
        const Demand *demand = visit->demands->pdata[i];

        if (!entry_satisfies(before, resolved->source->kind, demand->ref))
            return false;
    }
    return before->origin == NULL || (before->revision != NULL && before->plugin != NULL);
}

static bool
can_stay_closed(const Visit *visit, const ResolveOptions *options)
{
    const LockEntry *before = visit->resolved->before;

    if (options->update_all || strings_contain(options->update, before->name))
        return false;
    return before->revision != NULL ||
           (options->is_unchanged != NULL && options->is_unchanged(before->name, options->data));
}

/* Adds to an error who asked for the package. */
static bool
explain(const Visit *visit, GError **error)
{
    const Dependency *dependency = visit->resolved->dependency;
    g_autofree char *chain = visit_chain(visit->parent);
    g_autofree char *wish = g_strjoin(" ", dependency->name, dependency->source->ref, NULL);

    if (visit->parent != NULL)
        error_advise(error, "%s needs %s.", chain, wish);
    else
        error_advise(error, "%s:%u asks for %s.", MANIFEST_PATH, dependency->line, wish);
    for (guint i = 0; i < length_of(visit->demands); i++) {
        const Demand *demand = visit->demands->pdata[i];

        error_advise(error, "%s needs %s %s.", demand->chain, dependency->name, demand->ref);
    }
    if (visit->parent == NULL && visit->resolved->before != NULL && error != NULL &&
        error_is(*error, E_NOT_FOUND))
        error_advise(error, "Correct that entry, or uninstall the package.");
    return false;
}

/* Sorts what is asked of a package into ranges and at most one branch or commit. */
static void
combine_demands(const Visit *visit, Source *source, GPtrArray *ranges)
{
    if (address_is_range(source->kind, source->ref))
        g_ptr_array_add(ranges, g_strdup(source->ref));
    for (guint i = 0; i < length_of(visit->demands); i++) {
        const Demand *demand = visit->demands->pdata[i];

        if (address_is_range(source->kind, demand->ref))
            strings_add_once(ranges, demand->ref);
        else if (source->ref == NULL)
            source->ref = g_strdup(demand->ref);
    }
    if (source->ref != NULL && !address_is_range(source->kind, source->ref))
        g_ptr_array_set_size(ranges, 0);
}

static bool
locate(guint index, void *data, GError **error)
{
    const Batch *batch = data;
    Visit *visit = batch->visits->pdata[index];
    LockEntry *entry = visit->resolved->entry;
    g_autoptr(Source) source = source_copy(visit->resolved->source);
    g_autoptr(GPtrArray) ranges = strings_new();

    combine_demands(visit, source, ranges);
    entry->source = address_for_lock(source);
    entry->plugin = g_strdup(visit->resolved->dependency->plugin);
    const char *revision = visit->revision != NULL || visit->resolved->before != NULL
                               ? visit->revision
                               : resolver_first_pin(batch->resolver, source);
    Volume *volume = revision != NULL ? shelf_open(batch->resolver->shelf, source, revision, error)
                                      : resolver_open_latest(batch->resolver, source, ranges,
                                                             &entry->version, error);
    if (volume == NULL ||
        !spot_find(&visit->spot, batch->resolver->shelf, volume, source, entry->plugin, error))
        return explain(visit, error);
    return true;
}

static void
want_path(Batch *batch, Volume *volume, char *path)
{
    if (volume->revision == NULL)
        return;
    if (!g_hash_table_contains(batch->paths, volume)) {
        g_hash_table_insert(batch->paths, volume, g_ptr_array_new());
        g_ptr_array_add(batch->volumes, volume);
    }
    g_ptr_array_add(g_hash_table_lookup(batch->paths, volume), path);
}

static bool
download_one(guint index, void *data, GError **error)
{
    const Batch *batch = data;
    Volume *volume = batch->volumes->pdata[index];

    return tree_prefetch(volume->tree, g_hash_table_lookup(batch->paths, volume), error);
}

static bool
download(Batch *batch, GError **error)
{
    bool done = parallel_wait(batch->volumes->len, FETCHES_AT_ONCE, download_one, batch, error);

    g_hash_table_remove_all(batch->paths);
    g_ptr_array_set_size(batch->volumes, 0);
    return done;
}

static void
record_package(LockEntry *entry, const Spot *spot, const Package *package)
{
    SourceKind kind = spot->volume->source->kind;
    bool whole = *spot->path == '\0' && spot->marketplace == NULL;

    if (entry->version == NULL || spot->listing != NULL) {
        bool published = whole && (kind == SOURCE_NPM || kind == SOURCE_REGISTRY);

        text_set(&entry->version, published ? spot->volume->revision : package->version);
    }
    if (spot->origin != NULL) {
        entry->origin = source_describe(spot->origin);
        entry->listing = plugin_listing_essentials(spot->listing);
    }
    for (guint i = 0; i < package->dependencies->len; i++)
        g_ptr_array_add(entry->requires, dependency_copy(package->dependencies->pdata[i]));
    if (entry->requires->len > 0 && *package->root != '\0')
        entry->root = g_strdup(package->root);
    entry->revision = g_strdup(spot->volume->revision);
    if (entry->revision != NULL)
        g_ptr_array_extend_and_steal(entry->paths, package_paths(package));
}

static bool
open_package(guint index, void *data, GError **error)
{
    const Visit *visit = ((const Batch *)data)->visits->pdata[index];
    Resolved *resolved = visit->resolved;

    resolved->package = spot_open(&visit->spot, resolved->entry->name, error);
    if (resolved->package == NULL)
        return explain(visit, error);
    record_package(resolved->entry, &visit->spot, resolved->package);
    return true;
}

static bool
take_digest(guint index, void *data, GError **error)
{
    const Visit *visit = ((const Batch *)data)->visits->pdata[index];
    LockEntry *entry = visit->resolved->entry;

    return entry->revision == NULL ||
           tree_digest(visit->spot.volume->tree, entry->paths, &entry->digest, error);
}

/* In steps, so that the many plugins of one repository share each download. */
static bool
open_batch(Batch *batch, GError **error)
{
    const GPtrArray *visits = batch->visits;
    guint width = 1;

    for (guint i = 0; i < visits->len; i++) {
        if (((const Visit *)visits->pdata[i])->resolved->source->kind != SOURCE_PATH ||
            ((const Visit *)visits->pdata[i])->resolved->dependency->plugin != NULL)
            width = FETCHES_AT_ONCE;
    }
    if (!parallel_wait(visits->len, width, locate, batch, error))
        return false;
    for (guint i = 0; i < visits->len; i++) {
        const Spot *spot = &((const Visit *)visits->pdata[i])->spot;

        if (spot->marketplace != NULL && !g_str_equal(spot->path, spot->marketplace->folder))
            want_path(batch, spot->volume, spot->path);
    }
    if (!download(batch, error) ||
        !parallel_for(visits->len, PACKAGES_PER_THREAD, open_package, batch, error))
        return false;
    for (guint i = 0; i < visits->len; i++) {
        const Visit *visit = visits->pdata[i];

        for (guint k = 0; k < visit->resolved->entry->paths->len; k++)
            want_path(batch, visit->spot.volume, visit->resolved->entry->paths->pdata[k]);
    }
    return download(batch, error) &&
           parallel_for(visits->len, PACKAGES_PER_THREAD, take_digest, batch, error);
}

/* What was decided about a package outlives its pin. */
static LockEntry *
entry_after(const LockEntry *before, const char *name)
{
    LockEntry *entry = lock_entry_new(name);
    g_autoptr(LockEntry) old = before == NULL ? lock_entry_new(name) : lock_entry_copy(before);
    GHashTable *none = entry->renames;

    entry->renames = old->renames;
    old->renames = none;
    entry->approved = g_steal_pointer(&old->approved);
    entry->reviewed = g_steal_pointer(&old->reviewed);
    return entry;
}

bool
visits_pin(Resolver *resolver, const GPtrArray *visits, const ResolveOptions *options,
           GError **error)
{
    g_autoptr(GPtrArray) to_open = g_ptr_array_new();
    g_autoptr(GPtrArray) volumes = g_ptr_array_new();
    g_autoptr(GHashTable) paths =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Batch batch = {resolver, to_open, volumes, paths};

    for (guint i = 0; i < visits->len; i++) {
        Visit *visit = visits->pdata[i];
        Resolved *resolved = visit->resolved;
        bool answered = lock_answers(resolver, visit);

        if (!answered && options->frozen)
            return fail(error, E_CONFLICT,
                        "the lock does not have %s as it is asked for\n"
                        "Run `outfit install` without --frozen, and commit %s.",
                        resolved->dependency->name, LOCK_PATH);
        if (answered && can_stay_closed(visit, options)) {
            resolved->entry = lock_entry_copy(resolved->before);
        } else {
            resolved->entry = entry_after(resolved->before, resolved->dependency->name);
            g_ptr_array_add(to_open, visit);
        }
    }
    return open_batch(&batch, error);
}
