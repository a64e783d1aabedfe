/* From the tools' servers, hooks, permission rules and ignore lists to the own content's files. */
#include "migrate/gathering.h"

#include "base/path.h"
#include "dialect/writer.h"
#include "doc/edit.h"
#include "package/layout.h"

static void
gathering_clear(Gathering *gathering)
{
    g_free(gathering->path);
    g_ptr_array_unref(gathering->originals);
    g_ptr_array_unref(gathering->pieces);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

/* Of the names that the file can have, only the first that exists is read. */
static char *
find_own_file(const Import *import, Kind kind)
{
    for (const KnownFile *known = KNOWN_FILES; known->name != NULL; known++) {
        g_autofree char *path = path_join(OWN_FOLDER, known->name);

        if (known->kind == kind && import_type(import, path) == FS_FILE)
            return g_steal_pointer(&path);
    }
    return path_join(OWN_FOLDER, settings_universal_path(kind));
}

static Gathering
gather(Import *import, Kind kind)
{
    Gathering gathering = {import, kind, find_own_file(import, kind), g_ptr_array_new(),
                           pieces_new()};

    for (Role role = ROLE_OWN; role <= ROLE_TOOL; role++) {
        for (guint i = 0; i < import->originals->len; i++) {
            Original *original = import->originals->pdata[i];

            if (original->role == role && original->item != NULL && original->item->kind == kind &&
                !original->fetched)
                g_ptr_array_add(gathering.originals, original);
        }
    }
    return gathering;
}

GPtrArray *
universal_pieces(const Item *item)
{
    SettingWriter writer = {.item = item, .name = item->name, .pieces = pieces_new()};

    setting_write(&writer);
    return writer.pieces;
}

void
gathering_report(const Gathering *gathering, Original *original, ImportedCopy copy)
{
    original->handed_over = original->role == ROLE_TOOL;
    if (original->role == ROLE_OWN || (original->role == ROLE_MASTER && copy.merged))
        return;
    copy.item = original->id;
    copy.from = original->path;
    copy.to = gathering->path;
    import_note_copy(gathering->import, copy);
}

static Digest
piece_digest(const Piece *piece)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();

    g_ptr_array_add(alone, (Piece *)piece);
    g_autoptr(Node) document = pieces_to_document(alone);
    return node_digest(document);
}

/* Hooks and permission rules: each that is not there yet joins the others. */
static void
merge_elements(Gathering *gathering)
{
    g_autoptr(GHashTable) known = digest_table_new();

    for (guint i = 0; i < gathering->originals->len; i++) {
        Original *original = gathering->originals->pdata[i];
        g_autoptr(GPtrArray) pieces = universal_pieces(original->item);
        bool is_new = false;

        if (gathering->kind == KIND_HOOK && original->role != ROLE_OWN &&
            hook_holds_secret(original->item)) {
            import_note(gathering->import, NOTE_WARNING, original->path,
                        "a hook is not imported, as it holds a secret");
            continue;
        }
        for (guint k = 0; k < pieces->len;) {
            Digest digest = piece_digest(pieces->pdata[k]);
            bool is_wanted = !g_hash_table_contains(known, &digest) && original->role != ROLE_OWN;

            digest_table_set(known, &digest, NULL);
            is_new |= is_wanted;
            if (is_wanted)
                g_ptr_array_add(gathering->pieces, g_ptr_array_steal_index(pieces, k));
            else
                k++;
        }
        /* A rule may be written back in other words, and then both have to hold. */
        original->fixed |= gathering->kind == KIND_PERMISSION;
        gathering_report(gathering, original, (ImportedCopy){.merged = !is_new});
    }
}

