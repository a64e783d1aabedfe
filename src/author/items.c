#include "author/items.h"

#include "author/copies.h"
#include "author/header.h"
#include "author/manifests.h"
#include "author/setting-file.h"
#include "base/path.h"
#include "dialect/prose.h"
#include "dialect/reference.h"
#include "doc/document.h"
#include "package/layout.h"

#include <string.h>

/* One item, as the Item* of all its variants. */
typedef struct {
    Editable *package;
    GPtrArray *items;
} Match;

static void
match_clear(Match *match)
{
    g_clear_pointer(&match->items, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Match, match_clear)

static bool
is_setting(const Item *item)
{
    return item->setting != NULL && item->kind != KIND_IGNORE;
}

static char *
path_at(const Item *item, const Destination *to, bool converted)
{
    const char *folder = kind_key(item->kind);

    if (item->kind == KIND_SKILL)
        return g_strdup_printf("%s/%s/" SKILL_FILE, folder, to->name);
    if (item->kind == KIND_IGNORE)
        return g_strdup(settings_universal_path(KIND_IGNORE));
    if (item->kind == KIND_INSTRUCTIONS)
        return g_strdup(item->only_for == NULL ? UNIVERSAL_ROOT_FILE : path_name(item->path));
    if (item->kind == KIND_FILE)
        return g_strdup(item->path);
    return g_strdup_printf("%s/%s%s%s%s", folder, to->name, to->only_for == NULL ? "" : ".",
                           to->only_for == NULL ? "" : to->only_for,
                           converted ? ".md" : layout_suffix_of(item->path));
}

/* Tools go by the `name` key where there is one. */
static Content *
renamed(Content *content, const char *path, const char *name, GError **error)
{
    g_autoptr(GBytes) text = content_read(content, error);
    g_auto(Frontmatter) file = {0};

    if (text == NULL || !frontmatter_parse(slice_of_bytes(text), path, &file, error))
        return NULL;
    if (node_get(file.fields, "name") == NULL)
        return content_ref(content);
    g_autoptr(Node) fields = node_copy(file.fields);
    node_set_string(fields, "name", path_name(name));
    g_autoptr(GBytes) rewritten = header_rewrite(slice_of_bytes(text), &file, fields, file.body);
    return content_new(rewritten);
}

static bool
put_assets(Changeset *changes, const Item *item, const char *path, const Destination *to,
           GError **error)
{
    g_autofree char *folder = path_parent(path);

    for (guint i = 0; i < length_of(item->assets); i++) {
        const Asset *asset = item->assets->pdata[i];
        g_autofree char *place = path_join(folder, asset->path);

        if (!changeset_create(changes, to->package,
                              &(Asset){place, asset->content, asset->executable}, to->force, error))
            return false;
    }
    return true;
}

bool
items_put(Changeset *changes, Studio *studio, const Item *item, const Destination *to,
          GError **error)
{
    if (is_setting(item))
        return setting_insert(changes, studio, to->package, item, to->name, to->force, error);

    bool new_name = item->prose != NULL && !g_str_equal(to->name, item->name);
    bool convert = item->prose != NULL && (to->convert || (new_name && item->prose->toml));
    g_autofree char *path = path_at(item, to, convert);
    g_autoptr(Content) plain = convert ? prose_write_universal(item) : content_ref(item->content);
    g_autoptr(Content) content =
        new_name ? renamed(plain, path, to->name, error) : content_ref(plain);

    return content != NULL &&
           changeset_create(changes, to->package, &(Asset){path, content, item->executable},
                            to->force, error) &&
           put_assets(changes, item, path, to, error);
}

static bool
take_out(Changeset *changes, const Editable *package, const Item *item, GError **error)
{
    g_autofree char *folder = path_parent(item->path);

    if (item->kind == KIND_PERMISSION)
        return setting_swap_rules(changes, package, item->path, item->setting, NULL, error);
    if (is_setting(item))
        return setting_replace(changes, package, item, NULL, error);
    if (item->kind == KIND_SKILL && *folder == '\0')
        return fail(error, E_INVALID, "the skill is the whole of %s", package->name);
    for (guint i = 0; i < length_of(item->assets); i++) {
        g_autofree char *path = path_join(folder, ((const Asset *)item->assets->pdata[i])->path);

        if (!changeset_put(changes, package, path, NULL, false, error))
            return false;
    }
    return changeset_put(changes, package, item->path, NULL, false, error);
}

static bool
answers_to(const Item *item, const char *spec, const char *path)
{
    g_autofree char *id = item_id(item);
    g_autofree char *folder = path_parent(item->path);

    return g_str_equal(id, spec) || g_str_equal(item->name, spec) ||
           (!is_setting(item) && g_strcmp0(item->path, path) == 0) ||
           (item->kind == KIND_SKILL && g_strcmp0(folder, path) == 0);
}

/* `spec` as a path in the package, whether it was typed as one or from the current folder. */
static char *
path_within(const Workspace *workspace, const Editable *package, const char *spec)
{
    g_autofree char *from_root = copies_path(workspace, spec);
    g_autofree char *absolute = workspace_path(workspace, from_root);
    const char *inside = path_below(absolute, package->folder);

    return inside != NULL ? g_strdup(inside) : path_normalize(spec);
}

static bool
match_in(Studio *studio, Editable *package, const ItemQuery *query, Match *match, GError **error)
{
    const GPtrArray *items = editable_items(studio, package, error);
    g_autofree char *path = path_within(studio->project->workspace, package, query->spec);

    for (guint i = 0; i < length_of(items); i++) {
        Item *item = items->pdata[i];
        const Item *other = match->items->len == 0 ? item : match->items->pdata[0];

        if (!answers_to(item, query->spec, path))
            continue;
        if (other->kind != item->kind || (other != item && match->package != package))
            return fail(error, E_CONFLICT,
                        "\"%s\" could be %s/%s of %s or %s/%s of %s\nGive its id, and --from.",
                        query->spec, kind_key(other->kind), other->name, match->package->name,
                        kind_key(item->kind), item->name, package->name);
        match->package = package;
        g_ptr_array_add(match->items, item);
    }
    return items != NULL;
}

static bool
match_in_installed(Studio *studio, const ItemQuery *query, Match *match, GError **error)
{
    if (!studio_survey(studio, NULL))
        return true;
    for (guint i = 0; i < studio->roster->members->len; i++) {
        Editable *package = studio_of_member(studio, studio->roster->members->pdata[i], NULL);

        if (package != NULL && !match_in(studio, package, query, match, error))
            return false;
    }
    return true;
}

/* A claim on the file, or on the skill in the folder, that `spec` names; or on the item. */
static const Claim *
find_copy(const Project *project, const char *spec)
{
    const GPtrArray *claims = ledger_claims(project->ledger, NULL);
    g_autofree char *path = copies_path(project->workspace, spec);

    for (guint i = 0; i < length_of(claims); i++) {
        const Claim *claim = claims->pdata[i];
        const char *rest = path_below(claim->path, path);
        bool is_main = rest != NULL && claim->kind == OUTPUT_FILE && claim->from.item != NULL &&
                       (g_strcmp0(claim->from.conversion, "skill") == 0
                            ? g_str_equal(*rest == '\0' ? path_name(path) : rest, SKILL_FILE)
                            : *rest == '\0');

        if (is_main || claim_names_item(claim, spec))
            return claim;
    }
    return NULL;
}

static bool
match_by_copy(Studio *studio, const ItemQuery *query, Match *match, GError **error)
{
    const Claim *claim = find_copy(studio->project, query->spec);

    if (claim == NULL)
        return true;
    const LockEntry *entry = lock_find(studio->project->lock, claim->from.owner);
    if (entry != NULL && entry->revision != NULL)
        return fail(error, E_INVALID,
                    "%s belongs to %s, a remote package\nTo do without it: outfit uninstall %s",
                    claim->from.item, entry->name, claim->from.item);
    Editable *package = studio_find(studio, claim->from.owner, error);
    return package != NULL &&
           match_in(studio, package, &(ItemQuery){.spec = claim->from.item}, match, error);
}

static bool
keep_variant(const Studio *studio, const ItemQuery *query, Match *match, GError **error)
{
    const Platform *tool = platforms_find(studio->project->platforms, query->platform, error);

    for (guint i = 0; tool != NULL && i < match->items->len; i++) {
        Item *item = match->items->pdata[i];

        if (g_strcmp0(item->only_for, tool->id) == 0) {
            g_ptr_array_set_size(match->items, 0);
            g_ptr_array_add(match->items, item);
        }
    }
    return tool != NULL;
}

/* Leaves `match->items` empty, and `match->package` the one asked for, if nothing answers. */
static bool
find_item(Studio *studio, const ItemQuery *query, Match *match, GError **error)
{
    match->items = g_ptr_array_new();
    match->package = studio_find(studio, query->package, error);
    if (match->package == NULL || !match_in(studio, match->package, query, match, error))
        return false;
    if (query->package == NULL && match->items->len == 0 &&
        !(match_in_installed(studio, query, match, error) &&
          (match->items->len > 0 || match_by_copy(studio, query, match, error))))
        return false;
    return query->platform == NULL || keep_variant(studio, query, match, error);
}

GPtrArray *
items_list(const Changeset *changes, Studio *studio, Editable *package, GError **error)
{
    const GPtrArray *items = editable_items(studio, package, error);
    g_autoptr(Manifest) manifest =
        items == NULL ? NULL : changeset_manifest(changes, package, error);

    if (manifest == NULL)
        return NULL;
    GPtrArray *names = strings_new();
    for (guint i = 0; i < items->len; i++) {
        char *id = item_id(items->pdata[i]);

        if (names->len > 0 && g_str_equal(names->pdata[names->len - 1], id))
            g_free(id);
        else
            g_ptr_array_add(names, id);
    }
    for (guint i = 0; i < manifest->dependencies->len; i++)
        g_ptr_array_add(names,
                        g_strdup(((const Dependency *)manifest->dependencies->pdata[i])->name));
    return names;
}

static bool
fail_no_item(const Changeset *changes, Studio *studio, Editable *package, const char *spec,
             GError **error)
{
    g_autoptr(GPtrArray) names = items_list(changes, studio, package, NULL);
    const char *meant = text_suggest(spec, names);

    fail(error, E_NOT_FOUND, "%s has no \"%s\"", package->name, spec);
    return meant != NULL && error_advise(error, "Did you mean %s?", meant);
}

/* Any file or folder of the package, but those that make it one. */
static bool
remove_files(Changeset *changes, Studio *studio, Editable *package, const char *spec,
             GError **error)
{
    g_autofree char *path = path_within(changes->workspace, package, spec);
    g_autoptr(Tree) tree = tree_open_folder(package->folder, NULL);

    if (text_is_empty(path) || tree == NULL || tree_find(tree, path) == NULL)
        return fail_no_item(changes, studio, package, spec, error);
    g_autofree char *top = g_strndup(path, strcspn(path, "/"));
    if (g_str_equal(path, MANIFEST_NAME) ||
        (editable_is_own(package, changes->workspace) && package_is_bookkeeping(top)))
        return fail(error, E_INVALID, "%s is not content of %s", path, package->name);

    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, path);
    g_autoptr(GPtrArray) files = tree_walk_all(tree, paths, error);
    for (guint i = 0; i < length_of(files); i++) {
        if (!changeset_put(changes, package, ((const TreeEntry *)files->pdata[i])->path, NULL,
                           false, error))
            return false;
    }
    changeset_tell(changes, "removed", path, "from", package->name);
    return files != NULL;
}

