#include "plan/diff.h"

#include "base/limits.h"
#include "plan/desk.h"
#include "plan/planner.h"
#include "state/inspect.h"

#include <string.h>

/* Both sides are laid out as trees, "a" and "b", so that one git compares them all. */
static bool
add_side(Scratch *desk, const char *side, const char *name, GBytes *text, GError **error)
{
    g_autofree char *path = g_strconcat(side, "/", name, NULL);

    if (text == NULL || slice_is_binary(slice_of_bytes(text)))
        return text == NULL || scratch_write(desk, path, slice_of_bytes(text), error);
    g_autoptr(GBytes) lines = text_with_line_ends(slice_of_bytes(text), "\n");
    return scratch_write(desk, path, slice_of_bytes(lines), error);
}

static Scratch *
trees_new(GError **error)
{
    g_autoptr(Scratch) desk = desk_new(error);
    g_autoptr(GBytes) nothing = g_bytes_new("", 0);

    if (desk == NULL || !add_side(desk, "a", ".same", nothing, error) ||
        !add_side(desk, "b", ".same", nothing, error))
        return NULL;
    return g_steal_pointer(&desk);
}

static char *
compare_trees(Scratch *desk, GError **error)
{
    const char *argv[] = {"git",        "-c",          "core.quotePath=false", "diff",
                          "--no-index", "--no-prefix", "--no-renames",         "a",
                          "b",          NULL};
    g_auto(ProcessResult) result = {0};

    if (!desk_run(desk, argv, &result, error))
        return NULL;
    if (result.status > 1) {
        fail(error, E_IO, "git diff failed: %s", g_strchomp(result.err->str));
        return NULL;
    }
    GString *diff = g_string_new(NULL);
    Slice rest = {result.out->str, result.out->len};
    for (Slice line; slice_next_line(&rest, &line);) {
        /* The rest is git's own bookkeeping, which says nothing here. */
        if (strchr("+-@ \\B", line.size == 0 ? ' ' : line.data[0]) != NULL)
            g_string_append_c(string_append_slice(diff, line), '\n');
    }
    return g_string_free(diff, FALSE);
}

static bool
add_change(const Plan *plan, Scratch *desk, const Change *change, GError **error)
{
    g_autoptr(GBytes) before = NULL;
    g_autoptr(GBytes) after = NULL;

    if (change->kind != CHANGE_CREATE &&
        (before = fs_read_at(plan->ledger->root, change->path, LIMIT_FILE_BYTES, error)) == NULL)
        return false;
    if (change->content != NULL && (after = content_read(change->content, error)) == NULL)
        return false;
    return add_side(desk, "a", change->path, before, error) &&
           add_side(desk, "b", change->path, after, error);
}

char *
plan_diff(const Plan *plan, GError **error)
{
    g_autoptr(Scratch) desk = trees_new(error);

    for (guint i = 0; i < plan->changes->len && desk != NULL; i++) {
        const Change *change = plan->changes->pdata[i];

        if (!g_str_equal(change->path, MANIFEST_PATH) && !g_str_equal(change->path, LOCK_PATH) &&
            !add_change(plan, desk, change, error))
            return NULL;
    }
    return desk == NULL ? NULL : compare_trees(desk, error);
}

/* A part as lines to compare: a value is spread out, as it is stored on one line. */
static GBytes *
spread(const Claim *claim, GBytes *text)
{
    if (text == NULL || claim->kind == OUTPUT_FILE)
        return text == NULL ? NULL : g_bytes_ref(text);

    Slice part = slice_of_bytes(text);
    g_autoptr(Node) value =
        claim->kind == OUTPUT_SECTION ? NULL : document_parse(FORMAT_JSON, part, "", NULL);
    GString *lines = g_string_new(NULL);
    if (value != NULL)
        document_write(FORMAT_JSON, value, lines);
    else
        g_string_append_c(string_append_slice(lines, part), '\n');
    return g_string_free_to_bytes(lines);
}

static GBytes *
read_sighted(Ledger *ledger, const Sighting *sighting)
{
    if (!sighting->found.exists)
        return NULL;
    if (sighting->claim->kind != OUTPUT_FILE)
        return part_text(sighting->claim, &sighting->found);
    return fs_read_at(ledger->root, sighting->place.path, LIMIT_FILE_BYTES, NULL);
}

/* A part's address is a stranger's text, so it may add no folder to the name. */
static char *
name_in_tree(const Claim *claim, GHashTable *taken)
{
    g_autofree char *described = claim_describe(claim);
    char *address = g_strdelimit(described + strlen(claim->path), "/", '|');
    g_autofree char *name = g_strdup_printf("%s%.120s", claim->path, address);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name)) + 1;

    g_hash_table_insert(taken, g_strdup(name), GUINT_TO_POINTER(count));
    return count == 1 || claim->kind != OUTPUT_ELEMENT ? g_steal_pointer(&name)
                                                       : g_strdup_printf("%s %u", name, count);
}

static bool
add_sighting(Ledger *ledger, Scratch *desk, const Sighting *sighting, GBytes *written,
             const char *name, GError **error)
{
    g_autoptr(GBytes) now = read_sighted(ledger, sighting);
    g_autoptr(GBytes) before = spread(sighting->claim, written);
    g_autoptr(GBytes) after = spread(sighting->claim, now);

    return add_side(desk, "a", name, before, error) && add_side(desk, "b", name, after, error);
}

char *
drift_diff(Ledger *ledger, const GPtrArray *drifts, const Wish *wish, Notes *notes, GError **error)
{
    g_autoptr(GPtrArray) claims = g_ptr_array_new();

    if (drifts->len == 0)
        return g_strdup("");
    for (guint i = 0; i < drifts->len; i++)
        g_ptr_array_add(claims, (Claim *)((const Drift *)drifts->pdata[i])->claim);

    g_autoptr(Sightings) seen = inspect_claims(ledger, claims);
    g_autoptr(Ancestors) ancestors = ancestors_new(ledger, wish);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Scratch) desk = trees_new(error);
    for (guint i = 0; i < seen->count && desk != NULL; i++) {
        const Sighting *sighting = &seen->list[i];
        const GError *problem = sighting->problem;
        g_autofree char *name = name_in_tree(sighting->claim, names);
        g_autoptr(GBytes) written =
            problem == NULL ? ancestors_find(ancestors, sighting->claim) : NULL;

        if (written == NULL)
            notes_add(notes, NOTE_WARNING, NULL, name, "cannot be compared: %s",
                      problem != NULL ? problem->message
                                      : "what outfit wrote is no longer at hand");
        else if (!add_sighting(ledger, desk, sighting, written, name, error))
            return NULL;
    }
    return desk == NULL ? NULL : compare_trees(desk, error);
}
