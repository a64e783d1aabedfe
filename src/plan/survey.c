#include "plan/survey.h"

#include "base/limits.h"
#include "base/path.h"

#include <string.h>

static void
slot_free(gpointer data)
{
    Slot *slot = data;

    if (slot == NULL)
        return;
    g_slist_free(slot->wants);
    g_slist_free(slot->last);
    g_slist_free(slot->held);
    g_bytes_unref(slot->moved_edit);
    g_free(slot);
}

static void
site_free(gpointer data)
{
    Site *site = data;

    slot_free(site->file);
    slot_free(site->folder);
    g_clear_pointer(&site->parts, g_ptr_array_unref);
    g_clear_pointer(&site->parts_by_key, g_hash_table_unref);
    content_unref(site->change.content);
    g_free(site);
}

void
survey_free(Survey *survey)
{
    if (survey == NULL)
        return;
    g_hash_table_unref(survey->involved);
    g_hash_table_unref(survey->sites_by_path);
    g_ptr_array_unref(survey->sites);
    g_ptr_array_unref(survey->wants);
    g_free(survey);
}

Site *
survey_find(const Survey *survey, const char *path)
{
    return g_hash_table_lookup(survey->sites_by_path, path);
}

/* `path` must outlive the survey. */
static Site *
site_at(Survey *survey, const char *path, GError **error)
{
    Site *site = survey_find(survey, path);
    Place place;

    if (site != NULL)
        return site;
    if (!places_find(survey->ledger->places, path, &place, error))
        return NULL;
    site = place.path == path ? NULL : survey_find(survey, place.path);
    if (site == NULL) {
        site = g_new0(Site, 1);
        site->place = place;
        site->name = place.path;
        g_ptr_array_add(survey->sites, site);
        g_hash_table_insert(survey->sites_by_path, (char *)place.path, site);
    }
    if (place.path != path) {
        g_hash_table_insert(survey->sites_by_path, (char *)path, site);
        if (format_of_path(place.path) == FORMAT_NONE && format_of_path(path) != FORMAT_NONE)
            site->name = path;
    }
    return site;
}

static Site *
claimable_site_at(Survey *survey, const char *path, GError **error)
{
    Scope scope = survey->ledger->workspace->scope;

    if (!path_is_claimable(scope, path)) {
        fail(error, E_UNSAFE, "%s is not a path that a package may write", path);
        return NULL;
    }
    Site *site = site_at(survey, path, error);
    if (site != NULL && site->place.path != path && !path_is_claimable(scope, site->place.path)) {
        fail(error, E_UNSAFE,
             "%s leads by a link to %s, which a package may not write\nRemove the link.", path,
             site->place.path);
        return NULL;
    }
    return site;
}

static Slot *
slot_new(Site *site)
{
    Slot *slot = g_new0(Slot, 1);

    slot->site = site;
    return slot;
}

static Slot *
slot_for(Site *site, const Claim *claim)
{
    if (claim->address == NULL) {
        Slot **whole = claim->kind == OUTPUT_FILE ? &site->file : &site->folder;

        if (*whole == NULL)
            *whole = slot_new(site);
        return *whole;
    }
    if (site->parts == NULL) {
        site->parts = g_ptr_array_new_with_free_func(slot_free);
        site->parts_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    DigestHex identity =
        claim->kind == OUTPUT_ELEMENT ? digest_hex(&claim->digest) : (DigestHex){0};
    char *key = g_strconcat(claim_kind_name(claim->kind), identity.text, " ", claim->address, NULL);
    Slot *slot = g_hash_table_lookup(site->parts_by_key, key);
    if (slot == NULL) {
        slot = slot_new(site);
        g_ptr_array_add(site->parts, slot);
    }
    g_hash_table_insert(site->parts_by_key, key, slot);
    return slot;
}

static guint
rank_of(const Survey *survey, const char *owner)
{
    return owner == NULL ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(survey->involved, owner));
}

/* Who holds a place keeps it. Then come owners in their order, and of one owner's outputs that
 * links bring together, the one that names the real path. */
static gint64
weakness_of(const Survey *survey, const Want *want)
{
    const char *owner = want->claim.from.owner;
    bool is_new = claims_find_owner(want->slot->last, owner) == NULL;
    bool is_linked = !g_str_equal(want->output->path, want->slot->site->place.path);

    return ((gint64)is_new << 40) + ((gint64)rank_of(survey, owner) << 1) + is_linked;
}

