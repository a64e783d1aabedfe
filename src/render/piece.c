/* Writes the copies of one item that placement chose. */
#include "render/piece.h"

#include "base/path.h"
#include "doc/section.h"
#include "render/selection.h"
#include "render/snippets.h"
#include "render/support.h"

typedef struct {
    Piece *piece;
    Linked body;      /* With the plugin's root filled in. */
    Converted *skill; /* The form that copies share when nothing sets them apart. */
    Notes *dead_ends; /* NULL after the first copy, which has reported them. */
} Writer;

char *
piece_section_name(const Piece *piece)
{
    const char *owner = piece->rendering->job->owner;
    const char *label = g_str_equal(owner, OWN_CONTENT) ? OWN_FOLDER : owner;

    if (piece->item->kind == KIND_INSTRUCTIONS)
        return g_strdup(label);
    return g_strdelimit(g_strdup_printf("%s/rules/%s", label, piece->name), "<> ", '-');
}

static char *
with_plugin_root(const Piece *piece)
{
    return support_rewrite_body(piece->rendering->job, piece->rendering->settings,
                                piece->item->prose->body);
}

char *
piece_section_text(const Piece *piece, const Copy *copy)
{
    g_autofree char *rooted = with_plugin_root(piece);
    Slice body = rooted != NULL ? slice_of(rooted) : piece->item->prose->body;
    g_auto(Linked) found = linked_of(piece->item->path, body);
    g_autofree char *linked = links_rewrite(piece, copy, &found, copy->path, NULL);
    Markers markers = markers_of_path(copy->path);

    if (linked != NULL)
        body = slice_of(linked);
    /* The workspace's own AGENTS.md may import whatever its root files may. */
    if (piece->item->kind == KIND_INSTRUCTIONS &&
        g_str_equal(piece->rendering->job->owner, OWN_CONTENT))
        return section_normalize(markers, body);
    g_autofree char *text = prose_write_section(copy_prose(piece, copy), body);
    return section_normalize(markers, slice_of(text));
}

static char *
list_loaders(const Piece *piece, const Copy *copy)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();

    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *wish = &piece->copies[i];

        if (wish->reader->id != NULL && (wish->used == copy || reader_loads(wish->reader, copy)))
            g_ptr_array_add(ids, (char *)wish->reader->id);
    }
    return ids->len == 0 ? NULL : strings_join(ids, ",");
}

static void
tell_users(const Piece *piece, const Copy *copy, const GPtrArray *losses)
{
    for (guint i = 0; losses->len > 0 && i < piece->rendering->readers->len; i++) {
        for (guint j = 0; piece->copies[i].used == copy && j < losses->len; j++)
            notes_add(piece->notes, NOTE_LOSS, piece->copies[i].reader->id, piece->id, "%s",
                      (const char *)losses->pdata[j]);
    }
}

static bool
is_no_exec(const Piece *piece)
{
    const Dependency *dependency = piece->rendering->job->dependency;

    return dependency != NULL && dependency->no_exec;
}

static Content *
content_of(const Piece *piece, const Converted *converted)
{
    return converted->content != NULL ? converted->content : piece->item->content;
}

static const Node *
find_models(const Piece *piece, const Reader *reader)
{
    if (reader->id == NULL)
        return NULL;
    return platform_entry_in(reader->target->platform, piece->rendering->settings->models);
}

/* The body of `copy` at `path`, or NULL if the writer's will do. `*root` is what it calls the
 * plugin's folder, or NULL if it has no need of that. */
static char *
body_for(const Writer *writer, const Copy *copy, const char *path, char **root)
{
    const Piece *piece = writer->piece;
    g_autofree char *anchored = piece->needs_support ? snippets_anchor(piece, copy, root) : NULL;

    if (piece->needs_support && *root == NULL)
        *root = support_folder_in_text(piece->rendering->job, piece->rendering->settings);
    if (anchored == NULL)
        return links_rewrite(piece, copy, &writer->body, path, writer->dead_ends);

    g_auto(Linked) found = linked_of(piece->item->path, slice_of(anchored));
    char *linked = links_rewrite(piece, copy, &found, path, writer->dead_ends);
    return linked != NULL ? linked : g_strdup(anchored);
}

