#include "state/found.h"

#include "doc/section.h"

#include <string.h>

typedef struct {
    GHashTable *expected; /* The digests that owners claim. */
    const Node *node;
    Digest *digests;    /* Of each element. NULL until the first look-up. */
    GHashTable *places; /* Digest to index, for those that are there and those that were edited. */
    GArray *unclaimed;  /* Indexes. */
    guint next_unclaimed;
} List;

struct SharedFile {
    char *name;
    GBytes *text;
    Node *root;
    GPtrArray *sections;
    GHashTable *sections_by_name;
    GHashTable *lists; /* By address. */
    GError *fault;     /* Why it does not parse. */
};

bool
found_is(const Found *found, const Digest *digest)
{
    return found->exists &&
           (digest_equal(&found->digest, digest) || digest_equal(&found->raw, digest));
}

Found
found_exactly(const Digest *digest)
{
    return (Found){.exists = true, .digest = *digest, .raw = *digest};
}

Found
found_in_file(GBytes *bytes)
{
    Digest raw = digest_of_bytes(bytes);

    return (Found){.exists = true, .digest = digest_of_text(bytes, &raw), .raw = raw};
}

Format
config_format(const char *name)
{
    Format format = format_of_path(name);

    return format == FORMAT_NONE ? FORMAT_JSON : format;
}

static void
list_free(gpointer data)
{
    List *list = data;

    g_hash_table_unref(list->expected);
    g_hash_table_unref(list->places);
    g_array_unref(list->unclaimed);
    g_free(list->digests);
    g_free(list);
}

SharedFile *
shared_file_new(const char *name, GBytes *text)
{
    SharedFile *file = g_new0(SharedFile, 1);

    file->name = g_strdup(name);
    file->text = text == NULL ? NULL : g_bytes_ref(text);
    file->sections_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    file->lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, list_free);
    return file;
}

void
shared_file_free(SharedFile *file)
{
    if (file == NULL)
        return;
    g_hash_table_unref(file->lists);
    g_hash_table_unref(file->sections_by_name);
    g_clear_pointer(&file->sections, g_ptr_array_unref);
    g_clear_error(&file->fault);
    node_free(file->root);
    g_bytes_unref(file->text);
    g_free(file->name);
    g_free(file);
}

static List *
list_at(SharedFile *file, const char *address)
{
    List *list = g_hash_table_lookup(file->lists, address);

    if (list == NULL) {
        list = g_new0(List, 1);
        list->expected = digest_table_new();
        list->places = digest_table_new();
        list->unclaimed = g_array_new(FALSE, FALSE, sizeof(guint));
        g_hash_table_insert(file->lists, g_strdup(address), list);
    }
    return list;
}

void
shared_file_expect(SharedFile *file, const Claim *claim)
{
    if (claim->kind == OUTPUT_ELEMENT)
        digest_table_set(list_at(file, claim->address)->expected, &claim->digest, NULL);
}

static void
index_list(List *list, const Node *node)
{
    guint count = node_is(node, NODE_LIST) ? node_length(node) : 0;

    list->node = node;
    list->digests = g_new(Digest, count + 1);
    for (guint i = 0; i < count; i++) {
        list->digests[i] = node_digest(node_at(node, i));
        digest_table_set(list->places, &list->digests[i], GUINT_TO_POINTER(i));
        if (!g_hash_table_contains(list->expected, &list->digests[i]))
            g_array_append_val(list->unclaimed, i);
    }
}

static Found
find_element(List *list, const Claim *claim, bool written)
{
    gpointer place = NULL;

    if (!g_hash_table_lookup_extended(list->places, &claim->digest, NULL, &place)) {
        guint next = MAX(list->next_unclaimed, claim->rank);

        if (!written || next >= list->unclaimed->len)
            return (Found){0};
        list->next_unclaimed = next + 1;
        place = GUINT_TO_POINTER(g_array_index(list->unclaimed, guint, next));
        digest_table_set(list->places, &claim->digest, place);
    }
    Found found = found_exactly(&list->digests[GPOINTER_TO_UINT(place)]);
    found.index = GPOINTER_TO_UINT(place);
    found.node = node_at(list->node, found.index);
    return found;
}

static bool
parse(SharedFile *file, OutputKind kind, GError **error)
{
    Slice text = slice_of_bytes(file->text);

    if (file->fault == NULL && kind != OUTPUT_SECTION && file->root == NULL)
        file->root = document_parse(config_format(file->name), text, file->name, &file->fault);
    if (file->fault == NULL && kind == OUTPUT_SECTION && file->sections == NULL) {
        file->sections =
            sections_parse(markers_of_path(file->name), text, file->name, &file->fault);
        for (guint i = length_of(file->sections); i-- > 0;) {
            Section *section = file->sections->pdata[i];

            g_hash_table_insert(file->sections_by_name, section->name, section);
        }
    }
    if (file->fault != NULL)
        g_propagate_error(error, g_error_copy(file->fault));
    return file->fault == NULL;
}

static Found
find_section(const SharedFile *file, const char *name)
{
    const Section *section = g_hash_table_lookup(file->sections_by_name, name);

    if (section == NULL)
        return (Found){0};
    g_autofree char *body = section_normalize(markers_of_path(file->name), section->body);
    Digest digest = digest_of(body, strlen(body));
    Found found = found_exactly(&digest);
    found.text = section->body;
    return found;
}

bool
shared_file_find(SharedFile *file, const Claim *claim, bool written, Found *found, GError **error)
{
    *found = (Found){0};
    if (file->text == NULL)
        return true;
    if (!parse(file, claim->kind, error))
        return false;
    if (claim->kind == OUTPUT_SECTION) {
        *found = find_section(file, claim->address);
        return true;
    }

    g_auto(GStrv) key = address_to_key(claim->address);
    const Node *node = node_find(file->root, (const char *const *)key);
    if (claim->kind == OUTPUT_ELEMENT) {
        List *list = list_at(file, claim->address);

        if (list->digests == NULL)
            index_list(list, node);
        *found = find_element(list, claim, written);
    } else if (node != NULL) {
        /* A scaffold that is a list is there to be filled. */
        Digest digest =
            claim->scaffold && node->kind == NODE_LIST ? claim->digest : node_digest(node);

        *found = found_exactly(&digest);
        found->node = node;
    }
    return true;
}

guint
shared_file_count_unclaimed(SharedFile *file, const Claim *claim)
{
    return list_at(file, claim->address)->unclaimed->len;
}
