#include "cli/account-options.h"
#include "cli/print.h"
#include "cli/report.h"
#include "publish/publish.h"

static bool
check_usage(const Invocation *call, GError **error)
{
    const char *access = option_value(call, "access");

    if (option_given(call, "npm") && option_given(call, "local"))
        return fail(error, E_USAGE, "give --local or --npm, not both");
    if (!option_given(call, "npm") && (access != NULL || option_given(call, "tag")))
        return fail(error, E_USAGE, "--tag and --access go with --npm");
    return access == NULL || choice_index(access, "public|restricted", "--access", error) >= 0;
}

static char *
send_bundle(const Invocation *call, Bundle *bundle, GError **error)
{
    NpmOptions npm = {option_value(call, "tag"), option_value(call, "access")};

    if (!bundle_check_publishable(bundle, error))
        return NULL;
    if (option_given(call, "local"))
        return publish_locally(call->workspace, bundle, option_given(call, "force"), error);
    if (option_given(call, "npm"))
        return publish_to_npm(call->workspace, bundle, &npm, error);
    return publish_to_registry(call->workspace, bundle, error);
}

static bool
run(Invocation *call, GError **error)
{
    const GPtrArray *paths = option_values(call, "paths");
    g_autoptr(Bundle) bundle = check_usage(call, error)
                                   ? bundle_collect(call->workspace, argument_at(call, 0), error)
                                   : NULL;

    if (bundle == NULL || (paths != NULL && !bundle_narrow(bundle, paths, error)))
        return false;
    g_autofree char *place = send_bundle(call, bundle, error);
    if (place == NULL)
        return false;

    const char *name = bundle->manifest->name;
    guint count = bundle->files->len;
    bundle_describe(bundle, bundle->files, call->data);
    node_set_string(call->data, "registry", place);
    for (guint i = 0; (call->verbose || call->workspace->dry_run) && i < count; i++)
        print_line(call, "  %s", ((const Asset *)bundle->files->pdata[i])->path);
    report_notes(call);
    print_line(call, "%s %s %s (%u file%s) to %s",
               call->workspace->dry_run ? "Would publish" : "Published", name, bundle->version,
               count, plural(count), place);
    if (!call->workspace->dry_run)
        print_line(call, "To install it: outfit install %s%s",
                   option_given(call, "npm") ? "npm:" : "", name);
    return true;
}

static const Option options[] = {
    {"local", 0, OPTION_FLAG, NULL, "Publish to ~/.openpackage/registry", NULL},
    {"force", 'f', OPTION_FLAG, NULL, "Replace a version in the local registry", NULL},
    {"npm", 0, OPTION_FLAG, NULL, "Publish to the npm registry that .npmrc names", NULL},
    {"tag", 0, OPTION_VALUE, "TAG", "The npm dist-tag: latest, or next for a prerelease", NULL},
    {"access", 0, OPTION_VALUE, "public|restricted", "Who may read it on npm", NULL},
    {"paths", 0, OPTION_LIST, "PATH", "Publish only these files, as a partial copy", NULL},
    PROFILE_OPTION,
    API_KEY_OPTION,
    {0},
};

const Command cmd_publish = {
    .name = "publish",
    .aliases = "push",
    .group = GROUP_AUTHOR,
    .arguments = "[PATH]",
    .most_arguments = 1,
    .summary = "Publish a package to a registry",
    .description = "Sends the files that pack would take to OpenPackage's remote registry, to the "
                   "local one, or to any npm registry.\n\n"
                   "On the remote registry, a name without a scope gets your user name as one.",
    .examples = "outfit publish --local\noutfit publish --npm\noutfit publish ./kit --dry-run",
    .options = options,
    .run = run,
};
