#include "installer/packages/amend.h"

#include "base/path.h"
#include "installer/bmad/interview.h"
#include "installer/packages/picking.h"
#include "installer/packages/targeting.h"

#include <string.h>

typedef struct {
    Project *project;
    const Request *request;
    GHashTable *named;
    GPtrArray *platforms; /* The request's, as ids. */
    GPtrArray *put;       /* Dependency* to add or replace. */
    GPtrArray *removed;
} Amendment;

/* The working copy of a dependency that the manifest has. */
static Dependency *
edit_dependency(Amendment *amendment, const Dependency *recorded)
{
    if (!g_hash_table_add(amendment->named, g_strdup(recorded->name))) {
        for (guint i = 0; i < amendment->put->len; i++) {
            Dependency *copy = amendment->put->pdata[i];

            if (g_str_equal(copy->name, recorded->name))
                return copy;
        }
    }
    Dependency *copy = dependency_copy(recorded);
    g_ptr_array_add(amendment->put, copy);
    return copy;
}

/* What a package is installed for today, so that a new choice adds to it or takes from it. */
static GPtrArray *
current_targets(const Project *project, const Dependency *dependency, GError **error)
{
    GPtrArray *ids = length_of(dependency->platforms) > 0
                         ? targeting_recorded(project, dependency, error)
                         : strings_new();

    if (ids != NULL && ids->len == 0)
        targeting_add_served(project, dependency->name, ids);
    return ids;
}

static bool
add_targets(const Amendment *amendment, Dependency *dependency, GError **error)
{
    g_autoptr(GPtrArray) ids = current_targets(amendment->project, dependency, error);
    bool recorded = length_of(dependency->platforms) > 0;
    bool grew = false;

    if (ids == NULL)
        return false;
    for (guint i = 0; i < amendment->platforms->len; i++)
        grew |= strings_add_once(ids, amendment->platforms->pdata[i]);
    if (amendment->platforms->len > 0 && (grew || !recorded)) {
        strings_sort(ids);
        g_ptr_array_unref(dependency->platforms);
        dependency->platforms = g_steal_pointer(&ids);
    }
    return true;
}

/* Installing only ever adds: no selection means everything, and everything stays everything. */
static void
widen_selection(Dependency *dependency, const GPtrArray *only)
{
    if (only->len == 0)
        g_ptr_array_set_size(dependency->only, 0);
    if (dependency->only->len > 0)
        strings_add_missing(dependency->only, only);
    for (guint i = dependency->exclude->len; i-- > 0;) {
        if (strings_contain(only, ((const Exclusion *)dependency->exclude->pdata[i])->item))
            g_ptr_array_remove_index(dependency->exclude, i);
    }
}

static bool
apply_options(const Amendment *amendment, Dependency *dependency, GError **error)
{
    const Request *request = amendment->request;
    g_autofree char *own_name = text_slug(path_name(dependency->name));

    if (request->prefix != NULL)
        text_set(&dependency->prefix, *request->prefix == '\0' ? own_name : request->prefix);
    if (request->naming != NULL)
        text_set(&dependency->naming, request->naming);
    if (request->exec != EXEC_AS_RECORDED)
        dependency->no_exec = request->exec == EXEC_LEAVE_OUT;
    dependency->dev |= request->dev;
    return add_targets(amendment, dependency, error);
}

static bool
add_source(Amendment *amendment, const char *spec, GError **error)
{
    const Project *project = amendment->project;
    const Request *request = amendment->request;
    g_autoptr(GPtrArray) found = resolver_identify(project->resolver, project->manifest, spec,
                                                   request->plugins, request->only, error);

    for (guint i = 0; i < length_of(found); i++) {
        Dependency *asked = found->pdata[i];

        if (request->interactive && !picking_items(project, asked, error))
            return false;
        const Dependency *recorded = manifest_find(project->manifest, asked->name);
        Dependency *dependency = edit_dependency(amendment, recorded == NULL ? asked : recorded);
        Source *source = dependency->source;

        dependency->source = asked->source;
        asked->source = source;
        widen_selection(dependency, asked->only);
        bool has_questions = asked->settings != NULL ||
                             length_of(request->modules) + length_of(request->answers) > 0;
        if (!apply_options(amendment, dependency, error) ||
            (has_questions &&
             !bmad_interview(project, request, dependency, recorded == NULL, error)))
            return false;
    }
    return found != NULL;
}

