/* Which hooks each tool gets, so that every hook fires once. */
#include "base/path.h"
#include "dialect/hook-event.h"
#include "dialect/reference.h"
#include "dialect/runtime.h"
#include "render/settings-output.h"

/* The hooks of one target. */
typedef struct {
    const Target *target;
    const Route *route; /* NULL if the tool has no hooks. */
    GPtrArray *items;
    bool has_own;        /* The package ships hooks for this very tool. */
    GPtrArray *repeats;  /* Those left out of `items`, which has them in a better form. */
    GHashTable *written; /* Those of `items` that it got. */
} HookSet;

static const char *
form_of(const Item *item)
{
    return item->setting->hook.form;
}

static bool
is_for_tool(const HookSet *set, const Item *item)
{
    const char *own_form = set->route == NULL ? NULL : hooks_form(set->route->options);

    return item->only_for != NULL || g_strcmp0(form_of(item), own_form) == 0;
}

/* A package's hook files in different forms are alternatives. The tool takes those written for it,
 * else the universal ones, else those of one other form. */
static void
choose_files(HookSet *set)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    const char *form = NULL;
    guint kept = 0;

    for (guint i = 0; i < set->items->len; i++) {
        const Item *item = set->items->pdata[i];

        set->has_own |= is_for_tool(set, item);
        if (form == NULL || g_str_equal(form_of(item), UNIVERSAL_FORM))
            form = form_of(item);
    }
    for (guint i = 0; i < set->items->len; i++) {
        const Item *item = set->items->pdata[i];

        if (set->has_own ? is_for_tool(set, item) : g_str_equal(form_of(item), form))
            g_hash_table_add(files, item->path);
    }
    for (guint i = 0; i < set->items->len; i++) {
        Item *item = set->items->pdata[i];

        if (g_hash_table_contains(files, item->path))
            set->items->pdata[kept++] = item;
    }
    g_ptr_array_set_size(set->items, (int)kept);
}

static int
rank_of_form(const HookSet *set, const Item *item)
{
    return is_for_tool(set, item) ? 2 : g_str_equal(form_of(item), UNIVERSAL_FORM);
}

/* One file may hold a hook in the forms of several tools. The tool takes the nearest. */
static void
choose_forms(HookSet *set)
{
    g_autoptr(GHashTable) best = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) purposes = strings_new();
    g_autoptr(GPtrArray) all = g_steal_pointer(&set->items);

    for (guint i = 0; i < all->len; i++) {
        Item *item = all->pdata[i];
        char *purpose = hook_purpose(&item->setting->hook);
        const Item *rival = g_hash_table_lookup(best, purpose);

        g_ptr_array_add(purposes, purpose);
        if (rival == NULL || rank_of_form(set, item) > rank_of_form(set, rival))
            g_hash_table_insert(best, purpose, item);
    }
    set->items = g_ptr_array_new();
    set->repeats = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const Item *chosen = g_hash_table_lookup(best, purposes->pdata[i]);
        bool is_chosen = g_str_equal(form_of(all->pdata[i]), form_of(chosen));

        g_ptr_array_add(is_chosen ? set->items : set->repeats, all->pdata[i]);
    }
}

static HookSet *
hook_set_new(const SettingsRun *run, const Target *target)
{
    HookSet *set = g_new0(HookSet, 1);

    set->target = target;
    set->route = settings_route(target, KIND_HOOK);
    set->items = settings_selected(run, target, KIND_HOOK);
    set->written = g_hash_table_new(NULL, NULL);
    choose_files(set);
    choose_forms(set);
    return set;
}

static void
hook_set_free(HookSet *set)
{
    g_ptr_array_unref(set->items);
    g_ptr_array_unref(set->repeats);
    g_hash_table_unref(set->written);
    g_free(set);
}

static bool
also_runs_hooks_of(const HookSet *reader, const HookSet *other)
{
    return reader != other && other->route != NULL &&
           strings_contain(reader->target->also_reads[KIND_HOOK], other->route->to);
}

static const char *
host_variable(const HookSet *set)
{
    const char *name =
        set->route == NULL ? NULL : node_get_text(set->route->options, "projectVariable");

    return name != NULL && is_variable_name(name) ? name : NULL;
}

/* Whether the tool gets the hook well enough from another tool's file. That leaves a hook which the
 * user wrote for that other tool exactly as it was. Added context needs the tool's own form, and
 * so does a tool whose input is not Claude Code's. */
static bool
is_served_elsewhere(const SettingsRun *run, const GPtrArray *sets, const HookSet *set,
                    const Item *item)
{
    const Hook *hook = &item->setting->hook;
    bool plain = g_str_equal(run->job->owner, OWN_CONTENT) && hook_stands_alone(hook) &&
                 g_str_equal(hook->form, UNIVERSAL_FORM) && !hook_event_adds_context(hook->event) &&
                 (set->route == NULL || node_get(set->route->options, "input") == NULL);

    if (is_for_tool(set, item) && !g_str_equal(hook->form, UNIVERSAL_FORM))
        return false;
    for (guint i = 0; i < sets->len && (plain || host_variable(set) == NULL); i++) {
        const HookSet *other = sets->pdata[i];

        if (also_runs_hooks_of(set, other) && g_ptr_array_find(other->items, item, NULL))
            return true;
    }
    return false;
}

/* Whether a tool that has the hook already would run this set's copy too, with no way to tell. */
static bool
would_fire_twice(const GPtrArray *sets, const HookSet *set, const Item *item)
{
    for (guint i = 0; i < sets->len; i++) {
        const HookSet *reader = sets->pdata[i];

        if (also_runs_hooks_of(reader, set) && host_variable(reader) == NULL &&
            g_hash_table_contains(reader->written, item))
            return true;
    }
    return false;
}

