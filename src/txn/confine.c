#include "txn/confine.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "base/write.h"

#include <string.h>

struct Fence {
    const Workspace *workspace;
    GHashTable *parents; /* Folder to FsType, for those with no link on the way to them. */
    GPtrArray *outside;  /* Made on first use. */
};

Fence *
fence_new(const Workspace *workspace)
{
    Fence *fence = g_new0(Fence, 1);

    fence->workspace = workspace;
    fence->parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return fence;
}

void
fence_free(Fence *fence)
{
    if (fence == NULL)
        return;
    g_hash_table_unref(fence->parents);
    g_clear_pointer(&fence->outside, g_ptr_array_unref);
    g_free(fence);
}

static void
allow_outside(Fence *fence, const char *base, const char *name)
{
    if (base == NULL || *base != '/')
        return;
    char *folder = g_canonicalize_filename(name, base);
    g_ptr_array_add(fence->outside, folder);
    g_ptr_array_add(fence->outside, fs_real_path_to_be(folder));
}

/* Holds a file for each admitted folder, with its path. */
static char *
admissions_folder(const Workspace *workspace)
{
    Digest project = digest_of_string(workspace->root);

    return g_build_filename(g_get_user_state_dir(), "outfit-admitted", digest_hex(&project).text,
                            NULL);
}

bool
fence_admit(const Workspace *workspace, const char *folder, GError **error)
{
    Digest name = digest_of_string(folder);
    g_autofree char *admissions = admissions_folder(workspace);
    g_autofree char *path = path_join(admissions, digest_hex(&name).text);

    return make_parent_folders(path, 0700, error) &&
           file_write(path, slice_of(folder), G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static void
allow_admitted(Fence *fence)
{
    g_autofree char *admissions = admissions_folder(fence->workspace);
    g_autoptr(GPtrArray) names = fs_list(admissions, NULL);

    for (guint i = 0; i < length_of(names); i++) {
        g_autofree char *path = path_join(admissions, names->pdata[i]);
        g_autoptr(GBytes) folder = fs_read(path, LIMIT_CONFIG_BYTES, NULL);

        if (slice_has_prefix(slice_of_bytes(folder), "/"))
            g_ptr_array_add(fence->outside, slice_dup(slice_of_bytes(folder)));
    }
}

static bool
is_allowed_outside(Fence *fence, const char *path, bool is_folder)
{
    if (fence->outside == NULL) {
        fence->outside = strings_new();
        allow_outside(fence, fence->workspace->home, ".codex/prompts");
        allow_outside(fence, g_getenv("CODEX_HOME"), "prompts");
        allow_outside(fence, g_get_user_state_dir(), "outfit");
        allow_admitted(fence);
    }
    for (guint i = 0; i < fence->outside->len; i++) {
        const char *folder = fence->outside->pdata[i];

        if (path_below(path, folder) != NULL || (is_folder && path_below(folder, path) != NULL))
            return true;
    }
    return false;
}

/* The type of the folder that holds `path`, or FS_LINK if the way to it leads through a link. */
static FsType
parent_type(Fence *fence, const char *path)
{
    g_autofree char *parent = path_parent(path);
    gpointer known = NULL;

    if (*parent == '\0')
        return FS_FOLDER;
    if (g_hash_table_lookup_extended(fence->parents, parent, NULL, &known))
        return GPOINTER_TO_UINT(known);
    FsType type = parent_type(fence, parent);
    if (type == FS_FOLDER) {
        g_autofree char *absolute = path_join(fence->workspace->root, parent);

        /* The store has checked where a linked .openpackage leads. */
        type = g_str_equal(parent, OWN_FOLDER) ? FS_FOLDER : fs_stamp(AT_FDCWD, absolute).type;
    }
    g_hash_table_insert(fence->parents, g_steal_pointer(&parent), GUINT_TO_POINTER(type));
    return type;
}

static bool
is_in_state(const char *path)
{
    size_t size = strlen(STATE_PATH);

    return g_ascii_strncasecmp(path, STATE_PATH, size) == 0 && strchr("/", path[size]) != NULL;
}

bool
fence_check(Fence *fence, const Step *step, GError **error)
{
    const char *path = step->path;
    bool is_folder = step->kind == STEP_MAKE_FOLDER || step->kind == STEP_REMOVE_FOLDER;
    bool outside = *path == '/';

    if (!path_is_safe(path + outside) || is_in_state(path))
        return fail(error, E_UNSAFE, "outfit never writes to %s", path);
    if (fence->workspace->scope == SCOPE_USER)
        return true;
    if (outside && !is_allowed_outside(fence, path, is_folder))
        return fail(error, E_UNSAFE, "%s lies outside the project", path);
    if (!outside && parent_type(fence, path) == FS_LINK)
        return fail(error, E_UNSAFE, "the way to %s leads through a link", path);
    return true;
}
