/* For every built-in tool: writing a setting and reading it back loses only what was reported. */
#include "dialect/rule-syntax.h"
#include "dialect/writer.h"
#include "doc/document.h"
#include "platform/target.h"

#include <glib/gstdio.h>

#define ROUNDS 60
#define PICK(random, list) ((list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))])

typedef struct {
    Kind kind;
    Node *(*generate)(GRand *random);
    void (*compare)(const Setting *sent, const GPtrArray *back, const Node *options);
} Dialect;

static const char *const texts[] = {
    "plain",    "two words", "it's \"quoted\"", "back\\slash",    "caf\xc3\xa9", "a=b;c|d",
    "#hash: x", "${TOKEN}",  "Bearer ${TOKEN}", "${LEVEL:-info}", "$(id)",       "line\nbreak",
};

static Node *
random_map(GRand *random, const char *prefix)
{
    Node *map = node_new_map();

    for (int i = g_rand_int_range(random, 1, 3); i > 0; i--) {
        g_autofree char *key = g_strdup_printf("%s_%d", prefix, i);

        node_set_string(map, key, PICK(random, texts));
    }
    return map;
}

static Node *
generate_server(GRand *random)
{
    static const char *const types[] = {"http", "sse"};
    Node *document = node_new_map();
    Node *server = node_set(node_set(document, "mcpServers", node_new_map()), "db", node_new_map());

    if (g_rand_boolean(random)) {
        node_set_string(server, "type", PICK(random, types));
        node_set_string(server, "url", "https://example.invalid/mcp?a=1&b=2");
        if (g_rand_boolean(random))
            node_set(server, "headers", random_map(random, "X"));
        return document;
    }
    node_set_string(server, "command", g_rand_boolean(random) ? "npx" : "${CLAUDE_PLUGIN_ROOT}/go");
    for (Node *args = node_set(server, "args", node_new_list()); node_length(args) < 2;)
        node_append(args, node_new_string(PICK(random, texts)));
    if (g_rand_boolean(random))
        node_set(server, "env", random_map(random, "KEY"));
    if (g_rand_int_range(random, 0, 4) == 0)
        node_set_string(server, "cwd", "sub folder");
    if (g_rand_int_range(random, 0, 6) == 0)
        node_set(server, "disabled", node_new_bool(true));
    return document;
}

/* A variable that is only passed on under its own name says nothing new. */
static void
assert_same_values(const Node *sent, const Node *back)
{
    for (guint i = 0; i < node_length(sent); i++)
        g_assert_cmpstr(node_get_text(back, node_at(sent, i)->key), ==, node_at(sent, i)->text);
    for (guint i = 0; i < node_length(back); i++) {
        g_autofree char *itself = g_strdup_printf("${%s}", node_at(back, i)->key);

        if (node_get(sent, node_at(back, i)->key) == NULL)
            g_assert_cmpstr(node_at(back, i)->text, ==, itself);
    }
}

static const Setting *
only_setting(const GPtrArray *items)
{
    g_assert_cmpuint(items->len, ==, 1);
    return ((const Item *)items->pdata[0])->setting;
}

static void
compare_servers(const Setting *setting, const GPtrArray *items, const Node *options)
{
    const Server *sent = &setting->server;
    const Server *back = &only_setting(items)->server;
    const Node *sse = node_get(node_get(options, "types"), "sse");
    const Node *http = node_get(node_get(options, "types"), "http");
    g_autofree char *sent_args = strings_join(sent->args, "\x1f");
    g_autofree char *back_args = strings_join(back->args, "\x1f");

    /* Some tools find out for themselves which of the two a server speaks. */
    if (sent->transport != TRANSPORT_SSE || sse == NULL || !node_equal(sse, http))
        g_assert_cmpint(back->transport, ==, sent->transport);
    g_assert_cmpstr(back->command, ==, sent->command);
    g_assert_cmpstr(back_args, ==, sent_args);
    g_assert_cmpstr(back->cwd, ==, sent->cwd);
    g_assert_cmpstr(back->url, ==, sent->url);
    g_assert_cmpint(back->disabled, ==, sent->disabled);
    assert_same_values(sent->env, back->env);
    assert_same_values(sent->headers, back->headers);
}

