#include "cli/account-options.h"
#include "cli/watch.h"

#include "platform/kind.h"

static GPtrArray *
selected_items(const Invocation *call)
{
    static const Kind selectable[] = {KIND_SKILL, KIND_AGENT, KIND_COMMAND, KIND_RULE};
    GPtrArray *ids = strings_new();

    for (size_t k = 0; k < G_N_ELEMENTS(selectable); k++) {
        const char *key = kind_key(selectable[k]);
        const GPtrArray *names = option_values(call, key);

        for (guint i = 0; i < length_of(names); i++)
            g_ptr_array_add(ids, g_strconcat(key, "/", names->pdata[i], NULL));
    }
    return ids;
}

static bool
check_source_options(const Invocation *call, GError **error)
{
    static const char *const about_a_source[] = {"plugins",     "skills",    "agents", "commands",
                                                 "rules",       "namespace", "naming", "dev",
                                                 "interactive", "modules",   "set"};

    for (size_t i = 0; i < G_N_ELEMENTS(about_a_source) && call->arguments->len == 0; i++) {
        if (option_given(call, about_a_source[i]))
            return fail(error, E_USAGE,
                        "--%s needs a source\nPut it first: outfit install SOURCE --%s ...",
                        about_a_source[i], about_a_source[i]);
    }
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    g_autoptr(GPtrArray) only = selected_items(call);
    const char *naming = option_value(call, "naming");
    g_autofree char *lower_naming = naming == NULL ? NULL : g_ascii_strdown(naming, -1);
    Request request = {
        .verb = VERB_INSTALL,
        .names = call->arguments,
        .plugins = option_values(call, "plugins"),
        .only = only,
        .prefix = option_value(call, "namespace"),
        .naming = lower_naming,
        .modules = option_values(call, "modules"),
        .answers = option_values(call, "set"),
        .interactive = option_given(call, "interactive"),
        .dev = option_given(call, "dev"),
        .frozen = option_given(call, "frozen"),
    };

    if (naming != NULL && choice_index(naming, "colon|dash", "--naming", error) < 0)
        return false;
    return check_source_options(call, error) &&
           (option_given(call, "watch") ? watch_and_reconcile : reconcile)(call, request, error);
}

static const Option OPTIONS[] = {
    OPTION_PLATFORMS("Install for these tools, and record that for the source"),
    {"plugins", 0, OPTION_LIST, "NAME", "Take these plugins of a marketplace; '*' is all",
     "plugin"},
    {"skills", 's', OPTION_LIST, "NAME", "Take only these skills; '*' is all", "skill"},
    {"agents", 'a', OPTION_LIST, "NAME", "Take only these agents", "agent"},
    {"commands", 'c', OPTION_LIST, "NAME", "Take only these commands", "command"},
    {"rules", 'r', OPTION_LIST, "NAME", "Take only these rules", "rule"},
    {"namespace", 'n', OPTION_OPTIONAL, "PREFIX",
     "Put PREFIX, or the package's name, in front of every item", NULL},
    {"naming", 0, OPTION_VALUE, "colon|dash", "Flatten the names of nested commands in this way",
     NULL},
    {"modules", 0, OPTION_LIST, "MODULE", "Take these modules of BMAD, besides core", "module"},
    {"set", 0, OPTION_REPEATED, "NAME=VALUE", "Answer one of BMAD's questions", NULL},
    {"interactive", 'i', OPTION_FLAG, NULL, "Pick the items from a list", NULL},
    {"dev", 0, OPTION_FLAG, NULL, "Record the source under dev-dependencies", NULL},
    {"frozen", 0, OPTION_FLAG, NULL, "Fail if the manifest and the lock disagree", NULL},
    {"watch", 'w', OPTION_FLAG, NULL, "Install again whenever a local source is saved", NULL},
    RECONCILE_OPTIONS,
    REGISTRY_OPTIONS,
    {0},
};

const Command cmd_install = {
    .name = "install",
    .aliases = "i",
    .group = GROUP_USE,
    .arguments = "[SOURCE...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Install packages into every tool of the workspace",
    .description =
        "Adds each SOURCE to the manifest and installs it, converted for each tool. With no "
        "SOURCE, makes the workspace match the manifest and the lock.\n\n"
        "A SOURCE is a folder or one item in it, a tarball or zip, gh@OWNER/REPO[@REF][/PATH], a "
        "git URL with an optional #REF&path=PATH, npm:NAME[@RANGE], or a registry's NAME[@RANGE].",
    .examples = "outfit install gh@obra/superpowers\n"
                "outfit install gh@wshobson/agents --plugins backend-development\n"
                "outfit install ./team-rules --platforms claude cursor\n"
                "outfit install npm:bmad-method --modules bmm --set user_name=Ada\n"
                "outfit install --frozen",
    .options = OPTIONS,
    .run = run,
};
