/* The prose dialects, with the options of every built-in tool. */
#include "base/fs.h"
#include "base/glob.h"
#include "dialect/prose.h"
#include "platform/target.h"
#include "render/naming.h"

#define ROUNDS 150
#define SEED 20270102

typedef struct {
    char *folder;
    Workspace *workspace;
    Platforms *platforms;
    const Targets *targets;
} Tools;

static void
tools_set_up(Tools *tools, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();

    tools->folder = g_dir_make_tmp("outfit-XXXXXX", NULL);
    tools->workspace = workspace_open(tools->folder, SCOPE_PROJECT, NULL);
    tools->platforms = platforms_load(tools->workspace, NULL);
    for (guint i = 0; i < platforms_all(tools->platforms)->len; i++)
        g_ptr_array_add(ids, ((Platform *)platforms_all(tools->platforms)->pdata[i])->id);
    tools->targets = platforms_targets(tools->platforms, tools->workspace, ids, NULL);
    g_assert_nonnull(tools->targets);
}

static void
tools_tear_down(Tools *tools, G_GNUC_UNUSED gconstpointer data)
{
    platforms_free(tools->platforms);
    workspace_free(tools->workspace);
    g_assert_true(fs_remove_tree(tools->folder, NULL));
    g_free(tools->folder);
}

static const Route *
route_of(const Tools *tools, const char *id, Kind kind)
{
    for (guint i = 1; i < tools->targets->list->len; i++) {
        const Target *target = tools->targets->list->pdata[i];

        if (g_str_equal(target->platform->id, id))
            return target_route(target, kind);
    }
    g_assert_not_reached();
}

static Item *
read_content(Kind kind, const char *path, Content *content, const Node *options)
{
    g_autoptr(GError) error = NULL;
    Item *item = item_new(kind, "sample", path, content);

    prose_read(item, options, NULL, &error);
    g_assert_no_error(error);
    return item;
}

static Item *
read_text(Kind kind, const char *path, const char *text, const Node *options)
{
    g_autoptr(Content) content = content_new_take(g_string_new(text));

    return read_content(kind, path, content, options);
}

static char *
text_of(Content *content)
{
    g_autoptr(GBytes) bytes = content_read(content, NULL);

    return slice_dup(slice_of_bytes(bytes));
}

static Converted *
convert(const Item *item, const Route *route, bool own)
{
    Conversion conversion = {.prose = item->prose,
                             .body = item->prose->body,
                             .name = item->name,
                             .options = route->options,
                             .own = own};

    return prose_write(&conversion);
}

static Item *
read_back(const Item *source, const Converted *converted, const Route *route)
{
    return read_content(source->kind, route->to,
                        converted->content != NULL ? converted->content : source->content,
                        route->options);
}

static const char *
pick(GRand *random, const char *const *choices)
{
    return choices[g_rand_int_range(random, 0, (gint32)g_strv_length((char **)choices))];
}

#define PICK(random, ...) pick(random, (const char *const[]){__VA_ARGS__, NULL})

static void
add_rule_keys(GRand *random, GString *text)
{
    g_string_append(text,
                    PICK(random, "", "alwaysApply: true\n", "alwaysApply: false\n",
                         "trigger: manual\n", "globs: **/*.c\n", "applyTo: 'a/**,b/*.{c,h}'\n",
                         "paths: ['src/[id]/**', 'docs/a b.md']\n", "Globs: *.md, #x/*\n",
                         "inclusion: fileMatch\nfileMatchPattern: '*.ts'\n"));
}

static void
add_command_keys(GRand *random, GString *text)
{
    g_string_append(text, PICK(random, "", "argument-hint: '[a] [b]'\n", "allowed-tools: Read\n"));
    g_string_append(text, PICK(random, "", "model: sonnet\n", "disable-model-invocation: true\n"));
}

static void
add_agent_keys(GRand *random, GString *text)
{
    g_string_append(text, PICK(random, "", "name: sample\n", "name: The Sample\n"));
    g_string_append(text,
                    PICK(random, "", "tools: Read, Grep, Glob\n", "tools: []\n",
                         "tools: [Read, Edit, Write, Bash]\n", "tools: Read, Bash(git *)\n",
                         "tools: Grep, mcp__db__query, WebFetch\n", "readonly: true\n",
                         "disallowedTools: Write, Edit\n", "disallowedTools: WebFetch\n",
                         "tools: {write: false, edit: false}\n", "permissions: {edit: deny}\n",
                         "tools: [codebase, edit/editFiles, github/*]\n"));
    g_string_append(text, PICK(random, "", "model: opus\n", "color: red\n", "maxTurns: 3\n"));
}

