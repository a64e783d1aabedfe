#include "installer/packages/compose.h"

#include "base/parallel.h"
#include "base/path.h"
#include "installer/bmad/bmad.h"
#include "installer/packages/targeting.h"

#include <string.h>

/* The first round puts the package's name in front; later ones number what still clashes. */
#define RENAME_ROUNDS 4
#define DOWNLOADS_AT_ONCE 8

typedef struct {
    const Roster *roster;
    GPtrArray *members;
    GPtrArray *notes;
    GPtrArray *platform_ids;
} Loading;

static bool
open_member(guint index, void *data, GError **error)
{
    const Loading *loading = data;
    Member *member = loading->members->pdata[index];

    return resolver_open(loading->roster->project->resolver, member->resolved, error);
}

static bool
load_member(guint index, void *data, GError **error)
{
    const Loading *loading = data;
    Member *member = loading->members->pdata[index];

    member->job.package = member->resolved->package;
    return package_load_items(member->resolved->package, member->dependency->only,
                              loading->platform_ids, loading->notes->pdata[index], error);
}

static bool
load(const Roster *roster, GPtrArray *members, GError **error)
{
    g_autoptr(GPtrArray) ids = platforms_ids(roster->project->platforms);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func((GDestroyNotify)notes_free);
    Loading loading = {roster, members, notes, ids};
    guint unopened_remote = 0;

    for (guint i = 0; i < members->len; i++) {
        const Resolved *resolved = ((Member *)members->pdata[i])->resolved;

        unopened_remote += resolved->remote && resolved->package == NULL;
        g_ptr_array_add(notes, notes_new());
    }
    /* With few packages the cores are better spent within each of them. */
    bool loaded = parallel_wait(members->len, CLAMP(unopened_remote, 1, DOWNLOADS_AT_ONCE),
                                open_member, &loading, error) &&
                  parallel_for(members->len, 4, load_member, &loading, error);
    for (guint i = 0; i < members->len; i++)
        notes_take(roster->project->workspace->notes, notes->pdata[i],
                   ((Member *)members->pdata[i])->name);
    return loaded;
}

static bool
is_bmad(const Member *member)
{
    return member->job.package->layout == LAYOUT_BMAD;
}

static bool
render(Roster *roster, const GPtrArray *members, GError **error)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_autoptr(GPtrArray) bmad_jobs = g_ptr_array_new();

    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];

        g_ptr_array_add(is_bmad(member) ? bmad_jobs : jobs, &member->job);
    }
    if (bmad_jobs->len > 0) {
        roster->bmad = bmad_render(roster->project, bmad_jobs, error);
        if (roster->bmad == NULL)
            return false;
    }
    return project_render(roster->project, jobs, error);
}

static char *
describe_tokens(const Member *member)
{
    g_autoptr(GPtrArray) pairs = strings_new();

    for (guint i = 0; i < member->platform_ids->len && member->job.tokens != NULL; i++) {
        const char *id = member->platform_ids->pdata[i];
        guint tokens = GPOINTER_TO_UINT(g_hash_table_lookup(member->job.tokens, id));
        const char *shares =
            member->job.shares == NULL ? NULL : g_hash_table_lookup(member->job.shares, id);

        if (tokens > 0)
            g_ptr_array_add(pairs,
                            g_strdup_printf("%s=%u%s", id, tokens, shares == NULL ? "" : shares));
    }
    return pairs->len == 0 ? NULL : strings_join(pairs, ",");
}

static void
fill_wish(Wish *wish, const GPtrArray *members)
{
    g_ptr_array_set_size(wish->outputs, 0);
    g_ptr_array_set_size(wish->owners, 0);
    for (guint i = 0; i < members->len; i++) {
        const Member *member = members->pdata[i];
        DigestHex recipe = member_recipe(member);
        g_autofree char *tokens = describe_tokens(member);

        g_ptr_array_extend(wish->outputs, member->job.outputs, NULL, NULL);
        wish_own(wish, &(Owner){member->name, member->platforms, recipe.text, tokens});
    }
}

static bool
is_settled_by_renaming(const Clash *clash, ClashPolicy policy)
{
    /* A root/ file has only the one name under which it is of any use. */
    if (clash->item == NULL || path_below(clash->item, kind_key(KIND_FILE)) != NULL)
        return false;
    return policy == CLASH_NAMESPACE || (policy != CLASH_SKIP && clash->holder != NULL);
}

static void
rename_item(const Roster *roster, Member *member, const Clash *clash, guint round)
{
    const char *workspace_name = roster->project->manifest->name;
    const char *package = member->name;

    if (g_str_equal(package, OWN_CONTENT))
        package = workspace_name == NULL ? "workspace" : workspace_name;
    g_autofree char *prefixed = render_prefixed_name(package, strchr(clash->item, '/') + 1);
    char *name =
        round == 0 ? g_steal_pointer(&prefixed) : g_strdup_printf("%s-%u", prefixed, round + 1);

    g_hash_table_insert(member->job.renames, g_strdup(clash->item), name);
}

static void
note_renames(const Roster *roster, const Member *member)
{
    const LockEntry *before = member->resolved->before;
    g_autoptr(GPtrArray) items = sorted_keys(member->job.renames);

    for (guint i = 0; i < items->len; i++) {
        const char *item = items->pdata[i];
        const char *name = g_hash_table_lookup(member->job.renames, item);
        g_autofree char *subject = g_strdup_printf("%s as %s", item, name);

        if (before == NULL || g_strcmp0(g_hash_table_lookup(before->renames, item), name) != 0)
            notes_add(member->job.notes, NOTE_INFO, NULL, subject, "renamed, as the name is taken");
    }
    notes_take(roster->project->workspace->notes, member->job.notes, member->name);
}

