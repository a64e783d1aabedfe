#include "base/workspace.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

static FsType
type_within(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);

    return fs_stamp_target(AT_FDCWD, path).type;
}

/* The nearest ancestor with outfit's folder, short of the home folder and within the git root. */
static char *
find_project_root(const char *cwd, const char *home)
{
    g_autofree char *folder = g_strdup(cwd);

    while (*folder != '\0' && !g_str_equal(folder, home)) {
        if (type_within(folder, OWN_FOLDER) == FS_FOLDER)
            return g_steal_pointer(&folder);
        if (type_within(folder, ".git") != FS_ABSENT)
            break;
        char *parent = path_parent(folder);
        g_free(folder);
        folder = parent;
    }
    return g_strdup(cwd);
}

Workspace *
workspace_open(const char *cwd, Scope scope, GError **error)
{
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);

    workspace->notes = notes_new();
    workspace->cwd = fs_real_path(cwd == NULL ? "." : cwd);
    if (workspace->cwd == NULL || type_within(workspace->cwd, "") != FS_FOLDER) {
        fail(error, E_NOT_FOUND, "%s is not a folder", cwd == NULL ? "the current folder" : cwd);
        return NULL;
    }
    workspace->home = fs_real_path(g_get_home_dir());
    if (workspace->home == NULL)
        workspace->home = g_canonicalize_filename(g_get_home_dir(), NULL);
    workspace->cache = g_build_filename(g_get_user_cache_dir(), "outfit", NULL);
    workspace->root = scope == SCOPE_USER ? g_strdup(workspace->home)
                                          : find_project_root(workspace->cwd, workspace->home);
    /* ~/.openpackage is the user scope's, so the home folder cannot be a project as well. */
    workspace->scope = g_str_equal(workspace->root, workspace->home) ? SCOPE_USER : SCOPE_PROJECT;
    return g_steal_pointer(&workspace);
}

void
workspace_free(Workspace *workspace)
{
    if (workspace == NULL)
        return;
    if (workspace->gate.release != NULL)
        workspace->gate.release(workspace->gate.data);
    g_free(workspace->cwd);
    g_free(workspace->root);
    g_free(workspace->home);
    g_free(workspace->cache);
    notes_free(workspace->notes);
    g_free(workspace);
}

char *
workspace_path(const Workspace *workspace, const char *path)
{
    const char *in_home = path_below(path, "~");

    if (in_home != NULL)
        return path_join(workspace->home, in_home);
    return *path == '/' ? g_strdup(path) : path_join(workspace->root, path);
}

char *
workspace_untrusted_folder(const Workspace *workspace)
{
    g_autofree char *folder = g_strdup(workspace->cwd);
    char *found = NULL;

    while (*folder != '\0' && path_below(workspace->home, folder) == NULL) {
        g_autofree char *git = path_join(folder, ".git");
        char *parent = path_parent(folder);

        if (found == NULL || g_str_equal(folder, workspace->root) ||
            fs_stamp(AT_FDCWD, git).type != FS_ABSENT) {
            text_set(&found, folder);
        }
        g_free(folder);
        folder = parent;
    }
    return found;
}

bool
leads_into_folder(const char *path, const char *folder)
{
    g_autofree char *real = fs_real_path(path);

    return folder != NULL &&
           (path_below(path, folder) != NULL || (real != NULL && path_below(real, folder) != NULL));
}

void
workspace_say(const Workspace *workspace, const char *format, ...)
{
    va_list args;

    if (workspace->console.say == NULL)
        return;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    workspace->console.say(line);
}

void
workspace_progress(const Workspace *workspace, const char *status)
{
    if (workspace->console.progress != NULL)
        workspace->console.progress(status);
}

bool
workspace_confirm(const Workspace *workspace, const char *question, const char *advice,
                  bool *answer, GError **error)
{
    *answer = workspace->yes;
    if (workspace->yes)
        return true;
    if (workspace->console.confirm == NULL)
        return fail(error, E_NEEDS_ANSWER, "\"%s\" needs an answer, and there is no terminal\n%s",
                    question, advice);
    return workspace->console.confirm(question, answer, error);
}
