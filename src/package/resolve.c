/* The walk over the graph, level by level. When a package turns out to be pinned too early, because
 * a later one asks for another version, the walk starts over and knows that demand from the start.
 * If demands cannot all be met, it is tried again with older versions of those who make them. */
#include "package/resolver.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "package/address.h"

#include <string.h>

#define MOST_RETREATS 64

typedef struct {
    Resolver *resolver;
    const Manifest *manifest;
    const ResolveOptions *options;
    GHashTable *demands; /* A package's name to Demand*. Outlives each attempt. */
    GHashTable *by_name;
    GPtrArray *visits;
    GPtrArray *ceilings; /* Ceiling*: one for each package that had a part in a disagreement. */
    bool start_over;
} Walk;

/* Holds a package below a version that led to a conflict. */
typedef struct Ceiling {
    char *name;
    char *range;
    const struct Ceiling *earlier; /* Those that hold as well. */
} Ceiling;

static void
ceiling_free(Ceiling *ceiling)
{
    g_free(ceiling->name);
    g_free(ceiling->range);
    g_free(ceiling);
}

static void
resolved_free(Resolved *resolved)
{
    if (resolved == NULL)
        return;
    package_free(resolved->package);
    source_free(resolved->source);
    g_ptr_array_unref(resolved->roots);
    g_free(resolved);
}

/* Takes `source`. */
static Resolved *
resolved_new(const Resolver *resolver, const Dependency *dependency, Source *source, bool direct)
{
    Resolved *resolved = g_new0(Resolved, 1);

    resolved->dependency = dependency;
    resolved->before = lock_find(resolver->lock, dependency->name);
    resolved->roots = g_ptr_array_new();
    resolved->direct = direct;
    resolved->source = source;
    return resolved;
}

void
resolution_free(Resolution *resolution)
{
    if (resolution == NULL)
        return;
    g_ptr_array_unref(resolution->packages);
    lock_free(resolution->lock);
    dependency_free(resolution->own);
    g_free(resolution);
}

static void
visit_free(Visit *visit)
{
    if (visit->resolved != NULL) {
        LockEntry *entry = visit->resolved->entry;

        resolved_free(visit->resolved);
        lock_entry_free(entry);
    }
    spot_clear(&visit->spot);
    g_ptr_array_unref(visit->children);
    g_free(visit);
}

static void
demand_free(Demand *demand)
{
    g_free(demand->ref);
    g_free(demand->chain);
    g_free(demand);
}

char *
visit_chain(const Visit *visit)
{
    GString *chain = g_string_new(NULL);

    for (; visit != NULL; visit = visit->parent) {
        g_string_prepend(chain, chain->len > 0 ? " -> " : "");
        g_string_prepend(chain, visit->resolved->dependency->name);
    }
    return g_string_free(chain, FALSE);
}

static Source *
refuse_reach(const Visit *parent, const Dependency *dependency, GError **error)
{
    g_autofree char *chain = visit_chain(parent);

    fail(error, E_UNSAFE,
         "%s depends on %s, which is on this machine and outside its own source\n"
         "A downloaded package cannot read local files.",
         chain, dependency->source->location);
    return NULL;
}

static Source *
anchor_in_folder(const Workspace *workspace, const Resolved *parent, const Source *source)
{
    g_autofree char *top = address_key(workspace, parent->source);
    g_autofree char *root = path_join(top, parent->entry->root == NULL ? "" : parent->entry->root);
    g_autofree char *absolute = address_absolute(workspace, root, source->location);
    bool relative = strchr("/~", *source->location) == NULL;
    g_autofree char *location = address_portable(
        workspace, absolute, relative ? parent->source->location : source->location);

    return source_new(source->kind, location, source->ref, source->subpath);
}

/* A name that is pinned to a registry stays there until it is updated, whatever folders appear. */
static Source *
look_up(const Walk *walk, const Dependency *dependency)
{
    const LockEntry *before = lock_find(walk->resolver->lock, dependency->name);
    bool moves =
        walk->options->update_all || strings_contain(walk->options->update, dependency->name);

    if (before != NULL && before->revision != NULL && dependency->source->subpath == NULL && !moves)
        return source_copy(dependency->source);
    return address_look_up(walk->resolver->workspace, walk->manifest, dependency->source);
}

