#include "state/inspect.h"

#include "base/limits.h"
#include "base/parallel.h"

#define READS_PER_THREAD 32

typedef struct {
    int root;
    Sighting *sightings;
} Reading;

static bool
read_whole_file(guint index, void *data, G_GNUC_UNUSED GError **error)
{
    const Reading *reading = data;
    Sighting *sighting = &reading->sightings[index];

    if (sighting->claim->kind != OUTPUT_FILE || sighting->problem != NULL ||
        sighting->place.stamp.type != FS_FILE)
        return true;
    g_autoptr(GBytes) bytes =
        fs_read_at(reading->root, sighting->place.path, LIMIT_FILE_BYTES, &sighting->problem);
    if (bytes != NULL)
        sighting->found = found_in_file(bytes);
    return true;
}

/* Elements are told from their neighbours by everyone's claims, not only the inspected ones. */
static void
expect_all_elements(Ledger *ledger, SharedFile *file, const char *path)
{
    const GPtrArray *blocks = receipt_blocks(ledger->receipt);
    g_autoptr(GPtrArray) claims = g_ptr_array_new();

    for (guint i = 0; i < blocks->len; i++)
        receipt_select(ledger->receipt, blocks->pdata[i], path_is_within, (char *)path, claims);
    for (guint i = 0; i < claims->len; i++)
        shared_file_expect(file, claims->pdata[i]);
}

typedef struct {
    Stamp stamp;
    SharedFile *file;
    bool expects_elements;
} KnownFile;

static void
known_file_free(gpointer data)
{
    KnownFile *known = data;

    shared_file_free(known->file);
    g_free(known);
}

GHashTable *
shared_files_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, known_file_free);
}

static void
find_part(Ledger *ledger, Sighting *sighting)
{
    const Claim *claim = sighting->claim;
    KnownFile *known = g_hash_table_lookup(ledger->shared_files, claim->path);

    if (known == NULL) {
        g_autoptr(GBytes) text =
            fs_read_at(ledger->root, sighting->place.path, LIMIT_CONFIG_BYTES, &sighting->problem);

        if (text == NULL)
            return;
        known = g_new0(KnownFile, 1);
        known->stamp = sighting->place.stamp;
        known->file = shared_file_new(claim->path, text);
        g_hash_table_insert(ledger->shared_files, g_strdup(claim->path), known);
    }
    if (claim->kind == OUTPUT_ELEMENT && !known->expects_elements) {
        expect_all_elements(ledger, known->file, claim->path);
        known->expects_elements = true;
    }
    sighting->place.stamp = known->stamp;
    shared_file_find(known->file, claim, true, &sighting->found, &sighting->problem);
}

Sightings *
inspect_claims(Ledger *ledger, const GPtrArray *claims)
{
    Sightings *seen = g_new0(Sightings, 1);

    seen->count = claims->len;
    seen->list = g_new0(Sighting, claims->len);
    for (guint i = 0; i < claims->len; i++) {
        Sighting *sighting = &seen->list[i];
        const Claim *claim = claims->pdata[i];

        sighting->claim = claim;
        if (!places_find(ledger->places, claim->path, &sighting->place, &sighting->problem))
            continue;
        if (claim->kind == OUTPUT_FOLDER && sighting->place.stamp.type == FS_FOLDER)
            sighting->found = found_exactly(&claim->digest);
        else if (claim->address != NULL && sighting->place.stamp.type == FS_FILE)
            find_part(ledger, sighting);
    }
    parallel_for(claims->len, READS_PER_THREAD, read_whole_file,
                 &(Reading){ledger->root, seen->list}, NULL);
    return seen;
}

void
sightings_free(Sightings *seen)
{
    if (seen == NULL)
        return;
    for (guint i = 0; i < seen->count; i++)
        g_clear_error(&seen->list[i].problem);
    g_free(seen->list);
    g_free(seen);
}

bool
sighting_is_intact(const Sighting *sighting)
{
    return found_is(&sighting->found, &sighting->claim->digest);
}
