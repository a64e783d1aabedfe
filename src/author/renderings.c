#include "author/renderings.h"

#include "base/path.h"
#include "installer/packages/compose.h"
#include "plan/ancestor.h"

struct Renderings {
    Roster *roster;
    Wish *wish;
    Ancestors *ancestors;
    GHashTable *outputs; /* Path to its Output*. */
    GHashTable *items;   /* Owner and source file to its Item*. */
};

static void
index_add(GHashTable *index, char *key, gpointer value)
{
    GPtrArray *values = g_hash_table_lookup(index, key);

    if (values == NULL) {
        values = g_ptr_array_new();
        g_hash_table_insert(index, g_strdup(key), values);
    }
    g_ptr_array_add(values, value);
    g_free(key);
}

static GHashTable *
index_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static char *
file_key(const char *owner, const char *source)
{
    return g_strconcat(owner, "\n", source, NULL);
}

/* A fresh clone has no merge bases, but an unchanged source renders to just what was installed. */
static GPtrArray *
render_as_now(const char *owner, void *data)
{
    const Member *member = roster_find(data, owner);

    return member == NULL || member->job.outputs == NULL ? NULL
                                                         : g_ptr_array_ref(member->job.outputs);
}

static void
index_member(Renderings *renderings, const Member *member)
{
    for (guint i = 0; i < length_of(member->job.outputs); i++) {
        Output *output = member->job.outputs->pdata[i];

        index_add(renderings->outputs, file_key(member->name, output->source), output);
    }
    for (guint i = 0; member->stale && i < member->job.package->items->len; i++) {
        Item *item = member->job.package->items->pdata[i];

        index_add(renderings->items, file_key(member->name, item->path), item);
    }
}

Renderings *
renderings_new(Studio *studio, GError **error)
{
    g_autoptr(Renderings) renderings = g_new0(Renderings, 1);

    renderings->wish = wish_new();
    renderings->outputs = index_new();
    renderings->items = index_new();
    if (!studio_survey(studio, error) || !compose_wish(studio->roster, renderings->wish, error))
        return NULL;
    renderings->roster = studio->roster;
    renderings->wish->render_base = render_as_now;
    renderings->ancestors = ancestors_new(studio->project->ledger, renderings->wish);
    for (guint i = 0; i < studio->roster->members->len; i++)
        index_member(renderings, studio->roster->members->pdata[i]);
    return g_steal_pointer(&renderings);
}

void
renderings_free(Renderings *renderings)
{
    g_clear_pointer(&renderings->ancestors, ancestors_free);
    g_hash_table_unref(renderings->items);
    g_hash_table_unref(renderings->outputs);
    wish_free(renderings->wish);
    g_free(renderings);
}

/* A claim's path has the user's links resolved. */
static bool
is_same_file(const Workspace *workspace, const char *path, const Claim *claim)
{
    if (g_str_equal(path, claim->path))
        return true;
    g_autofree char *named = workspace_path(workspace, path);
    g_autofree char *real = fs_real_path_to_be(named);
    g_autofree char *claimed = workspace_path(workspace, claim->path);
    return g_str_equal(real, claimed);
}

static bool
is_at(const Workspace *workspace, const Output *output, const Claim *claim)
{
    g_autofree char *address = output->key != NULL
                                   ? address_of_key((const char *const *)output->key)
                                   : g_strdup(output->section);

    return output->kind == claim->kind && g_strcmp0(address, claim->address) == 0 &&
           is_same_file(workspace, output->path, claim);
}

const Output *
renderings_find(const Renderings *renderings, const Claim *claim)
{
    g_autofree char *key = file_key(claim->from.owner, claim->from.source);
    const GPtrArray *outputs = g_hash_table_lookup(renderings->outputs, key);
    const Output *by_name = NULL;
    guint namesakes = 0;

    for (guint i = 0; i < length_of(outputs); i++) {
        const Output *output = outputs->pdata[i];

        if (!is_at(renderings->roster->project->workspace, output, claim))
            continue;
        if (claim->kind != OUTPUT_ELEMENT)
            return output;
        Digest digest = node_digest(output->value);
        if (digest_equal(&digest, &claim->digest))
            return output;
        if (g_strcmp0(output->item, claim->from.item) == 0 && namesakes++ == 0)
            by_name = output;
    }
    return namesakes == 1 ? by_name : NULL;
}

GBytes *
renderings_text(const Output *output)
{
    if (output->value != NULL)
        return json_bytes(output->value);
    if (output->text != NULL)
        return g_bytes_new(output->text, strlen(output->text));
    return output->content == NULL ? NULL : content_read(output->content, NULL);
}

GBytes *
renderings_ancestor(Renderings *renderings, const Claim *claim)
{
    return ancestors_find(renderings->ancestors, claim);
}

/* Of the tools that load a copy, the first whose route leads there, else any with that dialect. */
static void
trace_route(const Member *member, const Output *output, CopyEdit *edit)
{
    for (guint i = 0; i < member->job.targets->list->len; i++) {
        const Target *target = member->job.targets->list->pdata[i];

        if (target->platform == NULL ||
            !comma_list_contains(output->platforms, target->platform->id))
            continue;
        for (guint j = 0; j < target->routes->len; j++) {
            const Route *route = target->routes->pdata[j];
            g_autofree char *folder = pattern_folder(route->to);
            bool leads_there = path_below(output->path, folder) != NULL;

            if (route->dialect == NULL || g_strcmp0(route->dialect, output->conversion) != 0 ||
                (edit->platform != NULL && !leads_there))
                continue;
            edit->platform = target->platform;
            edit->options = route->options;
            if (leads_there)
                return;
        }
    }
}

void
renderings_trace(const Renderings *renderings, const Output *output, CopyEdit *edit)
{
    g_autofree char *key = file_key(output->owner, output->source);
    const GPtrArray *items = g_hash_table_lookup(renderings->items, key);

    for (guint i = 0; i < length_of(items) && edit->source == NULL; i++) {
        g_autofree char *id = item_id(items->pdata[i]);

        if (g_strcmp0(id, output->item) == 0)
            edit->source = items->pdata[i];
    }
    trace_route(roster_find(renderings->roster, output->owner), output, edit);
}
