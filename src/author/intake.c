#include "author/intake.h"

#include "author/copies.h"
#include "author/items.h"
#include "author/setting-file.h"
#include "base/limits.h"
#include "base/path.h"
#include "installer/packages/targeting.h"
#include "package/layout.h"
#include "plan/patch.h"
#include "publish/exclude.h"
#include "state/inspect.h"

#include <string.h>

/* A place in which a tool keeps one kind. */
typedef struct {
    const Target *target;
    const Route *route;
    const char *place; /* A pattern, or a file. */
    bool served;       /* The package is installed for this tool. */
} Drawer;

typedef struct {
    Changeset *changes;
    Studio *studio;
    const Intake *intake;
    GArray *drawers;    /* Those of the tools in use first. */
    GHashTable *owners; /* Of the files that outfit wrote whole, by path. */
    GPtrArray *others;  /* Files that are no item. */
    guint items;
} Taker;

static bool
is_id(const char *spec, Kind *kind)
{
    g_autofree char *first = g_strndup(spec, strcspn(spec, "/"));

    return strchr(spec, '/') != NULL && kind_from_key(first, kind) && *kind <= KIND_SKILL;
}

bool
intake_wants(const Workspace *workspace, const char *spec)
{
    g_autofree char *path = copies_path(workspace, spec);
    g_autofree char *absolute = workspace_path(workspace, path);
    g_autoptr(Source) source = source_parse(spec, NULL);
    FsType type = fs_stamp_target(AT_FDCWD, absolute).type;
    Kind kind;

    if (type == FS_ABSENT)
        return is_id(spec, &kind);
    if (type != FS_FOLDER)
        return source == NULL || source->kind != SOURCE_ARCHIVE;
    g_autoptr(Tree) tree = tree_open_folder(absolute, NULL);
    return tree == NULL || !package_has_manifest(tree, "");
}

static GPtrArray *
served_tools(const Taker *taker)
{
    const Project *project = taker->studio->project;
    const char *owner = taker->intake->package->owner;
    bool is_own = g_strcmp0(owner, OWN_CONTENT) == 0;
    GPtrArray *ids = is_own ? targeting_recorded(project, NULL, NULL) : strings_new();

    if (is_own && length_of(ids) == 0) {
        g_clear_pointer(&ids, g_ptr_array_unref);
        return targeting_present(project);
    }
    if (owner != NULL && !is_own)
        targeting_add_served(project, owner, ids);
    return ids;
}

static void
add_drawers_of(Taker *taker, const Target *target, bool served)
{
    for (guint i = 0; i < target->imports->len; i++) {
        const Route *route = target->imports->pdata[i];

        for (guint j = 0; route->dialect != NULL && j < route->from->len; j++) {
            Drawer drawer = {target, route, route->from->pdata[j], served};

            g_array_append_val(taker->drawers, drawer);
        }
    }
}

static bool
add_drawers(Taker *taker, const GPtrArray *ids, GError **error)
{
    const Project *project = taker->studio->project;
    const Targets *targets = platforms_targets(project->platforms, project->workspace, ids, error);
    g_autoptr(GPtrArray) served = served_tools(taker);

    for (guint i = 0; targets != NULL && i < targets->list->len; i++) {
        const Target *target = targets->list->pdata[i];

        if (target->platform != NULL)
            add_drawers_of(taker, target, strings_contain(served, target->platform->id));
    }
    return targets != NULL;
}

static bool
find_drawers(Taker *taker, GError **error)
{
    const Project *project = taker->studio->project;
    g_autoptr(GPtrArray) ids = NULL;

    if (taker->intake->platform != NULL) {
        g_autoptr(GPtrArray) typed = g_ptr_array_new();

        g_ptr_array_add(typed, (gpointer)taker->intake->platform);
        ids = targeting_named(project, typed, error);
        return ids != NULL && add_drawers(taker, ids, error);
    }
    g_autoptr(GPtrArray) all = platforms_ids(project->platforms);
    ids = targeting_present(project);
    return add_drawers(taker, ids, error) && add_drawers(taker, all, error);
}

/* The name of the item that `path` is in this drawer, or NULL. */
static char *
name_in(const Drawer *drawer, const char *path)
{
    g_autofree char *folder = pattern_folder(drawer->place);
    const char *rest = path_below(path, folder);
    const char *suffix = strrchr(drawer->place, '*');

    if (rest == NULL || suffix == NULL || !g_str_has_suffix(rest, suffix + 1))
        return NULL;
    return g_strndup(rest, strlen(rest) - strlen(suffix + 1));
}

