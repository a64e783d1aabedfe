#include "installer/packages/roster.h"

#include "installer/bmad/installation.h"
#include "installer/build-id.h"
#include "installer/packages/amend.h"
#include "installer/packages/targeting.h"

/* The two sets of targets that are the same for every member. */
typedef struct {
    GPtrArray *asked; /* By --platforms, when no package is named. */
    GPtrArray *present;
} Defaults;

static void
member_free(gpointer data)
{
    Member *member = data;

    render_job_clear(&member->job);
    dependency_free(member->dependency);
    g_ptr_array_unref(member->platform_ids);
    g_free(member->platforms);
    g_free(member);
}

void
roster_free(Roster *roster)
{
    if (roster == NULL)
        return;
    installation_free(roster->bmad);
    g_hash_table_unref(roster->by_name);
    g_ptr_array_unref(roster->members);
    g_clear_pointer(&roster->resolution, resolution_free);
    g_hash_table_unref(roster->named);
    g_free(roster->project_settings);
    g_free(roster);
}

Member *
roster_find(const Roster *roster, const char *name)
{
    return g_hash_table_lookup(roster->by_name, name);
}

DigestHex
member_recipe(const Member *member)
{
    const LockEntry *entry = member->resolved->entry;
    g_autoptr(Node) recipe = node_new_map();
    Node *renames = node_set(recipe, "renames", node_new_map());
    GHashTableIter each;
    gpointer item = NULL;
    gpointer name = NULL;

    if (!g_str_equal(member->name, OWN_CONTENT))
        node_set(recipe, "dependency", dependency_to_node(member->dependency));
    node_set_string(recipe, "settings", member->project_settings);
    node_set_string(recipe, "revision", entry->revision);
    g_hash_table_iter_init(&each, entry->renames);
    while (g_hash_table_iter_next(&each, &item, &name))
        node_set_string(renames, item, name);
    Digest digest = node_digest(recipe);
    return digest_hex(&digest);
}

Digest
member_fingerprint(const Member *member)
{
    const LockEntry *entry = member->resolved->entry;
    DigestHex recipe = member_recipe(member);
    Hasher hasher;

    hasher_init(&hasher);
    hasher_add_field(&hasher, recipe.text);
    hasher_add_field(&hasher, entry->approved);
    if (entry->revision != NULL)
        hasher_add(&hasher, &entry->digest, sizeof entry->digest);
    /* Opening the package is what checks these against it. */
    for (guint i = 0; i < entry->requires->len; i++) {
        g_autoptr(Node) dependency = dependency_to_node(entry->requires->pdata[i]);
        Digest digest = node_digest(dependency);

        hasher_add(&hasher, &digest, sizeof digest);
    }
    hasher_add(&hasher, &member->surroundings, sizeof member->surroundings);
    return hasher_finish(&hasher);
}

static bool
has_pending_writes(const Roster *roster)
{
    return pending_writes(roster->project->pending)->len > 0;
}

static bool
is_unchanged(const char *name, void *data)
{
    const Roster *roster = data;

    /* Uninstalling one package must work whatever has become of the sources of the others. */
    return roster->request->verb == VERB_UNINSTALL ||
           (!has_pending_writes(roster) && ledger_sources_unchanged(roster->project->ledger, name));
}

static bool
resolve(Roster *roster, GError **error)
{
    const Request *request = roster->request;
    bool updating = request->verb == VERB_UPDATE;
    ResolveOptions options = {
        .update_all = updating && length_of(request->names) == 0,
        .update = updating ? request->names : NULL,
        .frozen = request->frozen,
        .is_unchanged = is_unchanged,
        .data = roster,
    };

    roster->resolution =
        resolver_resolve(roster->project->resolver, roster->project->manifest, &options, error);
    return roster->resolution != NULL;
}

static Member *
member_new(const Roster *roster, Resolved *resolved)
{
    Member *member = g_new0(Member, 1);

    member->name = resolved->entry->name;
    member->resolved = resolved;
    member->project_settings = roster->project_settings;
    member->dependency = dependency_copy(resolved->dependency);
    member->platform_ids = strings_new();
    member->named = g_hash_table_contains(roster->named, member->name);
    for (guint i = 0; i < length_of(resolved->roots); i++) {
        const Dependency *root = resolved->roots->pdata[i];

        member->named |= g_hash_table_contains(roster->named, root->name);
    }
    member->dependency->no_exec =
        resolved_runs_nothing(resolved) ||
        (roster->request->exec == EXEC_LEAVE_OUT && length_of(roster->request->names) == 0);
    return member;
}

