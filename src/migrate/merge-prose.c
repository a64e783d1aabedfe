/* From the copies of each rule, command, agent and skill to one file, and variants where needed. */
#include "migrate/import-private.h"

#include "base/path.h"
#include "dialect/prose.h"
#include "package/layout.h"

/* The copies of one item. */
typedef struct {
    Import *import;
    const Original *plain; /* What every tool gets that has no variant. May be NULL. */
    GHashTable *variants;  /* A tool's id to its Original. */
    GHashTable *homes;     /* Each of those to its file in the own content. */
} Group;

static char *
own_path(const Item *item, const char *tool, const char *suffix)
{
    if (item->kind == KIND_FILE)
        return path_join(OWN_FOLDER, item->name);
    return g_strdup_printf(OWN_FOLDER "/%s/%s%s%s%s", kind_key(item->kind), item->name,
                           tool == NULL ? "" : ".", tool == NULL ? "" : tool, suffix);
}

static void
put_skill(Pending *pending, const Item *item, const char *folder)
{
    g_autofree char *file = path_join(folder, SKILL_FILE);

    pending_put(pending, file, NULL, item->content, item->executable);
    for (guint i = 0; i < item->assets->len; i++) {
        const Asset *asset = item->assets->pdata[i];
        g_autofree char *path = path_join(folder, asset->path);

        pending_put(pending, path, NULL, asset->content, asset->executable);
    }
}

/* Makes `copy` own content, for `tool` alone unless that is NULL. False if its name is taken. */
static bool
put(Group *group, const Original *copy, const char *tool)
{
    const Item *item = copy->item;
    Project *project = group->import->project;
    const char *suffix = "";
    g_autoptr(Content) content =
        item->kind < KIND_SKILL ? prose_to_keep(copy, &suffix) : content_ref(item->content);
    g_autofree char *path = own_path(item, tool, suffix);

    if (import_type(group->import, path) != FS_ABSENT ||
        (item->kind == KIND_FILE && (tool != NULL || package_is_bookkeeping(item->name))))
        return false;
    if (item->kind == KIND_SKILL)
        put_skill(project->pending, item, path);
    else
        pending_put(project->pending, path, NULL, content, item->executable);

    import_note_copy(group->import,
                     (ImportedCopy){copy->id, copy->path, path,
                                    .differs = tool != NULL && group->plain != NULL});
    g_hash_table_insert(group->homes, (gpointer)copy, g_steal_pointer(&path));
    if (tool == NULL)
        group->plain = copy;
    else
        g_hash_table_insert(group->variants, (gpointer)tool, (gpointer)copy);
    return true;
}

/* Whether the tool loads the common form under the item's name, and would lose it to a variant. */
static bool
has_plain_copy(const Group *group, const char *tool)
{
    const Project *project = group->import->project;
    const GPtrArray *claims = ledger_claims(project->ledger, OWN_CONTENT);
    const LockEntry *entry = lock_find(project->lock, OWN_CONTENT);

    if (group->plain == NULL ||
        (entry != NULL && g_hash_table_contains(entry->renames, group->plain->id)))
        return false;
    for (guint i = 0; i < length_of(claims); i++) {
        const Provenance *from = &((const Claim *)claims->pdata[i])->from;

        if (g_strcmp0(from->item, group->plain->id) == 0 &&
            comma_list_contains(from->platforms, tool))
            return true;
    }
    return strings_contain(group->plain->tools, tool);
}

static bool
put_variants(Group *group, const Original *copy)
{
    bool all = copy->tools->len > 0;

    if (all && has_plain_copy(group, copy->tools->pdata[0]))
        return false;
    for (guint i = 0; i < copy->tools->len; i++) {
        const char *tool = copy->tools->pdata[i];

        all &= !g_hash_table_contains(group->variants, tool) && put(group, copy, tool);
    }
    return all;
}

/* What the own content gives the first of the copy's tools. May be NULL. */
static const Original *
find_counterpart(const Group *group, const Original *copy)
{
    const Original *variant =
        copy->tools->len == 0 ? NULL : g_hash_table_lookup(group->variants, copy->tools->pdata[0]);

    return variant != NULL ? variant : group->plain;
}

static void
take_master(Group *group, const Original *master)
{
    if (master->tools->len > 0)
        put_variants(group, master);
    else if (group->plain == NULL)
        put(group, master, NULL);
}

static void
take_copy(Group *group, Original *copy)
{
    const Original *base = find_counterpart(group, copy);

    copy->generated = base != NULL && base->role == ROLE_MASTER && prose_has_same_text(base, copy);
    if (copy->generated || (base != NULL && prose_says_the_same(base, copy))) {
        copy->handed_over = true;
        text_set(&copy->id, base->id); /* It may differ in letter case. */
        import_note_copy(group->import,
                         (ImportedCopy){copy->id, copy->path,
                                        g_hash_table_lookup(group->homes, base), .merged = true});
        return;
    }
    copy->handed_over = base == NULL ? put(group, copy, NULL) : put_variants(group, copy);
    if (!copy->handed_over)
        import_note_copy(group->import, (ImportedCopy){copy->id, copy->path, .differs = true});
}

