/* Decides what becomes of each original, now that it is known what is rendered. Where an output
 * takes its place it keeps its bytes, as an edit of that output if they differ. Where none does it
 * goes, but only once each of its tools gets the item from elsewhere. */
#include "migrate/import-private.h"

#include "base/path.h"
#include "dialect/setting.h"

typedef struct {
    Import *import;
    Wish *wish;
    GHashTable *outputs;    /* By part_identity. */
    GHashTable *deliveries; /* By delivery_key: an Output that gives that tool that item. */
    GHashTable *hook_ids;   /* By hook_identity, for the own content. */
    GHashTable *losses;     /* By delivery_key: the own items that a tool does not get whole. */
} Handover;

static char *
delivery_key(const char *id, const char *tool, bool is_own)
{
    return g_strconcat(is_own ? "." : "", "\n", id, "\n", tool, NULL);
}

static char *
hook_identity(const Item *item)
{
    const Hook *hook = &item->setting->hook;
    g_autofree char *purpose = hook_purpose(hook);

    return g_strjoin("\n", hook->form, purpose, hook->matcher, NULL);
}

static void
index_deliveries(const Handover *handover, Output *output)
{
    g_auto(GStrv) tools = g_strsplit(output->platforms == NULL ? "" : output->platforms, ",", -1);
    g_autofree char *kind = g_strndup(output->item, strcspn(output->item, "/"));
    bool is_own = g_str_equal(output->owner, OWN_CONTENT);

    for (char **tool = tools; *tool != NULL; tool++) {
        g_autofree char *key = delivery_key(output->item, *tool, is_own);

        if (!g_hash_table_contains(handover->deliveries, key))
            g_hash_table_insert(handover->deliveries, g_steal_pointer(&key), output);
        g_hash_table_insert(handover->deliveries, delivery_key(kind, *tool, is_own), output);
    }
}

static bool
index_output(const Handover *handover, Output *output, GError **error)
{
    g_autofree char *address = output->key == NULL
                                   ? g_strdup(output->section)
                                   : address_of_key((const char *const *)output->key);
    Place place;

    if (!places_find(handover->import->places, output->path, &place, error))
        return false;
    Claim part = {output->kind, place.path, .address = address};
    if (output->kind == OUTPUT_ELEMENT)
        part.digest = node_digest(output->value);

    /* Of two outputs that links bring together, the plan writes the one that names the real path.
     */
    char *identity = part_identity(&part);
    if (g_hash_table_contains(handover->outputs, identity) &&
        !g_str_equal(place.path, output->path))
        g_free(identity);
    else
        g_hash_table_insert(handover->outputs, identity, output);
    if (output->item != NULL)
        index_deliveries(handover, output);
    return true;
}

static void
index_hooks(const Handover *handover, const Member *own)
{
    const GPtrArray *items = own == NULL || !own->stale ? NULL : own->job.package->items;

    for (guint i = 0; i < length_of(items); i++) {
        const Item *item = items->pdata[i];

        if (item->kind == KIND_HOOK)
            g_hash_table_insert(handover->hook_ids, hook_identity(item), item_id(item));
    }
}

static void
index_losses(const Handover *handover)
{
    const GPtrArray *notes = notes_list(handover->import->workspace->notes);

    for (guint i = 0; i < notes->len; i++) {
        const Note *note = notes->pdata[i];

        if (note->level == NOTE_LOSS && note->subject != NULL && note->platform != NULL &&
            g_strcmp0(note->package, OWN_CONTENT) == 0)
            g_hash_table_add(handover->losses, delivery_key(note->subject, note->platform, true));
    }
}

/* An output that stands in for `original`, if each of its tools has one. */
static const Output *
find_successor(const Handover *handover, const Original *original)
{
    bool is_own_hook =
        original->item != NULL && original->item->kind == KIND_HOOK && !original->fetched;
    g_autofree char *hook = is_own_hook ? hook_identity(original->item) : NULL;
    const char *id = hook != NULL ? g_hash_table_lookup(handover->hook_ids, hook) : original->id;
    const Output *successor = NULL;

    for (guint i = 0; id != NULL && i < original->tools->len; i++) {
        g_autofree char *key = delivery_key(id, original->tools->pdata[i], !original->fetched);

        successor = g_hash_table_lookup(handover->deliveries, key);
        if (successor == NULL)
            break;
    }
    return successor;
}

