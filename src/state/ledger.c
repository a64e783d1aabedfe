#include "state/ledger-private.h"

#include "base/limits.h"
#include "state/inspect.h"

#define LIMIT_RECEIPT_BYTES LIMIT_FILE_BYTES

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
    ledger->shared_files = shared_files_new();
    ledger->owners = g_ptr_array_new();
    ledger->all_claims = g_ptr_array_new();
    ledger->settlements = settlements_new();
    ledger->reconciled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return load_receipt(ledger, error) ? g_steal_pointer(&ledger) : NULL;
}

void
ledger_close(Ledger *ledger)
{
    if (ledger == NULL)
        return;
    if (ledger->receipt != NULL && ledger->learnt)
        ledger_save_watches(ledger);
    g_hash_table_unref(ledger->reconciled);
    g_hash_table_unref(ledger->settlements);
    g_ptr_array_unref(ledger->all_claims);
    g_ptr_array_unref(ledger->owners);
    g_ptr_array_unref(ledger->retired);
    g_hash_table_unref(ledger->shared_files);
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
    g_hash_table_remove_all(ledger->shared_files);
}

bool
ledger_inherit(Ledger *ledger, const char *lines, GPtrArray *footprints, const char *name,
               GError **error)
{
    Slice own = slice_of_bytes(receipt_text(ledger->receipt));
    GString *text =
        own.size > 0 ? g_string_new_len(own.data, (gssize)own.size) : receipt_write_head(0);
    g_autoptr(GBytes) bytes = receipt_write_end(g_string_append(text, lines), footprints);
    Receipt *receipt = receipt_parse(g_bytes_get_size(bytes) == 0 ? NULL : bytes,
                                     ledger->workspace->scope, name, error);

    if (receipt != NULL)
        set_receipt(ledger, receipt);
    return receipt != NULL;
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

GPtrArray *
ledger_claims_at(Ledger *ledger, const char *path, GError **error)
{
    const GPtrArray *blocks = receipt_blocks(ledger->receipt);
    Place place;

    if (!places_find(ledger->places, path, &place, error))
        return NULL;
    GPtrArray *claims = g_ptr_array_new();
    for (guint i = 0; i < blocks->len; i++)
        receipt_select(ledger->receipt, blocks->pdata[i], path_is_within, (char *)place.path,
                       claims);
    return claims;
}
