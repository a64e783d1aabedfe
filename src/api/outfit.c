/* The host's side of include/outfit.h. */
#include "api/context.h"
#include "audit/policy.h"

#include "installer/plugins/plugin.h"
#include "installer/prompts.h"
#include "installer/trace.h"
#include "platform/platform.h"

struct Outfit {
    Workspace *workspace;
    guint notes_said;
    Platforms *platforms;
    OutfitPlatform *listed; /* Borrows from `platforms`. */
};

/* Hands `*problem` to the caller, if it is set. True if it is not. */
static bool
succeeded(GError **problem, OutfitError **error)
{
    if (*problem == NULL)
        return true;
    if (error != NULL) {
        *error = g_new(OutfitError, 1);
        **error = (OutfitError){error_code(*problem), g_strdup((*problem)->message),
                                error_cause(*problem)};
    }
    g_clear_error(problem);
    return false;
}

void
outfit_error_free(OutfitError *error)
{
    if (error != NULL)
        g_free((char *)error->message);
    g_free(error);
}

Outfit *
outfit_open(const OutfitOptions *options, OutfitError **error)
{
    static const OutfitOptions defaults;
    GError *problem = NULL;

    if (options == NULL)
        options = &defaults;
    Workspace *workspace =
        workspace_open(options->cwd, options->user_scope ? SCOPE_USER : SCOPE_PROJECT, &problem);
    if (!succeeded(&problem, error))
        return NULL;
    workspace->dry_run = options->dry_run;
    workspace->yes = true;
    policy_guard_downloads(workspace);
    workspace->console.say = options->say;
    workspace->trace = trace_new(workspace, options->trace_file);

    Outfit *outfit = g_new0(Outfit, 1);
    outfit->workspace = workspace;
    return outfit;
}

static void
say_notes(Outfit *outfit)
{
    const GPtrArray *notes = notes_list(outfit->workspace->notes);

    for (; outfit->notes_said < notes->len; outfit->notes_said++) {
        const Note *note = notes->pdata[outfit->notes_said];

        if (note->subject != NULL)
            workspace_say(outfit->workspace, "%s: %s", note->subject, note->text);
        else
            workspace_say(outfit->workspace, "%s", note->text);
    }
}

static void
forget_platforms(Outfit *outfit)
{
    g_clear_pointer(&outfit->listed, g_free);
    g_clear_pointer(&outfit->platforms, platforms_free);
}

void
outfit_close(Outfit *outfit)
{
    if (outfit == NULL)
        return;
    trace_finish(outfit->workspace->trace);
    say_notes(outfit);
    forget_platforms(outfit);
    workspace_free(outfit->workspace);
    g_free(outfit);
}

static bool
detect_platforms(Outfit *outfit, GError **error)
{
    Workspace read_only = *outfit->workspace;

    read_only.dry_run = true;
    g_autoptr(Ledger) ledger = ledger_open(&read_only, false, error);
    outfit->platforms = ledger == NULL ? NULL : platforms_load(outfit->workspace, error);
    if (outfit->platforms == NULL)
        return false;
    platforms_detect(outfit->platforms, outfit->workspace, read_only.scope, ledger_made_for_others,
                     ledger);
    return true;
}

const OutfitPlatform *
outfit_platforms(Outfit *outfit, size_t *count, OutfitError **error)
{
    GError *problem = NULL;

    *count = 0;
    forget_platforms(outfit);
    detect_platforms(outfit, &problem);
    say_notes(outfit);
    if (!succeeded(&problem, error))
        return NULL;

    const GPtrArray *all = platforms_all(outfit->platforms);
    outfit->listed = g_new(OutfitPlatform, all->len);
    for (; *count < all->len; ++*count) {
        const Platform *platform = all->pdata[*count];

        outfit->listed[*count] = (OutfitPlatform){platform->id, platform->name, platform->enabled,
                                                  platform->detected, platform->signal};
    }
    return outfit->listed;
}

static Installer *
load_plugin(const Outfit *outfit, const OutfitInstaller *installer, GError **error)
{
    Channel channel = {.call = context_call, .data = (void *)installer};
    g_autoptr(Node) description =
        context_call(channel.data, outfit->workspace, "describe", NULL, error);

    return plugin_new(description, &channel, error);
}

OutfitDetection *
outfit_detect(Outfit *outfit, const OutfitInstaller *installer, OutfitError **error)
{
    GError *problem = NULL;
    Installer *plugin = load_plugin(outfit, installer, &problem);
    g_autoptr(Node) detected =
        plugin == NULL ? NULL : lifecycle_detect(plugin, outfit->workspace, &problem);

    plugin_free(plugin);
    return succeeded(&problem, error) ? detection_from_node(detected) : NULL;
}

static bool
run_plugin(const Outfit *outfit, const Installer *plugin, const char *const *answers,
           GError **error)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    g_autofree char *label = g_strconcat("installers run ", plugin->id, NULL);

    for (; answers != NULL && *answers != NULL; answers++)
        g_ptr_array_add(settings, (gpointer)*answers);
    g_auto(InstallerRun) run = {
        .installer = plugin,
        .workspace = outfit->workspace,
        .label = label,
        .answers = answers_parse(settings, error),
    };
    return run.answers != NULL && lifecycle_run(&run, error);
}

bool
outfit_run(Outfit *outfit, const OutfitInstaller *installer, const char *const *answers,
           OutfitError **error)
{
    GError *problem = NULL;
    Installer *plugin = load_plugin(outfit, installer, &problem);

    if (plugin != NULL)
        run_plugin(outfit, plugin, answers, &problem);
    plugin_free(plugin);
    say_notes(outfit);
    return succeeded(&problem, error);
}
