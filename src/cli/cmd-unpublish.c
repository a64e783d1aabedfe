#include "cli/print.h"
#include "publish/publish.h"
#include "publish/search.h"
#include "source/semver.h"

/* "name@version" for all in the local registry that `source` names, or with NULL for all. */
static GPtrArray *
find_versions(const Workspace *workspace, const Source *source)
{
    g_autoptr(Node) packages = search_packages(workspace, "", SHELF_REGISTRY);
    GPtrArray *found = strings_new();

    for (guint i = 0; i < node_length(packages); i++) {
        const char *name = node_get_text(node_at(packages, i), "name");
        const Node *versions = node_get(node_at(packages, i), "versions");

        if (source != NULL && !g_str_equal(name, source->location))
            continue;
        for (guint j = 0; j < node_length(versions); j++) {
            const char *version = node_text(node_at(versions, j));

            if (source == NULL || source->ref == NULL ||
                semver_satisfies(version, source->ref, true))
                g_ptr_array_add(found, g_strconcat(name, "@", version, NULL));
        }
    }
    return found;
}

/* Leaves in `found` what the user means to remove. */
static bool
choose_versions(const Invocation *call, GPtrArray *found, GError **error)
{
    const Console *console = &call->workspace->console;
    bool named = argument_at(call, 0) != NULL;
    bool takes_all = option_given(call, "all") || option_given(call, "force") || found->len == 1;

    if (named && takes_all && !option_given(call, "interactive"))
        return true;
    if (console->choose == NULL) {
        g_autofree char *list = strings_join(found, ", ");

        return fail(error, E_NEEDS_ANSWER,
                    "the local registry has %s\nName one, or name a package and add --all.", list);
    }
    g_autofree Choice *choices = g_new0(Choice, found->len);
    for (guint i = 0; i < found->len; i++)
        choices[i].value = found->pdata[i];
    if (!console->choose("Remove which versions?", choices, found->len, true, error))
        return false;
    for (guint i = found->len; i-- > 0;) {
        if (!choices[i].chosen)
            g_ptr_array_remove_index(found, i);
    }
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    const char *spec = argument_at(call, 0);
    g_autoptr(Source) source = spec == NULL ? NULL : source_parse(spec, error);

    if (spec != NULL && source == NULL)
        return false;
    if (source != NULL && (source->kind != SOURCE_REGISTRY || source->subpath != NULL))
        return fail(error, E_USAGE, "unpublish takes the name of a package in the local registry");
    g_autoptr(GPtrArray) found = find_versions(call->workspace, source);
    if (found->len == 0)
        return fail(error, E_NOT_FOUND, "the local registry has no %s", spec ? spec : "package");
    if (!choose_versions(call, found, error))
        return false;

    node_set(call->data, "removed", node_new_strings(found));
    for (guint i = 0; i < found->len; i++) {
        g_autoptr(Source) exact = source_parse(found->pdata[i], error);

        if (exact == NULL ||
            !unpublish_locally(call->workspace, exact->location, exact->ref, error))
            return false;
        print_line(call, "%s %s from the local registry.",
                   call->workspace->dry_run ? "Would remove" : "Removed", (char *)found->pdata[i]);
    }
    return true;
}

static const Option options[] = {
    {"all", 0, OPTION_FLAG, NULL, "Remove every version that matches", NULL},
    {"force", 'f', OPTION_FLAG, NULL, "The same as --all", NULL},
    {"interactive", 'i', OPTION_FLAG, NULL, "Choose the versions from a list", NULL},
    {"local", 0, OPTION_FLAG, NULL, "Use the local registry, as unpublish always does", NULL},
    {0},
};

const Command cmd_unpublish = {
    .name = "unpublish",
    .aliases = "delete del",
    .group = GROUP_AUTHOR,
    .arguments = "[NAME[@VERSION]]",
    .most_arguments = 1,
    .summary = "Remove a package from the local registry",
    .description = "Removes one version, or with --all every version, from "
                   "~/.openpackage/registry. What workspaces have installed stays.",
    .examples = "outfit unpublish kit@1.0.0\noutfit unpublish kit --all",
    .options = options,
    .run = run,
};
