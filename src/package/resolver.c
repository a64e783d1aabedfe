/* Opening packages, and verifying those that the lock pins. */
#include "package/resolver.h"

#include "base/text.h"
#include "package/address.h"
#include "package/layout.h"
#include "source/semver.h"

Resolver *
resolver_new(const Workspace *workspace, const Lock *lock)
{
    Resolver *resolver = g_new(Resolver, 1);

    *resolver = (Resolver){
        .workspace = workspace,
        .lock = lock,
        .pending = pending_new(workspace),
        .first_pins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    resolver->shelf = shelf_new(workspace, resolver->pending);
    return resolver;
}

void
resolver_free(Resolver *resolver)
{
    if (resolver == NULL)
        return;
    shelf_free(resolver->shelf);
    pending_free(resolver->pending);
    g_hash_table_unref(resolver->first_pins);
    g_free(resolver);
}

Pending *
resolver_pending(const Resolver *resolver)
{
    return resolver->pending;
}

static char *
first_pin_key(const Resolver *resolver, const Source *source)
{
    g_autofree char *location = address_key(resolver->workspace, source);

    return g_strjoin("\n", location, source->subpath, NULL);
}

void
resolver_start_from(Resolver *resolver, const Source *source, const char *revision)
{
    g_hash_table_insert(resolver->first_pins, first_pin_key(resolver, source), g_strdup(revision));
}

const char *
resolver_first_pin(const Resolver *resolver, const Source *source)
{
    g_autofree char *key = first_pin_key(resolver, source);

    return g_hash_table_lookup(resolver->first_pins, key);
}

static bool
satisfies_all(const char *tag, const GPtrArray *ranges, bool with_prereleases)
{
    for (guint i = 0; i < ranges->len; i++) {
        if (!semver_satisfies(semver_of_tag(tag), ranges->pdata[i], with_prereleases))
            return false;
    }
    return true;
}

/* A prerelease is chosen only where no release would do. */
static const char *
choose_tag(const GPtrArray *tags, const GPtrArray *ranges)
{
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();

    for (guint pass = 0; pass < 2 && fitting->len == 0; pass++) {
        for (guint i = 0; i < tags->len; i++) {
            if (semver_of_tag(tags->pdata[i]) != NULL &&
                satisfies_all(tags->pdata[i], ranges, pass == 1))
                g_ptr_array_add(fitting, tags->pdata[i]);
        }
    }
    return semver_best(fitting, "*", true);
}

static char *
version_number(const char *tag)
{
    const char *version = semver_of_tag(tag);

    return version == NULL ? NULL : g_strdup(version + (*version == 'v'));
}

Volume *
resolver_open_latest(Resolver *resolver, const Source *source, const GPtrArray *ranges,
                     char **version, GError **error)
{
    bool only_its_own = ranges->len == 1 && g_strcmp0(ranges->pdata[0], source->ref) == 0;

    if (ranges->len == 0 || source->kind == SOURCE_PATH || source->kind == SOURCE_ARCHIVE)
        return shelf_open(resolver->shelf, source, NULL, error);
    if (only_its_own && (source->kind != SOURCE_GIT || semver_is_version(source->ref))) {
        *version = version_number(source->ref);
        return shelf_open(resolver->shelf, source, NULL, error);
    }
    g_autoptr(GPtrArray) tags = source_versions(resolver->workspace, source, error);
    if (tags == NULL)
        return NULL;
    const char *tag = choose_tag(tags, ranges);
    if (tag == NULL && !only_its_own) {
        g_autofree char *label = layout_label(source);
        g_autofree char *wanted = strings_join(ranges, " and ");

        fail(error, E_CONFLICT, "no version of %s satisfies %s", label, wanted);
        return NULL;
    }
    /* With no such tag, "2.x" can still be a branch. */
    g_autoptr(Source) exact = source_new(source->kind, source->location,
                                         tag != NULL ? tag : source->ref, source->subpath);
    *version = tag == NULL ? NULL : version_number(tag);
    return shelf_open(resolver->shelf, exact, NULL, error);
}

bool
resolver_newest_version(Resolver *resolver, const Resolved *resolved, char **version,
                        GError **error)
{
    const Source *source = resolved->source;
    const LockEntry *entry = resolved->entry;

    if (!resolved->remote || entry->origin != NULL ||
        !address_is_range(source->kind, source->ref) || entry->version == NULL ||
        !semver_is_version(entry->version))
        return true;
    g_autoptr(GPtrArray) tags = source_versions(resolver->workspace, source, error);
    g_autofree char *above = g_strconcat(">", entry->version, NULL);
    const char *tag = tags == NULL ? NULL : semver_best(tags, above, false);
    *version = tag == NULL ? NULL : version_number(tag);
    return tags != NULL;
}

bool
resolved_runs_nothing(const Resolved *resolved)
{
    bool roots_refuse = length_of(resolved->roots) > 0;

    for (guint i = 0; i < length_of(resolved->roots); i++)
        roots_refuse &= ((const Dependency *)resolved->roots->pdata[i])->no_exec;
    return resolved->dependency->no_exec || roots_refuse;
}

/* One download for all the packages that the lock pins to this revision. */
static bool
prefetch_pinned(const Resolver *resolver, Volume *volume, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&volume->mutex);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();

    if (volume->prefetched)
        return true;
    volume->prefetched = true;
    for (guint i = 0; i < resolver->lock->entries->len; i++) {
        const LockEntry *entry = resolver->lock->entries->pdata[i];

        if (g_strcmp0(entry->revision, volume->revision) == 0)
            g_ptr_array_extend(paths, entry->paths, NULL, NULL);
    }
    return resolver->workspace->offline || tree_prefetch(volume->tree, paths, error);
}

