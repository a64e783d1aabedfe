#include "installer/setup/setup.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"
#include "installer/setup/questions.h"
#include "installer/setup/routing.h"
#include "render/root-files.h"
#include "source/cache.h"

#define SKILL_PATH "skills/environment-detection/SKILL.md"
#define REPORT_NAME "environment.json"
#define DEVSQUAD_FOLDER ".devsquad"
#define DEVSQUAD_REPORT DEVSQUAD_FOLDER "/" REPORT_NAME
#define DEVSQUAD_START "<!-- DEVSQUAD-START -->"
#define DEVSQUAD_END "<!-- DEVSQUAD-END -->"

extern const char embedded_skill_md[];

/* The stages before the plan only look: they leave no cache, and say nothing that it will say. */
static Workspace
read_only(const Workspace *workspace)
{
    Workspace copy = *workspace;

    copy.dry_run = true;
    copy.notes = NULL;
    return copy;
}

static Node *
detect(G_GNUC_UNUSED const Installer *installer, const Workspace *workspace, GError **error)
{
    Workspace looking = read_only(workspace);
    g_autoptr(Ledger) ledger = ledger_open(&looking, false, error);

    if (ledger == NULL)
        return NULL;
    Node *result = node_new_map();
    node_set(result, "alreadyInstalled",
             node_new_bool(ledger_find_owner(ledger, SETUP_OWNER) != NULL));
    return result;
}

static Node *
prompts(InstallerRun *run, GError **error)
{
    SetupRun *setup = run->data;
    Workspace looking = read_only(run->workspace);

    setup->environment = environment_scan(run->workspace, false);
    setup->report = environment_report(setup->environment);
    g_autoptr(Ledger) ledger = ledger_open(&looking, false, error);
    g_autoptr(Project) project = ledger == NULL ? NULL : project_open(&looking, ledger, error);
    return project == NULL ? NULL : setup_questions(project, setup, run->answers, error);
}

static bool
same_strings(const GPtrArray *a, const GPtrArray *b)
{
    g_autofree char *joined_a = strings_join(a, ",");
    g_autofree char *joined_b = strings_join(b, ",");

    return g_str_equal(joined_a, joined_b);
}

static bool
plan_platforms(InstallerRun *run, Project *project, const GPtrArray *ids, GError **error)
{
    SetupRun *setup = run->data;
    Manifest *manifest = project->manifest;
    g_autoptr(GPtrArray) before = setup_current_platforms(project, error);
    g_autoptr(Node) list = node_new_strings(ids);

    if (before == NULL)
        return false;
    if (ids->len == 0 || (length_of(manifest->platforms) > 0 && same_strings(before, ids)))
        return true;
    setup->needs_install =
        !same_strings(before, ids) &&
        (manifest->dependencies->len > 0 || package_has_own_content(run->workspace, NULL));
    if (!manifest_set(manifest, "platforms", list, error))
        return false;
    g_autoptr(Content) text = content_new(manifest->text);
    wish_write(run->wish, MANIFEST_PATH, project->manifest_before, text, PUT_DURABLE);
    return true;
}

static const Targets *
read_targets(const Project *project, const GPtrArray *ids, GError **error)
{
    const Targets *targets = platforms_targets(project->platforms, project->workspace, ids, error);
    Hasher unused;

    hasher_init(&unused);
    return targets != NULL && root_files_read(project->root_files, targets, &unused, error)
               ? targets
               : NULL;
}

/* DevSquad replaces all from its start marker on, and would take our section with it. */
static bool
check_other_block(const Workspace *workspace, const char *root_file, GError **error)
{
    g_autofree char *path = workspace_path(workspace, root_file);
    g_autoptr(GBytes) bytes = fs_read(path, LIMIT_CONFIG_BYTES, NULL);
    Slice rest = slice_without_bom(slice_of_bytes(bytes));
    Slice line;
    guint open = 0;

    for (guint number = 1; slice_next_line(&rest, &line); number++) {
        if (slice_equal(slice_trim(line), slice_of(DEVSQUAD_START)))
            open = number;
        else if (slice_equal(slice_trim(line), slice_of(DEVSQUAD_END)))
            open = 0;
    }
    return open == 0 || fail_at(error, E_PARSE, root_file, open,
                                "DevSquad's block is never closed\n"
                                "Add the line " DEVSQUAD_END " where it ends.");
}

/* The section is for the coordinator alone, so it never goes to a file that other tools share. */
static bool
plan_routing(InstallerRun *run, const Project *project, const char *mode, GError **error)
{
    SetupRun *setup = run->data;
    const Platform *coordinator = setup->environment->coordinator;
    g_autoptr(GPtrArray) ids = strings_new();

    strings_add_once(ids, coordinator->id);
    const Targets *targets = read_targets(project, ids, error);
    if (targets == NULL)
        return false;
    const Target *target = targets->list->pdata[1];
    if (target->root_file == NULL)
        return fail(error, E_INVALID, "%s has no rootFile for the routes\nPass --routing none.",
                    coordinator->id);
    if (!check_other_block(run->workspace, target->root_file, error))
        return false;

    g_autofree char *item = g_strconcat(ROUTING_ITEM, mode, NULL);
    Provenance provenance = {SETUP_OWNER, .conversion = "instructions",
                             .platforms = coordinator->id};
    RootHome home = root_home_find(project->root_files, target);
    if (home.hider != NULL)
        outputs_add(run->wish->outputs, root_home_bridge(&home), &provenance);
    root_home_clear(&home);
    provenance.item = item;
    setup->routing = routing_text(setup->environment, setup->report, g_str_equal(mode, "strict"));
    outputs_add(run->wish->outputs,
                output_new_section(target->root_file, "outfit-setup", setup->routing), &provenance);
    return true;
}

