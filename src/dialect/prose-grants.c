/* Keys of a header that run a command or grant a right, and so need the user's consent. */
#include "dialect/prose-private.h"

#include "doc/document.h"

static const char *const SERVER_KEYS[] = {"mcpServers", "mcp-servers", "mcp_servers", NULL};
static const char *const HARMLESS_MODES[] = {"default",         "plan", "dontAsk", "read-only",
                                             "workspace-write", NULL};

static bool
holds_command(const Node *node)
{
    for (guint i = 0; i < node_length(node); i++) {
        if (holds_command(node_at(node, i)))
            return true;
    }
    return g_strcmp0(node->key, "command") == 0 || g_strcmp0(node->key, "headersHelper") == 0;
}

static bool
allows(const Node *node)
{
    for (guint i = 0; i < node_length(node); i++) {
        if (allows(node_at(node, i)))
            return true;
    }
    return g_strcmp0(node_text(node), "allow") == 0;
}

static bool
is_granting(const Node *field)
{
    if (g_str_equal(field->key, "permissionMode") || g_str_equal(field->key, "sandbox_mode"))
        return node_text(field) != NULL && !g_strv_contains(HARMLESS_MODES, node_text(field));
    if (g_str_equal(field->key, "permission"))
        return allows(field);
    if (g_strv_contains(SERVER_KEYS, field->key))
        return holds_command(field);
    return g_str_equal(field->key, "hooks") && node_length(field) > 0;
}

/* The denials beside them must stay. */
static Node *
asking_instead(const Node *permission)
{
    if (!node_is(permission, NODE_MAP))
        return allows(permission) ? node_new_string("ask") : node_copy(permission);
    Node *map = node_new_map();

    for (guint i = 0; i < node_length(permission); i++)
        node_set(map, node_at(permission, i)->key, asking_instead(node_at(permission, i)));
    return map;
}

char *
header_granting_keys(const Node *header)
{
    g_autoptr(Node) granting = node_new_map();

    for (guint i = 0; node_is(header, NODE_MAP) && i < node_length(header); i++) {
        const Node *field = node_at(header, i);

        if (is_granting(field))
            node_set(granting, field->key, node_copy(field));
    }
    if (node_length(granting) == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    json_write_compact(granting, text);
    return g_string_free(text, FALSE);
}

void
draft_settle_grants(Draft *draft)
{
    if (!draft->conversion->no_exec) {
        draft->result->grant = header_granting_keys(draft->fields);
        return;
    }
    for (guint i = node_length(draft->fields); i-- > 0;) {
        const Node *field = node_at(draft->fields, i);
        g_autofree char *key = is_granting(field) ? g_strdup(field->key) : NULL;

        if (g_strcmp0(key, "permission") == 0)
            node_set(draft->fields, key, asking_instead(field));
        else if (key != NULL)
            node_unset(draft->fields, key);
    }
}
