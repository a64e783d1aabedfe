#include "cli/watch.h"

#include "author/lint.h"
#include "author/vigil.h"
#include "cli/print.h"
#include "cli/report.h"

#include <glib-unix.h>
#include <signal.h>

#define SHORTEST_PAUSE_MS 100
#define PAUSE_PER_LOOK 100 /* So that looking takes at most a hundredth of a core. */

typedef struct {
    Invocation *call;
    Request request;
    Vigil *vigil;
    GMainLoop *loop;
    guint timer;
    bool due;            /* Something has changed. The run waits until the saving is over. */
    bool failed;         /* The last run did. */
    GPtrArray *accepted; /* What could not be read at the start, and so holds nothing back. */
} Watcher;

/* A half-typed file would be skipped, and its last good copies removed from the tools. */
static bool
review(Invocation *call, const Plan *plan, void *data, GError **error)
{
    Watcher *watcher = data;
    const GPtrArray *notes = notes_list(call->workspace->notes);
    bool is_first = watcher->vigil == NULL;

    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *problem = lint_unreadable(notes->pdata[i]);

        if (problem != NULL && is_first)
            strings_add_once(watcher->accepted, problem);
        else if (problem != NULL && !strings_contain(watcher->accepted, problem))
            return fail(error, E_PARSE, "%s", problem);
    }
    if (!is_first && !watcher->failed && plan_is_empty(plan)) {
        call->quiet = true;
        call->notes_shown = notes->len;
    }
    return true;
}

static void
forget_last_run(Invocation *call)
{
    notes_free(call->workspace->notes);
    call->workspace->notes = notes_new();
    call->notes_shown = 0;
    call->quiet = option_given(call, "quiet");
    call->started = g_get_monotonic_time();
}

static void
run_again(Watcher *watcher)
{
    Invocation *call = watcher->call;
    gint64 since = g_get_real_time();
    g_autoptr(GError) problem = NULL;

    forget_last_run(call);
    watcher->failed = !reconcile_reviewed(call, watcher->request, review, &problem);
    call->notes_shown = notes_list(call->workspace->notes)->len;
    report_outcome(call, problem);
    watcher->due = vigil_renew(watcher->vigil, since);
}

static gboolean
look(void *data)
{
    Watcher *watcher = data;
    gint64 started = g_get_monotonic_time();
    bool changed = vigil_look(watcher->vigil);
    gint64 pause_ms = (g_get_monotonic_time() - started) * PAUSE_PER_LOOK / 1000;

    if (watcher->due && !changed)
        run_again(watcher);
    watcher->due |= changed;
    watcher->timer = g_timeout_add(watcher->due ? SHORTEST_PAUSE_MS / 2
                                                : (guint)CLAMP(pause_ms, SHORTEST_PAUSE_MS, 2000),
                                   look, watcher);
    return G_SOURCE_REMOVE;
}

static gboolean
stop(void *loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static void
keep_watch(Watcher *watcher)
{
    guint interrupt = g_unix_signal_add(SIGINT, stop, watcher->loop);
    guint termination = g_unix_signal_add(SIGTERM, stop, watcher->loop);

    print_line(watcher->call, "Watching for changes. Ctrl-C stops.");
    (void)fflush(stdout);
    look(watcher);
    g_main_loop_run(watcher->loop);
    g_source_remove(watcher->timer);
    g_source_remove(interrupt);
    g_source_remove(termination);
}

bool
watch_and_reconcile(Invocation *call, Request request, GError **error)
{
    g_autoptr(GPtrArray) accepted = strings_new();
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    Watcher watcher = {.call = call, .loop = loop, .accepted = accepted};
    gint64 since = g_get_real_time();

    if (call->json || call->workspace->dry_run)
        return fail(error, E_USAGE, "--watch goes with neither --json nor --dry-run");
    call->repeats = true;
    request.data = &watcher;
    if (!reconcile_read_options(call, &request, error) ||
        !reconcile_reviewed(call, request, review, error))
        return false;

    /* The manifest holds the rest of the request by now. --force was for that one run. */
    g_autoptr(Vigil) vigil = vigil_new(call->workspace);
    watcher.request =
        (Request){.verb = VERB_INSTALL,
                  .exec = length_of(request.names) == 0 ? request.exec : EXEC_AS_RECORDED,
                  .frozen = request.frozen,
                  .data = &watcher};
    watcher.vigil = vigil;
    watcher.due = vigil_renew(vigil, since);
    keep_watch(&watcher);
    return true;
}
