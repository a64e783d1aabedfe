#include "author/studio.h"

#include "base/path.h"
#include "installer/packages/targeting.h"
#include "package/address.h"
#include "package/layout.h"

static void
editable_free(Editable *editable)
{
    g_clear_pointer(&editable->items, g_ptr_array_unref);
    g_clear_pointer(&editable->package, package_free);
    g_free(editable->name);
    g_free(editable->folder);
    g_free(editable);
}

Studio *
studio_new(Project *project)
{
    Studio *studio = g_new0(Studio, 1);

    studio->project = project;
    studio->request = (Request){.verb = VERB_CHECK, .edits = EDITS_SOURCE};
    studio->editables = g_ptr_array_new_with_free_func((GDestroyNotify)editable_free);
    return studio;
}

void
studio_free(Studio *studio)
{
    if (studio == NULL)
        return;
    g_ptr_array_unref(studio->editables);
    roster_free(studio->roster);
    g_free(studio);
}

bool
studio_survey(Studio *studio, GError **error)
{
    if (studio->roster == NULL)
        studio->roster = roster_draw_up(studio->project, &studio->request, error);
    return studio->roster != NULL;
}

static Editable *
find_or_add(Studio *studio, const char *name, const char *folder)
{
    g_autofree char *real = fs_real_path_to_be(folder);

    for (guint i = 0; i < studio->editables->len; i++) {
        Editable *known = studio->editables->pdata[i];

        if (g_str_equal(known->folder, real))
            return known;
    }
    Editable *editable = g_new0(Editable, 1);
    editable->name = g_strdup(name);
    editable->folder = g_steal_pointer(&real);
    g_ptr_array_add(studio->editables, editable);
    return editable;
}

static Editable *
studio_own_content(Studio *studio)
{
    const Project *project = studio->project;
    g_autofree char *folder = workspace_path(project->workspace, OWN_FOLDER);
    g_autoptr(GPtrArray) tools = targeting_present(project);
    Editable *own = find_or_add(studio, owner_title(OWN_CONTENT), folder);

    if (tools->len > 0 || length_of(project->manifest->platforms) > 0)
        own->owner = OWN_CONTENT;
    return own;
}

bool
editable_is_own(const Editable *editable, const Workspace *workspace)
{
    g_autofree char *folder = workspace_path(workspace, OWN_FOLDER);
    g_autofree char *real = fs_real_path_to_be(folder);

    return g_str_equal(editable->folder, real);
}

Editable *
studio_of_member(Studio *studio, const Member *member, GError **error)
{
    if (g_str_equal(member->name, OWN_CONTENT))
        return studio_own_content(studio);
    if (member->resolved->remote) {
        fail(error, E_INVALID,
             "%s is a remote package, which cannot be changed from here\n"
             "Make a copy of your own: outfit new NAME --from %s",
             member->name, member->name);
        return NULL;
    }
    if (!resolver_open(studio->project->resolver, member->resolved, error))
        return NULL;
    const Package *package = member->resolved->package;
    g_autofree char *folder = path_join(tree_folder(package->tree), package->root);
    Editable *editable = find_or_add(studio, member->name, folder);
    if (ledger_find_owner(studio->project->ledger, member->name) != NULL)
        editable->owner = member->name;
    return editable;
}

/* Gives each installed folder its owner. A manifest that cannot be resolved has none. */
static void
meet_members(Studio *studio)
{
    if (studio->project->manifest->dependencies->len == 0 || !studio_survey(studio, NULL))
        return;
    for (guint i = 0; i < studio->roster->members->len; i++)
        studio_of_member(studio, studio->roster->members->pdata[i], NULL);
}

Editable *
studio_at(Studio *studio, const char *name, const char *absolute_folder)
{
    studio_own_content(studio);
    meet_members(studio);
    return find_or_add(studio, name, absolute_folder);
}

static bool
is_package(const char *folder)
{
    g_autoptr(Tree) tree = tree_open_folder(folder, NULL);

    return tree != NULL && package_has_manifest(tree, "");
}

Editable *
studio_here(Studio *studio)
{
    const char *cwd = studio->project->workspace->cwd;

    return is_package(cwd) ? studio_at(studio, path_name(cwd), cwd) : NULL;
}

static Editable *
find_default(Studio *studio)
{
    const Workspace *workspace = studio->project->workspace;
    g_autofree char *own = workspace_path(workspace, OWN_FOLDER);
    bool in_workspace =
        workspace->scope == SCOPE_USER || (g_str_equal(workspace->cwd, workspace->root) &&
                                           fs_stamp_target(AT_FDCWD, own).type == FS_FOLDER);
    Editable *here = in_workspace ? NULL : studio_here(studio);

    return here != NULL ? here : studio_own_content(studio);
}

static Editable *
find_folder(Studio *studio, const char *spec)
{
    const Workspace *workspace = studio->project->workspace;
    const char *const homes[] = {workspace->root, workspace->home};
    g_autofree char *typed = address_absolute(workspace, workspace->cwd, spec);

    for (size_t i = 0; i < G_N_ELEMENTS(homes) && source_is_package_name(spec); i++) {
        g_autofree char *folder =
            g_build_filename(homes[i], OWN_FOLDER, EMBEDDED_FOLDER, spec, NULL);

        if (fs_stamp_target(AT_FDCWD, folder).type == FS_FOLDER)
            return studio_at(studio, spec, folder);
    }
    if (is_package(typed) || g_str_equal(path_name(typed), OWN_FOLDER))
        return studio_at(studio, path_name(typed), typed);
    return NULL;
}

Editable *
studio_find(Studio *studio, const char *spec, GError **error)
{
    const Project *project = studio->project;

    if (spec == NULL)
        return find_default(studio);
    const Dependency *dependency = manifest_find(project->manifest, spec);
    const char *name = dependency != NULL ? dependency->name : spec;
    if (dependency != NULL || lock_find(project->lock, name) != NULL) {
        if (!studio_survey(studio, error))
            return NULL;
        const Member *member = roster_find(studio->roster, name);
        if (member != NULL && !g_str_equal(name, OWN_CONTENT))
            return studio_of_member(studio, member, error);
    }
    Editable *found = find_folder(studio, spec);
    if (found != NULL)
        return found;
    if (g_str_equal(spec, OWN_CONTENT) || g_strcmp0(spec, project->manifest->name) == 0)
        return studio_own_content(studio);
    fail(error, E_NOT_FOUND, "there is no package \"%s\" to change\nTo make it: outfit new %s",
         spec, path_name(spec));
    return NULL;
}

const GPtrArray *
editable_items(Studio *studio, Editable *editable, GError **error)
{
    const Workspace *workspace = studio->project->workspace;
    g_autoptr(GPtrArray) ids = platforms_ids(studio->project->platforms);

    if (editable->items == NULL && fs_stamp_target(AT_FDCWD, editable->folder).type == FS_ABSENT)
        editable->items = g_ptr_array_new();
    if (editable->items != NULL)
        return editable->items;
    g_autoptr(Package) package = editable_is_own(editable, workspace)
                                     ? package_open_own_content(workspace, NULL, error)
                                     : package_open_folder(editable->folder, error);
    if (package == NULL || !package_load_items(package, NULL, ids, NULL, error))
        return NULL;
    editable->items = g_ptr_array_ref(package->items);
    editable->package = g_steal_pointer(&package);
    return editable->items;
}
