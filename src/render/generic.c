#include "render/generic.h"

#include "base/path.h"
#include "doc/document.h"
#include "doc/section.h"
#include "platform/place.h"
#include "platform/transform.h"
#include "platform/variables.h"
#include "render/generic-files.h"
#include "render/selection.h"

#define CONVERSION "flow"

typedef struct {
    RenderJob *job;
    Offers *offers;
    GHashTable *written; /* An address to its Output. NULL until the first one is added. */
} Run;

/* One file on its way through one route. */
typedef struct {
    Run *run;
    const Target *target;
    const Route *route;
    Offer *offer;
    const char *path; /* Where it goes. */
} Delivery;

static void
run_clear(Run *run)
{
    offers_free(run->offers);
    g_clear_pointer(&run->written, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool
say_the_same(const Output *a, const Output *b)
{
    Digest left;
    Digest right;

    if (a->kind != OUTPUT_FILE)
        return a->kind == OUTPUT_SECTION ? g_str_equal(a->text, b->text)
                                         : node_equal(a->value, b->value);
    return a->content == b->content ||
           (content_digest(a->content, &left, NULL) && content_digest(b->content, &right, NULL) &&
            digest_equal(&left, &right));
}

/* Takes `output`. The first to reach an address keeps it. `item` may be NULL. */
static void
add_output(const Delivery *delivery, Output *output, const char *item)
{
    Run *run = delivery->run;
    const Platform *platform = delivery->target->platform;
    const char *id = platform == NULL ? NULL : platform->id;

    if (run->written == NULL) {
        run->written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < run->job->outputs->len; i++)
            g_hash_table_insert(run->written, output_address(run->job->outputs->pdata[i]),
                                run->job->outputs->pdata[i]);
    }
    g_autofree char *address = output_address(output);
    Output *first = g_hash_table_lookup(run->written, address);

    if (first == NULL) {
        const Provenance provenance = {run->job->owner, item, delivery->offer->source, CONVERSION,
                                       id};

        g_hash_table_insert(run->written, g_steal_pointer(&address),
                            outputs_add(run->job->outputs, output, &provenance));
        return;
    }
    if (first->kind != output->kind || !say_the_same(first, output))
        notes_add(run->job->notes, NOTE_LOSS, id, delivery->offer->source,
                  "left out, as another flow already writes the same part of %s", output->path);
    else if (g_strcmp0(first->conversion, CONVERSION) == 0 && first->platforms != NULL)
        output_add_platform(first, id);
    output_free(output);
}

static bool
has_distinct_elements(const Node *list)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < node_length(list); i++) {
        Digest digest = node_digest(node_at(list, i));

        g_hash_table_add(seen, g_strdup(digest_hex(&digest).text));
    }
    return node_length(list) > 0 && g_hash_table_size(seen) == node_length(list);
}

typedef struct {
    const Delivery *delivery;
    const char *item;
    bool deep;
    GHashTable *servers; /* The names of the MCP servers that the file may hold, as a set. */
    GPtrArray *key;      /* The way to the map at hand, with no final NULL. */
} Merge;

static void
add_entries(Merge *merge, const Node *map)
{
    const char *path = merge->delivery->path;

    for (guint i = 0; i < node_length(map); i++) {
        const Node *value = node_at(map, i);
        /* Half of a server in the user's server of that name would work as neither. */
        bool is_server = merge->deep && g_hash_table_contains(merge->servers, value->key) &&
                         !node_is(node_get(value, value->key), NODE_MAP);
        bool opens = merge->deep && !is_server;

        g_ptr_array_add(merge->key, value->key);
        if (opens && value->kind == NODE_MAP && node_length(value) > 0) {
            add_entries(merge, value);
            g_ptr_array_set_size(merge->key, (gint)merge->key->len - 1);
            continue;
        }
        g_ptr_array_add(merge->key, NULL);
        const char *const *key = (const char *const *)merge->key->pdata;
        g_autofree char *server =
            is_server ? g_strconcat(kind_key(KIND_MCP), "/", value->key, NULL) : NULL;

        if (opens && value->kind == NODE_LIST && has_distinct_elements(value)) {
            for (guint j = 0; j < node_length(value); j++)
                add_output(merge->delivery,
                           output_new_element(path, key, node_copy(node_at(value, j))),
                           merge->item);
        } else {
            add_output(merge->delivery, output_new_entry(path, key, node_copy(value)),
                       is_server ? server : merge->item);
        }
        g_ptr_array_set_size(merge->key, (gint)merge->key->len - 2);
    }
}