static int
compare_weakness(gconstpointer a, gconstpointer b)
{
    return ((const Want *)a)->weakness < ((const Want *)b)->weakness ? -1 : 1;
}

bool
survey_add_output(Survey *survey, const Output *output, GError **error)
{
    Site *site = claimable_site_at(survey, output->path, error);

    if (site == NULL)
        return false;
    if (!output->seed && rank_of(survey, output->owner) == 0)
        return fail(error, E_INVALID, "%s is wanted by no owner that is being installed",
                    output->path);

    Want *want = want_new(output, site->name);
    g_ptr_array_add(survey->wants, want);
    want->slot = slot_for(site, &want->claim);
    want->weakness = weakness_of(survey, want);
    want->slot->wants = g_slist_insert_sorted(want->slot->wants, want, compare_weakness);
    if (want->address != NULL)
        site->sharer = output->owner;
    return true;
}

static bool
add_last_claims(Survey *survey, const GPtrArray *claims, GError **error)
{
    for (guint i = 0; i < claims->len; i++) {
        Claim *claim = claims->pdata[i];
        Site *site = claimable_site_at(survey, claim->path, error);

        if (site == NULL)
            return false;
        Slot *slot = slot_for(site, claim);
        slot->last = g_slist_prepend(slot->last, claim);
    }
    return true;
}

/* A file that git ignores is still what this machine wrote, whatever receipt git has brought. */
static bool
add_applied_claims(Survey *survey, Block *block, GError **error)
{
    Receipt *applied = survey->ledger->applied;
    const GPtrArray *claims = receipt_claims(applied, block);

    for (guint i = 0; i < claims->len; i++) {
        const Claim *claim = claims->pdata[i];
        bool left_behind = receipt_ignores(applied, claim);

        if (claim->kind == OUTPUT_ELEMENT || (!left_behind && !survey_find(survey, claim->path)))
            continue;
        Site *site = claimable_site_at(survey, claim->path, error);
        if (site == NULL)
            return false;
        Slot *slot = slot_for(site, claim);
        slot->applied = claim;
        slot->left_behind = left_behind;
    }
    return true;
}

static bool
add_claims_of_involved(Survey *survey, GError **error)
{
    Ledger *ledger = survey->ledger;
    const GPtrArray *blocks = receipt_blocks(ledger->receipt);

    for (guint i = 0; i < blocks->len; i++) {
        Block *block = blocks->pdata[i];

        if (rank_of(survey, block->owner.name) > 0 &&
            !add_last_claims(survey, receipt_claims(ledger->receipt, block), error))
            return false;
    }
    blocks = ledger->applied == NULL ? NULL : receipt_blocks(ledger->applied);
    for (guint i = 0; i < length_of(blocks); i++) {
        Block *block = blocks->pdata[i];

        if (rank_of(survey, block->owner.name) > 0 && !add_applied_claims(survey, block, error))
            return false;
    }
    return add_last_claims(survey, survey->wish->taken, error);
}

/* The sites by folded path, for sifting thousands of other owners' claims. */
typedef struct {
    GHashTable *sites;
    GHashTable *sketches;
} FoldedSites;

/* Equal for ASCII paths that differ only in case, and far cheaper than folding. NULL for others. */
static gpointer
sketch_of(Slice path)
{
    guint sum = 0;
    guchar all_bits = 0;

    for (size_t i = 0; i < path.size; i++) {
        sum = sum * 33 + (guchar)(path.data[i] | ('a' - 'A'));
        all_bits |= (guchar)path.data[i];
    }
    return all_bits < 0x80 ? GUINT_TO_POINTER(sum | 1) : NULL;
}

static Site *
find_folded(const FoldedSites *folded, Slice path)
{
    gpointer sketch = sketch_of(path);

    if (sketch != NULL && !g_hash_table_contains(folded->sketches, sketch))
        return NULL;
    g_autofree char *text = slice_dup(path);
    g_autofree char *key = path_fold(text);
    return g_hash_table_lookup(folded->sites, key);
}

static bool
is_surveyed(Slice path, void *folded)
{
    return find_folded(folded, path) != NULL;
}

