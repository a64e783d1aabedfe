#include "author/setting-file.h"

#include "plan/patch.h"
#include "state/found.h"

#define DEEPEST_SETTING 3

typedef const char *const *Key; /* NULL-terminated. */

typedef struct {
    char *shown;
    GBytes *text; /* NULL for a new file. */
    Node *root;
    Patch patch;
} Config;

static void
config_clear(Config *config)
{
    patch_clear(&config->patch);
    node_free(config->root);
    g_bytes_unref(config->text);
    g_free(config->shown);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Config, config_clear)

static bool
config_open(Config *config, const Changeset *changes, const Editable *package, const char *path,
            GError **error)
{
    config->patch.name = config->shown = changeset_show(changes, package, path);
    if (!changeset_read(changes, package, path, &config->text, error))
        return false;
    config->root =
        document_parse(config_format(path), slice_of_bytes(config->text), config->shown, error);
    return config->root != NULL;
}

static bool
config_save(const Config *config, Changeset *changes, const Editable *package, const char *path,
            GError **error)
{
    g_autoptr(GBytes) text = patch_apply(&config->patch, config->text, NULL, error);

    return text != NULL && changeset_rewrite(changes, package, path, text, error);
}

/* The universal file that holds nothing else. */
static Node *
document_of(const Item *item)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();

    g_ptr_array_add(alone, (gpointer)item);
    g_autoptr(GString) text = settings_write_universal(item->kind, alone);
    return document_parse(FORMAT_JSON, slice_of(text->str), item->path, NULL);
}

Node *
setting_to_node(const Item *item)
{
    g_autoptr(Node) document = document_of(item);
    const Node *entry =
        node_at(node_get(document, item->kind == KIND_MCP ? "mcpServers" : "hooks"), 0);
    const Node *value = item->kind == KIND_MCP ? entry : node_at(entry, 0);

    return value == NULL ? node_new_map() : node_copy(value);
}

GPtrArray *
settings_read_at(const Item *file, const Node *options, char **key, const Node *value)
{
    GPtrArray *items = g_ptr_array_new_with_free_func((GDestroyNotify)item_free);
    g_autoptr(Node) document = node_copy(value);

    for (guint i = g_strv_length(key); i-- > 0;) {
        Node *map = node_new_map();

        node_set(map, key[i], document);
        document = map;
    }
    settings_read(file, document, options, items, NULL, NULL);
    return items;
}

/* A look through a file for the place of one setting. */
typedef struct {
    const Item *item;
    const Node *options; /* Of the tool whose file it is, or NULL for a package's. */
    Node *universal;
    char *key[DEEPEST_SETTING + 1];
    const Node *found; /* At `key`, or for a hook in the list there. */
} Search;

static bool
is_the_hook(Search *search, const Node *element)
{
    g_autoptr(Node) list = node_new_list();

    node_append(list, node_copy(element));
    g_autoptr(GPtrArray) read = settings_read_at(search->item, search->options, search->key, list);
    if (read->len != 1)
        return false;
    const Item *hook = read->pdata[0];
    g_autoptr(Node) universal = setting_to_node(hook);
    return g_str_equal(hook->setting->hook.event, search->item->setting->hook.event) &&
           node_equal(universal, search->universal);
}

/* Deeper places first, as a server may be called as its wrapper is. */
static bool
look_below(Search *search, const Node *map, guint depth)
{
    for (guint i = 0; depth < DEEPEST_SETTING && node_is(map, NODE_MAP) && i < node_length(map);
         i++) {
        const Node *child = node_at(map, i);

        search->key[depth] = child->key;
        if (look_below(search, child, depth + 1))
            return true;
        search->key[depth + 1] = NULL;
        if (search->item->kind == KIND_MCP && depth < 2 && node_is(child, NODE_MAP) &&
            g_str_equal(child->key, search->item->name))
            search->found = child;
        for (guint j = 0; search->item->kind == KIND_HOOK && node_is(child, NODE_LIST) &&
                          j < node_length(child) && search->found == NULL;
             j++)
            search->found = is_the_hook(search, node_at(child, j)) ? node_at(child, j) : NULL;
        if (search->found != NULL)
            return true;
    }
    return false;
}

bool
setting_replace(Changeset *changes, const Editable *package, const Item *item, const Node *value,
                GError **error)
{
    g_auto(Config) config = {0};
    g_autoptr(Node) universal = setting_to_node(item);
    g_autofree char *id = item_id(item);
    Search search = {.item = item, .universal = universal};

    if (!config_open(&config, changes, package, item->path, error))
        return false;
    if (!look_below(&search, config.root, 0))
        return fail_at(error, E_INVALID, config.shown, 0,
                       "%s is written in a way that outfit cannot change\nEdit this file instead.",
                       id);
    if (item->kind == KIND_HOOK)
        patch_add(&config.patch, value == NULL ? EDIT_REMOVE_ELEMENT : EDIT_REPLACE_ELEMENT,
                  search.key, value, search.found->position);
    else
        patch_add(&config.patch, value == NULL ? EDIT_REMOVE : EDIT_SET, search.key, value, 0);
    return config_save(&config, changes, package, item->path, error);
}

void
setting_take_over(Changeset *changes, const char *owner, const Item *item, const Node *options)
{
    g_autoptr(GBytes) text = content_read(item->content, NULL);
    g_autoptr(Node) root =
        document_parse(config_format(item->path), slice_of_bytes(text), "", NULL);
    g_autoptr(Node) universal = setting_to_node(item);
    Search search = {.item = item, .options = options, .universal = universal};

    if (!look_below(&search, root, 0))
        return;
    g_autofree char *address = address_of_key((Key)search.key);
    Claim claim = {.kind = item->kind == KIND_HOOK ? OUTPUT_ELEMENT : OUTPUT_ENTRY,
                   .path = item->path,
                   .address = address,
                   .digest = node_digest(search.found),
                   .from.owner = owner};
    wish_take(changes->takings, &claim);
}