static bool
verify(const Resolver *resolver, Volume *volume, const LockEntry *entry, GError **error)
{
    Digest digest;

    if (!prefetch_pinned(resolver, volume, error) ||
        !tree_prefetch(volume->tree, entry->paths, error) ||
        !tree_digest(volume->tree, entry->paths, &digest, error))
        return false;
    if (digest_equal(&digest, &entry->digest))
        return true;
    return fail(error, E_INTEGRITY, "the files of %s at %s are not those that the lock pins\n%s",
                entry->name, entry->revision,
                resolver->workspace->offline
                    ? "The cached copy may be damaged. Run again without --offline."
                    : "The source or the lock was changed. If you trust the source, update this "
                      "package.");
}

static Volume *
open_verified(Resolver *resolver, const Source *source, const LockEntry *entry, GError **error)
{
    g_autoptr(GError) problem = NULL;
    Volume *volume = shelf_open(resolver->shelf, source, entry->revision, error);

    if (volume == NULL || verify(resolver, volume, entry, &problem))
        return volume;
    if (resolver->workspace->offline || error_is(problem, E_NETWORK) ||
        error_is(problem, E_LIMIT)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    volume = shelf_refetch(resolver->shelf, volume, error);
    return volume != NULL && verify(resolver, volume, entry, error) ? volume : NULL;
}

static bool
declares(const Package *package, const Dependency *wanted)
{
    g_autofree char *source = source_describe(wanted->source);

    for (guint i = 0; i < package->dependencies->len; i++) {
        const Dependency *declared = package->dependencies->pdata[i];
        g_autofree char *other =
            g_str_equal(declared->name, wanted->name) ? source_describe(declared->source) : NULL;

        if (g_strcmp0(source, other) == 0)
            return true;
    }
    return false;
}

/* Checks the entry's dependencies against the package. Otherwise one line in a lock could bring in
 * anything under a trusted name. */
static Package *
open_as_locked(const Spot *spot, const LockEntry *entry, GError **error)
{
    g_autoptr(Package) package = spot_open(spot, entry->name, error);

    for (guint i = 0; i < entry->requires->len && package != NULL; i++) {
        const Dependency *wanted = entry->requires->pdata[i];

        if (!declares(package, wanted)) {
            fail_at(error, E_INTEGRITY, LOCK_PATH, 0,
                    "%s does not itself ask for %s as the lock says\n"
                    "Restore the lock from git, or run `outfit update %s`.",
                    entry->name, wanted->name, entry->name);
            return NULL;
        }
    }
    return g_steal_pointer(&package);
}

/* The lock may say no more than the marketplace's entry could. */
static bool
origin_is_within_reach(const LockEntry *entry, const Source *origin, const Source *asked,
                       GError **error)
{
    g_autoptr(Source) locked = asked == NULL ? source_parse(entry->source, NULL) : NULL;
    const Source *marketplace = asked != NULL ? asked : locked;

    return marketplace == NULL || address_may_lead_to(marketplace, origin) ||
           fail_at(error, E_UNSAFE, LOCK_PATH, 0, "%s is said to come from %s, on this machine",
                   entry->name, origin->location);
}

/* `asked` is the manifest's own spelling of the entry's source, or NULL. */
static Package *
open_pinned(Resolver *resolver, const LockEntry *entry, const Source *asked, GError **error)
{
    g_auto(Spot) spot = {0};
    const char *spec = entry->origin != NULL ? entry->origin : entry->source;
    g_autoptr(Source) source =
        entry->origin == NULL && asked != NULL ? source_copy(asked) : source_parse(spec, error);

    if (source == NULL)
        return NULL;
    if (source->kind == SOURCE_PATH) {
        fail(error, E_INVALID, "%s: %s is a folder, which cannot be pinned", LOCK_PATH,
             entry->name);
        return NULL;
    }
    if (entry->origin != NULL && !origin_is_within_reach(entry, source, asked, error))
        return NULL;
    Volume *volume = open_verified(resolver, source, entry, error);
    const char *plugin = entry->origin != NULL ? NULL : entry->plugin;
    if (volume == NULL || !spot_find(&spot, resolver->shelf, volume, source, plugin, error))
        return NULL;
    if (spot.origin != NULL) {
        fail(error, E_INTEGRITY, "%s: %s does not come from where the lock says", LOCK_PATH,
             entry->name);
        return NULL;
    }
    if (entry->origin != NULL)
        spot.listing = entry->listing;
    return open_as_locked(&spot, entry, error);
}

static Package *
open_local(Resolver *resolver, const Resolved *resolved, GError **error)
{
    g_auto(Spot) spot = {0};

    if (g_str_equal(resolved->entry->name, OWN_CONTENT))
        return package_open_own_content(resolver->workspace, resolver->pending, error);
    Volume *volume = shelf_open(resolver->shelf, resolved->source, NULL, error);
    if (volume == NULL || !spot_find(&spot, resolver->shelf, volume, resolved->source,
                                     resolved->entry->plugin, error))
        return NULL;
    return open_as_locked(&spot, resolved->entry, error);
}

bool
resolver_open(Resolver *resolver, Resolved *resolved, GError **error)
{
    if (resolved->package == NULL)
        resolved->package = resolved->remote
                                ? open_pinned(resolver, resolved->entry, resolved->source, error)
                                : open_local(resolver, resolved, error);
    return resolved->package != NULL;
}

Package *
resolver_open_locked(Resolver *resolver, const LockEntry *entry, GError **error)
{
    if (entry->revision != NULL)
        return open_pinned(resolver, entry, NULL, error);
    fail(error, E_NOT_FOUND, "%s is a folder, whose earlier state is not kept", entry->name);
    return NULL;
}
