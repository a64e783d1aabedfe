#include "state/bases.h"

#include "base/limits.h"
#include "base/text.h"

#include <string.h>

/* Pack N is its index, "bases-N", and its bytes in parts "pack-N-0", "pack-N-1" and so on, so that
 * neither writer nor reader holds much of it at a time. */
#define INDEX_PREFIX "bases-"
/* With the text that ends it, a part mostly fits in half a MiB. */
#define PART_BYTES (MIB * 3 / 8)
#define LARGEST_BASE (4 * MIB)
#define RECENT_PACKS 10

typedef struct {
    Digest digest;
    guint32 pack;
    guint32 part;
    guint32 offset;
    guint32 size;
} Entry;

struct Bases {
    Guard *guard;
    GMutex mutex;
    GPtrArray *indexes;    /* GBytes* of Entry, one per stored pack. NULL until first needed. */
    GHashTable *by_digest; /* To a stored Entry, or to NULL for one of this run. */
    GArray *added;         /* Entry. */
    Entry next;            /* Where the next one goes. */
    GString *part;
    GString *spare; /* An empty buffer for the part after that, or NULL. */
    Entry last_read;
    GBytes *last_read_part;
};

static char *
index_name(guint pack)
{
    return g_strdup_printf(INDEX_PREFIX "%u", pack);
}

static char *
part_name(guint pack, guint part)
{
    return g_strdup_printf("pack-%u-%u", pack, part);
}

static const Entry *
index_entries(GBytes *index, gsize *count)
{
    const Entry *entries = g_bytes_get_data(index, count);

    *count /= sizeof *entries;
    return entries;
}

Bases *
bases_open(Guard *guard)
{
    Bases *bases = g_new0(Bases, 1);

    bases->guard = guard;
    g_mutex_init(&bases->mutex);
    bases->by_digest = digest_table_new();
    bases->added = g_array_new(FALSE, FALSE, sizeof(Entry));
    bases->part = g_string_new(NULL);
    return bases;
}

static void
load_indexes(Bases *bases)
{
    if (bases->indexes != NULL)
        return;
    g_autoptr(GPtrArray) names = guard_list_caches(bases->guard);
    bases->indexes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        GBytes *index =
            g_str_has_prefix(name, INDEX_PREFIX) ? guard_load_cache(bases->guard, name) : NULL;
        gsize count = 0;

        if (index == NULL)
            continue;
        guint32 pack = (guint32)g_ascii_strtoull(name + strlen(INDEX_PREFIX), NULL, 10);
        bases->next.pack = MAX(bases->next.pack, pack + 1);
        g_ptr_array_add(bases->indexes, index);
        for (const Entry *entry = index_entries(index, &count); count-- > 0; entry++)
            digest_table_set(bases->by_digest, &entry->digest, (Entry *)entry);
    }
}

static void
remove_pack(Bases *bases, guint pack, guint part_count)
{
    g_autofree char *index = index_name(pack);

    guard_save_cache(bases->guard, index, NULL);
    for (guint i = 0; i < part_count; i++) {
        g_autofree char *part = part_name(pack, i);

        guard_save_cache(bases->guard, part, NULL);
    }
}

void
bases_free(Bases *bases)
{
    if (bases == NULL)
        return;
    if (bases->next.part > 0)
        remove_pack(bases, bases->next.pack, bases->next.part);
    g_hash_table_unref(bases->by_digest);
    g_clear_pointer(&bases->indexes, g_ptr_array_unref);
    g_array_unref(bases->added);
    g_string_free(bases->part, TRUE);
    if (bases->spare != NULL)
        g_string_free(bases->spare, TRUE);
    g_bytes_unref(bases->last_read_part);
    g_mutex_clear(&bases->mutex);
    g_free(bases);
}

static GBytes *
read_entry(Bases *bases, const Entry *entry)
{
    if (bases->last_read_part == NULL || bases->last_read.pack != entry->pack ||
        bases->last_read.part != entry->part) {
        g_autofree char *name = part_name(entry->pack, entry->part);

        g_bytes_unref(bases->last_read_part);
        bases->last_read_part = guard_load_cache(bases->guard, name);
        bases->last_read = *entry;
    }
    Slice part = slice_of_bytes(bases->last_read_part);
    if (bases->last_read_part == NULL || (guint64)entry->offset + entry->size > part.size)
        return NULL;
    return g_bytes_new(part.data + entry->offset, entry->size);
}