static void
add_held_claim(Survey *survey, const FoldedSites *folded, Claim *claim)
{
    Site *site = survey_find(survey, claim->path);

    if (site == NULL) {
        find_folded(folded, slice_of(claim->path))->rival = claim->from.owner;
        return;
    }
    Slot *slot = slot_for(site, claim);
    slot->held = g_slist_prepend(slot->held, claim);
    if (claim->address != NULL)
        site->sharer = claim->from.owner;
}

static void
add_claims_of_others(Survey *survey)
{
    Receipt *receipt = survey->ledger->receipt;
    const GPtrArray *blocks = receipt_blocks(receipt);
    g_autoptr(GHashTable) sites = g_hash_table_new_full(text_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) sketches = g_hash_table_new(NULL, NULL);
    FoldedSites folded = {sites, sketches};
    g_autoptr(GPtrArray) claims = g_ptr_array_new();

    if (blocks->len == 0 || survey->sites->len == 0)
        return;
    for (guint i = 0; i < survey->sites->len; i++) {
        Site *site = survey->sites->pdata[i];
        char *key = path_fold(site->name);

        g_hash_table_add(sketches, sketch_of(slice_of(key)));
        g_hash_table_insert(sites, key, site);
    }
    for (guint i = 0; i < blocks->len; i++) {
        const Block *block = blocks->pdata[i];

        if (rank_of(survey, block->owner.name) == 0)
            receipt_select(receipt, block, is_surveyed, &folded, claims);
    }
    for (guint i = 0; i < claims->len; i++)
        add_held_claim(survey, &folded, claims->pdata[i]);
}

bool
site_read(const Survey *survey, const Site *site, GBytes **text, GError **error)
{
    *text = NULL;
    if (site->changes ? site->change.content == NULL : site->place.stamp.type != FS_FILE)
        return true;
    guint64 limit = length_of(site->parts) > 0 ? LIMIT_CONFIG_BYTES : LIMIT_FILE_BYTES;
    *text = site->changes ? content_read(site->change.content, error)
                          : fs_read_at(survey->ledger->root, site->place.path, limit, error);
    return *text != NULL;
}

void
site_change(Site *site, ChangeKind kind, const char *owner, Content *content)
{
    bool exists = site->place.stamp.type == FS_FILE;
    bool was_merged = site->changes && site->change.kind == CHANGE_MERGE;

    content_unref(site->change.content);
    site->changes = exists || content != NULL;
    site->change = (Change){
        .kind = content == NULL ? CHANGE_REMOVE
                : !exists       ? CHANGE_CREATE
                : was_merged    ? CHANGE_MERGE
                                : kind,
        .path = site->place.path,
        .owner = site->change.owner != NULL ? site->change.owner : owner,
        .content = content,
    };
}

bool
site_is_removed(const Site *site)
{
    return site != NULL && site->changes && site->change.content == NULL;
}

static bool
same_text(GBytes *a, GBytes *b)
{
    return a == NULL || b == NULL ? a == b : g_bytes_equal(a, b);
}

static bool
add_write(Survey *survey, const Write *write, GError **error)
{
    Site *site = site_at(survey, write->path, error);
    g_autoptr(GBytes) now = NULL;
    g_autoptr(GBytes) after = NULL;

    if (site == NULL || !site_read(survey, site, &now, error))
        return false;
    if (!same_text(now, write->before))
        return fail(error, E_CHANGED, "%s changed during the run\nRun the command again.",
                    write->path);
    if (now != NULL && write->after != NULL && (after = content_read(write->after, error)) == NULL)
        return false;

    bool mode_stays = !(write->flags & PUT_EXECUTABLE) || (site->place.stamp.mode & S_IXUSR);
    if (after != NULL && same_text(now, after) && mode_stays)
        return true;
    site_change(site, CHANGE_UPDATE, NULL, write->after == NULL ? NULL : content_ref(write->after));
    site->flags = write->flags;
    return true;
}

static void
involve(Survey *survey, const char *owner)
{
    if (rank_of(survey, owner) == 0)
        g_hash_table_insert(survey->involved, (char *)owner,
                            GUINT_TO_POINTER(g_hash_table_size(survey->involved) + 1));
}