/* Whether a tool that has newly appeared in the workspace gets this member now. */
static bool
follows_detection(const Roster *roster, const Member *member)
{
    const Request *request = roster->request;

    if (ledger_find_owner(roster->project->ledger, member->name) == NULL)
        return true;
    return request->verb == VERB_INSTALL && (member->named || length_of(request->names) == 0);
}

static bool
add_targets_of_root(const Roster *roster, const Defaults *defaults, Member *member,
                    const Dependency *root, GError **error)
{
    g_autoptr(GPtrArray) ids = targeting_recorded(roster->project, root, error);

    if (ids == NULL)
        return false;
    if (ids->len == 0 && !follows_detection(roster, member))
        targeting_add_served(roster->project, member->name, ids);
    strings_add_missing(member->platform_ids, ids->len > 0 ? ids : defaults->present);
    return true;
}

static bool
choose_targets(const Roster *roster, const Defaults *defaults, Member *member, GError **error)
{
    const GPtrArray *roots = member->resolved->roots;

    if (defaults->asked->len > 0) {
        strings_add_missing(member->platform_ids, defaults->asked);
        targeting_add_served(roster->project, member->name, member->platform_ids);
        return true;
    }
    for (guint i = 0; i < MAX(length_of(roots), 1); i++) {
        const Dependency *root = length_of(roots) == 0 ? NULL : roots->pdata[i];

        if (!add_targets_of_root(roster, defaults, member, root, error))
            return false;
    }
    strings_sort(member->platform_ids);
    return true;
}

/* Own content that has nowhere to go yet does not stop a run that is about something else. */
static bool
can_wait_for_a_target(const Roster *roster, const Member *member)
{
    const Request *request = roster->request;

    return request->verb == VERB_CHECK || request->verb == VERB_UNINSTALL ||
           request->only_renewed || (!member->named && length_of(request->names) > 0);
}

static bool
survey(const Roster *roster, Member *member, GError **error)
{
    Project *project = roster->project;
    GrantKinds forbidden = policy_forbidden_grants(project->policy);
    Hasher hasher;

    member->platforms = strings_join(member->platform_ids, ",");
    member->job = (RenderJob){
        .owner = member->name,
        .dependency = member->dependency,
        .renames = member->resolved->entry->renames,
        .targets =
            platforms_targets(project->platforms, project->workspace, member->platform_ids, error),
    };
    hasher_init(&hasher);
    if (member->job.targets == NULL ||
        !root_files_read(project->root_files, member->job.targets, &hasher, error))
        return false;
    hasher_add_field(&hasher, OUTFIT_BUILD_ID);
    hasher_add(&hasher, &forbidden, sizeof forbidden);
    hasher_add(&hasher, &member->job.targets->digest, sizeof(Digest));
    member->surroundings = hasher_finish(&hasher);
    return true;
}

/* Whether it asks for another outcome from the same inputs. */
static bool
overrides_outcome(const Request *request)
{
    return request->strict || request->edits != EDITS_STOP || request->clashes != CLASH_NAMESPACE;
}

static bool
is_stale(const Roster *roster, const Member *member)
{
    const Request *request = roster->request;
    Digest fingerprint = member_fingerprint(member);

    if (member->platform_ids->len == 0)
        return false;
    if (strings_contain(request->renewed, member->name))
        return true;
    if (request->only_renewed)
        return false;
    if (!member->resolved->remote && has_pending_writes(roster))
        return true;
    if (request->verb == VERB_UNINSTALL)
        return member->named;
    if (request->thorough)
        return true;
    if (request->verb == VERB_CHECK && member->resolved->remote)
        return false;
    if (overrides_outcome(request) || request->retell)
        return member->named || length_of(request->names) == 0;
    return !ledger_is_settled(roster->project->ledger, member->name, &fingerprint);
}

static bool
enlist(Roster *roster, const Defaults *defaults, Resolved *resolved, GError **error)
{
    Member *member = member_new(roster, resolved);

    g_ptr_array_add(roster->members, member);
    g_hash_table_insert(roster->by_name, (gpointer)member->name, member);
    if (!choose_targets(roster, defaults, member, error) || !survey(roster, member, error))
        return false;
    member->stale = is_stale(roster, member);
    return true;
}

