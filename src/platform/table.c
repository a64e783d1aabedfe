#include "platform/table.h"

#include "doc/document.h"

Node *
builtin_parse(const char *json)
{
    g_autoptr(GError) error = NULL;
    Node *node = document_parse(FORMAT_JSON, slice_of(json), "built-in data", &error);

    g_assert_no_error(error);
    return node;
}

static void
entry_free(PlatformEntry *entry)
{
    g_free(entry->platform.id);
    g_free(entry->platform.name);
    g_ptr_array_unref(entry->platform.aliases);
    g_free(entry->platform.program);
    g_free(entry->platform.root_dir);
    g_free(entry->platform.root_file);
    g_free(entry->platform.signal);
    node_free(entry->definition);
    g_free(entry);
}

static PlatformEntry *
entry_new(const char *id)
{
    PlatformEntry *entry = g_new0(PlatformEntry, 1);

    entry->platform.id = g_strdup(id);
    entry->platform.aliases = strings_new();
    entry->platform.enabled = true;
    return entry;
}

static PlatformEntry *
entry_new_builtin(const Builtin *builtin)
{
    PlatformEntry *entry = entry_new(builtin->id);

    entry->builtin = builtin;
    entry->platform.name = g_strdup(builtin->name);
    entry->platform.program = g_strdup(builtin->program);
    entry->platform.root_dir = g_strdup(builtin->root_dir);
    entry->platform.root_file = g_strdup(builtin->root_file);
    entry->platform.well_known = builtin->well_known;
    for (const char *const *alias = builtin->aliases; *alias != NULL; alias++)
        g_ptr_array_add(entry->platform.aliases, g_strdup(*alias));
    return entry;
}

Node *
entry_definition(PlatformEntry *entry)
{
    if (entry->definition == NULL)
        entry->definition =
            entry->builtin == NULL ? node_new_map() : builtin_parse(entry->builtin->definition);
    return entry->definition;
}

Platforms *
platforms_new_builtin(void)
{
    static const Builtin global = {.id = "global", .definition = BUILTIN_GLOBAL};
    Platforms *platforms = g_new0(Platforms, 1);

    platforms->entries = g_ptr_array_new_full((guint)BUILTIN_COUNT, (GDestroyNotify)entry_free);
    for (size_t i = 0; i < BUILTIN_COUNT; i++)
        g_ptr_array_add(platforms->entries, entry_new_builtin(&BUILTINS[i]));
    platforms->global.builtin = &global;
    hasher_init(&platforms->overrides);
    platforms->probe = probe_new();
    return platforms;
}

void
platforms_free(Platforms *platforms)
{
    if (platforms == NULL)
        return;
    g_clear_pointer(&platforms->targets, g_hash_table_unref);
    g_ptr_array_unref(platforms->entries);
    node_free(platforms->global.definition);
    probe_free(platforms->probe);
    node_free(platforms->own_layer);
    g_free(platforms);
}

PlatformEntry *
platforms_add_entry(Platforms *platforms, const char *id)
{
    guint place = platforms->entries->len;

    while (place > 0 && strcmp(((Platform *)platforms->entries->pdata[place - 1])->id, id) > 0)
        place--;
    g_ptr_array_insert(platforms->entries, (gint)place, entry_new(id));
    return platforms->entries->pdata[place];
}

PlatformEntry *
platforms_find_entry(const Platforms *platforms, const char *name)
{
    g_autofree char *wanted = g_ascii_strdown(name, -1);
    const GPtrArray *entries = platforms->entries;

    for (guint i = 0; i < entries->len; i++) {
        const char *id = ((const Platform *)entries->pdata[i])->id;

        if (*id == *wanted && g_str_equal(id, wanted))
            return entries->pdata[i];
    }
    for (guint i = 0; i < entries->len; i++) {
        if (strings_contain(((const Platform *)entries->pdata[i])->aliases, wanted))
            return entries->pdata[i];
    }
    return NULL;
}

bool
platform_answers_to(const Platform *platform, const char *name)
{
    g_autofree char *wanted = g_ascii_strdown(name, -1);

    return g_str_equal(wanted, platform->id) || strings_contain(platform->aliases, wanted);
}

Node *
platform_entry_in(const Platform *platform, const Node *map)
{
    for (guint i = 0; platform != NULL && node_is(map, NODE_MAP) && i < node_length(map); i++) {
        if (platform_answers_to(platform, node_at(map, i)->key))
            return node_at(map, i);
    }
    return NULL;
}

const GPtrArray *
platforms_all(const Platforms *platforms)
{
    return platforms->entries;
}

const Node *
platforms_own_layer(const Platforms *platforms)
{
    return platforms->own_layer;
}

const char *
platforms_suggest(const Platforms *platforms, const char *name)
{
    g_autofree char *typed = g_ascii_strdown(name, -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (guint i = 0; i < platforms->entries->len; i++) {
        const Platform *platform = platforms->entries->pdata[i];

        g_ptr_array_add(names, platform->id);
        g_ptr_array_extend(names, platform->aliases, NULL, NULL);
    }
    const char *nearest = text_suggest(typed, names);
    return nearest == NULL ? NULL : platforms_find_entry(platforms, nearest)->platform.id;
}

Platform *
platforms_find(const Platforms *platforms, const char *name, GError **error)
{
    PlatformEntry *entry = platforms_find_entry(platforms, name);

    if (entry != NULL)
        return &entry->platform;
    const char *meant = platforms_suggest(platforms, name);

    fail(error, E_NOT_FOUND, "unknown platform '%s'", name);
    if (meant != NULL)
        error_advise(error, "Did you mean '%s'?", meant);
    error_advise(error, "To see them all: outfit platforms list");
    return NULL;
}

const Node *
platform_definition(Platforms *platforms, const Platform *platform)
{
    return entry_definition(platform == NULL ? &platforms->global : (PlatformEntry *)platform);
}

GPtrArray *
platforms_ids(const Platforms *platforms)
{
    const GPtrArray *all = platforms_all(platforms);
    GPtrArray *ids = g_ptr_array_sized_new(all->len);

    for (guint i = 0; i < all->len; i++)
        g_ptr_array_add(ids, ((Platform *)all->pdata[i])->id);
    return ids;
}
