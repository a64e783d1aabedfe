#include "author/items.h"
#include "cli/authoring.h"
#include "installer/opkg/takeover.h"

static bool
author(Invocation *call, Studio *studio, Changeset *changes, GError **error)
{
    const char *to = option_value(call, "to");
    g_autofree char *spec = authoring_argument(call, 0, "Move which item?", error);
    bool keeps_name = to != NULL && call->arguments->len < 2;
    g_autofree char *name = spec == NULL || keeps_name
                                ? NULL
                                : authoring_argument(call, 1, "What is its new name?", error);
    ItemQuery query = {spec, option_value(call, "from"), option_value(call, "platform")};

    return spec != NULL && (keeps_name || name != NULL) &&
           items_move(changes, studio, &query, name, to, option_given(call, "force"), error);
}

static bool
run(Invocation *call, GError **error)
{
    return takeover_check_done(call->workspace, error) && authoring_run(call, author, error);
}

static const Option OPTIONS[] = {
    {"to", 0, OPTION_VALUE, "PACKAGE", "Move it into this package", NULL},
    {"from", 0, OPTION_VALUE, "PACKAGE", "The package that has it now", NULL},
    {"platform", 0, OPTION_VALUE, "PLATFORM", "Move only this tool's variant, if it has one", NULL},
    {"force", 'f', OPTION_FLAG, NULL, "Replace an item that has the name", NULL},
    {0},
};

const Command cmd_move = {
    .name = "move",
    .aliases = "mv",
    .group = GROUP_AUTHOR,
    .arguments = "[ITEM] [NAME]",
    .most_arguments = 2,
    .summary = "Rename an item, or move it to another package",
    .description =
        "Moves its files, with a skill's whole folder and the variants for single tools, "
        "and changes the `name` in its frontmatter. The tools' copies follow.",
    .examples = "outfit move skills/notes release-notes\noutfit move rules/style --to house-style",
    .options = OPTIONS,
    .run = run,
};
