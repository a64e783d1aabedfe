#include "txn/undo.h"

#include "txn/guard.h"
#include "txn/os.h"
#include "txn/rollback.h"

#define EDITS_SHOWN 10

GPtrArray *
undo_list(Guard *guard, GError **error)
{
    g_autoptr(GPtrArray) runs = store_list(&guard->store, RUN_PREFIX);
    g_autoptr(GPtrArray) journals = g_ptr_array_new_with_free_func((GDestroyNotify)journal_free);

    for (guint i = runs->len; i-- > 0;) {
        Journal *journal = store_load_run(&guard->store, runs->pdata[i], error);

        if (journal == NULL)
            return NULL;
        g_ptr_array_add(journals, journal);
    }
    return g_steal_pointer(&journals);
}

static bool
check_no_edits(const Rollback *rollback, GError **error)
{
    g_autoptr(GPtrArray) edits = rollback_find_edits(rollback);

    if (edits->len == 0)
        return true;
    fail(error, E_CONFLICT, "cannot undo `%s`: %u file%s changed since",
         rollback_journal(rollback)->label, edits->len, plural(edits->len));
    for (guint i = 0; i < MIN(edits->len, EDITS_SHOWN); i++)
        error_advise(error, "  %s", (char *)edits->pdata[i]);
    if (edits->len > EDITS_SHOWN)
        error_advise(error, "  and %u more", edits->len - EDITS_SHOWN);
    return error_advise(error, "To leave them as they are and undo the rest, add --keep-edits.");
}

Journal *
undo_last(Guard *guard, bool keep_edits, GError **error)
{
    g_autoptr(GPtrArray) runs = store_list(&guard->store, RUN_PREFIX);
    g_auto(Interrupts) interrupts = {0};

    if (runs->len == 0) {
        fail(error, E_NOT_FOUND, "there is nothing to undo");
        return NULL;
    }
    g_autofree char *name = g_strconcat(RUN_PREFIX, runs->pdata[runs->len - 1], NULL);
    g_autoptr(Rollback) rollback = rollback_prepare(&guard->store, name, error);
    if (rollback == NULL || (!keep_edits && !check_no_edits(rollback, error)))
        return NULL;
    interrupts_hold(&interrupts);
    if (guard->exclusive && !rollback_apply(rollback, error))
        return NULL;
    return rollback_take_journal(rollback);
}
