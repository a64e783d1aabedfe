#include "state/found.h"

#include "doc/section.h"

#include <string.h>

#define PAIR_BUCKETS 4096

typedef struct {
    GHashTable *expected; /* The digests that owners claim. */
    const Node *node;
    Digest *digests;    /* Of each element. NULL until the first look-up. */
    GHashTable *places; /* Digest to index, for those that are there and those that were edited. */
    GArray *unclaimed;  /* Indexes. */
    bool *is_edit;      /* By index: it has been taken for an edited one. */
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
    g_free(list->is_edit);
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
    list->is_edit = g_new0(bool, count + 1);
    for (guint i = 0; i < count; i++) {
        list->digests[i] = node_digest(node_at(node, i));
        digest_table_set(list->places, &list->digests[i], GUINT_TO_POINTER(i));
        if (!g_hash_table_contains(list->expected, &list->digests[i]))
            g_array_append_val(list->unclaimed, i);
    }
}

/* Counts each pair of neighbouring bytes in the scalars. Keys are the same in any two hooks, and
 * type and matcher in many. */
static guint
count_pairs(const Node *node, guint *counts)
{
    const guchar *text = (const guchar *)node_text(node);
    guint total = 0;

    if (g_strcmp0(node->key, "type") == 0 || g_strcmp0(node->key, "matcher") == 0)
        return 0;
    for (; text != NULL && text[0] != '\0' && text[1] != '\0'; text++, total++)
        counts[(text[0] * 131 + text[1]) % PAIR_BUCKETS]++;
    for (guint i = 0; i < node_length(node); i++)
        total += count_pairs(node_at(node, i), counts);
    return total;
}

bool
node_is_edit_of(const Node *node, const Node *original)
{
    g_autofree guint *now = g_new0(guint, PAIR_BUCKETS);
    g_autofree guint *before = g_new0(guint, PAIR_BUCKETS);
    guint64 total_now = count_pairs(node, now);
    guint64 total_before = count_pairs(original, before);
    guint64 shared = 0;

    for (guint i = 0; i < PAIR_BUCKETS; i++)
        shared += MIN(now[i], before[i]);
    return shared == total_before || 3 * shared >= total_now + total_before;
}

static Found
element_at(const List *list, guint index)
{
    Found found = found_exactly(&list->digests[index]);

    found.index = index;
    found.node = node_at(list->node, index);
    return found;
}

Found
shared_file_find_edited(SharedFile *file, const Claim *claim, const Node *original)
{
    List *list = list_at(file, claim->address);

    for (guint i = claim->rank; i < list->unclaimed->len; i++) {
        guint index = g_array_index(list->unclaimed, guint, i);
        Found found = element_at(list, index);

        if (list->is_edit[index])
            continue;
        if (original == NULL || (claim->kept && found_is(&found, &claim->kept_digest)) ||
            node_is_edit_of(found.node, original)) {
            list->is_edit[index] = true;
            digest_table_set(list->places, &claim->digest, GUINT_TO_POINTER(index));
            return found;
        }
    }
    return (Found){0};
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
    Digest digest = digest_of_string(body);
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
        gpointer place = NULL;

        if (list->digests == NULL)
            index_list(list, node);
        if (g_hash_table_lookup_extended(list->places, &claim->digest, NULL, &place))
            *found = element_at(list, GPOINTER_TO_UINT(place));
        else if (written)
            *found = shared_file_find_edited(file, claim, NULL);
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
