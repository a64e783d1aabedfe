#include "render/selection.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

static bool
names_platform(const GPtrArray *names, const Platform *platform)
{
    for (guint i = 0; platform != NULL && i < names->len; i++) {
        if (platform_answers_to(platform, names->pdata[i]))
            return true;
    }
    return false;
}

bool
selection_excludes(const Dependency *dependency, const char *id, const Platform *platform)
{
    for (guint i = 0; i < length_of(dependency->exclude); i++) {
        const Exclusion *exclusion = dependency->exclude->pdata[i];
        bool applies =
            length_of(exclusion->platforms) == 0 || names_platform(exclusion->platforms, platform);

        if (applies && (g_str_equal(exclusion->item, id) || glob_match(exclusion->item, id)))
            return true;
    }
    return false;
}

static bool
is_excluded(const Dependency *dependency, const Item *item, const Platform *platform)
{
    if (dependency == NULL || length_of(dependency->exclude) == 0)
        return false;
    g_autofree char *id = item_id(item);

    return selection_excludes(dependency, id, platform);
}

static int
compare_items(const Item *a, const Item *b)
{
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

/* The variants of an item are its neighbours in the sorted list. */
static bool
has_variant(const GPtrArray *items, const Item *item, const char *id)
{
    guint low = 0;

    for (guint high = items->len; low < high;) {
        guint middle = low + (high - low) / 2;

        if (compare_items(items->pdata[middle], item) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < items->len && compare_items(items->pdata[low], item) == 0; low++) {
        if (g_strcmp0(((const Item *)items->pdata[low])->only_for, id) == 0)
            return true;
    }
    return false;
}

bool
selection_includes(const RenderJob *job, const Item *item, const Target *target)
{
    const char *id = target->platform == NULL ? NULL : target->platform->id;

    if (is_excluded(job->dependency, item, target->platform) ||
        (target->declines[item->kind] && target_route(target, item->kind) == NULL))
        return false;
    if (item->only_for != NULL)
        return g_strcmp0(item->only_for, id) == 0;
    return id == NULL || !has_variant(job->package->items, item, id);
}

static char *
with_prefix(const char *prefix, const char *item_name)
{
    const char *leaf = path_name(item_name);

    return g_strdup_printf("%.*s%s-%s", (int)(leaf - item_name), item_name, prefix, leaf);
}

char *
render_prefixed_name(const char *package_name, const char *item_name)
{
    g_autofree char *slug = text_slug(path_name(package_name));

    return with_prefix(*slug == '\0' ? "own" : slug, item_name);
}

char *
selection_name(const RenderJob *job, const Item *item)
{
    if (job->renames != NULL && g_hash_table_size(job->renames) > 0) {
        g_autofree char *id = item_id(item);
        const char *renamed = g_hash_table_lookup(job->renames, id);

        if (renamed != NULL)
            return g_strdup(renamed);
    }
    if (job->dependency == NULL || job->dependency->prefix == NULL)
        return g_strdup(item->name);
    g_autofree char *prefix = text_slug(job->dependency->prefix);
    bool said_already = *prefix == '\0' || g_str_equal(prefix, path_name(item->name));

    return said_already ? g_strdup(item->name) : with_prefix(prefix, item->name);
}
