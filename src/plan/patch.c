#include "plan/patch.h"

#include "doc/section.h"

#include <string.h>

void
patch_clear(Patch *patch)
{
    g_clear_pointer(&patch->edits, g_array_unref);
    g_clear_pointer(&patch->keys, g_ptr_array_unref);
    g_clear_pointer(&patch->values, g_ptr_array_unref);
    g_clear_pointer(&patch->sections, g_array_unref);
    g_clear_pointer(&patch->bodies, g_ptr_array_unref);
}

void
patch_add(Patch *patch, EditKind kind, char **key, const Node *value, guint index)
{
    char **key_copy = g_strdupv(key);
    Node *value_copy = node_copy(value);
    Edit edit = {kind, (const char *const *)key_copy, value_copy, index};

    if (patch->edits == NULL) {
        patch->edits = g_array_new(FALSE, FALSE, sizeof(Edit));
        patch->keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
        patch->values = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    }
    g_ptr_array_add(patch->keys, key_copy);
    g_ptr_array_add(patch->values, value_copy);
    g_array_append_val(patch->edits, edit);
}

void
patch_add_changes(Patch *patch, char **key, const Node *from, const Node *to)
{
    if (from != NULL && node_equal(from, to))
        return;
    if (!node_is(from, NODE_MAP) || !node_is(to, NODE_MAP)) {
        patch_add(patch, EDIT_SET, key, to, 0);
        return;
    }
    guint depth = g_strv_length(key);
    g_autofree char **inner = g_new0(char *, depth + 2);
    memcpy(inner, key, depth * sizeof *key);
    for (guint i = 0; i < node_length(from); i++) {
        inner[depth] = node_at(from, i)->key;
        if (node_get(to, inner[depth]) == NULL)
            patch_add(patch, EDIT_REMOVE, inner, NULL, 0);
    }
    for (guint i = 0; i < node_length(to); i++) {
        inner[depth] = node_at(to, i)->key;
        patch_add_changes(patch, inner, node_get(from, inner[depth]), node_at(to, i));
    }
}

const char *
patch_set_section(Patch *patch, const char *section, GBytes *body)
{
    char *normal =
        body == NULL ? NULL : section_normalize(markers_of_path(patch->name), slice_of_bytes(body));
    SectionEdit edit = {section, normal};

    if (patch->sections == NULL) {
        patch->sections = g_array_new(FALSE, FALSE, sizeof(SectionEdit));
        patch->bodies = strings_new();
    }
    g_ptr_array_add(patch->bodies, normal);
    g_array_append_val(patch->sections, edit);
    return normal;
}

void
patch_remove(Patch *patch, const Claim *claim, const Found *found)
{
    if (claim->kind == OUTPUT_SECTION) {
        patch_set_section(patch, claim->address, NULL);
        return;
    }
    g_auto(GStrv) key = address_to_key(claim->address);
    patch_add(patch, claim->kind == OUTPUT_ENTRY ? EDIT_REMOVE : EDIT_REMOVE_ELEMENT, key, NULL,
              found->index);
}

GBytes *
patch_apply(const Patch *patch, GBytes *text, char **traces, GError **error)
{
    const char *name = patch->name;
    const GArray *sections = patch->sections;
    const GArray *edits = patch->edits;
    g_autoptr(GBytes) half = NULL;

    if (sections != NULL)
        half = sections_apply(markers_of_path(name), slice_of_bytes(text), name,
                              (const SectionEdit *)sections->data, sections->len, traces, error);
    else
        half = text != NULL ? g_bytes_ref(text) : g_bytes_new("", 0);
    if (half == NULL || edits == NULL)
        return g_steal_pointer(&half);
    return edit_apply(config_format(name), slice_of_bytes(half), name, (const Edit *)edits->data,
                      edits->len, traces, error);
}
