#include "installer/opkg/index.h"

#include "base/fs.h"
#include "base/limits.h"
#include "base/path.h"
#include "state/found.h"

#include <string.h>
#include <xxhash.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

static void
index_target_free(IndexTarget *target)
{
    g_free(target->path);
    g_free(target->source);
    g_free(target);
}

static void
index_package_free(IndexPackage *package)
{
    g_free(package->name);
    g_free(package->commit);
    g_ptr_array_unref(package->platforms);
    g_ptr_array_unref(package->targets);
    g_free(package);
}

void
index_free(Index *index)
{
    if (index == NULL)
        return;
    g_ptr_array_unref(index->packages);
    node_free(index->document);
    g_bytes_unref(index->text);
    g_free(index);
}

IndexTarget *
index_target_new(const char *path, const char *source)
{
    IndexTarget target = {.path = g_strdup(path), .source = g_strdup(source)};

    return g_memdup2(&target, sizeof target);
}

static bool
fail_shape(const Node *node, const char *expected, GError **error)
{
    return fail_at(error, E_INVALID, OPKG_INDEX_PATH, node->line, "%s", expected);
}

static char *
path_in_workspace(const Workspace *workspace, const char *listed)
{
    g_autofree char *absolute = workspace_path(workspace, listed);
    const char *inside = path_below(absolute, workspace->root);
    g_autofree char *path = inside == NULL ? NULL : path_normalize(inside);

    if (text_is_empty(path) || !path_is_claimable(SCOPE_PROJECT, path))
        return NULL;
    return g_steal_pointer(&path);
}

static bool
read_target(const Workspace *workspace, const char *source, const Node *node, IndexPackage *package,
            GError **error)
{
    const char *listed = node_is(node, NODE_MAP) ? node_get_text(node, "target") : node_text(node);
    const char *merge = node_get_text(node, "merge");

    if (listed == NULL)
        return fail_shape(node, "this file has no `target`", error);
    g_autofree char *path = path_in_workspace(workspace, listed);
    if (path == NULL)
        return fail_at(error, E_UNSAFE, OPKG_INDEX_PATH, node->line,
                       "%s is not a path that a package may write", listed);

    IndexTarget *target = index_target_new(path, source);
    target->is_folder = g_str_has_suffix(source, "/") || g_str_has_suffix(listed, "/");
    target->is_section = g_strcmp0(merge, "composite") == 0;
    target->keys = node_get(node, "keys");
    target->hash = node_get_text(node, "hash");
    target->source_hash = node_get_text(node, "sourceHash");
    target->is_merged =
        !target->is_section &&
        (target->keys != NULL || g_strcmp0(merge, "deep") == 0 || g_strcmp0(merge, "shallow") == 0);
    g_ptr_array_add(package->targets, target);
    return true;
}

/* Its cache has a folder for each commit: cache/git/REPOSITORY/COMMIT. */
static char *
read_commit(const Node *node, const char *folder)
{
    const char *whole = node_get_text(node_get(node, "marketplace"), "commitSha");
    const char *cache = folder == NULL ? NULL : strstr(folder, "/cache/git/");
    g_auto(GStrv) parts = g_strsplit(cache == NULL ? "" : cache + strlen("/cache/git/"), "/", 3);
    const char *commit = g_strv_length(parts) >= 2 ? parts[1] : NULL;

    /* A marketplace's commit is not that of a plugin which it lists from another repository. */
    if (whole != NULL && commit != NULL && g_str_has_prefix(whole, commit))
        commit = whole;
    if (text_is_empty(commit) || !text_is_hex(commit))
        return NULL;
    return g_strdup(commit);
}

static bool
is_own_folder(const Workspace *workspace, const char *folder)
{
    g_autofree char *absolute = workspace_path(workspace, folder == NULL ? "" : folder);
    g_autofree char *normal = g_canonicalize_filename(absolute, NULL);

    return g_strcmp0(path_below(normal, workspace->root), OWN_FOLDER) == 0;
}

