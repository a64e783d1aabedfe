#include "platform/markdown.h"

#include "base/path.h"
#include "doc/frontmatter.h"

bool
markdown_is_path(const char *path)
{
    g_autofree char *extension = g_ascii_strdown(path_extension(path), -1);

    return g_strv_contains((const char *[]){".md", ".mdc", ".markdown", NULL}, extension);
}

Node *
markdown_read(Slice text, const char *name, GError **error)
{
    g_auto(Frontmatter) parsed = {0};

    if (!frontmatter_parse(text, name, &parsed, error))
        return NULL;
    g_autofree char *body = slice_dup(parsed.body);
    Node *document = node_new_map();

    node_set(document, HEADER_KEY, g_steal_pointer(&parsed.fields));
    node_set_string(document, BODY_KEY, body + (parsed.present ? strspn(body, "\r\n") : 0));
    return document;
}

bool
markdown_is_document(const Node *value)
{
    return node_is(node_get(value, HEADER_KEY), NODE_MAP) ||
           node_is(node_get(value, BODY_KEY), NODE_STRING);
}

void
markdown_write(const Node *document, GString *out)
{
    const Node *header = markdown_is_document(document) ? node_get(document, HEADER_KEY) : document;
    const char *body = node_get_text(document, BODY_KEY);

    if (node_is(header, NODE_MAP) && node_length(header) > 0)
        frontmatter_write(header, slice_of(body != NULL ? "\n" : ""), out);
    g_string_append(out, body != NULL ? body : "");
}
