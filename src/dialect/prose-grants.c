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

void
draft_settle_grants(Draft *draft)
{
    g_autoptr(Node) granting = node_new_map();

    for (guint i = 0; i < node_length(draft->fields); i++) {
        const Node *field = node_at(draft->fields, i);

        if (is_granting(field))
            node_set(granting, field->key, node_copy(field));
    }
    for (guint i = 0; draft->conversion->no_exec && i < node_length(granting); i++) {
        const Node *field = node_at(granting, i);

        if (g_str_equal(field->key, "permission"))
            node_set(draft->fields, field->key, asking_instead(field));
        else
            node_unset(draft->fields, field->key);
    }
    if (node_length(granting) > 0 && !draft->conversion->no_exec) {
        GString *text = g_string_new(NULL);

        json_write_compact(granting, text);
        draft->result->grant = g_string_free(text, FALSE);
    }
}
