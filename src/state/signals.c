/* Keeps a folder that outfit wrote for one tool from detecting another. */
#include "state/ledger-private.h"

#include "base/path.h"

#include <string.h>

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

            if (!path_is_within(claimed, (char *)path))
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

    if (normal == NULL || serves_tool(ledger, normal, id, children) ||
        g_hash_table_size(children) == 0 || !was_created(ledger, normal))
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
