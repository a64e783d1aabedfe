#include "state/place.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>

#define MOST_LINKS 40

struct Places {
    const Workspace *workspace;
    int root;
    GStringChunk *strings;
    GHashTable *folders;  /* Path as given to Place*. */
    GHashTable *listings; /* Folder to a table from folded name to name. */
};

Places *
places_new(const Workspace *workspace, int root)
{
    Places *places = g_new0(Places, 1);

    places->workspace = workspace;
    places->root = root;
    places->strings = g_string_chunk_new(4096);
    places->folders = g_hash_table_new_full(text_hash, g_str_equal, NULL, g_free);
    places->listings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    return places;
}

void
places_free(Places *places)
{
    if (places == NULL)
        return;
    g_hash_table_unref(places->folders);
    g_hash_table_unref(places->listings);
    g_string_chunk_free(places->strings);
    g_free(places);
}

void
places_forget(Places *places)
{
    g_hash_table_remove_all(places->folders);
    g_hash_table_remove_all(places->listings);
}

static const char *
keep_joined(Places *places, const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);

    return g_string_chunk_insert(places->strings, path);
}

static bool find(Places *places, const char *path, guint links, Place *place, GError **error);

/* The absolute path that a link names, also when nothing is there yet. */
static char *
link_target(const char *link)
{
    char *real = fs_real_path(link);

    if (real != NULL)
        return real;
    g_autofree char *text = g_file_read_link(link, NULL);
    g_autofree char *folder = path_parent(link);
    return text == NULL ? g_strdup(link) : g_canonicalize_filename(text, folder);
}

static bool
follow(Places *places, const char *link, guint links, Place *place, GError **error)
{
    const Workspace *workspace = places->workspace;
    g_autofree char *absolute = workspace_path(workspace, link);
    g_autofree char *target = link_target(absolute);
    const char *inside = path_below(target, workspace->root);

    if (links == MOST_LINKS)
        return fail(error, E_UNSAFE, "%s is a link that leads in a circle", link);
    if (inside == NULL && workspace->scope == SCOPE_PROJECT)
        return fail(error, E_UNSAFE,
                    "%s is a link that leaves the project, for %s\n"
                    "outfit writes only inside the project. Remove the link, or install with -g.",
                    link, target);
    const char *path = keep_joined(places, "", inside != NULL ? inside : target);
    if (*path != '\0' && !path_is_safe(path + (*path == '/')))
        return fail(error, E_UNSAFE, "%s is a link to %s, where outfit never writes", link, path);
    return find(places, path, links + 1, place, error);
}

static const Place *
find_folder(Places *places, const char *path, guint links, GError **error)
{
    Place *folder = g_hash_table_lookup(places->folders, path);
    Place found;

    if (folder != NULL)
        return folder;
    char *kept = g_string_chunk_insert(places->strings, path);
    if (!find(places, kept, links, &found, error))
        return NULL;
    folder = g_memdup2(&found, sizeof found);
    g_hash_table_insert(places->folders, kept, folder);
    return folder;
}

static bool
find(Places *places, const char *path, guint links, Place *place, GError **error)
{
    *place = (Place){.path = path, .stamp.type = FS_FOLDER};
    if (*path == '\0' || g_str_equal(path, "/"))
        return true;

    g_autofree char *parent = path_parent(path);
    const Place *folder = find_folder(places, parent, links, error);
    if (folder == NULL)
        return false;
    if (!g_str_equal(folder->path, parent))
        place->path = keep_joined(places, folder->path, path_name(path));
    if (folder->stamp.type != FS_FOLDER) {
        bool is_obstacle = folder->stamp.type != FS_ABSENT;

        place->stamp.type = FS_ABSENT;
        place->first_absent = is_obstacle ? folder->path : folder->first_absent;
        place->obstacle = is_obstacle ? folder->path : folder->obstacle;
        return true;
    }
    place->stamp = fs_stamp(places->root, place->path);
    if (place->stamp.type == FS_ABSENT)
        place->first_absent = place->path;
    return place->stamp.type != FS_LINK || follow(places, place->path, links, place, error);
}

bool
places_find(Places *places, const char *path, Place *place, GError **error)
{
    const char *inside = *path == '/' ? path_below(path, places->workspace->root) : NULL;

    return find(places, inside != NULL ? inside : path, 0, place, error);
}

static GHashTable *
list_folded(Places *places, const char *folder)
{
    GHashTable *listing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *absolute = workspace_path(places->workspace, folder);
    g_autoptr(GDir) dir = g_dir_open(absolute, 0, NULL);

    for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;)
        g_hash_table_insert(listing, path_fold(name), g_strdup(name));
    return listing;
}

const char *
places_find_lookalike(Places *places, const char *path)
{
    g_autofree char *folder = path_parent(path);
    g_autofree char *folded = path_fold(path_name(path));
    GHashTable *listing = g_hash_table_lookup(places->listings, folder);

    if (listing == NULL) {
        listing = list_folded(places, folder);
        g_hash_table_insert(places->listings, g_strdup(folder), listing);
    }
    const char *name = g_hash_table_lookup(listing, folded);
    return name == NULL ? NULL : keep_joined(places, folder, name);
}
