#include "author/sync.h"

#include "author/header.h"
#include "author/propose.h"
#include "author/renderings.h"
#include "base/limits.h"
#include "base/path.h"
#include "package/layout.h"
#include "plan/ancestor.h"
#include "state/inspect.h"

#include <string.h>

typedef struct {
    Changeset *changes;
    Studio *studio;
    const Push *push;
    Renderings *renderings; /* NULL until there is an edit. */
    Proposals *proposals;
    GPtrArray *conflicts;
} Pusher;

static gint64
saved_at(const Workspace *workspace, const char *folder, const char *path)
{
    g_autofree char *joined = path_join(folder, path);
    g_autofree char *absolute = workspace_path(workspace, joined);

    return fs_stamp_target(AT_FDCWD, absolute).mtime_ns;
}

/* As renderings_text. NULL where nothing is. */
static GBytes *
read_copy(const Workspace *workspace, const Sighting *sighting)
{
    g_autofree char *path = workspace_path(workspace, sighting->place.path);

    if (!sighting->found.exists)
        return NULL;
    if (sighting->claim->kind == OUTPUT_FILE)
        return fs_read(path, LIMIT_FILE_BYTES, NULL);
    return sighting->found.node != NULL ? json_bytes(sighting->found.node)
                                        : part_text(sighting->claim, &sighting->found);
}

/* One spelling for all three sides of a merge. Takes `text`. */
static GBytes *
mergeable(const Claim *claim, GBytes *text)
{
    g_autoptr(GBytes) given = text;

    if (text == NULL || claim->kind == OUTPUT_FILE)
        return g_steal_pointer(&given);
    if (claim->kind != OUTPUT_SECTION) {
        g_autoptr(Node) value = document_parse(FORMAT_JSON, slice_of_bytes(text), "", NULL);

        return value == NULL ? NULL : json_bytes(value);
    }
    Slice body = slice_trim(slice_of_bytes(text));
    return g_string_free_to_bytes(
        g_string_append_c(g_string_new_len(body.data, (gssize)body.size), '\n'));
}

/* The source may have moved on since the copy was written. This gives the edit as it would be had
 * it been made to today's rendering, or sets `*conflict` if nobody is to win. */
static GBytes *
rebase_edit(const Pusher *pusher, const Proposal *proposal, const CopyEdit *edit, bool *conflict)
{
    const Workspace *workspace = pusher->changes->workspace;
    const Claim *claim = edit->claim;
    const char *name = claim->kind == OUTPUT_FILE      ? claim->path
                       : claim->kind == OUTPUT_SECTION ? "section.md"
                                                       : "value.json";
    g_autoptr(GBytes) base = mergeable(claim, renderings_ancestor(pusher->renderings, claim));
    Winner winner = pusher->push->winner;

    if (winner == WINNER_NEWEST)
        winner =
            proposal->saved_ns >= saved_at(workspace, proposal->package->folder, proposal->path)
                ? WINNER_WORKSPACE
                : WINNER_SOURCE;
    if (edit->after == NULL) {
        *conflict = base == NULL || !g_bytes_equal(base, edit->before);
        return NULL;
    }
    GBytes *merged = winner == WINNER_SOURCE
                         ? header_merge(name, base, edit->before, edit->after, conflict)
                         : header_merge(name, base, edit->after, edit->before, conflict);
    *conflict &= winner != WINNER_SOURCE && winner != WINNER_WORKSPACE;
    return merged;
}

static void
explain(const Pusher *pusher, const Claim *claim, const char *reason)
{
    g_autofree char *copy = claim_describe(claim);

    if (focus_takes(pusher->push->focus, claim))
        notes_add(pusher->changes->workspace->notes, NOTE_WARNING, NULL, copy,
                  "not pushed: %s. `outfit keep` records such an edit as intended", reason);
}

/* The package of an edited copy, with every local one rendered. Gives NULL, and true, for a package
 * that cannot be changed. */
static bool
find_package(Pusher *pusher, const Claim *claim, Editable **package, GError **error)
{
    const LockEntry *entry = lock_find(pusher->studio->project->lock, claim->from.owner);

    *package = NULL;
    if (pusher->push->winner == WINNER_SKIP &&
        strings_contain(pusher->push->held_back, claim->from.owner))
        return true;
    if (entry != NULL && entry->revision != NULL) {
        g_autofree char *reason = g_strdup_printf(
            "%s is a remote package, which `outfit new NAME --from %s` would copy for you to edit",
            entry->name, entry->name);

        explain(pusher, claim, reason);
        return true;
    }
    if (pusher->renderings == NULL)
        pusher->renderings = renderings_new(pusher->studio, error);
    if (pusher->renderings == NULL)
        return false;
    const Member *member = roster_find(pusher->studio->roster, claim->from.owner);
    if (member == NULL || !member->stale)
        return true;
    *package = studio_of_member(pusher->studio, member, error);
    return *package != NULL;
}