static Node *
generate_hook(GRand *random)
{
    static const char *const headings[][2] = {
        {"SessionStart", NULL}, {"SessionStart", "startup|clear"}, {"PreToolUse", "Bash"},
        {"PreToolUse", NULL},   {"PreToolUse", "mcp__db__.*"},     {"PostToolUse", "Edit|Write"},
        {"Stop", NULL},         {"UserPromptSubmit", NULL},        {"Setup", NULL},
    };
    const char *const *heading = PICK(random, headings);
    Node *document = node_new_map();
    Node *list = node_set(node_set(document, "hooks", node_new_map()), heading[0], node_new_list());
    Node *group = node_append(list, node_new_map());
    Node *handler = node_append(node_set(group, "hooks", node_new_list()), node_new_map());
    g_autofree char *command =
        g_strconcat(g_rand_boolean(random) ? "\"${CLAUDE_PLUGIN_ROOT}/go\" " : "echo ",
                    PICK(random, texts), NULL);

    node_set_string(group, "matcher", heading[1]);
    node_set_string(handler, "type", "command");
    node_set_string(handler, "command", command);
    if (g_rand_boolean(random))
        node_set(handler, "timeout", node_new_int(g_rand_int_range(random, 1, 600)));
    return document;
}

static void
compare_hooks(const Setting *setting, const GPtrArray *items, G_GNUC_UNUSED const Node *options)
{
    const Hook *back = &only_setting(items)->hook;
    const Handler *sent_handler = setting->hook.handlers->pdata[0];
    const Handler *back_handler = back->handlers->pdata[0];

    g_assert_cmpstr(back->form, ==, setting->hook.form);
    g_assert_cmpstr(back->event, ==, setting->hook.event);
    g_assert_cmpstr(back->matcher, ==, setting->hook.matcher);
    g_assert_cmpstr(back_handler->command, ==, sent_handler->command);
    g_assert_cmpint(back_handler->timeout_ms, ==, sent_handler->timeout_ms);
}

static Node *
generate_permissions(GRand *random)
{
    static const char *const rules[] = {
        "Bash(git:*)",    "Bash(npm run test:*)",         "Bash(g++ -v:*)", "Read(./secrets/**)",
        "Edit(./src/**)", "WebFetch(domain:example.org)", "mcp__db",        "mcp__fs__read",
        "WebSearch",
    };
    Node *document = node_new_map();
    int first = g_rand_int_range(random, 0, G_N_ELEMENTS(rules));

    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        Node *list = node_set(document, verdict_key(verdict), node_new_list());

        if (verdict == VERDICT_DENY ? node_length(node_get(document, "ask")) == 0
                                    : g_rand_boolean(random))
            node_append(list, node_new_string(rules[(first + verdict) % G_N_ELEMENTS(rules)]));
    }
    return document;
}

static void
compare_permissions(const Setting *sent, const GPtrArray *items, G_GNUC_UNUSED const Node *options)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        g_autofree char *before = strings_join(sent->rules[verdict], "\n");
        g_autofree char *after = strings_join(only_setting(items)->rules[verdict], "\n");

        g_assert_cmpstr(after, ==, before);
    }
}

static Node *
generate_ignore(GRand *random)
{
    static const char *const lines[] = {
        "*.pem", "secrets/", "/build", "docs/private/", "a/**/b.txt", "\\#odd", "!keep.pem", "x y",
    };
    g_autofree char *text = g_strconcat(PICK(random, lines), "\n/last\n", NULL);

    return node_new_string(text);
}

static void
compare_ignore(const Setting *sent, const GPtrArray *items, G_GNUC_UNUSED const Node *options)
{
    g_autofree char *before = strings_join(sent->patterns, "\n");
    g_autofree char *after = strings_join(only_setting(items)->patterns, "\n");

    g_assert_cmpstr(after, ==, before);
}

