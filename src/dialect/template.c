#include "dialect/template.h"

#define HOLE "%s"

Node *
template_fill(const Node *template, const char *text)
{
    if (node_is(template, NODE_STRING)) {
        g_autoptr(GString) filled = g_string_new(template->text);

        g_string_replace(filled, HOLE, text, 1);
        return node_new_string(filled->str);
    }
    if (!node_is_container(template))
        return node_copy(template);

    Node *filled = template->kind == NODE_MAP ? node_new_map() : node_new_list();
    for (guint i = 0; i < node_length(template); i++) {
        const Node *child = node_at(template, i);

        if (template->kind == NODE_MAP)
            node_set(filled, child->key, template_fill(child, text));
        else
            node_append(filled, template_fill(child, text));
    }
    return filled;
}

/* What stands in `node` where the template's first hole is, or NULL. */
static char *
text_at_hole(const Node *template, const Node *node)
{
    if (node_is(template, NODE_STRING) && node_is(node, NODE_STRING)) {
        const char *hole = strstr(template->text, HOLE);
        size_t fixed = strlen(template->text) - strlen(HOLE);

        if (hole == NULL || strlen(node->text) <= fixed)
            return NULL;
        return g_strndup(node->text + (hole - template->text), strlen(node->text) - fixed);
    }
    for (guint i = 0; i < node_length(template); i++) {
        const Node *child = node_at(template, i);
        const Node *twin = child->key != NULL ? node_get(node, child->key) : node_at(node, i);
        char *text = text_at_hole(child, twin);

        if (text != NULL)
            return text;
    }
    return NULL;
}

char *
template_match(const Node *template, const Node *node)
{
    if (template == NULL)
        return NULL;

    g_autofree char *text = text_at_hole(template, node);
    if (text == NULL)
        text = g_strdup("");

    g_autoptr(Node) filled = template_fill(template, text);
    return node_equal(filled, node) ? g_steal_pointer(&text) : NULL;
}