static Item *
random_item(GRand *random, Kind kind)
{
    g_autoptr(GString) text = g_string_new("---\n");

    if (kind == KIND_AGENT || g_rand_boolean(random))
        g_string_append_printf(text, "description: %s\n",
                               PICK(random, "Plain", "Note: be brief", "\"a # b\"", "'true'",
                                    "\"say \\\"hi\\\" \\\\ there\"", "caf\xc3\xa9, \xe2\x9c\x93"));
    g_string_append(text, PICK(random, "", "", "owner: me\n"));
    if (kind == KIND_RULE)
        add_rule_keys(random, text);
    else
        (kind == KIND_COMMAND ? add_command_keys : add_agent_keys)(random, text);
    g_string_append(text, "---\nText");
    for (gint32 i = g_rand_int_range(random, 0, 8); i > 0; i--)
        g_string_append(text, PICK(random, " $ARGUMENTS ", " $0 ", " $1.", " !`git log` ", " $150 ",
                                   "\n---\n", " \"\"\" ''' \\n ", "\n```\n$2\n```\n", " {{args}} ",
                                   " `go!` and `x` ", "\r\n", "\t"));
    g_string_append_c(text, '\n');
    return read_text(kind, "sample.md", text->str, NULL);
}

static bool
names(const Converted *converted, const char *word)
{
    for (guint i = 0; i < converted->losses->len; i++) {
        if (strstr(converted->losses->pdata[i], word) != NULL)
            return true;
    }
    return false;
}

static char *
expanded_globs(const Prose *prose)
{
    g_autoptr(GPtrArray) globs = strings_new();

    for (guint i = 0; i < prose->globs->len; i++)
        g_ptr_array_extend_and_steal(globs, glob_expand_braces(prose->globs->pdata[i]));
    return strings_join(globs, "|");
}

static bool
may_use(const Prose *prose, const char *tool)
{
    return !strings_contain(prose->rights.denied, tool) &&
           (prose->rights.allowed == NULL || strings_contain(prose->rights.allowed, tool));
}

static void
assert_rights_kept(const Prose *before, const Prose *after, const Converted *converted)
{
    const char *tools[] = {"Read", "Grep", "Glob", "Bash", "WebFetch"};

    if (prose_is_read_only(before))
        g_assert_true(prose_is_read_only(after));
    for (guint i = 0; i < G_N_ELEMENTS(tools) && !names(converted, "tool"); i++)
        g_assert_cmpint(may_use(before, tools[i]), ==, may_use(after, tools[i]));
}

static void
assert_keys_kept(const Prose *before, const Prose *after, const Converted *converted)
{
    for (guint i = 0; i < before->extras->len; i++) {
        const Node *value = before->extras->pdata[i];
        bool kept = node_get(after->header, value->key) != NULL;

        /* A tool may have it under another name. */
        for (guint j = 0; j < after->extras->len; j++)
            kept |= node_equal(value, after->extras->pdata[j]);
        g_assert_true(kept || names(converted, value->key));
    }
}

static char *
universal_body(const Item *item)
{
    g_autoptr(Content) content = prose_write_universal(item);
    g_autoptr(Item) twin = read_content(item->kind, "sample.md", content, NULL);

    g_assert_cmpint(twin->prose->activation, ==, item->prose->activation);
    if (item->kind == KIND_AGENT)
        g_assert_cmpint(prose_is_read_only(twin->prose), ==, prose_is_read_only(item->prose));

    /* A body in a TOML string has plain line ends. */
    GString *body = g_string_new_len(twin->prose->body.data, (gssize)twin->prose->body.size);
    string_replace_all(body, "\r\n", "\n");
    return g_string_free(body, FALSE);
}

static void
assert_round_trip(const Item *source, const Route *route)
{
    g_autoptr(Converted) converted = convert(source, route, false);
    g_autoptr(Item) back = read_back(source, converted, route);
    g_autofree char *globs = expanded_globs(source->prose);
    g_autofree char *globs_back = expanded_globs(back->prose);
    g_autofree char *body = universal_body(source);
    g_autofree char *body_back = universal_body(back);

    g_assert_cmpint(back->prose->activation, ==, source->prose->activation);
    g_assert_cmpstr(globs_back, ==, globs);
    if (!names(converted, "description"))
        g_assert_cmpstr(back->prose->description, ==, source->prose->description);
    if (!names(converted, "evaluated"))
        g_assert_cmpstr(body_back, ==, body);
    assert_keys_kept(source->prose, back->prose, converted);
    if (source->kind == KIND_AGENT)
        assert_rights_kept(source->prose, back->prose, converted);

    if (!back->prose->altered) {
        g_autoptr(Converted) again = convert(back, route, true);

        g_assert_null(again->content);
        g_assert_cmpuint(again->losses->len, ==, 0);
    }
}

