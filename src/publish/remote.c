/* OpenPackage's remote registry and npm registries as targets. */
#include "publish/publish.h"

#include "doc/document.h"
#include "publish/profile.h"
#include "publish/write.h"
#include "source/archive.h"
#include "source/npm.h"
#include "source/semver.h"
#include "source/url.h"

#include <string.h>

static bool
add_own_scope(const Workspace *workspace, const Account *account, Bundle *bundle, GError **error)
{
    g_autofree char *user = account_user(workspace, account, error);

    if (user == NULL)
        return false;
    g_autofree char *scoped = g_strconcat("@", user, "/", bundle->manifest->name, NULL);
    g_autofree char *name = g_ascii_strdown(scoped, -1);
    if (!source_is_package_name(name))
        return fail(error, E_INVALID, "%s is not a package name\nGive the package a scope.", name);
    return bundle_set(bundle, "name", node_new_string(name), error);
}

static GBytes *
upload_form(const Bundle *bundle, GBytes *tarball, const char *boundary)
{
    static const char part[] = "Content-Disposition: form-data; name=";
    g_autofree char *stem = bundle_stem(bundle);
    GString *form = g_string_new(NULL);
    Slice data = slice_of_bytes(tarball);

    g_string_append_printf(form, "--%s\r\n%s\"name\"\r\n\r\n%s\r\n", boundary, part,
                           bundle->manifest->name);
    g_string_append_printf(form, "--%s\r\n%s\"version\"\r\n\r\n%s\r\n", boundary, part,
                           bundle->version);
    g_string_append_printf(form,
                           "--%s\r\n%s\"file\"; filename=\"%s-%s.tgz\"\r\n"
                           "Content-Type: application/gzip\r\n\r\n",
                           boundary, part, stem, bundle->version);
    string_append_slice(form, data);
    g_string_append_printf(form, "\r\n--%s--\r\n", boundary);
    return g_string_free_to_bytes(form);
}

static bool
upload(const Workspace *workspace, const Account *account, const Bundle *bundle, GError **error)
{
    g_autoptr(GBytes) tarball = tarball_of(bundle->files, "", error);
    g_autofree char *boundary = g_uuid_string_random();
    g_autofree char *type = g_strconcat("multipart/form-data; boundary=", boundary, NULL);
    g_auto(HttpResponse) response = {0};

    if (tarball == NULL || workspace->dry_run)
        return tarball != NULL;
    g_autoptr(GBytes) form = upload_form(bundle, tarball, boundary);
    HttpRequest request = {
        .method = "POST", .url = "/packages/push", .content_type = type, .body = form};
    return account_send(workspace, account, request, &response, error);
}

char *
publish_to_registry(const Workspace *workspace, Bundle *bundle, GError **error)
{
    g_autoptr(Account) account = account_load(workspace, error);

    if (account == NULL)
        return NULL;
    g_autofree char *shown = url_without_secrets(account->url);
    if (account->api_key == NULL)
        fail(error, E_INVALID,
             "the profile %s has no API key for %s\n"
             "Run outfit login, or publish elsewhere with --local or --npm.",
             account->profile, shown);
    else if (semver_is_prerelease(bundle->version))
        fail(error, E_INVALID, "the registry takes no prerelease such as %s\n--local and --npm do.",
             bundle->version);
    else if ((*bundle->manifest->name == '@' || add_own_scope(workspace, account, bundle, error)) &&
             upload(workspace, account, bundle, error))
        return g_steal_pointer(&shown);
    return NULL;
}

/* The bundle's files, with `metadata` as their package.json. */
static GBytes *
npm_tarball(const Bundle *bundle, const Node *metadata, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);

    add_json_file(files, "package.json", metadata);
    for (guint i = 0; i < bundle->files->len; i++) {
        const Asset *file = bundle->files->pdata[i];

        if (!g_str_equal(file->path, "package.json"))
            g_ptr_array_add(files, asset_new(file->path, file->content, file->executable));
    }
    return tarball_of(files, "package", error);
}

/* The package's own package.json, if it has one, with the manifest's keys over it. */
static Node *
npm_metadata(const Bundle *bundle, GError **error)
{
    g_autoptr(Node) ours = bundle_metadata(bundle);
    g_autoptr(GBytes) text = NULL;

    for (guint i = 0; i < bundle->files->len; i++) {
        const Asset *file = bundle->files->pdata[i];

        if (g_str_equal(file->path, "package.json") &&
            (text = content_read(file->content, error)) == NULL)
            return NULL;
    }
    g_autoptr(Node) metadata =
        document_parse(FORMAT_JSON, slice_of_bytes(text), "package.json", error);
    if (metadata == NULL)
        return NULL;
    if (!node_is(metadata, NODE_MAP))
        return g_steal_pointer(&ours);
    node_overlay(metadata, ours);
    return g_steal_pointer(&metadata);
}

