#include "installer/packages/packages.h"

#include "installer/bmad/bmad.h"
#include "installer/packages/compose.h"
#include "installer/packages/consent.h"
#include "installer/packages/vetting.h"

static Node *
detect(G_GNUC_UNUSED const Installer *installer, const Workspace *workspace,
       G_GNUC_UNUSED GError **error)
{
    g_autofree char *receipt = workspace_path(workspace, RECEIPT_PATH);
    Node *result = node_new_map();

    node_set(result, "alreadyInstalled",
             node_new_bool(fs_stamp(AT_FDCWD, receipt).type == FS_FILE));
    return result;
}

static bool
brings_something(const Roster *roster, const Member *member)
{
    if (member->stale)
        return member->job.outputs->len > 0;
    return member->dependency->exclude->len == 0 ||
           length_of(ledger_claims(roster->project->ledger, member->name)) > 0;
}

static bool
check_something_arrives(const Roster *roster, GError **error)
{
    const Member *empty = NULL;

    if (roster->request->verb != VERB_INSTALL)
        return true;
    for (guint i = 0; i < roster->members->len; i++) {
        const Member *member = roster->members->pdata[i];

        if (!member->named)
            continue;
        if (brings_something(roster, member))
            return true;
        empty = member;
    }
    if (empty == NULL)
        return true;
    if (empty->dependency->exclude->len > 0)
        return fail(error, E_INVALID,
                    "nothing of %s is left to install\nTake items out of its `exclude` in %s.",
                    empty->name, MANIFEST_PATH);
    if (length_of(empty->resolved->package->items) == 0)
        return fail(error, E_NOT_FOUND,
                    "%s holds nothing to install\n"
                    "outfit looked for rules, commands, agents, skills, MCP servers and hooks.",
                    empty->name);
    return fail(error, E_INVALID, "nothing of %s can be installed for %s", empty->name,
                empty->platforms);
}

static bool
check_losses(const Roster *roster, GError **error)
{
    guint losses = notes_count(roster->project->workspace->notes, NOTE_LOSS);

    if (!roster->request->strict || losses == 0)
        return true;
    return fail(error, E_FINDINGS,
                "--strict: %u thing%s would not be carried over\nNothing was changed.", losses,
                plural(losses));
}

/* A package leaves only when nothing needs it. */
static bool
check_removals(const Roster *roster, GError **error)
{
    const Request *request = roster->request;

    for (guint i = 0; request->verb == VERB_UNINSTALL && i < length_of(request->names); i++) {
        const Member *member = roster_find(roster, request->names->pdata[i]);

        if (member == NULL || member->resolved->direct || length_of(member->resolved->roots) == 0)
            continue;
        const char *root = ((const Dependency *)member->resolved->roots->pdata[0])->name;
        if (!roster->project->manifest->changed)
            return fail(error, E_CONFLICT, "%s is there because %s needs it\nUninstall %s instead.",
                        member->name, root, root);
        notes_add(roster->project->workspace->notes, NOTE_INFO, NULL, member->name,
                  "stays, because %s needs it", root);
    }
    return true;
}

/* Line by line, as git may have turned the file's line ends into CRLF. */
static bool
same_lines(GBytes *a, GBytes *b)
{
    Slice rest_a = slice_of_bytes(a);
    Slice rest_b = slice_of_bytes(b);
    Slice line_a;
    Slice line_b;

    while (slice_next_line(&rest_a, &line_a)) {
        if (!slice_next_line(&rest_b, &line_b) || !slice_equal(line_a, line_b))
            return false;
    }
    return rest_b.size == 0;
}

static void
write_record(Wish *wish, const char *path, GBytes *before, GBytes *after)
{
    g_autoptr(Content) content = content_new(after);

    wish_write(wish, path, before, content, PUT_DURABLE);
}

static bool
write_records(const Roster *roster, Wish *wish, GError **error)
{
    const Project *project = roster->project;
    const Lock *lock = roster->resolution->lock;
    g_autoptr(GBytes) text = lock_serialize(lock);
    bool lock_changed = project->lock->text == NULL ? lock->entries->len > 0
                                                    : !same_lines(project->lock->text, text);

    if (roster->request->frozen && (lock_changed || project->manifest->changed))
        return fail(error, E_CONFLICT,
                    "--frozen: %s would change\n"
                    "Run \"outfit install\" without --frozen, and commit the result.",
                    lock_changed ? LOCK_PATH : MANIFEST_PATH);
    if (project->manifest->changed)
        write_record(wish, MANIFEST_PATH, project->manifest_before, project->manifest->text);
    if (lock_changed)
        write_record(wish, LOCK_PATH, project->lock->text, text);
    return true;
}

static void
write_pending(const Project *project, Wish *wish)
{
    const GPtrArray *writes = pending_writes(project->pending);

    for (guint i = 0; i < writes->len; i++) {
        const PendingWrite *write = writes->pdata[i];

        wish_write(wish, write->path, write->before, write->after,
                   PUT_DURABLE | (write->executable ? PUT_EXECUTABLE : 0));
    }
}

/* Settles who takes part in the run, and all that it writes besides their outputs. */
static bool
prepare(PackagesRun *packages, Wish *wish, GError **error)
{
    Project *project = packages->project;
    const Request *request = &packages->request;

    if (!takeover_begin(project, request, &packages->takeover, error) ||
        (request->prepare != NULL && !request->prepare(project, wish, request->data, error)))
        return false;
    packages->roster = roster_draw_up(project, request, error);
    if (packages->roster == NULL || !check_removals(packages->roster, error) ||
        !takeover_complete(packages->takeover, packages->roster, wish, error))
        return false;
    write_pending(project, wish);
    return true;
}

static bool
plan(InstallerRun *run, GError **error)
{
    PackagesRun *packages = run->data;

    packages->project = project_open(run->workspace, run->ledger, error);
    if (packages->project == NULL || !prepare(packages, run->wish, error))
        return false;
    Roster *roster = packages->roster;
    if (!compose_wish(roster, run->wish, error) || !check_something_arrives(roster, error) ||
        !check_losses(roster, error) || !vetting_before_plan(roster, error) ||
        !consent_obtain(roster, error) || !bmad_tidy(roster, run->wish, error))
        return false;
    run->wish->vet = vetting_after_staging;
    const Request *request = roster->request;
    if (request->amend_wish != NULL &&
        !request->amend_wish(roster, run->wish, request->data, error))
        return false;
    compose_settle(roster);
    return write_records(roster, run->wish, error);
}

static bool
apply(InstallerRun *run, G_GNUC_UNUSED GError **error)
{
    consent_remember(((const PackagesRun *)run->data)->roster);
    return true;
}

const Installer PACKAGE_INSTALLER = {
    .id = "packages",
    .version = OUTFIT_VERSION,
    .description = "Makes the workspace match its manifest and lock",
    .routine = true,
    .detect = detect,
    .plan = plan,
    .apply = apply,
};

void
packages_run_clear(PackagesRun *packages)
{
    g_clear_pointer(&packages->roster, roster_free);
    g_clear_pointer(&packages->takeover, takeover_free);
    g_clear_pointer(&packages->project, project_free);
}
