#include "cli/claimed.h"

#include "base/path.h"

GPtrArray *
claims_for_path(const Invocation *call, Ledger *ledger, const char *argument, GError **error)
{
    const char *starts[] = {call->workspace->cwd, call->workspace->root};

    for (guint i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *absolute = g_canonicalize_filename(argument, starts[i]);
        g_autoptr(GPtrArray) claims = ledger_claims_at(ledger, absolute, NULL);

        if (length_of(claims) > 0)
            return g_steal_pointer(&claims);
    }
    fail(error, E_NOT_FOUND,
         "outfit wrote nothing at %s\n`outfit list --files` shows what it wrote.", argument);
    return NULL;
}

/* Equal for two Claim structs that stand for one line of the receipt. */
static char *
claim_identity(const Claim *claim)
{
    return g_strjoin("\n", claim->from.owner, claim->path, digest_hex(&claim->digest).text,
                     claim->address, NULL);
}

static bool
add_named(const Invocation *call, Ledger *ledger, const char *argument, GHashTable *named,
          GError **error)
{
    bool is_package = !g_str_equal(argument, ".") && ledger_find_owner(ledger, argument) != NULL;
    g_autoptr(GPtrArray) at_path =
        is_package ? NULL : claims_for_path(call, ledger, argument, error);
    const GPtrArray *claims = is_package ? ledger_claims(ledger, argument) : at_path;

    for (guint i = 0; i < length_of(claims); i++)
        g_hash_table_add(named, claim_identity(claims->pdata[i]));
    return claims != NULL;
}

GPtrArray *
drifts_for_arguments(const Invocation *call, Ledger *ledger, GError **error)
{
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < call->arguments->len; i++) {
        if (!add_named(call, ledger, argument_at(call, i), named, error))
            return NULL;
    }
    g_autoptr(GPtrArray) all = drift_find(ledger, NULL);
    g_autoptr(GPtrArray) claims = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const Claim *claim = ((const Drift *)all->pdata[i])->claim;
        g_autofree char *identity = claim_identity(claim);

        if (g_hash_table_contains(named, identity))
            g_ptr_array_add(claims, (Claim *)claim);
    }
    return call->arguments->len == 0 ? g_steal_pointer(&all) : drift_of_claims(ledger, claims);
}

Node *
claim_to_json(Node *list, const Claim *claim)
{
    Node *entry = node_append(list, node_new_map());

    node_set_string(entry, "package", claim->from.owner);
    node_set_string(entry, "path", claim->path);
    node_set_string(entry, "kind", claim_kind_name(claim->kind));
    node_set_string(entry, "address", claim->address);
    return entry;
}
