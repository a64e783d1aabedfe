#include "package/manifest.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/edit.h"
#include "package/fields.h"

/* The keys that change what is installed, so that a slip in one must not pass unseen. */
static const char *const KEYS[] = {
    "version",        "platforms", "gitignore", "dependencies", "dev-dependencies",
    "context-budget", "models",    "policy",    NULL,
};

/* The lists of dependencies: first the two of today, by `dev`, then their old names. */
static const struct {
    const char *key[2];
    bool dev;
} LISTS[] = {
    {{"dependencies"}, false},
    {{"dev-dependencies"}, true},
    {{"packages"}, false},
    {{"dev-packages"}, true},
};

/* Where a dependency stands in the text. */
typedef struct {
    Dependency *dependency;
    guint list;
    guint index;
} Slot;

static const Slot *
find_slot(const Manifest *manifest, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);

    return g_hash_table_lookup(manifest->by_name, lower);
}

Dependency *
manifest_find(const Manifest *manifest, const char *name)
{
    const Slot *slot = find_slot(manifest, name);

    return slot == NULL ? NULL : slot->dependency;
}

static bool
read_list(Manifest *manifest, guint list, GError **error)
{
    const Fields fields = {manifest->document, manifest->file, NULL};
    const Node *entries = fields_node(&fields, LISTS[list].key[0]);

    if (entries != NULL && !node_is(entries, NODE_LIST))
        return fail_at(error, E_INVALID, manifest->file, entries->line,
                       "`%s` must be a list\nStart each entry with `- name: NAME`.", entries->key);
    for (guint i = 0; i < node_length(entries); i++) {
        if (node_is(node_at(entries, i), NODE_NULL))
            continue;
        Slot slot = {dependency_from_node(node_at(entries, i), manifest->file, error), list, i};
        if (slot.dependency == NULL)
            return false;
        slot.dependency->dev = LISTS[list].dev;
        g_ptr_array_add(manifest->dependencies, slot.dependency);

        const Dependency *twin = manifest_find(manifest, slot.dependency->name);
        if (twin != NULL)
            return fail_at(error, E_INVALID, manifest->file, slot.dependency->line,
                           "%s is also listed on line %u\nKeep one of them, or rename one.",
                           twin->name, twin->line);
        g_hash_table_insert(manifest->by_name, slot.dependency->name,
                            g_memdup2(&slot, sizeof slot));
    }
    return true;
}

static bool
read_document(Manifest *manifest, GError **error)
{
    Fields fields = {manifest->document, manifest->file, NULL};

    if (!node_is(manifest->document, NODE_MAP))
        return fail_at(error, E_INVALID, manifest->file, manifest->document->line,
                       "a manifest holds keys such as `name` and `dependencies`");
    fields_check_keys(&fields, KEYS, false);
    manifest->name = g_strdup(fields_text(&fields, "name"));
    manifest->version = g_strdup(fields_text(&fields, "version"));
    manifest->description = g_strdup(fields_text(&fields, "description"));
    manifest->gitignore = fields_bool(&fields, "gitignore");
    manifest->context_budget = fields_count(&fields, "context-budget");
    fields_strings(&fields, "platforms", manifest->platforms);
    if (!fields_finish(&fields, error))
        return false;
    for (guint list = 0; list < G_N_ELEMENTS(LISTS); list++) {
        if (!read_list(manifest, list, error))
            return false;
    }
    return true;
}

Manifest *
manifest_parse(GBytes *text, const char *name, GError **error)
{
    g_autoptr(Manifest) manifest = g_new0(Manifest, 1);

    manifest->file = g_strdup(name);
    manifest->text = text == NULL ? g_bytes_new_static("", 0) : g_bytes_ref(text);
    manifest->platforms = strings_new();
    manifest->dependencies = dependencies_new();
    manifest->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    manifest->document = document_parse(FORMAT_YAML, slice_of_bytes(text), name, error);
    if (manifest->document == NULL || !read_document(manifest, error))
        return NULL;
    return g_steal_pointer(&manifest);
}

Manifest *
manifest_load(const Workspace *workspace, GError **error)
{
    g_autofree char *path = workspace_path(workspace, MANIFEST_PATH);
    g_autoptr(GBytes) text = NULL;

    if (!fs_read_optional(path, LIMIT_CONFIG_BYTES, &text, error))
        return NULL;
    Manifest *manifest = manifest_parse(text, MANIFEST_PATH, error);
    if (manifest != NULL && text == NULL)
        manifest->new_name = package_name_from(path_name(workspace->root));
    return manifest;
}

void
manifest_free(Manifest *manifest)
{
    if (manifest == NULL)
        return;
    g_hash_table_unref(manifest->by_name);
    g_ptr_array_unref(manifest->dependencies);
    g_ptr_array_unref(manifest->platforms);
    g_clear_pointer(&manifest->document, node_free);
    g_bytes_unref(manifest->text);
    g_free(manifest->name);
    g_free(manifest->version);
    g_free(manifest->description);
    g_free(manifest->file);
    g_free(manifest->new_name);
    g_free(manifest);
}