static void
test_round_trip(Tools *tools, gconstpointer data)
{
    Kind kind = (Kind)GPOINTER_TO_INT(data);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    guint trips = 0;

    for (guint round = 0; round < ROUNDS; round++) {
        g_autoptr(Item) source = random_item(random, kind);
        g_autofree char *text = text_of(source->content);

        for (guint i = 0; i < tools->targets->list->len; i++) {
            const Route *route = target_route(tools->targets->list->pdata[i], kind);

            if (route == NULL || node_get(route->options, "element_of") != NULL ||
                prose_obstacle(source->prose, route->options, false) != NULL)
                continue;
            if (g_test_verbose())
                g_printerr("%s:\n%s", route->to, text);
            assert_round_trip(source, route);
            trips++;
        }
    }
    g_assert_cmpuint(trips, >, ROUNDS * 8);
}

static void
test_skill_round_trip(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

    for (guint round = 0; round < ROUNDS; round++) {
        g_autoptr(Item) command = random_item(random, KIND_COMMAND);
        g_autoptr(Item) source = read_content(KIND_SKILL, "SKILL.md", command->content, NULL);
        g_autoptr(Converted) converted = prose_write_skill(
            &(Conversion){.prose = source->prose, .body = source->prose->body, .name = "sample"});
        g_autoptr(Item) back = read_content(KIND_SKILL, "SKILL.md", converted->content, NULL);
        g_autoptr(Converted) again = prose_write_skill(
            &(Conversion){.prose = back->prose, .body = back->prose->body, .name = "sample"});

        g_assert_true(back->prose->strict);
        g_assert_cmpstr(back->prose->title, ==, "sample");
        g_assert_true(slice_equal(back->prose->body, source->prose->body));
        if (source->prose->description != NULL)
            g_assert_cmpstr(back->prose->description, ==, source->prose->description);
        assert_keys_kept(source->prose, back->prose, converted);
        g_assert_null(again->content);
    }
}

static char *
carry_back(const char *text, Kind kind, const Route *route, const char *old, const char *new)
{
    g_autoptr(Item) source = read_text(kind, "sample.md", text, NULL);
    g_autoptr(Converted) converted = convert(source, route, false);
    g_autoptr(Item) before = read_back(source, converted, route);
    g_autofree char *written = text_of(before->content);
    g_autoptr(GString) edited = g_string_new(written);

    g_assert_cmpuint(g_string_replace(edited, old, new, 1), ==, 1);
    g_autoptr(Item) after = read_text(kind, route->to, edited->str, route->options);
    g_autoptr(Content) result = prose_carry_back(source, before, after);
    return text_of(result);
}

static void
test_carry_back(Tools *tools, G_GNUC_UNUSED gconstpointer data)
{
    const char *command = "---\nmodel: opus # fast enough\n---\nFix $0 in $ARGUMENTS\nfor $150\n";
    g_autofree char *reworded =
        carry_back(command, KIND_COMMAND, route_of(tools, "gemini", KIND_COMMAND), "Fix", "Mend");
    g_autofree char *renumbered = carry_back(
        command, KIND_COMMAND, route_of(tools, "opencode", KIND_COMMAND), "Fix $1", "Fix $2");
    g_autofree char *rescoped = carry_back("---\npaths: ['*.c']\nowner: me\n---\nText\n", KIND_RULE,
                                           route_of(tools, "cursor", KIND_RULE), "*.c", "*.h,*.y");
    g_autoptr(Item) rule = read_text(KIND_RULE, "sample.md", rescoped, NULL);
    g_autofree char *globs = expanded_globs(rule->prose);

    g_assert_cmpstr(reworded, ==,
                    "---\nmodel: opus # fast enough\n---\nMend $0 in $ARGUMENTS\nfor $150\n");
    g_assert_cmpstr(renumbered, ==,
                    "---\nmodel: opus # fast enough\n---\nFix $1 in $ARGUMENTS\nfor $150\n");
    g_assert_cmpstr(globs, ==, "*.h|*.y");
    g_assert_cmpstr(node_get_text(rule->prose->header, "owner"), ==, "me");
}

static void
test_naming(void)
{
    g_autofree char *colon = naming_flatten(NAMING_COLON, "bmad", "bmm/agents/pm.md");
    g_autofree char *dash = naming_flatten(NAMING_DASH, "bmad", "core\\tools\\a.md.md");

    g_assert_cmpstr(colon, ==, "bmad:bmm:agents:pm");
    g_assert_cmpstr(dash, ==, "bmad-core-tools-a.md");
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_setenv("HOME", "/nonexistent", TRUE); /* No platforms.jsonc of the user's. */
    for (Kind kind = KIND_RULE; kind <= KIND_AGENT; kind++) {
        g_autofree char *path = g_strconcat("/prose/round-trip/", kind_key(kind), NULL);

        g_test_add(path, Tools, GINT_TO_POINTER(kind), tools_set_up, test_round_trip,
                   tools_tear_down);
    }
    g_test_add_func("/prose/round-trip/skills", test_skill_round_trip);
    g_test_add("/prose/carry-back", Tools, NULL, tools_set_up, test_carry_back, tools_tear_down);
    g_test_add_func("/prose/naming", test_naming);
    return g_test_run();
}
