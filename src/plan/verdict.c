#include "plan/planner.h"

void
plan_note(Plan *plan, NoteLevel level, const Claim *about, const char *text)
{
    g_autoptr(Notes) notes = notes_new();
    g_autofree char *subject = claim_describe(about);

    notes_add(notes, level, NULL, subject, "%s", text);
    notes_take(plan->notes, notes, about->from.owner);
}

const Claim *
slot_base(const Slot *slot)
{
    return slot->left_behind ? slot->applied : slot_last(slot);
}

static const Claim *
dropped_claim(const Slot *slot)
{
    return slot->last != NULL ? slot->last->data : slot->left_behind ? slot->applied : NULL;
}

const char *
slot_owner(const Slot *slot)
{
    const Want *winner = slot_winner(slot);

    return winner != NULL ? winner->claim.from.owner : dropped_claim(slot)->from.owner;
}

static Verdict
decide_unwanted(Plan *plan, const Slot *slot)
{
    const Claim *last = dropped_claim(slot);

    if (last == NULL || last->adopted || slot->held != NULL || !slot->found.exists)
        return VERDICT_LEAVE;
    /* An edited element is only a guess, and no guess is removed. */
    if (slot_is_unedited(slot) || slot->edit_has_moved ||
        (plan->wish->edits == EDITS_SOURCE && last->kind != OUTPUT_ELEMENT))
        return VERDICT_REMOVE;
    plan_note(plan, NOTE_INFO, last, "kept, because you edited it");
    return VERDICT_LEAVE;
}

static Verdict
decide_over_users(Plan *plan, const Slot *slot, const Want *want)
{
    if (want->claim.scaffold)
        return VERDICT_LEAVE;
    if (slot->overwrite || plan->wish->clashes == CLASH_OVERWRITE)
        return VERDICT_WRITE;
    if (slot->contested)
        return plan->wish->edits == EDITS_SOURCE ? VERDICT_WRITE : VERDICT_MERGE;
    plan_note(plan, NOTE_WARNING, &want->claim, SKIPPED_FOR_USER);
    return VERDICT_LEAVE;
}

static Verdict
decide_wanted(Plan *plan, const Slot *slot, const Want *want)
{
    const Claim *last = slot_last(slot);
    bool restore = plan->wish->edits == EDITS_SOURCE;

    if (!slot->found.exists)
        return last != NULL && claim_keeps_deletion(last) && !restore ? VERDICT_EDITED
                                                                      : VERDICT_WRITE;
    if (want->output->seed)
        return VERDICT_LEAVE;
    if (found_is(&slot->found, &want->claim.digest))
        return VERDICT_IN_PLACE;
    if (slot_is_users(slot))
        return decide_over_users(plan, slot, want);
    if (slot_is_unedited(slot) || restore)
        return VERDICT_WRITE;
    if (last == NULL || digest_equal(&slot_base(slot)->digest, &want->claim.digest) ||
        (!slot->left_behind && claims_find_digest(slot->last, &want->claim.digest) != NULL))
        return VERDICT_EDITED;
    return VERDICT_MERGE;
}

static void
join_platforms(Want *want, const Want *other)
{
    if (other->claim.from.platforms == NULL)
        return;
    char *both = platforms_join(want->claim.from.platforms, other->claim.from.platforms);
    g_free(want->platforms);
    want->claim.from.platforms = want->platforms = both;
}

/* What was said of a place holds for whoever claims it next. */
static void
inherit(Plan *plan, const Slot *slot, Verdict verdict, Want *want)
{
    const Claim *before = claims_find_owner(slot->last, want->claim.from.owner);

    if (before == NULL)
        before = slot->held != NULL ? slot->held->data : dropped_claim(slot);
    if (before == NULL) {
        want->claim.adopted = verdict == VERDICT_IN_PLACE;
        return;
    }
    want->claim.adopted = before->adopted;
    want->claim.rank = before->rank;
    if (!before->kept || plan->wish->edits == EDITS_SOURCE)
        return;

    /* Where git ignores the file, a teammate's kept edit is not here, and yet it stays kept. */
    bool is_unchanged =
        want_digest(want, NULL) && digest_equal(&before->digest, &want->claim.digest);
    bool is_still_edited = verdict == VERDICT_EDITED || verdict == VERDICT_MERGE ||
                           (is_unchanged && receipt_ignores(plan->ledger->receipt, before));
    if (is_still_edited) {
        want->claim.kept = true;
        want->claim.kept_digest = before->kept_digest;
    }
}

static void
make_claims(Plan *plan, const Slot *slot, Verdict verdict)
{
    Want *previous = NULL;

    for (const GSList *link = slot->wants; link != NULL; link = link->next) {
        Want *want = link->data;

        if (want->refused || want->output->seed)
            continue;
        want->in_place = verdict == VERDICT_IN_PLACE || verdict == VERDICT_WRITE;
        if (previous != NULL && previous->output->owner == want->output->owner) {
            join_platforms(previous, want);
            continue;
        }
        want->claimed = true;
        inherit(plan, slot, verdict, want);
        previous = want;
    }
}

bool
slot_decide(Plan *plan, Slot *slot, Verdict *verdict, GError **error)
{
    Want *want = slot_winner(slot);

    if (want == NULL) {
        *verdict = decide_unwanted(plan, slot);
        return true;
    }
    if (slot->found.exists && want_digest(want, error) == NULL)
        return false;
    *verdict = decide_wanted(plan, slot, want);
    if (*verdict == VERDICT_LEAVE)
        return true;
    make_claims(plan, slot, *verdict);

    bool is_edited = *verdict == VERDICT_EDITED || *verdict == VERDICT_MERGE;
    if (is_edited || (*verdict == VERDICT_WRITE && want->address != NULL))
        g_ptr_array_add(plan->new_bases, want);
    if (*verdict == VERDICT_EDITED && !want->claim.kept)
        plan_note(plan, NOTE_INFO, &want->claim, "kept your edit (--force restores it)");
    return true;
}

void
slot_merged(Plan *plan, Slot *slot, const Digest *result, bool conflict, bool has_markers)
{
    const Claim *claim = &slot_winner(slot)->claim;

    if (!conflict)
        plan_note(plan, NOTE_INFO, claim, "merged your edit with the package's change");
    else if (plan->wish->edits == EDITS_STOP)
        g_ptr_array_add(plan->conflicts, claim_describe(claim));
    else if (has_markers)
        plan_note(plan, NOTE_WARNING, claim, "has conflict markers for you to resolve");
    else
        plan_note(plan, plan->wish->edits == EDITS_MARKERS ? NOTE_WARNING : NOTE_INFO, claim,
                  "kept your side where it conflicts with the package's change");

    for (const GSList *link = slot->wants; link != NULL; link = link->next) {
        Claim *each = &((Want *)link->data)->claim;

        each->kept = each->kept && !has_markers && found_is(&slot->found, &each->kept_digest);
        each->kept_digest = *result;
    }
}
