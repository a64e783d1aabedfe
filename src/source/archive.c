/* A tarball or zip, by path or URL. Its revision is its SHA-256. */
#include "source/archive.h"

#include "base/path.h"
#include "base/text.h"
#include "source/unpack.h"
#include "source/url.h"

#include <nettle/base16.h>
#include <stdio.h>
#include <string.h>

#define SAVED_NAME "archive"

char *
archive_save(Fetch *fetch, HttpRequest request, GError **error)
{
    g_auto(HttpResponse) response = {0};

    if (fetch->scratch == NULL &&
        (fetch->scratch = cache_scratch_new(fetch->workspace, error)) == NULL)
        return NULL;
    g_autofree char *path = path_join(fetch->scratch, SAVED_NAME);
    request.url = fetch->url;
    request.save_as = path;
    return http_send(fetch->workspace, &request, &response, error) ? g_steal_pointer(&path) : NULL;
}

GBytes *
archive_hash(const char *path, const struct nettle_hash *hash, GError **error)
{
    FILE *file = fopen(path, "rbe");
    g_autofree void *state = g_malloc(hash->context_size);
    guint8 block[64 * 1024];

    if (file == NULL) {
        fail_errno(error, "read", path);
        return NULL;
    }
    hash->init(state);
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        hash->update(state, size, block);
    bool whole = !ferror(file) || fail_errno(error, "read", path);
    fclose(file);
    hash->digest(state, hash->digest_size, block);
    return whole ? g_bytes_new(block, hash->digest_size) : NULL;
}

char *
hex_of_bytes(GBytes *bytes)
{
    Slice raw = slice_of_bytes(bytes);
    char *hex = g_malloc0(BASE16_ENCODE_LENGTH(raw.size) + 1);

    base16_encode_update(hex, raw.size, (const guint8 *)raw.data);
    return hex;
}

static char *
local_file(const Fetch *fetch, GError **error)
{
    const char *location = fetch->source->location;
    g_autofree char *path = g_filename_from_uri(location, NULL, NULL);

    if (path == NULL)
        path = workspace_path(fetch->workspace, location);
    FsType type = fs_stamp_target(AT_FDCWD, path).type;
    if (type == FS_FILE)
        return g_steal_pointer(&path);
    fail(error, E_NOT_FOUND, "%s %s", fetch->shown,
         type == FS_ABSENT ? "does not exist" : "is not a file");
    return NULL;
}

/* The archive on this machine, downloaded once if need be, and its digest. */
static char *
obtain(Fetch *fetch, char **digest, GError **error)
{
    g_autofree char *path = NULL;

    if (!url_is_http(fetch->source->location)) {
        path = local_file(fetch, error);
    } else if (fetch->scratch != NULL) {
        path = path_join(fetch->scratch, SAVED_NAME);
    } else {
        text_set(&fetch->url, fetch->source->location);
        path = archive_save(fetch, (HttpRequest){0}, error);
    }
    g_autoptr(GBytes) hash = path == NULL ? NULL : archive_hash(path, &nettle_sha256, error);
    if (hash == NULL)
        return NULL;
    *digest = hex_of_bytes(hash);
    return g_steal_pointer(&path);
}

static char *
archive_address(G_GNUC_UNUSED const Fetch *fetch, G_GNUC_UNUSED GError **error)
{
    return g_strdup(""); /* The revision says it all. */
}

static bool
is_sha256(const char *text)
{
    Digest digest;

    return strlen(text) == DIGEST_HEX_LENGTH && digest_parse(text, &digest);
}

static bool
archive_resolve(Fetch *fetch, GError **error)
{
    const Workspace *workspace = fetch->workspace;

    if (!fetch_may_download(fetch, NULL)) {
        fetch->revision = cache_recall(workspace, fetch->shown, fetch->shown, error);
        return fetch->revision != NULL;
    }
    g_autofree char *status = g_strdup_printf("Fetching %s", fetch->shown);
    workspace_progress(workspace, status);
    g_autofree char *path = obtain(fetch, &fetch->revision, error);
    workspace_progress(workspace, NULL);
    if (path != NULL && fetch->url != NULL)
        cache_remember(workspace, fetch->shown, fetch->revision);
    return path != NULL;
}

static bool
archive_download(Fetch *fetch, SnapshotWriter *writer, GError **error)
{
    g_autofree char *digest = NULL;
    g_autofree char *path = obtain(fetch, &digest, error);

    if (path == NULL)
        return false;
    if (!g_str_equal(digest, fetch->revision))
        return fail(error, E_INTEGRITY,
                    "%s has changed since it was locked: its SHA-256 is %.12s, not %.12s\n"
                    "If that is expected, run outfit update.",
                    fetch->shown, digest, fetch->revision);
    return unpack(path, fetch->shown, writer, error);
}

const Origin ARCHIVE_ORIGIN = {
    .address = archive_address,
    .is_revision = is_sha256,
    .resolve = archive_resolve,
    .download = archive_download,
};
