#include "plan/clash.h"
#include "plan/planner.h"

#include <string.h>

#define CONFLICTS_NAMED 20

static Plan *
plan_new(Ledger *ledger, const Wish *wish)
{
    Plan *plan = g_new0(Plan, 1);

    plan->ledger = ledger;
    plan->wish = wish;
    plan->ancestors = ancestors_new(ledger, wish);
    plan->notes = notes_new();
    plan->conflicts = strings_new();
    plan->new_bases = g_ptr_array_new();
    plan->footprints = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    plan->strings = g_string_chunk_new(1024);
    plan->own_outputs = outputs_new();
    plan->empty_folders = g_hash_table_new(g_str_hash, g_str_equal);
    plan->spent_folders = g_hash_table_new(g_str_hash, g_str_equal);
    plan->claimed =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    plan->changes = g_ptr_array_new();
    return plan;
}

void
plan_free(Plan *plan)
{
    if (plan == NULL)
        return;
    g_ptr_array_unref(plan->changes);
    g_hash_table_unref(plan->claimed);
    g_hash_table_unref(plan->spent_folders);
    g_hash_table_unref(plan->empty_folders);
    g_hash_table_unref(plan->footprints);
    g_ptr_array_unref(plan->new_bases);
    g_ptr_array_unref(plan->conflicts);
    notes_free(plan->notes);
    ancestors_free(plan->ancestors);
    survey_free(plan->survey);
    g_ptr_array_unref(plan->own_outputs);
    g_string_chunk_free(plan->strings);
    g_free(plan);
}

static bool
may_overwrite(const Plan *plan, const Clash *clash, bool *overwrite, GError **error)
{
    *overwrite = clash->holder == NULL && plan->wish->clashes == CLASH_OVERWRITE;
    if (clash->holder != NULL || plan->wish->clashes != CLASH_ASK)
        return true;

    g_autofree char *question =
        g_strdup_printf("Replace your %s with that of %s?", clash->path, clash->owner);
    return workspace_confirm(plan->ledger->workspace, question,
                             "Decide with --conflicts namespace, overwrite or skip.", overwrite,
                             error);
}

static bool
settle_blockage(Plan *plan, const Blockage *blockage, GError **error)
{
    const Clash *clash = &blockage->clash;
    bool overwrite;

    if (!may_overwrite(plan, clash, &overwrite, error))
        return false;
    if (!overwrite) {
        g_autofree char *text = clash->holder == NULL
                                    ? g_strdup(SKIPPED_FOR_USER)
                                    : g_strdup_printf(SKIPPED_FOR_OWNER, clash->holder);

        plan_note(plan, NOTE_WARNING, &(Claim){.path = clash->path, .from.owner = clash->owner},
                  text);
    }
    for (guint i = 0; i < blockage->wants->len && overwrite; i++) {
        Want *want = blockage->wants->pdata[i];

        want->refused = false;
        want->slot->overwrite = true;
    }
    return true;
}

static bool
settle_clashes(Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) blockages = survey_find_blockages(plan->survey, error);

    for (guint i = 0; i < length_of(blockages); i++) {
        if (!settle_blockage(plan, blockages->pdata[i], error))
            return false;
    }
    return blockages != NULL;
}

static bool
for_each_site(Plan *plan, bool (*step)(Plan *, Site *, GError **), GError **error)
{
    for (guint i = 0; i < plan->survey->sites->len; i++) {
        if (!step(plan, plan->survey->sites->pdata[i], error))
            return false;
    }
    return true;
}

