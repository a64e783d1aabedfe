#include "cli/account-options.h"
#include "cli/print.h"
#include "publish/profile.h"

static bool
run(Invocation *call, GError **error)
{
    const char *profile = account_profile_name(call->workspace);
    bool had_key = false;

    if (!profile_forget_key(call->workspace, &had_key, error))
        return false;
    node_set_string(call->data, "profile", profile);
    node_set(call->data, "removed", node_new_bool(had_key));
    if (had_key)
        print_line(call, "%s the API key of the profile %s.",
                   call->workspace->dry_run ? "Would remove" : "Removed", profile);
    else
        print_line(call, "The profile %s has no API key.", profile);
    return true;
}

static const Option options[] = {
    PROFILE_OPTION,
    {0},
};

const Command cmd_logout = {
    .name = "logout",
    .group = GROUP_AUTHOR,
    .summary = "Forget a profile's API key",
    .description = "Removes the key from this machine. The profile keeps its registry's address.",
    .examples = "outfit logout\noutfit logout --profile work",
    .options = options,
    .run = run,
};