bool
items_remove(Changeset *changes, Studio *studio, const ItemQuery *query, GError **error)
{
    Editable *package = studio_find(studio, query->package, error);
    bool was_dependency = false;
    g_auto(Match) match = {0};

    if (package == NULL ||
        !manifests_remove_dependency(changes, studio, package, query->spec, &was_dependency, error))
        return false;
    if (was_dependency)
        return true;
    if (!find_item(studio, query, &match, error))
        return false;
    if (match.items->len == 0)
        return remove_files(changes, studio, package, query->spec, error);
    for (guint i = 0; i < match.items->len; i++) {
        if (!take_out(changes, match.package, match.items->pdata[i], error))
            return false;
    }
    g_autofree char *id = item_id(match.items->pdata[0]);
    changeset_tell(changes, "removed", id, "from", match.package->name);
    return true;
}

static bool
check_name(const Item *item, const char *name, GError **error)
{
    g_autofree char *slug = text_slug(name);

    if (g_str_equal(name, item->name))
        return true;
    if (item->kind > KIND_SKILL && item->kind != KIND_MCP)
        return fail(error, E_INVALID, "a %s has no name of its own to change",
                    kind_noun(item->kind));
    if ((item->kind == KIND_SKILL || item->kind == KIND_AGENT) && !g_str_equal(slug, name))
        return fail(error, E_INVALID,
                    "not every tool loads a %s called \"%s\"\nUse a-z, 0-9 and hyphens: %s",
                    kind_noun(item->kind), name, slug);
    return (*name != '\0' && path_is_safe(name)) ||
           fail(error, E_INVALID, "\"%s\" cannot be the name of a file", name);
}