/* The source of a package's dependency, whose paths start from that package. */
static Source *
anchor(const Walk *walk, const Visit *parent, const Dependency *dependency, GError **error)
{
    const Workspace *workspace = walk->resolver->workspace;
    const Source *source = dependency->source;
    const LockEntry *entry = parent->resolved->entry;

    if (entry->revision == NULL && address_is_path(source))
        return anchor_in_folder(workspace, parent->resolved, source);
    if (!address_is_on_this_machine(source))
        return look_up(walk, dependency);
    g_autoptr(Source) home = entry->origin != NULL ? source_parse(entry->origin, error)
                                                   : source_copy(parent->resolved->source);
    if (home == NULL)
        return NULL;
    if (!address_is_path(source))
        return address_is_on_this_machine(home) ? source_copy(source)
                                                : refuse_reach(parent, dependency, error);
    g_autofree char *joined = path_join(entry->root == NULL ? "" : entry->root, source->location);
    g_autofree char *subpath = path_normalize(joined);
    if (subpath == NULL || source->kind != SOURCE_PATH || strchr("/~", *source->location) != NULL)
        return refuse_reach(parent, dependency, error);
    return source_new(home->kind, home->location, home->ref, subpath);
}

/* Takes `source`. */
static Visit *
add_visit(Walk *walk, const Dependency *dependency, Source *source, const Visit *parent)
{
    Visit *visit = g_new0(Visit, 1);

    visit->resolved = resolved_new(walk->resolver, dependency, source, parent == NULL);
    visit->parent = parent;
    visit->demands = g_hash_table_lookup(walk->demands, dependency->name);
    visit->children = g_ptr_array_new();
    if (parent != NULL && dependency->source->kind == SOURCE_PATH)
        visit->revision = parent->resolved->entry->revision;
    g_ptr_array_add(walk->visits, visit);
    g_hash_table_insert(walk->by_name, dependency->name, visit);
    return visit;
}

/* False if that was demanded before, and so cannot be met. */
static bool
learn_demand(Walk *walk, const Visit *asker, const char *name, const char *ref)
{
    GPtrArray *demands = g_hash_table_lookup(walk->demands, name);

    if (demands == NULL) {
        demands = g_ptr_array_new_with_free_func((GDestroyNotify)demand_free);
        g_hash_table_insert(walk->demands, g_strdup(name), demands);
    }
    for (guint i = 0; i < demands->len; i++) {
        if (g_str_equal(((const Demand *)demands->pdata[i])->ref, ref))
            return false;
    }
    Demand demand = {g_strdup(ref), visit_chain(asker)};
    g_ptr_array_add(demands, g_memdup2(&demand, sizeof demand));
    walk->start_over = true;
    return true;
}

/* Notes who on the way to `visit` could be older: those whose version this run chose from a range.
 * A pin that stands is not given up for the sake of another package. */
static void
suspect_chain(Walk *walk, const Visit *visit)
{
    for (; visit != NULL; visit = visit->parent) {
        const Resolved *resolved = visit->resolved;
        const LockEntry *entry = resolved->entry;

        if (resolved->package == NULL || entry->revision == NULL || entry->version == NULL ||
            !address_is_range(resolved->source->kind, resolved->source->ref))
            continue;
        Ceiling ceiling = {g_strdup(entry->name), g_strconcat("<", entry->version, NULL), NULL};
        g_ptr_array_add(walk->ceilings, g_memdup2(&ceiling, sizeof ceiling));
    }
}

static bool
fail_conflict(const Visit *held, const Visit *asker, const Source *source, GError **error)
{
    const LockEntry *entry = held->resolved->entry;
    g_autofree char *first =
        held->parent == NULL ? g_strdup("the manifest") : visit_chain(held->parent);
    g_autofree char *second = visit_chain(asker);
    g_autofree char *one = source_describe(held->resolved->source);
    g_autofree char *other = source_describe(source);

    fail(error, E_CONFLICT, "two different packages are needed under the name %s", entry->name);
    if (entry->version != NULL)
        error_advise(error, "%s needs %s (%s).", first, one, entry->version);
    else
        error_advise(error, "%s needs %s.", first, one);
    error_advise(error, "%s needs %s.", second, other);
    if (held->parent != NULL)
        error_advise(error, "To choose one for both, add it to %s as %s.", MANIFEST_PATH,
                     entry->name);
    return false;
}

/* Checks that the package which already has the name will do for `asker` too. Where the manifest
 * chose it, its source and branch stand, and only a range can be unmet. */