static bool
mark_for_update(Amendment *amendment, const char *name, GError **error)
{
    const Project *project = amendment->project;
    const Dependency *recorded = manifest_find(project->manifest, name);
    const LockEntry *entry = lock_find(project->lock, name);

    if (recorded != NULL)
        return apply_options(amendment, edit_dependency(amendment, recorded), error);
    if (entry == NULL)
        return fail_not_installed(project, name, error);
    g_hash_table_add(amendment->named, g_strdup(entry->name));
    return true;
}

static bool
fail_not_served(const Amendment *amendment, const Dependency *dependency, GError **error)
{
    g_autofree char *asked = strings_join(amendment->platforms, " or ");

    return fail(error, E_NOT_FOUND,
                "%s is not installed for %s\n\"outfit list\" shows the tools of each package.",
                dependency->name, asked);
}

static bool
take_away(Amendment *amendment, const Dependency *recorded, GError **error)
{
    g_autoptr(GPtrArray) left = amendment->platforms->len == 0
                                    ? strings_new()
                                    : current_targets(amendment->project, recorded, error);

    if (left == NULL)
        return false;
    guint before = left->len;
    for (guint i = 0; i < amendment->platforms->len; i++)
        strings_remove(left, amendment->platforms->pdata[i]);
    if (left->len == before && amendment->platforms->len > 0)
        return length_of(amendment->request->names) == 0 ||
               fail_not_served(amendment, recorded, error);
    if (left->len == 0) {
        g_ptr_array_add(amendment->removed, g_strdup(recorded->name));
        return true;
    }
    Dependency *dependency = edit_dependency(amendment, recorded);
    g_ptr_array_unref(dependency->platforms);
    dependency->platforms = g_steal_pointer(&left);
    return true;
}

static void
exclude_item(Amendment *amendment, const Dependency *recorded, const char *id)
{
    Dependency *dependency = edit_dependency(amendment, recorded);

    if (amendment->platforms->len == 0 && dependency->only->len > 1 &&
        strings_remove(dependency->only, id))
        return;
    Exclusion *exclusion = g_new(Exclusion, 1);
    *exclusion = (Exclusion){g_strdup(id), strings_copy(amendment->platforms)};
    g_ptr_array_add(dependency->exclude, exclusion);
}

static bool
remove_item(Amendment *amendment, const char *typed, GError **error)
{
    const Project *project = amendment->project;
    const GPtrArray *claims = ledger_claims(project->ledger, NULL);
    g_autoptr(GPtrArray) matches = strings_new();
    const Claim *match = NULL;

    for (guint i = 0; i < length_of(claims); i++) {
        if (!claim_names_item(claims->pdata[i], typed))
            continue;
        match = claims->pdata[i];
        g_autofree char *full = path_join(match->from.owner, match->from.item);
        strings_add_once(matches, full);
    }
    if (match == NULL)
        return fail_not_installed(project, typed, error);
    g_autofree char *listed = strings_join(matches, ", ");
    if (matches->len > 1)
        return fail(error, E_CONFLICT, "\"%s\" could be several items\nName one: %s", typed,
                    listed);
    if (g_str_equal(match->from.owner, OWN_CONTENT))
        return fail(error, E_INVALID,
                    "%s is this workspace's own\nDelete it with: outfit remove %s",
                    match->from.item, match->from.item);
    const Dependency *recorded = manifest_find(project->manifest, match->from.owner);
    if (recorded == NULL)
        return fail(error, E_INVALID,
                    "%s belongs to %s, which the manifest does not name\n"
                    "Add that package to the manifest, with the item under `exclude`.",
                    match->from.item, match->from.owner);
    exclude_item(amendment, recorded, match->from.item);
    return true;
}

