/* What a plan leaves on record: the next receipt, and the stamps that spare the next run. */
#include "plan/planner.h"

#include <string.h>

#define BYTES_PER_CLAIM 256

bool
plan_is_involved(const Plan *plan, const char *owner)
{
    return g_hash_table_contains(plan->survey->involved, owner);
}

bool
plan_changes_recipe(const Plan *plan, const char *owner)
{
    const GPtrArray *owners = plan->wish->owners;
    guint rank = GPOINTER_TO_UINT(g_hash_table_lookup(plan->survey->involved, owner));
    const Owner *before = ledger_find_owner(plan->ledger, owner);

    return before != NULL && rank > 0 && rank <= owners->len &&
           g_strcmp0(before->recipe, ((const Owner *)owners->pdata[rank - 1])->recipe) != 0;
}

void
plan_gather_claims(Plan *plan)
{
    for (guint i = 0; i < plan->survey->wants->len; i++) {
        Want *want = plan->survey->wants->pdata[i];

        if (!want->claimed)
            continue;
        GPtrArray *wants = g_hash_table_lookup(plan->claimed, want->claim.from.owner);
        if (wants == NULL) {
            wants = g_ptr_array_new();
            g_hash_table_insert(plan->claimed, (char *)want->claim.from.owner, wants);
        }
        g_ptr_array_add(wants, want);
    }
}

static GPtrArray *
new_claims(const Plan *plan, const char *owner, GError **error)
{
    const GPtrArray *wants = g_hash_table_lookup(plan->claimed, owner);
    g_autoptr(GPtrArray) claims = g_ptr_array_sized_new(length_of(wants));

    for (guint i = 0; i < length_of(wants); i++) {
        Want *want = wants->pdata[i];

        if (want_digest(want, error) == NULL)
            return NULL;
        g_ptr_array_add(claims, &want->claim);
    }
    return g_steal_pointer(&claims);
}

static int
compare_owners(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Owner *const *)a)->name, (*(Owner *const *)b)->name);
}

static GPtrArray *
future_owners(const Plan *plan)
{
    static const Owner ignoring_all = {.name = OUTFIT_ITSELF, .recipe = IGNORE_ALL};
    static const Owner ignoring_some = {.name = OUTFIT_ITSELF};
    const GPtrArray *blocks = receipt_blocks(plan->ledger->receipt);
    GPtrArray *owners = g_ptr_array_new();

    g_ptr_array_extend(owners, plan->wish->owners, NULL, NULL);
    for (guint i = 0; i < blocks->len; i++) {
        Block *block = blocks->pdata[i];

        if (!plan_is_involved(plan, block->owner.name))
            g_ptr_array_add(owners, &block->owner);
    }
    bool ignores_all = plan_is_involved(plan, OUTFIT_ITSELF) && plan->wish->gitignore;
    if (g_hash_table_contains(plan->claimed, OUTFIT_ITSELF) || (ignores_all && owners->len > 0))
        g_ptr_array_add(owners, (Owner *)(ignores_all ? &ignoring_all : &ignoring_some));
    g_ptr_array_sort(owners, compare_owners);
    return owners;
}

static GPtrArray *
future_footprints(const Plan *plan)
{
    GPtrArray *footprints = g_ptr_array_new();
    GHashTableIter iter;

    g_hash_table_iter_init(&iter, plan->footprints);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const Footprint *footprint = value;

        if (footprint->created || footprint->found || footprint->traces != NULL)
            g_ptr_array_add(footprints, value);
    }
    return footprints;
}

/* Tokens are an estimate that line ends can sway, so they alone never change the receipt. */
static void
write_block(const Receipt *receipt, const Owner *owner, GPtrArray *claims, GString *text)
{
    const Block *before = receipt_find(receipt, owner->name);

    if (before != NULL && g_strcmp0(before->owner.tokens, owner->tokens) != 0) {
        Owner as_before = {owner->name, owner->platforms, owner->recipe, before->owner.tokens};
        gsize start = text->len;

        block_write(&as_before, claims, text);
        if (slice_equal(slice_trim((Slice){text->str + start, text->len - start}),
                        slice_trim(before->text)))
            return;
        g_string_truncate(text, start);
    }
    block_write(owner, claims, text);
}

GBytes *
plan_write_receipt(Plan *plan, const Receipt *others, GError **error)
{
    const Receipt *receipt = plan->ledger->receipt;
    g_autoptr(GPtrArray) owners = future_owners(plan);
    g_autoptr(GPtrArray) footprints = future_footprints(plan);
    g_autoptr(GString) text = receipt_write_head(g_bytes_get_size(receipt_text(receipt)) +
                                                 (gsize)plan->survey->wants->len * BYTES_PER_CLAIM);

    for (guint i = 0; i < owners->len; i++) {
        const Owner *owner = owners->pdata[i];

        if (!plan_is_involved(plan, owner->name)) {
            const Block *other = receipt_find(others, owner->name);

            block_copy(other != NULL ? other : receipt_find(receipt, owner->name), text);
            continue;
        }
        g_autoptr(GPtrArray) claims = new_claims(plan, owner->name, error);
        if (claims == NULL)
            return NULL;
        write_block(receipt, owner, claims, text);
    }
    return receipt_write_end(g_steal_pointer(&text), footprints);
}

const char *
plan_first_outdated(const Plan *plan, const char *owner)
{
    g_autoptr(GPtrArray) after =
        plan_is_involved(plan, owner) ? new_claims(plan, owner, NULL) : NULL;

    if (after == NULL)
        return NULL;
    const GPtrArray *before = ledger_claims(plan->ledger, owner);
    claims_sort(after);
    for (guint i = 0; i < MAX(before->len, after->len); i++) {
        if (i >= before->len || i >= after->len)
            return ((const Claim *)(i < after->len ? after : before)->pdata[i])->path;

        const Claim *old = before->pdata[i];
        const Claim *new = after->pdata[i];
        int order = claim_compare(old, new);
        if (order != 0 || old->executable != new->executable)
            return order < 0 ? old->path : new->path;
    }
    return NULL;
}

/* An owner with several parts of one file watches it once. */
static void
watch_output(Plan *plan, const Want *want, const Transaction *txn, GHashTable *shared)
{
    const Site *site = want->slot->site;
    const char *owner = want->output->owner;
    Watch *watch = owner == NULL ? NULL : watches_find(plan->ledger->watches, owner);

    if (watch == NULL)
        return;
    if (want->address != NULL) {
        g_autofree char *key = g_strconcat(owner, "\n", want->output->path, NULL);
        gpointer index;

        if (g_hash_table_lookup_extended(shared, key, NULL, &index)) {
            g_array_index(watch->outputs, Watched, GPOINTER_TO_UINT(index)).intact &=
                want->in_place;
            return;
        }
        g_hash_table_insert(shared, g_steal_pointer(&key), GUINT_TO_POINTER(watch->outputs->len));
    }
    Stamp stamp = site->changes ? transaction_stamp(txn, site->place.path) : site->place.stamp;
    watches_add(plan->ledger->watches, watch->outputs, want->output->path, &stamp, want->in_place);
}

void
plan_record_stamps(Plan *plan, const Transaction *txn)
{
    g_autoptr(GHashTable) shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter iter;

    g_hash_table_iter_init(&iter, plan->survey->involved);
    for (gpointer owner; g_hash_table_iter_next(&iter, &owner, NULL);)
        ledger_renew_watch(plan->ledger, owner, true);
    for (guint i = 0; i < plan->survey->wants->len; i++)
        watch_output(plan, plan->survey->wants->pdata[i], txn, shared);
}
