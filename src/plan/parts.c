/* Sections, entries and elements: the parts of a file that outfit shares with the user. */
#include "plan/clash.h"
#include "plan/merge.h"
#include "plan/patch.h"
#include "plan/planner.h"

#include <string.h>

typedef struct {
    Plan *plan;
    Site *site;
    GBytes *text; /* NULL where there is no file yet. */
    SharedFile *file;
    Patch patch;
    GPtrArray *spent_scaffolds; /* Slot*. */
    const char *owner;          /* The first with an edit. */
    bool merged;
    bool stays_claimed;
} Editor;

static void
editor_clear(Editor *editor)
{
    g_bytes_unref(editor->text);
    shared_file_free(editor->file);
    patch_clear(&editor->patch);
    g_ptr_array_unref(editor->spent_scaffolds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Editor, editor_clear)

/* The value that a claim was made from, or NULL. */
static Node *
find_original(const Editor *editor, const Claim *claim)
{
    g_autoptr(GBytes) json = ancestors_find(editor->plan->ancestors, claim);

    return json == NULL ? NULL : document_parse(FORMAT_JSON, slice_of_bytes(json), "", NULL);
}

static Found
find_edited_element(const Editor *editor, const Slot *slot)
{
    const Want *want = slot->wants == NULL ? NULL : slot->wants->data;
    g_autoptr(Node) original =
        want != NULL ? node_copy(want->output->value) : find_original(editor, slot_claim(slot));

    return shared_file_find_edited(editor->file, slot_claim(slot), original);
}

static bool
find_parts(Editor *editor, GError **error)
{
    const GPtrArray *parts = editor->site->parts;

    for (guint i = 0; i < parts->len; i++)
        shared_file_expect(editor->file, slot_claim(parts->pdata[i]));
    for (guint i = 0; i < parts->len; i++) {
        Slot *slot = parts->pdata[i];
        bool written = slot->last != NULL || (slot->held != NULL && slot->wants != NULL);

        if (!shared_file_find(editor->file, slot_claim(slot), false, &slot->found, error) ||
            !slot_refuse_rivals(slot, error))
            return false;
        if (written && !slot->found.exists && slot_claim(slot)->kind == OUTPUT_ELEMENT &&
            editor->text != NULL)
            slot->found = find_edited_element(editor, slot);
    }
    return true;
}

static char *
succession_key(const Claim *claim)
{
    return g_strjoin("\n", claim->from.owner, claim->address, claim->from.item, NULL);
}

static int
compare_backwards(gconstpointer a, gconstpointer b)
{
    return (int)(*(Slot *const *)b)->found.index - (int)(*(Slot *const *)a)->found.index;
}

/* A new element takes the place of one that its item drops: some tools know hooks by index. */
static void
pair_elements(const GPtrArray *parts)
{
    g_autoptr(GHashTable) vacated =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) vacancies = g_ptr_array_new();

    for (guint i = 0; i < parts->len; i++) {
        Slot *slot = parts->pdata[i];
        const Claim *claim = slot_claim(slot);

        if (claim->kind == OUTPUT_ELEMENT && slot->wants == NULL && slot->held == NULL &&
            slot->found.exists && !claim->adopted)
            g_ptr_array_add(vacancies, slot);
    }
    g_ptr_array_sort(vacancies, compare_backwards);
    for (guint i = 0; i < vacancies->len; i++) {
        char *key = succession_key(slot_claim(vacancies->pdata[i]));
        GPtrArray *queue = g_hash_table_lookup(vacated, key);

        queue = queue == NULL ? g_ptr_array_new() : g_ptr_array_ref(queue);
        g_ptr_array_add(queue, vacancies->pdata[i]);
        g_hash_table_insert(vacated, key, queue);
    }
    for (guint i = 0; i < parts->len && vacancies->len > 0; i++) {
        Slot *slot = parts->pdata[i];

        if (slot->wants == NULL || slot->last != NULL || slot->held != NULL || slot->found.exists)
            continue;
        g_autofree char *key = succession_key(slot_claim(slot));
        GPtrArray *queue = g_hash_table_lookup(vacated, key);
        if (length_of(queue) > 0) {
            Slot *before = g_ptr_array_steal_index(queue, queue->len - 1);

            slot->last = g_steal_pointer(&before->last);
            slot->found = before->found;
        }
    }
}

