#include "publish/search.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"
#include "publish/bundle.h"
#include "source/registry.h"

#include <string.h>

typedef struct {
    const Workspace *workspace;
    char **words;
    Node *results;
} Search;

/* "kit" and "@team/kit" for the folders of that shape below `shelf`. */
static GPtrArray *
package_names(const char *shelf)
{
    g_autoptr(GPtrArray) tops = fs_list(shelf, NULL);
    GPtrArray *names = strings_new();

    for (guint i = 0; i < length_of(tops); i++) {
        const char *top = tops->pdata[i];
        g_autofree char *folder = path_join(shelf, top);
        g_autoptr(GPtrArray) scoped = *top == '@' ? fs_list(folder, NULL) : NULL;

        if (*top != '@')
            g_ptr_array_add(names, g_strdup(top));
        for (guint j = 0; j < length_of(scoped); j++)
            g_ptr_array_add(names, path_join(top, scoped->pdata[j]));
    }
    return names;
}

static Node *
read_manifest(const Workspace *workspace, const char *folder)
{
    g_autofree char *path = path_join(folder, MANIFEST_NAME);
    g_autoptr(GBytes) text = fs_read(path, LIMIT_CONFIG_BYTES, NULL);
    g_autoptr(GError) problem = NULL;
    Node *manifest =
        text == NULL ? NULL : document_parse(FORMAT_YAML, slice_of_bytes(text), path, &problem);

    if (problem != NULL)
        notes_add(workspace->notes, NOTE_WARNING, NULL, NULL, "%s", problem->message);
    return manifest;
}

static bool
is_wanted(const Search *search, const char *name, const char *description,
          const GPtrArray *keywords)
{
    g_autofree char *joined = strings_join(keywords, " ");
    g_autofree char *text = g_strjoin(" ", name, joined, description, NULL);
    g_autofree char *folded = path_fold(text);

    for (char **word = search->words; *word != NULL; word++) {
        if (strstr(folded, *word) == NULL)
            return false;
    }
    return true;
}

/* `versions` is NULL for a package that is being edited, and has only its manifest's. */
static void
consider(const Search *search, const char *source, const char *name, const char *folder,
         const GPtrArray *versions)
{
    g_autoptr(Node) manifest = read_manifest(search->workspace, folder);
    g_autoptr(GPtrArray) keywords = node_strings(node_get(manifest, "keywords"));
    g_autoptr(GPtrArray) own_version = node_strings(node_get(manifest, "version"));
    const char *description = node_get_text(manifest, "description");

    if (manifest == NULL || !is_wanted(search, name, description, keywords))
        return;
    Node *result = node_append(search->results, node_new_map());
    node_set_string(result, "name", name);
    node_set_string(result, "source", source);
    node_set(result, "versions", node_new_strings(versions != NULL ? versions : own_version));
    node_set_string(result, "description", description);
    node_set(result, "keywords", node_new_strings(keywords));
}

static void
search_editable(const Search *search, const char *source, const char *root)
{
    g_autofree char *shelf = path_join(root, PACKAGES_PATH);
    g_autoptr(GPtrArray) names = package_names(shelf);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *folder = path_join(shelf, names->pdata[i]);

        consider(search, source, names->pdata[i], folder, NULL);
    }
}

static void
search_registry(const Search *search)
{
    g_autofree char *shelf = workspace_path(search->workspace, REGISTRY_PATH);
    g_autoptr(GPtrArray) names = package_names(shelf);

    for (guint i = 0; i < names->len; i++) {
        g_autoptr(GPtrArray) versions = registry_local_versions(search->workspace, names->pdata[i]);

        if (versions->len == 0)
            continue;
        g_autofree char *folder =
            g_build_filename(shelf, names->pdata[i], versions->pdata[0], NULL);
        consider(search, "registry", names->pdata[i], folder, versions);
    }
}

Node *
search_packages(const Workspace *workspace, const char *query, Shelves shelves)
{
    g_autofree char *folded = path_fold(query);
    g_auto(GStrv) words = g_strsplit(folded, " ", -1);
    Search search = {workspace, words, node_new_list()};

    if ((shelves & SHELF_PROJECT) != 0 && workspace->scope == SCOPE_PROJECT)
        search_editable(&search, "project", workspace->root);
    if ((shelves & SHELF_GLOBAL) != 0)
        search_editable(&search, "global", workspace->home);
    if ((shelves & SHELF_REGISTRY) != 0)
        search_registry(&search);
    return search.results;
}
