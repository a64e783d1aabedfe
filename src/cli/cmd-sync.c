/* `sync`, and its two halves under their older names, `save` and `apply`. */
#include "author/intake.h"
#include "author/sync.h"
#include "cli/authoring.h"
#include "cli/reconcile.h"
#include "installer/opkg/takeover.h"

static bool
pushes(const Invocation *call)
{
    return call->command != &cmd_apply && !option_given(call, "pull");
}

static bool
pulls(const Invocation *call)
{
    return call->command != &cmd_save && !option_given(call, "push");
}

static bool
read_winner(const Invocation *call, Winner *winner, GError **error)
{
    static const Winner WINNERS[] = {WINNER_WORKSPACE, WINNER_SOURCE, WINNER_SKIP, WINNER_NEWEST};
    const char *typed = option_value(call, "conflicts");
    int index =
        typed == NULL ? 0 : choice_index(typed, "workspace|source|skip|auto", "--conflicts", error);

    *winner = WINNER_NOBODY;
    if (option_given(call, "force"))
        *winner = call->command == &cmd_apply ? WINNER_SOURCE : WINNER_WORKSPACE;
    if (typed != NULL && index >= 0)
        *winner = WINNERS[index];
    return index >= 0;
}

/* A cloned manifest may name any folder, so writing to one takes the user's own word. */
static bool
confirm_outside(const Invocation *call, const Changeset *changes, const Focus *focus,
                GError **error)
{
    bool named = focus->owner != NULL && focus->item == NULL;

    if (named || call->workspace->scope == SCOPE_USER || call->workspace->dry_run)
        return true;
    for (guint i = 0; i < changes->outside->len; i++) {
        g_autofree char *question = g_strdup_printf("Write to %s, which lies outside the project?",
                                                    (const char *)changes->outside->pdata[i]);
        bool agreed = false;

        if (!workspace_confirm(call->workspace, question,
                               "Name the package (outfit sync PACKAGE), or give -y.", &agreed,
                               error))
            return false;
        if (!agreed)
            return fail(error, E_CANCELLED, "cancelled; nothing was changed");
    }
    return true;
}

/* Pulling renders the packages in focus. With no focus, the reconciliation finds them itself. */
static void
pull(Changeset *changes, const Project *project, const Focus *focus, const GPtrArray *held_back)
{
    const GPtrArray *claims = ledger_claims(project->ledger, NULL);

    changes->moves_packages = !focus_is_narrow(focus) && held_back->len == 0;
    changeset_renew(changes, focus->owner);
    for (guint i = 0; !changes->moves_packages && i < length_of(claims); i++) {
        if (focus_takes(focus, claims->pdata[i]))
            changeset_renew(changes, ((const Claim *)claims->pdata[i])->from.owner);
    }
}

/* `save PACKAGE PATH` adds what the package does not have yet. */
static bool
save_new_path(const Invocation *call, Studio *studio, Changeset *changes, GError **error)
{
    Intake intake = {.package = studio_find(studio, argument_at(call, 0), error),
                     .variants = option_given(call, "platform-specific"),
                     .force = option_given(call, "force")};

    return intake.package != NULL &&
           intake_add(changes, studio, &intake, argument_at(call, 1), error);
}

