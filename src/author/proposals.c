#include "author/proposals.h"

#include "author/header.h"
#include "author/setting-file.h"
#include "doc/document.h"

struct Proposals {
    Changeset *changes;
    Winner winner;
    GPtrArray *groups; /* Each holds the Proposal* for one source. */
    GHashTable *by_source;
    GStringChunk *strings;
};

static void
proposal_free(Proposal *proposal)
{
    g_bytes_unref(proposal->base);
    g_bytes_unref(proposal->text);
    g_free((Claim *)proposal->copy);
    g_free(proposal);
}

Proposals *
proposals_new(Changeset *changes, Winner winner)
{
    Proposals *proposals = g_new(Proposals, 1);

    *proposals = (Proposals){
        .changes = changes,
        .winner = winner,
        .groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .by_source = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .strings = g_string_chunk_new(1024),
    };
    return proposals;
}

void
proposals_free(Proposals *proposals)
{
    g_hash_table_unref(proposals->by_source);
    g_ptr_array_unref(proposals->groups);
    g_string_chunk_free(proposals->strings);
    g_free(proposals);
}

void
proposals_add(Proposals *proposals, const Proposal *proposal)
{
    char *key = g_strjoin("\n", proposal->package->folder, proposal->path,
                          proposal->setting == NULL ? NULL : proposal->setting->name, NULL);
    GPtrArray *group = g_hash_table_lookup(proposals->by_source, key);
    Proposal *kept = g_memdup2(proposal, sizeof *proposal);
    Claim *copy = g_memdup2(proposal->copy, sizeof *copy);

    if (group == NULL) {
        group = g_ptr_array_new_with_free_func((GDestroyNotify)proposal_free);
        g_ptr_array_add(proposals->groups, group);
    }
    g_hash_table_insert(proposals->by_source, key, group);
    copy->path = g_string_chunk_insert(proposals->strings, copy->path);
    kept->copy = copy;
    kept->path = g_string_chunk_insert(proposals->strings, kept->path);
    kept->rename =
        kept->rename == NULL ? NULL : g_string_chunk_insert(proposals->strings, kept->rename);
    kept->base = kept->base == NULL ? NULL : g_bytes_ref(kept->base);
    kept->text = kept->text == NULL ? NULL : g_bytes_ref(kept->text);
    g_ptr_array_add(group, kept);
}

/* The one that wins comes first. */
static int
compare_proposals(const void *left, const void *right)
{
    const Proposal *a = *(const Proposal *const *)left;
    const Proposal *b = *(const Proposal *const *)right;

    if (a->focused != b->focused)
        return a->focused ? -1 : 1;
    return (a->saved_ns < b->saved_ns) - (a->saved_ns > b->saved_ns);
}

/* `text` wins a conflict. A deletion conflicts with any edit. */
static GBytes *
combine(GBytes *text, const Proposal *other, bool *conflict)
{
    if (text == NULL || other->text == NULL) {
        *conflict = text != other->text;
        return text == NULL ? NULL : g_bytes_ref(text);
    }
    return header_merge(other->setting != NULL ? "setting.json" : other->path, other->base, text,
                        other->text, conflict);
}

static bool
write_source(Changeset *changes, const Proposal *first, const char *rename, GBytes *text,
             GError **error)
{
    const Editable *package = first->package;
    g_autoptr(Content) content = text == NULL ? NULL : content_new(text);

    if (first->setting != NULL) {
        g_autoptr(Node) value =
            document_parse(FORMAT_JSON, slice_of_bytes(text), first->path, error);

        return value != NULL && setting_replace(changes, package, first->setting, value, error);
    }
    if (rename != NULL)
        return changeset_put(changes, package, first->path, NULL, false, error) &&
               changeset_create(changes, package, &(Asset){(char *)rename, content, false}, false,
                                error);
    if (text == NULL || first->base == NULL)
        return changeset_put(changes, package, first->path, content, first->executable, error);
    return changeset_rewrite(changes, package, first->path, text, error);
}

static void
replace_copies(Changeset *changes, const GPtrArray *taken, const char *action, const char *path)
{
    for (guint i = 0; i < taken->len; i++) {
        const Proposal *proposal = taken->pdata[i];
        g_autofree char *copy = claim_describe(proposal->copy);
        g_autofree char *source = changeset_show(changes, proposal->package, path);

        changeset_renew(changes, proposal->copy->from.owner);
        if (proposal->text != NULL)
            wish_take(changes->takings, proposal->copy);
        if (action != NULL)
            changeset_tell(changes, action, copy, "from", source);
        else
            changeset_tell(changes, proposal->text == NULL ? "pushed the deletion of" : "pushed",
                           copy, "to", source);
    }
}

static void
name_conflict(const Changeset *changes, const Proposal *first, const Proposal *rival,
              GPtrArray *conflicts)
{
    g_autofree char *source = changeset_show(changes, first->package, first->path);
    g_autofree char *one = claim_describe(first->copy);
    g_autofree char *other = claim_describe(rival->copy);

    g_ptr_array_add(conflicts,
                    g_strdup_printf("%s and %s change %s in different ways", one, other, source));
}

static bool
settle_group(const Proposals *proposals, GPtrArray *group, GPtrArray *conflicts, GError **error)
{
    bool one_wins = proposals->winner == WINNER_WORKSPACE || proposals->winner == WINNER_NEWEST;
    const Proposal *first = group->pdata[0];
    const Proposal *rival = NULL;
    const char *rename = first->rename;
    g_autoptr(GBytes) text = first->text == NULL ? NULL : g_bytes_ref(first->text);
    g_autoptr(GPtrArray) pushed = g_ptr_array_new();
    g_autoptr(GPtrArray) beaten = g_ptr_array_new();

    g_ptr_array_add(pushed, (gpointer)first);
    for (guint i = 1; i < group->len; i++) {
        Proposal *other = group->pdata[i];
        bool conflict = false;
        g_autoptr(GBytes) merged = combine(text, other, &conflict);

        rival = conflict ? other : rival;
        if (conflict || other->focused)
            g_ptr_array_add(conflict ? beaten : pushed, other);
        if (!other->focused)
            continue;
        rename = rename != NULL ? rename : other->rename;
        g_bytes_unref(text);
        text = g_steal_pointer(&merged);
    }
    if (rival != NULL && proposals->winner == WINNER_SOURCE) {
        replace_copies(proposals->changes, group, "restored", first->path);
        return true;
    }
    if (rival != NULL && !one_wins) {
        name_conflict(proposals->changes, first, rival, conflicts);
        return true;
    }
    replace_copies(proposals->changes, pushed, NULL, rename != NULL ? rename : first->path);
    replace_copies(proposals->changes, beaten, "overruled", first->path);
    return write_source(proposals->changes, first, rename, text, error);
}

bool
proposals_settle(Proposals *proposals, GPtrArray *conflicts, GError **error)
{
    for (guint i = 0; i < proposals->groups->len; i++) {
        GPtrArray *group = proposals->groups->pdata[i];

        g_ptr_array_sort(group, compare_proposals);
        if (((const Proposal *)group->pdata[0])->focused &&
            !settle_group(proposals, group, conflicts, error))
            return false;
    }
    return true;
}
