/* Sections, entries and elements: the parts of a file that outfit shares with the user. */
#include "doc/section.h"
#include "plan/clash.h"
#include "plan/merge.h"
#include "plan/planner.h"

#include <string.h>

typedef struct {
    Plan *plan;
    Site *site;
    GBytes *text; /* NULL where there is no file yet. */
    SharedFile *file;
    GArray *sections; /* SectionEdit. */
    GPtrArray *bodies;
    EditList edits;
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
    g_array_unref(editor->sections);
    g_ptr_array_unref(editor->bodies);
    edit_list_clear(&editor->edits);
    g_ptr_array_unref(editor->spent_scaffolds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Editor, editor_clear)

/* Any claim that says where the slot is, and the one it was written as if there is one. */
static const Claim *
slot_claim(const Slot *slot)
{
    if (slot->last != NULL || slot->held != NULL)
        return slot->last != NULL ? slot->last->data : slot->held->data;
    return slot->wants != NULL ? &((const Want *)slot->wants->data)->claim : slot->applied;
}

static bool
find_parts(Editor *editor, GError **error)
{
    const GPtrArray *parts = editor->site->parts;

    for (guint i = 0; i < parts->len; i++)
        shared_file_expect(editor->file, slot_claim(parts->pdata[i]));
    for (guint i = 0; i < parts->len; i++) {
        Slot *slot = parts->pdata[i];
        bool written = slot->last != NULL || slot->held != NULL;

        if (!shared_file_find(editor->file, slot_claim(slot), written, &slot->found, error) ||
            !slot_refuse_rivals(slot, error))
            return false;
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

static void
set_section(Editor *editor, const char *name, GBytes *body)
{
    SectionEdit edit = {name, NULL};

    if (body != NULL) {
        edit.body = section_normalize(markers_of_path(editor->site->name), slice_of_bytes(body));
        g_ptr_array_add(editor->bodies, (char *)edit.body);
    }
    g_array_append_val(editor->sections, edit);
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

    set_section(editor, last->address, merged);
    const char *result = editor->bodies->pdata[editor->bodies->len - 1];
    Digest digest = digest_of(result, strlen(result));
    slot_merged(editor->plan, slot, &digest, conflict,
                conflict && markers && !g_bytes_equal(merged, local));
}

static void
set_value(Editor *editor, const Slot *slot, const Node *value, bool in_place)
{
    const Output *output = slot_winner(slot)->output;

    if (output->kind == OUTPUT_ENTRY) {
        edit_list_add_changes(&editor->edits, output->key, slot->found.node, value);
    } else if (in_place) {
        edit_list_add(&editor->edits, EDIT_REPLACE_ELEMENT, output->key, value, slot->found.index);
    } else {
        edit_list_add(&editor->edits, EDIT_APPEND, output->key, value, 0);
        for (const GSList *link = slot->wants; link != NULL; link = link->next) {
            Claim *claim = &((Want *)link->data)->claim;

            claim->rank = shared_file_count_unclaimed(editor->file, claim);
        }
    }
}

static void
merge_value(Editor *editor, Slot *slot, const Output *output)
{
    g_autoptr(GBytes) before = ancestors_find(editor->plan->ancestors, slot_base(slot));
    g_autoptr(Node) base =
        before == NULL ? NULL : document_parse(FORMAT_JSON, slice_of_bytes(before), "", NULL);
    const Node *local = slot->found.node;
    bool conflict =
        base == NULL || (output->kind == OUTPUT_ELEMENT && !nodes_resemble(base, local));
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
            set_section(editor, want->address, body);
        return body != NULL;
    }
    if (verdict == VERDICT_MERGE)
        merge_value(editor, slot, output);
    else
        set_value(editor, slot, output->value,
                  slot->found.exists &&
                      (slot_is_unedited(slot) || nodes_resemble(slot->found.node, output->value)));
    return true;
}

static void
remove_part(Editor *editor, const Slot *slot)
{
    const Claim *claim = slot_claim(slot);

    if (claim->kind == OUTPUT_SECTION) {
        set_section(editor, claim->address, NULL);
        return;
    }
    g_auto(GStrv) key = address_to_key(claim->address);
    edit_list_add(&editor->edits, claim->kind == OUTPUT_ENTRY ? EDIT_REMOVE : EDIT_REMOVE_ELEMENT,
                  key, NULL, slot->found.index);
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
        remove_part(editor, slot);
    return true;
}

static GBytes *
apply_edits(const Editor *editor, char **traces, GError **error)
{
    const char *name = editor->site->name;
    const GArray *edits = editor->edits.edits;
    g_autoptr(GBytes) text = editor->text != NULL ? g_bytes_ref(editor->text) : g_bytes_new("", 0);

    if (editor->sections->len > 0) {
        GBytes *next = sections_apply(markers_of_path(name), slice_of_bytes(text), name,
                                      (const SectionEdit *)editor->sections->data,
                                      editor->sections->len, traces, error);
        g_bytes_unref(text);
        text = next;
    }
    if (text == NULL || edits == NULL)
        return g_steal_pointer(&text);
    return edit_apply(config_format(name), slice_of_bytes(text), name, (const Edit *)edits->data,
                      edits->len, traces, error);
}

static bool
is_blank(GBytes *text)
{
    Slice rest = slice_trim(slice_of_bytes(text));

    if (rest.size >= 2 && rest.data[0] == '{' && rest.data[rest.size - 1] == '}')
        rest = slice_trim((Slice){rest.data + 1, rest.size - 2});
    return rest.size == 0;
}

/* In a file that outfit began, the user's own entries may depend on its scaffold. */
static bool
remove_scaffolds(Editor *editor, const Footprint *footprint, GError **error)
{
    guint others = editor->edits.edits == NULL ? 0 : editor->edits.edits->len;

    for (guint i = 0; i < editor->spent_scaffolds->len; i++)
        remove_part(editor, editor->spent_scaffolds->pdata[i]);
    if (editor->spent_scaffolds->len == 0 || !footprint->created)
        return true;

    g_autofree char *traces = g_strdup(footprint->traces);
    g_autoptr(GBytes) rest = apply_edits(editor, &traces, error);
    if (rest != NULL && !is_blank(rest))
        g_array_set_size(editor->edits.edits, others);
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
    g_autoptr(GBytes) text = apply_edits(editor, &traces, error);
    if (text == NULL)
        return false;
    footprint->traces =
        traces == NULL ? NULL : g_string_chunk_insert(editor->plan->strings, traces);
    if (footprint->created && !editor->stays_claimed && is_blank(text))
        site_change(site, CHANGE_REMOVE, editor->owner, NULL);
    else if (editor->text == NULL || !g_bytes_equal(text, editor->text))
        site_change(site, editor->merged ? CHANGE_MERGE : CHANGE_UPDATE, editor->owner,
                    content_new(text));
    site->flags |= PUT_DURABLE | (site->place.stamp.mode & S_IXUSR ? PUT_EXECUTABLE : 0);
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
        .sections = g_array_new(FALSE, FALSE, sizeof(SectionEdit)),
        .bodies = strings_new(),
        .spent_scaffolds = g_ptr_array_new(),
    };
    if (!site_read(plan->survey, site, &editor.text, error))
        return false;
    editor.file = shared_file_new(site->name, editor.text);
    if (!find_parts(&editor, error))
        return false;
    pair_elements(site->parts);
    for (guint i = 0; i < site->parts->len; i++) {
        if (!plan_part(&editor, site->parts->pdata[i], error))
            return false;
    }
    return editor.owner == NULL || finish(&editor, error);
}