/* The tool's copy that says all that the most others do; then the one that most tools read. */
static guint
find_fullest(const GPtrArray *copies)
{
    guint best = 0;
    guint best_score = 0;

    for (guint i = 0; i < copies->len && copies->len > 1; i++) {
        const Original *candidate = copies->pdata[i];
        guint score = 0;

        for (guint k = 0; k < copies->len; k++) {
            const Original *other = copies->pdata[k];

            if (k == i || prose_says_the_same(candidate, other))
                score += other->tools->len;
        }
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

/* An item that was installed under another name, as the user's had its own, gets that back. */
static void
forget_rename(const Import *import, const char *id)
{
    const LockEntry *entry = lock_find(import->project->lock, OWN_CONTENT);

    if (entry != NULL)
        g_hash_table_remove(entry->renames, id);
}

static void
merge_group(Import *import, const GPtrArray *originals)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    g_autoptr(GHashTable) variants = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) homes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Group group = {import, NULL, variants, homes};

    /* Own content was found first. */
    for (guint i = 0; i < originals->len; i++) {
        Original *original = originals->pdata[i];

        if (original->role == ROLE_TOOL) {
            g_ptr_array_add(copies, original);
        } else if (original->role == ROLE_MASTER) {
            take_master(&group, original);
        } else {
            g_hash_table_insert(homes, original, g_strdup(original->path));
            if (original->item->only_for == NULL)
                group.plain = original;
            else
                g_hash_table_insert(variants, original->item->only_for, original);
        }
    }
    if (group.plain == NULL && copies->len > 1)
        g_ptr_array_insert(copies, 0, g_ptr_array_steal_index(copies, find_fullest(copies)));
    for (guint i = 0; i < copies->len; i++) {
        Original *copy = copies->pdata[i];

        take_copy(&group, copy);
        if (copy->handed_over)
            forget_rename(import, copy->id);
    }
}

/* A dependency brings the item. A copy goes only if it is known to hold nothing of the user's. */
static void
leave_to_dependency(const GPtrArray *originals)
{
    for (guint i = 0; i < originals->len; i++) {
        Original *copy = originals->pdata[i];

        if (copy->role != ROLE_TOOL || copy->handed_over)
            continue;
        for (guint k = 0; k < originals->len; k++) {
            const Original *master = originals->pdata[k];

            copy->generated |= master->role == ROLE_MASTER && prose_has_same_text(master, copy);
        }
        copy->handed_over = copy->fetched = true;
        copy->fixed |= !copy->generated;
    }
}

/* A tool with no root file is given the instructions as a rule. */
static bool
repeats_instructions(const Import *import, const Original *rule)
{
    const Prose *prose = rule->item->prose;

    return rule->role == ROLE_TOOL && rule->item->kind == KIND_RULE &&
           (prose->activation == APPLIES_ALWAYS || import->main_texts->len > 0) &&
           is_root_text(import, prose->body);
}

static void
give_way_to_instructions(Import *import, GPtrArray *originals)
{
    for (guint i = 0; i < originals->len; i++) {
        if (((const Original *)originals->pdata[i])->role != ROLE_TOOL)
            return;
    }
    for (guint i = originals->len; i-- > 0;) {
        Original *rule = originals->pdata[i];

        if (!repeats_instructions(import, rule))
            continue;
        text_set(&rule->id, INSTRUCTIONS_ID);
        rule->handed_over = rule->generated = true;
        import_note_copy(import,
                         (ImportedCopy){rule->id, rule->path, OWN_FOLDER "/" UNIVERSAL_ROOT_FILE,
                                        .merged = true});
        g_ptr_array_remove_index(originals, i);
    }
}

/* Lists of the originals that share an id, in any letter case, in the order of their finding. */
static GPtrArray *
group_by_id(const Import *import)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < import->originals->len; i++) {
        Original *original = import->originals->pdata[i];
        const Item *item = original->item;

        if (item == NULL || item->setting != NULL || item->kind == KIND_INSTRUCTIONS ||
            original->fetched)
            continue;
        char *id = path_fold(original->id);
        GPtrArray *group = g_hash_table_lookup(by_id, id);
        if (group == NULL) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group, original);
        g_hash_table_insert(by_id, id, group);
    }
    return groups;
}

void
merge_prose(Import *import)
{
    g_autoptr(GPtrArray) groups = group_by_id(import);

    for (guint i = 0; i < groups->len; i++) {
        GPtrArray *originals = groups->pdata[i];

        if (g_hash_table_contains(import->fetched, ((Original *)originals->pdata[0])->id)) {
            leave_to_dependency(originals);
            continue;
        }
        give_way_to_instructions(import, originals);
        merge_group(import, originals);
    }
}
