/* Two branches that each add a package collide at the end of the same AGENTS.md or .mcp.json. */
#include "base/conflict.h"
#include "plan/patch.h"
#include "plan/planner.h"

/* What a side has of the user's: its text without the parts that are as outfit wrote them. NULL if
 * it does not parse. `*complete` says that it lacks nothing which the plan cannot write again. */
static GBytes *
users_share(const Plan *plan, const Site *site, GBytes *side, bool *complete)
{
    const Footprint *footprint = g_hash_table_lookup(plan->footprints, site->name);
    g_autofree char *traces = footprint == NULL ? NULL : g_strdup(footprint->traces);
    g_autoptr(SharedFile) file = shared_file_new(site->name, side);
    g_auto(Patch) patch = {.name = site->name};

    *complete = true;
    for (guint i = 0; i < site->parts->len; i++) {
        const Slot *slot = site->parts->pdata[i];
        Slot sighted = *slot;

        if (!shared_file_find(file, slot_claim(slot), false, &sighted.found, NULL))
            return NULL;
        *complete &= slot->held == NULL || sighted.found.exists;
        if (sighted.found.exists &&
            (slot_is_unedited(&sighted) || claims_find_digest(slot->held, &sighted.found.digest)))
            patch_remove(&patch, slot_claim(slot), &sighted.found);
    }
    return patch_apply(&patch, side, &traces, NULL);
}

GBytes *
plan_heal_shared(const Plan *plan, const Site *site, GBytes *text)
{
    g_autoptr(GBytes) ours = conflict_take_side(slice_of_bytes(text), SIDE_OURS);
    bool ours_complete;
    bool theirs_complete;

    if (ours == NULL)
        return NULL;
    g_autoptr(GBytes) theirs = conflict_take_side(slice_of_bytes(text), SIDE_THEIRS);
    g_autoptr(GBytes) our_share = users_share(plan, site, ours, &ours_complete);
    g_autoptr(GBytes) their_share = users_share(plan, site, theirs, &theirs_complete);
    if (our_share == NULL || their_share == NULL || !(ours_complete || theirs_complete) ||
        !slice_equal(slice_trim(slice_of_bytes(our_share)),
                     slice_trim(slice_of_bytes(their_share))))
        return NULL;
    return g_bytes_ref(ours_complete ? ours : theirs);
}
