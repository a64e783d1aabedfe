#include "installer/bmad/bmad.h"

#include "base/path.h"
#include "base/process.h"
#include "installer/bmad/config.h"
#include "installer/bmad/launchers.h"
#include "installer/bmad/manifests.h"
#include "installer/bmad/modules.h"
#include "installer/bmad/shared.h"
#include "installer/packages/targeting.h"

static bool
was_bmad(const Project *project, const char *owner)
{
    const GPtrArray *claims = ledger_claims(project->ledger, owner);

    return length_of(claims) > 0 &&
           g_strcmp0(((const Claim *)claims->pdata[0])->from.conversion, BMAD_CONVERSION) == 0;
}

static bool
is_rendered_as_bmad(const Member *member)
{
    return member->stale && member->job.package->layout == LAYOUT_BMAD;
}

static bool
concerns_bmad(const Roster *roster, const Wish *wish)
{
    for (guint i = 0; i < roster->members->len; i++) {
        if (is_rendered_as_bmad(roster->members->pdata[i]))
            return true;
    }
    for (guint i = 0; i < wish->departed->len; i++) {
        if (was_bmad(roster->project, wish->departed->pdata[i]))
            return true;
    }
    return false;
}

GPtrArray *
bmad_rally(const Roster *roster, const Wish *wish)
{
    GPtrArray *rallied = g_ptr_array_new();
    bool is_out_of_reach = false;

    if (!concerns_bmad(roster, wish))
        return rallied;
    for (guint i = 0; i < roster->members->len; i++) {
        Member *member = roster->members->pdata[i];

        if (member->stale || member->platform_ids->len == 0 ||
            !was_bmad(roster->project, member->name))
            continue;
        is_out_of_reach |= roster->request->verb == VERB_CHECK && member->resolved->remote;
        g_ptr_array_add(rallied, member);
    }
    /* A check opens no remote source, and without one of them it can judge none. */
    if (is_out_of_reach)
        g_ptr_array_set_size(rallied, 0);
    for (guint i = 0; i < roster->members->len; i++) {
        Member *member = roster->members->pdata[i];

        if (is_out_of_reach && is_rendered_as_bmad(member))
            member->stale = false;
        member->stale |= g_ptr_array_find(rallied, member, NULL);
    }
    return rallied;
}

/* The probe is a file that exists for a moment, so a dry run makes it only in outfit's state. */
static bool
takes_colons(const Workspace *workspace)
{
    g_autofree char *state = workspace_path(workspace, STATE_PATH);

    if (fs_stamp(AT_FDCWD, state).type == FS_FOLDER)
        return fs_takes_colons(state);
    return workspace->dry_run || fs_takes_colons(workspace->root);
}

static void
observe_old_layouts(const Part *part)
{
    for (guint i = 0; i < part->ides->len; i++) {
        const Ide *ide = part->ides->pdata[i];

        for (guint j = 0; j < ide->formerly->len; j++)
            installation_observe(part->installation, ide->formerly->pdata[j]);
        if (ide->skills != NULL)
            installation_observe(part->installation, ide->skills);
    }
}

static bool
render_parts(Installation *installation, GError **error)
{
    const GPtrArray *parts = installation->parts;

    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];

        part->ides = ides_for_part(part);
        observe_old_layouts(part);
        if (!bmad_configure(part, error) || !bmad_unpack(part, error) ||
            !bmad_add_launchers(part, error))
            return false;
    }
    bmad_configure_centrally(installation);
    shared_observe(installation);
    return bmad_add_manifests(installation, error);
}

Installation *
bmad_render(const Project *project, const GPtrArray *jobs, GError **error)
{
    g_autoptr(Installation) installation = installation_new(project);

    if (!bmad_check_scope(project->workspace, error))
        return NULL;
    installation->takes_colons = takes_colons(project->workspace);
    for (guint i = 0; i < jobs->len; i++) {
        if (!installation_add(installation, jobs->pdata[i], error))
            return NULL;
    }
    return render_parts(installation, error) ? g_steal_pointer(&installation) : NULL;
}

static bool
is_news(const Roster *roster, const Part *part)
{
    const Member *member = roster_find(roster, part->job->owner);
    const Owner *before = ledger_find_owner(roster->project->ledger, member->name);

    return before == NULL || g_strcmp0(before->recipe, member_recipe(member).text) != 0 ||
           g_strcmp0(before->platforms, member->platforms) != 0;
}

static void
make_remarks(const Part *part)
{
    Installation *installation = part->installation;
    bool has_skills = part->distribution->generation == GENERATION_SKILLS;
    g_autofree char *uv = has_skills ? process_find("uv") : NULL;

    if (has_skills && uv == NULL)
        notes_add(installation->remarks, NOTE_WARNING, NULL, NULL,
                  "BMAD's skills run their scripts with uv, which is not on PATH");
    notes_take(installation->project->workspace->notes, installation->remarks, part->job->owner);
}

static bool
was_interviewed(const Roster *roster, const Part *part)
{
    const Member *member = roster_find(roster, part->job->owner);

    return member->named && roster->request->verb == VERB_INSTALL &&
           (member->resolved->before == NULL || length_of(roster->request->modules) > 0);
}

/* Launchers of a module that no package brings are not old. All that are go at once, so one part
 * speaks for all. */
