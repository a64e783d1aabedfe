#include "installer/packages/project.h"

Project *
project_open(const Workspace *workspace, Ledger *ledger, GError **error)
{
    g_autoptr(Project) project = g_new0(Project, 1);

    project->workspace = workspace;
    project->ledger = ledger;
    project->platforms = platforms_load(workspace, error);
    if (project->platforms == NULL)
        return NULL;
    project->manifest = manifest_load(workspace, error);
    if (project->manifest == NULL)
        return NULL;
    project->policy = policy_load(workspace, project->manifest, error);
    if (project->policy == NULL)
        return NULL;
    project->lock = lock_load(workspace, error);
    if (project->lock == NULL)
        return NULL;

    g_autofree char *manifest_path = workspace_path(workspace, MANIFEST_PATH);
    if (fs_stamp_target(AT_FDCWD, manifest_path).type != FS_ABSENT)
        project->manifest_before = g_bytes_ref(project->manifest->text);
    platforms_detect(project->platforms, workspace, workspace->scope, ledger_made_for_others,
                     ledger);
    project->resolver = resolver_new(workspace, project->lock);
    project->pending = resolver_pending(project->resolver);
    project->root_files = root_files_new(workspace, project->pending);
    return g_steal_pointer(&project);
}

void
project_free(Project *project)
{
    if (project == NULL)
        return;
    g_clear_pointer(&project->root_files, root_files_free);
    g_clear_pointer(&project->resolver, resolver_free);
    policy_free(project->policy);
    g_clear_pointer(&project->lock, lock_free);
    g_clear_pointer(&project->manifest, manifest_free);
    g_clear_pointer(&project->platforms, platforms_free);
    g_bytes_unref(project->manifest_before);
    g_free(project);
}

bool
owner_is_package(const Owner *owner)
{
    return owner->recipe != NULL;
}

const char *
owner_title(const char *name)
{
    return g_str_equal(name, OWN_CONTENT) ? OWN_FOLDER "/" : name;
}

char *
entry_release(const LockEntry *entry)
{
    const char *version = entry->version == NULL ? "" : entry->version;

    if (entry->revision == NULL || g_str_equal(entry->revision, version))
        return g_strdup(version);
    return g_strchug(g_strdup_printf("%s (%.7s)", version, entry->revision));
}

char *
entry_title(const LockEntry *entry)
{
    g_autofree char *release = entry_release(entry);

    return g_strchomp(g_strconcat(owner_title(entry->name), " ", release, NULL));
}

char *
project_title_of(const Project *project, const char *owner)
{
    const LockEntry *entry = lock_find(project->lock, owner);

    return entry == NULL ? g_strdup(owner_title(owner)) : entry_title(entry);
}

bool
owner_is_listed(const Owner *owner)
{
    return owner != NULL &&
           (owner_is_package(owner) || g_str_has_prefix(owner->name, INSTALLER_OWNER_PREFIX));
}

bool
fail_not_installed(const Project *project, const char *name, GError **error)
{
    const GPtrArray *owners = ledger_owners(project->ledger);
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (guint i = 0; i < owners->len; i++)
        g_ptr_array_add(names, (gpointer)((const Owner *)owners->pdata[i])->name);
    const char *meant = text_suggest(name, names);
    fail(error, E_NOT_FOUND, "\"%s\" is not installed here", name);
    if (meant != NULL)
        return error_advise(error, "Did you mean \"%s\"?", meant);
    return error_advise(error, "\"outfit list\" shows what is.");
}

bool
project_render(const Project *project, const GPtrArray *jobs, GError **error)
{
    const GPtrArray *owners = ledger_owners(project->ledger);
    g_autoptr(GHashTable) bills = g_hash_table_new(g_str_hash, g_str_equal);
    RenderSettings settings = {
        .workspace = project->workspace,
        .root_files = project->root_files,
        .models = node_get(project->manifest->document, "models"),
        .bills = bills,
    };

    for (guint i = 0; i < owners->len; i++) {
        const Owner *owner = owners->pdata[i];

        if (owner->tokens != NULL)
            g_hash_table_insert(bills, (char *)owner->name, (char *)owner->tokens);
    }
    return render_jobs(jobs, &settings, error);
}
