#include "cli/summary.h"

#include "cli/print.h"
#include "cli/report.h"
#include "installer/packages/census.h"

#include <string.h>

/* Past these, the summary gives totals and -v the rest. */
#define PACKAGES_SHOWN 12
#define FILES_SHOWN 40

typedef enum {
    FATE_ADDED,
    FATE_UPDATED,
    FATE_REMOVED,
    FATE_UNCHANGED,
} Fate;

static const struct {
    const char *word;
    const char *sign;
    Style style;
} FATES[] = {
    [FATE_ADDED] = {"added", "+", STYLE_GOOD},
    [FATE_UPDATED] = {"updated", "~", STYLE_WARN},
    [FATE_REMOVED] = {"removed", "-", STYLE_BAD},
    [FATE_UNCHANGED] = {"unchanged", "=", STYLE_DIM},
};

struct Summary {
    const Roster *roster;
    const Plan *plan;
    bool empty;
    Node *packages; /* As --json prints them. */
    Table *table;
    GHashTable *unchanged; /* The set of their names. */
    guint changed;
    guint of_kind[KIND_COUNT];
    GPtrArray *platform_ids; /* Those of the packages that arrive or change. */
};

char *
describe_tokens(guint tokens)
{
    if (tokens == 0)
        return g_strdup("");
    if (tokens < 950)
        return g_strdup_printf("~%u tokens", (tokens + 9) / 10 * 10);
    return g_strdup_printf("~%u.%uk tokens", (tokens + 50) / 1000, (tokens + 50) % 1000 / 100);
}

static Node *
add_package(Summary *summary, const char *name, const LockEntry *entry, Fate fate)
{
    Node *node = node_append(summary->packages, node_new_map());

    node_set_string(node, "name", name);
    node_set_string(node, "change", FATES[fate].word);
    if (entry != NULL) {
        node_set_string(node, "version", entry->version);
        node_set_string(node, "revision", entry->revision);
    }
    summary->changed += fate != FATE_UNCHANGED;
    if (fate == FATE_UNCHANGED)
        g_hash_table_add(summary->unchanged, (gpointer)name);
    return node;
}

static char *
headline(Fate fate, const char *name, const LockEntry *before, const LockEntry *after)
{
    g_autofree char *from = before == NULL ? g_strdup("") : entry_release(before);
    g_autofree char *to = after == NULL ? g_strdup(from) : entry_release(after);
    bool moved = *from != '\0' && !g_str_equal(from, to);

    return g_strchomp(g_strdup_printf("%s %s %s%s%s", FATES[fate].sign, owner_title(name),
                                      moved ? from : "", moved ? " -> " : "", to));
}

static Fate
fate_of(const Summary *summary, const Member *member, GHashTable *touched)
{
    const Owner *before = ledger_find_owner(summary->roster->project->ledger, member->name);
    DigestHex recipe = member_recipe(member);

    if (before == NULL)
        return FATE_ADDED;
    bool same = g_strcmp0(before->recipe, recipe.text) == 0 &&
                g_strcmp0(before->platforms, member->platforms) == 0 &&
                !g_hash_table_contains(touched, member->name);
    return same ? FATE_UNCHANGED : FATE_UPDATED;
}

static void
add_member(Summary *summary, const Member *member, const Owner *owner, Fate fate)
{
    const Resolved *resolved = member->resolved;
    Node *node = add_package(summary, member->name, resolved->entry, fate);

    node_set(node, "platforms", node_new_strings(member->platform_ids));
    const Node *tokens = node_set(node, "tokens", owner_tokens(owner));
    if (fate == FATE_UNCHANGED)
        return;

    g_auto(Census) census = census_of_outputs(member->job.outputs);
    g_autofree char *title = headline(fate, member->name, resolved->before, resolved->entry);
    g_autofree char *contents = census_describe(&census);
    g_autofree char *cost = describe_tokens(tokens_at_most(tokens));
    g_autofree char *bill = g_strconcat(cost, *cost == '\0' ? "" : " always in context", NULL);

    node_set(node, "items", census_to_node(&census));
    if (resolved->before != NULL) {
        node_set_string(node, "previousVersion", resolved->before->version);
        node_set_string(node, "previousRevision", resolved->before->revision);
    }
    table_add(summary->table, FATES[fate].style, title, contents, bill, NULL);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        summary->of_kind[kind] += census.of_kind[kind];
    strings_add_missing(summary->platform_ids, member->platform_ids);
}

static void
add_departed(Summary *summary, const char *name)
{
    const Project *project = summary->roster->project;
    const LockEntry *entry = lock_find(project->lock, name);
    g_auto(Census) census = census_of_claims(ledger_claims(project->ledger, name));
    g_autofree char *title = headline(FATE_REMOVED, name, entry, NULL);
    g_autofree char *contents = census_describe(&census);

    add_package(summary, name, entry, FATE_REMOVED);
    table_add(summary->table, FATES[FATE_REMOVED].style, title, contents, NULL);
}