GBytes *
bases_find(Bases *bases, const Digest *digest)
{
    load_indexes(bases);

    const Entry *entry = g_hash_table_lookup(bases->by_digest, digest);
    return entry == NULL ? NULL : read_entry(bases, entry);
}

/* Call with the mutex held. It is free during the write, while other threads fill the next part. */
static void
save_part(Bases *bases)
{
    g_autofree char *name = part_name(bases->next.pack, bases->next.part++);
    GString *full = bases->part;
    g_autoptr(GBytes) bytes = g_bytes_new_static(full->str, full->len);

    bases->part = bases->spare != NULL ? g_steal_pointer(&bases->spare) : g_string_new(NULL);
    g_mutex_unlock(&bases->mutex);
    guard_save_cache(bases->guard, name, bytes);
    g_mutex_lock(&bases->mutex);
    if (bases->spare == NULL)
        bases->spare = g_string_truncate(full, 0);
    else
        g_string_free(full, TRUE);
}

static void
append(Bases *bases, const Digest *digest, Slice text)
{
    bases->next.digest = *digest;
    bases->next.offset = (guint32)bases->part->len;
    bases->next.size = (guint32)text.size;
    g_array_append_val(bases->added, bases->next);
    string_append_slice(bases->part, text);
    digest_table_set(bases->by_digest, digest, NULL);
    if (bases->part->len >= PART_BYTES)
        save_part(bases);
}

void
bases_add(Bases *bases, const Digest *digest, GBytes *bytes)
{
    Slice text = slice_of_bytes(bytes);

    if (text.size > LARGEST_BASE || slice_is_binary(text))
        return;
    g_mutex_lock(&bases->mutex);
    load_indexes(bases);
    if (!g_hash_table_contains(bases->by_digest, digest))
        append(bases, digest, text);
    g_mutex_unlock(&bases->mutex);
}

bool
bases_are_due_for_pruning(Bases *bases)
{
    return bases->added->len > 0 && bases->next.pack > RECENT_PACKS &&
           bases->next.pack % RECENT_PACKS == 0;
}

/* A pack that is still mostly in use stays whole: copying it would cost more than it frees. */
static void
prune_pack(Bases *bases, const Entry *entries, gsize count, GHashTable *claimed)
{
    gsize live = 0;

    for (gsize i = 0; i < count; i++)
        live += g_hash_table_contains(claimed, &entries[i].digest);
    if (2 * live > count)
        return;
    for (gsize i = 0; i < count; i++) {
        bool is_live = g_hash_table_contains(claimed, &entries[i].digest);
        g_autoptr(GBytes) bytes = is_live ? read_entry(bases, &entries[i]) : NULL;

        if (bytes != NULL)
            append(bases, &entries[i].digest, slice_of_bytes(bytes));
    }
    remove_pack(bases, entries->pack, MIN(entries[count - 1].part + 1, count));
}

void
bases_prune(Bases *bases, GHashTable *claimed)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bases->mutex);

    load_indexes(bases);
    for (guint i = 0; i < bases->indexes->len; i++) {
        gsize count = 0;
        const Entry *entries = index_entries(bases->indexes->pdata[i], &count);

        if (count > 0 && entries->pack + RECENT_PACKS < bases->next.pack)
            prune_pack(bases, entries, count, claimed);
    }
}

void
bases_save(Bases *bases)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bases->mutex);

    if (bases->added->len == 0)
        return;
    g_autofree char *name = index_name(bases->next.pack);
    g_autoptr(GBytes) index =
        g_bytes_new_static(bases->added->data, bases->added->len * sizeof(Entry));

    if (g_array_index(bases->added, Entry, bases->added->len - 1).part == bases->next.part)
        save_part(bases);
    guard_save_cache(bases->guard, name, index);
    bases->next = (Entry){.pack = bases->next.pack + 1};
    g_array_set_size(bases->added, 0);
}
