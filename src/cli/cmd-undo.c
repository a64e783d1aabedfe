#include "cli/print.h"
#include "cli/report.h"
#include "txn/undo.h"

static bool
is_file_step(const Step *step)
{
    return step->kind != STEP_MAKE_FOLDER && step->kind != STEP_REMOVE_FOLDER;
}

static guint
count_files(const Journal *run)
{
    guint count = 0;

    for (guint i = 0; i < run->steps->len; i++)
        count += is_file_step(journal_step(run, i));
    return count;
}

static bool
list_runs(Invocation *call, Guard *guard, GError **error)
{
    g_autoptr(GPtrArray) runs = undo_list(guard, error);
    g_autoptr(Table) table = table_new();

    if (runs == NULL)
        return false;
    Node *list = node_set(call->data, "runs", node_new_list());
    for (guint i = 0; i < runs->len; i++) {
        const Journal *run = runs->pdata[i];
        guint files = count_files(run);
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(run->mtime_ns / NS_PER_SECOND);
        g_autofree char *when = g_date_time_format(time, "%F %T");
        g_autofree char *iso = g_date_time_format_iso8601(time);
        g_autofree char *size = g_strdup_printf("%u file%s", files, plural(files));
        Node *entry = node_append(list, node_new_map());

        node_set_string(entry, "run", run->label);
        node_set_string(entry, "time", iso);
        node_set(entry, "files", node_new_int(files));
        table_add(table, STYLE_DIM, when, run->label, size, NULL);
    }
    if (runs->len == 0)
        print_line(call, "There is nothing to undo.");
    table_print(call, table, 0);
    return true;
}

static void
show_undone(Invocation *call, const Journal *run)
{
    bool dry_run = call->workspace->dry_run;
    guint files = count_files(run);

    node_set_string(call->data, "run", run->label);
    Node *removed = node_set(call->data, "removed", node_new_list());
    Node *restored = node_set(call->data, "restored", node_new_list());
    for (guint i = 0; i < run->steps->len; i++) {
        const Step *step = journal_step(run, i);
        bool goes = step->kind == STEP_CREATE;

        if (!is_file_step(step))
            continue;
        node_append(goes ? removed : restored, node_new_string(step->path));
        if (call->verbose || dry_run)
            print_line(call, "  %-8s %s", goes ? "remove" : "restore", step->path);
    }
    report_notes(call);
    print_line(call, "%s `%s` (%u file%s).", dry_run ? "Would undo" : "Undid", run->label, files,
               plural(files));
}

static bool
run(Invocation *call, GError **error)
{
    bool listing = option_given(call, "list");
    g_autoptr(Guard) guard = guard_acquire(call->workspace, !listing, error);

    if (guard == NULL)
        return false;
    if (listing)
        return list_runs(call, guard, error);
    /* Whoever presses undo after a crash means the crashed run, and not the one before it. */
    if (guard_rolled_back(guard))
        return true;
    g_autoptr(Journal) undone = undo_last(guard, option_given(call, "keep-edits"), error);
    if (undone != NULL)
        show_undone(call, undone);
    return undone != NULL;
}

static const Option options[] = {
    {"list", 0, OPTION_FLAG, NULL, "List the runs that can be undone, the newest first", NULL},
    {"keep-edits", 0, OPTION_FLAG, NULL, "Leave what was edited since, and undo the rest", NULL},
    {0},
};

const Command cmd_undo = {
    .name = "undo",
    .group = GROUP_USE,
    .summary = "Take back the last run",
    .description = "Puts every file back as it was before the last command that changed anything, "
                   "the manifest and the lock included. Repeat it to go back up to ten runs.\n\n"
                   "It refuses if one of those files was edited since, or if a file was added to a "
                   "folder that the run made.",
    .examples = "outfit undo\noutfit undo --dry-run\noutfit undo --list",
    .options = options,
    .run = run,
};