static const Drawer *
find_drawer(const Taker *taker, const char *path, bool skill, char **name)
{
    for (guint i = 0; i < taker->drawers->len; i++) {
        const Drawer *drawer = &g_array_index(taker->drawers, Drawer, i);
        Kind kind = drawer->route->kind;

        if ((skill ? kind == KIND_SKILL : kind < KIND_SKILL) &&
            (*name = name_in(drawer, path)) != NULL)
            return drawer;
    }
    return NULL;
}

static Asset *
read_file(const Taker *taker, const char *path, const char *name, GError **error)
{
    g_autofree char *absolute = workspace_path(taker->changes->workspace, path);
    g_autoptr(GBytes) bytes = fs_read(absolute, LIMIT_FILE_BYTES, error);
    g_autoptr(Content) content = bytes == NULL ? NULL : content_new(bytes);

    if (content == NULL)
        return NULL;
    return asset_new(name, content, (fs_stamp_target(AT_FDCWD, absolute).mode & S_IXUSR) != 0);
}

static Item *
read_item(const Taker *taker, Kind kind, const char *name, const char *path, const Drawer *drawer,
          GError **error)
{
    Asset *file = read_file(taker, path, path, error);

    if (file == NULL)
        return NULL;
    g_autoptr(Item) item = item_new(kind, name, path, file->content);
    asset_free(file);
    if (!prose_read(item, drawer == NULL ? NULL : drawer->route->options,
                    taker->changes->workspace->notes, error))
        return NULL;
    return g_steal_pointer(&item);
}

static void
take_over(const Taker *taker, const char *path, Content *content)
{
    Claim claim = {.kind = OUTPUT_FILE, .path = path, .from.owner = taker->intake->package->owner};

    if (!g_hash_table_contains(taker->owners, path) &&
        content_text_digest(content, &claim.digest, NULL))
        wish_take(taker->changes->takings, &claim);
}

static bool
put_item(Taker *taker, const Item *item, const Drawer *drawer, GError **error)
{
    const Intake *intake = taker->intake;
    bool variant = intake->variants && drawer != NULL && item->kind < KIND_SKILL;
    Destination to = {intake->package, item->name, variant ? drawer->target->platform->id : NULL,
                      drawer != NULL, intake->force};
    g_autofree char *id = item_id(item);
    g_autofree char *folder = path_parent(item->path);

    taker->items++;
    if (!items_put(taker->changes, taker->studio, item, &to, error))
        return false;
    changeset_tell(taker->changes, "added", id, "to", intake->package->name);
    if (drawer == NULL || !drawer->served || item->kind == KIND_PERMISSION)
        return true;
    if (item->setting != NULL)
        setting_take_over(taker->changes, intake->package->owner, item, drawer->route->options);
    else
        take_over(taker, item->path, item->content);
    for (guint i = 0; i < length_of(item->assets); i++) {
        const Asset *asset = item->assets->pdata[i];
        g_autofree char *path = path_join(folder, asset->path);

        take_over(taker, path, asset->content);
    }
    return true;
}

static bool
add_skill(Taker *taker, const char *folder, GError **error)
{
    g_autofree char *path = path_join(folder, SKILL_FILE);
    g_autofree char *within = NULL;
    const Drawer *drawer = find_drawer(taker, path, true, &within);
    g_autoptr(Item) skill = read_item(taker, KIND_SKILL, path_name(folder), path, drawer, error);
    g_autoptr(GPtrArray) files = copies_files_in(taker->changes->workspace, folder, NULL);

    if (skill == NULL)
        return false;
    skill->assets = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *file = path_join(folder, files->pdata[i]);

        if (g_str_equal(file, path))
            continue;
        Asset *asset = read_file(taker, file, files->pdata[i], error);
        if (asset == NULL)
            return false;
        g_ptr_array_add(skill->assets, asset);
    }
    return put_item(taker, skill, drawer, error);
}

/* A shared file as it is without what outfit has put in it. */
static Content *
users_part(const Taker *taker, const char *path, GError **error)
{
    Ledger *ledger = taker->studio->project->ledger;
    g_autofree char *absolute = workspace_path(taker->changes->workspace, path);
    g_autoptr(GBytes) text = fs_read(absolute, LIMIT_CONFIG_BYTES, error);
    g_autoptr(GPtrArray) claims = text == NULL ? NULL : ledger_claims_at(ledger, path, error);
    g_auto(Patch) patch = {.name = path};

    if (claims == NULL)
        return NULL;
    g_autoptr(Sightings) seen = inspect_claims(ledger, claims);
    for (const Sighting *each = seen->list; each < seen->list + seen->count; each++) {
        if (each->claim->address != NULL && each->found.exists)
            patch_remove(&patch, each->claim, &each->found);
    }
    g_autoptr(GBytes) rest =
        seen->count == 0 ? g_bytes_ref(text) : patch_apply(&patch, text, NULL, error);
    return rest == NULL ? NULL : content_new(rest);
}

