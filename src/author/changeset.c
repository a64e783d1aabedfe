#include "author/changeset.h"

#include "base/limits.h"
#include "base/path.h"
#include "txn/confine.h"

static void
deed_free(Deed *deed)
{
    g_free(deed->subject);
    g_free(deed->place);
    g_free(deed);
}

Changeset *
changeset_new(const Workspace *workspace)
{
    Changeset *changes = g_new(Changeset, 1);

    *changes = (Changeset){
        .workspace = workspace,
        .writes = pending_new(workspace),
        .owners = strings_new(),
        .outside = strings_new(),
        .emptied = strings_new(),
        .takings = wish_new(),
        .deeds = g_ptr_array_new_with_free_func((GDestroyNotify)deed_free),
    };
    return changes;
}

void
changeset_free(Changeset *changes)
{
    if (changes == NULL)
        return;
    pending_free(changes->writes);
    g_ptr_array_unref(changes->owners);
    g_ptr_array_unref(changes->outside);
    g_ptr_array_unref(changes->emptied);
    wish_free(changes->takings);
    g_ptr_array_unref(changes->deeds);
    g_free(changes);
}

/* A transaction takes a path from the root where it can. */
static const char *
from_root(const Workspace *workspace, const char *absolute)
{
    const char *inside = path_below(absolute, workspace->root);

    return inside != NULL ? inside : absolute;
}

char *
changeset_show(const Changeset *changes, const Editable *package, const char *path)
{
    g_autofree char *absolute = path_join(package->folder, path);
    const char *shown = from_root(changes->workspace, absolute);
    const char *in_home = path_below(shown, changes->workspace->home);

    return in_home != NULL ? path_join("~", in_home) : g_strdup(*shown == '\0' ? "." : shown);
}

static char *
locate(const Changeset *changes, const Editable *package, const char *path, GError **error)
{
    g_autofree char *joined = path_join(package->folder, path);
    g_autofree char *real = fs_real_path_to_be(joined);
    const char *inside = path_below(real, package->folder);

    if (path_is_safe(path) && inside != NULL && path_is_safe(inside))
        return g_steal_pointer(&real);
    g_autofree char *shown = changeset_show(changes, package, path);
    fail(error, E_UNSAFE, "%s leads out of its package, or into .git", shown);
    return NULL;
}

bool
changeset_read(const Changeset *changes, const Editable *package, const char *path, GBytes **bytes,
               GError **error)
{
    g_autofree char *absolute = locate(changes, package, path, error);

    return absolute != NULL &&
           pending_read(changes->writes, absolute, LIMIT_FILE_BYTES, bytes, error);
}

void
changeset_renew(Changeset *changes, const char *owner)
{
    if (owner != NULL)
        strings_add_once(changes->owners, owner);
}

static void
note_emptied(Changeset *changes, const Editable *package, const char *file)
{
    g_autofree char *folder = path_parent(file);

    if (!g_str_equal(folder, package->folder) && strings_add_once(changes->emptied, folder))
        note_emptied(changes, package, folder);
}

static bool
queue(Changeset *changes, const Editable *package, const char *path, Content *content,
      bool executable, GError **error)
{
    g_autofree char *absolute = locate(changes, package, path, error);
    g_autofree char *named = path_join(package->folder, path);
    g_autoptr(GBytes) before = NULL;

    if (absolute == NULL || !fs_read_optional(absolute, LIMIT_FILE_BYTES, &before, error))
        return false;
    if (content == NULL && !g_str_equal(named, absolute))
        return fail(error, E_INVALID, "%s is reached through a link\nRemove the link yourself.",
                    from_root(changes->workspace, named));
    pending_put(changes->writes, absolute, before, content, executable);
    if (content == NULL)
        note_emptied(changes, package, absolute);
    if (path_below(package->folder, changes->workspace->root) == NULL)
        strings_add_once(changes->outside, package->folder);
    return true;
}

bool
changeset_put(Changeset *changes, const Editable *package, const char *path, Content *content,
              bool executable, GError **error)
{
    changeset_renew(changes, package->owner);
    return queue(changes, package, path, content, executable, error);
}

bool
changeset_rewrite(Changeset *changes, const Editable *package, const char *path, GBytes *text,
                  GError **error)
{
    g_autofree char *absolute = path_join(package->folder, path);
    g_autoptr(Content) content = content_new(text);
    bool executable = (fs_stamp_target(AT_FDCWD, absolute).mode & S_IXUSR) != 0;

    return changeset_put(changes, package, path, content, executable, error);
}

bool
changeset_create(Changeset *changes, const Editable *package, const Asset *file, bool force,
                 GError **error)
{
    g_autoptr(GBytes) present = NULL;

    if (!changeset_read(changes, package, file->path, &present, error))
        return false;
    if (present != NULL && !force) {
        g_autoptr(GBytes) wanted = content_read(file->content, error);
        g_autofree char *shown = changeset_show(changes, package, file->path);

        if (wanted == NULL)
            return false;
        if (!g_bytes_equal(present, wanted))
            return fail(error, E_CONFLICT, "%s exists, with other content\n--force replaces it.",
                        shown);
    }
    return changeset_put(changes, package, file->path, file->content, file->executable, error);
}

