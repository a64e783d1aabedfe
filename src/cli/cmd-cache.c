#include "cli/print.h"
#include "source/cache.h"

static bool
clean(Invocation *call, GError **error)
{
    const Workspace *workspace = call->workspace;
    guint64 bytes = cache_size(workspace);
    g_autofree char *size = g_format_size(bytes);

    if (!workspace->dry_run && !cache_clean(workspace, error))
        return false;
    node_set(call->data, "bytes", node_new_int((gint64)bytes));
    print_line(call, "%s %s from %s.", workspace->dry_run ? "Would remove" : "Removed", size,
               workspace->cache);
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    enum {
        DIR,
        CLEAN
    };
    int action = choice_index(argument_at(call, 0), "dir|clean", "cache", error);

    node_set_string(call->data, "path", call->workspace->cache);
    if (action == DIR)
        print_line(call, "%s", call->workspace->cache);
    return action == DIR || (action == CLEAN && clean(call, error));
}

const Command cmd_cache = {
    .name = "cache",
    .group = GROUP_USE,
    .arguments = "dir|clean",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Show or empty the download cache",
    .description = "dir prints the cache's folder, and clean empties it. Nothing that is installed "
                   "depends on the cache: what is missing is downloaded again when it is needed.",
    .examples = "outfit cache dir\noutfit cache clean",
    .run = run,
};
