#include "installer/plugins/operations.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"
#include "installer/plugins/plugin.h"

#include <nettle/base64.h>
#include <string.h>

typedef struct {
    InstallerRun *run;
    const char *owner;
    GHashTable *owners; /* Of the paths in the receipt. */
    const Node *node;
    const char *name;
    const char *path;
} Operation;

static bool
fail_missing(const Operation *operation, const char *field, GError **error)
{
    return fail(error, E_BAD_PLUGIN, "\"%s\" needs %s", operation->name, field);
}

static const char *
string_field(const Operation *operation, const char *key)
{
    const Node *field = node_get(operation->node, key);

    return node_is(field, NODE_STRING) ? field->text : NULL;
}

static bool
check_path(const char *path, GError **error)
{
    g_autofree char *folded = path_fold(path);

    if (!path_is_safe(path) || path_below(folded, OWN_FOLDER) != NULL)
        return fail(error, E_UNSAFE, "a plugin may not write to %s", path);
    return true;
}

static bool
add(const Operation *operation, Output *output)
{
    outputs_add(operation->run->wish->outputs, output,
                &(Provenance){.owner = operation->owner, .conversion = operation->name});
    return true;
}

/* GLib's decoder skips whatever is not base64, and would turn a mistake into a wrong file. */
static GString *
decode_base64(const char *text)
{
    struct base64_decode_ctx decoder;
    size_t size = 0;
    g_autoptr(GString) bytes = g_string_sized_new(BASE64_DECODE_LENGTH(strlen(text)));

    base64_decode_init(&decoder);
    if (!base64_decode_update(&decoder, &size, (uint8_t *)bytes->str, strlen(text), text) ||
        !base64_decode_final(&decoder))
        return NULL;
    return g_string_set_size(g_steal_pointer(&bytes), size);
}

static bool
plan_write(const Operation *operation, GError **error)
{
    const char *text = string_field(operation, "content");
    const char *base64 = string_field(operation, "base64");
    GString *bytes = text != NULL     ? g_string_new(text)
                     : base64 != NULL ? decode_base64(base64)
                                      : NULL;

    if (bytes == NULL)
        return fail_missing(operation, "a string \"content\", or valid \"base64\"", error);
    g_autoptr(Content) content = content_new_take(bytes);
    return add(operation, output_new_file(operation->path, content,
                                          node_get_bool(operation->node, "executable", false)));
}

/* The files of `name` in `tree`, be it one file or a folder. */
static GPtrArray *
files_at(Tree *tree, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    if (tree_find(tree, name) == NULL) {
        fail(error, E_NOT_FOUND, "%s does not exist in %s", name, tree_folder(tree));
        return NULL;
    }
    g_ptr_array_add(names, (gpointer)name);
    return tree_walk_all(tree, names, error);
}

/* A relative source is read through a tree of the workspace, whose links cannot lead out of it. */
static Tree *
open_source(const Workspace *workspace, const char *from, char **name, GError **error)
{
    if (*from != '/') {
        *name = path_normalize(from);
        if (*name != NULL)
            return tree_open_folder(workspace->root, error);
        fail(error, E_UNSAFE, "%s leads out of the workspace; give it as an absolute path", from);
        return NULL;
    }
    g_autofree char *real = fs_real_path(from);
    g_autofree char *parent = path_parent(real != NULL ? real : from);
    *name = g_strdup(path_name(real != NULL ? real : from));
    return tree_open_folder(parent, error);
}

static bool
plan_copy(const Operation *operation, GError **error)
{
    const char *from = string_field(operation, "from");
    g_autofree char *name = NULL;

    if (from == NULL)
        return fail_missing(operation, "a string \"from\"", error);
    g_autoptr(Tree) tree = open_source(operation->run->workspace, from, &name, error);
    g_autoptr(GPtrArray) files = tree == NULL ? NULL : files_at(tree, name, error);
    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        g_autofree char *path = path_join(operation->path, path_below(file->path, name));
        g_autoptr(Content) content = tree_content(tree, file, error);

        if (content == NULL || !check_path(path, error))
            return false;
        add(operation, output_new_file(path, content, file->executable));
    }
    return files != NULL;
}

/* Each value that is no object, or is an empty one, becomes an entry of its own. */
static void
add_leaves(const Operation *operation, GPtrArray *key, const Node *map)
{
    for (guint i = 0; i < node_length(map); i++) {
        const Node *child = node_at(map, i);

        g_ptr_array_insert(key, (gint)key->len - 1, g_strdup(child->key));
        if (node_is(child, NODE_MAP) && node_length(child) > 0)
            add_leaves(operation, key, child);
        else
            add(operation, output_new_entry(operation->path, (const char *const *)key->pdata,
                                            node_copy(child)));
        g_ptr_array_remove_index(key, key->len - 2);
    }
}