/* The key of a piece in the universal form, as the file at hand nests its entries. */
static const char *const *
key_in(const Node *document, const Gathering *gathering, const Piece *piece, GPtrArray *keep)
{
    const char *const *key = (const char *const *)piece->key;
    const Original *own = gathering->originals->pdata[0];
    const char *wrapper = NULL;

    if (gathering->kind == KIND_PERMISSION && node_get(document, "permissions") != NULL)
        wrapper = "permissions";
    else if (gathering->kind == KIND_PERMISSION || own->role != ROLE_OWN || key[1] == NULL ||
             node_length(document) == 0 || node_get(document, key[0]) != NULL)
        return key;
    else
        key++;
    for (guint i = 0; gathering->kind == KIND_MCP && i < node_length(document); i++) {
        if (node_is(node_get(node_at(document, i), own->item->name), NODE_MAP))
            wrapper = node_at(document, i)->key;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (wrapper != NULL)
        g_strv_builder_add(builder, wrapper);
    g_strv_builder_addv(builder, (const char **)key);
    g_ptr_array_add(keep, g_strv_builder_end(builder));
    return keep->pdata[keep->len - 1];
}

static bool
write_pieces(const Gathering *gathering, GError **error)
{
    g_autoptr(GBytes) before = NULL;
    g_autoptr(Node) document = NULL;
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(Edit));

    if (gathering->pieces->len == 0)
        return true;
    if (!import_read(gathering->import, gathering->path, &before, error) ||
        !import_parse(gathering->import, gathering->path, &document, error))
        return false;
    for (guint i = 0; i < gathering->pieces->len; i++) {
        const Piece *piece = gathering->pieces->pdata[i];
        Edit edit = {piece->kind == PIECE_ELEMENT ? EDIT_APPEND : EDIT_SET,
                     key_in(document, gathering, piece, keys), .value = piece->value};

        g_array_append_val(edits, edit);
    }
    g_autoptr(GBytes) after = edit_apply(FORMAT_JSON, slice_of_bytes(before), gathering->path,
                                         (Edit *)(void *)edits->data, edits->len, NULL, error);
    if (after == NULL)
        return false;
    g_autoptr(Content) content = content_new(after);
    pending_put(gathering->import->project->pending, gathering->path, before, content, false);
    return true;
}

/* The file's lines come back as a section, so they make way for it. */
static bool
empty_ignore_file(Import *import, const Original *list, GError **error)
{
    const char *path = g_array_index(list->parts, Claim, 0).path;
    g_autoptr(GBytes) before = NULL;

    if (!import_read(import, path, &before, error))
        return false;
    import_write(import, path, before, g_string_new(NULL));
    return true;
}

static bool
has_exceptions(const GPtrArray *patterns)
{
    for (guint i = 0; i < patterns->len; i++) {
        if (*(const char *)patterns->pdata[i] == '!')
            return true;
    }
    return false;
}

static bool
merge_ignore_lists(Gathering *gathering, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) added = g_string_new(NULL);
    g_autoptr(GBytes) before = NULL;

    for (guint i = 0; i < gathering->originals->len; i++) {
        Original *list = gathering->originals->pdata[i];
        const GPtrArray *patterns = list->item->setting->patterns;
        size_t size = added->len;

        /* One list's exceptions would lift another's rules. */
        if (list->role != ROLE_OWN && i > 0 && has_exceptions(patterns))
            continue;
        for (guint k = 0; k < patterns->len; k++) {
            if (g_hash_table_add(known, patterns->pdata[k]) && list->role != ROLE_OWN)
                g_string_append_printf(added, "%s\n", (const char *)patterns->pdata[k]);
        }
        if (list->parts->len > 0 && i == 0 && !empty_ignore_file(gathering->import, list, error))
            return false;
        if (added->len > size)
            gathering_report(gathering, list, (ImportedCopy){0});
        list->handed_over = false;
    }
    if (added->len == 0)
        return true;
    if (!import_read(gathering->import, gathering->path, &before, error))
        return false;
    g_autofree char *kept = plain_text(slice_of_bytes(before));
    g_string_prepend(g_string_prepend(added, *kept == '\0' ? "" : "\n"), kept);
    import_write(gathering->import, gathering->path, before, g_steal_pointer(&added));
    return true;
}

bool
merge_settings(Import *import, GError **error)
{
    g_auto(Gathering) servers = gather(import, KIND_MCP);
    g_auto(Gathering) hooks = gather(import, KIND_HOOK);
    g_auto(Gathering) permissions = gather(import, KIND_PERMISSION);
    g_auto(Gathering) ignore = gather(import, KIND_IGNORE);

    merge_servers(&servers);
    merge_elements(&hooks);
    merge_elements(&permissions);
    return write_pieces(&servers, error) && write_pieces(&hooks, error) &&
           write_pieces(&permissions, error) && merge_ignore_lists(&ignore, error);
}
