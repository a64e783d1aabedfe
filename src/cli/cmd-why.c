#include "cli/claimed.h"
#include "cli/inspect.h"
#include "cli/print.h"

/* Shows one fact, and adds it to the claim's entry for --json. */
static void
add_fact(Table *table, Node *entry, const char *key, const char *label, const char *value)
{
    node_set_string(entry, key, value);
    if (value != NULL)
        table_add(table, STYLE_DIM, label, value, NULL);
}

static void
explain(Invocation *call, const Project *project, const Claim *claim, const char *state, Node *list)
{
    const char *owner = claim->from.owner;
    const LockEntry *locked = lock_find(project->lock, owner);
    g_autofree char *title = g_str_equal(owner, OUTFIT_ITSELF) ? g_strdup("outfit itself")
                                                               : project_title_of(project, owner);
    g_autofree char *place = claim_describe(claim);
    g_autoptr(Table) table = table_new();
    Node *entry = claim_to_json(list, claim);

    table_add(table, STYLE_DIM, "package", title, NULL);
    if (locked != NULL) {
        node_set_string(entry, "version", locked->version);
        node_set_string(entry, "revision", locked->revision);
        add_fact(table, entry, "origin", "from", locked->source);
    }
    add_fact(table, entry, "item", "item", claim->from.item);
    add_fact(table, entry, "source", "source file", claim->from.source);
    add_fact(table, entry, "conversion", "conversion", claim->from.conversion);
    add_fact(table, entry, "platforms", "for", claim->from.platforms);
    add_fact(table, entry, "state", "state", state);
    node_set(entry, "adopted", node_new_bool(claim->adopted));
    if (claim->adopted)
        table_add(table, STYLE_DIM, "adopted", "it was there first, and outlives uninstall", NULL);
    print_part(call, STYLE_BOLD, "%s\n", place);
    table_print(call, table, 2);
}

static bool
run(Invocation *call, GError **error)
{
    g_auto(Inspection) inspection = {0};

    if (!inspection_open(&inspection, call, error))
        return false;
    g_autoptr(GPtrArray) claims =
        claims_for_path(call, inspection.ledger, argument_at(call, 0), error);
    if (claims == NULL)
        return false;

    g_autoptr(GPtrArray) drifts = drift_of_claims(inspection.ledger, claims);
    Node *list = node_set(call->data, "claims", node_new_list());
    for (guint i = 0, next = 0; i < claims->len; i++) {
        const Drift *drift = next < drifts->len ? drifts->pdata[next] : NULL;
        bool has_drifted = drift != NULL && drift->claim == claims->pdata[i];
        const char *state = has_drifted ? drift_kind_name(drift->kind) : "in sync";

        if (i > 0)
            print_gap(call);
        explain(call, inspection.project, claims->pdata[i],
                inspection.project->has_opkg_index ? "not taken over from OpenPackage yet" : state,
                list);
        next += has_drifted;
    }
    return true;
}

const Command cmd_why = {
    .name = "why",
    .group = GROUP_SEE,
    .arguments = "PATH",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Name the package, source file and conversion behind a file",
    .description = "For a file that outfit shares with you, such as AGENTS.md or .mcp.json, it "
                   "explains each section or entry that it wrote; for a folder, each file in it.",
    .examples = "outfit why .cursor/rules/style.mdc\noutfit why .mcp.json",
    .run = run,
};
