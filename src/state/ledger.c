#include "state/ledger-private.h"

#include "base/limits.h"
#include "base/path.h"
#include "state/inspect.h"

#include <string.h>

#define STAMPS_CACHE "stamps"
#define LIMIT_RECEIPT_BYTES LIMIT_FILE_BYTES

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

static void
set_vetted(Ledger *ledger, guint64 checksum)
{
    ledger->learnt |= watches_vetted(ledger->watches) != checksum;
    watches_set_vetted(ledger->watches, checksum);
}

static void
set_receipt(Ledger *ledger, Receipt *receipt)
{
    const GPtrArray *blocks = receipt_blocks(receipt);

    ledger->receipt = receipt;
    g_ptr_array_add(ledger->retired, receipt);
    g_ptr_array_set_size(ledger->owners, 0);
    g_ptr_array_set_size(ledger->all_claims, 0);
    for (guint i = 0; i < blocks->len; i++) {
        Block *block = blocks->pdata[i];

        if (!g_str_equal(block->owner.name, OUTFIT_ITSELF))
            g_ptr_array_add(ledger->owners, &block->owner);
    }
}

static void
set_applied(Ledger *ledger, GBytes *text)
{
    bool is_current = text == NULL || g_bytes_equal(text, receipt_text(ledger->receipt));

    ledger->applied = is_current ? NULL : receipt_parse(text, ledger->workspace->scope, "", NULL);
    if (ledger->applied != NULL)
        g_ptr_array_add(ledger->retired, ledger->applied);
}

static bool
vet_receipt(Ledger *ledger, GBytes *bytes, GError **error)
{
    Receipt *receipt = receipt_parse(bytes, ledger->workspace->scope, RECEIPT_PATH, error);

    if (receipt == NULL)
        return false;
    set_receipt(ledger, receipt);

    g_autoptr(GBytes) applied = guard_load_cache(ledger->guard, APPLIED_CACHE);
    set_applied(ledger, applied);
    if (applied == NULL && bytes != NULL)
        guard_save_cache(ledger->guard, APPLIED_CACHE, receipt_text(receipt));

    bool is_plain =
        ledger->applied == NULL && bytes != NULL && g_bytes_equal(bytes, receipt_text(receipt));
    set_vetted(ledger, is_plain ? checksum_of(slice_of_bytes(bytes)) : 0);
    return true;
}

static bool
load_receipt(Ledger *ledger, GError **error)
{
    g_autoptr(GBytes) bytes = NULL;
    Place place;

    if (!places_find(ledger->places, RECEIPT_PATH, &place, error))
        return false;
    ledger->receipt_place = place;
    if (place.stamp.type == FS_ABSENT)
        return vet_receipt(ledger, NULL, error);
    bytes = fs_read_at(ledger->root, place.path, LIMIT_RECEIPT_BYTES, error);
    if (bytes == NULL)
        return false;
    if (checksum_of(slice_of_bytes(bytes)) != watches_vetted(ledger->watches))
        return vet_receipt(ledger, bytes, error);
    set_receipt(ledger, receipt_index(bytes, ledger->workspace->scope));
    return true;
}

Ledger *
ledger_open(const Workspace *workspace, bool to_write, GError **error)
{
    Guard *guard = guard_acquire(workspace, to_write, error);

    if (guard == NULL)
        return NULL;
    g_autoptr(Ledger) ledger = g_new0(Ledger, 1);
    g_autoptr(GBytes) stamps = guard_load_cache(guard, STAMPS_CACHE);
    ledger->workspace = workspace;
    ledger->guard = guard;
    ledger->is_writer = to_write;
    ledger->root = guard_root(guard);
    ledger->places = places_new(workspace, ledger->root);
    ledger->watches = watches_parse(stamps, guard_boot_id(guard));
    ledger->retired = g_ptr_array_new_with_free_func((GDestroyNotify)receipt_free);
    ledger->owners = g_ptr_array_new();
    ledger->all_claims = g_ptr_array_new();
    ledger->settlements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, settlement_free);
    ledger->reconciled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return load_receipt(ledger, error) ? g_steal_pointer(&ledger) : NULL;
}

static bool
watch_is_current(const Watch *watch, void *ledger)
{
    const Block *block = receipt_find(((Ledger *)ledger)->receipt, watch->owner);

    return block != NULL && block->checksum == watch->block;
}

