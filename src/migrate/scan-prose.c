/* Finds the rules, commands, agents, skills and plain files that a route leads from. */
#include "migrate/import-private.h"

#include "base/path.h"
#include "package/layout.h"
#include "platform/transform.h"

typedef struct {
    Import *import;
    const Route *route;
    Role role;
    const char *tool;
} Scan;

static void
skip(const Scan *scan, const GError *problem)
{
    notes_add(scan->import->workspace->notes, NOTE_WARNING, NULL, NULL, "not imported: %s",
              problem->message);
}

/* Whether `path` is new and the user's. A file that links bring together is one copy, of the tools
 * of all of them. */
static bool
visit(const Scan *scan, const char *path, Place *place, char **key)
{
    Original *known = NULL;

    if (!import_find(scan->import, path, place))
        return false;
    *key = g_strconcat(kind_key(scan->route->kind), ":", place->path, NULL);
    if (!g_hash_table_lookup_extended(scan->import->by_place, *key, NULL, (gpointer *)&known)) {
        g_hash_table_insert(scan->import->by_place, g_strdup(*key), NULL);
        return path_is_claimable(scan->import->workspace->scope, place->path) &&
               !g_hash_table_contains(scan->import->claimed, place->path);
    }
    if (known != NULL && scan->tool != NULL) {
        strings_add_once(known->tools, scan->tool);
        known->fixed |= !g_str_equal(path, place->path);
    }
    return false;
}

static Content *
content_at(const Scan *scan, const Place *place)
{
    g_autofree char *absolute = workspace_path(scan->import->workspace, place->path);

    return content_new_file(absolute, place->stamp.size);
}

static bool
is_executable(const Place *place)
{
    return (place->stamp.mode & S_IXUSR) != 0;
}

static Original *
add_original(const Scan *scan, Item *item, const char *path, const char *key)
{
    Original *original = import_add(scan->import, scan->role, item, path);

    original->route = scan->role == ROLE_TOOL ? scan->route : NULL;
    if (scan->tool != NULL)
        strings_add_once(original->tools, scan->tool);
    g_hash_table_insert(scan->import->by_place, g_strdup(key), original);
    return original;
}

static bool
add_file_part(Original *original, const char *path, const Place *place, Content *content,
              GError **error)
{
    Digest digest;

    if (!content_text_digest(content, &digest, error))
        return false;
    original_add_part(original, OUTPUT_FILE, place->path, NULL, &digest);
    original->fixed |= !g_str_equal(path, place->path);
    return true;
}

/* `universal` is the path that the route gives it. NULL for a file that is no item. */
static char *
name_of(Kind kind, const char *universal)
{
    const char *below = path_below(universal, kind_key(kind));
    Suffix suffix;

    if (kind == KIND_FILE)
        return g_strdup(universal);
    if (below == NULL || *below == '.' || strstr(below, "/.") != NULL ||
        !layout_read_suffix(path_name(below), &suffix))
        return NULL;
    return g_strndup(below, (size_t)(path_name(below) - below) + suffix.stem_size);
}

static bool
scan_file(const Scan *scan, const char *path, GError **error)
{
    const Route *route = scan->route;
    g_autofree char *universal = route_map(route, path);
    g_autofree char *name = universal == NULL ? NULL : name_of(route->kind, universal);
    g_autofree char *key = NULL;
    Place place;

    if (name == NULL || !path_is_safe(name) || !visit(scan, path, &place, &key))
        return true;
    g_autoptr(Content) found = content_at(scan, &place);
    Transform transform = {.flow = route->flow, .from = path, .to = universal};
    g_autoptr(Content) content =
        route->dialect != NULL ? content_ref(found) : transform_apply(&transform, found, error);
    if (content == NULL)
        return false;

    g_autoptr(Item) item =
        item_new(route->kind, name, route->dialect != NULL ? path : universal, content);
    item->executable = is_executable(&place);
    if (route->kind != KIND_FILE && !prose_read(item, route->options, NULL, error))
        return false;
    Original *original = add_original(scan, g_steal_pointer(&item), path, key);
    return add_file_part(original, path, &place, found, error);
}