/* A package of one file, in a folder that exists only as that pending write. */
static Package *
open_skill_package(const Workspace *workspace, Pending *pending, GError **error)
{
    g_autofree char *folder = cache_path(workspace, "built-in", SETUP_OWNER);
    g_autofree char *path = path_join(folder, SKILL_PATH);
    g_autoptr(Content) text = content_new_take(g_string_new(embedded_skill_md));

    pending_put(pending, path, NULL, text, false);
    g_autoptr(Tree) tree = tree_open_pending(folder, pending, error);
    return tree == NULL ? NULL : package_open(tree, &(PackageSite){"", .label = "setup"}, error);
}

static bool
plan_skill(InstallerRun *run, const Project *project, const GPtrArray *ids, GError **error)
{
    g_autoptr(Pending) pending = pending_new(run->workspace);
    g_autoptr(Package) package = open_skill_package(run->workspace, pending, error);
    const RenderSettings settings = {.workspace = run->workspace,
                                     .root_files = project->root_files};
    RenderJob job = {.owner = SETUP_OWNER, .package = package};
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();

    if (package == NULL || !package_load_items(package, NULL, NULL, NULL, error))
        return false;
    job.targets = read_targets(project, ids, error);
    g_ptr_array_add(jobs, &job);
    bool rendered = job.targets != NULL && render_jobs(jobs, &settings, error);
    if (rendered) {
        g_ptr_array_extend_and_steal(run->wish->outputs, g_steal_pointer(&job.outputs));
        notes_take(run->workspace->notes, job.notes, NULL);
    }
    render_job_clear(&job);
    return rendered;
}

static GBytes *
report_text(const Node *report)
{
    return g_string_free_to_bytes(document_text(FORMAT_JSON, report));
}

/* Whether `text` is the report but for its time. */
static bool
says_the_same(GBytes *text, const Node *report)
{
    g_autoptr(Node) stored = document_parse(FORMAT_JSON, slice_of_bytes(text), REPORT_NAME, NULL);

    if (!node_is(stored, NODE_MAP))
        return false;
    node_set_string(stored, "timestamp", node_get_text(report, "timestamp"));
    return node_equal(stored, report);
}

/* The file is DevSquad's, so it is refreshed but never owned. */
static bool
plan_devsquad_report(InstallerRun *run, const Node *report, GError **error)
{
    g_autofree char *folder = workspace_path(run->workspace, DEVSQUAD_FOLDER);
    g_autofree char *path = workspace_path(run->workspace, DEVSQUAD_REPORT);
    g_autoptr(GBytes) before = NULL;

    if (fs_stamp_target(AT_FDCWD, folder).type != FS_FOLDER)
        return true;
    if (!fs_read_optional(path, LIMIT_CONFIG_BYTES, &before, error))
        return false;
    if (!says_the_same(before, report)) {
        g_autoptr(GBytes) text = report_text(report);
        g_autoptr(Content) after = content_new(text);

        wish_write(run->wish, DEVSQUAD_REPORT, before, after, 0);
    }
    return true;
}

static bool
plan(InstallerRun *run, GError **error)
{
    const SetupRun *setup = run->data;
    Workspace quiet = *run->workspace; /* The scan has told what is odd in platforms.jsonc. */
    const char *mode = node_get_text(run->answers, "routing");
    g_autoptr(GPtrArray) ids = node_strings(node_get(run->answers, "platforms"));
    bool has_skill = ids->len > 0 && node_get_bool(run->answers, "skill", false);

    quiet.notes = NULL;
    strings_sort(ids);
    g_autoptr(Project) project = project_open(&quiet, run->ledger, error);
    if (project == NULL || !plan_platforms(run, project, ids, error) ||
        (!g_str_equal(mode, "none") && !plan_routing(run, project, mode, error)) ||
        (has_skill && !plan_skill(run, project, ids, error)) ||
        !plan_devsquad_report(run, setup->report, error))
        return false;
    g_autofree char *served = strings_join(has_skill ? ids : NULL, ",");
    run->wish->clashes = setup->clashes;
    run->wish->edits = setup->edits;
    run->wish->gitignore = project->manifest->gitignore;
    wish_own(run->wish, &(Owner){.name = SETUP_OWNER, .platforms = served});
    return true;
}

static bool
apply(InstallerRun *run, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GBytes) text = report_text(((const SetupRun *)run->data)->report);

    guard_save_cache(ledger_guard(run->ledger), REPORT_NAME, text);
    return true;
}

const Installer SETUP_INSTALLER = {
    .id = "setup",
    .version = OUTFIT_VERSION,
    .description = "Fits the workspace to the tools on this machine",
    .routine = true,
    .detect = detect,
    .prompts = prompts,
    .plan = plan,
    .apply = apply,
};

void
setup_run_clear(SetupRun *setup)
{
    g_clear_pointer(&setup->environment, environment_free);
    g_clear_pointer(&setup->report, node_free);
    g_clear_pointer(&setup->routing, g_free);
}