static const Dependency *
find_by_source(const Project *project, const char *spec)
{
    g_autoptr(Source) typed = source_parse(spec, NULL);
    const GPtrArray *dependencies = project->manifest->dependencies;
    const Dependency *found = NULL;

    if (typed == NULL)
        return NULL;
    bool local = typed->kind == SOURCE_PATH;
    g_autofree char *wanted = g_canonicalize_filename(typed->location, project->workspace->cwd);
    for (guint i = 0; i < dependencies->len; i++) {
        const Dependency *dependency = dependencies->pdata[i];
        const Source *source = dependency->source;
        g_autofree char *whole = workspace_path(project->workspace, source->location);
        g_autofree char *place = g_canonicalize_filename(whole, NULL);

        if (local ? !g_str_equal(place, wanted) : !g_str_equal(source->location, typed->location))
            continue;
        if (g_strcmp0(source->subpath, typed->subpath) != 0)
            continue;
        if (found != NULL)
            return NULL;
        found = dependency;
    }
    return found;
}

static bool
remove_name(Amendment *amendment, const char *name, GError **error)
{
    const Project *project = amendment->project;
    const Dependency *recorded = manifest_find(project->manifest, name);
    g_autofree char *installer = g_strconcat(INSTALLER_OWNER_PREFIX, name, NULL);
    const Owner *owner = ledger_find_owner(project->ledger, name);

    if (recorded == NULL)
        recorded = find_by_source(project, name);
    if (recorded != NULL)
        return take_away(amendment, recorded, error);
    if (owner == NULL)
        owner = ledger_find_owner(project->ledger, installer);
    if (owner == NULL)
        return remove_item(amendment, name, error);
    g_hash_table_add(amendment->named, g_strdup(owner->name));
    return true;
}

/* `uninstall --platforms X` with no package: nothing is installed for X any longer. */
static bool
leave_platforms(Amendment *amendment, GError **error)
{
    Project *project = amendment->project;
    const GPtrArray *dependencies = project->manifest->dependencies;
    const GPtrArray *owners = ledger_owners(project->ledger);
    g_autoptr(GPtrArray) left = length_of(project->manifest->platforms) > 0
                                    ? targeting_recorded(project, NULL, error)
                                    : targeting_present(project);

    if (left == NULL)
        return false;
    for (guint i = 0; i < amendment->platforms->len; i++)
        strings_remove(left, amendment->platforms->pdata[i]);
    if (left->len == 0)
        return fail(error, E_INVALID,
                    "that would leave no tool to install for\n"
                    "Uninstall the packages by name instead.");
    for (guint i = 0; i < dependencies->len; i++) {
        const Dependency *dependency = dependencies->pdata[i];

        if (length_of(dependency->platforms) > 0 && !take_away(amendment, dependency, error))
            return false;
    }
    for (guint i = 0; i < owners->len; i++) {
        if (owner_is_package(owners->pdata[i]))
            g_hash_table_add(amendment->named, g_strdup(((const Owner *)owners->pdata[i])->name));
    }
    g_autoptr(Node) list = node_new_strings(left);
    return manifest_set(project->manifest, "platforms", list, error);
}

bool
amend_manifest(Project *project, const Request *request, GHashTable *named, GError **error)
{
    g_autoptr(GPtrArray) platforms = targeting_named(project, request->platforms, error);
    g_autoptr(GPtrArray) put = g_ptr_array_new_with_free_func((GDestroyNotify)dependency_free);
    g_autoptr(GPtrArray) removed = strings_new();
    Amendment amendment = {project, request, named, platforms, put, removed};
    bool (*amend_one)(Amendment *, const char *, GError **) =
        request->verb == VERB_UNINSTALL ? remove_name
        : request->verb == VERB_UPDATE  ? mark_for_update
                                        : add_source;

    if (platforms == NULL)
        return false;
    g_autoptr(GPtrArray) names = request->verb == VERB_UNINSTALL && request->interactive
                                     ? picking_installed(project, error)
                                     : strings_copy(request->names);
    if (names == NULL)
        return false;
    for (guint i = 0; i < names->len; i++) {
        if (!amend_one(&amendment, names->pdata[i], error))
            return false;
        /* The next source must see this one, so as not to take its name. */
        if (request->verb == VERB_INSTALL && i + 1 < names->len &&
            !manifest_put(project->manifest, put, error))
            return false;
    }
    if (request->verb == VERB_UNINSTALL && names->len == 0 && !leave_platforms(&amendment, error))
        return false;
    return (put->len == 0 || manifest_put(project->manifest, put, error)) &&
           (removed->len == 0 || manifest_remove(project->manifest, removed, error));
}