static bool
add_skill_files(const Scan *scan, Original *skill, const GPtrArray *files, GError **error)
{
    for (guint i = 0; i < files->len; i++) {
        const char *below = path_below(files->pdata[i], skill->path);
        Place place;

        import_find(scan->import, files->pdata[i], &place);
        g_autoptr(Content) content = content_at(scan, &place);
        if (!add_file_part(skill, files->pdata[i], &place, content, error))
            return false;
        if (!g_str_equal(below, SKILL_FILE))
            g_ptr_array_add(skill->item->assets, asset_new(below, content, is_executable(&place)));
    }
    return true;
}

static bool
scan_skill(const Scan *scan, const char *folder, const char *file, GError **error)
{
    g_autoptr(GPtrArray) files = strings_new();
    g_autofree char *key = NULL;
    Place place;

    if (!visit(scan, file, &place, &key))
        return true;
    if (!import_list(scan->import, folder, files))
        return fail_at(error, E_INVALID, folder, 0,
                       "holds a repository, or a link that cannot be followed");

    g_autoptr(Content) content = content_at(scan, &place);
    g_autoptr(Item) item = item_new(KIND_SKILL, path_name(folder), file, content);
    item->executable = is_executable(&place);
    item->assets = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);
    if (!prose_read(item, NULL, NULL, error))
        return false;
    Original *skill = add_original(scan, g_steal_pointer(&item), folder, key);
    if (add_skill_files(scan, skill, files, error))
        return true;
    g_hash_table_insert(scan->import->by_place, g_strdup(key), NULL);
    g_ptr_array_remove_index(scan->import->originals, scan->import->originals->len - 1);
    return false;
}

static void
scan_skills(const Scan *scan, const char *parent, guint depth)
{
    g_autofree char *absolute = workspace_path(scan->import->workspace, parent);
    g_autoptr(GPtrArray) names = fs_list(absolute, NULL);

    for (guint i = 0; i < length_of(names); i++) {
        const char *name = names->pdata[i];
        g_autofree char *folder = path_join(parent, name);
        g_autofree char *file = path_join(folder, SKILL_FILE);
        g_autoptr(GError) problem = NULL;
        Place place;

        if (*name == '.' || !path_is_safe(name) || !import_find(scan->import, folder, &place))
            continue;
        if (import_type(scan->import, file) != FS_FILE && depth > 1)
            scan_skills(scan, folder, depth - 1);
        else if (import_type(scan->import, file) == FS_FILE &&
                 !scan_skill(scan, folder, file, &problem))
            skip(scan, problem);
    }
}

void
scan_prose(Import *import, const Route *route, Role role, const char *tool)
{
    enum {
        NESTED_SKILLS = 4
    };
    const Scan scan = {import, route, role, tool};

    /* A list in a config is the tool's own affair. */
    if (node_get(route->options, "element_of") != NULL)
        return;
    for (guint i = 0; i < route->from->len; i++) {
        g_autofree char *folder = pattern_folder(route->from->pdata[i]);
        g_autoptr(GPtrArray) files = strings_new();
        Place place;

        if (*folder == '\0' || !import_find(import, folder, &place))
            continue;
        if (route->kind == KIND_SKILL)
            scan_skills(&scan, folder, role == ROLE_MASTER ? NESTED_SKILLS : 1);
        else
            import_list(import, folder, files);
        for (guint k = 0; k < files->len; k++) {
            g_autoptr(GError) problem = NULL;

            if (!scan_file(&scan, files->pdata[k], &problem))
                skip(&scan, problem);
        }
    }
}

guint
scan_masters(Import *import, Kind kind, const char *folder, const char *suffix)
{
    guint first = import->originals->len;
    g_autoptr(GPtrArray) from = strings_new();
    g_autofree char *to = g_strconcat(kind_key(kind), "/**/*.md", NULL);

    g_ptr_array_add(from, g_strconcat(folder, "/**/*", suffix, NULL));
    scan_prose(import, &(Route){.kind = kind, .from = from, .to = to, .dialect = kind_key(kind)},
               ROLE_MASTER, NULL);
    return first;
}