static bool
reconcile(Walk *walk, const Visit *asker, const Dependency *dependency, GError **error)
{
    const Visit *held = g_hash_table_lookup(walk->by_name, dependency->name);
    const Resolved *resolved = held->resolved;
    g_autoptr(Source) source = anchor(walk, asker, dependency, error);

    if (source == NULL)
        return false;
    /* A branch stands as it was opened, and a range was met when the version was chosen. */
    if (resolved->dependency == dependency)
        return true;
    const char *ref = dependency->source->ref;
    bool same = address_same(walk->resolver->workspace, source, resolved->source);
    bool is_range = address_is_range(dependency->source->kind, ref);
    bool by_name = dependency->source->kind == SOURCE_REGISTRY;
    bool is_another = !same && !by_name && !resolved->direct;

    if (!is_another && ((resolved->direct && !is_range) ||
                        entry_satisfies(resolved->entry, dependency->source->kind, ref)))
        return true;
    suspect_chain(walk, asker);
    suspect_chain(walk, held->parent);
    if (is_another)
        return fail_conflict(held, asker, source, error);
    if (resolved->entry->revision != NULL && learn_demand(walk, asker, dependency->name, ref))
        return true;
    return fail_conflict(held, asker, dependency->source, error);
}

/* Visits the dependencies of `level` that are new, and returns them. */
static GPtrArray *
descend(Walk *walk, const GPtrArray *level, GError **error)
{
    g_autoptr(GPtrArray) next = g_ptr_array_new();

    for (guint i = 0; i < level->len; i++) {
        Visit *parent = level->pdata[i];
        const GPtrArray *requires = parent->resolved->entry->requires;

        for (guint k = 0; k < requires->len; k++) {
            const Dependency *dependency = requires->pdata[k];
            Visit *child = g_hash_table_lookup(walk->by_name, dependency->name);

            if (child == NULL) {
                Source *source = anchor(walk, parent, dependency, error);

                if (source == NULL)
                    return NULL;
                child = add_visit(walk, dependency, source, parent);
                g_ptr_array_add(next, child);
            }
            g_ptr_array_add(parent->children, child);
        }
    }
    return g_steal_pointer(&next);
}

static bool
reconcile_level(Walk *walk, const GPtrArray *level, GError **error)
{
    for (guint i = 0; i < level->len; i++) {
        const Visit *asker = level->pdata[i];
        const GPtrArray *requires = asker->resolved->entry->requires;

        for (guint k = 0; k < requires->len && !walk->start_over; k++) {
            if (!reconcile(walk, asker, requires->pdata[k], error))
                return false;
        }
    }
    return true;
}

/* A folder in packages/ stands in for a name, and must still be of the version asked for. */
static bool
check_stand_ins(const GPtrArray *level, GError **error)
{
    for (guint i = 0; i < level->len; i++) {
        const Resolved *resolved = ((const Visit *)level->pdata[i])->resolved;
        const Source *asked = resolved->dependency->source;

        if (resolved->source->kind == SOURCE_PATH && address_is_range(asked->kind, asked->ref) &&
            !entry_satisfies(resolved->entry, asked->kind, asked->ref))
            return fail(error, E_CONFLICT, "%s %s is asked for, but %s is version %s",
                        resolved->entry->name, asked->ref, resolved->source->location,
                        resolved->entry->version == NULL ? "0.0.0" : resolved->entry->version);
    }
    return true;
}

static bool
attempt(Walk *walk, GError **error)
{
    g_autoptr(GPtrArray) level = g_ptr_array_new();

    walk->start_over = false;
    g_hash_table_remove_all(walk->by_name);
    g_ptr_array_set_size(walk->visits, 0);
    for (guint i = 0; i < walk->manifest->dependencies->len; i++) {
        const Dependency *dependency = walk->manifest->dependencies->pdata[i];

        g_ptr_array_add(level, add_visit(walk, dependency, look_up(walk, dependency), NULL));
    }
    if (!visits_pin(walk->resolver, level, walk->options, error))
        return false;
    for (guint depth = 1; level->len > 0 && !walk->start_over; depth++) {
        g_autoptr(GPtrArray) above = g_steal_pointer(&level);

        if (depth > LIMIT_DEPENDENCY_DEPTH)
            return fail_limit(error, ((const Visit *)above->pdata[0])->resolved->entry->name,
                              "dependency depth", LIMIT_DEPENDENCY_DEPTH);
        level = check_stand_ins(above, error) ? descend(walk, above, error) : NULL;
        if (level == NULL || !visits_pin(walk->resolver, level, walk->options, error) ||
            !reconcile_level(walk, above, error))
            return false;
    }
    return true;
}

/* Adds `root`'s dependency to the roots of all that it leads to. */
static void
spread_root(Visit *root)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    Dependency *dependency = (Dependency *)root->resolved->dependency;

    for (g_ptr_array_add(pending, root); pending->len > 0;) {
        const Visit *visit = g_ptr_array_steal_index(pending, pending->len - 1);
        GPtrArray *roots = visit->resolved->roots;

        if (roots->len == 0 || roots->pdata[roots->len - 1] != dependency) {
            g_ptr_array_add(roots, dependency);
            g_ptr_array_extend(pending, visit->children, NULL, NULL);
        }
    }
}

