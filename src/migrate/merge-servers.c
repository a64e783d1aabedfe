/* From the tools' copies of each MCP server to one entry, and variants where needed. */
#include "migrate/gathering.h"

#include "dialect/writer.h"

/* What decides which server it is. Keys that only some tools know stay in their configs. */
static Digest
server_digest(const Item *item)
{
    const Server *server = &item->setting->server;
    g_autoptr(Node) essence = node_new_list();
    const GPtrArray *lists[] = {server->args, server->only_tools, server->except_tools};
    const Node *maps[] = {server->env, server->headers};

    node_append(essence, node_new_string(server->command != NULL ? server->command : server->url));
    node_append(essence, node_new_string(server->cwd));
    node_append(essence, node_new_bool(server->disabled));
    for (guint i = 0; i < G_N_ELEMENTS(lists); i++)
        node_append(essence, lists[i] == NULL ? node_new_list() : node_new_strings(lists[i]));
    for (guint i = 0; i < G_N_ELEMENTS(maps); i++)
        node_append(essence, maps[i] == NULL ? node_new_map() : node_copy(maps[i]));
    return node_digest(essence);
}

static bool
is_same_server(const Original *a, const Original *b)
{
    Digest of_a = server_digest(a->item);
    Digest of_b = server_digest(b->item);

    return digest_equal(&of_a, &of_b);
}

static void
add_server(Gathering *gathering, const Original *server, const char *tool)
{
    GPtrArray *pieces = universal_pieces(server->item);

    for (guint i = 0; i < pieces->len && tool != NULL; i++) {
        Piece *piece = pieces->pdata[i];
        g_autoptr(GStrvBuilder) key = g_strv_builder_new();

        if (piece->kind != PIECE_ENTRY)
            continue;
        if (server->item->setting->server.withheld) {
            node_free(piece->value);
            piece->value = node_new_bool(false);
        }
        g_strv_builder_addv(key, (const char **)piece->key);
        g_strv_builder_add_many(key, VARIANTS_KEY, tool, NULL);
        g_strfreev(piece->key);
        piece->key = g_strv_builder_end(key);
    }
    g_ptr_array_extend_and_steal(gathering->pieces, pieces);
}

/* Whether an entry has to stay, and outfit would write a second one that hides it or doubles it. */
static bool
would_be_shadowed(const Import *import, const Original *server)
{
    const Target *target = NULL;

    for (guint i = 1; server->fixed && (target = import_target(import, i)) != NULL; i++) {
        const Route *route = target_route(target, KIND_MCP);

        if (route != NULL && strings_contain(server->tools, target->platform->id))
            return !g_str_equal(route->to, server->path) || server->parts->len == 0 ||
                   g_array_index(server->parts, Claim, 0).kind != OUTPUT_ENTRY;
    }
    return false;
}

static char *
known_key(const char *tool, const char *name)
{
    return g_strconcat(tool == NULL ? "" : tool, "\n", name, NULL);
}

/* Adds it for `tool` alone, unless that is NULL. `known` has what own content holds, by known_key.
 */
static void
put_server(Gathering *gathering, Original *server, const char *tool, GHashTable *known)
{
    g_hash_table_insert(known, known_key(tool, server->item->name), server);
    if (server->role != ROLE_OWN)
        add_server(gathering, server, tool);
}

static void
take_server(Gathering *gathering, Original *server, GHashTable *known)
{
    const char *tool = server->tools->len == 0 ? NULL : server->tools->pdata[0];
    g_autofree char *plain_key = known_key(NULL, server->item->name);
    g_autofree char *variant_key = known_key(tool, server->item->name);
    const Original *variant = tool == NULL ? NULL : g_hash_table_lookup(known, variant_key);
    const Original *base = variant != NULL ? variant : g_hash_table_lookup(known, plain_key);
    bool differs = base != NULL && server->role == ROLE_TOOL && !is_same_server(base, server);
    /* Where a master has a reference, its installer may have written the value. */
    bool has_no_variant = differs && (variant != NULL || base->role == ROLE_MASTER);

    if (variant != NULL && variant->item->setting->server.withheld)
        return;
    if (base == NULL)
        put_server(gathering, server, NULL, known);
    server->fixed |= has_no_variant;

    bool withheld = variant == NULL && would_be_shadowed(gathering->import, server);
    server->item->setting->server.withheld = withheld;
    if (withheld || (differs && !has_no_variant))
        put_server(gathering, server, tool, known);
    server->handed_over = true;
    if (has_no_variant)
        import_note_copy(gathering->import,
                         (ImportedCopy){server->id, server->path, .differs = true});
    else
        gathering_report(gathering, server,
                         (ImportedCopy){.merged = base != NULL && !differs, .differs = differs});
}

void
merge_servers(Gathering *gathering)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *secrets = gathering->import->report.secrets;

    for (guint i = 0; i < gathering->originals->len; i++) {
        Original *server = gathering->originals->pdata[i];
        guint told = secrets->len;
        guint written = gathering->pieces->len;

        if (server->role == ROLE_OWN) {
            put_server(gathering, server, server->item->only_for, known);
            continue;
        }
        server->fixed |= redact_server(gathering->import, server, variables);
        take_server(gathering, server, known);
        if (gathering->pieces->len == written)
            g_ptr_array_set_size(secrets, (int)told);
    }
}
