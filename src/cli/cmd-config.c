#include "cli/account-options.h"
#include "cli/print.h"
#include "publish/profile.h"

#include <unistd.h>

static bool
list(Invocation *call, GError **error)
{
    Node *profiles = profiles_list(call->workspace, error);
    g_autoptr(Table) table = table_new();

    if (profiles == NULL)
        return false;
    node_set(call->data, "profiles", profiles);
    for (guint i = 0; i < node_length(profiles); i++) {
        const Node *profile = node_at(profiles, i);

        table_add(table, STYLE_BOLD, node_get_text(profile, "name"),
                  node_get_text(profile, "registry"),
                  node_get_bool(profile, "hasKey", false) ? "has a key" : "no key", NULL);
    }
    table_print(call, table, 0);
    if (node_length(profiles) == 0)
        print_line(call, "There is no profile yet. To make one: outfit login");
    return true;
}

static bool
delete_profile(Invocation *call, const char *name, GError **error)
{
    if (!profile_delete(call->workspace, name, error))
        return false;
    node_set_string(call->data, "deleted", name);
    print_line(call, "%s the profile %s.", call->workspace->dry_run ? "Would delete" : "Deleted",
               name);
    return true;
}

static char *
ask_for_key(const Workspace *workspace, GError **error)
{
    if (workspace->console.input == NULL) {
        fail(error, E_NEEDS_ANSWER,
             "there is no terminal to ask for an API key on\n"
             "Give --api-key, --registry, --list or --delete.");
        return NULL;
    }
    const char *typed = getpass("API key: ");
    if (typed == NULL)
        fail(error, E_CANCELLED, "cancelled; nothing was changed");
    return g_strdup(typed);
}

static bool
set_profile(Invocation *call, GError **error)
{
    const Workspace *workspace = call->workspace;
    const char *registry = option_value(call, "registry");
    g_autoptr(Account) now = account_load(workspace, error);
    g_autofree char *key = g_strdup(workspace->registry.api_key);

    if (now == NULL || (key == NULL && registry == NULL && !(key = ask_for_key(workspace, error))))
        return false;
    Account wanted = {now->profile, registry != NULL ? (char *)registry : now->url, key};
    if (!profile_save(workspace, &wanted, error))
        return false;
    node_set_string(call->data, "profile", now->profile);
    print_line(call, "%s the profile %s.", workspace->dry_run ? "Would save" : "Saved",
               now->profile);
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    if (option_given(call, "list"))
        return list(call, error);
    if (option_given(call, "delete"))
        return delete_profile(call, option_value(call, "delete"), error);
    return set_profile(call, error);
}

static const Option options[] = {
    PROFILE_OPTION,
    API_KEY_OPTION,
    {"registry", 0, OPTION_VALUE, "URL", "Set the base URL of the profile's registry", NULL},
    {"list", 0, OPTION_FLAG, NULL, "List the profiles, without their keys", NULL},
    {"delete", 0, OPTION_VALUE, "NAME", "Delete a profile", NULL},
    {0},
};

const Command cmd_config = {
    .name = "config",
    .aliases = "configure",
    .group = GROUP_AUTHOR,
    .summary = "Set up profiles for the remote registry",
    .description = "A profile is a registry's address and your API key for it. With no option, "
                   "config asks for the key.\n\n"
                   "A key belongs to its host: moving a profile to another host drops it.",
    .examples =
        "outfit config\noutfit config --profile work --registry https://registry.example/v1\n"
        "outfit config --list",
    .options = options,
    .run = run,
};