static bool
resolve_and_enlist(Roster *roster, GError **error)
{
    const Request *request = roster->request;
    bool for_everything = length_of(request->names) == 0 && request->verb != VERB_UNINSTALL;
    g_autoptr(GPtrArray) present = targeting_present(roster->project);
    g_autoptr(GPtrArray) asked =
        targeting_named(roster->project, for_everything ? request->platforms : NULL, error);
    Defaults defaults = {asked, present};

    g_hash_table_remove_all(roster->by_name);
    g_ptr_array_set_size(roster->members, 0);
    g_clear_pointer(&roster->resolution, resolution_free);
    if (asked == NULL || !resolve(roster, error))
        return false;
    for (guint i = 0; i < roster->resolution->packages->len; i++) {
        if (!enlist(roster, &defaults, roster->resolution->packages->pdata[i], error))
            return false;
    }
    return true;
}

static bool
lacks_a_target(const Roster *roster)
{
    for (guint i = 0; i < roster->members->len; i++) {
        const Member *member = roster->members->pdata[i];

        if (member->platform_ids->len == 0 && !can_wait_for_a_target(roster, member))
            return true;
    }
    return false;
}

/* The installed packages that the run renders or removes. */
static GPtrArray *
list_changing(const Roster *roster)
{
    const GPtrArray *owners = ledger_owners(roster->project->ledger);
    GPtrArray *names = g_ptr_array_new();

    for (guint i = 0; i < owners->len; i++) {
        const Owner *owner = owners->pdata[i];
        const Member *member = roster_find(roster, owner->name);

        if (member == NULL ? owner_is_package(owner) : member->stale)
            g_ptr_array_add(names, (char *)owner->name);
    }
    return names;
}

/* A package loses the tools and options that it had only from one that is uninstalled. */
static bool
loses_a_root(const Roster *roster, const Member *member)
{
    const Owner *owner = ledger_find_owner(roster->project->ledger, member->name);

    if (roster->request->verb != VERB_UNINSTALL || owner == NULL || member->platform_ids->len == 0)
        return false;
    return !g_str_equal(owner->platforms, member->platforms) ||
           (!member->resolved->direct && g_strcmp0(owner->recipe, member_recipe(member).text) != 0);
}

/* Renders those that the changes of others affect, as when a name that they were refused comes
 * free, if their source is at hand. --force and --conflicts are not meant for them: then they wait.
 */
static void
add_bystanders(const Roster *roster)
{
    const Request *request = roster->request;
    const Project *project = roster->project;
    g_autoptr(GPtrArray) changing = list_changing(roster);

    if (request->verb == VERB_CHECK || request->only_renewed || overrides_outcome(request) ||
        (changing->len == 0 && request->verb != VERB_UNINSTALL))
        return;
    for (guint i = 0; i < roster->members->len; i++) {
        Member *member = roster->members->pdata[i];

        if (member->stale)
            continue;
        Digest fingerprint = member_fingerprint(member);
        if (loses_a_root(roster, member) ||
            ledger_waits_for(project->ledger, member->name, &fingerprint, changing))
            member->stale = resolver_open(project->resolver, member->resolved, NULL);
    }
}

static char *
digest_project_settings(const Project *project)
{
    const Node *models = node_get(project->manifest->document, "models");
    const Node *platforms = platforms_own_layer(project->platforms);
    g_autoptr(Node) settings = node_new_map();

    if (models != NULL)
        node_set(settings, "models", node_copy(models));
    if (platforms != NULL)
        node_set(settings, "platforms", node_copy(platforms));
    Digest digest = node_digest(settings);
    return node_length(settings) == 0 ? NULL : g_strdup(digest_hex(&digest).text);
}

Roster *
roster_draw_up(Project *project, const Request *request, GError **error)
{
    g_autoptr(Roster) roster = g_new0(Roster, 1);

    roster->project = project;
    roster->request = request;
    roster->project_settings = digest_project_settings(project);
    roster->named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    roster->members = g_ptr_array_new_with_free_func(member_free);
    roster->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    if (!amend_manifest(project, request, roster->named, error) ||
        !resolve_and_enlist(roster, error))
        return NULL;
    if (lacks_a_target(roster) &&
        !(targeting_ask(project, error) && resolve_and_enlist(roster, error)))
        return NULL;
    add_bystanders(roster);
    return g_steal_pointer(&roster);
}