static GBytes *
hash_of(Slice data, const struct nettle_hash *hash)
{
    g_autofree void *state = g_malloc(hash->context_size);
    guint8 *digest = g_malloc(hash->digest_size);

    hash->init(state);
    hash->update(state, data.size, (const guint8 *)data.data);
    hash->digest(state, hash->digest_size, digest);
    return g_bytes_new_take(digest, hash->digest_size);
}

static Node *
npm_dist(const NpmRegistry *registry, const char *name, const char *file, Slice tarball)
{
    g_autoptr(GBytes) sha1 = hash_of(tarball, &nettle_sha1);
    g_autoptr(GBytes) sha512 = hash_of(tarball, &nettle_sha512);
    g_autofree char *shasum = hex_of_bytes(sha1);
    g_autofree char *integrity = npm_integrity(&nettle_sha512, sha512);
    g_autofree char *base = url_without_secrets(registry->url);
    g_autofree char *url = g_strconcat(base, name, "/-/", file, NULL);
    Node *dist = node_new_map();

    node_set_string(dist, "integrity", integrity);
    node_set_string(dist, "shasum", shasum);
    node_set_string(dist, "tarball", url);
    return dist;
}

/* What `npm publish` sends: the version's record, with the tarball attached. */
static Node *
npm_document(const NpmRegistry *registry, const Node *metadata, Slice tarball,
             const NpmOptions *options)
{
    const char *name = node_get_text(metadata, "name");
    const char *version = node_get_text(metadata, "version");
    const char *usual_tag = semver_is_prerelease(version) ? "next" : "latest";
    g_autofree char *id = g_strconcat(name, "@", version, NULL);
    g_autofree char *file = g_strconcat(name, "-", version, ".tgz", NULL);
    g_autofree char *data = g_base64_encode((const guchar *)tarball.data, tarball.size);
    Node *document = node_new_map();

    node_set_string(document, "_id", name);
    node_set_string(document, "name", name);
    node_set_string(document, "description", node_get_text(metadata, "description"));
    node_set_string(document, "access", options->access);
    node_set_string(node_set(document, "dist-tags", node_new_map()),
                    options->tag != NULL ? options->tag : usual_tag, version);

    Node *record =
        node_set(node_set(document, "versions", node_new_map()), version, node_copy(metadata));
    node_set_string(record, "_id", id);
    node_set(record, "dist", npm_dist(registry, name, file, tarball));

    Node *attachment =
        node_set(node_set(document, "_attachments", node_new_map()), file, node_new_map());
    node_set_string(attachment, "content_type", "application/octet-stream");
    node_set_string(attachment, "data", data);
    node_set(attachment, "length", node_new_int((gint64)tarball.size));
    return document;
}

char *
publish_to_npm(const Workspace *workspace, const Bundle *bundle, const NpmOptions *options,
               GError **error)
{
    g_autoptr(Node) metadata = npm_metadata(bundle, error);
    g_autoptr(GBytes) tarball = metadata == NULL ? NULL : npm_tarball(bundle, metadata, error);
    g_autoptr(NpmRegistry) registry =
        tarball == NULL ? NULL
                        : npm_registry_find(workspace, node_get_text(metadata, "name"), error);
    g_auto(HttpResponse) response = {0};

    if (registry == NULL)
        return NULL;
    bool is_private = node_get_bool(bundle->manifest->document, "private", false) ||
                      node_get_bool(metadata, "private", false);
    if (is_private && g_strcmp0(options->access, "restricted") != 0) {
        fail(error, E_INVALID, "%s is marked private\nPublish it with --access restricted.",
             bundle->manifest->name);
        return NULL;
    }
    g_autoptr(Node) document = npm_document(registry, metadata, slice_of_bytes(tarball), options);
    g_autoptr(GBytes) body = http_json_body(document);
    HttpRequest request = {.method = "PUT", .content_type = HTTP_JSON, .body = body};
    if (workspace->dry_run || npm_send(workspace, registry, request, &response, error))
        return url_without_secrets(registry->url);
    if (response.status == 409)
        error_advise(error, "A published version cannot be replaced. Raise the version.");
    return NULL;
}