/* With --force, the item that has the name gives way as a whole, whatever its files are called. */
static bool
clear_place(Changeset *changes, Studio *studio, const Item *item, const Destination *to,
            GError **error)
{
    const GPtrArray *items = editable_items(studio, to->package, error);

    for (guint i = 0; i < length_of(items) && item->prose != NULL; i++) {
        const Item *holder = items->pdata[i];

        if (holder->kind != item->kind || !g_str_equal(holder->name, to->name) ||
            g_strcmp0(holder->only_for, item->only_for) != 0)
            continue;
        if (!to->force)
            return fail(error, E_CONFLICT, "%s already has %s/%s\n--force replaces it.",
                        to->package->name, kind_key(item->kind), to->name);
        if (!take_out(changes, to->package, holder, error))
            return false;
    }
    return items != NULL;
}

static void
warn_of_scripts(const Changeset *changes, const Item *item, const char *id)
{
    g_autoptr(Node) value = setting_to_node(item);
    g_autoptr(GString) text = g_string_new(NULL);

    json_write_compact(value, text);
    if (references_include(text->str, REFERENCE_PLUGIN_ROOT))
        notes_add(changes->workspace->notes, NOTE_WARNING, NULL, id,
                  "the files that it runs stay in the package that it left");
}

bool
items_move(Changeset *changes, Studio *studio, const ItemQuery *query, const char *name,
           const char *to, bool force, GError **error)
{
    g_auto(Match) match = {0};

    if (!find_item(studio, query, &match, error))
        return false;
    if (match.items->len == 0)
        return fail_no_item(changes, studio, match.package, query->spec, error);

    const Item *first = match.items->pdata[0];
    const char *bare = name == NULL ? first->name : path_below(name, kind_key(first->kind));
    Destination place = {.package = to == NULL ? match.package : studio_find(studio, to, error),
                         .name = bare != NULL ? bare : name,
                         .force = force};
    g_autofree char *id = item_id(first);
    g_autofree char *new_id = path_join(kind_key(first->kind), place.name);
    if (place.package == NULL || !check_name(first, place.name, error))
        return false;
    if (place.package == match.package && g_str_equal(id, new_id))
        return fail(error, E_INVALID, "%s is already in %s", id, place.package->name);

    for (guint i = 0; i < match.items->len; i++) {
        const Item *item = match.items->pdata[i];

        place.only_for = item->only_for;
        if (!clear_place(changes, studio, item, &place, error) ||
            !take_out(changes, match.package, item, error) ||
            !items_put(changes, studio, item, &place, error))
            return false;
    }
    if (place.package != match.package && (first->kind == KIND_HOOK || first->kind == KIND_MCP))
        warn_of_scripts(changes, first, id);
    g_autofree char *where = g_strdup_printf("%s in %s", new_id, place.package->name);
    changeset_tell(changes, "moved", id, "to", where);
    return true;
}
