#include "dialect/reader.h"

#include "base/limits.h"
#include "doc/document.h"

Item *
reader_add(const SettingReader *reader, const char *name)
{
    const Item *file = reader->file;
    Item *item = item_new(file->kind, name, file->path, file->content);

    item->origin = g_strdup(file->origin);
    item->only_for = g_strdup(file->only_for);
    item->setting = g_new0(Setting, 1);
    g_ptr_array_add(reader->items, item);
    return item;
}

bool
reader_warn(const SettingReader *reader, const Node *at, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *place = g_strdup_printf("%s:%u", reader->file->path, MAX(at->line, 1));
    notes_add(reader->notes, NOTE_WARNING, NULL, place, "%s", text);
    return false;
}

const Node *
reader_field(const Node *map, const char *const *keys)
{
    if (!node_is(map, NODE_MAP))
        return NULL;
    for (; *keys != NULL; keys++) {
        for (guint i = 0; i < node_length(map); i++) {
            const Node *child = node_at(map, i);

            if (child->kind != NODE_NULL && g_ascii_strcasecmp(child->key, *keys) == 0)
                return child;
        }
    }
    return NULL;
}

Node *
reader_rest(const Node *map, const char *const *keys)
{
    Node *rest = node_new_map();

    for (guint i = 0; i < node_length(map); i++) {
        const Node *child = node_at(map, i);
        bool known = child->kind == NODE_NULL;

        for (const char *const *key = keys; *key != NULL && !known; key++)
            known = g_ascii_strcasecmp(child->key, *key) == 0;
        if (!known)
            node_set(rest, child->key, node_copy(child));
    }
    return rest;
}

const Node *
reader_find(const Node *document, const Node *key)
{
    for (guint i = 0; i < node_length(key) && document != NULL; i++) {
        const char *part = node_text(node_at(key, i));

        document = part == NULL ? NULL : node_get(document, part);
    }
    return document;
}

static bool
read_document(const SettingReader *reader, const Node *document, GError **error)
{
    const Item *file = reader->file;

    if (!node_is(document, NODE_MAP))
        return fail_at(error, E_INVALID, file->path, document->line,
                       "a file of %ss holds one object, in { }", kind_noun(file->kind));
    if (file->kind == KIND_MCP)
        servers_read(reader, document);
    else if (file->kind == KIND_HOOK)
        hooks_read(reader, document);
    else if (file->kind == KIND_PERMISSION)
        permissions_read(reader, document);
    else
        ignore_read_list(reader, document);
    return true;
}

bool
settings_read(const Item *file, const Node *document, const Node *options, GPtrArray *items,
              Notes *notes, GError **error)
{
    SettingReader reader = {file, options, items, notes};

    if (document != NULL)
        return read_document(&reader, document, error);

    if (content_size(file->content) > LIMIT_CONFIG_BYTES)
        return fail_limit(error, file->path, "config size", LIMIT_CONFIG_BYTES);
    g_autoptr(GBytes) bytes = content_read(file->content, error);
    if (bytes == NULL)
        return false;

    Slice text = slice_of_bytes(bytes);
    Format format = format_of_path(file->path);
    if (file->kind == KIND_IGNORE && format == FORMAT_NONE) {
        if (!slice_is_text(text))
            return fail_at(error, E_PARSE, file->path, 0, "this is not UTF-8 text");
        ignore_read_text(&reader, slice_without_bom(text));
        return true;
    }
    if (format == FORMAT_NONE) {
        notes_add(notes, NOTE_WARNING, NULL, file->path,
                  "skipped: this is code, not a config file");
        return true;
    }

    g_autoptr(Node) parsed = document_parse(format, text, file->path, error);
    return parsed != NULL && read_document(&reader, parsed, error);
}