static bool
author(Invocation *call, Studio *studio, Changeset *changes, GError **error)
{
    g_auto(Focus) focus = {0};
    g_autoptr(GPtrArray) held_back = strings_new();
    Push push = {.focus = &focus,
                 .deletions = !pulls(call),
                 .variants = option_given(call, "platform-specific"),
                 .held_back = held_back};
    bool with_path = call->arguments->len == 2;

    if (!pushes(call) && !pulls(call))
        return fail(error, E_USAGE,
                    "--push and --pull exclude each other\nWith neither, sync does both.");
    if (!read_winner(call, &push.winner, error) ||
        (pushes(call) && !takeover_check_done(call->workspace, error)))
        return false;
    if (!focus_on(&focus, studio->project, argument_at(call, with_path),
                  option_values(call, "platforms"), with_path ? NULL : error))
        return with_path && save_new_path(call, studio, changes, error);
    if (pushes(call) && !(sync_push(changes, studio, &push, error) &&
                          confirm_outside(call, changes, &focus, error)))
        return false;
    if (!pushes(call) && push.winner == WINNER_SOURCE)
        sync_discard_edits(changes, studio->project, &focus);
    if (pulls(call))
        pull(changes, studio->project, &focus, held_back);
    for (guint i = 0; i < held_back->len; i++)
        strings_remove(changes->owners, held_back->pdata[i]);
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    g_autoptr(Changeset) changes = authoring_gather(call, author, error);
    Winner winner = WINNER_NOBODY;

    if (changes == NULL || !read_winner(call, &winner, error))
        return false;
    if (!changeset_reaches_tools(changes))
        return authoring_commit(call, changes, error);
    bool keeps_local = winner != WINNER_NOBODY && winner != WINNER_SOURCE;
    Request request = {.only_renewed = !changes->moves_packages,
                       .edits = keeps_local ? EDITS_WORKSPACE : EDITS_STOP};
    return authoring_reconcile(call, changes, request, error);
}

// clang-format off
#define OPTION_WINNER \
    {"conflicts", 0, OPTION_VALUE, "workspace|source|skip|auto", \
     "Who wins a conflict: the tool's copy, the source, neither, or the file saved last", NULL}
#define OPTION_VARIANTS \
    {"platform-specific", 0, OPTION_FLAG, NULL, "Keep each edit for its own tool alone", NULL}
// clang-format on

static const Option SYNC_OPTIONS[] = {
    {"push", 0, OPTION_FLAG, NULL, "Only carry edits back, deleted files of a skill included",
     NULL},
    {"pull", 0, OPTION_FLAG, NULL, "Only bring the sources' changes to the tools", NULL},
    OPTION_PLATFORMS("Look only at these tools' copies"),
    OPTION_WINNER,
    {"force", 'f', OPTION_FLAG, NULL, "The same as --conflicts workspace", NULL},
    OPTION_VARIANTS,
    {"diff", 0, OPTION_FLAG, NULL, "Show the changes to each file first", NULL},
    {0},
};

const Command cmd_sync = {
    .name = "sync",
    .group = GROUP_AUTHOR,
    .arguments = "[PACKAGE|ITEM|PATH]",
    .most_arguments = 1,
    .summary = "Carry edits between the tools' copies and their sources",
    .description =
        "An edit of any tool's copy goes back to its source, if that is the workspace's own "
        "content "
        "or a local package, and from there out to the other tools. The keys that the tool could "
        "not hold stay. A change of a source goes out to the tools. Edits in several places are "
        "merged, and a conflict stops the run and is named.",
    .examples = "outfit sync\n"
                "outfit sync --push .cursor/rules/style.mdc\n"
                "outfit sync --pull house-style --conflicts source",
    .options = SYNC_OPTIONS,
    .run = run,
};

static const Option SAVE_OPTIONS[] = {
    OPTION_PLATFORMS("Look only at these tools' copies"),
    OPTION_WINNER,
    {"force", 'f', OPTION_FLAG, NULL, "The same as --conflicts workspace", NULL},
    OPTION_VARIANTS,
    OPTION_APPLY,
    {0},
};

const Command cmd_save = {
    .name = "save",
    .aliases = "s",
    .group = GROUP_AUTHOR,
    .arguments = "[PACKAGE] [PATH]",
    .most_arguments = 2,
    .summary = "The same as sync --push",
    .description =
        "Carries edits of the tools' copies back to their sources. A PATH that outfit did "
        "not write is added to PACKAGE.",
    .examples = "outfit save house-style",
    .options = SAVE_OPTIONS,
    .run = run,
};

static const Option APPLY_OPTIONS[] = {
    OPTION_WINNER,
    {"force", 'f', OPTION_FLAG, NULL, "Drop the edits of the tools' copies", NULL},
    {0},
};

const Command cmd_apply = {
    .name = "apply",
    .group = GROUP_AUTHOR,
    .arguments = "[PACKAGE]",
    .most_arguments = 1,
    .summary = "The same as sync --pull",
    .description =
        "Brings the changes of the sources out to the tools, merged with any edits there.",
    .examples = "outfit apply house-style",
    .options = APPLY_OPTIONS,
    .run = run,
};
