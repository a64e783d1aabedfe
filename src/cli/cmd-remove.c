#include "author/items.h"
#include "cli/authoring.h"

static GPtrArray *
pick(const Invocation *call, Studio *studio, const Changeset *changes, GError **error)
{
    const Console *console = &call->workspace->console;
    Editable *package = studio_find(studio, option_value(call, "from"), error);
    g_autoptr(GPtrArray) names =
        package == NULL ? NULL : items_list(changes, studio, package, error);

    if (names == NULL)
        return NULL;
    if (console->choose == NULL || names->len == 0) {
        fail(error, E_USAGE, "name what to remove: an item, a path or a dependency");
        return NULL;
    }
    g_autofree Choice *choices = g_new0(Choice, names->len);
    for (guint i = 0; i < names->len; i++)
        choices[i].value = names->pdata[i];
    if (!console->choose("Remove which?", choices, names->len, true, error))
        return NULL;
    GPtrArray *chosen = strings_new();
    for (guint i = 0; i < names->len; i++) {
        if (choices[i].chosen)
            g_ptr_array_add(chosen, g_strdup(choices[i].value));
    }
    return chosen;
}

/* Only on a terminal: a script means what it says, and `undo` is there for both. */
static bool
confirm(const Invocation *call, const Changeset *changes, GError **error)
{
    const Workspace *workspace = call->workspace;
    bool agreed = true;

    if (option_given(call, "force") || workspace->dry_run || workspace->console.confirm == NULL)
        return true;
    const Deed *deed = changes->deeds->pdata[0];
    g_autofree char *question = g_strdup_printf("Remove %s from %s?", deed->subject, deed->place);
    return workspace_confirm(workspace, question, "", &agreed, error) &&
           (agreed || fail(error, E_CANCELLED, "cancelled; nothing was changed"));
}

static bool
author(Invocation *call, Studio *studio, Changeset *changes, GError **error)
{
    bool names_package = call->arguments->len == 2;
    ItemQuery query = {.spec = argument_at(call, names_package),
                       .package =
                           names_package ? argument_at(call, 0) : option_value(call, "from")};

    if (names_package && option_given(call, "from"))
        return fail(error, E_USAGE, "with --from, name one thing to remove");
    if (query.spec != NULL)
        return items_remove(changes, studio, &query, error) && confirm(call, changes, error);

    g_autoptr(GPtrArray) chosen = pick(call, studio, changes, error);
    for (guint i = 0; i < length_of(chosen); i++) {
        query.spec = chosen->pdata[i];
        if (!items_remove(changes, studio, &query, error))
            return false;
    }
    return chosen != NULL;
}

static bool
run(Invocation *call, GError **error)
{
    return authoring_run(call, author, error);
}

static const Option OPTIONS[] = {
    {"from", 0, OPTION_VALUE, "PACKAGE", "Remove it from this package", NULL},
    {"force", 'f', OPTION_FLAG, NULL, "Do not ask first", NULL},
    OPTION_APPLY,
    {0},
};

const Command cmd_remove = {
    .name = "remove",
    .aliases = "rm",
    .group = GROUP_AUTHOR,
    .arguments = "[PACKAGE] [ITEM|PATH]",
    .most_arguments = 2,
    .summary = "Delete an item, a file or a dependency from a package",
    .description =
        "Deletes it from its source, and its copies from the tools. An item is named by its id, "
        "its "
        "name, its path, or the path of a tool's copy. To do without an item and leave its package "
        "as it is, use `outfit uninstall`.",
    .examples = "outfit remove rules/style\noutfit remove mcp/docs --from house-style",
    .options = OPTIONS,
    .run = run,
};
