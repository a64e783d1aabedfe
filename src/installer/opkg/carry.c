#include "installer/opkg/carry.h"

#include "base/path.h"
#include "installer/opkg/edition.h"
#include "package/layout.h"
#include "plan/merge.h"

#include <string.h>

typedef struct {
    const Project *project;
    Wish *wish;
    GHashTable *listed;
    const Estate *estate;
    bool stays;
    GHashTable *by_item; /* An item's id to its Output*, as outfit renders them. */
    GHashTable *spent;   /* The places, by claim_describe, of relics that hold no edit. */
    GHashTable *carried; /* Those that hold an edit in outfit's form. */
} Carrier;

/* One relic that may have been edited. */
typedef struct {
    const Relic *relic;
    const Item *item;
    const Asset *asset;
    GBytes *text;          /* As for part_text. */
    GPtrArray *successors; /* Output*: what its tool will load in its place. */
    bool in_place;         /* That is one output, at the relic's own address. */
} Case;

static void
case_clear(Case *subject)
{
    g_bytes_unref(subject->text);
    g_clear_pointer(&subject->successors, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

static bool
says_the_same(const Output *output, GBytes *text)
{
    g_autoptr(Rendered) rendered = rendered_new(output, NULL);
    g_autoptr(Node) value = output->kind == OUTPUT_ENTRY ? draft_value(text) : NULL;

    if (output->kind == OUTPUT_ENTRY)
        return node_equal(value, output->value);
    Found found = found_in_file(text);
    return rendered != NULL && found_is(&found, &rendered->claim.digest);
}

static bool
is_at(const Output *output, const Claim *place)
{
    g_autofree char *key =
        output->kind == OUTPUT_ENTRY ? address_of_key((const char *const *)output->key) : NULL;

    return output->kind == place->kind && g_str_equal(output->path, place->path) &&
           g_strcmp0(output->kind == OUTPUT_SECTION ? output->section : key, place->address) == 0;
}

/* The user may have linked one tool's folder or root file to another's. */
static bool
leads_to(const Project *project, const Output *output, const Claim *place)
{
    g_autofree char *ours = workspace_path(project->workspace, output->path);
    g_autofree char *theirs = workspace_path(project->workspace, place->path);
    g_autofree char *real_ours = fs_real_path(ours);
    g_autofree char *real_theirs = fs_real_path(theirs);
    Claim linked = *place;

    if (real_ours != NULL && g_strcmp0(real_ours, real_theirs) == 0)
        linked.path = output->path;
    return is_at(output, &linked);
}

static bool
serves(const Output *output, const char *platform)
{
    return platform == NULL || comma_list_contains(output->platforms, platform);
}

static bool
can_succeed(const Output *output, const Claim *place)
{
    if (place->kind == OUTPUT_ENTRY)
        return output->kind == OUTPUT_ENTRY && !output->scaffold;
    return output->kind == OUTPUT_FILE || output->kind == OUTPUT_SECTION;
}

static void
find_successors(const Carrier *carrier, Case *subject)
{
    g_autofree char *id = item_id(subject->item);
    g_autofree char *folder = path_parent(subject->item->path);
    g_autofree char *source = subject->asset == NULL ? g_strdup(subject->item->path)
                                                     : path_join(folder, subject->asset->path);
    const GPtrArray *outputs = g_hash_table_lookup(carrier->by_item, id);
    const Claim *place = &subject->relic->claim;

    subject->successors = g_ptr_array_new();
    for (guint i = 0; i < length_of(outputs) && !subject->in_place; i++) {
        Output *output = outputs->pdata[i];

        subject->in_place = g_strcmp0(output->source, source) == 0
                                ? leads_to(carrier->project, output, place)
                                : is_at(output, place);
        if (subject->in_place)
            g_ptr_array_set_size(subject->successors, 0);
        if (subject->in_place ||
            (g_strcmp0(output->source, source) == 0 && serves(output, place->from.platforms) &&
             can_succeed(output, place)))
            g_ptr_array_add(subject->successors, output);
    }
}

/* Whether the source that is at hand is the one that the relic was made from. */
static bool
has_its_base(const Carrier *carrier, const Case *subject)
{
    const char *hash = subject->relic->source_hash;
    const Resolved *resolved = carrier->estate->resolved;

    /* For a plugin the hash is that of a converted file, which is not kept. */
    if (carrier->estate->is_same_revision || hash == NULL ||
        (!resolved->remote && resolved->package->layout != LAYOUT_OPENPACKAGE))
        return true;
    g_autoptr(GBytes) source = content_read(
        subject->asset != NULL ? subject->asset->content : subject->item->content, NULL);
    return index_hash_matches(hash, slice_of_bytes(source));
}

/* Lets the plan replace or remove the relic. */
static void
release(const Carrier *carrier, const Relic *relic)
{
    Claim claim = relic->claim;

    claim.digest = (Digest){0};
    wish_take(carrier->wish, &claim);
    g_hash_table_add(carrier->spent, claim_describe(&claim));
}

/* Has the plan see what stands at `output` as an edit of it. */
static void
take_as_edited(const Carrier *carrier, const Case *subject, const Output *output)
{
    g_autoptr(Rendered) base = rendered_new(output, NULL);

    if (base == NULL)
        return;
    if (!has_its_base(carrier, subject))
        base->claim.digest = UNKNOWN_DIGEST;
    wish_take(carrier->wish, &base->claim);
}

static void
leave_as_it_is(const Carrier *carrier, const Case *subject)
{
    g_autofree char *place = claim_describe(&subject->relic->claim);

    if (subject->in_place)
        take_as_edited(carrier, subject, subject->successors->pdata[0]);
    else if (carrier->stays && subject->successors->len > 0)
        notes_add(carrier->project->workspace->notes, NOTE_WARNING, NULL, place,
                  "your edit cannot be moved to %s, which the tool now loads; copy it by hand",
                  ((const Output *)subject->successors->pdata[0])->path);
}

/* Sets `*joined` to what is to stand at `output`, or to NULL where something is in the way. */
static bool
join_edit(const Carrier *carrier, const Case *subject, const Output *output, GBytes *edited,
          GBytes **joined, GError **error)
{
    g_autoptr(Rendered) base = rendered_new(output, error);
    g_autoptr(GBytes) there = NULL;
    bool conflict = true;

    if (base == NULL || !draft_read_place(carrier->project, &base->claim, &there, error))
        return false;
    g_autofree char *place = claim_describe(&base->claim);
    if (subject->in_place || there == NULL || g_bytes_equal(there, edited) ||
        (g_hash_table_contains(carrier->spent, place) &&
         !g_hash_table_contains(carrier->carried, place))) {
        *joined = g_bytes_ref(edited);
        return true;
    }
    /* Two tools had a copy each, and now share one. */
    Versions versions = {output->kind == OUTPUT_ENTRY ? ".json" : "", base->text, there, edited};
    g_autoptr(GBytes) merged = g_hash_table_contains(carrier->carried, place)
                                   ? merge_text(&versions, false, &conflict)
                                   : NULL;
    *joined = conflict ? NULL : g_steal_pointer(&merged);
    return true;
}

/* `texts` has the edited form of each successor. */
static bool
move_edit(const Carrier *carrier, const Case *subject, const GPtrArray *texts, GError **error)
{
    g_autoptr(GPtrArray) joined = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autofree char *from = claim_describe(&subject->relic->claim);

    for (guint i = 0; i < texts->len; i++) {
        GBytes *text = NULL;

        if (!join_edit(carrier, subject, subject->successors->pdata[i], texts->pdata[i], &text,
                       error))
            return false;
        if (text == NULL) {
            leave_as_it_is(carrier, subject);
            return true;
        }
        g_ptr_array_add(joined, text);
    }
    for (guint i = 0; i < joined->len; i++) {
        const Output *output = subject->successors->pdata[i];
        g_autoptr(Rendered) base = rendered_new(output, error);

        if (base == NULL || !draft_write_place(carrier->project, output, joined->pdata[i], error))
            return false;
        take_as_edited(carrier, subject, output);
        char *to = claim_describe(&base->claim);
        g_hash_table_add(carrier->carried, to);
        if (!subject->in_place)
            notes_add(carrier->project->workspace->notes, NOTE_INFO, NULL, from,
                      "your edit has moved to %s", to);
    }
    if (!subject->in_place)
        release(carrier, subject->relic);
    return true;
}

/* The edited form of `output`, or NULL if there is none that holds the whole edit. */
static GBytes *
find_counterpart(const Edition *edition, const Output *output)
{
    g_autoptr(Rendered) base = rendered_new(output, NULL);

    for (guint i = 0; base != NULL && i < edition->job.outputs->len; i++) {
        if (is_at(edition->job.outputs->pdata[i], &base->claim)) {
            g_autoptr(Rendered) edited = rendered_new(edition->job.outputs->pdata[i], NULL);

            return edited == NULL || edition_drops_a_change(edition, edited->text)
                       ? NULL
                       : g_bytes_ref(edited->text);
        }
    }
    return NULL;
}

static bool
is_plain_copy(const Case *subject)
{
    const Output *first = subject->successors->len == 0 ? NULL : subject->successors->pdata[0];
    bool is_converted = subject->item->prose != NULL || subject->relic->claim.kind == OUTPUT_ENTRY;

    return subject->asset != NULL || !is_converted ||
           (first != NULL && g_strcmp0(first->conversion, "flow") == 0);
}

static bool
make_edition(const Carrier *carrier, Case *subject, Edition *edition, GError **error)
{
    const Project *project = carrier->project;

    if (subject->relic->claim.kind != OUTPUT_ENTRY)
        return edition_of_prose(carrier->estate, project, subject->relic, subject->item,
                                subject->text, edition, error);
    g_autoptr(Node) server = draft_value(subject->text);
    return edition_of_server(carrier->estate, project, subject->relic, subject->item, server,
                             edition, error);
}

static bool
is_source_itself(const Case *subject)
{
    g_autoptr(GBytes) source = content_read(
        subject->asset != NULL ? subject->asset->content : subject->item->content, NULL);

    return source != NULL && g_bytes_equal(source, subject->text);
}

static bool
settle_case(const Carrier *carrier, Case *subject, GError **error)
{
    g_auto(Edition) edition = {0};
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    bool is_plain = is_plain_copy(subject);
    bool is_edited =
        !is_source_itself(subject) &&
        !(subject->in_place && says_the_same(subject->successors->pdata[0], subject->text));

    if (is_edited && !is_plain) {
        if (!make_edition(carrier, subject, &edition, error))
            return false;
        is_edited = edition.is_lossy || edition.job.outputs != NULL;
    }
    bool differs = edition.is_lossy || subject->successors->len == 0;
    for (guint i = 0; is_edited && !edition.is_lossy && i < subject->successors->len; i++) {
        const Output *output = subject->successors->pdata[i];
        GBytes *text = is_plain ? g_bytes_ref(subject->text) : find_counterpart(&edition, output);

        differs |= text == NULL || !says_the_same(output, text);
        if (text != NULL)
            g_ptr_array_add(texts, text);
    }
    if (!is_edited || !differs)
        release(carrier, subject->relic);
    else if (carrier->stays && texts->len > 0 && texts->len == subject->successors->len)
        return move_edit(carrier, subject, texts, error);
    else
        leave_as_it_is(carrier, subject);
    return true;
}

static bool
undouble_server(const Carrier *carrier, Case *subject, GError **error)
{
    g_autoptr(Node) found = draft_value(subject->text);
    g_autoptr(Node) server = server_undoubled(found, subject->item);
    GString *json = g_string_new(NULL);

    json_write_compact(server, json);
    g_bytes_unref(subject->text);
    subject->text = g_string_free_to_bytes(json);
    return !subject->in_place || node_equal(found, server) ||
           draft_write_place(carrier->project, subject->successors->pdata[0], subject->text, error);
}

/* Whether a relic is unedited though no item of the package says what it should hold. */
static bool
is_unedited_without_base(const Carrier *carrier, const Case *subject)
{
    if (subject->item != NULL)
        return subject->relic->seems_intact && !has_its_base(carrier, subject);
    g_autoptr(GBytes) source = estate_read_source(carrier->estate, subject->relic->source);
    return subject->relic->seems_intact ||
           (source != NULL && slice_equal(slice_trim(slice_of_bytes(source)),
                                          slice_trim(slice_of_bytes(subject->text))));
}

static bool
settle_relic(const Carrier *carrier, const Relic *relic, bool in_place, GError **error)
{
    g_auto(Case) subject = {.relic = relic};

    subject.item = estate_find_item(carrier->estate, relic, &subject.asset);
    if (subject.item != NULL)
        find_successors(carrier, &subject);
    if (subject.in_place != in_place)
        return true;
    if (!draft_read_place(carrier->project, &relic->claim, &subject.text, error))
        return false;
    if (subject.text == NULL)
        return true;
    if (is_unedited_without_base(carrier, &subject)) {
        release(carrier, relic);
        return true;
    }
    return subject.item == NULL ||
           ((relic->claim.kind != OUTPUT_ENTRY || undouble_server(carrier, &subject, error)) &&
            settle_case(carrier, &subject, error));
}

static bool
move_added_file(const Carrier *carrier, const Case *skill, const TreeEntry *file, const char *from,
                GError **error)
{
    g_autoptr(GBytes) text = NULL;
    bool everywhere = true;

    if (!draft_read(carrier->project, from, &text, error))
        return false;
    g_autoptr(Content) content = content_new(text);
    for (guint i = 0; i < skill->successors->len; i++) {
        g_autofree char *folder = path_parent(((const Output *)skill->successors->pdata[i])->path);
        g_autofree char *to = path_join(folder, file->path);
        g_autoptr(GBytes) there = NULL;

        if (!draft_read(carrier->project, to, &there, error))
            return false;
        if (there == NULL)
            pending_put(carrier->project->pending, to, NULL, content, file->executable);
        everywhere &= there == NULL || g_bytes_equal(there, text);
    }
    if (everywhere) {
        pending_put(carrier->project->pending, from, text, NULL, false);
        notes_add(carrier->project->workspace->notes, NOTE_INFO, NULL, from,
                  "has moved with its skill");
    }
    return true;
}

/* What the user has added to a skill goes where the skill goes. */
static bool
move_added_files(const Carrier *carrier, const Relic *relic, GError **error)
{
    g_auto(Case) skill = {.relic = relic};
    g_autofree char *folder = path_parent(relic->claim.path);
    g_autofree char *absolute = workspace_path(carrier->project->workspace, folder);

    skill.item = estate_find_item(carrier->estate, relic, &skill.asset);
    if (skill.item == NULL || skill.asset != NULL)
        return true;
    find_successors(carrier, &skill);
    if (skill.in_place || skill.successors->len == 0)
        return true;
    g_autoptr(Tree) tree = tree_open_folder(absolute, error);
    g_autoptr(GPtrArray) files = tree == NULL ? NULL : tree_walk(tree, "", NULL, error);
    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        g_autofree char *from = path_join(folder, file->path);
        g_autofree char *whole = path_join(absolute, file->path);

        if (!g_hash_table_contains(carrier->listed, from) &&
            fs_stamp(AT_FDCWD, whole).type == FS_FILE &&
            !move_added_file(carrier, &skill, file, from, error))
            return false;
    }
    return files != NULL;
}

static GHashTable *
group_by_item(const GPtrArray *outputs)
{
    GHashTable *by_item =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);

    for (guint i = 0; i < length_of(outputs); i++) {
        Output *output = outputs->pdata[i];

        if (output->item == NULL)
            continue;
        if (!g_hash_table_contains(by_item, output->item))
            g_hash_table_insert(by_item, (char *)output->item, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_item, output->item), output);
    }
    return by_item;
}

bool
carry_edits(const Succession *succession, const Estate *estate, bool stays, GError **error)
{
    g_autoptr(GHashTable) by_item = group_by_item(estate->job.outputs);
    g_autoptr(GHashTable) spent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) carried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Carrier carrier = {succession->project,
                       succession->wish,
                       succession->listed,
                       estate,
                       stays,
                       by_item,
                       spent,
                       carried};
    const GPtrArray *relics = estate->relics;

    /* Those that stay where they are come first, as the others may have to join them. */
    for (guint i = 0; i < 2 * relics->len; i++) {
        const Relic *relic = relics->pdata[i % relics->len];

        if (relic->intact)
            g_hash_table_add(spent, claim_describe(&relic->claim));
        else if (relic->exists && !settle_relic(&carrier, relic, i < relics->len, error))
            return false;
    }
    for (guint i = 0; stays && i < relics->len; i++) {
        const Relic *relic = relics->pdata[i];

        if (g_str_equal(path_name(relic->claim.path), SKILL_FILE) &&
            g_hash_table_contains(spent, relic->claim.path) &&
            !move_added_files(&carrier, relic, error))
            return false;
    }
    return true;
}
