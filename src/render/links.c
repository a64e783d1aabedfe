/* Keeps the relative links between a package's items alive where the items are installed. */
#include "render/piece.h"

#include "base/path.h"

#define LONGEST_LINK 1024

typedef struct {
    const Piece *piece;
    const Copy *copy;
    const char *source;
    const char *path;
    Notes *notes;
} Origin;

/* The piece that holds the package's `path`, and what follows a skill's folder in it. */
static const Piece *
find_piece(const Rendering *rendering, const char *path, const char **rest)
{
    g_autofree char *prefix = g_strdup(path);

    for (;;) {
        const Piece *piece = g_hash_table_lookup(rendering->by_source, prefix);
        char *slash = strrchr(prefix, '/');

        if (piece != NULL || *prefix == '\0') {
            *rest = path_below(path, prefix);
            return piece;
        }
        *(slash != NULL ? slash : prefix) = '\0';
    }
}

static const Copy *
find_copy(const Piece *piece, const Copy *from)
{
    const Copy *any = NULL;

    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *used = piece->copies[i].used;

        if (used != NULL && piece->copies[i].reader == from->reader)
            return used;
        if (any == NULL)
            any = used;
    }
    return any;
}

static char *
installed_path(const Piece *piece, const Copy *copy, const char *rest)
{
    if (copy->shape != SHAPE_SKILL)
        return g_strdup(copy->path);
    return path_join(copy->path, piece->item->kind == KIND_SKILL ? rest : "SKILL.md");
}

static void
report_dead_end(const Origin *origin, const char *path)
{
    const Package *package = origin->piece->rendering->job->package;
    g_autofree char *in_tree = path_join(package->root, path);

    if (origin->notes != NULL && *path != '\0' && tree_find(package->tree, in_tree) != NULL)
        notes_add(origin->notes, NOTE_WARNING, NULL, origin->piece->id,
                  "it links to a file of its package that is not installed");
}

/* What `link` has to become, or NULL. */
static char *
redirect(const Origin *origin, Slice link)
{
    const Rendering *rendering = origin->piece->rendering;
    g_autofree char *written = slice_dup(link);
    g_autofree char *folder = path_parent(origin->source);
    g_autofree char *joined = path_join(folder, written);
    g_autofree char *wanted = path_normalize(joined);
    const char *rest = NULL;

    if (wanted == NULL || *written == '/' || strchr(written, ':') != NULL)
        return NULL;
    const Piece *piece = find_piece(rendering, wanted, &rest);
    if (piece == origin->piece)
        return NULL;
    const Copy *copy = piece == NULL ? NULL : find_copy(piece, origin->copy);
    if (copy == NULL) {
        if (g_str_has_prefix(written, "../"))
            report_dead_end(origin, wanted);
        return NULL;
    }
    g_autofree char *installed = installed_path(piece, copy, rest);
    g_autofree char *to = workspace_path(rendering->settings->workspace, installed);
    g_autofree char *file = workspace_path(rendering->settings->workspace, origin->path);
    g_autofree char *from = path_parent(file + 1);
    g_autofree char *relative = path_relative(from, to + 1);
    g_autofree char *as_written = path_join(from, written);
    g_autofree char *reached = path_normalize(as_written);

    if (g_strcmp0(reached, to + 1) == 0)
        return NULL;
    return g_strconcat(relative, g_str_has_suffix(written, "/") ? "/" : "", NULL);
}

/* The path that starts at `at`, if it is the target of "[text](path)", "[label]: path" or
 * "`../path`". */
static Slice
link_at(Slice text, size_t at)
{
    Slice link = {text.data + at, 0};
    Slice rest = {link.data, text.size - at};
    bool inline_link = at >= 2 && link.data[-1] == '(' && link.data[-2] == ']';
    bool definition = at >= 3 && memcmp(link.data - 3, "]: ", 3) == 0;
    bool code = at >= 1 && link.data[-1] == '`' && slice_has_prefix(rest, "../");

    if (!inline_link && !definition && !code)
        return link;
    while (link.size < MIN(rest.size, LONGEST_LINK) &&
           strchr(" \t\r\n)`#", link.data[link.size]) == NULL)
        link.size++;
    return link;
}

char *
links_rewrite(const Piece *piece, const Copy *copy, const char *source, const char *path,
              Slice text, Notes *notes)
{
    Origin origin = {piece, copy, source, path, notes};
    GString *out = NULL;
    size_t copied = 0;

    /* A link that stays inside its skill moves with it. */
    if (piece->item->kind == KIND_SKILL && slice_find(text, "../") == NULL)
        return NULL;
    for (size_t at = 1; at < text.size; at++) {
        char before = text.data[at - 1];

        if (before != '(' && before != '`' && before != ' ')
            continue;
        Slice link = link_at(text, at);
        g_autofree char *redirected = link.size == 0 ? NULL : redirect(&origin, link);

        if (redirected != NULL) {
            out = out != NULL ? out : g_string_sized_new(text.size + 64);
            g_string_append_len(out, text.data + copied, (gssize)(at - copied));
            g_string_append(out, redirected);
            copied = at + link.size;
        }
        at += link.size;
    }
    if (out == NULL)
        return NULL;
    g_string_append_len(out, text.data + copied, (gssize)(text.size - copied));
    return g_string_free(out, FALSE);
}
