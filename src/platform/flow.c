#include "platform/flow.h"

#include "base/path.h"
#include "base/text.h"
#include "platform/place.h"
#include "platform/transform.h"
#include "platform/variables.h"

static const struct {
    const char *dialect;
    const char *from;
    const char *prefix; /* Of a generic flow's pattern, when it is about this kind. */
} DIALECTS[KIND_FILE] = {
    [KIND_RULE] = {"rule", "rules/**/*.md", "rules/"},
    [KIND_COMMAND] = {"command", "commands/**/*.md", "commands/"},
    [KIND_AGENT] = {"agent", "agents/**/*.md", "agents/"},
    [KIND_SKILL] = {"skill", "skills/**/*", "skills/"},
    [KIND_INSTRUCTIONS] = {"instructions", UNIVERSAL_ROOT_FILE, UNIVERSAL_ROOT_FILE},
    [KIND_MCP] = {"mcp", "mcp.jsonc", "mcp.json"},
    [KIND_HOOK] = {"hooks", "hooks/hooks.json", "hooks/"},
    [KIND_PERMISSION] = {"permissions", "permissions.jsonc", "permissions.json"},
    [KIND_IGNORE] = {"ignore", "ignore", NULL},
};

static void
route_free(Route *route)
{
    g_ptr_array_unref(route->from);
    g_free(route->to);
    g_free(route);
}

GPtrArray *
routes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)route_free);
}

static Node *
keep(const FlowContext *context, Node *node)
{
    g_ptr_array_add(context->nodes, node);
    return node;
}

static bool
fail_in_flow(const FlowContext *context, const Node *node, const char *code, const char *text,
             GError **error)
{
    const PlatformEntry *entry = context->entry;

    if (entry->file == NULL)
        return fail(error, code, "%s", text);
    /* A built-in definition is compiled in as a single line. */
    return fail_at(error, code, entry->file, node->line > 1 ? node->line : entry->line, "%s", text);
}

/* Fails on a `{x}` that is left in `path` and that no file will fill in. */
static bool
check_filled(const FlowContext *context, const char *path, const Node *node, GError **error)
{
    for (;; path++) {
        g_autofree char *name = variables_next(&path);

        if (name == NULL)
            return true;
        if (variables_include(VARIABLES_OF_FILE, name))
            continue;
        g_autoptr(GPtrArray) known = strings_new();

        for (guint i = 0; i < node_length(context->variables); i++)
            strings_add_once(known, node_at(context->variables, i)->key);
        g_autofree char *hint = report_hint(name, known);
        g_autofree char *text = g_strdup_printf("there is no variable '%s'%s", name, hint);
        return fail_in_flow(context, node, E_INVALID, text, error);
    }
}

bool
flow_place(const FlowContext *context, const char *path, const Node *node, char **place,
           GError **error)
{
    const Workspace *workspace = context->workspace;
    g_autofree char *filled = variables_fill(path, context->variables);

    *place = NULL;
    if (filled == NULL)
        return true;
    if (!check_filled(context, filled, node, error))
        return false;
    const char *in_root = *filled == '/' ? path_below(filled, workspace->root) : NULL;

    *place = workspace->scope == SCOPE_USER ? place_in_home(filled, workspace->home, context->env)
                                            : place_in_project(in_root != NULL ? in_root : filled);
    if (*place != NULL)
        return true;
    g_autofree char *text = g_strdup_printf("'%s' " LEADS_OUTSIDE, filled);
    return fail_in_flow(context, node, E_UNSAFE, text, error);
}

static bool
names_a_target(const FlowContext *context, const Node *names)
{
    g_autoptr(GPtrArray) list = node_strings(names);

    for (guint i = 0; i < list->len; i++) {
        const PlatformEntry *entry = platforms_find_entry(context->platforms, list->pdata[i]);

        if (entry != NULL && strings_contain(context->ids, entry->platform.id))
            return true;
    }
    return false;
}

static bool
path_exists(const FlowContext *context, const char *path)
{
    g_autofree char *filled = variables_fill(path, context->variables);

    return filled != NULL &&
           probe_find(context->platforms->probe, context->workspace->root, filled) != FOUND_NOTHING;
}

