#include "author/carry.h"

#include "author/setting-file.h"
#include "doc/document.h"
#include "state/found.h"

GBytes *
json_bytes(const Node *node)
{
    return g_string_free_to_bytes(document_text(FORMAT_JSON, node));
}

GPtrArray *
carry_read_settings(const CopyEdit *edit, GBytes *text)
{
    g_auto(GStrv) key = address_to_key(edit->claim->address);
    g_autoptr(Item) file = item_new(edit->source->kind, "copy", edit->claim->path, NULL);
    g_autoptr(Node) value =
        text == NULL ? NULL : document_parse(FORMAT_JSON, slice_of_bytes(text), "", NULL);
    g_autoptr(Node) list = node_new_list();

    if (value == NULL)
        return g_ptr_array_new();
    node_append(list, node_copy(value));
    return settings_read_at(file, edit->options, key,
                            edit->claim->kind == OUTPUT_ELEMENT ? list : value);
}

static Node *carry_node(const Node *source, const Node *before, const Node *after);

static Node *
carry_keys(const Node *source, const Node *before, const Node *after)
{
    Node *result = node_copy(source);

    for (guint i = 0; i < node_length(before); i++) {
        if (node_get(after, node_at(before, i)->key) == NULL)
            node_unset(result, node_at(before, i)->key);
    }
    for (guint i = 0; i < node_length(after); i++) {
        const Node *value = node_at(after, i);
        const Node *old = node_get(before, value->key);

        if (old == NULL || !node_equal(old, value))
            node_set(result, value->key, carry_node(node_get(source, value->key), old, value));
    }
    return result;
}

/* An element that is still there keeps the source's spelling, wherever it has moved. */
static Node *
carry_elements(const Node *source, const Node *before, const Node *after)
{
    Node *result = node_new_list();

    for (guint i = 0; i < node_length(after); i++) {
        guint old = 0;

        while (old < node_length(before) && !node_equal(node_at(before, old), node_at(after, i)))
            old++;
        if (old == node_length(before) && node_length(before) == node_length(after))
            old = i;
        node_append(result,
                    carry_node(node_at(source, old), node_at(before, old), node_at(after, i)));
    }
    return result;
}

/* `source` with what changed from `before` to `after`. What the tool could not hold is in neither,
 * and so stays. The first two may be NULL. */
static Node *
carry_node(const Node *source, const Node *before, const Node *after)
{
    if (source != NULL && before != NULL && node_equal(before, after))
        return node_copy(source);
    if (node_is(source, NODE_MAP) && node_is(after, NODE_MAP))
        return carry_keys(source, node_is(before, NODE_MAP) ? before : NULL, after);
    if (node_is(source, NODE_LIST) && node_is(before, NODE_LIST) && node_is(after, NODE_LIST) &&
        node_length(source) == node_length(before))
        return carry_elements(source, before, after);
    return node_copy(after);
}

static bool
check_same_hook(const CopyEdit *edit, const Node *before, const Node *after, GError **error)
{
    if (!g_str_equal(edit->source->setting->hook.form, UNIVERSAL_FORM))
        return fail(error, E_INVALID, "its source is written in one tool's own form");
    /* A list's elements have no names, so an edit is a guess. */
    if (!node_is_edit_of(after, before))
        return fail(error, E_INVALID, "it is too unlike the package's hook to be an edit of it");
    return true;
}

GBytes *
carry_setting(const CopyEdit *edit, GError **error)
{
    g_autoptr(GPtrArray) old = carry_read_settings(edit, edit->before);
    g_autoptr(GPtrArray) new = carry_read_settings(edit, edit->after);
    Secret secret;

    if (old->len != 1 || new->len != 1) {
        fail(error, E_INVALID, "it no longer reads as one %s", kind_noun(edit->source->kind));
        return NULL;
    }
    g_autoptr(Node) source = setting_to_node(edit->source);
    g_autoptr(Node) before = setting_to_node(old->pdata[0]);
    g_autoptr(Node) after = setting_to_node(new->pdata[0]);
    if (edit->source->kind == KIND_HOOK && !check_same_hook(edit, before, after, error))
        return NULL;

    g_autoptr(Node) result = carry_node(source, before, after);
    g_autoptr(GBytes) known = json_bytes(source);
    if (setting_find_secret(result, slice_of_bytes(known), &secret)) {
        fail(error, E_INVALID, "it holds %s; refer to a variable instead", secret.kind);
        return NULL;
    }
    return json_bytes(result);
}
