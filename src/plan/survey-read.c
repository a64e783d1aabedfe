/* Reading the whole files of a survey. */
#include "plan/survey.h"

#include "base/conflict.h"
#include "base/parallel.h"

#define READS_PER_THREAD 32

static bool
side_is_known(const Slot *slot, GBytes *text, ConflictSide side)
{
    g_autoptr(GBytes) taken = conflict_take_side(slice_of_bytes(text), side);

    if (taken == NULL)
        return false;
    Digest digest = found_in_file(taken).digest;
    return claims_find_digest(slot->last, &digest) != NULL;
}

static bool
look_for_damage(const Survey *survey, Slot *slot, GError **error)
{
    g_autoptr(GBytes) text = NULL;

    slot->damaged = guard_lost_in_crash(survey->ledger->guard, &slot->site->place.stamp);
    if (slot->damaged || slot->last->next == NULL)
        return true;
    if (!site_read(survey, slot->site, &text, error))
        return false;
    slot->damaged = side_is_known(slot, text, SIDE_OURS) && side_is_known(slot, text, SIDE_THEIRS);
    return true;
}

typedef struct {
    const Survey *survey;
    GPtrArray *slots;
} Reading;

static bool
read_file(guint index, void *data, GError **error)
{
    const Reading *reading = data;
    Slot *slot = reading->slots->pdata[index];
    const Claim *last = slot->last == NULL ? NULL : slot->last->data;
    g_autoptr(GBytes) text = NULL;

    if (slot->wants != NULL && want_digest(slot->wants->data, error) == NULL)
        return false;
    if (slot->found.exists)
        return true;
    if (!site_read(reading->survey, slot->site, &text, error))
        return false;
    slot->found = found_in_file(text);
    return last == NULL || slot_is_unedited(slot) || look_for_damage(reading->survey, slot, error);
}

bool
survey_read_files(Survey *survey, bool unowned_only, GError **error)
{
    g_autoptr(GPtrArray) slots = g_ptr_array_new();

    for (guint i = 0; i < survey->sites->len; i++) {
        const Site *site = survey->sites->pdata[i];
        Slot *slot = site->file;
        bool exists = site->changes ? !site_is_removed(site) : site->place.stamp.type == FS_FILE;

        if (slot == NULL || !exists || (unowned_only && (!slot->wants || slot_last(slot) != NULL)))
            continue;
        const Claim *last = slot->last == NULL ? NULL : slot->last->data;
        if (last != NULL && !last->taken && !site->changes &&
            ledger_vouches_for(survey->ledger, last, &site->place.stamp))
            slot->found = found_exactly(&last->digest);
        g_ptr_array_add(slots, slot);
    }
    return parallel_for(slots->len, READS_PER_THREAD, read_file, &(Reading){survey, slots}, error);
}