static bool
check_conflicts(const Plan *plan, GError **error)
{
    GPtrArray *conflicts = plan->conflicts;

    if (conflicts->len == 0)
        return true;
    strings_sort(conflicts);
    fail(error, E_CONFLICT, "%s: your edit conflicts with the package's change",
         (const char *)conflicts->pdata[0]);
    for (guint i = 1; i < MIN(conflicts->len, CONFLICTS_NAMED); i++)
        error_advise(error, "So does that of %s", (const char *)conflicts->pdata[i]);
    if (conflicts->len > CONFLICTS_NAMED)
        error_advise(error, "So do %u more.", conflicts->len - CONFLICTS_NAMED);
    return error_advise(error, "Decide with --conflicts workspace (your side), source (the "
                               "package's) or markers (both).");
}

static int
compare_changes(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Change *const *)a)->path, (*(Change *const *)b)->path);
}

static void
list_changes(Plan *plan)
{
    for (guint i = 0; i < plan->survey->sites->len; i++) {
        Site *site = plan->survey->sites->pdata[i];

        if (site->changes)
            g_ptr_array_add(plan->changes, &site->change);
    }
    g_ptr_array_sort(plan->changes, compare_changes);
}

static bool
receipt_changes(const Plan *plan, GBytes *text)
{
    return ledger_was_healed(plan->ledger) ||
           !g_bytes_equal(text, receipt_text(plan->ledger->receipt));
}

/* The receipt as it holds for this machine: owners that the plan passes over stay as applied. */
static GBytes *
write_applied(Plan *plan, GBytes *receipt)
{
    const Receipt *applied = plan->ledger->applied;

    return applied == NULL ? g_bytes_ref(receipt) : plan_write_receipt(plan, applied, NULL);
}

static void
save_bases(Plan *plan)
{
    Bases *bases = ancestors_bases(plan->ancestors);

    for (guint i = 0; i < plan->new_bases->len; i++) {
        const Want *want = plan->new_bases->pdata[i];
        g_autoptr(GBytes) text = want->content == NULL ? NULL : content_read(want->content, NULL);

        if (text != NULL)
            bases_add(bases, &want->claim.digest, text);
    }
    if (bases_are_due_for_pruning(bases)) {
        const GPtrArray *claims = ledger_claims(plan->ledger, NULL);
        g_autoptr(GHashTable) claimed = digest_table_new();

        for (guint i = 0; i < claims->len; i++)
            digest_table_set(claimed, &((const Claim *)claims->pdata[i])->digest, NULL);
        bases_prune(bases, claimed);
    }
    bases_save(bases);
}

/* With no file to write, every digest is known, and so is the receipt. */
static bool
settle_if_empty(Plan *plan, GError **error)
{
    Ledger *ledger = plan->ledger;

    if (plan->changes->len > 0 || g_hash_table_size(plan->empty_folders) > 0)
        return true;
    g_autoptr(GBytes) receipt = plan_write_receipt(plan, ledger->receipt, error);
    if (receipt == NULL)
        return false;
    plan->is_empty = !receipt_changes(plan, receipt);
    if (!plan->is_empty)
        return true;
    if (ledger->applied != NULL) {
        g_autoptr(GBytes) applied = write_applied(plan, receipt);

        guard_save_cache(ledger->guard, APPLIED_CACHE, applied);
    }
    plan_record_stamps(plan, NULL);
    if (ledger->is_writer)
        save_bases(plan);
    return true;
}

Plan *
plan_make(Ledger *ledger, Wish *wish, GError **error)
{
    g_autoptr(Plan) plan = plan_new(ledger, wish);

    plan->survey = survey_resume(ledger, wish, error);
    if (plan->survey == NULL)
        return NULL;
    plan->is_empty = plan->survey->sites->len == 0 && !ledger_was_healed(ledger) &&
                     g_hash_table_size(plan->survey->involved) == 0;
    if (plan->is_empty)
        return g_steal_pointer(&plan);

    plan_load_footprints(plan);
    if (!survey_read_files(plan->survey, false, error) || !settle_clashes(plan, error) ||
        !plan_find_moves(plan, error) || !for_each_site(plan, plan_whole, error) ||
        !plan_ignore_block(plan, error) || !for_each_site(plan, plan_parts, error) ||
        !check_conflicts(plan, error) || !plan_folders(plan, error))
        return NULL;
    notes_take(ledger->workspace->notes, plan->notes, NULL);
    list_changes(plan);
    plan_gather_claims(plan);
    return settle_if_empty(plan, error) ? g_steal_pointer(&plan) : NULL;
}

