#include "dialect/item.h"

Item *
item_new(Kind kind, const char *name, const char *path, Content *content)
{
    Item *item = g_new0(Item, 1);

    item->kind = kind;
    item->name = g_strdup(name);
    item->path = g_strdup(path);
    item->content = content == NULL ? NULL : content_ref(content);
    return item;
}

void
item_free(Item *item)
{
    if (item == NULL)
        return;
    g_clear_pointer(&item->prose, prose_free);
    g_clear_pointer(&item->setting, setting_free);
    g_clear_pointer(&item->assets, g_ptr_array_unref);
    content_unref(item->content);
    g_free(item->name);
    g_free(item->path);
    g_free(item->origin);
    g_free(item->only_for);
    g_free(item);
}

char *
item_id(const Item *item)
{
    return g_strconcat(kind_key(item->kind), "/", item->name, NULL);
}

Asset *
asset_new(const char *path, Content *content, bool executable)
{
    Asset *asset = g_new0(Asset, 1);

    asset->path = g_strdup(path);
    asset->content = content_ref(content);
    asset->executable = executable;
    return asset;
}

void
asset_free(Asset *asset)
{
    content_unref(asset->content);
    g_free(asset->path);
    g_free(asset);
}
