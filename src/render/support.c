#include "render/support.h"

#include "base/path.h"
#include "dialect/launcher.h"
#include "dialect/reference.h"
#include "dialect/setting.h"

#define SUPPORT_CONVERSION "support"

/* The workspace's own content is where it is needed already. */
static bool
is_installed_in_place(const RenderJob *job)
{
    return g_str_equal(job->owner, OWN_CONTENT);
}

char *
support_slug(const RenderJob *job)
{
    return is_installed_in_place(job) ? g_strdup("workspace") : text_slug(job->owner);
}

char *
support_folder(const RenderJob *job)
{
    if (is_installed_in_place(job))
        return g_strdup(OWN_FOLDER);

    /* One flat name that needs no quoting, so that no package's folder lies inside another's. */
    g_autofree char *name = g_strdup(job->owner);
    g_strcanon(g_strdelimit(name, "/", '+'), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._@", '_');
    if (*name == '.')
        *name = '_';
    return path_join(PLUGINS_PATH, name);
}

char *
support_folder_in_text(const RenderJob *job, const RenderSettings *settings)
{
    g_autofree char *folder = support_folder(job);

    if (settings->workspace->scope == SCOPE_USER)
        return workspace_path(settings->workspace, folder);
    return g_steal_pointer(&folder);
}

bool
support_is_mentioned(Slice text)
{
    Reference reference;

    if (slice_find(text, "PLUGIN_ROOT") == NULL && slice_find(text, "{extensionPath}") == NULL)
        return false;
    while (reference_next(&text, false, &reference)) {
        if (reference.kind == REFERENCE_PLUGIN_ROOT)
            return true;
    }
    return false;
}

char *
support_rewrite(const RenderJob *job, const RenderSettings *settings, Slice text)
{
    if (!support_is_mentioned(text))
        return NULL;

    g_autofree char *folder = support_folder_in_text(job, settings);
    g_autofree char *whole = slice_dup(text);
    return references_with_root(whole, folder);
}

char *
support_with_note(const RenderJob *job, const RenderSettings *settings, char *text)
{
    g_autofree char *folder = support_folder_in_text(job, settings);

    return g_strdup_printf(
        "%s\n\n(`%s` is this plugin's folder%s. When you run a script from it, set the variable "
        "CLAUDE_PLUGIN_ROOT to the folder's absolute path.)\n",
        g_strchomp(text), folder,
        g_path_is_absolute(folder) ? "" : ", relative to the project's root, not to a subfolder");
}

char *
support_rewrite_body(const RenderJob *job, const RenderSettings *settings, Slice body)
{
    g_autofree char *text = support_rewrite(job, settings, body);

    return text == NULL ? NULL : support_with_note(job, settings, text);
}

bool
support_is_file(const Output *output)
{
    return g_strcmp0(output->conversion, SUPPORT_CONVERSION) == 0;
}

static bool
has_files(const RenderJob *job)
{
    for (guint i = 0; i < job->outputs->len; i++) {
        if (support_is_file(job->outputs->pdata[i]))
            return true;
    }
    return false;
}

bool
support_add_files(RenderJob *job, GError **error)
{
    if (is_installed_in_place(job) || has_files(job))
        return true;

    g_autoptr(GPtrArray) assets = package_support_files(job->package, job->notes, error);
    g_autofree char *folder = support_folder(job);
    if (assets == NULL)
        return false;
    for (guint i = 0; i < assets->len; i++) {
        const Asset *asset = assets->pdata[i];
        g_autofree char *path = path_join(folder, asset->path);
        Provenance provenance = {job->owner, NULL, asset->path, SUPPORT_CONVERSION, NULL};
        /* Authors lose the bit to zips and to Windows, and commands run such scripts directly. */
        bool executable = asset->executable || g_str_has_suffix(path, ".sh");

        if (g_ascii_strncasecmp(asset->path, LAUNCHER_FOLDER "/", strlen(LAUNCHER_FOLDER "/")) != 0)
            outputs_add(job->outputs, output_new_file(path, asset->content, executable),
                        &provenance);
    }
    return true;
}

static bool
holds_file(const RenderJob *job, const char *path)
{
    g_autofree char *in_tree = path_join(job->package->root, path);
    const TreeEntry *entry = tree_find(job->package->tree, in_tree);

    return entry != NULL && !entry->is_folder;
}

char *
support_find_file(const RenderJob *job, const Item *item, const char *path)
{
    bool foreign =
        item->kind == KIND_HOOK && !g_str_equal(item->setting->hook.form, UNIVERSAL_FORM);
    g_autofree char *normal = path_normalize(path);

    if (is_installed_in_place(job) || normal == NULL || !path_is_safe(normal) ||
        !(g_str_has_prefix(path, "./") || (foreign && strchr(path, '/') != NULL)))
        return NULL;
    if (holds_file(job, normal))
        return g_steal_pointer(&normal);

    /* Hooks that were meant to be copied by hand name their script by where it would land. */
    g_autofree char *folder = path_parent(item->path);
    g_autofree char *beside = path_join(folder, foreign ? path_name(normal) : normal);
    return holds_file(job, beside) ? g_steal_pointer(&beside) : NULL;
}
