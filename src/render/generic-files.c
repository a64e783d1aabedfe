#include "render/generic-files.h"

#include "base/path.h"
#include "base/text.h"
#include "dialect/prose.h"
#include "dialect/setting.h"
#include "package/layout.h"
#include "render/selection.h"
#include "render/settings-output.h"

struct Offers {
    const RenderJob *job;
    GPtrArray *all;       /* Owns every Offer. */
    GPtrArray *of_root;   /* Of the items in root/. */
    GPtrArray *of_prose;  /* NULL until a route asks for more than root/. */
    GHashTable *taken;    /* The sources that belong to an item, as a set. */
    GHashTable *plain;    /* A source that belongs to none, to its Offer. */
    GPtrArray *stand_ins; /* The Items made for those. */
};

static void
offer_free(Offer *offer)
{
    g_free(offer->path);
    g_free(offer->source);
    content_unref(offer->content);
    g_free(offer);
}

/* Takes what `fields` points to, except the item. */
static Offer *
add_offer(Offers *offers, Offer fields)
{
    Offer *offer = g_memdup2(&fields, sizeof fields);

    g_ptr_array_add(offers->all, offer);
    return offer;
}

Offers *
offers_new(const RenderJob *job)
{
    Offers *offers = g_new0(Offers, 1);

    offers->job = job;
    offers->all = g_ptr_array_new_with_free_func((GDestroyNotify)offer_free);
    offers->taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    offers->plain = g_hash_table_new(g_str_hash, g_str_equal);
    offers->stand_ins = g_ptr_array_new_with_free_func((GDestroyNotify)item_free);
    offers->of_root = g_ptr_array_new();
    for (guint i = 0; i < length_of(job->package->items); i++) {
        const Item *item = job->package->items->pdata[i];

        if (item->kind == KIND_FILE)
            g_ptr_array_add(
                offers->of_root,
                add_offer(offers, (Offer){path_join(ROOT_FOLDER, item->name), g_strdup(item->path),
                                          item, content_ref(item->content), item->executable}));
    }
    return offers;
}

void
offers_free(Offers *offers)
{
    g_clear_pointer(&offers->of_prose, g_ptr_array_unref);
    g_ptr_array_unref(offers->of_root);
    g_hash_table_unref(offers->plain);
    g_hash_table_unref(offers->taken);
    g_ptr_array_unref(offers->all);
    g_ptr_array_unref(offers->stand_ins);
    g_free(offers);
}

static char *
universal_path(Kind kind, const char *name, const char *in_skill)
{
    if (kind == KIND_INSTRUCTIONS)
        return g_strdup(UNIVERSAL_ROOT_FILE);
    if (kind == KIND_SKILL)
        return g_build_path("/", kind_key(kind), name, in_skill, NULL);
    return g_strconcat(kind_key(kind), "/", name, ".md", NULL);
}

char *
offer_renamed(const Offer *offer, const char *name)
{
    const Item *item = offer->item;
    g_autofree char *folder = universal_path(KIND_SKILL, item->name, NULL);

    return universal_path(item->kind, name, path_below(offer->path, folder));
}

static void
offer_prose(Offers *offers, const Item *item)
{
    g_autofree char *folder = path_parent(item->path);
    /* An agent may call itself by another name than its file's, and flows go by the file. */
    bool in_place = item->kind == KIND_AGENT && item->only_for == NULL &&
                    path_below(item->path, kind_key(item->kind)) != NULL &&
                    g_str_has_suffix(item->path, ".md") &&
                    !g_str_has_suffix(item->path, ".agent.md");
    char *path =
        in_place ? g_strdup(item->path) : universal_path(item->kind, item->name, SKILL_FILE);
    Content *content = item->prose->toml ? prose_write_universal(item) : content_ref(item->content);

    g_ptr_array_add(offers->of_prose, add_offer(offers, (Offer){path, g_strdup(item->path), item,
                                                                content, item->executable}));
    for (guint i = 0; i < length_of(item->assets); i++) {
        const Asset *asset = item->assets->pdata[i];
        Offer fields = {
            .path = universal_path(KIND_SKILL, item->name, asset->path),
            .source = path_join(folder, asset->path),
            .item = item,
            .content = content_ref(asset->content),
            .executable = asset->executable,
        };

        g_hash_table_add(offers->taken, g_strdup(fields.source));
        g_ptr_array_add(offers->of_prose, add_offer(offers, fields));
    }
}

static void
index_items(Offers *offers)
{
    const GPtrArray *items = offers->job->package->items;

    if (offers->of_prose != NULL)
        return;
    offers->of_prose = g_ptr_array_new();
    for (guint i = 0; i < length_of(items); i++) {
        const Item *item = items->pdata[i];

        g_hash_table_add(offers->taken, g_strdup(item->path));
        if (item->prose != NULL)
            offer_prose(offers, item);
    }
}

/* The package's own file if that says just what was chosen, so that a flow sees what its author
 * wrote; else one made of the chosen settings. NULL if there are none. */
