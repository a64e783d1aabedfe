#include "package/marketplace.h"

#include "base/path.h"
#include "base/text.h"
#include "package/plugin.h"

#define MOST_RENAMES 16

static const char *const FILES[] = {
    ".claude-plugin/marketplace.json",
    ".github/plugin/marketplace.json",
    ".cursor-plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
};

const TreeEntry *
marketplace_find_file(Tree *tree, const char *folder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autofree char *path = path_join(folder, FILES[i]);
        const TreeEntry *file = tree_find(tree, path);

        if (file != NULL && !file->is_folder)
            return file;
    }
    return NULL;
}

Marketplace *
marketplace_read(Tree *tree, const char *folder, GError **error)
{
    const TreeEntry *file = marketplace_find_file(tree, folder);
    Node *document = file == NULL ? NULL : plugin_read_json(tree, file->path, error);
    const Node *plugins = node_get(document, "plugins");

    if (file == NULL)
        fail(error, E_NOT_FOUND,
             "this source is not a marketplace, so it has no plugins to choose");
    if (document == NULL)
        return NULL;

    Marketplace *marketplace = g_new(Marketplace, 1);
    *marketplace = (Marketplace){g_strdup(folder), g_strdup(file->path), document,
                                 g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = 0; i < node_length(plugins); i++) {
        char *name = (char *)node_get_text(node_at(plugins, i), "name");

        if (!text_is_empty(name) && !g_hash_table_contains(marketplace->entries, name)) {
            g_hash_table_insert(marketplace->entries, name, node_at(plugins, i));
            g_ptr_array_add(marketplace->names, name);
        }
    }
    return marketplace;
}

void
marketplace_free(Marketplace *marketplace)
{
    g_hash_table_unref(marketplace->entries);
    g_ptr_array_unref(marketplace->names);
    node_free(marketplace->document);
    g_free(marketplace->folder);
    g_free(marketplace->file);
    g_free(marketplace);
}

const Node *
marketplace_entry(const Marketplace *marketplace, const char *name, GError **error)
{
    const Node *renames = node_get(marketplace->document, "renames");
    const char *current = name;

    for (guint hops = 0; current != NULL && hops < MOST_RENAMES; hops++) {
        const Node *entry = g_hash_table_lookup(marketplace->entries, current);

        if (entry != NULL)
            return entry;
        current = node_get_text(renames, current);
    }
    const char *meant = text_suggest(name, marketplace->names);
    if (meant != NULL && g_ascii_strcasecmp(meant, name) == 0)
        return g_hash_table_lookup(marketplace->entries, meant);
    fail(error, E_NOT_FOUND, "the marketplace has no plugin named %s", name);
    if (meant != NULL)
        error_advise(error, "Did you mean %s?", meant);
    return NULL;
}

static char *
locate_folder(const Marketplace *marketplace, Tree *tree, const char *written, GError **error)
{
    const char *base = node_get_text(node_get(marketplace->document, "metadata"), "pluginRoot");
    g_autofree char *based = path_join(base == NULL ? "" : base, written);
    const char *candidates[] = {based, written};

    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_autofree char *relative = *written == '/' ? NULL : path_normalize(candidates[i]);

        if (relative == NULL) {
            fail(error, E_UNSAFE, "its folder %s lies outside the marketplace", candidates[i]);
            return NULL;
        }
        g_autofree char *path = path_join(marketplace->folder, relative);
        if (tree_find(tree, path) != NULL)
            return g_steal_pointer(&path);
    }
    fail(error, E_NOT_FOUND, "its folder %s does not exist", written);
    return NULL;
}

static Source *
git_source(const Node *where, const char *address, GError **error)
{
    const char *sha = node_get_text(where, "sha");
    const char *path = node_get_text(where, "path");
    bool is_short = strchr(address, ':') == NULL;
    g_autofree char *spec = g_strconcat(is_short ? "gh@" : "git:", address, NULL);
    g_autofree char *subpath = path_normalize(path == NULL ? "" : path);
    g_autoptr(Source) repository = source_parse(spec, error);

    if (repository == NULL)
        return NULL;
    if (subpath == NULL) {
        fail(error, E_UNSAFE, "its folder %s lies outside its repository", path);
        return NULL;
    }
    const char *ref = sha != NULL ? sha : node_get_text(where, "ref");
    return source_new(SOURCE_GIT, repository->location, ref != NULL ? ref : repository->ref,
                      *subpath != '\0' ? subpath : repository->subpath);
}

static Source *
remote_source(const Node *where, const char *kind, GError **error)
{
    const char *url = node_get_text(where, g_str_equal(kind, "github") ? "repo" : "url");
    const char *package = node_get_text(where, "package");

    if (g_str_equal(kind, "command"))
        fail(error, E_UNSAFE, "it is made by running a command, and outfit runs none to install");
    else if (g_str_equal(kind, "npm") && node_get(where, "registry") != NULL)
        fail(error, E_INVALID,
             "it names an npm registry of its own\n"
             "Add that registry to your .npmrc, and install the package as npm:NAME.");
    else if (g_str_equal(kind, "npm") && package != NULL)
        return source_new(SOURCE_NPM, package, node_get_text(where, "version"), NULL);
    else if (g_str_equal(kind, "archive") && url != NULL)
        return source_new(SOURCE_ARCHIVE, url, node_get_text(where, "sha256"), NULL);
    else if (url != NULL && (g_str_has_prefix(kind, "git") || g_str_equal(kind, "url")))
        return git_source(where, url, error);
    else
        fail(error, E_INVALID, "its `source` is not one that outfit knows");
    return NULL;
}

/* The path that `source` gives, in any of its spellings, or NULL if it is remote. */
static const char *
local_path(const Node *where, const char *kind)
{
    const char *url = node_get_text(where, "url");

    if (g_str_equal(kind, "local"))
        return node_get_text(where, "path");
    if (g_str_equal(kind, "url") && url != NULL && *url == '.')
        return url;
    return node_text(where);
}

bool
marketplace_locate(const Marketplace *marketplace, Tree *tree, const Node *entry, char **folder,
                   Source **source, GError **error)
{
    const Node *where = node_get(entry, "source");
    const char *kind = node_get_text(where, "source");
    const char *path = local_path(where, kind == NULL ? "" : kind);

    if (path != NULL && strstr(path, "://") != NULL)
        *source = git_source(NULL, path, error);
    else if (path != NULL)
        *folder = locate_folder(marketplace, tree, path, error);
    else
        *source = remote_source(where, kind == NULL ? "" : kind, error);
    if (*folder != NULL || *source != NULL)
        return true;
    g_prefix_error(error, "%s:%u: cannot install %s: ", marketplace->file, entry->line,
                   node_get_text(entry, "name"));
    return false;
}
