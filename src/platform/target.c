#include "base/text.h"
#include "platform/flow.h"
#include "platform/variables.h"

typedef struct {
    Targets targets;
    GPtrArray *nodes; /* What its routes point to, beyond the definitions. */
} Remembered;

static void
target_free(Target *target)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        g_clear_pointer(&target->also_reads[kind], g_ptr_array_unref);
    g_ptr_array_unref(target->routes);
    g_ptr_array_unref(target->imports);
    g_free(target->root_dir);
    g_free(target->root_file);
    g_free(target);
}

static void
remembered_free(Remembered *remembered)
{
    g_ptr_array_unref(remembered->targets.list);
    g_ptr_array_unref(remembered->nodes);
    g_free(remembered);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remembered, remembered_free)

/* `layout` is the definition or, in user scope, its `user` block. */
static Node *
variables_new(const PlatformEntry *entry, const Node *layout, const Workspace *workspace)
{
    const Node *own = node_get(entry->definition, "variables");
    Node *variables = own != NULL ? node_copy(own) : node_new_map();
    const char *root_dir = node_get_text(layout, "rootDir");
    const char *root_file = node_get_text(layout, "rootFile");

    node_set_string(variables, "home", workspace->home);
    node_set_string(variables, "targetRoot", workspace->root);
    node_set(variables, "platform", node_new_string(entry->platform.id));
    node_set(variables, "rootDir",
             node_new_string(root_dir != NULL ? root_dir : entry->platform.root_dir));
    g_autofree char *filled = root_file == NULL ? NULL : variables_fill(root_file, variables);
    node_set(variables, "rootFile", node_new_string(filled));
    return variables;
}

static bool
add_reads(const FlowContext *context, const Node *reads, GError **error)
{
    for (guint i = 0; i < node_length(reads); i++) {
        const Node *paths = node_at(reads, i);
        Kind kind = KIND_FILE;

        if (!kind_from_key(paths->key, &kind) || context->target->also_reads[kind] != NULL)
            continue;
        context->target->also_reads[kind] = strings_new();
        for (guint j = 0; j < node_length(paths); j++) {
            char *place = NULL;

            if (!flow_place(context, node_at(paths, j)->text, paths, &place, error))
                return false;
            if (place != NULL)
                g_ptr_array_add(context->target->also_reads[kind], place);
        }
    }
    return true;
}

/* A global flow that speaks of "the platform" runs for each one, and any other runs once. */
static bool
is_for_target(const FlowContext *context, const Node *flow)
{
    return context->entry != &context->platforms->global ||
           variables_mentioned(flow, VARIABLES_OF_PLATFORM) == (context->target->platform != NULL);
}

static bool
add_flows(FlowContext context, PlatformEntry *entry, GError **error)
{
    const Node *flows = node_get(entry_definition(entry), "flows");
    const Node *imports = node_get(entry_definition(entry), "import");

    context.entry = entry;
    for (guint i = 0; i < node_length(flows); i++) {
        if (is_for_target(&context, node_at(flows, i)) &&
            !flow_export(&context, node_at(flows, i), imports == NULL, error))
            return false;
    }
    for (guint i = 0; i < node_length(imports); i++) {
        if (is_for_target(&context, node_at(imports, i)) &&
            !flow_import(&context, node_at(imports, i), error))
            return false;
    }
    return true;
}

/* A root file gets the instructions, whether or not a flow says so. */
static bool
add_root_file_flow(const FlowContext *context, GError **error)
{
    if (context->target->root_file == NULL ||
        target_route(context->target, KIND_INSTRUCTIONS) != NULL)
        return true;
    Node *flow = node_new_map();

    g_ptr_array_add(context->nodes, flow);
    node_set_string(flow, "dialect", "instructions");
    node_set_string(flow, "to", "{rootFile}");
    return flow_export(context, flow, true, error);
}

static bool
fill_target(FlowContext context, PlatformEntry *entry, GError **error)
{
    Target *target = context.target;
    PlatformEntry *global = &context.platforms->global;
    const Node *definition = entry_definition(entry);
    const Node *user = context.workspace->scope == SCOPE_USER ? node_get(definition, "user") : NULL;
    const Node *layout = user != NULL ? user : definition;

    target->platform = entry == global ? NULL : &entry->platform;
    target->definition = definition;
    target->trust = node_get(layout, "trust");
    if (layout->kind != NODE_MAP)
        return true; /* The tool has no user scope. */
    Node *variables = variables_new(entry, layout, context.workspace);

    g_ptr_array_add(context.nodes, variables);
    context.entry = entry;
    context.variables = variables;
    context.env = node_get(user, "env");
    return flow_place(&context, "{rootDir}", layout, &target->root_dir, error) &&
           flow_place(&context, "{rootFile}", layout, &target->root_file, error) &&
           add_reads(&context, node_get(layout, "reads"), error) &&
           (entry == global || add_flows(context, global, error)) &&
           add_flows(context, entry, error) && add_root_file_flow(&context, error);
}

