/* Finds the servers, hooks, permission rules and ignore lists in a tool's config. Each entry is
 * read on its own, so that it is known which one an item came from. */
#include "migrate/import-private.h"

#include "base/path.h"
#include "dialect/reader.h"
#include "dialect/writer.h"
#include "doc/section.h"
#include "platform/transform.h"
#include "state/found.h"

typedef struct {
    Import *import;
    const Route *route;
    const char *tool;
    const char *path;
    const char *real; /* NULL where a user's flow has changed the entries. */
    GBytes *text;
    const Node *document;
    GHashTable *claimed; /* By part_identity. */
    GPtrArray *key;      /* Of the node that is being read. */
} Config;

static GPtrArray *
items_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)item_free);
}

/* An element that the user has edited is still outfit's. */
static GHashTable *
find_claimed(const Config *config)
{
    g_autoptr(GPtrArray) claims =
        ledger_claims_at(config->import->project->ledger, config->path, NULL);
    g_autoptr(SharedFile) file = shared_file_new(config->path, config->text);
    GHashTable *claimed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < length_of(claims); i++)
        shared_file_expect(file, claims->pdata[i]);
    for (guint i = 0; i < length_of(claims); i++) {
        Claim part = *(const Claim *)claims->pdata[i];
        Found found;

        if (part.kind == OUTPUT_ELEMENT && shared_file_find(file, &part, true, &found, NULL))
            part.digest = found.digest;
        part.path = config->path;
        g_hash_table_add(claimed, part_identity(&part));
    }
    return claimed;
}

/* The config as it would be with just this entry or element. */
static Node *
document_of_part(const Config *config, const char *const *key, const Node *value, bool is_element)
{
    Piece piece = {is_element ? PIECE_ELEMENT : PIECE_ENTRY, (char **)key, (Node *)value};
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    const Node *inputs = node_get(config->document, "inputs");

    g_ptr_array_add(pieces, &piece);
    Node *document = pieces_to_document(pieces);
    if (inputs != NULL && config->route->kind == KIND_MCP)
        node_set(document, "inputs", node_copy(inputs));
    return document;
}

static Original *
add_setting(const Config *config, Item *item)
{
    Original *original = import_add(config->import, ROLE_TOOL, item, config->path);

    original->route = config->route;
    if (config->tool != NULL)
        strings_add_once(original->tools, config->tool);
    return original;
}

static void
read_part(const Config *config, const Node *value, bool is_element)
{
    g_autofree const char **key = g_new0(const char *, config->key->len + 1);

    memcpy(key, config->key->pdata, config->key->len * sizeof *key);
    g_autofree char *address = address_of_key(key);
    Claim part = {is_element ? OUTPUT_ELEMENT : OUTPUT_ENTRY, config->path, address,
                  .digest = node_digest(value)};
    g_autofree char *identity = part_identity(&part);
    if (g_hash_table_contains(config->claimed, identity))
        return;

    g_autoptr(Node) document = document_of_part(config, key, value, is_element);
    g_autoptr(Item) file = item_new(config->route->kind, "", config->path, NULL);
    g_autoptr(GPtrArray) items = items_new();
    g_autoptr(Notes) problems = notes_new();
    settings_read(file, document, config->route->options, items, problems, NULL);

    /* What can be read only in part stays whole, and the user's. */
    if (notes_list(problems)->len > 0) {
        g_autofree char *place = g_strdup_printf("%s:%u", config->path, value->line);
        const Note *problem = notes_list(problems)->pdata[0];

        notes_add(config->import->workspace->notes, NOTE_WARNING, NULL, place, "not imported (%s)",
                  problem->text);
    } else if (items->len == 1) {
        Original *original = add_setting(config, g_ptr_array_steal_index(items, 0));

        if (config->real != NULL)
            original_add_part(original, part.kind, config->real, part.address, &part.digest);
    }
}

/* A server is a child of the node that the walk starts at; the others lie at any depth. */
static void
read_below(const Config *config, const Node *node)
{
    for (guint i = 0; i < node_length(node); i++) {
        const Node *child = node_at(node, i);

        if (child->key == NULL) {
            read_part(config, child, true);
            continue;
        }
        g_ptr_array_add(config->key, g_strdup(child->key));
        if (config->route->kind == KIND_MCP || !node_is_container(child))
            read_part(config, child, false);
        else
            read_below(config, child);
        g_ptr_array_remove_index(config->key, config->key->len - 1);
    }
}

