#include "cli/reconcile.h"

static bool
run(Invocation *call, GError **error)
{
    Request request = {
        .verb = VERB_UNINSTALL,
        .names = call->arguments,
        .interactive = option_given(call, "interactive"),
    };

    if (call->arguments->len == 0 && !request.interactive && !option_given(call, "platforms"))
        return fail(error, E_USAGE,
                    "outfit uninstall needs a package, an item or --platforms\n"
                    "\"outfit list\" shows what is installed.");
    return reconcile(call, request, error);
}

static const Option OPTIONS[] = {
    OPTION_PLATFORMS("Take it away from these tools only"),
    {"interactive", 'i', OPTION_FLAG, NULL, "Pick the packages from a list", NULL},
    {"force", 'f', OPTION_FLAG, NULL, "Remove files that you have edited too", NULL},
    {"conflicts", 0, OPTION_VALUE, "POLICY",
     "For an edit that conflicts, in what stays: workspace, source or markers", NULL},
    {"recursive", 'r', OPTION_FLAG, NULL,
     "Accepted for OpenPackage's sake: what nothing needs always goes", NULL},
    {0},
};

const Command cmd_uninstall = {
    .name = "uninstall",
    .aliases = "un",
    .group = GROUP_USE,
    .arguments = "[PACKAGE...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Remove packages or single items",
    .description = "Removes what a package installed, and the packages that only it needed. Shared "
                   "files get their earlier bytes back. Files that you edited or added stay.\n\n"
                   "An item such as skills/lint is excluded in the manifest, and the rest of its "
                   "package stays.",
    .examples = "outfit uninstall superpowers\n"
                "outfit uninstall skills/brainstorming\n"
                "outfit uninstall superpowers --platforms cursor",
    .options = OPTIONS,
    .run = run,
};
