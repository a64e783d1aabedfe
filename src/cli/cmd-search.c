#include "cli/print.h"
#include "publish/search.h"

static bool
run(Invocation *call, G_GNUC_UNUSED GError **error)
{
    g_autofree char *query = strings_join(call->arguments, " ");
    g_autoptr(Table) table = table_new();
    Shelves shelves = (option_given(call, "project") ? SHELF_PROJECT : 0) |
                      (option_given(call, "global") ? SHELF_GLOBAL : 0) |
                      (option_given(call, "registry") ? SHELF_REGISTRY : 0);

    node_set(call->data, "query", node_new_string(*query == '\0' ? NULL : query));
    const Node *results =
        node_set(call->data, "results",
                 search_packages(call->workspace, query, shelves ? shelves : SHELF_ALL));
    for (guint i = 0; i < node_length(results); i++) {
        const Node *result = node_at(results, i);
        const char *description = node_get_text(result, "description");
        g_autoptr(GPtrArray) versions = node_strings(node_get(result, "versions"));

        if (!option_given(call, "all"))
            g_ptr_array_set_size(versions, (gint)MIN(versions->len, 1));
        g_autofree char *listed = strings_join(versions, ", ");
        table_add(table, STYLE_BOLD, node_get_text(result, "name"), listed,
                  node_get_text(result, "source"), description, NULL);
    }
    table_print(call, table, 0);
    if (node_length(results) == 0)
        print_line(call, "No package on this machine matches.");
    return true;
}

static const Option options[] = {
    {"project", 0, OPTION_FLAG, NULL, "Look in .openpackage/packages", NULL},
    {"registry", 'r', OPTION_FLAG, NULL, "Look in ~/.openpackage/registry", NULL},
    {"all", 'a', OPTION_FLAG, NULL, "Show every version, not only the newest", NULL},
    {0},
};

const Command cmd_search = {
    .name = "search",
    .group = GROUP_SEE,
    .arguments = "[WORD...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Find packages on this machine",
    .description = "Lists the packages whose name, description or keywords hold all the words. It "
                   "looks among the project's packages, your own (-g) and the local registry, or "
                   "only where the options say.",
    .examples = "outfit search review\noutfit search --registry --all",
    .options = options,
    .run = run,
};
