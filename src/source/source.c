#include "source/source.h"

#include "base/text.h"
#include "source/git.h"
#include "source/origin.h"
#include "source/registry.h"
#include "source/semver.h"
#include "source/url.h"

#define SNAPSHOTS "snapshots-1"
#define VERSIONS_NAMED 5

static Fetch *
fetch_new(const Workspace *workspace, const Source *source, GError **error)
{
    static const Origin *const origins[] = {
        [SOURCE_ARCHIVE] = &ARCHIVE_ORIGIN,
        [SOURCE_GIT] = &GIT_ORIGIN,
        [SOURCE_NPM] = &NPM_ORIGIN,
        [SOURCE_REGISTRY] = &REGISTRY_ORIGIN,
    };

    if (source->kind == SOURCE_PATH) {
        fail(error, E_INVALID, "%s is a local folder, which has no versions", source->location);
        return NULL;
    }
    const SourceGate *gate = &workspace->gate;
    if (!source_check(source, error) ||
        (gate->admit != NULL && !gate->admit(gate->data, source, error)))
        return NULL;
    Fetch *fetch = g_new0(Fetch, 1);
    fetch->workspace = workspace;
    fetch->origin = origins[source->kind];
    fetch->source = source_copy(source);
    fetch->shown = source_describe(&(Source){.kind = source->kind, .location = source->location});
    return fetch;
}

void
fetch_free(Fetch *fetch)
{
    if (fetch == NULL)
        return;
    source_free(fetch->source);
    scratch_free(fetch->scratch);
    g_free(fetch->shown);
    g_free(fetch->revision);
    g_free(fetch->url);
    g_free(fetch->integrity);
    g_free(fetch);
}

bool
fetch_may_download(const Fetch *fetch, GError **error)
{
    bool on_this_machine =
        fetch->source->kind == SOURCE_ARCHIVE && !url_is_http(fetch->source->location);

    return !fetch->workspace->offline || on_this_machine || fail_offline(error, fetch->shown);
}

static int
newest_first(gconstpointer a, gconstpointer b)
{
    return semver_compare(semver_of_tag(*(char *const *)b), semver_of_tag(*(char *const *)a));
}

bool
fail_no_version(GError **error, const Fetch *fetch, const GPtrArray *versions)
{
    g_autoptr(GPtrArray) newest = g_ptr_array_new();
    const char *ref = fetch->source->ref;

    for (guint i = 0; i < length_of(versions); i++) {
        if (semver_of_tag(versions->pdata[i]) != NULL)
            g_ptr_array_add(newest, versions->pdata[i]);
    }
    g_ptr_array_sort(newest, newest_first);
    g_ptr_array_set_size(newest, (gint)MIN(newest->len, VERSIONS_NAMED));

    g_autofree char *list = strings_join(newest, ", ");
    fail(error, E_NOT_FOUND, "%s has no %s that matches %s", fetch->shown,
         fetch->source->kind == SOURCE_GIT ? "branch, tag or commit" : "version",
         ref == NULL ? "*" : ref);
    return newest->len > 0 && error_advise(error, "Its newest versions are %s.", list);
}

bool
source_settle(const Workspace *workspace, Source *source, GError **error)
{
    if (source->kind != SOURCE_GIT || source->ref == NULL || source->subpath == NULL)
        return true;
    g_autoptr(Fetch) fetch = fetch_new(workspace, source, error);
    return fetch != NULL && git_settle(fetch, source, error);
}

GPtrArray *
source_versions(const Workspace *workspace, const Source *source, GError **error)
{
    if (source->kind == SOURCE_PATH || source->kind == SOURCE_ARCHIVE)
        return strings_new();
    g_autoptr(Fetch) fetch = fetch_new(workspace, source, error);
    return fetch == NULL ? NULL : fetch->origin->versions(fetch, error);
}

GPtrArray *
source_history(const Workspace *workspace, const Source *source, guint most, GError **error)
{
    g_autoptr(Fetch) fetch = fetch_new(workspace, source, error);

    return fetch == NULL ? NULL : git_history(fetch, most, error);
}

char *
source_latest(const Workspace *workspace, const Source *source, GError **error)
{
    g_autoptr(Fetch) fetch = fetch_new(workspace, source, error);

    if (fetch == NULL || !fetch->origin->resolve(fetch, error))
        return NULL;
    return g_strdup(fetch->revision);
}

static char *
snapshot_folder(const Fetch *fetch, const char *revision, GError **error)
{
    g_autofree char *address = fetch->origin->address(fetch, error);

    if (address == NULL)
        return NULL;
    g_autofree char *key = g_strdup_printf("%d\n%s\n%s", fetch->source->kind, address, revision);
    return cache_path(fetch->workspace, SNAPSHOTS, key);
}

static Tree *
open_revision(Fetch **fetch, GError **error)
{
    const Source *source = (*fetch)->source;
    const char *revision = (*fetch)->revision;

    if (!(*fetch)->origin->is_revision(revision)) {
        fail(error, E_INVALID, "%s cannot be a revision of %s", revision, (*fetch)->shown);
        return NULL;
    }
    if (source->kind == SOURCE_REGISTRY && !(*fetch)->workspace->registry.remote_only &&
        registry_local_has((*fetch)->workspace, source->location, revision)) {
        g_autofree char *local =
            registry_local_folder((*fetch)->workspace, source->location, revision);

        return tree_open_published(local);
    }
    g_autofree char *folder = snapshot_folder(*fetch, revision, error);
    return folder == NULL ? NULL : tree_open_remote(g_steal_pointer(fetch), folder, error);
}

Tree *
source_open(const Workspace *workspace, const Source *source, char **revision, GError **error)
{
    if (source->kind == SOURCE_PATH) {
        g_autofree char *folder = workspace_path(workspace, source->location);

        return tree_open_folder(folder, error);
    }
    g_autoptr(Fetch) fetch = fetch_new(workspace, source, error);
    if (fetch == NULL)
        return NULL;
    if (*revision != NULL)
        fetch->revision = g_strdup(*revision);
    else if (fetch->origin->resolve(fetch, error))
        *revision = g_strdup(fetch->revision);
    else
        return NULL;
    return open_revision(&fetch, error);
}

void
source_forget(const Workspace *workspace, const Source *source, const char *revision)
{
    g_autoptr(Fetch) fetch = fetch_new(workspace, source, NULL);
    g_autofree char *folder = fetch == NULL ? NULL : snapshot_folder(fetch, revision, NULL);

    if (folder != NULL)
        fs_remove_tree(folder, NULL);
}
