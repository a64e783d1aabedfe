#include "cli/inspect.h"
#include "cli/print.h"
#include "cli/summary.h"
#include "installer/packages/census.h"
#include "installer/packages/health.h"
#include "installer/packages/targeting.h"

#include <string.h>

typedef struct {
    Invocation *call;
    const Project *project;
    const Health *health;    /* NULL without --status. */
    GPtrArray *platform_ids; /* Empty: all. */
    bool in_detail;
    Table *table;
} Listing;

static bool
serves_any(const char *platforms, const GPtrArray *ids)
{
    if (ids->len == 0 || platforms == NULL)
        return true;
    for (guint i = 0; i < ids->len; i++) {
        if (comma_list_contains(platforms, ids->pdata[i]))
            return true;
    }
    return false;
}

static GPtrArray *
claims_of(const Listing *listing, const Owner *owner)
{
    const GPtrArray *all = ledger_claims(listing->project->ledger, owner->name);
    GPtrArray *claims = g_ptr_array_sized_new(length_of(all));

    for (guint i = 0; i < length_of(all); i++) {
        if (serves_any(((const Claim *)all->pdata[i])->from.platforms, listing->platform_ids))
            g_ptr_array_add(claims, all->pdata[i]);
    }
    return claims;
}

static GPtrArray *
paths_of(const GPtrArray *claims)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < claims->len; i++)
        g_hash_table_add(paths, (gpointer)((const Claim *)claims->pdata[i])->path);
    return sorted_keys(paths);
}

static char *
describe_bill(const Node *tokens, const GPtrArray *ids)
{
    g_autoptr(GPtrArray) parts = strings_new();

    for (guint i = 0; i < node_length(tokens); i++) {
        const char *id = node_at(tokens, i)->key;
        g_autofree char *cost = describe_tokens((guint)node_get_int(tokens, id, 0));

        if (ids->len == 0 || strings_contain(ids, id))
            g_ptr_array_add(parts, g_strdup_printf("%s %.*s", id, (int)strcspn(cost, " "), cost));
    }
    return strings_join(parts, ", ");
}

static void
print_names(const Invocation *call, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++)
        print_line(call, "    %s", (const char *)names->pdata[i]);
}

static void
describe_in_json(const Listing *listing, const Owner *owner, const Census *census, Node *node)
{
    const LockEntry *entry = lock_find(listing->project->lock, owner->name);
    g_autoptr(GPtrArray) ids = strings_new();
    g_autoptr(GPtrArray) items = sorted_keys(census->items);

    node_set_string(node, "name", owner->name);
    if (entry != NULL) {
        node_set_string(node, "version", entry->version);
        node_set_string(node, "source", entry->source);
        node_set_string(node, "revision", entry->revision);
    }
    targeting_add_served(listing->project, owner->name, ids);
    node_set(node, "platforms", node_new_strings(ids));
    node_set(node, "counts", census_to_node(census));
    node_set(node, "items", node_new_strings(items));
    node_set(node, "tokens", owner_tokens(owner));
}

static void
list_owner(const Listing *listing, const Owner *owner, Node *node)
{
    const Invocation *call = listing->call;
    g_autoptr(GPtrArray) claims = claims_of(listing, owner);
    g_auto(Census) census = census_of_claims(claims);
    g_autoptr(Node) tokens = owner_tokens(owner);
    g_autofree char *title = project_title_of(listing->project, owner->name);
    g_autofree char *contents = census_describe(&census);
    g_autofree char *bill = describe_bill(tokens, listing->platform_ids);
    const char *state =
        listing->health == NULL ? NULL : state_name(health_state(listing->health, owner->name));

    if (call->json)
        describe_in_json(listing, owner, &census, node);
    node_set_string(node, "status", state);
    if (!listing->in_detail) {
        table_add(listing->table, STYLE_BOLD, title, state == NULL ? "" : state, contents, bill,
                  NULL);
        return;
    }
    bool files = option_given(call, "files");
    g_autoptr(GPtrArray) names = files ? paths_of(claims) : sorted_keys(census.items);
    if (files)
        node_set(node, "files", node_new_strings(names));
    print_part(call, STYLE_BOLD, "%s", title);
    print_line(call, "  %s%s%s", contents, state == NULL ? "" : "; ", state == NULL ? "" : state);
    if (*bill != '\0')
        print_line(call, "  Tokens always in context: %s", bill);
    print_names(call, names);
}

static bool
list_owners(const Listing *listing, GError **error)
{
    const Invocation *call = listing->call;
    const GPtrArray *owners = ledger_owners(listing->project->ledger);
    const char *wanted = argument_at(call, 0);
    Node *list = node_set(call->data, "packages", node_new_list());
    bool any_tokens = false;

    for (guint i = 0; i < owners->len; i++) {
        const Owner *owner = owners->pdata[i];

        if (!owner_is_listed(owner) || !serves_any(owner->platforms, listing->platform_ids) ||
            (wanted != NULL && g_ascii_strcasecmp(wanted, owner->name) != 0))
            continue;
        list_owner(listing, owner, node_append(list, node_new_map()));
        any_tokens |= owner->tokens != NULL;
    }
    if (node_length(list) == 0 && wanted != NULL)
        return fail_not_installed(listing->project, wanted, error);
    if (node_length(list) == 0)
        print_line(call, "No package is installed. Add one: outfit install SOURCE");
    table_print(call, listing->table, 0);
    if (any_tokens)
        print_part(call, STYLE_DIM,
                   "Figures are tokens kept in every conversation: always-on text, names and "
                   "descriptions, at 4 bytes a token.\n");
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    g_auto(Inspection) inspection = {0};

    if (!inspection_open(&inspection, call, error))
        return false;
    g_autoptr(GPtrArray) ids =
        targeting_named(inspection.project, option_values(call, "platforms"), error);
    if (ids == NULL)
        return false;
    g_autoptr(Health) health =
        option_given(call, "status") ? health_check(inspection.project) : NULL;
    g_autoptr(Table) table = table_new();
    bool in_detail =
        call->arguments->len > 0 || option_given(call, "files") || option_given(call, "flat");
    return list_owners(&(Listing){call, inspection.project, health, ids, in_detail, table}, error);
}

static const Option OPTIONS[] = {
    {"files", 'f', OPTION_FLAG, NULL, "List the files of each package", NULL},
    {"flat", 0, OPTION_FLAG, NULL, "List the items of each package", "items"},
    {"status", 's', OPTION_FLAG, NULL, "Say whether each package is in sync", NULL},
    {"platforms", 'p', OPTION_LIST, "PLATFORM", "Only what these tools load", "platform"},
    {"project", 0, OPTION_FLAG, NULL, "Only this workspace, which is the default", NULL},
    {0},
};

const Command cmd_list = {
    .name = "list",
    .aliases = "ls",
    .group = GROUP_SEE,
    .arguments = "[PACKAGE]",
    .most_arguments = 1,
    .summary = "List what is installed, and what it costs in context",
    .description = "Lists the installed packages with their items, and about how many tokens each "
                   "keeps in every conversation of each tool. With a PACKAGE, lists its items.",
    .examples = "outfit list\n"
                "outfit list superpowers --files",
    .options = OPTIONS,
    .run = run,
};