static void
save_watches(Ledger *ledger)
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

void
ledger_close(Ledger *ledger)
{
    if (ledger == NULL)
        return;
    if (ledger->receipt != NULL && ledger->learnt)
        save_watches(ledger);
    g_hash_table_unref(ledger->reconciled);
    g_hash_table_unref(ledger->settlements);
    g_ptr_array_unref(ledger->all_claims);
    g_ptr_array_unref(ledger->owners);
    g_ptr_array_unref(ledger->retired);
    watches_free(ledger->watches);
    places_free(ledger->places);
    guard_release(ledger->guard);
    g_free(ledger);
}

void
ledger_queue_receipt(Ledger *ledger, Transaction *txn, GBytes *receipt)
{
    const Place *place = &ledger->receipt_place;
    g_autoptr(Content) content = content_new(receipt);

    if (g_bytes_get_size(receipt) > 0)
        transaction_put(txn, place->path, content, PUT_DURABLE, &place->stamp);
    else
        transaction_remove(txn, place->path, &place->stamp);
}

void
ledger_advance(Ledger *ledger, GBytes *receipt, GBytes *applied)
{
    set_receipt(ledger, receipt_index(receipt, ledger->workspace->scope));
    set_applied(ledger, applied);
    set_vetted(ledger, ledger->applied == NULL ? checksum_of(slice_of_bytes(receipt)) : 0);
    ledger->receipt_place.stamp = fs_stamp(ledger->root, ledger->receipt_place.path);
    ledger->swept = false;
    places_forget(ledger->places);
}

Guard *
ledger_guard(const Ledger *ledger)
{
    return ledger->guard;
}

const GPtrArray *
ledger_owners(const Ledger *ledger)
{
    return ledger->owners;
}

const Owner *
ledger_find_owner(const Ledger *ledger, const char *name)
{
    const Block *block = receipt_find(ledger->receipt, name);

    return block == NULL ? NULL : &block->owner;
}

const GPtrArray *
ledger_claims(const Ledger *ledger, const char *owner)
{
    static const GPtrArray none = {0};

    if (owner != NULL) {
        Block *block = receipt_find(ledger->receipt, owner);

        return block == NULL ? &none : receipt_claims(ledger->receipt, block);
    }
    if (ledger->all_claims->len > 0)
        return ledger->all_claims;
    for (guint i = 0; i < ledger->owners->len; i++) {
        const Owner *each = ledger->owners->pdata[i];

        g_ptr_array_extend(ledger->all_claims, (GPtrArray *)ledger_claims(ledger, each->name), NULL,
                           NULL);
    }
    return ledger->all_claims;
}

bool
ledger_was_healed(const Ledger *ledger)
{
    return receipt_was_healed(ledger->receipt);
}

static bool
ignores_all(const Receipt *receipt)
{
    const Block *own = receipt_find(receipt, OUTFIT_ITSELF);

    return own != NULL && g_strcmp0(own->owner.recipe, IGNORE_ALL) == 0;
}

bool
ledger_ignores_outputs(const Ledger *ledger)
{
    return ignores_all(ledger->receipt);
}

bool
receipt_ignores(const Receipt *receipt, const Claim *claim)
{
    return claim->kind == OUTPUT_FILE && !claim->adopted &&
           (claim->untracked || ignores_all(receipt));
}

static bool
is_within(Slice path, void *folder)
{
    size_t size = strlen(folder);

    return slice_has_prefix(path, folder) &&
           (size == 0 || path.size == size || path.data[size] == '/');
}

GPtrArray *
ledger_claims_at(Ledger *ledger, const char *path, GError **error)
{
    const GPtrArray *blocks = receipt_blocks(ledger->receipt);
    Place place;

    if (!places_find(ledger->places, path, &place, error))
        return NULL;
    GPtrArray *claims = g_ptr_array_new();
    for (guint i = 0; i < blocks->len; i++)
        receipt_select(ledger->receipt, blocks->pdata[i], is_within, (char *)place.path, claims);
    return claims;
}

static bool
was_created(Ledger *ledger, const char *path)
{
    const GPtrArray *footprints = receipt_footprints(ledger->receipt);

    for (guint i = 0; i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];

        if (footprint->created && path_below(path, footprint->path) != NULL)
            return true;
    }
    return false;
}

