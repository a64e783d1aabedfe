#include "cli/claimed.h"
#include "cli/inspect.h"
#include "cli/print.h"
#include "installer/packages/compose.h"
#include "plan/diff.h"

/* Packages are opened only if a merge base is missing, as on a fresh clone. */
typedef struct {
    Project *project;
    Request request;
    Roster *roster;
    Wish *wish;
    bool composed;
} Renderer;

static void
renderer_clear(Renderer *renderer)
{
    wish_free(renderer->wish);
    roster_free(renderer->roster);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Renderer, renderer_clear)

static GPtrArray *
render_installed(const char *owner, void *data)
{
    Renderer *renderer = data;

    if (renderer->wish == NULL) {
        renderer->wish = wish_new();
        renderer->roster = roster_draw_up(renderer->project, &renderer->request, NULL);
        renderer->composed =
            renderer->roster != NULL && compose_wish(renderer->roster, renderer->wish, NULL);
    }
    if (!renderer->composed)
        return NULL;

    GPtrArray *locked = renderer->wish->render_base(owner, renderer->wish->data);
    return locked != NULL ? locked : g_ptr_array_ref(renderer->wish->outputs);
}

static bool
run(Invocation *call, GError **error)
{
    g_auto(Inspection) inspection = {0};

    if (!inspection_open(&inspection, call, error))
        return false;
    g_autoptr(GPtrArray) drifts = drifts_for_arguments(call, inspection.ledger, error);
    g_auto(Renderer) renderer = {inspection.project, .request = {.verb = VERB_CHECK}};
    Wish bases = {.render_base = render_installed, .data = &renderer};
    g_autofree char *diff = drifts == NULL ? NULL
                                           : drift_diff(inspection.ledger, drifts, &bases,
                                                        call->workspace->notes, error);
    if (diff == NULL)
        return false;

    Node *edits = node_set(call->data, "edits", node_new_list());
    for (guint i = 0; i < drifts->len; i++) {
        const Drift *drift = drifts->pdata[i];

        node_set_string(claim_to_json(edits, drift->claim), "state", drift_kind_name(drift->kind));
    }
    g_autofree char *valid = g_utf8_make_valid(diff, -1);
    node_set_string(call->data, "diff", valid);
    print_diff(call, diff);
    if (drifts->len == 0)
        print_line(call, "No local edits.");
    return true;
}

const Command cmd_diff = {
    .name = "diff",
    .group = GROUP_SEE,
    .arguments = "[PATH...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Show your edits to installed files",
    .description = "Compares what outfit wrote with what is there now: files, marked sections and "
                   "config entries, kept edits included. Name files, folders or packages to see "
                   "only those. To see what an update would change, use `outfit update --diff`.",
    .examples = "outfit diff\noutfit diff .claude/skills\noutfit diff superpowers",
    .run = run,
};
