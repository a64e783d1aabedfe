#include "author/copies.h"

#include "base/path.h"
#include "installer/packages/targeting.h"
#include "package/address.h"
#include "publish/exclude.h"

char *
copies_path(const Workspace *workspace, const char *typed)
{
    g_autofree char *here = address_absolute(workspace, workspace->cwd, typed);
    g_autofree char *absolute = fs_stamp(AT_FDCWD, here).type != FS_ABSENT
                                    ? g_steal_pointer(&here)
                                    : address_absolute(workspace, workspace->root, typed);
    g_autofree char *real = fs_real_path_to_be(absolute);
    const char *inside = path_below(real, workspace->root);

    return g_strdup(inside != NULL ? inside : real);
}

static bool
focus_on_claims(Focus *focus, const Project *project, const char *target, GError **error)
{
    const GPtrArray *claims = ledger_claims(project->ledger, NULL);
    g_autofree char *path = copies_path(project->workspace, target);
    g_autoptr(GPtrArray) items = strings_new();
    const Claim *named = NULL;

    for (guint i = 0; i < length_of(claims); i++) {
        const Claim *claim = claims->pdata[i];

        if (path_below(claim->path, path) != NULL && focus->path == NULL)
            focus->path = g_strdup(path);
        if (!claim_names_item(claim, target))
            continue;
        g_autofree char *full = path_join(claim->from.owner, claim->from.item);
        strings_add_once(items, full);
        named = claim;
    }
    if (named == NULL)
        return focus->path != NULL || fail_not_installed(project, target, error);
    g_autofree char *listed = strings_join(items, ", ");
    g_clear_pointer(&focus->path, g_free);
    focus->owner = named->from.owner;
    focus->item = named->from.item;
    return items->len == 1 ||
           fail(error, E_CONFLICT, "\"%s\" could be several items\nName one: %s", target, listed);
}

bool
focus_on(Focus *focus, const Project *project, const char *target, const GPtrArray *platforms,
         GError **error)
{
    focus->platform_ids = targeting_named(project, platforms, error);
    if (focus->platform_ids == NULL || target == NULL)
        return focus->platform_ids != NULL;

    const Dependency *dependency = manifest_find(project->manifest, target);
    const Owner *owner = ledger_find_owner(project->ledger, target);
    g_autofree char *path = copies_path(project->workspace, target);
    if (dependency != NULL)
        focus->owner = dependency->name;
    else if (owner != NULL)
        focus->owner = owner->name;
    else if (g_str_equal(path, OWN_FOLDER) || g_strcmp0(target, project->manifest->name) == 0)
        focus->owner = OWN_CONTENT;
    return focus->owner != NULL || focus_on_claims(focus, project, target, error);
}

void
focus_clear(Focus *focus)
{
    g_free(focus->path);
    g_clear_pointer(&focus->platform_ids, g_ptr_array_unref);
}

bool
focus_is_narrow(const Focus *focus)
{
    return focus->owner != NULL || focus->path != NULL;
}

bool
focus_takes(const Focus *focus, const Claim *claim)
{
    bool loaded = focus->platform_ids->len == 0;

    for (guint i = 0; i < focus->platform_ids->len; i++)
        loaded |= comma_list_contains(claim->from.platforms, focus->platform_ids->pdata[i]);
    return loaded && (focus->owner == NULL || g_str_equal(focus->owner, claim->from.owner)) &&
           (focus->item == NULL || g_strcmp0(focus->item, claim->from.item) == 0) &&
           (focus->path == NULL || path_below(claim->path, focus->path) != NULL);
}

typedef struct {
    const Workspace *workspace;
    const char *top;
    GHashTable *skipped;
    GPtrArray *files;
} Walk;

static void
walk_folder(const Walk *walk, const char *folder)
{
    g_autofree char *absolute = workspace_path(walk->workspace, folder);
    g_autoptr(GPtrArray) names = fs_list(absolute, NULL);

    for (guint i = 0; i < length_of(names); i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = path_join(folder, name);
        g_autofree char *file = path_join(absolute, name);

        if ((walk->skipped != NULL && g_hash_table_contains(walk->skipped, path)) ||
            is_litter_name(name) || is_secret_name(name) || !path_is_safe(name))
            continue;
        FsType type = fs_stamp(AT_FDCWD, file).type;
        if (type == FS_FOLDER)
            walk_folder(walk, path);
        else if (type == FS_FILE)
            g_ptr_array_add(walk->files, g_strdup(path_below(path, walk->top)));
    }
}

GPtrArray *
copies_files_in(const Workspace *workspace, const char *folder, GHashTable *skipped)
{
    Walk walk = {workspace, folder, skipped, strings_new()};

    walk_folder(&walk, folder);
    return walk.files;
}

GHashTable *
copies_whole_files(const Project *project)
{
    const GPtrArray *claims = ledger_claims(project->ledger, NULL);
    GHashTable *owners = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < length_of(claims); i++) {
        const Claim *claim = claims->pdata[i];

        if (claim->kind == OUTPUT_FILE)
            g_hash_table_insert(owners, (gpointer)claim->path, (gpointer)claim->from.owner);
    }
    return owners;
}
