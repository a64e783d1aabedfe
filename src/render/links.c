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
    return path_join(copy->path, piece->item->kind == KIND_SKILL ? rest : SKILL_FILE);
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

    if (wanted == NULL)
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

/* Where the next `mark` at or after `from` is, or the end of `text`. */
static size_t
find_from(Slice text, size_t from, const char *mark)
{
    const char *end = text.data + text.size;

    for (const char *at = text.data + from; at < end; at++) {
        at = memchr(at, *mark, (size_t)(end - at));
        if (at == NULL)
            break;
        if (slice_has_prefix(slice_between(at, end), mark))
            return (size_t)(at - text.data);
    }
    return text.size;
}

/* Takes the relative path that opens `rest`, if there is one, and returns its size. */
static size_t
add_link(GArray *links, Slice rest)
{
    Slice link = {rest.data, 0};

    while (link.size < MIN(rest.size, LONGEST_LINK) &&
           strchr(" \t\r\n)`#", rest.data[link.size]) == NULL)
        link.size++;
    if (link.size > 0 && link.data[0] != '/' && memchr(link.data, ':', link.size) == NULL)
        g_array_append_val(links, link);
    return link.size;
}

static GArray *
links_find(Slice text)
{
    /* "[text](path)", "[label]: path" and "`../path`", each with what precedes the path. */
    static const struct {
        const char *mark;
        size_t lead;
    } FORMS[] = {{"](", 2}, {"]: ", 3}, {"`../", 1}};
    GArray *links = g_array_new(FALSE, FALSE, sizeof(Slice));
    size_t next[G_N_ELEMENTS(FORMS)];

    for (guint i = 0; i < G_N_ELEMENTS(FORMS); i++)
        next[i] = find_from(text, 0, FORMS[i].mark);
    for (;;) {
        guint first = 0;

        for (guint i = 1; i < G_N_ELEMENTS(FORMS); i++)
            first = next[i] < next[first] ? i : first;
        if (next[first] == text.size)
            return links;
        size_t at = next[first] + FORMS[first].lead;

        at += add_link(links, slice_after(text, at));
        for (guint i = 0; i < G_N_ELEMENTS(FORMS); i++)
            next[i] = next[i] < at ? find_from(text, at, FORMS[i].mark) : next[i];
    }
}

char *
links_rewrite(const Piece *piece, const Copy *copy, const Linked *linked, const char *path,
              Notes *notes)
{
    Origin origin = {piece, copy, linked->source, path, notes};
    const char *copied = linked->text.data;
    GString *out = NULL;

    for (guint i = 0; i < linked->links->len; i++) {
        Slice link = g_array_index(linked->links, Slice, i);
        /* A link that stays inside its skill moves with it. */
        bool stays = piece->item->kind == KIND_SKILL && slice_find(link, "..") == NULL;
        g_autofree char *redirected = stays ? NULL : redirect(&origin, link);

        if (redirected == NULL)
            continue;
        out = out != NULL ? out : g_string_sized_new(linked->text.size + 64);
        g_string_append_len(out, copied, link.data - copied);
        g_string_append(out, redirected);
        copied = link.data + link.size;
    }
    if (out == NULL)
        return NULL;
    g_string_append_len(out, copied, linked->text.data + linked->text.size - copied);
    return g_string_free(out, FALSE);
}

Linked
linked_of(const char *source, Slice text)
{
    return (Linked){source, text, links_find(text)};
}

void
linked_clear(Linked *linked)
{
    g_clear_pointer(&linked->links, g_array_unref);
}
