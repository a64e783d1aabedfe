#include "author/create.h"
#include "base/path.h"
#include "cli/authoring.h"
#include "package/address.h"
#include "package/layout.h"

typedef enum {
    PLACE_ROOT,
    PLACE_PROJECT,
    PLACE_GLOBAL,
    PLACE_LOCAL, /* The old name of the project's. */
} Placement;

static char *
choose_name(const Invocation *call, Placement scope, GError **error)
{
    const char *path = option_value(call, "path");

    if (call->arguments->len > 0 || (path == NULL && scope != PLACE_ROOT))
        return authoring_argument(call, 0, "What is the package called?", error);
    g_autofree char *folder =
        address_absolute(call->workspace, call->workspace->cwd, path != NULL ? path : ".");
    return package_name_from(path_name(folder));
}

static char *
choose_folder(const Invocation *call, Placement scope, const char *name)
{
    const Workspace *workspace = call->workspace;

    if (option_given(call, "path"))
        return address_absolute(workspace, workspace->cwd, option_value(call, "path"));
    if (scope == PLACE_ROOT)
        return g_strdup(workspace->cwd);
    return g_build_filename(scope == PLACE_GLOBAL ? workspace->home : workspace->root, OWN_FOLDER,
                            EMBEDDED_FOLDER, name, NULL);
}

static bool
author(Invocation *call, Studio *studio, Changeset *changes, GError **error)
{
    const char *typed = option_value(call, "scope");
    int scope = typed == NULL ? PLACE_GLOBAL
                              : choice_index(typed, "root|project|global|local", "--scope", error);
    g_autofree char *given = scope < 0 ? NULL : choose_name(call, (Placement)scope, error);

    if (given == NULL)
        return false;
    g_autofree char *name = g_ascii_strdown(given, -1);
    g_autofree char *folder = choose_folder(call, (Placement)scope, name);
    NewPackage wanted = {name, folder, option_value(call, "from"), option_given(call, "force")};
    const char *spec = option_given(call, "path") ? option_value(call, "path")
                       : scope == PLACE_ROOT      ? "."
                                                  : name;

    if (!create_package(changes, studio, &wanted, error))
        return false;
    notes_add(call->workspace->notes, NOTE_INFO, NULL, NULL,
              "To put a tool's file in it: outfit add PATH --to %s", spec);
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    return authoring_run(call, author, error);
}

static const Option OPTIONS[] = {
    {"scope", 0, OPTION_VALUE, "root|project|global",
     "Make it in the current folder, in .openpackage/packages/, or (the default) in "
     "~/.openpackage/packages/",
     NULL},
    {"path", 0, OPTION_VALUE, "DIR", "Make it in this folder", NULL},
    {"from", 0, OPTION_VALUE, "SOURCE", "Start from a copy of this package", NULL},
    {"force", 'f', OPTION_FLAG, NULL, "Replace the files that are in the way", NULL},
    {0},
};

const Command cmd_new = {
    .name = "new",
    .group = GROUP_AUTHOR,
    .arguments = "[NAME]",
    .most_arguments = 1,
    .summary = "Start a package",
    .description =
        "Writes an openpackage.yml. A package in a packages/ folder is then installed by "
        "its name, and any other by its path.",
    .examples = "outfit new house-style --scope project\n"
                "outfit new --path tools/house-style\n"
                "outfit new my-powers --from gh@obra/superpowers",
    .options = OPTIONS,
    .run = run,
};