const GPtrArray *
plan_changes(const Plan *plan)
{
    return plan->changes;
}

bool
plan_is_empty(const Plan *plan)
{
    return plan->is_empty;
}

static void
queue_changes(const Plan *plan, Transaction *txn)
{
    GHashTableIter iter;

    for (guint i = 0; i < plan->changes->len; i++) {
        const Change *change = plan->changes->pdata[i];
        const Site *site = survey_find(plan->survey, change->path);

        if (change->content == NULL)
            transaction_remove(txn, change->path, &site->place.stamp);
        else
            transaction_put(txn, change->path, change->content, site->flags, &site->place.stamp);
    }
    g_hash_table_iter_init(&iter, plan->empty_folders);
    for (gpointer path; g_hash_table_iter_next(&iter, &path, NULL);)
        transaction_make_folder(txn, path);
    g_hash_table_iter_init(&iter, plan->spent_folders);
    for (gpointer path; g_hash_table_iter_next(&iter, &path, NULL);)
        transaction_remove_folder(txn, path);
    for (guint i = 0; i < plan->wish->emptied->len; i++) {
        if (!g_hash_table_contains(plan->spent_folders, plan->wish->emptied->pdata[i]))
            transaction_remove_folder(txn, plan->wish->emptied->pdata[i]);
    }
}

typedef struct {
    Bases *bases;
    GHashTable *users_own; /* Digests of staged files that are no output, and so no merge base. */
} Watcher;

static void
watch_staging(const Digest *digest, GBytes *bytes, void *data)
{
    const Watcher *watcher = data;
    Digest text_digest = digest_of_text(bytes, digest);

    if (!g_hash_table_contains(watcher->users_own, digest))
        bases_add(watcher->bases, &text_digest, bytes);
}

static bool
stage_changes(const Plan *plan, Transaction *txn, GError **error)
{
    g_autoptr(GHashTable) users_own = digest_table_new();

    for (guint i = 0; i < plan->changes->len; i++) {
        const Change *change = plan->changes->pdata[i];
        const Slot *slot = survey_find(plan->survey, change->path)->file;
        const Want *want = slot == NULL ? NULL : slot_winner(slot);
        Digest digest;

        if (change->content == NULL || (want != NULL && want->content == change->content))
            continue;
        if (!content_digest(change->content, &digest, error))
            return false;
        digest_table_set(users_own, &digest, NULL);
    }
    queue_changes(plan, txn);
    return transaction_stage(txn, watch_staging,
                             &(Watcher){ancestors_bases(plan->ancestors), users_own}, error);
}

bool
plan_commit(Plan *plan, const char *label, GError **error)
{
    Ledger *ledger = plan->ledger;

    if (plan->is_empty)
        return true;
    g_autoptr(Transaction) txn = transaction_begin(ledger->guard, label);
    if (!stage_changes(plan, txn, error) ||
        (plan->wish->vet != NULL && !plan->wish->vet(plan->wish->data, error)))
        return false;

    g_autoptr(GBytes) receipt = plan_write_receipt(plan, ledger->receipt, error);
    if (receipt == NULL)
        return false;
    g_autoptr(GBytes) applied = write_applied(plan, receipt);
    if (receipt_changes(plan, receipt))
        ledger_queue_receipt(ledger, txn, receipt);
    transaction_put_cache(txn, APPLIED_CACHE, applied);
    if (!transaction_commit(txn, error))
        return false;

    ledger_advance(ledger, receipt, applied);
    plan_record_stamps(plan, txn);
    save_bases(plan);
    return true;
}
