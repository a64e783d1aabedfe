#include "dialect/writer.h"

#include "doc/document.h"

static void
piece_free(Piece *piece)
{
    g_strfreev(piece->key);
    node_free(piece->value);
    g_free(piece);
}

GPtrArray *
pieces_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)piece_free);
}

Node *
pieces_to_document(const GPtrArray *pieces)
{
    Node *document = node_new_map();

    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = pieces->pdata[i];
        Node *parent = document;
        char **key = piece->key;

        for (; key[1] != NULL; key++)
            parent = node_ensure(parent, *key, NODE_MAP);
        if (piece->kind == PIECE_ELEMENT)
            node_append(node_ensure(parent, *key, NODE_LIST), node_copy(piece->value));
        else
            node_set(parent, *key, node_copy(piece->value));
    }
    return document;
}

void
writer_add(const SettingWriter *writer, PieceKind kind, const Node *key, const char *last,
           Node *value)
{
    GPtrArray *parts = node_strings(key);
    Piece *piece = g_new(Piece, 1);

    /* A flow that names no key gets the kind's, so that every piece has an address. */
    if (last != NULL || (parts->len == 0 && kind != PIECE_LINES))
        g_ptr_array_add(parts, g_strdup(last != NULL ? last : kind_key(writer->item->kind)));
    g_ptr_array_add(parts, NULL);
    *piece = (Piece){kind, (char **)g_ptr_array_free(parts, FALSE), value};
    g_ptr_array_add(writer->pieces, piece);
}

/* Several parts of one setting often lose the same thing. */
static bool
is_last_note(const SettingWriter *writer, const char *id, const char *text)
{
    const GPtrArray *notes = writer->notes == NULL ? NULL : notes_list(writer->notes);
    const Note *last = length_of(notes) == 0 ? NULL : notes->pdata[notes->len - 1];

    return last != NULL && g_str_equal(last->text, text) && g_strcmp0(last->subject, id) == 0 &&
           g_strcmp0(last->platform, writer->platform) == 0;
}

bool
writer_lose(const SettingWriter *writer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *id = item_id(writer->item);
    if (!is_last_note(writer, id, text))
        notes_add(writer->notes, NOTE_LOSS, writer->platform, id, "%s", text);
    return false;
}

bool
writer_is_inert(const SettingWriter *writer, const Node *value)
{
    const Node *marks = node_get(writer->options, "evaluates");

    if (marks == NULL)
        return true;

    g_autoptr(GString) text = g_string_new(writer->name);
    json_write_compact(value, text);
    for (guint i = 0; i < node_length(marks); i++) {
        const char *mark = node_text(node_at(marks, i));

        if (mark != NULL && strstr(text->str, mark) != NULL)
            return writer_lose(writer, "left out: the tool would evaluate the %s in it", mark);
    }
    return true;
}

/* Labels, and switches that are off, change nothing by their absence. */
static bool
is_negligible(const Node *extra)
{
    static const char *const labels[] = {
        "$comment", "comment", "description", "name", "shell", "statusMessage", "type", NULL,
    };

    if (node_is_container(extra))
        return node_length(extra) == 0;
    return g_strv_contains(labels, extra->key) ||
           (extra->kind == NODE_BOOL && g_str_equal(extra->text, "false"));
}

void
writer_carry(const SettingWriter *writer, const Node *extras, bool all, Node *map)
{
    for (guint i = 0; i < node_length(extras); i++) {
        const Node *extra = node_at(extras, i);

        if (all || option_lists(writer->options, "keeps", extra->key))
            node_set(map, extra->key, node_copy(extra));
        else if (!is_negligible(extra))
            writer_lose(writer, "the key \"%s\" is dropped", extra->key);
    }
}

bool
option_lists(const Node *options, const char *name, const char *text)
{
    const Node *list = node_get(options, name);

    for (guint i = 0; i < node_length(list); i++) {
        if (g_strcmp0(node_text(node_at(list, i)), text) == 0)
            return true;
    }
    return false;
}

const char *
option_text(const Node *options, const char *group, const char *name, const char *fallback)
{
    const char *text = node_get_text(node_get(options, group), name);

    return text != NULL ? text : fallback;
}

static bool
write_by_kind(const SettingWriter *writer)
{
    switch (writer->item->kind) {
    case KIND_MCP:
        return server_write(writer);
    case KIND_HOOK:
        return hook_write(writer);
    case KIND_PERMISSION:
        return permissions_write(writer);
    default:
        return ignore_write(writer);
    }
}

bool
setting_write(const SettingWriter *writer)
{
    const Node *scaffold = node_get(writer->options, "scaffold");
    guint first = writer->pieces->len;

    if (!write_by_kind(writer))
        return false;
    for (guint i = 0; node_is(scaffold, NODE_MAP) && i < node_length(scaffold); i++) {
        const Node *entry = node_at(scaffold, i);

        writer_add(writer, PIECE_SCAFFOLD, NULL, entry->key, node_copy(entry));
        g_ptr_array_insert(writer->pieces, (int)(first + i),
                           g_ptr_array_steal_index(writer->pieces, writer->pieces->len - 1));
    }
    return true;
}