/* A body is stored trimmed, but git takes a last line with no newline for a changed one. */
static GBytes *
with_final_newline(GBytes *body)
{
    Slice text = slice_of_bytes(body);
    GString *lines = g_string_new_len(text.data, (gssize)text.size);

    return g_string_free_to_bytes(g_string_append_c(lines, '\n'));
}

static void
merge_section(Editor *editor, Slot *slot, GBytes *body)
{
    const Claim *last = slot_base(slot);
    g_autoptr(GBytes) before = ancestors_find(editor->plan->ancestors, last);
    g_autoptr(GBytes) now = part_text(last, &slot->found);
    g_autoptr(GBytes) base = before == NULL ? NULL : with_final_newline(before);
    g_autoptr(GBytes) local = with_final_newline(now);
    g_autoptr(GBytes) incoming = with_final_newline(body);
    bool markers = editor->plan->wish->edits == EDITS_MARKERS;
    bool conflict;
    g_autoptr(GBytes) merged =
        merge_text(&(Versions){"", base, local, incoming}, markers, &conflict);

    const char *result = patch_set_section(&editor->patch, last->address, merged);
    Digest digest = digest_of_string(result);
    slot_merged(editor->plan, slot, &digest, conflict,
                conflict && markers && !g_bytes_equal(merged, local));
}

static void
set_value(Editor *editor, const Slot *slot, const Node *value, bool in_place)
{
    const Output *output = slot_winner(slot)->output;

    if (output->kind == OUTPUT_ENTRY) {
        patch_add_changes(&editor->patch, output->key, slot->found.node, value);
    } else if (in_place) {
        patch_add(&editor->patch, EDIT_REPLACE_ELEMENT, output->key, value, slot->found.index);
    } else {
        patch_add(&editor->patch, EDIT_APPEND, output->key, value, 0);
        for (const GSList *link = slot->wants; link != NULL; link = link->next) {
            Claim *claim = &((Want *)link->data)->claim;

            claim->rank = shared_file_count_unclaimed(editor->file, claim);
        }
    }
}

static void
merge_value(Editor *editor, Slot *slot, const Output *output)
{
    g_autoptr(Node) base = find_original(editor, slot_base(slot));
    const Node *local = slot->found.node;
    bool conflict =
        base == NULL || (output->kind == OUTPUT_ELEMENT && !node_is_edit_of(local, base));
    g_autoptr(Node) merged =
        conflict ? node_copy(local) : merge_nodes(base, local, output->value, &conflict);
    Digest digest = node_digest(merged);

    slot_merged(editor->plan, slot, &digest, conflict, false);
    if (!node_equal(merged, local))
        set_value(editor, slot, merged, true);
}

static bool
write_part(Editor *editor, Slot *slot, Verdict verdict, GError **error)
{
    const Want *want = slot_winner(slot);
    const Output *output = want->output;

    if (output->kind == OUTPUT_SECTION) {
        g_autoptr(GBytes) body = content_read(want->content, error);

        if (body != NULL && verdict == VERDICT_MERGE)
            merge_section(editor, slot, body);
        else if (body != NULL)
            patch_set_section(&editor->patch, want->address, body);
        return body != NULL;
    }
    if (verdict == VERDICT_MERGE)
        merge_value(editor, slot, output);
    else
        set_value(editor, slot, output->value,
                  slot->found.exists &&
                      (slot_is_unedited(slot) || node_is_edit_of(slot->found.node, output->value)));
    return true;
}

static bool
plan_part(Editor *editor, Slot *slot, GError **error)
{
    Verdict verdict;

    for (const GSList *link = slot->wants; link != NULL; link = link->next) {
        const Want *want = link->data;

        if (want->refused && !want->claim.scaffold) {
            g_autofree char *text = g_strdup_printf(SKIPPED_FOR_OWNER, want->holder);

            plan_note(editor->plan, NOTE_WARNING, &want->claim, text);
        }
    }
    if (!slot_decide(editor->plan, slot, &verdict, error))
        return false;
    editor->stays_claimed |=
        slot->held != NULL || (verdict != VERDICT_LEAVE && verdict != VERDICT_REMOVE);
    editor->merged |= verdict == VERDICT_MERGE;
    if (verdict != VERDICT_WRITE && verdict != VERDICT_MERGE && verdict != VERDICT_REMOVE)
        return true;
    if (editor->owner == NULL)
        editor->owner = slot_owner(slot);
    if (verdict != VERDICT_REMOVE)
        return write_part(editor, slot, verdict, error);
    if (slot_claim(slot)->scaffold)
        g_ptr_array_add(editor->spent_scaffolds, slot);
    else
        patch_remove(&editor->patch, slot_claim(slot), &slot->found);
    return true;
}