/* `wrapper` and then `name`, unless the file is one that does without the wrapper. */
static Key
key_in(const Config *config, Key key)
{
    const Node *root = config->root;
    bool bare = node_get(root, key[0]) == NULL &&
                node_length(root) > (node_get(root, "$schema") != NULL ? 1 : 0);

    return bare ? key + 1 : key;
}

static void
swap_in_list(Config *config, Key key, const GPtrArray *old, const GPtrArray *new)
{
    const Node *list = node_find(config->root, key);
    g_autoptr(GPtrArray) present = node_strings(list);
    g_autoptr(GPtrArray) arriving = strings_new();
    guint next = 0;

    for (guint i = 0; i < length_of(new); i++) {
        if (!strings_contain(present, new->pdata[i]))
            strings_add_once(arriving, new->pdata[i]);
    }
    for (guint i = 0; i < node_length(list); i++) {
        const char *rule = node_text(node_at(list, i));

        if (rule == NULL || !strings_contain(old, rule) || strings_contain(new, rule))
            continue;
        g_autoptr(Node) heir =
            next < arriving->len ? node_new_string(arriving->pdata[next++]) : NULL;
        patch_add(&config->patch, heir == NULL ? EDIT_REMOVE_ELEMENT : EDIT_REPLACE_ELEMENT,
                  (char **)key, heir, i);
    }
    while (next < arriving->len) {
        g_autoptr(Node) rule = node_new_string(arriving->pdata[next++]);

        patch_add(&config->patch, EDIT_APPEND, (char **)key, rule, 0);
    }
}

bool
setting_swap_rules(Changeset *changes, const Editable *package, const char *path,
                   const Setting *old, const Setting *new, GError **error)
{
    g_auto(Config) config = {0};

    if (!config_open(&config, changes, package, path, error))
        return false;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        const char *key[] = {"permissions", verdict_key(verdict), NULL};

        swap_in_list(&config, key_in(&config, key), old == NULL ? NULL : old->rules[verdict],
                     new == NULL ? NULL : new->rules[verdict]);
    }
    return config_save(&config, changes, package, path, error);
}

/* The file in which the package keeps its universal settings of this kind. */
static const char *
home_of(const GPtrArray *items, Kind kind)
{
    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];

        if (item->kind == kind && item->content != NULL && item->origin == NULL)
            return item->path;
    }
    return settings_universal_path(kind);
}

static bool
holds_equal(const Node *list, const Node *value)
{
    for (guint i = 0; i < node_length(list); i++) {
        if (node_equal(node_at(list, i), value))
            return true;
    }
    return false;
}

static void
append_once(Config *config, Key key, const Node *value)
{
    if (!holds_equal(node_find(config->root, key), value))
        patch_add(&config->patch, EDIT_APPEND, (char **)key, value, 0);
}

static bool
insert_server(Config *config, const Item *item, const char *name, bool force, GError **error)
{
    const Node *inputs = item->setting->server.inputs;
    const char *wrapped[] = {node_get(config->root, "servers") != NULL ? "servers" : "mcpServers",
                             name, NULL};
    Key key = key_in(config, wrapped);
    const Node *present = node_find(config->root, key);
    g_autoptr(Node) value = setting_to_node(item);

    if (present != NULL && !force && !node_equal(present, value))
        return fail_at(error, E_CONFLICT, config->shown, present->line,
                       "there is another MCP server called %s\n--force replaces it.", name);
    patch_add(&config->patch, EDIT_SET, (char **)key, value, 0);
    for (guint i = 0; i < node_length(inputs); i++)
        append_once(config, (const char *[]){"inputs", NULL}, node_at(inputs, i));
    return true;
}

bool
setting_insert(Changeset *changes, Studio *studio, Editable *package, const Item *item,
               const char *name, bool force, GError **error)
{
    const GPtrArray *items = editable_items(studio, package, error);
    g_auto(Config) config = {0};

    if (items == NULL)
        return false;
    const char *path = home_of(items, item->kind);
    if (item->kind == KIND_PERMISSION)
        return setting_swap_rules(changes, package, path, NULL, item->setting, error);
    if (!config_open(&config, changes, package, path, error))
        return false;
    if (item->kind == KIND_HOOK) {
        g_autoptr(Node) group = setting_to_node(item);

        append_once(&config,
                    key_in(&config, (const char *[]){"hooks", item->setting->hook.event, NULL}),
                    group);
    } else if (!insert_server(&config, item, name, force, error)) {
        return false;
    }
    return config_save(&config, changes, package, path, error);
}

static bool
find_secret(const Node *node, const char *name, Slice known, Secret *secret)
{
    for (guint i = 0; i < node_length(node); i++) {
        const Node *child = node_at(node, i);
        const char *flag = i == 0 ? NULL : node_text(node_at(node, i - 1));

        if (find_secret(child, child->key != NULL ? child->key : flag, known, secret))
            return true;
    }
    if (!node_is(node, NODE_STRING) || !secret_suspected(name, slice_of(node->text), secret))
        return false;
    g_autofree char *text = slice_dup(secret->text);
    return slice_find(known, text) == NULL;
}

bool
setting_find_secret(const Node *value, Slice known, Secret *secret)
{
    return find_secret(value, NULL, known, secret);
}