Manifest *
changeset_manifest(const Changeset *changes, const Editable *package, GError **error)
{
    const Workspace *workspace = changes->workspace;
    g_autofree char *shown = changeset_show(changes, package, MANIFEST_NAME);
    g_autoptr(GBytes) text = NULL;

    if (!changeset_read(changes, package, MANIFEST_NAME, &text, error))
        return NULL;
    Manifest *manifest = manifest_parse(text, shown, error);
    if (manifest != NULL && text == NULL)
        manifest->new_name = package_name_from(
            editable_is_own(package, workspace) ? path_name(workspace->root) : package->name);
    return manifest;
}

bool
changeset_save_manifest(Changeset *changes, const Editable *package, const Manifest *manifest,
                        GError **error)
{
    g_autoptr(Content) content = content_new(manifest->text);

    if (!manifest->changed)
        return true;
    /* Nothing of the own content is rendered from the workspace's manifest. */
    if (!editable_is_own(package, changes->workspace))
        changeset_renew(changes, package->owner);
    return queue(changes, package, MANIFEST_NAME, content, false, error);
}

void
changeset_tell(Changeset *changes, const char *action, const char *subject, const char *relation,
               const char *place)
{
    Deed deed = {action, g_strdup(subject), relation, g_strdup(place)};

    g_ptr_array_add(changes->deeds, g_memdup2(&deed, sizeof deed));
}

bool
changeset_reaches_tools(const Changeset *changes)
{
    return changes->owners->len > 0 || changes->moves_packages;
}

static bool
admit_outside(const Changeset *changes, const Workspace *workspace, GError **error)
{
    for (guint i = 0; i < changes->outside->len; i++) {
        if (workspace->scope == SCOPE_PROJECT && !workspace->dry_run &&
            !fence_admit(workspace, changes->outside->pdata[i], error))
            return false;
    }
    return true;
}

static bool
check_unchanged(const PendingWrite *write, GBytes *now, GError **error)
{
    if (now == NULL || write->before == NULL ? now == write->before
                                             : g_bytes_equal(now, write->before))
        return true;
    return fail(error, E_CHANGED, "%s changed during the run\nRun the command again.", write->path);
}

static bool
replace_manifest(Project *project, const PendingWrite *write, GError **error)
{
    g_autoptr(GBytes) text = content_read(write->after, error);

    if (text == NULL || !check_unchanged(write, project->manifest_before, error))
        return false;
    Manifest *manifest = manifest_parse(text, MANIFEST_PATH, error);
    if (manifest == NULL)
        return false;
    manifest->changed = true;
    manifest_free(project->manifest);
    project->manifest = manifest;
    return true;
}

bool
changeset_prepare(Project *project, Wish *wish, void *data, GError **error)
{
    const Changeset *changes = data;
    const Workspace *workspace = project->workspace;
    const GPtrArray *writes = pending_writes(changes->writes);
    g_autofree char *manifest_path = workspace_path(workspace, MANIFEST_PATH);
    const PendingWrite *manifest = pending_find(changes->writes, manifest_path);

    for (guint i = 0; i < writes->len; i++) {
        const PendingWrite *write = writes->pdata[i];

        if (write != manifest)
            pending_put(project->pending, from_root(workspace, write->path), write->before,
                        write->after, write->executable);
    }
    for (guint i = 0; i < changes->emptied->len; i++)
        g_ptr_array_add(wish->emptied, g_strdup(from_root(workspace, changes->emptied->pdata[i])));
    for (guint i = 0; i < changes->takings->taken->len; i++)
        wish_take(wish, changes->takings->taken->pdata[i]);
    return (manifest == NULL || replace_manifest(project, manifest, error)) &&
           admit_outside(changes, workspace, error);
}

Scope
changeset_scope(const Changeset *changes)
{
    g_autofree char *own = workspace_path(changes->workspace, OWN_FOLDER);
    bool has_workspace = fs_stamp_target(AT_FDCWD, own).type == FS_FOLDER ||
                         pending_names(changes->writes, own) != NULL;

    return has_workspace ? changes->workspace->scope : SCOPE_USER;
}

static bool
queue_write(Transaction *txn, const Workspace *workspace, const PendingWrite *write, GError **error)
{
    const char *path = from_root(workspace, write->path);
    Stamp seen = fs_stamp(AT_FDCWD, write->path);
    g_autoptr(GBytes) now = NULL;

    if (!fs_read_optional(write->path, LIMIT_FILE_BYTES, &now, error) ||
        !check_unchanged(write, now, error))
        return false;
    if (write->after != NULL)
        transaction_put(txn, path, write->after,
                        PUT_DURABLE | (write->executable ? PUT_EXECUTABLE : 0), &seen);
    else if (now != NULL)
        transaction_remove(txn, path, &seen);
    return true;
}

bool
changeset_commit(const Changeset *changes, const char *label, GError **error)
{
    const GPtrArray *writes = pending_writes(changes->writes);
    Workspace workspace = *changes->workspace;

    if (workspace.dry_run || writes->len == 0)
        return true;
    workspace.scope = changeset_scope(changes);
    if (workspace.scope == SCOPE_USER)
        workspace.root = workspace.home;

    g_autoptr(Guard) guard = guard_acquire(&workspace, true, error);
    if (guard == NULL || !admit_outside(changes, &workspace, error))
        return false;
    g_autoptr(Transaction) txn = transaction_begin(guard, label);
    for (guint i = 0; i < writes->len; i++) {
        if (!queue_write(txn, &workspace, writes->pdata[i], error))
            return false;
    }
    for (guint i = 0; i < changes->emptied->len; i++)
        transaction_remove_folder(txn, from_root(&workspace, changes->emptied->pdata[i]));
    return transaction_commit(txn, error);
}