/* Puts the answers in place of the tests that look at the workspace. */
static void
answer_tests(const FlowContext *context, Node *condition)
{
    const Node *platform = node_get(condition, "platform");
    const char *exists = node_get_text(condition, "exists");

    if (platform != NULL)
        node_set(condition, "platform", node_new_bool(names_a_target(context, platform)));
    if (exists != NULL)
        node_set(condition, "exists", node_new_bool(path_exists(context, exists)));
    for (guint i = 0; i < node_length(condition); i++)
        answer_tests(context, node_at(condition, i));
}

/* False if the flow is off in this workspace. `*pending` is set if it depends on the file. */
static bool
flow_may_apply(const FlowContext *context, const Node *flow, const Node **pending)
{
    const Node *when = node_get(flow, "when");

    if (when == NULL)
        return true;
    Node *condition = keep(context, node_copy(when));

    answer_tests(context, condition);
    if (!variables_mentioned(condition, VARIABLES_OF_FILE))
        return condition_holds(condition, context->variables);
    *pending = condition;
    return true;
}

/* Looks through `$switch` and `{pattern}`. */
static const Node *
unwrap(const FlowContext *context, const Node *side, GError **error)
{
    const Node *choice = node_get(side, "$switch");

    if (choice == NULL)
        return node_get(side, "pattern") != NULL ? node_get(side, "pattern") : side;
    const Node *chosen = switch_choose(choice, context->variables);

    if (chosen != NULL)
        return unwrap(context, chosen, error);
    fail_in_flow(context, choice, E_INVALID, "no case of this $switch fits, and it has no default",
                 error);
    return NULL;
}

typedef enum {
    SIDE_PACKAGE,
    SIDE_WORKSPACE,
} Side;

static bool
add_patterns(const FlowContext *context, const Node *given, Side side, GPtrArray *patterns,
             GError **error)
{
    const Node *node = unwrap(context, given, error);

    if (node == NULL)
        return false;
    for (guint i = 0; node->kind == NODE_LIST && i < node_length(node); i++) {
        if (!add_patterns(context, node_at(node, i), side, patterns, error))
            return false;
    }
    if (node->kind != NODE_STRING)
        return true;
    g_autofree char *text =
        g_strconcat(node->text, g_str_has_suffix(node->text, "/") ? "**/*" : "", NULL);
    char *pattern = NULL;

    if (side == SIDE_WORKSPACE && !flow_place(context, text, node, &pattern, error))
        return false;
    if (side == SIDE_PACKAGE)
        pattern = variables_fill(text + (g_str_has_prefix(text, "./") ? 2 : 0), context->variables);
    if (pattern != NULL)
        g_ptr_array_add(patterns, pattern);
    return true;
}

static Kind
kind_of_flow(const Node *flow, const char *universal)
{
    const char *dialect = node_get_text(flow, "dialect");

    for (Kind kind = 0; kind < KIND_FILE; kind++) {
        const char *prefix = DIALECTS[kind].prefix;

        if (dialect != NULL ? g_str_equal(dialect, DIALECTS[kind].dialect)
                            : prefix != NULL && g_str_has_prefix(universal, prefix))
            return kind;
    }
    return KIND_FILE;
}

/* A route with all but its paths. `universal` is its pattern on the package's side. */
static Route
describe_route(const FlowContext *context, const Node *flow, const char *universal,
               const Node *pending)
{
    Kind kind = kind_of_flow(flow, universal);
    const Node *user_options =
        context->workspace->scope == SCOPE_USER ? node_get(flow, "userOptions") : NULL;
    /* OpenPackage's way to say what the dialect does, which also knows what hides what. */
    bool plain_section = kind == KIND_INSTRUCTIONS && pending == NULL &&
                         !transform_changes_content(flow) &&
                         g_strcmp0(node_get_text(flow, "merge"), "composite") == 0;

    return (Route){
        .kind = kind,
        .dialect = plain_section ? DIALECTS[kind].dialect : node_get_text(flow, "dialect"),
        .options = user_options != NULL ? user_options : node_get(flow, "options"),
        .flow = flow,
        .condition = pending,
        .variables = context->variables,
    };
}

static void
add_route(GPtrArray *routes, Route route, const GPtrArray *from, const char *to)
{
    route.from = strings_copy(from);
    route.to = g_strdup(to);
    g_ptr_array_add(routes, g_memdup2(&route, sizeof route));
}

