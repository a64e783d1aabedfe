/* Whole files and folders. */
#include "plan/merge.h"
#include "plan/planner.h"

static bool
is_executable(const Site *site)
{
    return site->place.stamp.type == FS_FILE && (site->place.stamp.mode & S_IXUSR) != 0;
}

/* The execute bit merges like any other change: the user's stands until the package's moves. */
static bool
should_be_executable(const Plan *plan, const Slot *slot, Verdict verdict)
{
    const Claim *base = slot_base(slot);
    bool wanted = slot_winner(slot)->claim.executable;

    if (!slot->found.exists || plan->wish->edits == EDITS_SOURCE)
        return wanted;
    if (base == NULL ? verdict == VERDICT_WRITE : base->executable != wanted || base->taken)
        return wanted;
    return is_executable(slot->site);
}

static bool
merge_file(Plan *plan, Slot *slot, GBytes *local, GError **error)
{
    const Claim *last = slot_base(slot);
    g_autoptr(GBytes) incoming = content_read(slot_winner(slot)->content, error);
    bool markers = plan->wish->edits == EDITS_MARKERS;
    bool conflict;

    if (incoming == NULL)
        return false;
    g_autoptr(GBytes) base = last == NULL ? NULL : ancestors_find(plan->ancestors, last);
    g_autoptr(GBytes) merged =
        merge_text(&(Versions){slot->site->name, base, local, incoming}, markers, &conflict);
    Digest digest = found_in_file(merged).digest;
    bool differs = !g_bytes_equal(merged, local);

    slot_merged(plan, slot, &digest, conflict, conflict && markers && differs);
    if (differs)
        site_change(slot->site, CHANGE_MERGE, slot_owner(slot), content_new(merged));
    return true;
}

/* For a file that stays, or is merged. */
static bool
carry_over(Plan *plan, Slot *slot, Verdict verdict, bool mode_changes, GError **error)
{
    g_autoptr(GBytes) local = NULL;

    if (verdict != VERDICT_MERGE && !mode_changes)
        return true;
    if (!site_read(plan->survey, slot->site, &local, error))
        return false;
    slot->site->flags |= PUT_DURABLE;
    if (mode_changes)
        site_change(slot->site, CHANGE_UPDATE, slot_owner(slot), content_new(local));
    return verdict != VERDICT_MERGE || merge_file(plan, slot, local, error);
}

/* Line ends alone are git's doing, and are left. But CRLF breaks a script, and an update may mean
 * to mend them. */
static bool
line_ends_need_renewal(const Plan *plan, const Slot *slot)
{
    const Want *want = slot_winner(slot);
    const Claim *last = slot_last(slot);

    if (last == NULL || last->adopted || last->taken ||
        content_size(want->content) == slot->site->place.stamp.size)
        return false;
    return want->claim.executable || plan->wish->edits == EDITS_SOURCE ||
           plan_changes_recipe(plan, want->claim.from.owner);
}

static bool
plan_file(Plan *plan, Slot *slot, GError **error)
{
    Site *site = slot->site;
    Verdict verdict;

    if (!slot_decide(plan, slot, &verdict, error))
        return false;
    if (verdict == VERDICT_REMOVE)
        site_change(site, CHANGE_REMOVE, slot_owner(slot), NULL);
    if (verdict == VERDICT_REMOVE || verdict == VERDICT_LEAVE)
        return true;

    if (verdict == VERDICT_IN_PLACE && line_ends_need_renewal(plan, slot))
        verdict = VERDICT_WRITE;

    bool executable = should_be_executable(plan, slot, verdict);
    site->flags = executable ? PUT_EXECUTABLE : 0;
    if (verdict != VERDICT_WRITE)
        return carry_over(plan, slot, verdict,
                          slot->found.exists && executable != is_executable(site), error);

    if (slot->moved_edit != NULL)
        plan_write_moved_edit(plan, slot);
    else
        site_change(site, CHANGE_UPDATE, slot_owner(slot), content_ref(slot_winner(slot)->content));
    return true;
}

static bool
plan_folder(Plan *plan, Slot *slot, GError **error)
{
    const Place *place = &slot->site->place;
    Verdict verdict;

    if (place->stamp.type == FS_FOLDER)
        slot->found = found_exactly(&(Digest){0});
    if (!slot_decide(plan, slot, &verdict, error))
        return false;
    if (verdict == VERDICT_WRITE)
        g_hash_table_add(plan->empty_folders, (char *)place->path);
    return true;
}

bool
plan_whole(Plan *plan, Site *site, GError **error)
{
    return (site->file == NULL || plan_file(plan, site->file, error)) &&
           (site->folder == NULL || plan_folder(plan, site->folder, error));
}