Summary *
summary_new(const Roster *roster, const Wish *wish, const Plan *plan)
{
    const GPtrArray *changes = plan_changes(plan);
    g_autoptr(GHashTable) touched = g_hash_table_new(g_str_hash, g_str_equal);
    Summary *summary = g_new0(Summary, 1);
    guint next_owner = 0;

    *summary = (Summary){roster,
                         plan,
                         plan_is_empty(plan),
                         node_new_list(),
                         table_new(),
                         .unchanged = g_hash_table_new(g_str_hash, g_str_equal),
                         .platform_ids = strings_new()};
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];

        if (change->owner != NULL)
            g_hash_table_add(touched, (gpointer)change->owner);
    }
    for (guint i = 0; i < roster->members->len; i++) {
        const Member *member = roster->members->pdata[i];

        if (member->stale)
            add_member(summary, member, wish->owners->pdata[next_owner++],
                       fate_of(summary, member, touched));
        else
            add_member(summary, member, ledger_find_owner(roster->project->ledger, member->name),
                       FATE_UNCHANGED);
    }
    for (guint i = 0; i < wish->departed->len; i++)
        add_departed(summary, wish->departed->pdata[i]);
    return summary;
}

void
summary_free(Summary *summary)
{
    if (summary == NULL)
        return;
    node_free(summary->packages);
    table_free(summary->table);
    g_hash_table_unref(summary->unchanged);
    g_ptr_array_unref(summary->platform_ids);
    g_free(summary);
}

void
report_changes(Invocation *call, const GPtrArray *changes)
{
    static const char *const actions[] = {[CHANGE_CREATE] = "create",
                                          [CHANGE_UPDATE] = "update",
                                          [CHANGE_MERGE] = "merge",
                                          [CHANGE_REMOVE] = "remove"};
    guint shown = call->verbose              ? changes->len
                  : call->workspace->dry_run ? MIN(changes->len, FILES_SHOWN)
                                             : 0;
    Node *files = node_set(call->data, "files", node_new_list());

    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];

        if (call->json) {
            Node *file = node_append(files, node_new_map());

            node_set_string(file, "action", actions[change->kind]);
            node_set_string(file, "path", change->path);
            node_set_string(file, "package", change->owner);
        }
        if (i < shown || change->kind == CHANGE_MERGE)
            print_line(call, "  %-6s %s", actions[change->kind], change->path);
    }
    if (shown > 0 && shown < changes->len)
        print_line(call, "  and %u more; -v shows all", changes->len - shown);
}

static void
print_targets(const Invocation *call, const Summary *summary)
{
    g_autoptr(GPtrArray) detected = strings_new();
    g_autoptr(GPtrArray) others = strings_new();

    for (guint i = 0; i < summary->platform_ids->len; i++) {
        const Platform *platform = platforms_find(summary->roster->project->platforms,
                                                  summary->platform_ids->pdata[i], NULL);

        if (platform->detected)
            g_ptr_array_add(detected, g_strdup_printf("%s (%s)", platform->name, platform->signal));
        else
            g_ptr_array_add(others, g_strdup(platform->name));
    }
    g_autofree char *found = strings_join(detected, ", ");
    g_autofree char *chosen = strings_join(others, ", ");
    if (detected->len > 0)
        print_line(call, "Detected %s", found);
    if (others->len > 0)
        print_line(call, "%s %s", detected->len > 0 ? "Also for" : "For", chosen);
}

static void
print_packages(const Invocation *call, const Summary *summary)
{
    Census total = {0};

    if (call->verbose || summary->changed <= PACKAGES_SHOWN) {
        table_print(call, summary->table, 0);
        return;
    }
    memcpy(total.of_kind, summary->of_kind, sizeof total.of_kind);
    g_autofree char *contents = census_describe(&total);
    print_part(call, STYLE_BOLD, "%u packages", summary->changed);
    print_line(call, "%s%s (-v lists them)", *contents == '\0' ? "" : ": ", contents);
}

static void
print_closing_line(const Invocation *call, const Summary *summary)
{
    static const char *const deeds[] = {
        [VERB_INSTALL] = "Installed", [VERB_UPDATE] = "Updated", [VERB_UNINSTALL] = "Uninstalled"};
    Verb verb = summary->roster->request->verb;
    guint tools = verb == VERB_UNINSTALL ? 0 : summary->platform_ids->len;
    guint files = plan_changes(summary->plan)->len;
    gint64 ms = (g_get_monotonic_time() - call->started + 999) / 1000;

    if (call->workspace->dry_run) {
        print_line(call, "Dry run: %u file%s would change.", files, plural(files));
        return;
    }
    print_part(call, STYLE_PLAIN, "%s", deeds[verb]);
    if (tools > 0)
        print_part(call, STYLE_PLAIN, " for %u tool%s", tools, plural(tools));
    print_line(call, " in %" G_GINT64_FORMAT " ms. To take it back: outfit undo%s", ms,
               option_given(call, "global") ? " -g" : "");
}

void
summary_print(Invocation *call, const Summary *summary)
{
    node_set(call->data, "changed", node_new_bool(!summary->empty));
    node_set(call->data, "dryRun", node_new_bool(call->workspace->dry_run));
    node_set(call->data, "packages", node_copy(summary->packages));
    if (summary->roster->request->verb != VERB_UNINSTALL)
        print_targets(call, summary);
    print_packages(call, summary);
    report_changes(call, plan_changes(summary->plan));
    /* Whether an unchanged package was rendered depends on the cache. What is said must not. */
    if (!call->verbose)
        notes_drop_about_tools(call->workspace->notes, summary->unchanged);
    report_notes(call);
    if (!summary->empty)
        print_closing_line(call, summary);
    else if (summary->roster->members->len > 0)
        print_line(call, "Everything is up to date.");
    else if (summary->roster->request->prepare == NULL)
        print_line(call, "There is nothing to install yet. Add a package: outfit install SOURCE");
}
