/* Which owners no run needs to open: the stat cache put to use. */
#include "state/inspect.h"

typedef struct {
    Digest fingerprint;
    GArray *sources;
} Settlement;

static void
settlement_free(gpointer data)
{
    Settlement *settlement = data;

    g_array_unref(settlement->sources);
    g_free(settlement);
}

GHashTable *
settlements_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, settlement_free);
}

static bool
watch_is_current(const Watch *watch, void *ledger)
{
    const Block *block = receipt_find(((Ledger *)ledger)->receipt, watch->owner);

    return block != NULL && block->checksum == watch->block;
}

void
ledger_save_watches(Ledger *ledger)
{
    GHashTableIter iter;

    watches_retain(ledger->watches, watch_is_current, ledger);
    g_hash_table_iter_init(&iter, ledger->settlements);
    for (gpointer owner, value; g_hash_table_iter_next(&iter, &owner, &value);) {
        const Settlement *settlement = value;
        Watch *watch = watches_find(ledger->watches, owner);

        if (watch != NULL && g_hash_table_contains(ledger->reconciled, owner)) {
            watch->fingerprint = settlement->fingerprint;
            g_array_append_vals(watch->sources, settlement->sources->data,
                                settlement->sources->len);
        }
    }
    g_autoptr(GBytes) stamps = watches_serialize(ledger->watches);
    guard_save_cache(ledger->guard, STAMPS_CACHE, stamps);
}

Watch *
ledger_watch(Ledger *ledger, const char *owner, bool swept)
{
    if (swept && !ledger->swept) {
        watches_retain(ledger->watches, watch_is_current, ledger);
        watches_sweep(ledger->watches, ledger->root);
        ledger->swept = true;
    }
    Watch *watch = watches_find(ledger->watches, owner);
    return watch != NULL && watch_is_current(watch, ledger) ? watch : NULL;
}

Watch *
ledger_renew_watch(Ledger *ledger, const char *owner, bool reconciled)
{
    const Block *block = receipt_find(ledger->receipt, owner);

    ledger->learnt = true;
    if (reconciled)
        g_hash_table_add(ledger->reconciled, g_strdup(owner));
    return watches_renew(ledger->watches, owner, block == NULL ? 0 : block->checksum);
}

bool
ledger_vouches_for(Ledger *ledger, const Claim *claim, const Stamp *stamp)
{
    Watch *watch = ledger_watch(ledger, claim->from.owner, false);
    const Watched *watched = watch == NULL ? NULL : watch_find_output(watch, claim->path);

    return watched != NULL && watched->intact && watched_has_stamp(watched, stamp);
}

bool
ledger_sources_unchanged(Ledger *ledger, const char *owner)
{
    const Watch *watch = ledger_watch(ledger, owner, true);

    if (watch == NULL || digest_equal(&watch->fingerprint, &(Digest){0}))
        return false;
    for (guint i = 0; i < watch->sources->len; i++) {
        if (g_array_index(watch->sources, Watched, i).changed)
            return false;
    }
    return true;
}

GPtrArray *
ledger_source_paths(Ledger *ledger)
{
    const GPtrArray *owners = ledger_owners(ledger);
    GPtrArray *paths = strings_new();

    for (guint i = 0; i < owners->len; i++) {
        const Watch *watch = ledger_watch(ledger, ((const Owner *)owners->pdata[i])->name, false);

        for (guint j = 0; watch != NULL && j < watch->sources->len; j++)
            g_ptr_array_add(paths, workspace_path(ledger->workspace,
                                                  g_array_index(watch->sources, Watched, j).path));
    }
    return paths;
}

static bool
is_listed(Slice path, void *paths)
{
    g_autofree char *text = slice_dup(path);

    return g_hash_table_contains(paths, text);
}

/* A new stamp need not mean new content: another package shares the file, or git rewrote it.
 * Gives each of `paths` that has a claim the stamp in `*seen` under which it was read. */
