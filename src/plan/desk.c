#include "plan/desk.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

struct Desk {
    char *folder;
};

Desk *
desk_new(GError **error)
{
    char *folder = g_build_filename(g_get_tmp_dir(), "outfit-XXXXXX", NULL);

    if (g_mkdtemp(folder) == NULL) {
        fail_errno(error, "create", folder);
        g_free(folder);
        return NULL;
    }
    return g_memdup2(&(Desk){folder}, sizeof(Desk));
}

void
desk_free(Desk *desk)
{
    if (desk == NULL)
        return;
    fs_remove_tree(desk->folder, NULL);
    g_free(desk->folder);
    g_free(desk);
}

bool
desk_write(Desk *desk, const char *name, GBytes *bytes, GError **error)
{
    g_autofree char *path = path_join(desk->folder, name);
    g_autofree char *parent = path_parent(path);
    Slice text = slice_of_bytes(bytes);

    return (g_mkdir_with_parents(parent, 0700) == 0 &&
            g_file_set_contents_full(path, text.data, (gssize)text.size, G_FILE_SET_CONTENTS_NONE,
                                     0600, NULL)) ||
           fail_errno(error, "write", path);
}

bool
desk_run(Desk *desk, const char *const *argv, ProcessResult *result, GError **error)
{
    static const char *const env[] = {"GIT_DIR=/dev/null",     "GIT_WORK_TREE",
                                      "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null",
                                      "GIT_EXTERNAL_DIFF",     NULL};

    return process_run(&(ProcessSpec){.argv = argv, .env = env, .cwd = desk->folder}, result,
                       error);
}
