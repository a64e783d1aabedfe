/* A package by name: from the local registry if that can answer, otherwise from the remote one. */
#include "source/registry.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"
#include "source/archive.h"
#include "source/semver.h"
#include "source/unpack.h"
#include "source/url.h"

char *
registry_local_folder(const Workspace *workspace, const char *name, const char *version)
{
    g_autofree char *registry = workspace_path(workspace, REGISTRY_PATH);
    g_autofree char *lower = g_ascii_strdown(name, -1);

    return g_build_filename(registry, lower, version, NULL);
}

bool
registry_local_has(const Workspace *workspace, const char *name, const char *version)
{
    g_autofree char *folder = registry_local_folder(workspace, name, version);
    g_autofree char *path = path_join(folder, MANIFEST_NAME);
    g_autoptr(GBytes) text = fs_read(path, LIMIT_CONFIG_BYTES, NULL);

    if (text == NULL)
        return false;
    g_autoptr(Node) manifest = document_parse(FORMAT_YAML, slice_of_bytes(text), path, NULL);
    return !node_get_bool(manifest, "partial", false);
}

static int
newest_first(gconstpointer a, gconstpointer b)
{
    return semver_compare(*(char *const *)b, *(char *const *)a);
}

GPtrArray *
registry_local_versions(const Workspace *workspace, const char *name)
{
    g_autofree char *folder = registry_local_folder(workspace, name, NULL);
    g_autoptr(GPtrArray) names = fs_list(folder, NULL);
    GPtrArray *versions = strings_new();

    for (guint i = 0; i < length_of(names); i++) {
        if (semver_is_version(names->pdata[i]) &&
            registry_local_has(workspace, name, names->pdata[i]))
            g_ptr_array_add(versions, g_strdup(names->pdata[i]));
    }
    g_ptr_array_sort(versions, newest_first);
    return versions;
}

static char *
registry_address(const Fetch *fetch, GError **error)
{
    g_autoptr(Account) account = account_load(fetch->workspace, error);

    if (account == NULL)
        return NULL;
    g_autofree char *url = url_without_secrets(account->url);
    return path_join(url, fetch->source->location);
}

/* "docs/guide" is a name, and what people mean by it is often a folder or a GitHub repository. */
static void
suggest_other_forms(const Fetch *fetch, GError **error)
{
    const Source *source = fetch->source;
    g_autofree char *typed = path_join(source->location, source->subpath ? source->subpath : "");
    g_autofree char *path = path_join(fetch->workspace->cwd, typed);

    if (fs_stamp_target(AT_FDCWD, path).type != FS_ABSENT)
        error_advise(error, "For the folder or file of that name, write ./%s", typed);
    else if (source->subpath != NULL && *typed != '@')
        error_advise(error, "For a repository on GitHub, write gh@%s", typed);
}

/* The remote registry's record of one version, or with NULL of the newest. */
static Node *
pull_record(const Fetch *fetch, const Account *account, const char *version, GError **error)
{
    g_autofree char *name = url_escape(fetch->source->location);
    g_autofree char *exact = version == NULL ? NULL : url_escape(version);
    g_autofree char *path =
        g_strconcat("/packages/pull/by-name/", name, exact == NULL ? NULL : "/v/", exact, NULL);
    g_auto(HttpResponse) response = {0};

    if (fetch->workspace->registry.local_only) {
        fail(error, E_NOT_FOUND, "%s %s is not in the local registry", fetch->shown, version);
    } else if (!account_send(fetch->workspace, account, (HttpRequest){.url = path}, &response,
                             error)) {
        g_prefix_error(error, "%s is not in the local registry, and ", fetch->shown);
        suggest_other_forms(fetch, error);
    } else if (node_get_text(node_get(response.json, "version"), "version") == NULL) {
        fail(error, E_NETWORK, "the registry did not answer with a version of %s", fetch->shown);
    } else {
        return g_steal_pointer(&response.json);
    }
    return NULL;
}

/* A listed version is a string or {"version": ...}. */
static void
add_version(GHashTable *versions, const Node *listed)
{
    const char *version =
        node_is(listed, NODE_MAP) ? node_get_text(listed, "version") : node_text(listed);

    if (version != NULL && semver_is_version(version))
        g_hash_table_add(versions, (char *)version);
}