static bool
still_hold_claims(Ledger *ledger, const char *owner, GHashTable *paths, Sightings **seen)
{
    g_autoptr(GPtrArray) claims = g_ptr_array_new();

    receipt_select(ledger->receipt, receipt_find(ledger->receipt, owner), is_listed, paths, claims);
    *seen = inspect_claims(ledger, claims);
    for (guint i = 0; i < (*seen)->count; i++) {
        Sighting *sighting = &(*seen)->list[i];

        if (!sighting_is_intact(sighting))
            return false;
        g_hash_table_insert(paths, (char *)sighting->claim->path, &sighting->place.stamp);
    }
    return true;
}

static bool
outputs_unchanged(Ledger *ledger, const Watch *watch)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autoptr(GPtrArray) real_paths = g_ptr_array_new();
    g_autoptr(GHashTable) stamps = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Sightings) seen = NULL;

    for (guint i = 0; i < watch->outputs->len; i++) {
        Watched *watched = &g_array_index(watch->outputs, Watched, i);
        Place place;

        if (!watched->changed)
            continue;
        if (!watched->intact || !places_find(ledger->places, watched->path, &place, NULL) ||
            place.stamp.type == FS_ABSENT)
            return false;
        g_ptr_array_add(changed, watched);
        g_ptr_array_add(real_paths, (char *)place.path);
        g_hash_table_insert(stamps, (char *)place.path, NULL);
    }
    if (changed->len > 0 && !still_hold_claims(ledger, watch->owner, stamps, &seen))
        return false;
    for (guint i = 0; i < changed->len; i++) {
        const Stamp *stamp = g_hash_table_lookup(stamps, real_paths->pdata[i]);

        if (stamp == NULL)
            return false;
        watched_set_stamp(changed->pdata[i], stamp);
        ledger->learnt = true;
    }
    return true;
}

bool
ledger_is_settled(Ledger *ledger, const char *owner, const Digest *fingerprint)
{
    if (ledger_was_healed(ledger) || !ledger_sources_unchanged(ledger, owner))
        return false;

    const Watch *watch = ledger_watch(ledger, owner, true);
    return digest_equal(&watch->fingerprint, fingerprint) && outputs_unchanged(ledger, watch);
}

bool
ledger_waits_for(Ledger *ledger, const char *owner, const Digest *fingerprint,
                 const GPtrArray *others)
{
    const Watch *watch = ledger_watch(ledger, owner, false);
    g_autoptr(GHashTable) lacking = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) claims = g_ptr_array_new();

    if (watch == NULL || !digest_equal(&watch->fingerprint, fingerprint))
        return false;
    for (guint i = 0; i < watch->outputs->len; i++) {
        const Watched *watched = &g_array_index(watch->outputs, Watched, i);
        Place place;

        if (!watched->intact && places_find(ledger->places, watched->path, &place, NULL))
            g_hash_table_add(lacking, (char *)place.path);
    }
    for (guint i = 0; i < others->len && g_hash_table_size(lacking) > 0; i++)
        receipt_select(ledger->receipt, receipt_find(ledger->receipt, others->pdata[i]), is_listed,
                       lacking, claims);
    for (guint i = 0; i < claims->len; i++) {
        OutputKind kind = ((const Claim *)claims->pdata[i])->kind;

        if (kind == OUTPUT_ENTRY || kind == OUTPUT_FILE)
            return true;
    }
    return false;
}

void
ledger_settle(Ledger *ledger, const char *owner, const Digest *fingerprint,
              const GPtrArray *observations)
{
    Settlement *settlement = g_new0(Settlement, 1);

    settlement->fingerprint = *fingerprint;
    settlement->sources = g_array_new(FALSE, FALSE, sizeof(Watched));
    for (guint i = 0; i < length_of(observations); i++) {
        const Observation *seen = observations->pdata[i];

        watches_add(ledger->watches, settlement->sources, seen->path, &seen->stamp, true);
    }
    g_hash_table_insert(ledger->settlements, g_strdup(owner), settlement);
}