static bool
ignore_block_needs_a_look(const Survey *survey)
{
    Ledger *ledger = survey->ledger;
    const GPtrArray *outputs = survey->wish->outputs;
    const GPtrArray *claims = ledger_claims(ledger, OUTFIT_ITSELF);
    bool ignores_all = survey->wish->gitignore;

    if (ledger->workspace->scope != SCOPE_PROJECT)
        return false;
    for (guint i = 0; i < outputs->len; i++) {
        if (((const Output *)outputs->pdata[i])->untracked)
            return true;
    }
    if (ignores_all != ledger_ignores_outputs(ledger))
        return true;
    if (g_hash_table_size(survey->involved) > 0 || claims->len == 0)
        return ignores_all || claims->len > 0;

    Stamp stamp = fs_stamp_target(ledger->root, IGNORE_PATH);
    return !ledger_vouches_for(ledger, claims->pdata[0], &stamp);
}

static bool
involve_owners(Survey *survey, GError **error)
{
    const Wish *wish = survey->wish;
    const Receipt *applied = survey->ledger->applied;
    const GPtrArray *earlier = applied == NULL ? NULL : receipt_blocks(applied);

    for (guint i = 0; i < wish->owners->len; i++)
        involve(survey, ((const Owner *)wish->owners->pdata[i])->name);
    for (guint i = 0; i < wish->departed->len; i++)
        involve(survey, wish->departed->pdata[i]);
    for (guint i = 0; i < length_of(earlier); i++) {
        const char *name = ((const Block *)earlier->pdata[i])->owner.name;

        if (ledger_find_owner(survey->ledger, name) == NULL && !g_str_equal(name, OUTFIT_ITSELF))
            involve(survey, name);
    }
    if (!ignore_block_needs_a_look(survey))
        return true;
    involve(survey, OUTFIT_ITSELF);

    Site *site = claimable_site_at(survey, IGNORE_PATH, error);
    if (site != NULL)
        site->sharer = "outfit's ignore block";
    return site != NULL;
}

static bool
add_writes(Survey *survey, GError **error)
{
    for (; survey->writes < survey->wish->writes->len; survey->writes++) {
        if (!add_write(survey, survey->wish->writes->pdata[survey->writes], error))
            return false;
    }
    return true;
}

Survey *
survey_new(Ledger *ledger, const Wish *wish, GError **error)
{
    g_autoptr(Survey) survey = g_new0(Survey, 1);

    survey->ledger = ledger;
    survey->wish = wish;
    survey->departed = wish->departed->len;
    survey->taken = wish->taken->len;
    survey->gitignore = wish->gitignore;
    survey->involved = g_hash_table_new(g_str_hash, g_str_equal);
    survey->wants = g_ptr_array_new_full(wish->outputs->len, (GDestroyNotify)want_free);
    survey->sites = g_ptr_array_new_full(wish->outputs->len, site_free);
    survey->sites_by_path = g_hash_table_new(text_hash, g_str_equal);
    if (!involve_owners(survey, error) || !add_claims_of_involved(survey, error))
        return NULL;
    for (guint i = 0; i < wish->outputs->len; i++) {
        if (!survey_add_output(survey, wish->outputs->pdata[i], error))
            return NULL;
    }
    if (!add_writes(survey, error))
        return NULL;
    add_claims_of_others(survey);
    return g_steal_pointer(&survey);
}

static bool
still_holds(const Survey *survey)
{
    const Wish *wish = survey->wish;

    if (wish->outputs->len != survey->wants->len || wish->departed->len != survey->departed ||
        wish->taken->len != survey->taken || wish->gitignore != survey->gitignore)
        return false;
    for (guint i = survey->writes; i < wish->writes->len; i++) {
        const Write *write = wish->writes->pdata[i];
        Place place;

        if (!places_find(survey->ledger->places, write->path, &place, NULL) ||
            path_is_claimable(survey->ledger->workspace->scope, place.path))
            return false;
    }
    return true;
}

Survey *
survey_resume(Ledger *ledger, Wish *wish, GError **error)
{
    g_autoptr(Survey) survey = g_steal_pointer(&wish->survey);

    if (survey == NULL || !still_holds(survey))
        return survey_new(ledger, wish, error);
    return add_writes(survey, error) ? g_steal_pointer(&survey) : NULL;
}