static bool
check_names(const Walk *walk, GError **error)
{
    const GPtrArray *locked = walk->resolver->lock->entries;

    for (guint i = 0; i < locked->len && walk->options->frozen; i++) {
        const char *name = ((const LockEntry *)locked->pdata[i])->name;

        if (!g_str_equal(name, OWN_CONTENT) && !g_hash_table_contains(walk->by_name, name))
            return fail(error, E_CONFLICT,
                        "the lock has %s, which nothing asks for\n"
                        "Run `outfit install` without --frozen, and commit %s.",
                        name, LOCK_PATH);
    }
    for (guint i = 0; i < length_of(walk->options->update); i++) {
        const char *name = walk->options->update->pdata[i];

        if (!g_hash_table_contains(walk->by_name, name))
            return fail(error, E_NOT_FOUND, "%s is not installed\n`outfit list` shows what is.",
                        name);
    }
    return true;
}

static void
add_own_content(const Resolver *resolver, Resolution *resolution)
{
    Source *source = source_new(SOURCE_PATH, OWN_FOLDER, NULL, NULL);
    Dependency *dependency = dependency_new(OWN_CONTENT, source_copy(source));
    Resolved *resolved = resolved_new(resolver, dependency, source, true);

    resolved->entry =
        resolved->before == NULL ? lock_entry_new(OWN_CONTENT) : lock_entry_copy(resolved->before);
    g_clear_pointer(&resolved->entry->revision, g_free);
    g_ptr_array_add(resolved->roots, dependency);
    resolution->own = dependency;
    lock_put(resolution->lock, resolved->entry);
    g_ptr_array_add(resolution->packages, resolved);
}

static int
compare_visits(const void *a, const void *b)
{
    return strcmp((*(const Visit *const *)a)->resolved->entry->name,
                  (*(const Visit *const *)b)->resolved->entry->name);
}

static Resolution *
conclude(Walk *walk)
{
    Resolution *resolution = g_new0(Resolution, 1);

    resolution->packages = g_ptr_array_new_with_free_func((GDestroyNotify)resolved_free);
    resolution->lock = lock_new();
    if (package_has_own_content(walk->resolver->workspace, walk->resolver->pending))
        add_own_content(walk->resolver, resolution);
    for (guint i = 0; i < walk->manifest->dependencies->len; i++)
        spread_root(walk->visits->pdata[i]);
    g_ptr_array_sort(walk->visits, compare_visits);
    for (guint i = 0; i < walk->visits->len; i++) {
        Resolved *resolved = g_steal_pointer(&((Visit *)walk->visits->pdata[i])->resolved);

        resolved->remote = resolved->entry->revision != NULL;
        lock_put(resolution->lock, resolved->entry);
        g_ptr_array_add(resolution->packages, resolved);
    }
    return resolution;
}

static bool
walk_graph(Walk *walk, const Ceiling *ceiling, GError **error)
{
    g_ptr_array_set_size(walk->visits, 0);
    g_hash_table_remove_all(walk->demands);
    for (; ceiling != NULL; ceiling = ceiling->earlier)
        learn_demand(walk, NULL, ceiling->name, ceiling->range);
    do {
        if (!attempt(walk, error))
            return false;
    } while (walk->start_over);
    return true;
}

/* Tries each ceiling in turn, and after them those that their own conflicts suggest. */
static bool
retreat(Walk *walk)
{
    for (guint i = 0; i < MIN(walk->ceilings->len, MOST_RETREATS); i++) {
        const Ceiling *ceiling = walk->ceilings->pdata[i];
        guint known = walk->ceilings->len;

        if (walk_graph(walk, ceiling, NULL))
            return true;
        for (guint k = known; k < walk->ceilings->len; k++)
            ((Ceiling *)walk->ceilings->pdata[k])->earlier = ceiling;
    }
    return false;
}

Resolution *
resolver_resolve(Resolver *resolver, const Manifest *manifest, const ResolveOptions *options,
                 GError **error)
{
    g_autoptr(GHashTable) demands =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) visits = g_ptr_array_new_with_free_func((GDestroyNotify)visit_free);
    g_autoptr(GPtrArray) ceilings = g_ptr_array_new_with_free_func((GDestroyNotify)ceiling_free);
    Walk walk = {resolver, manifest, options, demands, by_name, visits, ceilings, false};
    g_autoptr(GError) first = NULL;

    if (!walk_graph(&walk, NULL, &first) && (!error_is(first, E_CONFLICT) || !retreat(&walk))) {
        g_propagate_error(error, g_steal_pointer(&first));
        return NULL;
    }
    return check_names(&walk, error) ? conclude(&walk) : NULL;
}
