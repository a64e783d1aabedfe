#include "cli/account-options.h"
#include "cli/reconcile.h"

static bool
run(Invocation *call, GError **error)
{
    return reconcile(call, (Request){.verb = VERB_UPDATE, .names = call->arguments}, error);
}

static const Option OPTIONS[] = {RECONCILE_OPTIONS, REGISTRY_OPTIONS, {0}};

const Command cmd_update = {
    .name = "update",
    .aliases = "upgrade",
    .group = GROUP_USE,
    .arguments = "[PACKAGE...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Move packages to their newest versions, keeping your edits",
    .description =
        "Moves the pins of the named packages, or of all, as far as the manifest allows. "
        "Your edits to installed files are merged with the new text. A true conflict "
        "stops the run with nothing changed, until --conflicts decides it.",
    .examples = "outfit update\n"
                "outfit update superpowers --diff\n"
                "outfit update --conflicts markers",
    .options = OPTIONS,
    .run = run,
};