/* Tools that share a file may differ in what they need of it. */
static const Node *
find_needs(const Piece *piece, const Copy *written)
{
    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *copy = &piece->copies[i];
        const Route *route = copy->used == written ? copy->reader->routes[copy->kind] : NULL;

        if (route != NULL && node_get(route->options, "needs") != NULL)
            return node_get(route->options, "needs");
    }
    return NULL;
}

static void
write_native(Writer *writer, Copy *copy, const Provenance *provenance)
{
    Piece *piece = writer->piece;
    const Item *item = piece->item;
    const Node *options = copy->reader->routes[copy->kind]->options;
    g_autofree char *root = NULL;
    g_autofree char *linked = body_for(writer, copy, copy->path, &root);
    Conversion conversion = {.prose = copy_prose(piece, copy),
                             .body = linked != NULL ? slice_of(linked) : writer->body.text,
                             .name = copy->name,
                             .renamed = !g_str_equal(copy->name, item->name),
                             .options = options,
                             .override = copy->override,
                             .models = find_models(piece, copy->reader),
                             .needs = find_needs(piece, copy),
                             .root = root,
                             .own = copy_is_own(piece, copy),
                             .no_exec = is_no_exec(piece)};
    g_autoptr(Converted) converted = prose_write(&conversion);
    gint64 limit = node_get_int(options, "limit", G_MAXINT64);
    const char *list[] = {node_get_text(options, "element_of"), NULL};
    Output *output =
        converted->element != NULL
            ? output_new_element(copy->path, list, g_steal_pointer(&converted->element))
            : output_new_file(copy->path, content_of(piece, converted), false);

    output->grant = g_strdup(converted->grant);
    output->untracked = strchr(copy->name, ':') != NULL;
    outputs_add(piece->outputs, output, provenance);
    copy->standing = converted->standing;
    tell_users(piece, copy, converted->losses);
    if ((gint64)conversion.body.size > limit)
        notes_add(piece->notes, NOTE_WARNING, copy->reader->id, piece->id,
                  "it is longer than the %" G_GINT64_FORMAT " bytes that the tool keeps of a %s",
                  limit, kind_noun(copy->kind));
}

static void
write_section(const Writer *writer, Copy *copy, const Provenance *provenance)
{
    g_autofree char *name = piece_section_name(writer->piece);
    g_autofree char *text = piece_section_text(writer->piece, copy);

    copy->standing = strlen(text);
    if (*text != '\0')
        outputs_add(writer->piece->outputs, output_new_section(copy->path, name, text), provenance);
}

/* The asset as it has to read at `path`. Only Markdown is ever opened. */
static Content *
rewrite_asset(const Writer *writer, const Copy *copy, const Asset *asset, const char *source,
              const char *path, GError **error)
{
    Piece *piece = writer->piece;
    g_autoptr(GBytes) bytes = content_read(asset->content, error);
    Slice text = slice_of_bytes(bytes);

    if (bytes == NULL)
        return NULL;
    if (!slice_is_text(text))
        return content_ref(asset->content);
    g_autofree char *rooted =
        support_rewrite(piece->rendering->job, piece->rendering->settings, text);
    g_auto(Linked) found = linked_of(source, rooted != NULL ? slice_of(rooted) : text);
    g_autofree char *linked = links_rewrite(piece, copy, &found, path, NULL);

    piece->needs_support |= rooted != NULL;
    if (rooted == NULL && linked == NULL)
        return content_ref(asset->content);
    return content_new_take(g_string_new(linked != NULL ? linked : rooted));
}

static bool
write_assets(const Writer *writer, const Copy *copy, bool rewritten, Provenance provenance,
             GError **error)
{
    const Piece *piece = writer->piece;
    g_autofree char *folder = path_parent(piece->item->path);
    bool may_be_stale = rewritten || piece->rendering->moves_skills;

    for (guint i = 0; i < length_of(piece->item->assets); i++) {
        const Asset *asset = piece->item->assets->pdata[i];
        g_autofree char *source = path_join(folder, asset->path);
        g_autofree char *path = path_join(copy->path, asset->path);
        g_autoptr(Content) content = may_be_stale && g_str_has_suffix(path, ".md")
                                         ? rewrite_asset(writer, copy, asset, source, path, error)
                                         : content_ref(asset->content);

        if (content == NULL)
            return false;
        provenance.source = source;
        outputs_add(piece->outputs, output_new_file(path, content, asset->executable), &provenance);
    }
    return true;
}

