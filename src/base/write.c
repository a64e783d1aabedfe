#include "base/write.h"

#include "base/fs.h"
#include "base/path.h"

bool
file_write(const char *path, Slice text, GFileSetContentsFlags flags, int mode, GError **error)
{
    g_autoptr(GError) failure = NULL;

    return g_file_set_contents_full(path, text.data, (gssize)text.size, flags, mode, &failure) ||
           fail(error, E_IO, "%s", failure->message);
}

bool
make_parent_folders(const char *path, int mode, GError **error)
{
    g_autofree char *parent = path_parent(path);

    return g_mkdir_with_parents(parent, mode) == 0 || fail_errno(error, "make the folder", parent);
}

Scratch *
scratch_new(const char *parent, const char *prefix, GError **error)
{
    g_autofree char *name = g_strconcat(prefix, "XXXXXX", NULL);
    g_autofree char *path = path_join(parent, name);

    if (g_mkdtemp(path) == NULL) {
        fail_errno(error, "make a folder in", parent);
        return NULL;
    }
    return g_steal_pointer(&path);
}

void
scratch_free(Scratch *scratch)
{
    if (scratch != NULL)
        fs_remove_tree(scratch, NULL);
    g_free(scratch);
}

bool
scratch_write(const Scratch *scratch, const char *name, Slice text, GError **error)
{
    g_autofree char *path = path_join(scratch, name);

    return make_parent_folders(path, 0700, error) &&
           file_write(path, text, G_FILE_SET_CONTENTS_NONE, 0600, error);
}
