#include "cli/print.h"
#include "platform/platform.h"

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

static bool
validate_platforms(Invocation *call, GError **error)
{
    guint count = 0;
    g_autoptr(GPtrArray) findings = platforms_check(call->workspace, &count, error);

    if (findings == NULL || !report_findings(call, findings, error))
        return false;
    node_set(call->data, "platforms", node_new_int(count));
    print_part(call, STYLE_GOOD, "✓ ");
    print_line(call, "All %u platforms are valid.", count);
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    const char *what = argument_at(call, 0);

    if (what != NULL && choice_index(what, "platforms", "thing to validate", error) < 0)
        return false;
    return validate_platforms(call, error);
}

static const Option options[] = {
    {"strict", 0, OPTION_FLAG, NULL, "Fail on warnings too", NULL},
    {0},
};

const Command cmd_validate = {
    .name = "validate",
    .group = GROUP_PLATFORMS,
    .arguments = "[platforms]",
    .most_arguments = 1,
    .summary = "Check platforms.jsonc",
    .description = "Checks the user's and the workspace's platforms.jsonc: required fields, types, "
                   "signals, flows, and ids or aliases that clash. Each finding has its file and "
                   "line, and any error gives exit status 1.",
    .examples = "outfit validate platforms",
    .options = options,
    .run = run,
};