/* Goes through the text of the file, as it would on disk. A string is a text file's content. */
static GPtrArray *
read_as_file(Kind kind, const char *path, const Node *document, const Node *options)
{
    GPtrArray *items = g_ptr_array_new_with_free_func((GDestroyNotify)item_free);
    GString *text = g_string_new(document->text);
    g_autoptr(Notes) notes = notes_new();
    g_autoptr(GError) error = NULL;

    if (document->text == NULL)
        document_write(format_of_path(path), document, text);

    g_autoptr(Content) content = content_new_take(text);
    g_autoptr(Item) file = item_new(kind, "file", path, content);
    settings_read(file, NULL, options, items, notes, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(notes_count(notes, NOTE_WARNING), ==, 0);
    return items;
}

/* Returns whether the setting went through with no loss. */
static bool
check_round_trip(const Dialect *dialect, const Route *route, const Item *item)
{
    g_autoptr(GPtrArray) pieces = pieces_new();
    g_autoptr(Notes) notes = notes_new();
    Launcher launcher = {.path = PLUGINS_PATH "/kit/" LAUNCHER_PATH};
    SettingWriter writer = {.item = item,
                            .name = item->name,
                            .options = route->options,
                            .launcher = &launcher,
                            .notes = notes,
                            .pieces = pieces};
    bool written = setting_write(&writer);

    if (notes_count(notes, NOTE_LOSS) > 0)
        return false;
    g_assert_true(written);

    const Piece *first = pieces->pdata[0];
    bool is_text = first->kind == PIECE_LINES;
    g_autoptr(Node) document = is_text ? node_copy(first->value) : pieces_to_document(pieces);
    const char *path = is_text || format_of_path(route->to) != FORMAT_NONE ? route->to : "a.json";
    g_autoptr(GPtrArray) back = read_as_file(dialect->kind, path, document, route->options);
    dialect->compare(item->setting, back, route->options);
    return true;
}

static void
check_universal_form(const Dialect *dialect, const GPtrArray *items)
{
    g_autoptr(GString) text = settings_write_universal(dialect->kind, items);
    g_autoptr(Node) file = node_new_string(text->str);
    g_autoptr(GPtrArray) back =
        read_as_file(dialect->kind, settings_universal_path(dialect->kind), file, NULL);

    dialect->compare(only_setting(items), back, NULL);
}

static void
check_route(const Dialect *dialect, const Route *route, GRand *random)
{
    guint lossless = 0;

    g_test_message("%s", route->to);
    for (guint round = 0; round < ROUNDS; round++) {
        g_autoptr(Node) document = dialect->generate(random);
        g_autoptr(GPtrArray) items =
            read_as_file(dialect->kind, settings_universal_path(dialect->kind), document, NULL);

        check_universal_form(dialect, items);
        lossless += check_round_trip(dialect, route, items->pdata[0]);
    }
    /* Reporting everything as lost must not pass. Some tools have next to no permission rules. */
    if (dialect->kind != KIND_PERMISSION || g_str_has_prefix(route->to, ".claude"))
        g_assert_cmpuint(lossless, >, 0);
}

static void
check_scope(const Dialect *dialect, const char *folder, Scope scope)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Workspace) workspace = workspace_open(folder, scope, &error);
    g_autoptr(Platforms) platforms = platforms_load(workspace, &error);
    g_autoptr(GRand) random = g_rand_new_with_seed(dialect->kind);
    g_autoptr(GPtrArray) ids = strings_new();
    guint routes = 0;

    g_assert_no_error(error);
    for (guint i = 0; i < platforms_all(platforms)->len; i++)
        g_ptr_array_add(ids, g_strdup(((Platform *)platforms_all(platforms)->pdata[i])->id));

    const Targets *targets = platforms_targets(platforms, workspace, ids, &error);
    g_assert_no_error(error);
    for (guint i = 0; i < targets->list->len; i++) {
        const Route *route = target_route(targets->list->pdata[i], dialect->kind);

        if (route != NULL && route->dialect != NULL) {
            check_route(dialect, route, random);
            routes++;
        }
    }
    g_assert_cmpuint(routes, >, 0);
}

static void
test_round_trips(const void *dialect)
{
    g_autofree char *folder = g_dir_make_tmp("outfit-XXXXXX", NULL);

    g_setenv("HOME", folder, TRUE);
    check_scope(dialect, folder, SCOPE_PROJECT);
    check_scope(dialect, folder, SCOPE_USER);
    g_rmdir(folder);
}

static void
test_overlap(void)
{
    static const struct {
        const char *a, *b;
        bool overlap;
    } cases[] = {
        {"Bash(git:*)", "Bash(git push *)", true},
        {"Bash(git status)", "Bash(git push:*)", false},
        {"Bash(npm test)", "Bash(* --force)", true},
        {"Bash", "Read(./.env)", false},
        {"Edit(./src/**)", "Write(*.lock)", true},
        {"Read(/src/**)", "Read(./secrets/**)", false},
        {"mcp__db", "mcp__db__drop", true},
        {"Read", "Read(~/.ssh/**)", true},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PermissionRule) a = permission_rule_parse(cases[i].a);
        g_autoptr(PermissionRule) b = permission_rule_parse(cases[i].b);

        g_assert_cmpint(permission_rules_overlap(a, b), ==, cases[i].overlap);
        g_assert_cmpint(permission_rules_overlap(b, a), ==, cases[i].overlap);
    }
}

int
main(int argc, char **argv)
{
    static const Dialect servers = {KIND_MCP, generate_server, compare_servers};
    static const Dialect hooks = {KIND_HOOK, generate_hook, compare_hooks};
    static const Dialect permissions = {KIND_PERMISSION, generate_permissions, compare_permissions};
    static const Dialect ignore = {KIND_IGNORE, generate_ignore, compare_ignore};

    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/settings/round-trip/mcp", &servers, test_round_trips);
    g_test_add_data_func("/settings/round-trip/hooks", &hooks, test_round_trips);
    g_test_add_data_func("/settings/round-trip/permissions", &permissions, test_round_trips);
    g_test_add_data_func("/settings/round-trip/ignore", &ignore, test_round_trips);
    g_test_add_func("/settings/overlap", test_overlap);
    return g_test_run();
}