/* One to a line. */
static char *
versions_in(const Node *record)
{
    const Node *lists[] = {node_get(record, "versions"), node_get(record, "availableVersions"),
                           node_get(node_get(record, "package"), "versions")};
    g_autoptr(GHashTable) versions = g_hash_table_new(g_str_hash, g_str_equal);

    add_version(versions, node_get(record, "version"));
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (guint j = 0; j < node_length(lists[i]); j++)
            add_version(versions, node_at(lists[i], j));
    }
    g_autofree char **all = (char **)g_hash_table_get_keys_as_array(versions, NULL);
    return g_strjoinv("\n", all);
}

static char *
remote_versions(const Fetch *fetch, GError **error)
{
    g_autofree char *address = registry_address(fetch, error);

    if (address == NULL)
        return NULL;
    if (fetch->workspace->offline)
        return cache_recall(fetch->workspace, address, fetch->shown, error);

    g_autoptr(Account) account = account_load(fetch->workspace, error);
    g_autoptr(Node) record = account == NULL ? NULL : pull_record(fetch, account, NULL, error);
    if (record == NULL)
        return NULL;
    char *versions = versions_in(record);
    cache_remember(fetch->workspace, address, versions);
    return versions;
}

static const char *
best_version(const Fetch *fetch, const GPtrArray *versions)
{
    return semver_best(versions, fetch->source->ref == NULL ? "" : fetch->source->ref, true);
}

static GPtrArray *
registry_versions(Fetch *fetch, GError **error)
{
    const RegistryChoice *choice = &fetch->workspace->registry;
    g_autoptr(GPtrArray) versions =
        choice->remote_only ? strings_new()
                            : registry_local_versions(fetch->workspace, fetch->source->location);
    g_autoptr(GError) problem = NULL;

    if (choice->local_only || best_version(fetch, versions) != NULL)
        return g_steal_pointer(&versions);
    g_autofree char *remote = remote_versions(fetch, &problem);
    if (remote == NULL && (versions->len == 0 || !error_is(problem, E_NOT_FOUND))) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    Slice rest = slice_of(remote == NULL ? "" : remote);
    for (Slice line; slice_next_line(&rest, &line);)
        g_ptr_array_add(versions, slice_dup(line));
    g_ptr_array_sort(versions, newest_first);
    return g_steal_pointer(&versions);
}

static bool
registry_resolve(Fetch *fetch, GError **error)
{
    const char *ref = fetch->source->ref;

    /* A registry need not list its older versions. */
    if (ref != NULL && semver_is_version(ref)) {
        fetch->revision = g_strdup(semver_of_tag(ref));
        return true;
    }
    g_autoptr(GPtrArray) versions = registry_versions(fetch, error);
    if (versions == NULL)
        return false;
    fetch->revision = g_strdup(best_version(fetch, versions));
    return fetch->revision != NULL || fail_no_version(error, fetch, versions);
}

static bool
note_tarball(Fetch *fetch, const Node *record, GError **error)
{
    const Node *downloads = node_get(record, "downloads");
    g_autofree char *wanted = g_strconcat(fetch->source->location, "@", fetch->revision, NULL);

    for (guint i = 0; i < node_length(downloads); i++) {
        const char *name = node_get_text(node_at(downloads, i), "name");
        const char *url = node_get_text(node_at(downloads, i), "downloadUrl");

        if (name != NULL && url != NULL && g_ascii_strcasecmp(name, wanted) == 0) {
            text_set(&fetch->url, url);
            return true;
        }
    }
    return fail(error, E_NOT_FOUND, "the registry offers no download of %s", wanted);
}

static bool
registry_download(Fetch *fetch, SnapshotWriter *writer, GError **error)
{
    g_autoptr(Account) account = account_load(fetch->workspace, error);
    g_autoptr(Node) record =
        account == NULL ? NULL : pull_record(fetch, account, fetch->revision, error);

    if (record == NULL || !note_tarball(fetch, record, error))
        return false;
    g_autofree char *header = account_header(account);
    g_autofree char *path =
        archive_save(fetch, (HttpRequest){.secret = {account->url, header}}, error);
    if (path == NULL)
        return false;

    gint64 promised = node_get_int(node_get(record, "version"), "tarballSize", 0);
    guint64 size = fs_stamp(AT_FDCWD, path).size;
    if (promised > 0 && size != (guint64)promised)
        return fail(error, E_INTEGRITY,
                    "the tarball of %s@%s has %" G_GUINT64_FORMAT
                    " bytes, but its registry says %" G_GINT64_FORMAT,
                    fetch->shown, fetch->revision, size, promised);
    return unpack(path, fetch->shown, writer, error);
}

const Origin REGISTRY_ORIGIN = {
    .address = registry_address,
    .is_revision = semver_is_version,
    .versions = registry_versions,
    .resolve = registry_resolve,
    .download = registry_download,
};