static bool
add_settings(Taker *taker, const char *path, const Drawer *drawer, GError **error)
{
    g_autoptr(Content) content = users_part(taker, path, error);
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)item_free);
    Secret secret;

    if (content == NULL)
        return false;
    g_autoptr(Item) file = item_new(drawer->route->kind, "settings", path, content);
    if (!settings_read(file, NULL, drawer->route->options, items, taker->changes->workspace->notes,
                       error))
        return false;
    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        g_autoptr(Node) value = item->kind == KIND_PERMISSION ? NULL : setting_to_node(item);

        if (setting_find_secret(value, slice_of(""), &secret))
            return fail_at(
                error, E_UNSAFE, path, 0,
                "%s holds %s\nRefer to a variable instead, or have `outfit import` do so.",
                item->name, secret.kind);
        if (!put_item(taker, item, drawer, error))
            return false;
    }
    return true;
}

static bool
add_instructions(Taker *taker, const char *path, GError **error)
{
    const Editable *package = taker->intake->package;
    g_autoptr(Content) content = package->owner != NULL ? NULL : users_part(taker, path, error);

    if (package->owner != NULL)
        return fail(error, E_INVALID,
                    "%s would then hold its text twice\n`outfit import` moves it into " OWN_FOLDER
                    "/.",
                    path);
    if (content == NULL)
        return false;
    g_autoptr(Item) item = item_new(KIND_INSTRUCTIONS, "AGENTS", path, content);
    return put_item(taker, item, NULL, error);
}

/* Sets `*known` if some tool keeps settings or its instructions in this file. */
static bool
add_shared_file(Taker *taker, const char *path, bool *known, GError **error)
{
    bool done[KIND_COUNT] = {false};

    for (guint i = 0; i < taker->drawers->len; i++) {
        const Drawer *drawer = &g_array_index(taker->drawers, Drawer, i);
        Kind kind = drawer->route->kind;

        if (kind < KIND_INSTRUCTIONS || kind >= KIND_IGNORE || done[kind] ||
            !g_str_equal(drawer->place, path))
            continue;
        *known = done[kind] = true;
        if (!(kind == KIND_INSTRUCTIONS ? add_instructions(taker, path, error)
                                        : add_settings(taker, path, drawer, error)))
            return false;
    }
    return true;
}

static bool
add_file(Taker *taker, const char *path, GError **error)
{
    g_autofree char *name = NULL;
    const Drawer *drawer = find_drawer(taker, path, false, &name);
    Kind kind = drawer != NULL ? drawer->route->kind : layout_kind_of_file(path);
    bool shared = false;

    if (drawer == NULL && kind < KIND_SKILL)
        name = g_strndup(path_name(path), strlen(path_name(path)) - strlen(layout_suffix_of(path)));
    if (name != NULL) {
        g_autoptr(Item) item = read_item(taker, kind, name, path, drawer, error);

        return item != NULL && put_item(taker, item, drawer, error);
    }
    if (!add_shared_file(taker, path, &shared, error))
        return false;
    if (!shared)
        g_ptr_array_add(taker->others, g_strdup(path));
    return true;
}

/* The outermost folder of a skill that `file` lies in, from `top` down. Or NULL. */
static char *
find_skill(const Workspace *workspace, const char *top, const char *file)
{
    for (const char *end = file + strlen(top); end != NULL; end = strchr(end + 1, '/')) {
        g_autofree char *folder = g_strndup(file, (size_t)(end - file));
        g_autofree char *skill = path_join(folder, SKILL_FILE);
        g_autofree char *absolute = workspace_path(workspace, skill);

        if (fs_stamp_target(AT_FDCWD, absolute).type == FS_FILE)
            return g_steal_pointer(&folder);
    }
    return NULL;
}

/* What outfit wrote in the folder has a source already. */
static bool
add_folder(Taker *taker, const char *folder, GError **error)
{
    const Workspace *workspace = taker->changes->workspace;
    g_autoptr(GPtrArray) files = copies_files_in(workspace, folder, taker->owners);

    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = path_join(folder, files->pdata[i]);
        g_autofree char *skill = find_skill(workspace, folder, path);

        if (skill == NULL ? !add_file(taker, path, error)
                          : g_str_equal(path_below(path, skill), SKILL_FILE) &&
                                !add_skill(taker, skill, error))
            return false;
    }
    return true;
}

