#include "author/lint.h"
#include "base/path.h"
#include "cli/print.h"
#include "package/address.h"

/* Prints each Finding*, and fails if one is an error or, with --strict, if there is any. */
static bool
report_findings(Invocation *call, const GPtrArray *findings, GError **error)
{
    Node *entries = node_set(call->data, "findings", node_new_list());
    guint problems = 0;

    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        const char *severity = finding->is_error ? "error" : "warning";
        g_autofree char *place = finding_place(finding);
        Node *entry = node_append(entries, node_new_map());

        node_set_string(entry, "severity", severity);
        node_set_string(entry, "file", finding->file);
        node_set(entry, "line", finding->line == 0 ? node_new_null() : node_new_int(finding->line));
        node_set_string(entry, "message", finding->text);
        print_part(call, STYLE_BOLD, "%s: ", place);
        print_part(call, finding->is_error ? STYLE_BAD : STYLE_WARN, "%s: ", severity);
        print_line(call, "%s", finding->text);
        problems += finding->is_error || option_given(call, "strict");
    }
    return problems == 0 ||
           fail(error, E_FINDINGS, "found %u problem%s", problems, plural(problems));
}

/* What was checked: a count, or -1 where there was no check. */
typedef struct {
    GPtrArray *findings;
    int platforms;
    int items;
} Checked;

static bool
check_platforms(const Invocation *call, Checked *checked, GError **error)
{
    guint count = 0;
    GPtrArray *findings = platforms_check(call->workspace, &count, error);

    if (findings != NULL)
        g_ptr_array_extend_and_steal(checked->findings, findings);
    checked->platforms = (int)count;
    return findings != NULL;
}

static bool
check_package(const Invocation *call, const char *absolute, Checked *checked, GError **error)
{
    const Workspace *workspace = call->workspace;
    const char *below = path_below(absolute, workspace->cwd);
    g_autofree char *shown =
        below != NULL ? g_strdup(below) : path_relative(workspace->cwd + 1, absolute + 1);
    g_autoptr(Platforms) platforms =
        platforms_load(workspace, checked->findings->len > 0 ? NULL : error);
    guint count = 0;

    /* A faulty platforms.jsonc is among the findings, and has to be mended first. */
    if (platforms == NULL)
        return checked->findings->len > 0;
    GPtrArray *findings = lint_package(workspace, platforms, absolute, shown, &count, error);
    if (findings != NULL)
        g_ptr_array_extend_and_steal(checked->findings, findings);
    checked->items = MAX(checked->items, 0) + (int)count;
    return findings != NULL;
}

/* The own content of the workspace at `root`, and `folder` if it is a package itself. */
static bool
check_workspace(const Invocation *call, const char *root, const char *folder, Checked *checked,
                GError **error)
{
    g_autofree char *own = path_join(root, OWN_FOLDER);
    g_autoptr(Tree) tree = tree_open_folder(folder, NULL);
    bool is_package = tree != NULL && !g_str_equal(folder, own) &&
                      (package_has_manifest(tree, "") || tree_find(tree, SKILL_FILE) != NULL);

    return (fs_stamp_target(AT_FDCWD, own).type != FS_FOLDER ||
            check_package(call, own, checked, error)) &&
           (!is_package || check_package(call, folder, checked, error));
}

static bool
check(const Invocation *call, Checked *checked, GError **error)
{
    const Workspace *workspace = call->workspace;
    const char *what = argument_at(call, 0);

    if (what == NULL)
        return check_platforms(call, checked, error) &&
               check_workspace(call, workspace->root, workspace->cwd, checked, error);
    if (g_str_equal(what, "platforms"))
        return check_platforms(call, checked, error);
    g_autofree char *path = address_absolute(workspace, workspace->cwd, what);
    if (fs_stamp_target(AT_FDCWD, path).type == FS_ABSENT)
        return fail(error, E_NOT_FOUND,
                    "there is no %s\nName a package's folder, an item's file, or `platforms`.",
                    what);
    return check_workspace(call, path, path, checked, error) &&
           (checked->items >= 0 || check_package(call, path, checked, error));
}

static bool
run(Invocation *call, GError **error)
{
    g_autoptr(GPtrArray) findings = findings_new();
    Checked checked = {findings, -1, -1};

    if (!check(call, &checked, error) || !report_findings(call, findings, error))
        return false;
    if (checked.platforms >= 0) {
        node_set(call->data, "platforms", node_new_int(checked.platforms));
        print_part(call, STYLE_GOOD, "✓ ");
        print_line(call, "All %d platforms are valid.", checked.platforms);
    }
    if (checked.items >= 0) {
        node_set(call->data, "items", node_new_int(checked.items));
        print_part(call, STYLE_GOOD, "✓ ");
        print_line(call, "No error in %d item%s.", checked.items, plural((guint)checked.items));
    }
    return true;
}

static const Option options[] = {
    {"strict", 0, OPTION_FLAG, NULL, "Fail on warnings too", NULL},
    {0},
};

const Command cmd_validate = {
    .name = "validate",
    .group = GROUP_PLATFORMS,
    .arguments = "[PATH|platforms]",
    .most_arguments = 1,
    .summary = "Check a package, the own content or platforms.jsonc",
    .description =
        "Checks the package or item at PATH as the strictest tool would read it: manifest, "
        "frontmatter, names, descriptions, links, MCP servers, hooks and their scripts.\n\n"
        "`platforms` checks the user's and the workspace's platforms.jsonc: required fields, "
        "types, "
        "signals, flows, and ids or aliases that clash.\n\n"
        "With no argument it checks those, the workspace's own content, and the current folder if "
        "that is a package. Each finding has its file and line, and any error gives exit status 1.",
    .examples =
        "outfit validate\noutfit validate ./house-style --strict\noutfit validate platforms",
    .options = options,
    .run = run,
};