static bool
take_in_place(const Handover *handover, Claim part, const Output *output, bool keeps_bytes,
              GError **error)
{
    Digest rendered;

    if (output->kind != OUTPUT_FILE)
        rendered = node_digest(output->value);
    else if (!content_text_digest(output->content, &rendered, error))
        return false;
    part.from.owner = output->owner;
    if (keeps_bytes && !digest_equal(&rendered, &part.digest)) {
        part.kept = true;
        part.kept_digest = part.digest;
        part.digest = rendered;
    }
    wish_take(handover->wish, &part);
    return true;
}

static void
note_fate(const Handover *handover, const Original *original, const Output *successor)
{
    const Claim *first = &g_array_index(original->parts, Claim, 0);
    g_autofree char *part = claim_describe(first);
    const char *from = first->address != NULL ? part : original->path;

    if (successor == NULL) {
        import_note(handover->import, NOTE_INFO, from, "stays as it is, and stays yours");
    } else if (!original->generated && !g_str_equal(original->path, successor->path)) {
        g_autofree char *move = g_strdup_printf("%s to %s", from, successor->path);

        import_note(handover->import, NOTE_INFO, move, "moved, so that each tool loads it once");
    }
}

/* Not to a form that loses something, nor as a command to the skill that is made from it. */
static bool
may_give_way(const Handover *handover, const Original *original, const Output *successor)
{
    bool is_lesser = original->item != NULL && original->item->kind != KIND_SKILL &&
                     g_strcmp0(successor->conversion, "skill") == 0;

    for (guint i = 0; i < original->tools->len; i++) {
        g_autofree char *key = delivery_key(original->id, original->tools->pdata[i], true);

        is_lesser |= original->item != NULL && original->item->prose != NULL &&
                     g_hash_table_contains(handover->losses, key);
    }
    return !original->fixed && (original->generated || !is_lesser);
}

static bool
hand_over(const Handover *handover, const Original *original, GError **error)
{
    const Output *successor = find_successor(handover, original);
    bool in_place = false;

    if (successor != NULL && !may_give_way(handover, original, successor))
        successor = NULL;
    for (guint i = 0; i < original->parts->len; i++) {
        Claim part = g_array_index(original->parts, Claim, i);
        g_autofree char *identity = part_identity(&part);
        const Output *output = g_hash_table_lookup(handover->outputs, identity);

        if (output != NULL) {
            in_place = true;
            if (!take_in_place(handover, part, output, !original->generated, error))
                return false;
        } else if (successor != NULL) {
            part.from = (Provenance){.owner = successor->owner, .item = successor->item};
            wish_take(handover->wish, &part);
        }
    }
    if (!in_place && original->parts->len > 0)
        note_fate(handover, original, successor);
    return true;
}

static void
hand_over_root_files(const Import *import, Wish *wish)
{
    g_autoptr(GPtrArray) gone = strings_copy(import->emptied);

    for (guint i = 0; i < wish->outputs->len && gone->len > 0; i++)
        strings_remove(gone, ((const Output *)wish->outputs->pdata[i])->path);
    for (guint i = 0; i < gone->len; i++)
        import_note(import, NOTE_INFO, gone->pdata[i],
                    "removed, as its tool now has that text from another root file");
    for (guint i = 0; i < import->sections->len; i++)
        wish_take(wish, &(Claim){OUTPUT_SECTION, import->sections->pdata[i], OWN_FOLDER,
                                 .from.owner = OWN_CONTENT});
}

void
handover_reserve(Import *import, Wish *wish)
{
    for (guint i = 0; i < import->originals->len; i++) {
        const Original *original = import->originals->pdata[i];

        if (original->handed_over && !original->fetched)
            strings_add_once(import->renewed, OWN_CONTENT);
        for (guint k = 0; original->handed_over && k < original->parts->len; k++) {
            Claim part = g_array_index(original->parts, Claim, k);

            part.from.owner = OWN_CONTENT;
            if (part.kind == OUTPUT_FILE)
                wish_take(wish, &part);
        }
    }
}

bool
import_hand_over(Import *import, const Roster *roster, Wish *wish, GError **error)
{
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) deliveries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) hook_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) losses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Handover handover = {import, wish, outputs, deliveries, hook_ids, losses};

    for (guint i = 0; i < wish->outputs->len; i++) {
        if (!index_output(&handover, wish->outputs->pdata[i], error))
            return false;
    }
    index_losses(&handover);
    index_hooks(&handover, roster_find(roster, OWN_CONTENT));
    g_ptr_array_set_size(wish->taken, 0);
    hand_over_root_files(import, wish);
    for (guint i = 0; i < import->originals->len; i++) {
        const Original *original = import->originals->pdata[i];

        if (original->handed_over && !hand_over(&handover, original, error))
            return false;
    }
    return true;
}
