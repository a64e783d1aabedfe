#include "render/snippets.h"

#include "dialect/launcher.h"
#include "dialect/reference.h"
#include "render/support.h"

/* Slices of the body. NULL if there are none, or if the folder's path is absolute anyway. */
static GArray *
rooted_snippets(const Piece *piece)
{
    const Prose *prose = piece->item->prose;

    if (piece->rendering->settings->workspace->scope == SCOPE_USER ||
        !support_is_mentioned(prose->body))
        return NULL;
    g_autoptr(GArray) all = prose_snippets(prose);
    g_autoptr(GArray) rooted = g_array_new(FALSE, FALSE, sizeof(Slice));

    for (guint i = 0; i < all->len; i++) {
        if (support_is_mentioned(g_array_index(all, Slice, i)))
            g_array_append_val(rooted, g_array_index(all, Slice, i));
    }
    return rooted->len > 0 ? g_steal_pointer(&rooted) : NULL;
}

static const char *
folder_variable(const Reader *reader)
{
    const Route *route = reader->routes[KIND_SKILL];

    return route == NULL ? NULL : node_get_text(route->options, "folder_variable");
}

bool
snippets_need_skill(const Piece *piece, const Reader *reader)
{
    if (piece->item->kind != KIND_COMMAND || folder_variable(reader) == NULL)
        return false;
    g_autoptr(GArray) snippets = rooted_snippets(piece);
    return snippets != NULL;
}

static char *
path_from_skill(const Copy *copy, const char *folder)
{
    GString *path = g_string_new(NULL);

    g_string_printf(path, "${%s}/", folder_variable(copy->reader));
    for (const char *part = copy->path; part != NULL; part = strchr(part + 1, '/'))
        g_string_append(path, "../");
    return g_string_free(g_string_append(path, folder), FALSE);
}

/* A tool that checks snippets against its permissions would refuse one that climbs. */
static bool
may_climb(const Copy *copy)
{
    const Node *options = copy->reader->routes[copy->kind]->options;

    return copy->shape == SHAPE_NATIVE &&
           node_get_bool(node_get(options, "arguments"), "unasked", false);
}

static void
append_prose(GString *out, const char *start, const char *end, const char *folder)
{
    g_autofree char *text = g_strndup(start, (gsize)(end - start));
    g_autofree char *rooted = references_with_root(text, folder);

    g_string_append(out, rooted);
}

char *
snippets_anchor(const Piece *piece, const Copy *copy, char **root)
{
    bool from_skill = copy->shape == SHAPE_SKILL && folder_variable(copy->reader) != NULL;
    g_autoptr(GArray) snippets = from_skill || may_climb(copy) ? rooted_snippets(piece) : NULL;

    if (snippets == NULL)
        return NULL;
    const Rendering *rendering = piece->rendering;
    g_autofree char *folder = support_folder(rendering->job);
    g_autoptr(GString) out = g_string_new(NULL);
    Slice body = piece->item->prose->body;
    const char *done = body.data;

    if (from_skill)
        *root = path_from_skill(copy, folder);
    for (guint i = 0; i < snippets->len; i++) {
        Slice snippet = g_array_index(snippets, Slice, i);
        g_autofree char *command = slice_dup(snippet);
        g_autofree char *anchored =
            from_skill ? references_with_root(command, *root) : command_with_root(command, folder);

        append_prose(out, done, snippet.data, folder);
        g_string_append(out, anchored);
        done = snippet.data + snippet.size;
    }
    append_prose(out, done, body.data + body.size, folder);
    return support_with_note(rendering->job, rendering->settings, out->str);
}