static bool
plan_config(const Operation *operation, GError **error)
{
    const Node *value = node_get(operation->node, "value");
    g_autoptr(GPtrArray) key = node_strings(node_get(operation->node, "key"));
    bool appends = g_str_equal(operation->name, "append");
    bool has_key = key->len > 0;

    if (format_of_path(operation->path) == FORMAT_NONE)
        return fail_missing(operation, "the \"path\" of a JSON, TOML or YAML file", error);
    if (value == NULL || (!has_key && (appends || !node_is(value, NODE_MAP))))
        return fail_missing(operation, "a \"key\" and a \"value\"", error);
    g_ptr_array_add(key, NULL);
    const char *const *keys = (const char *const *)key->pdata;
    if (appends)
        return add(operation, output_new_element(operation->path, keys, node_copy(value)));
    if (has_key)
        return add(operation, output_new_entry(operation->path, keys, node_copy(value)));
    add_leaves(operation, key, value);
    return true;
}

static bool
plan_section(const Operation *operation, GError **error)
{
    const char *text = string_field(operation, "content");
    const char *name = string_field(operation, "name");

    if (text == NULL)
        return fail_missing(operation, "a string \"content\"", error);
    if (name != NULL && !plugin_id_is_valid(name))
        return fail_missing(operation, "a \"name\" of letters, digits and hyphens", error);
    g_autofree char *section = g_strjoin("/", operation->owner, name, NULL);
    return add(operation, output_new_section(operation->path, section, text));
}

/* Takes a file of nobody's. What the plugin owns goes by being left out of its plan. */
static bool
remove_file(const Operation *operation, const char *path, GError **error)
{
    const char *owner = g_hash_table_lookup(operation->owners, path);
    g_autofree char *absolute = workspace_path(operation->run->workspace, path);

    if (owner != NULL)
        return g_str_equal(owner, operation->owner) ||
               fail(error, E_CONFLICT, "%s belongs to %s", path, owner);
    /* Removing through a link would take the file that it points to. */
    if (fs_stamp(AT_FDCWD, absolute).type != FS_FILE) {
        notes_add(operation->run->workspace->notes, NOTE_WARNING, NULL, path,
                  "is no regular file, so it stays");
        return true;
    }
    g_autoptr(GBytes) before = fs_read(absolute, LIMIT_FILE_BYTES, error);
    if (before != NULL)
        wish_write(operation->run->wish, path, before, NULL, 0);
    return before != NULL;
}

static bool
remove_all(const Operation *operation, const char *path, GError **error)
{
    g_autofree char *absolute = workspace_path(operation->run->workspace, path);
    FsType type = fs_stamp(AT_FDCWD, absolute).type;

    if (type != FS_FOLDER)
        return type == FS_ABSENT || remove_file(operation, path, error);
    g_autoptr(GPtrArray) names = fs_list(absolute, error);
    for (guint i = 0; i < length_of(names); i++) {
        g_autofree char *child = path_join(path, names->pdata[i]);

        if (!check_path(child, error) || !remove_all(operation, child, error))
            return false;
    }
    return names != NULL;
}

static bool
plan_remove(const Operation *operation, GError **error)
{
    return remove_all(operation, operation->path, error);
}

static const struct {
    const char *name;
    bool (*plan)(const Operation *operation, GError **error);
} kinds[] = {
    {"write", plan_write},   {"copy", plan_copy},       {"merge", plan_config},
    {"append", plan_config}, {"section", plan_section}, {"remove", plan_remove},
};

static bool
plan_operation(Operation *operation, GError **error)
{
    const char *given = string_field(operation, "path");
    g_autofree char *path = given == NULL ? NULL : path_normalize(given);

    operation->name = string_field(operation, "op");
    operation->path = path;
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_strcmp0(operation->name, kinds[i].name) != 0)
            continue;
        if (given == NULL)
            return fail_missing(operation, "a string \"path\"", error);
        return check_path(text_is_empty(path) ? given : path, error) &&
               kinds[i].plan(operation, error);
    }
    return fail(error, E_BAD_PLUGIN,
                "\"op\" must be write, copy, merge, append, section or remove");
}

/* Each claimed path to an owner of it; to another than `owner`, if there is one. */
static GHashTable *
owners_by_path(const Ledger *ledger, const char *owner)
{
    GHashTable *owners = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *claims = ledger_claims(ledger, NULL);

    for (guint i = 0; i < length_of(claims); i++) {
        const Claim *claim = claims->pdata[i];

        if (!g_str_equal(claim->from.owner, owner) || !g_hash_table_contains(owners, claim->path))
            g_hash_table_insert(owners, (gpointer)claim->path, (gpointer)claim->from.owner);
    }
    return owners;
}

bool
operations_to_wish(const Node *operations, const char *owner, InstallerRun *run, GError **error)
{
    g_autoptr(GHashTable) owners = owners_by_path(run->ledger, owner);

    for (guint i = 0; i < node_length(operations); i++) {
        Operation operation = {
            .run = run, .owner = owner, .owners = owners, .node = node_at(operations, i)};

        if (!plan_operation(&operation, error)) {
            g_prefix_error(error, "%s plan, operation %u: ", run->installer->id, i + 1);
            return false;
        }
    }
    return true;
}