static GArray *
edits_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Edit));
}

static void
add_edit(GArray *edits, EditKind kind, const char *const *key, const Node *value, guint index)
{
    Edit edit = {kind, key, value, index};

    g_array_append_val(edits, edit);
}

/* Applies the edits to the text, and reads everything from it again. */
static bool
apply(Manifest *manifest, const GArray *edits, GError **error)
{
    g_autoptr(GString) start = g_string_new(NULL);
    Slice text = slice_of_bytes(manifest->text);

    if (edits->len == 0)
        return true;
    if (manifest->new_name != NULL) {
        g_autoptr(Node) head = node_new_map();

        node_set_string(head, "name", manifest->new_name);
        document_write(FORMAT_YAML, head, start);
        text = slice_of(start->str);
    }
    g_autoptr(GBytes) edited = edit_apply(FORMAT_YAML, text, manifest->file,
                                          &g_array_index(edits, Edit, 0), edits->len, NULL, error);
    g_autoptr(Manifest) other =
        edited == NULL ? NULL : manifest_parse(edited, manifest->file, error);
    if (other == NULL)
        return false;

    Manifest before = *manifest;
    *manifest = *other;
    *other = before;
    manifest->changed = true;
    return true;
}

/* A file that uses a list's old name keeps it. */
static const char *const *
list_for(const Manifest *manifest, bool dev)
{
    const char *const *current = LISTS[dev].key;
    const char *const *old = LISTS[2 + dev].key;
    bool use_old = node_find(manifest->document, current) == NULL &&
                   node_find(manifest->document, old) != NULL;

    return use_old ? old : current;
}

static const Node *
written_entry(const Manifest *manifest, const Slot *slot)
{
    return node_at(node_find(manifest->document, LISTS[slot->list].key), slot->index);
}

static bool
says_the_same(const Manifest *manifest, const Slot *slot, const Node *node)
{
    g_autoptr(Dependency) written =
        dependency_from_node(written_entry(manifest, slot), manifest->file, NULL);
    g_autoptr(Node) tidied = dependency_to_node(written);

    return node_equal(tidied, node);
}

/* An entry that is written anew keeps the keys that are the user's own. */
static void
keep_private_keys(const Manifest *manifest, const Slot *slot, Node *node)
{
    const Node *old = written_entry(manifest, slot);

    for (guint i = 0; i < node_length(old); i++) {
        const Node *field = node_at(old, i);

        if (g_str_has_prefix(field->key, "x-"))
            node_set(node, field->key, node_copy(field));
    }
}

bool
manifest_put(Manifest *manifest, const GPtrArray *dependencies, GError **error)
{
    g_autoptr(GArray) edits = edits_new();
    g_autoptr(Node) values = node_new_list();

    for (guint i = 0; i < length_of(dependencies); i++) {
        const Dependency *dependency = dependencies->pdata[i];
        const Slot *slot = find_slot(manifest, dependency->name);
        Node *node = node_append(values, dependency_to_node(dependency));
        bool stays = slot != NULL && LISTS[slot->list].dev == dependency->dev;

        if (stays && says_the_same(manifest, slot, node))
            continue;
        if (slot != NULL) {
            keep_private_keys(manifest, slot, node);
            add_edit(edits, stays ? EDIT_REPLACE_ELEMENT : EDIT_REMOVE_ELEMENT,
                     LISTS[slot->list].key, node, slot->index);
        }
        if (!stays)
            add_edit(edits, EDIT_APPEND, list_for(manifest, dependency->dev), node, 0);
    }
    return apply(manifest, edits, error);
}

bool
manifest_remove(Manifest *manifest, const GPtrArray *names, GError **error)
{
    g_autoptr(GArray) edits = edits_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < length_of(names); i++) {
        const Slot *slot = find_slot(manifest, names->pdata[i]);

        if (slot != NULL && g_hash_table_add(seen, slot->dependency))
            add_edit(edits, EDIT_REMOVE_ELEMENT, LISTS[slot->list].key, NULL, slot->index);
    }
    return apply(manifest, edits, error);
}

bool
manifest_set(Manifest *manifest, const char *key, const Node *value, GError **error)
{
    const char *const path[] = {key, NULL};
    const Node *now = node_get(manifest->document, key);
    g_autoptr(GArray) edits = edits_new();

    if (value == NULL && now != NULL)
        add_edit(edits, EDIT_REMOVE, path, NULL, 0);
    else if (value != NULL && (now == NULL || !node_equal(now, value)))
        add_edit(edits, EDIT_SET, path, value, 0);
    return apply(manifest, edits, error);
}