static bool
is_blank(GBytes *text)
{
    Slice rest = slice_trim(slice_of_bytes(text));

    if (rest.size >= 2 && rest.data[0] == '{' && rest.data[rest.size - 1] == '}')
        rest = slice_trim((Slice){rest.data + 1, rest.size - 2});
    return rest.size == 0;
}

static bool
keeps_elements(const Editor *editor, const Slot *slot)
{
    g_auto(GStrv) key = address_to_key(slot_claim(slot)->address);
    const GArray *edits = editor->patch.edits;
    guint removed = 0;

    for (guint i = 0; edits != NULL && i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);

        removed +=
            edit->kind == EDIT_REMOVE_ELEMENT && g_strv_equal(edit->key, (const char *const *)key);
    }
    return node_is(slot->found.node, NODE_LIST) && node_length(slot->found.node) > removed;
}

/* In a file that outfit began, the user's own entries may depend on its scaffold. */
static bool
remove_scaffolds(Editor *editor, const Footprint *footprint, GError **error)
{
    guint others = editor->patch.edits == NULL ? 0 : editor->patch.edits->len;

    for (guint i = 0; i < editor->spent_scaffolds->len; i++) {
        const Slot *slot = editor->spent_scaffolds->pdata[i];

        if (!keeps_elements(editor, slot))
            patch_remove(&editor->patch, slot_claim(slot), &slot->found);
    }
    if (editor->spent_scaffolds->len == 0 || !footprint->created)
        return true;

    g_autofree char *traces = g_strdup(footprint->traces);
    g_autoptr(GBytes) rest = patch_apply(&editor->patch, editor->text, &traces, error);
    if (rest != NULL && !is_blank(rest))
        g_array_set_size(editor->patch.edits, others);
    return rest != NULL;
}

static bool
finish(Editor *editor, GError **error)
{
    Site *site = editor->site;
    Footprint *footprint = plan_footprint(editor->plan, site->name);

    if (editor->text == NULL)
        *footprint = (Footprint){.path = footprint->path, .created = true};
    if (!remove_scaffolds(editor, footprint, error))
        return false;

    g_autofree char *traces = g_strdup(footprint->traces);
    g_autoptr(GBytes) text = patch_apply(&editor->patch, editor->text, &traces, error);
    if (text == NULL)
        return false;
    footprint->traces =
        traces == NULL ? NULL : g_string_chunk_insert(editor->plan->strings, traces);
    if (footprint->created && !editor->stays_claimed && is_blank(text))
        site_change(site, CHANGE_REMOVE, editor->owner, NULL);
    else if (editor->text == NULL || !g_bytes_equal(text, editor->text))
        site_change(site, editor->merged ? CHANGE_MERGE : CHANGE_UPDATE, editor->owner,
                    content_new(text));
    return true;
}

static bool
has_work(const GPtrArray *parts)
{
    for (guint i = 0; i < length_of(parts); i++) {
        const Slot *slot = parts->pdata[i];

        if (slot->wants != NULL || slot->last != NULL)
            return true;
    }
    return false;
}

bool
plan_parts(Plan *plan, Site *site, GError **error)
{
    if (!has_work(site->parts))
        return true;

    g_auto(Editor) editor = {
        .plan = plan,
        .site = site,
        .patch.name = site->name,
        .spent_scaffolds = g_ptr_array_new(),
    };
    if (!site_read(plan->survey, site, &editor.text, error))
        return false;
    GBytes *healed = plan_heal_shared(plan, site, editor.text);
    if (healed != NULL) {
        g_bytes_unref(editor.text);
        editor.text = healed;
        site_change(site, CHANGE_MERGE, slot_claim(site->parts->pdata[0])->from.owner,
                    content_new(healed));
    }
    editor.file = shared_file_new(site->name, editor.text);
    if (!find_parts(&editor, error))
        return false;
    site->flags |= PUT_DURABLE | (site->place.stamp.mode & S_IXUSR ? PUT_EXECUTABLE : 0);
    pair_elements(site->parts);
    for (guint i = 0; i < site->parts->len; i++) {
        if (!plan_part(&editor, site->parts->pdata[i], error))
            return false;
    }
    return editor.owner == NULL || finish(&editor, error);
}
