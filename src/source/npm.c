/* A package of an npm registry as a source. */
#include "source/npm.h"

#include "doc/document.h"
#include "source/archive.h"
#include "source/semver.h"
#include "source/unpack.h"
#include "source/url.h"

#include <string.h>

#define SHORT_LISTING "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8"

static HttpRequest
with_credentials(const NpmRegistry *registry, HttpRequest request)
{
    request.secret = (HttpSecret){registry->url, registry->authorization};
    request.ca_file = registry->ca_file;
    return request;
}

bool
npm_send(const Workspace *workspace, const NpmRegistry *registry, HttpRequest request,
         HttpResponse *response, GError **error)
{
    g_autofree char *shown = url_without_secrets(registry->url);

    request = with_credentials(registry, request);
    request.url = registry->package_url;
    if (http_send(workspace, &request, response, error))
        return true;
    if (http_was_refused(response) && registry->authorization != NULL)
        return error_advise(error, "The registry does not accept the token in .npmrc for this.");
    if (http_was_refused(response))
        return error_advise(error, "Run npm login, or add %s:_authToken=TOKEN to ~/.npmrc.",
                            strstr(shown, "//"));
    return false;
}

static char *
npm_address(const Fetch *fetch, GError **error)
{
    g_autoptr(NpmRegistry) registry =
        npm_registry_find(fetch->workspace, fetch->source->location, error);

    return registry == NULL ? NULL : url_without_secrets(registry->package_url);
}

/* The registry's record of the package: its "versions" and "dist-tags". */
static Node *
load_listing(const Fetch *fetch, GError **error)
{
    const Workspace *workspace = fetch->workspace;
    g_autoptr(NpmRegistry) registry = npm_registry_find(workspace, fetch->source->location, error);
    g_auto(HttpResponse) response = {0};

    if (registry == NULL)
        return NULL;
    g_autofree char *address = url_without_secrets(registry->package_url);
    if (workspace->offline) {
        g_autofree char *text = cache_recall(workspace, address, fetch->shown, error);

        return text == NULL ? NULL : document_parse(FORMAT_JSON, slice_of(text), address, error);
    }
    if (!npm_send(workspace, registry, (HttpRequest){.accept = SHORT_LISTING}, &response, error))
        return NULL;
    if (!node_is(node_get(response.json, "versions"), NODE_MAP)) {
        fail(error, E_NETWORK, "%s did not answer with a list of versions", address);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    json_write_compact(response.json, text);
    cache_remember(workspace, address, text->str);
    return g_steal_pointer(&response.json);
}

static GPtrArray *
versions_in(const Node *listing)
{
    const Node *records = node_get(listing, "versions");
    GPtrArray *versions = strings_new();

    for (guint i = 0; i < node_length(records); i++)
        g_ptr_array_add(versions, g_strdup(node_at(records, i)->key));
    return versions;
}

static GPtrArray *
npm_versions(Fetch *fetch, GError **error)
{
    g_autoptr(Node) listing = load_listing(fetch, error);

    return listing == NULL ? NULL : versions_in(listing);
}

/* Notes where the revision's tarball is, and what it must hash to. */
static bool
note_tarball(Fetch *fetch, const Node *listing, GError **error)
{
    const Node *dist =
        node_find(listing, (const char *[]){"versions", fetch->revision, "dist", NULL});
    const char *integrity = node_get_text(dist, "integrity");

    if (node_get_text(dist, "tarball") == NULL)
        return fail(error, E_NOT_FOUND, "%s has no version %s", fetch->shown, fetch->revision);
    fetch->url = g_strdup(node_get_text(dist, "tarball"));
    fetch->integrity = g_strdup(integrity != NULL ? integrity : node_get_text(dist, "shasum"));
    return true;
}

static bool
npm_resolve(Fetch *fetch, GError **error)
{
    g_autoptr(Node) listing = load_listing(fetch, error);
    const char *range = fetch->source->ref == NULL ? "latest" : fetch->source->ref;
    const char *latest = node_get_text(node_get(listing, "dist-tags"), "latest");
    const char *version = node_get_text(node_get(listing, "dist-tags"), range);

    if (listing == NULL)
        return false;
    g_autoptr(GPtrArray) versions = versions_in(listing);
    if (version == NULL && latest != NULL && semver_satisfies(latest, range, false))
        version = latest;
    if (version == NULL)
        version = semver_best(versions, range, false);
    if (version == NULL)
        return fail_no_version(error, fetch, versions);
    fetch->revision = g_strdup(version);
    return note_tarball(fetch, listing, error);
}

char *
npm_integrity(const struct nettle_hash *hash, GBytes *digest)
{
    g_autofree char *base64 = g_base64_encode(g_bytes_get_data(digest, NULL), hash->digest_size);

    return g_strconcat(hash->name, "-", base64, NULL);
}

/* `integrity` is a list such as "sha512-BASE64 sha1-BASE64", or an old registry's SHA-1 in hex. */
static bool
verify(const Fetch *fetch, const char *path, GError **error)
{
    const struct nettle_hash *const hashes[] = {&nettle_sha512, &nettle_sha384, &nettle_sha256,
                                                &nettle_sha1};
    gsize strongest = 0;

    if (fetch->integrity == NULL)
        return fail(error, E_INTEGRITY, "the registry gives no hash for %s@%s", fetch->shown,
                    fetch->revision);
    while (strongest + 1 < G_N_ELEMENTS(hashes) &&
           strstr(fetch->integrity, hashes[strongest]->name) == NULL)
        strongest++;
    g_autoptr(GBytes) digest = archive_hash(path, hashes[strongest], error);
    if (digest == NULL)
        return false;

    g_autofree char *hex = hex_of_bytes(digest);
    g_autofree char *found = npm_integrity(hashes[strongest], digest);
    if (strstr(fetch->integrity, found) != NULL || g_ascii_strcasecmp(fetch->integrity, hex) == 0)
        return true;
    return fail(error, E_INTEGRITY,
                "the tarball of %s@%s does not match the integrity hash that its registry gives",
                fetch->shown, fetch->revision);
}

static bool
npm_download(Fetch *fetch, SnapshotWriter *writer, GError **error)
{
    g_autoptr(NpmRegistry) registry =
        npm_registry_find(fetch->workspace, fetch->source->location, error);

    if (registry == NULL)
        return false;
    if (fetch->url == NULL) {
        g_autoptr(Node) listing = load_listing(fetch, error);

        if (listing == NULL || !note_tarball(fetch, listing, error))
            return false;
    }
    g_autofree char *path =
        archive_save(fetch, with_credentials(registry, (HttpRequest){0}), error);
    return path != NULL && verify(fetch, path, error) && unpack(path, fetch->shown, writer, error);
}

const Origin NPM_ORIGIN = {
    .address = npm_address,
    .is_revision = semver_is_version,
    .versions = npm_versions,
    .resolve = npm_resolve,
    .download = npm_download,
};