/* The package's side of a flow: `key`, else what its dialect implies. */
static GPtrArray *
universal_patterns(const FlowContext *context, const Node *flow, const char *key, GError **error)
{
    g_autoptr(GPtrArray) patterns = strings_new();

    if (node_get(flow, key) == NULL)
        strings_add_once(patterns, DIALECTS[kind_of_flow(flow, "")].from);
    else if (!add_patterns(context, node_get(flow, key), SIDE_PACKAGE, patterns, error))
        return NULL;
    return g_steal_pointer(&patterns);
}

/* Once anything is at the new place it stays in use, so the choice does not flip between runs. */
static bool
prefers_former(const FlowContext *context, const char *current, const char *former)
{
    g_autofree char *folder = pattern_folder(current);
    g_autofree char *former_top = g_strndup(former, strcspn(former, "/"));

    return !path_exists(context, folder) && path_exists(context, former_top);
}

static void
note_declined(const FlowContext *context, const Node *flow)
{
    g_autoptr(GPtrArray) from = universal_patterns(context, flow, "from", NULL);

    if (context->entry->users_flows && context->target->platform == &context->entry->platform &&
        length_of(from) > 0)
        context->target->declines[kind_of_flow(flow, from->pdata[0])] = true;
}

static bool
export_places(const FlowContext *context, const Node *flow, const Node *to, bool invert,
              GError **error)
{
    const Node *pending = NULL;

    if (!flow_may_apply(context, flow, &pending)) {
        note_declined(context, flow);
        return true;
    }
    const Node *formerly = context->workspace->scope == SCOPE_PROJECT && !context->entry->moved
                               ? node_get(flow, "formerly")
                               : NULL;
    g_autoptr(GPtrArray) from = universal_patterns(context, flow, "from", error);
    g_autoptr(GPtrArray) places = strings_new();
    g_autoptr(GPtrArray) former = strings_new();

    if (from == NULL || !add_patterns(context, to, SIDE_WORKSPACE, places, error) ||
        (formerly != NULL && !add_patterns(context, formerly, SIDE_WORKSPACE, former, error)))
        return false;
    if (from->len == 0 || places->len == 0)
        return true;
    Route route = describe_route(context, flow, from->pdata[0], pending);
    bool stays = former->len > 0 && prefers_former(context, places->pdata[0], former->pdata[0]);
    const GPtrArray *written = stays ? former : places;

    for (guint i = 0; i < written->len && !node_get_bool(flow, "importOnly", false); i++)
        add_route(context->target->routes, route, from, written->pdata[i]);
    /* The inverse of `root/` would claim every file of the project. */
    if (invert && !transform_changes_content(flow) && *(const char *)places->pdata[0] != '*') {
        g_ptr_array_extend_and_steal(places, g_steal_pointer(&former));
        add_route(context->target->imports, route, places, from->pdata[0]);
    }
    return true;
}

bool
flow_export(const FlowContext *context, const Node *flow, bool invert, GError **error)
{
    const Node *user_to = context->workspace->scope == SCOPE_USER ? node_get(flow, "userTo") : NULL;
    const Node *to = unwrap(context, user_to != NULL ? user_to : node_get(flow, "to"), error);

    if (to == NULL)
        return false;
    if (to->kind != NODE_MAP)
        return export_places(context, flow, to, invert, error);
    for (guint i = 0; i < node_length(to); i++) {
        const Node *overrides = node_at(to, i);
        Node *single = keep(context, node_copy(flow));
        Node *place = keep(context, node_new_string(overrides->key));

        place->line = overrides->line;
        node_overlay(single, overrides);
        if (!export_places(context, single, place, invert, error))
            return false;
    }
    return true;
}

bool
flow_import(const FlowContext *context, const Node *flow, GError **error)
{
    const Node *pending = NULL;

    if (!flow_may_apply(context, flow, &pending))
        return true;
    g_autoptr(GPtrArray) to = universal_patterns(context, flow, "to", error);
    g_autoptr(GPtrArray) from = strings_new();

    if (to == NULL || !add_patterns(context, node_get(flow, "from"), SIDE_WORKSPACE, from, error))
        return false;
    for (guint i = 0; i < to->len && from->len > 0; i++)
        add_route(context->target->imports, describe_route(context, flow, to->pdata[i], pending),
                  from, to->pdata[i]);
    return true;
}