static bool
read_package(const Workspace *workspace, const Node *node, Index *index, GError **error)
{
    const char *folder = node_get_text(node, "path");
    const Node *files = node_get(node, "files");
    IndexPackage package = {
        .name = g_ascii_strdown(is_own_folder(workspace, folder) ? OWN_CONTENT : node->key, -1),
        .folder = folder,
        .version = node_get_text(node, "version"),
        .prefix = node_get_text(node, "namespace"),
        .commit = read_commit(node, folder),
        .is_subset = g_strcmp0(node_get_text(node, "installScope"), "subset") == 0,
        .platforms = node_strings(node_get(node, "platforms")),
        .targets = g_ptr_array_new_with_free_func((GDestroyNotify)index_target_free),
    };

    g_ptr_array_add(index->packages, g_memdup2(&package, sizeof package));
    if (!node_is(node, NODE_MAP) || node_is(files, NODE_LIST) || node_text(files) != NULL)
        return fail_shape(node, "a package must have `files`, each with its targets", error);
    for (guint i = 0; i < node_length(files); i++) {
        const Node *targets = node_at(files, i);
        bool is_list = node_is(targets, NODE_LIST);

        for (guint k = 0; k < (is_list ? node_length(targets) : 1); k++) {
            if (!read_target(workspace, targets->key, is_list ? node_at(targets, k) : targets,
                             &package, error))
                return false;
        }
    }
    return true;
}

static bool
read_index(const Workspace *workspace, Index *index, GError **error)
{
    g_autofree char *path = workspace_path(workspace, OPKG_INDEX_PATH);

    index->text = fs_read(path, LIMIT_CONFIG_BYTES, error);
    if (index->text == NULL)
        return false;
    index->document =
        document_parse(FORMAT_YAML, slice_of_bytes(index->text), OPKG_INDEX_PATH, error);
    if (index->document == NULL)
        return false;

    const Node *packages = node_get(index->document, "packages");
    if (!node_is(packages, NODE_MAP) && !node_is(packages, NODE_NULL))
        return fail_shape(index->document, "`packages` must list the packages by name", error);
    for (guint i = 0; i < node_length(packages); i++) {
        if (!read_package(workspace, node_at(packages, i), index, error))
            return false;
    }
    return true;
}

Index *
index_load(const Workspace *workspace, GError **error)
{
    g_autoptr(Index) index = g_new0(Index, 1);

    index->packages = g_ptr_array_new_with_free_func((GDestroyNotify)index_package_free);
    if (read_index(workspace, index, error))
        return g_steal_pointer(&index);
    error_advise(error,
                 "outfit takes OpenPackage's files over by this index. Mend it, or delete it "
                 "to have them count as your own.");
    return NULL;
}

/* How many bytes JavaScript turns into one U+FFFD: as many as could begin a character. */
static size_t
invalid_length(const guchar *at, size_t left)
{
    size_t most = *at >= 0xF5 || *at < 0xE0 ? 1 : *at >= 0xF0 ? 3 : 2;
    guchar lowest = *at == 0xE0 ? 0xA0 : *at == 0xF0 ? 0x90 : 0x80;
    guchar highest = *at == 0xED ? 0x9F : *at == 0xF4 ? 0x8F : 0xBF;
    size_t length = 1;

    while (length < MIN(most, left) && at[length] >= lowest && at[length] <= highest) {
        length++;
        lowest = 0x80;
        highest = 0xBF;
    }
    return length;
}

/* g_utf8_make_valid counts its replacements in another way, and replaces NUL too. */
static GString *
as_javascript_reads(Slice text)
{
    GString *out = g_string_sized_new(text.size);
    const char *end = text.data + text.size;

    for (const char *at = text.data, *stop; at < end; at = stop) {
        bool valid = g_utf8_validate_len(at, (gsize)(end - at), &stop);

        g_string_append_len(out, at, stop - at);
        if (valid)
            break;
        if (*stop == '\0')
            g_string_append_c(out, '\0');
        else
            g_string_append(out, REPLACEMENT_CHARACTER);
        stop += invalid_length((const guchar *)stop, (size_t)(end - stop));
    }
    return out;
}

static bool
hashes_to(Slice text, const char *hash)
{
    g_autofree char *hex =
        g_strdup_printf("%016" G_GINT64_MODIFIER "x", (guint64)XXH3_64bits(text.data, text.size));

    return g_str_equal(hex, hash);
}

bool
index_hash_matches(const char *hash, Slice text)
{
    if (hash == NULL || hashes_to(text, hash))
        return hash != NULL;
    g_autoptr(GString) lossy = as_javascript_reads(text);
    Slice read = slice_of_string(lossy);
    if (hashes_to(read, hash) || slice_is_binary(text))
        return hashes_to(read, hash);

    g_autoptr(GBytes) with_lf = text_with_line_ends(read, "\n");
    g_autoptr(GBytes) with_crlf = text_with_line_ends(read, "\r\n");
    return hashes_to(slice_of_bytes(with_lf), hash) || hashes_to(slice_of_bytes(with_crlf), hash);
}
