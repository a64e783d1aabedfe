#include "cli/account-options.h"
#include "cli/print.h"
#include "publish/publish.h"

static bool
run(Invocation *call, GError **error)
{
    g_autoptr(Source) source = source_parse(argument_at(call, 0), error);

    if (source == NULL)
        return false;
    if (source->kind != SOURCE_REGISTRY || source->subpath != NULL)
        return fail(error, E_USAGE, "pull takes a package's name, with or without @RANGE");
    g_autoptr(GPtrArray) pulled =
        pull_package(call->workspace, source, option_values(call, "paths"),
                     option_given(call, "recursive"), error);
    if (pulled == NULL)
        return false;
    node_set(call->data, "packages", node_new_strings(pulled));
    for (guint i = 0; i < pulled->len; i++)
        print_line(call, "%s %s to the local registry.",
                   call->workspace->dry_run ? "Would pull" : "Pulled", (char *)pulled->pdata[i]);
    return true;
}

static const Option options[] = {
    {"recursive", 'r', OPTION_FLAG, NULL, "Pull its dependencies too", NULL},
    {"paths", 0, OPTION_LIST, "PATH", "Keep only these files, as a partial copy", NULL},
    PROFILE_OPTION,
    API_KEY_OPTION,
    {0},
};

const Command cmd_pull = {
    .name = "pull",
    .group = GROUP_AUTHOR,
    .arguments = "NAME[@RANGE]",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Copy a package from the remote registry to the local one",
    .description = "Keeps a copy in ~/.openpackage/registry, and installs nothing. A version that "
                   "is there already stays as it is.",
    .examples = "outfit pull @team/kit@^1.2\noutfit pull @team/kit --recursive",
    .options = options,
    .run = run,
};
