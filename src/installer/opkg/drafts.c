#include "installer/opkg/drafts.h"

#include "base/limits.h"
#include "plan/ancestor.h"

bool
draft_read(const Project *project, const char *path, GBytes **text, GError **error)
{
    g_autofree char *absolute = workspace_path(project->workspace, path);

    *text = NULL;
    if (pending_find(project->pending, absolute) == NULL &&
        fs_stamp_target(AT_FDCWD, absolute).type != FS_FILE)
        return true;
    return pending_read(project->pending, absolute, LIMIT_FILE_BYTES, text, error);
}

bool
draft_patch(const Project *project, const Patch *patch, GBytes *before, GError **error)
{
    g_autoptr(GBytes) after = patch_apply(patch, before, NULL, error);

    if (after == NULL)
        return false;
    g_autoptr(Content) content = content_new(after);
    pending_put(project->pending, patch->name, before, content, false);
    return true;
}

bool
draft_read_place(const Project *project, const Claim *place, GBytes **text, GError **error)
{
    g_autoptr(GBytes) file = NULL;
    Found found;

    if (place->kind == OUTPUT_FILE)
        return draft_read(project, place->path, text, error);
    if (!draft_read(project, place->path, &file, error))
        return false;
    g_autoptr(SharedFile) shared = shared_file_new(place->path, file);
    if (!shared_file_find(shared, place, false, &found, error))
        return false;
    *text = found.exists ? part_text(place, &found) : NULL;
    return true;
}

bool
draft_write_place(const Project *project, const Output *place, GBytes *text, GError **error)
{
    g_autoptr(GBytes) before = NULL;
    g_auto(Patch) patch = {.name = place->path};

    if (!draft_read(project, place->path, &before, error))
        return false;
    if (place->kind == OUTPUT_FILE) {
        g_autoptr(Content) content = content_new(text);

        pending_put(project->pending, place->path, before, content, place->executable);
        return true;
    }
    g_autoptr(Node) value = place->kind == OUTPUT_ENTRY ? draft_value(text) : NULL;
    if (place->kind == OUTPUT_ENTRY)
        patch_add(&patch, EDIT_SET, place->key, value, 0);
    else
        patch_set_section(&patch, place->section, text);
    return draft_patch(project, &patch, before, error);
}

Node *
draft_value(GBytes *json)
{
    return document_parse(FORMAT_JSON, slice_of_bytes(json), "", NULL);
}