static void
read_config(Config config)
{
    Kind kind = config.route->kind;
    const Node *given = node_get(config.route->options, "key");
    g_autoptr(Node) usual = node_new_list();
    g_autoptr(GHashTable) claimed = find_claimed(&config);

    if (kind != KIND_PERMISSION)
        node_append(usual, node_new_string(kind == KIND_MCP ? "mcpServers" : "hooks"));
    const Node *start = given != NULL ? given : usual;
    g_autoptr(GPtrArray) key = node_strings(start);
    config.key = key;
    config.claimed = claimed;
    read_below(&config, reader_find(config.document, start));
}

/* An ignore file, which is taken whole but for outfit's sections. */
static bool
read_lines(const Config *config, GError **error)
{
    GBytes *text = config->text;
    g_autoptr(GPtrArray) sections =
        sections_parse(MARKERS_HASH, slice_of_bytes(text), config->path, error);
    Slice rest = slice_of_bytes(text);

    if (sections == NULL)
        return false;
    /* Lines beside a section of own content were put there for this tool alone. */
    for (guint i = 0; i < sections->len; i++) {
        if (g_str_equal(((const Section *)sections->pdata[i])->name, OWN_CONTENT))
            return true;
    }
    if (sections->len > 0)
        rest.size = (size_t)(((const Section *)sections->pdata[0])->whole.data - rest.data);
    g_autoptr(Content) content = content_new_take(g_string_new_len(rest.data, (gssize)rest.size));
    g_autoptr(Item) file = item_new(KIND_IGNORE, "", config->path, content);
    g_autoptr(GPtrArray) items = items_new();
    if (!settings_read(file, NULL, NULL, items, NULL, error))
        return false;
    if (items->len == 0)
        return true;

    Original *original = add_setting(config, g_ptr_array_steal_index(items, 0));
    if (sections->len == 0)
        original_add_part(original, OUTPUT_SECTION, config->real, OWN_CONTENT, &(Digest){0});
    return true;
}

static Node *
parse_config(Config *config, GError **error)
{
    GBytes *text = config->text;
    if (config->route->dialect != NULL)
        return document_parse(config_format(config->path), slice_of_bytes(text), config->path,
                              error);
    const char *universal = config->route->to;
    Transform transform = {.flow = config->route->flow, .from = config->path, .to = universal};
    g_autoptr(Content) found = content_new(text);
    g_autoptr(Content) content = transform_apply(&transform, found, error);
    g_autoptr(GBytes) result = content == NULL ? NULL : content_read(content, error);

    config->real = NULL;
    return result == NULL ? NULL
                          : document_parse(config_format(universal), slice_of_bytes(result),
                                           config->path, error);
}

static bool
scan_config(Import *import, const Route *route, const char *tool, const char *path, GError **error)
{
    bool is_lines = format_of_path(path) == FORMAT_NONE;
    g_autoptr(GBytes) text = NULL;
    Place place;

    /* Code is no config, and an ignore list in a config is a set of permission rules. */
    if (is_lines != (route->kind == KIND_IGNORE) || !import_find(import, path, &place))
        return true;
    g_autofree char *key = g_strconcat(kind_key(route->kind), ":", place.path, NULL);
    if (!g_hash_table_insert(import->by_place, g_steal_pointer(&key), NULL))
        return true;
    if (!import_read(import, path, &text, error))
        return false;
    if (text == NULL)
        return true;

    Config config = {import, route, tool, path, .real = place.path, .text = text};
    if (is_lines)
        return read_lines(&config, error);
    g_autoptr(Node) document = parse_config(&config, error);
    config.document = document;
    if (document != NULL)
        read_config(config);
    return document != NULL;
}

bool
scan_settings(Import *import, const Route *route, const char *tool, GError **error)
{
    g_autoptr(GPtrArray) files = strings_new();

    if (route->kind == KIND_PERMISSION && !import->options.permissions)
        return true;
    for (guint i = 0; i < route->from->len; i++) {
        g_autofree char *place = pattern_folder(route->from->pdata[i]);

        if (*place != '\0')
            import_list(import, place, files);
    }
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *universal = route_map(route, files->pdata[i]);

        if (universal != NULL && !scan_config(import, route, tool, files->pdata[i], error))
            return false;
    }
    return true;
}

bool
scan_master_settings(Import *import, Kind kind, const char *path, const Node *document,
                     GError **error)
{
    g_autoptr(GBytes) text = NULL;
    g_autoptr(GPtrArray) items = items_new();

    if (document == NULL && !import_read(import, path, &text, error))
        return false;
    if (document == NULL && text == NULL)
        return true;
    g_autoptr(Content) content = text == NULL ? NULL : content_new(text);
    g_autoptr(Item) file = item_new(kind, "", path, content);
    if (!settings_read(file, document, NULL, items, import->workspace->notes, error))
        return false;
    for (guint i = 0; i < items->len; i++)
        import_add(import, ROLE_MASTER, g_steal_pointer(&items->pdata[i]), path);
    return true;
}
