#include "source/source.h"

static bool
fail_remote(const Source *source, GError **error)
{
    return fail(error, E_NETWORK, "cannot fetch %s", source->location);
}

bool
source_settle(G_GNUC_UNUSED const Workspace *workspace, Source *source, GError **error)
{
    return source_check(source, error);
}

GPtrArray *
source_versions(G_GNUC_UNUSED const Workspace *workspace, const Source *source, GError **error)
{
    fail_remote(source, error);
    return NULL;
}

char *
source_latest(G_GNUC_UNUSED const Workspace *workspace, const Source *source, GError **error)
{
    fail_remote(source, error);
    return NULL;
}

Tree *
source_open(const Workspace *workspace, const Source *source, G_GNUC_UNUSED char **revision,
            GError **error)
{
    g_autofree char *folder = workspace_path(workspace, source->location);

    if (source->kind == SOURCE_PATH)
        return tree_open_folder(folder, error);
    fail_remote(source, error);
    return NULL;
}

void
source_forget(G_GNUC_UNUSED const Workspace *workspace, G_GNUC_UNUSED const Source *source,
              G_GNUC_UNUSED const char *revision)
{
}