static bool
add_merged(const Delivery *delivery, Slice text, const char *item, GError **error)
{
    const GPtrArray *items = delivery->run->job->package->items;
    const char *source = delivery->offer->source;
    g_autoptr(Node) document = document_parse(format_of_path(delivery->path), text, source, error);

    if (document == NULL)
        return false;
    if (document->kind != NODE_MAP)
        return fail_at(error, E_INVALID, source, 0, "only an object can be merged into %s",
                       delivery->path);
    g_autoptr(GHashTable) servers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) key = g_ptr_array_new();
    bool deep = g_str_equal(node_get_text(delivery->route->flow, "merge"), "deep");

    for (guint i = 0; delivery->offer->item == NULL && i < length_of(items); i++) {
        const Item *server = items->pdata[i];

        if (server->kind == KIND_MCP)
            g_hash_table_add(servers, server->name);
    }
    add_entries(&(Merge){delivery, item, deep, servers, key}, document);
    return true;
}

static bool
add_section(const Delivery *delivery, Slice text, const char *item, GError **error)
{
    const char *owner = delivery->run->job->owner;
    const Offer *offer = delivery->offer;

    if (!slice_is_text(text) || format_of_path(delivery->path) == FORMAT_JSON)
        return fail_at(error, E_INVALID, offer->source, 0, "this cannot be a section of %s",
                       delivery->path);
    g_autofree char *body = section_normalize(markers_of_path(delivery->path), text);
    g_autofree char *name =
        path_join(g_str_equal(owner, OWN_CONTENT) ? OWN_FOLDER : owner,
                  g_str_equal(offer->path, UNIVERSAL_ROOT_FILE) ? "" : offer->path);

    if (*body != '\0')
        add_output(delivery,
                   output_new_section(delivery->path, g_strdelimit(name, "<> ", '-'), body), item);
    return true;
}

static bool
shares_its_file(const Route *route)
{
    const char *merge = node_get_text(route->flow, "merge");

    return merge != NULL && !g_str_equal(merge, "replace");
}

/* `new_name` is set if the file's item was renamed. */
static bool
deliver(const Delivery *delivery, const char *new_name, GError **error)
{
    Offer *offer = delivery->offer;
    bool names_item = new_name != NULL && g_str_equal(offer->source, offer->item->path);
    const Transform transform = {
        .flow = delivery->route->flow,
        .from = offer->path,
        .to = delivery->path,
        .platform = delivery->target->platform,
        .name = names_item ? path_name(new_name) : NULL,
    };
    Content *original = offer_content(delivery->run->offers, offer, error);
    g_autoptr(Content) content =
        original == NULL ? NULL : transform_apply(&transform, original, error);
    g_autofree char *item = offer->item == NULL ? NULL : item_id(offer->item);

    if (content == NULL)
        return false;
    if (!shares_its_file(delivery->route)) {
        add_output(delivery, output_new_file(delivery->path, content, offer->executable), item);
        return true;
    }
    g_autoptr(GBytes) bytes = content_read(content, error);
    bool as_section = format_of_path(delivery->path) == FORMAT_NONE ||
                      g_str_equal(node_get_text(delivery->route->flow, "merge"), "composite");

    return bytes != NULL &&
           (as_section ? add_section : add_merged)(delivery, slice_of_bytes(bytes), item, error);
}

static Node *
file_variables(const RenderJob *job, const Route *route, const Offer *offer)
{
    const Package *package = job->package;
    const char *origin = offer->item == NULL ? NULL : offer->item->origin;
    g_autofree char *folder = path_parent(offer->path);
    Node *variables = node_copy(route->variables);

    node_set_string(variables, "name", package->name);
    node_set_string(variables, "version", package->version != NULL ? package->version : "0.0.0");
    node_set_string(variables, "source", origin != NULL ? origin : "openpackage");
    if (package->layout == LAYOUT_PLUGIN && (origin == NULL || g_str_equal(origin, "claude")))
        node_set_string(variables, "source", "claude-plugin");
    node_set_string(variables, "resourceLeaf", path_name(package->name));
    node_set_string(variables, "sourcePath", offer->path);
    node_set_string(variables, "sourceDir", folder);
    node_set_string(variables, "sourceFile", path_name(offer->path));
    return variables;
}

/* A flow may name a file by its universal path, by its twin with no comments, or as it lies. */
static char *
map_offer(const Route *route, const Offer *offer)
{
    char *mapped = route_map(route, offer->path);

    if (mapped == NULL && offer->item == NULL && g_str_has_suffix(offer->path, ".jsonc")) {
        g_autofree char *twin = g_strndup(offer->path, strlen(offer->path) - 1);

        mapped = route_map(route, twin);
    }
    if (mapped == NULL && !g_str_equal(offer->source, offer->path))
        mapped = route_map(route, offer->source);
    return mapped;
}

