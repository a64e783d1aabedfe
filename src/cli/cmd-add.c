#include "author/intake.h"
#include "author/manifests.h"
#include "cli/authoring.h"
#include "installer/opkg/takeover.h"

static bool
author(Invocation *call, Studio *studio, Changeset *changes, GError **error)
{
    bool names_package = call->arguments->len == 2;
    const char *to = names_package ? argument_at(call, 0) : option_value(call, "to");

    if (names_package && option_given(call, "to"))
        return fail(error, E_USAGE, "with --to, give one source or path");
    g_autofree char *spec =
        authoring_argument(call, names_package, "Add which source or path?", error);
    Intake intake = {
        .package = spec == NULL ? NULL : studio_find(studio, to, error),
        .platform = option_value(call, "platform"),
        .variants = option_given(call, "platform-specific"),
        .force = option_given(call, "force"),
    };

    if (intake.package == NULL)
        return false;
    if (!option_given(call, "copy") && !intake_wants(call->workspace, spec))
        return manifests_add_dependency(changes, studio, intake.package, spec,
                                        option_values(call, "plugins"), option_given(call, "dev"),
                                        error);
    if (option_given(call, "dev"))
        return fail(error, E_USAGE, "--dev is for a dependency, and %s is files to copy", spec);
    return intake_add(changes, studio, &intake, spec, error);
}

static bool
run(Invocation *call, GError **error)
{
    return takeover_check_done(call->workspace, error) && authoring_run(call, author, error);
}

static const Option OPTIONS[] = {
    {"to", 0, OPTION_VALUE, "PACKAGE", "Add to this package, and not to the workspace", NULL},
    {"dev", 0, OPTION_FLAG, NULL, "Record the source under dev-dependencies", NULL},
    {"plugins", 0, OPTION_LIST, "NAME", "Record these plugins of a marketplace", "plugin"},
    {"copy", 0, OPTION_FLAG, NULL, "Copy a folder's files even if it is a package", NULL},
    {"platform", 0, OPTION_VALUE, "PLATFORM", "Take the files as this tool's", NULL},
    {"platform-specific", 0, OPTION_FLAG, NULL, "Keep them for that tool alone", NULL},
    {"force", 'f', OPTION_FLAG, NULL, "Replace what the package has under the same name", NULL},
    OPTION_APPLY,
    {0},
};

const Command cmd_add = {
    .name = "add",
    .group = GROUP_AUTHOR,
    .arguments = "[PACKAGE] [SOURCE|PATH]",
    .most_arguments = 2,
    .summary = "Add a dependency, or a tool's files, to a package",
    .description =
        "A source, or a folder with a manifest, is recorded as a dependency. Any other file or "
        "folder is copied, converted from its tool's form to the universal one; an id such as "
        "agents/reviewer is looked for in the tools' folders. Without a package, both go to the "
        "workspace's own .openpackage/. If the package is installed, the other tools get the item "
        "at once.",
    .examples = "outfit add .cursor/rules/style.mdc\n"
                "outfit add agents/reviewer --to house-style\n"
                "outfit add gh@obra/superpowers --dev",
    .options = OPTIONS,
    .run = run,
};
