#include "author/manifests.h"

#include "base/path.h"
#include "installer/packages/targeting.h"
#include "package/address.h"
#include "source/semver.h"

static bool
is_installed(const Studio *studio, const Editable *package)
{
    const Project *project = studio->project;

    return editable_is_own(package, project->workspace) ? ledger_owners(project->ledger)->len > 0
                                                        : package->owner != NULL;
}

/* A package's paths start from its own folder, and not from the workspace. */
static bool
rebase_path(const Workspace *workspace, const Editable *package, Source *source, GError **error)
{
    g_autofree char *named = address_absolute(workspace, workspace->root, source->location);
    g_autofree char *absolute = fs_real_path_to_be(named);
    g_autofree char *relative = path_relative(package->folder + 1, absolute + 1);

    if (g_str_equal(absolute, package->folder))
        return fail(error, E_INVALID, "%s cannot depend on itself", package->name);
    g_free(source->location);
    source->location = g_strconcat(g_str_has_prefix(relative, "..") ? "" : "./", relative, NULL);
    return true;
}

/* What the manifest says of a dependency already stays, but for its source and its list. */
static Dependency *
amended(const Manifest *manifest, const Dependency *asked, bool dev)
{
    const Dependency *recorded = manifest_find(manifest, asked->name);
    Dependency *dependency = dependency_copy(recorded != NULL ? recorded : asked);

    source_free(dependency->source);
    dependency->source = source_copy(asked->source);
    dependency->dev |= dev;
    if (dependency->only->len > 0)
        strings_add_missing(dependency->only, asked->only);
    return dependency;
}

bool
manifests_add_dependency(Changeset *changes, Studio *studio, const Editable *package,
                         const char *spec, const GPtrArray *plugins, bool dev, GError **error)
{
    const Workspace *workspace = changes->workspace;
    bool is_own = editable_is_own(package, workspace);
    g_autoptr(Manifest) manifest = changeset_manifest(changes, package, error);
    g_autoptr(Manifest) blank = manifest_parse(NULL, MANIFEST_NAME, NULL);
    g_autoptr(GPtrArray) entries = dependencies_new();

    if (manifest == NULL)
        return false;
    g_autoptr(GPtrArray) found = resolver_identify(
        studio->project->resolver, is_own ? manifest : blank, spec, plugins, NULL, error);
    for (guint i = 0; i < length_of(found); i++) {
        const Dependency *asked = found->pdata[i];
        const Dependency *namesake = manifest_find(manifest, asked->name);

        if (!is_own && address_is_path(asked->source) &&
            !rebase_path(workspace, package, asked->source, error))
            return false;
        if (!is_own && namesake != NULL &&
            !address_same(workspace, namesake->source, asked->source))
            return fail_at(error, E_CONFLICT, manifest->file, namesake->line,
                           "%s is listed with another source\nRemove that one first.", asked->name);
        g_ptr_array_add(entries, amended(manifest, asked, dev));
    }
    if (found == NULL || !manifest_put(manifest, entries, error))
        return false;
    for (guint i = 0; manifest->changed && i < entries->len; i++)
        changeset_tell(changes, "added", ((const Dependency *)entries->pdata[i])->name, "to",
                       manifest->file);
    if (is_own && manifest->changed)
        notes_add(workspace->notes, NOTE_INFO, NULL, NULL, "To install it: outfit install");
    changes->moves_packages |= !is_own && manifest->changed && is_installed(studio, package);
    return changeset_save_manifest(changes, package, manifest, error);
}

bool
manifests_remove_dependency(Changeset *changes, const Studio *studio, const Editable *package,
                            const char *name, bool *found, GError **error)
{
    g_autoptr(Manifest) manifest = changeset_manifest(changes, package, error);
    const Dependency *recorded = manifest == NULL ? NULL : manifest_find(manifest, name);
    g_autoptr(GPtrArray) names = strings_new();

    *found = recorded != NULL;
    if (!*found)
        return manifest != NULL;
    g_ptr_array_add(names, g_strdup(recorded->name));
    changeset_tell(changes, "removed", recorded->name, "from", manifest->file);
    changes->moves_packages |=
        is_installed(studio, package) && lock_find(studio->project->lock, recorded->name) != NULL;
    return manifest_remove(manifest, names, error) &&
           changeset_save_manifest(changes, package, manifest, error);
}

bool
manifests_check_name(const char *name, GError **error)
{
    g_autofree char *usable = package_name_from(name);

    if (g_str_equal(usable, name))
        return true;
    return fail(error, E_INVALID, "\"%s\" cannot be the name of a package\nThis one can: %s", name,
                usable);
}

/* The value as it is stored. */
static Node *
checked_value(const Studio *studio, const Node *field, GError **error)
{
    const char *text = node_text(field);

    if (g_str_equal(field->key, "name") && !manifests_check_name(text, error))
        return NULL;
    if (g_str_equal(field->key, "version") && !semver_is_version(text)) {
        fail(error, E_INVALID, "\"%s\" is not a version\nOne has three numbers, such as 1.2.0.",
             text);
        return NULL;
    }
    if (g_str_equal(field->key, "homepage") && !g_uri_is_valid(text, G_URI_FLAGS_NONE, NULL)) {
        fail(error, E_INVALID, "\"%s\" is not a URL", text);
        return NULL;
    }
    if (!g_str_equal(field->key, "platforms"))
        return node_copy(field);
    g_autoptr(GPtrArray) typed = node_strings(field);
    g_autoptr(GPtrArray) ids = targeting_named(studio->project, typed, error);
    return ids == NULL ? NULL : node_new_strings(ids);
}

static bool
set_field(Changeset *changes, const Studio *studio, Manifest *manifest, const Node *field,
          GError **error)
{
    bool clears = node_is(field, NODE_NULL) || g_strcmp0(node_text(field), "") == 0;
    g_autoptr(Node) value = clears ? NULL : checked_value(studio, field, error);
    const Node *old = node_get(manifest->document, field->key);

    if (clears && g_str_equal(field->key, "name"))
        return fail(error, E_INVALID, "a package needs a name");
    if (!clears && value == NULL)
        return false;
    if (clears ? old == NULL : old != NULL && node_equal(old, value))
        return true;
    changeset_tell(changes, clears ? "cleared" : "set", field->key, "in", manifest->file);
    return manifest_set(manifest, field->key, value, error);
}

bool
manifests_set(Changeset *changes, const Studio *studio, const Editable *package, const Node *fields,
              GError **error)
{
    g_autoptr(Manifest) manifest = changeset_manifest(changes, package, error);

    for (guint i = 0; manifest != NULL && i < node_length(fields); i++) {
        if (!set_field(changes, studio, manifest, node_at(fields, i), error))
            return false;
    }
    if (manifest == NULL)
        return false;
    changes->moves_packages |=
        manifest->changed && node_get(fields, "platforms") != NULL && is_installed(studio, package);
    return changeset_save_manifest(changes, package, manifest, error);
}