static bool
list_has(Slice list, const char *id)
{
    for (const char *at = list.data, *end = at + list.size; at < end;) {
        const char *comma = memchr(at, ',', (size_t)(end - at));
        Slice item = {at, (size_t)((comma == NULL ? end : comma) - at)};

        if (slice_equal(item, slice_of(id)))
            return true;
        at += item.size + 1;
    }
    return false;
}

/* Whether a claim at or below `path` is for the tool `id`. If none is, `children` gets the first
 * part of each below `path`, or "" for a claim on `path` itself. */
static bool
serves_tool(Ledger *ledger, const char *path, const char *id, GHashTable *children)
{
    const GPtrArray *blocks = receipt_blocks(ledger->receipt);
    g_autoptr(GString) child = g_string_new(NULL);

    for (guint i = 0; i < blocks->len; i++) {
        Slice lines = block_claim_lines(blocks->pdata[i]);

        for (Slice line; slice_next_line(&lines, &line);) {
            Slice claimed = field_at(line, FIELD_PATH);

            if (!is_within(claimed, (char *)path))
                continue;
            if (list_has(field_at(line, FIELD_PLATFORMS), id))
                return true;
            g_string_truncate(child, 0);
            for (size_t at = strlen(path) + 1; at < claimed.size && claimed.data[at] != '/'; at++)
                g_string_append_c(child, claimed.data[at]);
            if (!g_hash_table_contains(children, child->str))
                g_hash_table_add(children, g_strdup(child->str));
        }
    }
    return false;
}

bool
ledger_made_for_others(const char *path, const char *id, void *data)
{
    Ledger *ledger = data;
    g_autofree char *normal = path_normalize(path);
    g_autoptr(GHashTable) children = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    if (normal == NULL || !was_created(ledger, normal) ||
        serves_tool(ledger, normal, id, children) || g_hash_table_size(children) == 0)
        return false;

    /* Anything else in the folder was put there by the tool itself, or by its user. */
    g_autofree char *absolute = workspace_path(ledger->workspace, normal);
    g_autoptr(GPtrArray) names = fs_list(absolute, NULL);
    for (guint i = 0; i < length_of(names); i++) {
        if (!g_hash_table_contains(children, names->pdata[i]))
            return false;
    }
    return true;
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

static bool
is_listed(Slice path, void *paths)
{
    g_autofree char *text = slice_dup(path);

    return g_hash_table_contains(paths, text);
}

/* A new stamp need not mean new content: another package shares the file, or git rewrote it. */
static bool
still_hold_claims(Ledger *ledger, const char *owner, GHashTable *paths)
{
    g_autoptr(GPtrArray) claims = g_ptr_array_new();
    g_autoptr(GHashTable) claimed = g_hash_table_new(g_str_hash, g_str_equal);

    receipt_select(ledger->receipt, receipt_find(ledger->receipt, owner), is_listed, paths, claims);
    g_autoptr(Sightings) seen = inspect_claims(ledger, claims);
    for (guint i = 0; i < seen->count; i++) {
        if (!sighting_is_intact(&seen->list[i]))
            return false;
        g_hash_table_add(claimed, (char *)seen->list[i].claim->path);
    }
    return g_hash_table_size(claimed) == g_hash_table_size(paths);
}

static bool
outputs_unchanged(Ledger *ledger, const Watch *watch)
{
    g_autoptr(GArray) renewed = g_array_new(FALSE, FALSE, sizeof(Watched));
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < watch->outputs->len; i++) {
        Watched watched = g_array_index(watch->outputs, Watched, i);
        Place place;

        if (!watched.changed)
            continue;
        if (!watched.intact || !places_find(ledger->places, watched.path, &place, NULL))
            return false;
        watched_set_stamp(&watched, &place.stamp);
        g_array_append_val(renewed, watched);
        g_hash_table_add(paths, (char *)place.path);
    }
    if (renewed->len == 0)
        return true;
    if (!still_hold_claims(ledger, watch->owner, paths))
        return false;
    for (guint i = 0, next = 0; i < watch->outputs->len; i++) {
        Watched *watched = &g_array_index(watch->outputs, Watched, i);

        if (watched->changed)
            *watched = g_array_index(renewed, Watched, next++);
    }
    ledger->learnt = true;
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