static void
hash_strings(Hasher *hasher, const GPtrArray *strings)
{
    for (guint i = 0; i < length_of(strings); i++)
        hasher_add_field(hasher, strings->pdata[i]);
    hasher_add_field(hasher, NULL);
}

/* The definition, and all that the workspace and the environment made of it. */
static void
hash_target(Hasher *hasher, const Target *target, const PlatformEntry *entry)
{
    hasher_add_field(hasher, entry->platform.id);
    hasher_add_field(hasher, entry->builtin == NULL ? NULL : entry->builtin->definition);
    hasher_add_field(hasher, target->root_dir);
    hasher_add_field(hasher, target->root_file);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        hash_strings(hasher, target->also_reads[kind]);
    for (guint i = 0; i < target->routes->len; i++) {
        const Route *route = target->routes->pdata[i];

        hash_strings(hasher, route->from);
        hasher_add_field(hasher, route->to);
        hasher_add(hasher, &route->flow->span, sizeof route->flow->span);
        if (route->condition != NULL) {
            Digest answers = node_digest(route->condition);

            hasher_add(hasher, &answers, sizeof answers);
        }
    }
}

static Remembered *
work_out(Platforms *platforms, const Workspace *workspace, const GPtrArray *ids, GError **error)
{
    g_autoptr(Remembered) result = g_new0(Remembered, 1);
    Hasher hasher = platforms->overrides;

    result->targets.list = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
    result->nodes = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    for (guint i = 0; i <= ids->len; i++) {
        PlatformEntry *entry =
            i == 0 ? &platforms->global : platforms_find_entry(platforms, ids->pdata[i - 1]);
        FlowContext context = {
            .platforms = platforms,
            .workspace = workspace,
            .ids = ids,
            .nodes = result->nodes,
            .target = g_new0(Target, 1),
        };

        context.target->routes = routes_new();
        context.target->imports = routes_new();
        g_ptr_array_add(result->targets.list, context.target);
        if (!fill_target(context, entry, error))
            return NULL;
        hash_target(&hasher, context.target, entry);
    }
    result->targets.digest = hasher_finish(&hasher);
    return g_steal_pointer(&result);
}

const Targets *
platforms_targets(Platforms *platforms, const Workspace *workspace, const GPtrArray *ids,
                  GError **error)
{
    g_autoptr(GPtrArray) sorted = strings_new();

    for (guint i = 0; i < length_of(ids); i++) {
        const Platform *platform = platforms_find(platforms, ids->pdata[i], error);

        if (platform == NULL)
            return NULL;
        strings_add_once(sorted, platform->id);
    }
    strings_sort(sorted);
    if (platforms->targets == NULL)
        platforms->targets =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)remembered_free);
    g_autofree char *joined = strings_join(sorted, ",");
    g_autofree char *key = g_strdup_printf("%d:%s", workspace->scope, joined);
    Remembered *result = g_hash_table_lookup(platforms->targets, key);

    if (result == NULL) {
        result = work_out(platforms, workspace, sorted, error);
        if (result == NULL)
            return NULL;
        g_hash_table_insert(platforms->targets, g_steal_pointer(&key), result);
    }
    return &result->targets;
}

const Target *
platforms_lone_target(Platforms *platforms, const Workspace *workspace, const char *id,
                      GError **error)
{
    g_autoptr(GPtrArray) ids = strings_new();

    strings_add_once(ids, id);
    const Targets *targets = platforms_targets(platforms, workspace, ids, error);
    return targets == NULL ? NULL : g_ptr_array_index(targets->list, targets->list->len - 1);
}

const Route *
target_route(const Target *target, Kind kind)
{
    const Route *generic = NULL;

    for (guint i = 0; i < target->routes->len; i++) {
        const Route *route = target->routes->pdata[i];

        if (route->kind == kind && route->dialect != NULL)
            return route;
        if (route->kind == kind && generic == NULL)
            generic = route;
    }
    return generic;
}