static Offer *
offer_settings(Offers *offers, const Target *target, Kind kind)
{
    const RenderJob *job = offers->job;
    const char *path = settings_universal_path(kind);
    bool no_exec = job->dependency != NULL && job->dependency->no_exec;
    bool verbatim = job->package->layout == LAYOUT_OPENPACKAGE &&
                    (job->dependency == NULL || length_of(job->dependency->only) == 0);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();

    for (guint i = 0; i < length_of(job->package->items); i++) {
        Item *item = job->package->items->pdata[i];

        if (item->kind != kind)
            continue;
        bool wanted =
            selection_includes(job, item, target) && !(no_exec && item_needs_consent(item));

        if (wanted)
            g_ptr_array_add(chosen, item);
        verbatim = verbatim && wanted && g_str_has_prefix(path, item->path) &&
                   g_str_equal(item->path, ((Item *)chosen->pdata[0])->path);
    }
    if (chosen->len == 0)
        return NULL;
    Content *made = verbatim ? NULL : content_new_take(settings_write_universal(kind, chosen));

    return add_offer(offers, (Offer){.path = g_strdup(path),
                                     .source = g_strdup(((Item *)chosen->pdata[0])->path),
                                     .content = made});
}

/* What describes a package or a workspace, or is offered as items or not at all. */
static bool
is_never_plain(const RenderJob *job, const char *path)
{
    static const char *const names[] = {OWN_FOLDER, "packages", ROOT_FOLDER, UNIVERSAL_ROOT_FILE,
                                        NULL};
    g_autofree char *top = g_strndup(path, strcspn(path, "/"));

    return g_strv_contains(names, top) ||
           (g_str_equal(job->owner, OWN_CONTENT) && package_is_bookkeeping(top));
}

static Offer *
offer_plain(Offers *offers, const TreeEntry *file)
{
    const char *source = path_below(file->path, offers->job->package->root);
    Offer *offer = g_hash_table_lookup(offers->plain, source);

    if (offer != NULL || g_hash_table_contains(offers->taken, source))
        return offer;
    Item *item = item_new(KIND_FILE, source, source, NULL);

    g_ptr_array_add(offers->stand_ins, item);
    offer = add_offer(offers,
                      (Offer){g_strdup(source), g_strdup(source), item, NULL, file->executable});
    g_hash_table_insert(offers->plain, offer->source, offer);
    return offer;
}

/* Adds the TreeEntry* of the files at or in `path`, and with `deep` of those further down. */
static bool
find_files(const RenderJob *job, const char *path, bool deep, GPtrArray *files, GError **error)
{
    Tree *tree = job->package->tree;
    g_autofree char *full = path_join(job->package->root, path);
    const TreeEntry *entry = is_never_plain(job, path) ? NULL : tree_find(tree, full);

    if (*path != '\0' && (entry == NULL || !entry->is_folder)) {
        if (entry != NULL)
            g_ptr_array_add(files, (TreeEntry *)entry);
        return true;
    }
    if (deep && *path != '\0') {
        g_autoptr(GPtrArray) below = tree_walk(tree, full, job->notes, error);

        if (below != NULL)
            g_ptr_array_extend(files, below, NULL, NULL);
        return below != NULL;
    }
    const GPtrArray *entries = tree_list(tree, full);

    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *child = entries->pdata[i];
        g_autofree char *below = path_join(path, child->name);

        if ((deep || !child->is_folder) && !find_files(job, below, deep, files, error))
            return false;
    }
    return true;
}

/* A selection of items leaves out the files that it does not name. */
static bool
is_selected(const RenderJob *job, const Item *item)
{
    if (job->dependency == NULL || length_of(job->dependency->only) == 0)
        return true;
    g_autofree char *id = item_id(item);

    return strings_contain(job->dependency->only, id);
}

static bool
add_plain(Offers *offers, const Target *target, const char *pattern, GPtrArray *found,
          GError **error)
{
    const RenderJob *job = offers->job;
    g_autofree char *folder = pattern_folder(pattern);
    const char *rest = path_below(pattern, folder);
    bool deep = strchr(rest, '/') != NULL || strstr(rest, "**") != NULL;
    g_autoptr(GPtrArray) files = g_ptr_array_new();

    if (*folder != '\0' && !path_is_safe(folder))
        return true;
    if (!find_files(job, folder, deep, files, error))
        return false;
    for (guint i = 0; i < files->len; i++) {
        Offer *offer = offer_plain(offers, files->pdata[i]);

        if (offer != NULL && is_selected(job, offer->item) &&
            selection_includes(job, offer->item, target))
            g_ptr_array_add(found, offer);
    }
    return true;
}

static void
add_chosen(const Offers *offers, const GPtrArray *some, const Target *target, GPtrArray *found)
{
    for (guint i = 0; i < some->len; i++) {
        Offer *offer = some->pdata[i];

        if (selection_includes(offers->job, offer->item, target))
            g_ptr_array_add(found, offer);
    }
}

GPtrArray *
offers_for(Offers *offers, const Target *target, const Route *route, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    add_chosen(offers, offers->of_root, target, found);
    if (route->from->len == 1 && path_below(route->from->pdata[0], ROOT_FOLDER) != NULL)
        return g_steal_pointer(&found);
    index_items(offers);
    add_chosen(offers, offers->of_prose, target, found);
    for (Kind kind = KIND_MCP; kind <= KIND_IGNORE; kind++) {
        bool may_match = route->kind == kind || route->kind == KIND_FILE;
        Offer *offer = may_match ? offer_settings(offers, target, kind) : NULL;

        if (offer != NULL)
            g_ptr_array_add(found, offer);
    }
    for (guint i = 0; i < route->from->len; i++) {
        if (!add_plain(offers, target, route->from->pdata[i], found, error))
            return NULL;
    }
    return g_steal_pointer(&found);
}

Content *
offer_content(Offers *offers, Offer *offer, GError **error)
{
    const Package *package = offers->job->package;

    if (offer->content != NULL)
        return offer->content;
    g_autofree char *full = path_join(package->root, offer->source);

    offer->content = tree_content(package->tree, tree_find(package->tree, full), error);
    return offer->content;
}