/* The variables that tell the tools which read this set's file, but have the hook covered. */
static GPtrArray *
other_hosts(const GPtrArray *sets, const HookSet *set, const Item *item)
{
    GPtrArray *variables = strings_new();

    for (guint i = 0; i < sets->len; i++) {
        const HookSet *reader = sets->pdata[i];

        if (!also_runs_hooks_of(reader, set) || host_variable(reader) == NULL)
            continue;
        if (g_hash_table_contains(reader->written, item) ||
            (reader->has_own && !g_ptr_array_find(reader->items, item, NULL) &&
             !g_ptr_array_find(reader->repeats, item, NULL)))
            strings_add_once(variables, host_variable(reader));
    }
    return variables;
}

static void
add_dispatchers(SettingsRun *run, const HookSet *set, const Node *events, const char *path)
{
    g_autoptr(Content) dispatcher = runtime_dispatcher();
    g_autofree char *folder = path_parent(path);

    for (guint i = 0; i < node_length(events); i++) {
        const Node *handlers = node_at(events, i);
        g_autoptr(Content) list = runtime_hook_list(handlers);
        g_autofree char *list_path = g_strconcat(path, ".", handlers->key, NULL);
        g_autofree char *program = path_join(folder, handlers->key);

        /* The key becomes a file's name, and a hook in the tool's own form may have any. */
        if (!is_variable_name(handlers->key))
            continue;
        settings_add_output(run, set->target, set->items->pdata[0],
                            output_new_file(list_path, list, false));
        settings_add_output(run, set->target, NULL, output_new_file(program, dispatcher, true));
    }
}

/* Writes the hooks as code, for a tool that has no config for them. */
static void
add_plugin(SettingsRun *run, const HookSet *set, const GPtrArray *pieces)
{
    g_autoptr(Node) document = pieces_to_document(pieces);
    g_autofree char *path = settings_path(run, set->target, KIND_HOOK);
    const char *api = node_get_text(set->route->options, "api");

    if (g_strcmp0(api, "programs") == 0) {
        add_dispatchers(run, set, node_at(document, 0), path);
        return;
    }

    g_autoptr(Content) content = runtime_plugin(node_at(document, 0), api);
    settings_add_output(run, set->target, set->items->pdata[0],
                        output_new_file(path, content, false));
}

static void
add_adapter(SettingsRun *run, const HookSet *set)
{
    g_autofree char *profile = g_strconcat(hooks_form(set->route->options), ".txt", NULL);

    settings_add_runtime(run, set->target, "adapt.awk", runtime_adapter());
    settings_add_runtime(run, set->target, profile, runtime_profile(set->route->options));
}

static void
note_untranslated_guard(const SettingsRun *run, const HookSet *set, const Item *item)
{
    const HookEvent *event = hook_event_find(item->setting->hook.event);
    g_autofree char *id = item_id(item);

    if (event != NULL && event->guard)
        notes_add(run->job->notes, NOTE_LOSS, set->target->platform->id, id,
                  "this guard runs from another tool's file, untranslated, and may miss calls; "
                  "in a package it is translated");
}

static void
render_set(SettingsRun *run, const GPtrArray *sets, HookSet *set)
{
    bool as_plugin = set->route != NULL && node_get_bool(set->route->options, "plugin", false);
    g_autoptr(GPtrArray) for_plugin = pieces_new();

    for (guint i = 0; i < set->items->len; i++) {
        Item *item = set->items->pdata[i];

        if (is_served_elsewhere(run, sets, set, item)) {
            note_untranslated_guard(run, set, item);
            continue;
        }
        if (would_fire_twice(sets, set, item)) {
            g_autofree char *id = item_id(item);

            notes_add(run->job->notes, NOTE_LOSS, set->target->platform->id, id,
                      "left out: the tool that it was written for would run this copy too");
            continue;
        }

        g_autoptr(GPtrArray) hosts = other_hosts(sets, set, item);
        g_autoptr(GPtrArray) pieces = settings_pieces(run, set->target, item, hosts);
        if (pieces->len == 0)
            continue;
        g_hash_table_add(set->written, item);
        if (!g_str_equal(form_of(item), hooks_form(set->route->options)))
            add_adapter(run, set);
        if (as_plugin)
            g_ptr_array_extend_and_steal(for_plugin, g_steal_pointer(&pieces));
        else
            settings_add_pieces(run, set->target, item, pieces);
    }
    if (for_plugin->len > 0)
        add_plugin(run, set, for_plugin);
    if (g_hash_table_size(set->written) > 0)
        settings_note_trust(run, set->target, KIND_HOOK);
}

static int
by_most_files_read(gconstpointer a, gconstpointer b)
{
    const Target *first = (*(HookSet *const *)a)->target;
    const Target *second = (*(HookSet *const *)b)->target;

    return (int)length_of(second->also_reads[KIND_HOOK]) -
           (int)length_of(first->also_reads[KIND_HOOK]);
}

void
settings_render_hooks(SettingsRun *run)
{
    const GPtrArray *targets = run->job->targets->list;
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)hook_set_free);

    for (guint i = 0; i < targets->len; i++)
        g_ptr_array_add(sets, hook_set_new(run, targets->pdata[i]));

    /* Tools that read another's file go first: what they get decides what that file has to say. */
    g_ptr_array_sort(sets, by_most_files_read);
    for (guint i = 0; i < sets->len; i++)
        render_set(run, sets, sets->pdata[i]);
}
