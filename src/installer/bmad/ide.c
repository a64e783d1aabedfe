#include "installer/bmad/ide.h"

#include "base/path.h"
#include "platform/place.h"

#include <string.h>

#define USUAL_PREFIX "bmad"

static void
ide_free(gpointer data)
{
    Ide *ide = data;

    g_free(ide->folder);
    g_free(ide->shared);
    g_free(ide->skills);
    g_ptr_array_unref(ide->formerly);
    g_free(ide);
}

static char *
project_folder(const Platform *platform, const char *pattern)
{
    if (pattern == NULL)
        return NULL;
    g_autoptr(GString) path = g_string_new(pattern);
    if (platform->root_dir != NULL)
        g_string_replace(path, "{rootDir}", platform->root_dir, 0);
    return place_in_project(path->str);
}

/* With links resolved, as dotfiles are often linked. */
static char *
home_folder(const Workspace *workspace, const Node *definition, const char *pattern)
{
    const Node *env = node_get(node_get(definition, "user"), "env");
    g_autofree char *place = pattern == NULL ? NULL : place_in_home(pattern, workspace->home, env);
    g_autofree char *absolute =
        place == NULL ? NULL : g_canonicalize_filename(place, workspace->home);

    return absolute == NULL ? NULL : fs_real_path_to_be(absolute);
}

/* Cline's .clinerules may be a file. */
static bool
is_behind_a_file(const Workspace *workspace, const char *folder)
{
    g_autofree char *top = g_strndup(folder, strcspn(folder, "/"));
    g_autofree char *absolute = workspace_path(workspace, top);

    return fs_stamp_target(AT_FDCWD, absolute).type == FS_FILE;
}

static Ide *
ide_new(const Workspace *workspace, const Platform *platform, const Node *definition)
{
    const Node *data = node_get(definition, "bmad");
    const char *id = node_get_text(data, "id");
    const char *prefix = node_get_text(data, "prefix");
    g_autoptr(GPtrArray) formerly = node_strings(node_get(data, "formerly"));
    Ide *ide = g_new(Ide, 1);

    *ide = (Ide){
        .platform = platform,
        .id = id != NULL ? id : platform->id,
        .folder = project_folder(platform, node_get_text(data, "launchers")),
        .shared = home_folder(workspace, definition, node_get_text(data, "sharedLaunchers")),
        .skills = project_folder(platform, node_get_text(data, "skills")),
        .formerly = strings_new(),
        .prefix = prefix != NULL ? prefix : USUAL_PREFIX,
        .header = node_get(data, "header"),
    };
    naming_from_text(node_get_text(data, "naming"), &ide->naming);
    if (ide->folder != NULL && is_behind_a_file(workspace, ide->folder))
        g_clear_pointer(&ide->folder, g_free);
    if (ide->folder != NULL)
        strings_add_once(ide->formerly, ide->folder);
    for (guint i = 0; i < formerly->len; i++) {
        g_autofree char *folder = project_folder(platform, formerly->pdata[i]);

        if (folder != NULL)
            strings_add_once(ide->formerly, folder);
    }
    return ide;
}

GPtrArray *
ides_for_targets(const Workspace *workspace, const Targets *targets, bool colons)
{
    GPtrArray *ides = g_ptr_array_new_with_free_func(ide_free);

    for (guint i = 0; i < targets->list->len; i++) {
        const Target *target = targets->list->pdata[i];
        const Route *route = target_route(target, KIND_SKILL);

        if (target->platform == NULL)
            continue;
        Ide *ide = ide_new(workspace, target->platform, target->definition);
        if (ide->skills == NULL && route != NULL)
            ide->skills = pattern_folder(route->to);
        if (ide->naming == NAMING_COLON && !colons)
            ide->naming = NAMING_DASH;
        g_ptr_array_add(ides, ide);
    }
    return ides;
}

GPtrArray *
ides_for_part(const Part *part)
{
    const Installation *installation = part->installation;
    const char *naming = part->job->dependency->naming;

    if (naming == NULL && installation->method != NULL)
        naming = installation->method->job->dependency->naming;
    return ides_for_targets(installation->project->workspace, part->job->targets,
                            installation->takes_colons && g_strcmp0(naming, "dash") != 0);
}

GPtrArray *
ides_known(const Workspace *workspace, Platforms *platforms)
{
    const GPtrArray *all = platforms_all(platforms);
    GPtrArray *ides = g_ptr_array_new_with_free_func(ide_free);

    for (guint i = 0; i < all->len; i++) {
        const Node *definition = platform_definition(platforms, all->pdata[i]);

        if (node_get(definition, "bmad") != NULL)
            g_ptr_array_add(ides, ide_new(workspace, all->pdata[i], definition));
    }
    return ides;
}

GPtrArray *
ide_skill_folders(const Project *project)
{
    g_autoptr(GPtrArray) ides = ides_known(project->workspace, project->platforms);
    GPtrArray *folders = strings_new();

    for (guint i = 0; i < ides->len; i++) {
        const Ide *ide = ides->pdata[i];

        if (ide->skills != NULL)
            strings_add_once(folders, ide->skills);
    }
    return folders;
}

char *
ide_command(const Part *part, const char *path)
{
    Naming naming = NAMING_DASH;

    for (guint i = 0; i < part->ides->len; i++) {
        if (((const Ide *)part->ides->pdata[i])->naming == NAMING_COLON)
            naming = NAMING_COLON;
    }
    return naming_flatten(naming, USUAL_PREFIX, path);
}