/* Files that are no items go to root/, unless they only lay beside some. */
static bool
add_others(const Taker *taker, GError **error)
{
    const Intake *intake = taker->intake;

    for (guint i = 0; i < taker->others->len; i++) {
        const char *path = taker->others->pdata[i];
        g_autofree char *place = path_join(ROOT_FOLDER, *path == '/' ? path_name(path) : path);

        if (taker->items > 0) {
            notes_add(taker->changes->workspace->notes, NOTE_INFO, NULL, path,
                      "not an item; name such a file alone to add it to root/");
            continue;
        }
        Asset *file = read_file(taker, path, place, error);
        bool added = file != NULL &&
                     changeset_create(taker->changes, intake->package, file, intake->force, error);
        g_clear_pointer(&file, asset_free);
        if (!added)
            return false;
        changeset_tell(taker->changes, "added", place, "to", intake->package->name);
    }
    return true;
}

/* The file of the item `id` in the tools' folders. */
static char *
locate_id(const Taker *taker, const char *id, Kind kind, GError **error)
{
    const char *name = path_below(id, kind_key(kind));
    g_autoptr(GPtrArray) found = strings_new();

    for (guint i = 0; i < taker->drawers->len; i++) {
        const Drawer *drawer = &g_array_index(taker->drawers, Drawer, i);
        const char *wildcard = strrchr(drawer->place, '*');

        if (drawer->route->kind != kind || wildcard == NULL)
            continue;
        g_autofree char *folder = pattern_folder(drawer->place);
        g_autofree char *path = g_strconcat(
            folder, "/", name, kind == KIND_SKILL ? "/" SKILL_FILE : wildcard + 1, NULL);
        g_autofree char *absolute = workspace_path(taker->changes->workspace, path);
        if (fs_stamp_target(AT_FDCWD, absolute).type == FS_FILE)
            strings_add_once(found, path);
    }
    if (found->len == 1)
        return g_strdup(found->pdata[0]);
    g_autofree char *listed = strings_join(found, ", ");
    if (found->len == 0)
        fail(error, E_NOT_FOUND, "no tool's folder here holds %s", id);
    else
        fail(error, E_CONFLICT, "%s is in several tools: %s\nChoose one with --platform.", id,
             listed);
    return NULL;
}

static bool
add_path(Taker *taker, const char *path, GError **error)
{
    const Editable *package = taker->intake->package;
    g_autofree char *absolute = workspace_path(taker->changes->workspace, path);
    g_autofree char *as_skill = path_join(path, SKILL_FILE);
    g_autofree char *parent = path_parent(path);
    const char *owner = g_hash_table_lookup(taker->owners, path);

    if (owner == NULL)
        owner = g_hash_table_lookup(taker->owners, as_skill);
    if (*path == '\0' || path_below(absolute, package->folder) != NULL ||
        path_below(package->folder, absolute) != NULL)
        return fail(error, E_INVALID, "%s is or holds %s itself", absolute, package->name);
    if (owner != NULL && g_strcmp0(owner, package->owner) == 0)
        return fail(error, E_CONFLICT,
                    "%s comes from %s already\nTo carry an edit back: outfit sync --push", path,
                    package->name);
    if (is_secret_name(path_name(path)))
        return fail(error, E_UNSAFE, "%s holds secrets, which do not belong in a package", path);
    if (g_str_equal(path_name(path), SKILL_FILE))
        return add_skill(taker, parent, error);
    if (g_hash_table_contains(taker->owners, as_skill))
        return add_skill(taker, path, error);
    bool is_folder = fs_stamp_target(AT_FDCWD, absolute).type == FS_FOLDER;
    return (is_folder ? add_folder : add_file)(taker, path, error) && add_others(taker, error);
}

bool
intake_add(Changeset *changes, Studio *studio, const Intake *intake, const char *spec,
           GError **error)
{
    g_autoptr(GArray) drawers = g_array_new(FALSE, FALSE, sizeof(Drawer));
    g_autoptr(GHashTable) owners = copies_whole_files(studio->project);
    g_autoptr(GPtrArray) others = strings_new();
    Taker taker = {changes, studio, intake, drawers, owners, others, 0};
    g_autofree char *path = copies_path(changes->workspace, spec);
    g_autofree char *absolute = workspace_path(changes->workspace, path);
    Kind kind;

    if (!find_drawers(&taker, error))
        return false;
    if (fs_stamp_target(AT_FDCWD, absolute).type == FS_ABSENT) {
        if (!is_id(spec, &kind))
            return fail(error, E_NOT_FOUND, "there is no %s", spec);
        g_free(path);
        path = locate_id(&taker, spec, kind, error);
    }
    return path != NULL && add_path(&taker, path, error) &&
           (taker.items + others->len > 0 ||
            fail(error, E_NOT_FOUND, "%s holds nothing of your own to add", spec));
}