static void
clear_for_arrivals(const Roster *roster, Legacy *legacy, Wish *wish)
{
    const Installation *installation = roster->bmad;
    const Part *leader = NULL;

    for (guint i = 0; i < installation->parts->len; i++) {
        const Part *part = installation->parts->pdata[i];
        BmadShape shape = part->job->package->bmad;
        bool brings_modules = shape == BMAD_METHOD || shape == BMAD_MODULE;
        g_autoptr(GPtrArray) codes = module_codes(part->modules);

        if (shape != BMAD_AGENT)
            legacy_learn_listed(legacy, codes, brings_modules);
        for (guint j = 0; j < part->artifacts->len; j++)
            legacy_learn(legacy, part->artifacts->pdata[j]);
        if (brings_modules)
            legacy_take_over(legacy, part, was_interviewed(roster, part), wish);
        if (leader == NULL || (shape == BMAD_INSTALLED && installation->method == NULL))
            leader = part;
    }
    g_autofree char *removals = distribution_text(leader->distribution, BMAD_REMOVALS_FILE);
    legacy_clear(legacy, leader->ides, removals, leader->job->owner, wish);
}

static bool
clear_for_departure(const Project *project, const char *owner, Legacy *legacy, Wish *wish,
                    GError **error)
{
    g_autoptr(GPtrArray) served = strings_new();

    targeting_add_served(project, owner, served);
    const Targets *targets =
        platforms_targets(project->platforms, project->workspace, served, error);
    if (targets == NULL)
        return false;
    g_autoptr(GPtrArray) ides = ides_for_targets(project->workspace, targets, true);
    legacy_learn_listed(legacy, NULL, false);
    legacy_clear(legacy, ides, NULL, owner, wish);
    return true;
}

bool
bmad_tidy(const Roster *roster, Wish *wish, GError **error)
{
    const Project *project = roster->project;

    if (!concerns_bmad(roster, wish))
        return true;
    g_autoptr(Installation) none = roster->bmad == NULL ? installation_new(project) : NULL;
    Installation *installation = none != NULL ? none : roster->bmad;
    const char *former = g_hash_table_lookup(installation->claimed, FILES_MANIFEST);
    g_autoptr(Legacy) legacy = legacy_new(project->workspace, installation->claimed);
    const Part *first = none != NULL ? NULL : installation->parts->pdata[0];
    bool may_ask = roster->request->verb != VERB_UNINSTALL;

    if (former != NULL && strings_contain(wish->departed, former)) {
        if (!clear_for_departure(project, former, legacy, wish, error))
            return false;
    } else if (first != NULL) {
        clear_for_arrivals(roster, legacy, wish);
    }
    for (guint i = 0; i < installation->parts->len; i++) {
        const Part *part = installation->parts->pdata[i];

        if (is_news(roster, part))
            make_remarks(part);
    }
    return shared_reconcile(installation, first == NULL ? NULL : first->ides, legacy, may_ask, wish,
                            error);
}

static void
report_old_layouts(const Workspace *workspace, Platforms *platforms, Node *notes)
{
    g_autoptr(GPtrArray) ides = ides_known(workspace, platforms);
    g_autoptr(Legacy) legacy = legacy_new(workspace, NULL);

    legacy_learn_listed(legacy, NULL, false);
    for (guint i = 0; i < ides->len; i++) {
        const Ide *ide = ides->pdata[i];

        for (guint j = 0; j < ide->formerly->len; j++) {
            const char *folder = ide->formerly->pdata[j];
            g_autoptr(GPtrArray) found = legacy_find_launchers(legacy, ide, folder, NULL);

            if (found->len > 0)
                node_append(notes,
                            node_new_take(NODE_STRING,
                                          g_strdup_printf("%s has %u launcher%s of an older layout",
                                                          folder, found->len, plural(found->len))));
        }
    }
}

static bool
has_path(const Workspace *workspace, const char *path)
{
    g_autofree char *absolute = workspace_path(workspace, path);

    return fs_stamp_target(AT_FDCWD, absolute).type != FS_ABSENT;
}

static Node *
detect(G_GNUC_UNUSED const Installer *installer, const Workspace *workspace, GError **error)
{
    bool is_installed = has_path(workspace, BMAD_FOLDER "/" CORE_MODULE) ||
                        has_path(workspace, BMAD_FOLDER "/" BMAD_INSTALLED_FILE);
    g_autoptr(Node) result = node_new_map();

    node_set(result, "alreadyInstalled", node_new_bool(is_installed));
    if (!has_path(workspace, BMAD_FOLDER))
        return g_steal_pointer(&result);
    g_autoptr(Platforms) platforms = platforms_load(workspace, error);
    g_autoptr(Node) manifest =
        bmad_read_document(workspace, BMAD_FOLDER "/" BMAD_INSTALLED_FILE, NULL);
    const char *version = node_get_text(node_get(manifest, "installation"), "version");
    Node *notes = node_set(result, "notes", node_new_list());
    if (platforms == NULL)
        return NULL;
    if (version != NULL)
        node_append(
            notes,
            node_new_take(NODE_STRING, g_strdup_printf(BMAD_FOLDER "/ holds version %s", version)));
    report_old_layouts(workspace, platforms, notes);
    return g_steal_pointer(&result);
}

const Installer BMAD_INSTALLER = {
    .id = "bmad",
    .version = OUTFIT_VERSION,
    .description = "Installs BMAD Method modules, and launchers for them",
    .detect = detect,
};
