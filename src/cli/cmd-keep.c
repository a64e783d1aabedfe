#include "cli/claimed.h"
#include "cli/print.h"

/* What is behind the receipt is no edit, and in a file that does not parse none can be seen. */
static bool
select_edits(const GPtrArray *drifts, GPtrArray *edits, GError **error)
{
    for (guint i = 0; i < drifts->len; i++) {
        Drift *drift = drifts->pdata[i];

        if (drift->problem != NULL)
            return fail(error, E_INVALID, "%s", drift->problem);
        if (drift->kind == DRIFT_MODIFIED || drift->kind == DRIFT_MISSING)
            g_ptr_array_add(edits, drift);
    }
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    bool dry_run = call->workspace->dry_run;
    g_autoptr(Ledger) ledger = ledger_open(call->workspace, !dry_run, error);
    g_autoptr(GPtrArray) drifts = ledger == NULL ? NULL : drifts_for_arguments(call, ledger, error);
    g_autoptr(GPtrArray) edits = g_ptr_array_new();
    g_autofree char *paths = strings_join(call->arguments, " ");
    g_autofree char *label = g_strconcat("keep ", paths, NULL);

    if (drifts == NULL || !select_edits(drifts, edits, error))
        return false;
    if (edits->len > 0 && ledger_was_healed(ledger))
        return fail(error, E_CONFLICT,
                    RECEIPT_PATH " has git conflict markers\n"
                                 "Run `outfit install` first.");
    if (edits->len > 0 && !dry_run && !drift_keep(ledger, edits, label, error))
        return false;

    Node *kept = node_set(call->data, "kept", node_new_list());
    for (guint i = 0; i < edits->len; i++) {
        const Drift *drift = edits->pdata[i];
        g_autofree char *place = claim_describe(drift->claim);

        claim_to_json(kept, drift->claim);
        print_line(call, "%s your %s of %s", dry_run ? "Would keep" : "Keeping",
                   drift->kind == DRIFT_MISSING ? "deletion" : "edit", place);
    }
    if (edits->len == 0)
        print_line(call, "There is no new edit to keep in %s.", paths);
    return true;
}

const Command cmd_keep = {
    .name = "keep",
    .group = GROUP_USE,
    .arguments = "PATH...",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Record an edit of an installed file as intended",
    .description = "The edit then passes `outfit status --check`, and updates are still merged "
                   "into it. A further edit has to be kept again. If you deleted the file, it "
                   "stays deleted. A folder or a package's name stands for every edit in it.\n\n"
                   "`outfit install --force` drops kept edits like any others.",
    .examples = "outfit keep .cursor/rules/style.mdc\noutfit keep .claude/skills/review",
    .run = run,
};
