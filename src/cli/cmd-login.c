#include "cli/account-options.h"
#include "cli/print.h"
#include "publish/profile.h"
#include "source/url.h"

static bool
run(Invocation *call, GError **error)
{
    const Workspace *workspace = call->workspace;
    g_autoptr(Account) account = account_load(workspace, error);

    if (account == NULL)
        return false;
    g_autofree char *registry = url_without_secrets(account->url);
    node_set_string(call->data, "profile", account->profile);
    node_set_string(call->data, "registry", registry);
    if (workspace->dry_run) {
        print_line(call, "Would log the profile %s in to %s", account->profile, registry);
        return true;
    }
    if (!option_given(call, "api-key") && !account_log_in(workspace, account, error))
        return false;
    g_autofree char *user = account_user(workspace, account, error);
    if (user == NULL || !profile_save(workspace, account, error))
        return false;
    node_set_string(call->data, "user", user);
    print_line(call, "Logged in to %s as %s (profile %s).", registry, user, account->profile);
    return true;
}

static const Option options[] = {
    PROFILE_OPTION,
    API_KEY_OPTION,
    {0},
};

const Command cmd_login = {
    .name = "login",
    .group = GROUP_AUTHOR,
    .summary = "Log in to the remote registry",
    .description = "Shows a code to confirm in a browser, or checks the key that you give. The key "
                   "is stored in ~/.openpackage/credentials, which only you can read.\n\n"
                   "An npm registry takes its token from .npmrc: use npm login.",
    .examples = "outfit login\noutfit login --profile work --api-key - < key.txt",
    .options = options,
    .run = run,
};