/* NULL if the item keeps its name. A file at a fixed place moves for a clash, but not for a prefix
 * that is meant for everything, and a plain file never does: nothing would find it any more. */
static char *
new_name_for(const RenderJob *job, const Route *route, const Offer *offer)
{
    if (offer->item == NULL || offer->item->kind == KIND_FILE || shares_its_file(route))
        return NULL;
    g_autofree char *id = item_id(offer->item);
    g_autofree char *name = selection_name(job, offer->item);
    bool clashed = job->renames != NULL && g_hash_table_contains(job->renames, id);

    if (g_str_equal(name, offer->item->name) || (!clashed && strpbrk(route->to, "*{") == NULL))
        return NULL;
    return g_steal_pointer(&name);
}

static char *
map_renamed(const RenderJob *job, const Route *route, const Offer *offer, const char *mapped,
            const char *name)
{
    g_autofree char *path = offer_renamed(offer, name);
    g_autofree char *moved = route_map(route, path);

    if (moved != NULL && !g_str_equal(moved, mapped))
        return g_steal_pointer(&moved);
    return render_prefixed_name(job->package->name, mapped);
}

/* `matched` gains the offer's path if the route takes it. */
static bool
follow_route(Delivery delivery, GHashTable *matched, GError **error)
{
    const RenderJob *job = delivery.run->job;
    const Route *route = delivery.route;
    g_autofree char *mapped = map_offer(route, delivery.offer);

    if (mapped == NULL)
        return true;
    g_autoptr(Node) variables = route->condition == NULL && strchr(route->to, '{') == NULL
                                    ? NULL
                                    : file_variables(job, route, delivery.offer);

    if (!condition_holds(route->condition, variables))
        return true;
    g_autofree char *name = new_name_for(job, route, delivery.offer);
    g_autofree char *moved =
        name == NULL ? NULL : map_renamed(job, route, delivery.offer, mapped, name);
    g_autofree char *path = variables_fill(moved != NULL ? moved : mapped, variables);

    /* Only the route can make a path absolute, and only in user scope. */
    if (path == NULL || !place_is_allowed(path, *route->to == '/' ? SCOPE_USER : SCOPE_PROJECT))
        return fail_at(error, E_UNSAFE, delivery.offer->source, 0,
                       "its place, '%s', " LEADS_OUTSIDE, path != NULL ? path : mapped);
    if (matched != NULL)
        g_hash_table_add(matched, delivery.offer->path);
    delivery.path = path;
    return deliver(&delivery, name, error);
}

static bool
has_dialect_for(const Target *target, const Offer *offer)
{
    for (guint i = 0; i < target->routes->len; i++) {
        const Route *route = target->routes->pdata[i];
        g_autofree char *mapped = route->dialect == NULL ? NULL : route_map(route, offer->path);

        if (mapped != NULL)
            return true;
    }
    return false;
}

/* Runs the target's fallback routes, which take only what is not in `matched`, or its others. */
static bool
follow_routes(Run *run, const Target *target, bool fallbacks, GHashTable *matched, GError **error)
{
    for (guint i = 0; i < target->routes->len; i++) {
        const Route *route = target->routes->pdata[i];

        if (route->dialect != NULL || node_get_bool(route->flow, "fallback", false) != fallbacks)
            continue;
        g_autoptr(GPtrArray) offers = offers_for(run->offers, target, route, error);

        if (offers == NULL)
            return false;
        for (guint j = 0; j < offers->len; j++) {
            Offer *offer = offers->pdata[j];

            if (fallbacks &&
                (g_hash_table_contains(matched, offer->path) || has_dialect_for(target, offer)))
                continue;
            if (!follow_route((Delivery){run, target, route, offer, NULL},
                              fallbacks ? NULL : matched, error))
                return false;
        }
    }
    return true;
}

bool
render_generic(RenderJob *job, GError **error)
{
    g_auto(Run) run = {.job = job, .offers = offers_new(job)};

    for (guint i = 0; i < job->targets->list->len; i++) {
        const Target *target = job->targets->list->pdata[i];
        g_autoptr(GHashTable) matched = g_hash_table_new(g_str_hash, g_str_equal);

        if (!follow_routes(&run, target, false, matched, error) ||
            !follow_routes(&run, target, true, matched, error)) {
            g_prefix_error(error, "%s: ", job->package->name);
            return false;
        }
    }
    return true;
}
