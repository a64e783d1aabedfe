#include "plan/drift.h"

#include "plan/ignore.h"
#include "state/inspect.h"

const char *
drift_kind_name(DriftKind kind)
{
    static const char *const names[] = {
        [DRIFT_MODIFIED] = "modified",
        [DRIFT_MISSING] = "missing",
        [DRIFT_STALE] = "stale",
        [DRIFT_KEPT] = "kept",
    };

    return names[kind];
}

static bool
is_calm(const Watched *watched)
{
    return watched != NULL && watched->intact && !watched->changed;
}

static bool
all_are_calm(const Watch *watch)
{
    for (guint i = 0; i < watch->outputs->len; i++) {
        if (!is_calm(&g_array_index(watch->outputs, Watched, i)))
            return false;
    }
    return true;
}

static void
add_suspects(Ledger *ledger, const char *owner, GPtrArray *suspects)
{
    Watch *watch = ledger_watch(ledger, owner, true);

    if (watch != NULL && all_are_calm(watch))
        return;

    const GPtrArray *claims = ledger_claims(ledger, owner);
    for (guint i = 0; i < claims->len; i++) {
        const Claim *claim = claims->pdata[i];

        if (watch == NULL || !is_calm(watch_find_output(watch, claim->path)))
            g_ptr_array_add(suspects, (Claim *)claim);
    }
}

static bool
was_applied(Ledger *ledger, const Sighting *sighting)
{
    const Claim *claim = sighting->claim;
    Block *block =
        ledger->applied == NULL ? NULL : receipt_find(ledger->applied, claim->from.owner);
    const GPtrArray *claims = block == NULL ? NULL : receipt_claims(ledger->applied, block);
    Claim earlier = *claim;

    earlier.digest = sighting->found.digest;
    return claims != NULL && claims_contain(claims, &earlier);
}

static DriftKind
classify(Ledger *ledger, const Sighting *sighting)
{
    const Claim *claim = sighting->claim;

    if (sighting->problem != NULL)
        return DRIFT_MODIFIED;
    if (!sighting->found.exists)
        return claim_keeps_deletion(claim) ? DRIFT_KEPT : DRIFT_MISSING;
    if (claim->kept && found_is(&sighting->found, &claim->kept_digest))
        return DRIFT_KEPT;
    if (claim->kind == OUTPUT_FILE && guard_lost_in_crash(ledger->guard, &sighting->place.stamp))
        return DRIFT_MISSING;
    return was_applied(ledger, sighting) ? DRIFT_STALE : DRIFT_MODIFIED;
}

/* Gives owners that had no watch one, so that a fresh clone is read once and not on each call.
 * Their sightings are all their claims, in the order of the receipt. */
static void
remember(Ledger *ledger, const Sightings *seen)
{
    Watch *fresh = NULL;

    for (guint i = 0; i < seen->count && !ledger_was_healed(ledger); i++) {
        const Sighting *sighting = &seen->list[i];
        const Claim *claim = sighting->claim;
        bool intact = sighting_is_intact(sighting);

        if (ledger_watch(ledger, claim->from.owner, false) == NULL)
            fresh = ledger_renew_watch(ledger, claim->from.owner, false);
        if (fresh == NULL || !g_str_equal(fresh->owner, claim->from.owner))
            continue;
        if (fresh->outputs->len > 0 && g_str_equal(sighting[-1].claim->path, claim->path))
            g_array_index(fresh->outputs, Watched, fresh->outputs->len - 1).intact &= intact;
        else
            watches_add(ledger->watches, fresh->outputs, claim->path, &sighting->place.stamp,
                        intact);
    }
}

static void
drift_free(gpointer data)
{
    Drift *drift = data;

    g_free(drift->problem);
    g_free(drift);
}

static bool
is_absent_by_design(Ledger *ledger, const Claim *claim, GHashTable **ignored)
{
    /* git keeps no empty folder, so a fresh clone lacks those too. */
    if (claim->kind == OUTPUT_FOLDER)
        return true;
    if (*ignored == NULL)
        *ignored = ignore_block_read(ledger);
    return ignore_block_covers(*ignored, claim->path);
}

static GPtrArray *
list_drifts(Ledger *ledger, const Sightings *seen, bool excuse_absence)
{
    GPtrArray *drifts = g_ptr_array_new_with_free_func(drift_free);
    g_autoptr(GHashTable) ignored = NULL;

    for (guint i = 0; i < seen->count; i++) {
        const Sighting *sighting = &seen->list[i];

        if (sighting_is_intact(sighting))
            continue;
        Drift drift = {classify(ledger, sighting), sighting->claim, sighting->found.digest,
                       sighting->problem == NULL ? NULL : g_strdup(sighting->problem->message)};
        if (drift.kind != DRIFT_MISSING || sighting->found.exists || !excuse_absence ||
            !is_absent_by_design(ledger, drift.claim, &ignored))
            g_ptr_array_add(drifts, g_memdup2(&drift, sizeof drift));
    }
    return drifts;
}

GPtrArray *
drift_find(Ledger *ledger, const char *owner)
{
    const GPtrArray *blocks = receipt_blocks(ledger->receipt);
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();

    for (guint i = 0; i < blocks->len; i++) {
        const char *name = ((const Block *)blocks->pdata[i])->owner.name;

        if (owner == NULL || g_str_equal(owner, name))
            add_suspects(ledger, name, suspects);
    }
    g_autoptr(Sightings) seen = inspect_claims(ledger, suspects);
    remember(ledger, seen);
    return list_drifts(ledger, seen, true);
}

GPtrArray *
drift_of_claims(Ledger *ledger, const GPtrArray *claims)
{
    g_autoptr(Sightings) seen = inspect_claims(ledger, claims);

    return list_drifts(ledger, seen, false);
}

static void
write_block_keeping(Ledger *ledger, Block *block, GHashTable *drifts, GString *text)
{
    const GPtrArray *before = receipt_claims(ledger->receipt, block);
    g_autoptr(GPtrArray) after = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < before->len; i++) {
        const Drift *drift = g_hash_table_lookup(drifts, before->pdata[i]);
        Claim *claim = g_memdup2(before->pdata[i], sizeof *claim);

        if (drift != NULL) {
            claim->kept = true;
            claim->kept_digest = drift->found;
        }
        g_ptr_array_add(after, claim);
    }
    block_write(&block->owner, after, text);
}

bool
drift_keep(Ledger *ledger, const GPtrArray *drifts, const char *label, GError **error)
{
    const GPtrArray *blocks = receipt_blocks(ledger->receipt);
    g_autoptr(GHashTable) by_claim = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) footprints =
        g_ptr_array_copy((GPtrArray *)receipt_footprints(ledger->receipt), NULL, NULL);
    GString *text = receipt_write_head(0);

    for (guint i = 0; i < drifts->len; i++)
        g_hash_table_insert(by_claim, (Claim *)((Drift *)drifts->pdata[i])->claim,
                            drifts->pdata[i]);
    for (guint i = 0; i < blocks->len; i++)
        write_block_keeping(ledger, blocks->pdata[i], by_claim, text);

    g_autoptr(GBytes) receipt = receipt_write_end(text, footprints);
    g_autoptr(Transaction) txn = transaction_begin(ledger->guard, label);
    GBytes *applied = ledger->applied == NULL ? receipt : receipt_text(ledger->applied);
    ledger_queue_receipt(ledger, txn, receipt);
    transaction_put_cache(txn, APPLIED_CACHE, applied);
    if (!transaction_commit(txn, error))
        return false;
    ledger_advance(ledger, receipt, applied);
    return true;
}