static bool
has_asset(const Item *item, const char *path)
{
    for (guint i = 0; i < length_of(item->assets); i++) {
        if (g_str_equal(((const Asset *)item->assets->pdata[i])->path, path))
            return true;
    }
    return false;
}

/* Some tools take `disable-model-invocation` from a file of their own, and some not at all. */
static void
keep_manual(const Piece *piece, const Copy *copy, const Provenance *provenance)
{
    bool written = false;

    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Reader *reader = piece->copies[i].reader;
        const Route *route = piece->copies[i].used == copy ? reader->routes[KIND_SKILL] : NULL;
        const Node *manual = route == NULL ? NULL : node_get(route->options, "manual");
        const char *file = node_get_text(manual, "file");
        const char *text = node_get_text(manual, "text");

        if (node_is(manual, NODE_BOOL) && !node_get_bool(route->options, "manual", true))
            notes_add(piece->notes, NOTE_LOSS, reader->id, piece->id,
                      "only the user should call it, but here the model can too");
        if (written || file == NULL || text == NULL || !path_is_safe(file) ||
            has_asset(piece->item, file))
            continue;
        g_autofree char *path = path_join(copy->path, file);
        g_autoptr(Content) content = content_new_take(g_string_new(text));

        outputs_add(piece->outputs, output_new_file(path, content, false), provenance);
        written = true;
    }
}

static bool
write_skill(Writer *writer, Copy *copy, const Provenance *provenance, GError **error)
{
    Piece *piece = writer->piece;
    g_autofree char *path = path_join(copy->path, SKILL_FILE);
    g_autofree char *root = NULL;
    g_autofree char *linked = body_for(writer, copy, path, &root);
    const Route *commands =
        snippets_need_skill(piece, copy->reader) ? copy->reader->routes[KIND_COMMAND] : NULL;
    Conversion conversion = {.prose = copy_prose(piece, copy),
                             .body = linked != NULL ? slice_of(linked) : writer->body.text,
                             .name = copy->name,
                             .options = commands == NULL ? NULL : commands->options,
                             .root = root,
                             .no_exec = is_no_exec(piece)};
    bool special = linked != NULL || copy->override != NULL;
    g_autoptr(Converted) own = special ? prose_write_skill(&conversion) : NULL;

    if (!special && writer->skill == NULL)
        writer->skill = prose_write_skill(&conversion);
    const Converted *converted = special ? own : writer->skill;
    Output *output = output_new_file(path, content_of(piece, converted), piece->item->executable);

    output->grant = g_strdup(converted->grant);
    outputs_add(piece->outputs, output, provenance);
    copy->standing = converted->standing;
    tell_users(piece, copy, converted->losses);
    if (prose_is_manual(conversion.prose))
        keep_manual(piece, copy, provenance);
    return write_assets(writer, copy, linked != NULL || piece->needs_support, *provenance, error);
}

static bool
write_copy(Writer *writer, Copy *copy, GError **error)
{
    const Piece *piece = writer->piece;
    g_autofree char *platforms = list_loaders(piece, copy);
    const Route *route = copy->reader->routes[copy->kind];
    Provenance provenance = {.owner = piece->rendering->job->owner,
                             .item = piece->id,
                             .source = piece->item->path,
                             .conversion = route->dialect,
                             .platforms = platforms};

    if (copy->shape == SHAPE_SKILL)
        return write_skill(writer, copy, &provenance, error);
    if (copy->shape == SHAPE_SECTION)
        write_section(writer, copy, &provenance);
    else
        write_native(writer, copy, &provenance);
    return true;
}

bool
piece_write(Piece *piece, GError **error)
{
    g_autofree char *rooted = with_plugin_root(piece);
    Slice body = rooted != NULL ? slice_of(rooted) : piece->item->prose->body;
    Writer writer = {
        .piece = piece, .body = linked_of(piece->item->path, body), .dead_ends = piece->notes};
    bool written = true;

    piece->outputs = outputs_new();
    for (guint i = 0; written && i < piece->rendering->readers->len; i++) {
        Copy *copy = &piece->copies[i];

        if (copy->used != copy)
            continue;
        piece->needs_support |= rooted != NULL;
        written = write_copy(&writer, copy, error);
        writer.dead_ends = NULL;
    }
    linked_clear(&writer.body);
    converted_free(writer.skill);
    return written;
}