static bool
settle_names(Roster *roster, const GPtrArray *members, Wish *wish, GError **error)
{
    for (guint round = 0; round < RENAME_ROUNDS; round++) {
        g_autoptr(GPtrArray) renamed = g_ptr_array_new();

        fill_wish(wish, members);
        if (roster->bmad != NULL && roster->bmad->parts->len == members->len)
            return true;
        g_autoptr(GPtrArray) clashes = plan_find_clashes(roster->project->ledger, wish, error);
        if (clashes == NULL)
            return false;
        for (guint i = 0; i < clashes->len; i++) {
            const Clash *clash = clashes->pdata[i];
            Member *member = roster_find(roster, clash->owner);

            /* BMAD's files call each other by name. */
            if (is_bmad(member) || !is_settled_by_renaming(clash, wish->clashes))
                continue;
            rename_item(roster, member, clash, round);
            if (!g_ptr_array_find(renamed, member, NULL))
                g_ptr_array_add(renamed, member);
        }
        if (renamed->len == 0)
            return true;
        if (!render(roster, renamed, error))
            return false;
    }
    fill_wish(wish, members);
    return true;
}

/* Renders the version that the old lock pins, as it was installed. */
static GPtrArray *
render_base(const char *owner, void *data)
{
    const Roster *roster = data;
    Project *project = roster->project;
    const Member *member = roster_find(roster, owner);
    const LockEntry *before = lock_find(project->lock, owner);
    g_autoptr(GPtrArray) served = strings_new();
    g_autoptr(GPtrArray) ids = platforms_ids(project->platforms);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();

    if (member == NULL || before == NULL || before->revision == NULL)
        return NULL;
    g_autoptr(Package) package = resolver_open_locked(project->resolver, before, NULL);
    if (package == NULL || !package_load_items(package, NULL, ids, NULL, NULL))
        return NULL;
    targeting_add_served(project, owner, served);
    RenderJob job = {
        .owner = owner,
        .package = package,
        .dependency = member->dependency,
        .targets = platforms_targets(project->platforms, project->workspace, served, NULL),
        .renames = before->renames,
    };
    g_ptr_array_add(jobs, &job);
    Hasher unused;
    hasher_init(&unused);
    g_autoptr(Installation) bmad = job.targets != NULL && package->layout == LAYOUT_BMAD
                                       ? bmad_render(project, jobs, NULL)
                                       : NULL;
    bool rendered =
        bmad != NULL ||
        (job.targets != NULL && root_files_read(project->root_files, job.targets, &unused, NULL) &&
         project_render(project, jobs, NULL));
    GPtrArray *outputs = rendered ? g_steal_pointer(&job.outputs) : NULL;
    render_job_clear(&job);
    return outputs;
}

static void
add_departures(const Roster *roster, Wish *wish)
{
    const GPtrArray *owners = ledger_owners(roster->project->ledger);

    for (guint i = 0; i < owners->len; i++) {
        const Owner *owner = owners->pdata[i];

        if (roster_find(roster, owner->name) == NULL &&
            (owner_is_package(owner) || g_hash_table_contains(roster->named, owner->name)))
            g_ptr_array_add(wish->departed, g_strdup(owner->name));
    }
}

static GPtrArray *
stale_members(const Roster *roster)
{
    GPtrArray *stale = g_ptr_array_new();

    for (guint i = 0; i < roster->members->len; i++) {
        if (((Member *)roster->members->pdata[i])->stale)
            g_ptr_array_add(stale, roster->members->pdata[i]);
    }
    return stale;
}

static bool
load_stale(const Roster *roster, const Wish *wish, GError **error)
{
    g_autoptr(GPtrArray) stale = stale_members(roster);

    if (stale->len > 0 && !load(roster, stale, error))
        return false;
    g_autoptr(GPtrArray) rallied = bmad_rally(roster, wish);
    return rallied->len == 0 || load(roster, rallied, error);
}

bool
compose_wish(Roster *roster, Wish *wish, GError **error)
{
    wish->clashes = roster->request->clashes;
    wish->edits = roster->request->edits;
    wish->gitignore = roster->project->manifest->gitignore;
    wish->render_base = render_base;
    wish->data = roster;
    g_ptr_array_set_free_func(wish->outputs, NULL);
    add_departures(roster, wish);
    if (!load_stale(roster, wish, error))
        return false;
    g_autoptr(GPtrArray) stale = stale_members(roster);
    if (stale->len == 0)
        return true;
    if (!render(roster, stale, error) || !settle_names(roster, stale, wish, error))
        return false;
    for (guint i = 0; i < stale->len; i++)
        note_renames(roster, stale->pdata[i]);
    return true;
}

void
compose_settle(const Roster *roster)
{
    for (guint i = 0; i < roster->members->len; i++) {
        const Member *member = roster->members->pdata[i];

        /* A check leaves out bmad_tidy, and so cannot vouch for BMAD. */
        if (!member->stale || (is_bmad(member) && roster->request->verb == VERB_CHECK))
            continue;
        /* An uninstall takes a folder's lock entry as it stands, so the next run has to look. */
        if (roster->request->verb == VERB_UNINSTALL && !member->resolved->remote)
            continue;
        Digest fingerprint = member_fingerprint(member);
        g_autoptr(GPtrArray) of_source = package_observations(member->resolved->package);
        g_autoptr(GPtrArray) observations = g_ptr_array_new();
        g_ptr_array_extend(observations, of_source, NULL, NULL);
        if (is_bmad(member))
            g_ptr_array_extend(observations, roster->bmad->observed, NULL, NULL);
        ledger_settle(roster->project->ledger, member->name, &fingerprint, observations);
    }
}