/* Only part of an item can be deleted through a copy, and only while the rest is in place. */
static bool
deletion_counts(const Pusher *pusher, const CopyEdit *edit)
{
    const Claim *claim = edit->claim;
    g_autofree char *rest = g_strdup(claim->path);

    if (edit->source != NULL && edit->source->kind != KIND_PERMISSION)
        return false;
    if (edit->source == NULL) {
        if (g_strcmp0(claim->from.conversion, "skill") != 0)
            return false;
        for (char *slash; (slash = strrchr(rest, '/')) != NULL;) {
            *slash = '\0';
            if (saved_at(pusher->changes->workspace, rest, SKILL_FILE) != 0)
                return true;
        }
        return false;
    }
    return saved_at(pusher->changes->workspace, "", rest) != 0;
}

static void
note_conflict(const Pusher *pusher, const Proposal *proposal)
{
    g_autofree char *copy = claim_describe(proposal->copy);
    g_autofree char *source = changeset_show(pusher->changes, proposal->package, proposal->path);

    if (!proposal->focused)
        return;
    g_ptr_array_add(
        pusher->conflicts,
        g_strdup_printf("%s and %s have both changed, in the same place", copy, source));
    strings_add_once(pusher->push->held_back, proposal->copy->from.owner);
}

static bool
push_edit(Pusher *pusher, const Sighting *sighting, const Editable *package, GError **error)
{
    const Workspace *workspace = pusher->changes->workspace;
    const Claim *claim = sighting->claim;
    const Output *output = renderings_find(pusher->renderings, claim);
    g_autoptr(GError) problem = NULL;
    Claim found = *claim;

    if (output == NULL || output->source == NULL) {
        if (sighting->found.exists)
            explain(pusher, claim, "no file of its package says this now");
        return true;
    }
    g_autoptr(GBytes) before = mergeable(claim, renderings_text(output));
    g_autoptr(GBytes) edited = mergeable(claim, read_copy(workspace, sighting));
    CopyEdit edit = {.claim = claim, .before = before, .after = edited};
    renderings_trace(pusher->renderings, output, &edit);
    if (before == NULL ||
        (edited == NULL && (sighting->found.exists || !deletion_counts(pusher, &edit))))
        return true;

    found.digest = sighting->found.digest;
    Proposal proposal = {.package = package,
                         .path = output->source,
                         .copy = &found,
                         .saved_ns = saved_at(workspace, "", claim->path),
                         .focused = focus_takes(pusher->push->focus, claim)};
    Proposer proposer = {pusher->changes, pusher->proposals, pusher->push->variants};
    bool conflict = false;
    g_autoptr(GBytes) after = rebase_edit(pusher, &proposal, &edit, &conflict);
    edit.after = after;
    if (conflict)
        note_conflict(pusher, &proposal);
    if (conflict || propose_edit(&proposer, proposal, &edit, &problem))
        return true;
    if (!error_is(problem, E_INVALID)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    explain(pusher, claim, problem->message);
    return true;
}

static bool
is_packaged(const Project *project, const Claim *claim)
{
    const Owner *owner = ledger_find_owner(project->ledger, claim->from.owner);

    return owner != NULL && owner_is_package(owner);
}

/* Claim* for what may have to be pushed. An edit that was kept is meant for its tool alone. */
static GPtrArray *
find_edited(const Pusher *pusher, GError **error)
{
    const Project *project = pusher->studio->project;
    const Focus *focus = pusher->push->focus;
    g_autoptr(GPtrArray) drifts = drift_find(project->ledger, focus->owner);
    g_autoptr(GPtrArray) claims = g_ptr_array_new();

    for (guint i = 0; i < drifts->len; i++) {
        const Drift *drift = drifts->pdata[i];
        bool focused = focus_takes(focus, drift->claim);

        if (!is_packaged(project, drift->claim) || (drift->problem != NULL && !focused))
            continue;
        if (drift->problem != NULL) {
            fail(error, E_PARSE, "%s", drift->problem);
            return NULL;
        }
        if (drift->kind == DRIFT_MODIFIED ||
            (drift->kind == DRIFT_MISSING && pusher->push->deletions) ||
            (drift->kind == DRIFT_KEPT && focus->path != NULL && focused))
            g_ptr_array_add(claims, (Claim *)drift->claim);
    }
    return g_steal_pointer(&claims);
}

static bool
push_edits(Pusher *pusher, GError **error)
{
    g_autoptr(GPtrArray) claims = find_edited(pusher, error);

    if (claims == NULL)
        return false;
    g_autoptr(Sightings) seen = inspect_claims(pusher->studio->project->ledger, claims);
    for (const Sighting *each = seen->list; each < seen->list + seen->count; each++) {
        Editable *package = NULL;

        if (!find_package(pusher, each->claim, &package, error) ||
            (package != NULL && !push_edit(pusher, each, package, error)))
            return false;
    }
    return true;
}

/* `name` lies in the folder of `skill`, the claim on a SKILL.md. */
static bool
push_addition(Pusher *pusher, const Claim *skill, const char *name, GError **error)
{
    const Workspace *workspace = pusher->changes->workspace;
    g_autofree char *folder = path_parent(skill->path);
    g_autofree char *source_folder = path_parent(skill->from.source);
    g_autofree char *path = path_join(folder, name);
    g_autofree char *source = path_join(source_folder, name);
    g_autofree char *absolute = workspace_path(workspace, path);
    Claim copy = {.kind = OUTPUT_FILE, .path = path, .from = skill->from};
    Editable *package = NULL;
    g_autoptr(GBytes) present = NULL;

    if (!focus_takes(pusher->push->focus, &copy))
        return true;
    if (!find_package(pusher, &copy, &package, error))
        return false;
    if (package == NULL || renderings_find(pusher->renderings, skill) == NULL)
        return true;
    g_autoptr(GBytes) text = fs_read(absolute, LIMIT_FILE_BYTES, error);
    if (text == NULL || !changeset_read(pusher->changes, package, source, &present, error))
        return false;

    Stamp stamp = fs_stamp(AT_FDCWD, absolute);
    copy.digest = found_in_file(text).digest;
    Proposal proposal = {.package = package,
                         .path = source,
                         .text = text,
                         .executable = (stamp.mode & S_IXUSR) != 0,
                         .copy = &copy,
                         .saved_ns = stamp.mtime_ns,
                         .focused = true};
    if (present != NULL && !g_bytes_equal(present, text) &&
        pusher->push->winner != WINNER_WORKSPACE)
        note_conflict(pusher, &proposal);
    else
        proposals_add(pusher->proposals, &proposal);
    return true;
}

static bool
is_skill(const Claim *claim)
{
    return claim->kind == OUTPUT_FILE && claim->from.item != NULL && claim->from.source != NULL &&
           path_below(claim->from.item, kind_key(KIND_SKILL)) != NULL &&
           g_str_equal(path_name(claim->path), SKILL_FILE);
}

static bool
push_additions(Pusher *pusher, GError **error)
{
    const Project *project = pusher->studio->project;
    const GPtrArray *claims = ledger_claims(project->ledger, pusher->push->focus->owner);
    g_autoptr(GHashTable) claimed = copies_whole_files(project);

    for (guint i = 0; i < length_of(claims); i++) {
        const Claim *claim = claims->pdata[i];

        if (!is_skill(claim) || !is_packaged(project, claim))
            continue;
        g_autofree char *folder = path_parent(claim->path);
        g_autoptr(GPtrArray) added = copies_files_in(project->workspace, folder, claimed);
        for (guint j = 0; j < added->len; j++) {
            if (!push_addition(pusher, claim, added->pdata[j], error))
                return false;
        }
    }
    return true;
}

static bool
check_conflicts(const Pusher *pusher, GError **error)
{
    g_autofree char *listed = strings_join(pusher->conflicts, "\n");

    if (pusher->conflicts->len > 0 && pusher->push->winner != WINNER_SKIP)
        return fail(error, E_CONFLICT,
                    "%s\nNothing was changed. Make them agree, or choose with --conflicts "
                    "workspace, source, skip or auto.",
                    listed);
    for (guint i = 0; i < pusher->conflicts->len; i++)
        notes_add(pusher->changes->workspace->notes, NOTE_WARNING, NULL, NULL, "left alone: %s",
                  (const char *)pusher->conflicts->pdata[i]);
    return true;
}

static bool
gather(Pusher *pusher, Changeset *changes, GError **error)
{
    pusher->changes = changes;
    g_clear_pointer(&pusher->proposals, proposals_free);
    pusher->proposals = proposals_new(changes, pusher->push->winner);
    return push_edits(pusher, error) && push_additions(pusher, error);
}

bool
sync_push(Changeset *changes, Studio *studio, const Push *push, GError **error)
{
    g_autoptr(Changeset) trial = changeset_new(studio->project->workspace);
    g_autoptr(GPtrArray) conflicts = strings_new();
    Pusher pusher = {.studio = studio, .push = push, .conflicts = conflicts};
    /* Which packages are held back has to be known before anything of them is written. */
    bool done = (push->winner != WINNER_SKIP || gather(&pusher, trial, error)) &&
                gather(&pusher, changes, error) &&
                proposals_settle(pusher.proposals, conflicts, error) &&
                check_conflicts(&pusher, error);

    g_clear_pointer(&pusher.proposals, proposals_free);
    g_clear_pointer(&pusher.renderings, renderings_free);
    return done;
}

void
sync_discard_edits(Changeset *changes, const Project *project, const Focus *focus)
{
    g_autoptr(GPtrArray) drifts = drift_find(project->ledger, focus->owner);

    for (guint i = 0; i < drifts->len; i++) {
        const Drift *drift = drifts->pdata[i];
        Claim found = *drift->claim;

        if (!is_packaged(project, &found) || !focus_takes(focus, &found) ||
            digest_equal(&drift->found, &(Digest){0}))
            continue;
        found.digest = drift->found;
        wish_take(changes->takings, &found);
        changeset_renew(changes, found.from.owner);
    }
}
