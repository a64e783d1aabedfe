/* An edit follows its file when a rename or another set of tools gives the item a new place. */
#include "base/path.h"
#include "plan/merge.h"
#include "plan/planner.h"

#include <string.h>

static bool
is_stranded_edit(const Slot *slot)
{
    if (slot == NULL || slot->last == NULL || slot->wants != NULL || slot->held != NULL)
        return false;
    const Claim *last = slot->last->data;
    return slot->found.exists && !slot->left_behind && !last->adopted && !last->taken &&
           last->from.item != NULL && last->from.source != NULL && !slot_is_unedited(slot);
}

/* The same for the forms of one source file that are alike. */
static char *
origin_of(const Claim *claim)
{
    const Provenance *from = &claim->from;
    const char *extension = strrchr(path_name(claim->path), '.');

    return g_strjoin("\n", from->owner, from->item, from->source,
                     extension == NULL ? "" : extension, from->conversion, NULL);
}

/* Origin to the Slot* that are new, and free. */
static GHashTable *
index_arrivals(const Survey *survey)
{
    GHashTable *arrivals =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);

    for (guint i = 0; i < survey->sites->len; i++) {
        Slot *slot = ((Site *)survey->sites->pdata[i])->file;
        const Want *want = slot == NULL ? NULL : slot_winner(slot);

        if (want == NULL || want->output->seed || slot->found.exists || slot->last != NULL ||
            slot->held != NULL)
            continue;
        char *origin = origin_of(&want->claim);
        GPtrArray *slots = g_hash_table_lookup(arrivals, origin);

        slots = slots == NULL ? g_ptr_array_new() : g_ptr_array_ref(slots);
        g_ptr_array_add(slots, slot);
        g_hash_table_insert(arrivals, origin, slots);
    }
    return arrivals;
}

static bool
serve_one_tool(const Claim *a, const Claim *b)
{
    if (a->from.platforms == NULL || b->from.platforms == NULL)
        return false;
    g_auto(GStrv) of_a = g_strsplit(a->from.platforms, ",", -1);
    g_auto(GStrv) of_b = g_strsplit(b->from.platforms, ",", -1);

    for (char **id = of_a; *id != NULL; id++) {
        if (g_strv_contains((const char *const *)of_b, *id))
            return true;
    }
    return false;
}

/* An edit that does not merge cleanly stays where it is. */
static bool
move_edit(Plan *plan, Slot *from, Slot *to, GError **error)
{
    const Claim *last = from->last->data;
    const Want *want = slot_winner(to);
    g_autoptr(GBytes) local = NULL;
    g_autoptr(GBytes) incoming = NULL;
    bool conflict;

    if (to->moved_edit != NULL || !serve_one_tool(last, &want->claim))
        return true;
    if (!site_read(plan->survey, from->site, &local, error) ||
        (incoming = content_read(want->content, error)) == NULL)
        return false;
    g_autoptr(GBytes) base = ancestors_find(plan->ancestors, last);
    g_autoptr(GBytes) merged =
        merge_text(&(Versions){to->site->name, base, local, incoming}, false, &conflict);
    if (!conflict) {
        from->edit_has_moved = true;
        to->moved_from = from;
        to->moved_edit = g_steal_pointer(&merged);
    }
    return true;
}

bool
plan_find_moves(Plan *plan, GError **error)
{
    const GPtrArray *sites = plan->survey->sites;
    g_autoptr(GHashTable) arrivals = NULL;

    for (guint i = 0; i < sites->len && plan->wish->edits != EDITS_SOURCE; i++) {
        Slot *slot = ((Site *)sites->pdata[i])->file;

        if (!is_stranded_edit(slot))
            continue;
        if (arrivals == NULL)
            arrivals = index_arrivals(plan->survey);
        g_autofree char *origin = origin_of(slot->last->data);
        const GPtrArray *heirs = g_hash_table_lookup(arrivals, origin);
        for (guint k = 0; k < length_of(heirs); k++) {
            if (!move_edit(plan, slot, heirs->pdata[k], error))
                return false;
        }
    }
    return true;
}

void
plan_write_moved_edit(Plan *plan, Slot *slot)
{
    const Claim *last = slot->moved_from->last->data;
    g_autofree char *text = g_strdup_printf("has your edit, moved from %s", last->path);

    for (const GSList *link = slot->wants; link != NULL; link = link->next) {
        Want *want = link->data;

        want->in_place = false;
        want->claim.kept = last->kept && found_is(&slot->moved_from->found, &last->kept_digest);
        want->claim.kept_digest = found_in_file(slot->moved_edit).digest;
    }
    g_ptr_array_add(plan->new_bases, slot_winner(slot));
    plan_note(plan, NOTE_INFO, &slot_winner(slot)->claim, text);
    slot->site->flags |= PUT_DURABLE;
    site_change(slot->site, CHANGE_MERGE, slot_owner(slot), content_new(slot->moved_edit));
}
