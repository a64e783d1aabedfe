#include "base/limits.h"
#include "doc/document.h"
#include "doc/frontmatter.h"

#include <string.h>

static Node *
parse(const char *name, const char *text)
{
    g_autoptr(GError) error = NULL;
    Node *node = document_parse(format_of_path(name), slice_of(text), name, &error);

    g_assert_no_error(error);
    return node;
}

static void
assert_json(const Node *node, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);

    json_write_compact(node, out);
    g_assert_cmpstr(out->str, ==, expected);
}

static void
assert_refused(const char *name, Slice text, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_auto(Frontmatter) parts = {0};

    if (g_str_has_suffix(name, ".md"))
        g_assert_false(frontmatter_parse(text, name, &parts, &error));
    else
        g_assert_null(document_parse(format_of_path(name), text, name, &error));
    if (!g_str_has_prefix(error->message, message))
        g_assert_cmpstr(error->message, ==, message);
}

static void
test_large_map(void)
{
    g_autoptr(Node) map = node_new_map();

    for (int i = 0; i < 100; i++)
        node_set_take(map, g_strdup_printf("k%d", i), node_new_int(i));
    g_assert_true(node_unset(map, "k3"));
    node_set(map, "k50", node_new_int(-1));
    g_assert_null(node_get(map, "k3"));
    g_assert_cmpint(node_get_int(map, "k99", 0), ==, 99);
    g_assert_cmpstr(node_text(node_at(map, 49)), ==, "-1");
    g_assert_cmpuint(node_length(map), ==, 99);
}

static void
test_equal_by_value(void)
{
    g_autoptr(Node) json = parse("f.json", "{\"a\": 1.0, \"b\": [31, \"1\"]}");
    g_autoptr(Node) toml = parse("f.toml", "b = [0x1F, '1']\na = 1");
    g_autoptr(Node) other = parse("f.yml", "a: 1\nb: [31, 1]");
    Digest digests[] = {node_digest(json), node_digest(toml), node_digest(other)};

    g_assert_true(node_equal(json, toml));
    g_assert_false(node_equal(json, other));
    g_assert_true(digest_equal(&digests[0], &digests[1]));
    g_assert_false(digest_equal(&digests[0], &digests[2]));
}

static void
test_layers(void)
{
    g_autoptr(Node) layer = parse("f.yml", "{a: {y: 2}, b: [2]}");
    g_autoptr(Node) merged = parse("f.yml", "{a: {x: 1}, b: [1], c: 1}");
    g_autoptr(Node) overlaid = node_copy(merged);

    node_merge(merged, layer);
    assert_json(merged, "{\"a\":{\"x\":1,\"y\":2},\"b\":[2],\"c\":1}");
    node_overlay(overlaid, layer);
    assert_json(overlaid, "{\"a\":{\"y\":2},\"b\":[2],\"c\":1}");
    assert_json(node_ensure(overlaid, "b", NODE_LIST), "[2]");
    assert_json(node_ensure(overlaid, "c", NODE_MAP), "{}");
}

static void
test_values(void)
{
    static const char *const cases[][3] = {
        {"f.json", "\xEF\xBB\xBF// none\r\n", "{}"},
        {"f.JSON", "{\"a\":1 /* x **/ ,\"b\":0.10,}", "{\"a\":1,\"b\":0.10}"},
        {"f.json", "[\"a\\u0000b\\ud83d\", \"\\ud83d\\ude80\"]",
         "[\"a\uFFFD"
         "b\uFFFD\",\"🚀\"]"},
        {"f.toml", "a = +1_000\nb = 2001-02-03 04:05:06Z",
         "{\"a\":1000,\"b\":\"2001-02-03 04:05:06Z\"}"},
        {"f.toml", "a = \"\"\"\r\nx\\\r\n  y\r\n\"\"\"\"", "{\"a\":\"xy\\n\\\"\"}"},
        {"f.yml", "a: [yes, True, ~, .5, 1.2.3, '1', !!str 2]",
         "{\"a\":[\"yes\",true,null,0.5,\"1.2.3\",\"1\",\"2\"]}"},
        {"f.yml", "a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  y: 3\n---\n",
         "{\"a\":{\"x\":1,\"y\":2},\"b\":{\"y\":3,\"x\":1}}"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Node) node = parse(cases[i][0], cases[i][1]);
        assert_json(node, cases[i][2]);
    }
}

static void
test_errors(void)
{
    static const char *const cases[][3] = {
        {"f.json", "{\n\"a\": 1\n\"b\": 2}", "f.json:3: expected a comma or }"},
        {"f.json", "{\n\"a\": [\n1,", "f.json:2: this [ is never closed"},
        {"f.json", "{\"a\": 1,\n\"a\": 2}", "f.json:2: the key \"a\" is already set on line 1"},
        {"f.json", "{\"a\": \"C:\\dir\"}", "f.json:1: this string has a backslash"},
        {"f.json", "{'a': 1}", "f.json:1: JSON takes double quotes"},
        {"f.json", "{\n<<<<<<< HEAD",
         "f.json:2: expected a key in double quotes, found a git conf"},
        {"f.json",
         "{\"a\":\u00A0"
         "1}",
         "f.json:1: expected a value, found the invisible character"},
        {"f.json", "{\n\"caf\xE9\": 1}", "f.json:2: the byte 0xE9 is not valid UTF-8"},
        {"f.toml", "a = 1\n[b\n", "f.toml:2: this table header is never closed"},
        {"f.toml", "[a]\n[b]\n[a]", "f.toml:3: the key \"a\" is already set on line 1"},
        {"f.toml", "a = {b = 1}\n[a.c]", "f.toml:2: the key \"a\" is already set on line 1"},
        {"f.toml", "a = text", "f.toml:1: expected a value (text must be in quotes), found `text`"},
        {"f.toml", "a = 2001-02-30", "f.toml:1: this is not a valid number or date"},
        {"f.yml", "a:\n\tb: 1", "f.yml:2: this line is indented with a tab"},
        {"f.yml", "é: 1\nb: [1,\n2", "f.yml:2: this [ is never closed"},
        {"f.yml", "a: 1\na: 2", "f.yml:2: the key \"a\" is already set on line 1"},
        {"f.yml", "a: 1\n---\nb: 2", "f.yml:3: a second YAML document"},
        {"f.yml", "a: *b", "f.yml:1: *b refers to no anchor"},
        {"f.md", "---\rglobs: x\r---\r", "f.md:1: this line ends in a carriage return"},
        {"f.md", "---\nMy rule\nglobs: x\n---\n", "f.md:3: a colon is out of place"},
        {"f.md", "\n---\nname: a\nBody", "f.md:2: this frontmatter is never closed"},
        {"f.md", "---\nname: a\nb: caf\xE9\n---\n", "f.md:3: the byte 0xE9 is not valid UTF-8"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], slice_of(cases[i][1]), cases[i][2]);
    assert_refused("f.json", (Slice){"\xFF\xFE{\0}\0", 6},
                   "f.json:1: this file is saved as UTF-16");
    assert_refused("f.md", (Slice){"-\0-\0-\0", 6}, "f.md:1: this file is saved as UTF-16");
}

static char *
repeat(const char *before, const char *text, guint times, const char *after)
{
    GString *out = g_string_new(before);

    for (guint i = 0; i < times; i++)
        g_string_append(out, text);
    return g_string_free(g_string_append(out, after), FALSE);
}

static void
test_nesting_limit(void)
{
    static const char *const names[] = {"f.json", "f.yml"};
    g_autofree char *closers = g_strnfill(LIMIT_NESTING, ']');
    g_autofree char *deepest = repeat("", "[", LIMIT_NESTING, closers);
    g_autofree char *brackets = repeat("", "[", 100000, "");
    g_autofree char *arrays = repeat("a = ", "[", 100000, "");
    g_autofree char *dots = repeat("", "a.", 100000, "a = 1");
    g_autofree char *aliased =
        g_strdup_printf("- &a %.*s\n- [*a]", 2 * LIMIT_NESTING - 2, deepest + 1);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *message = g_strconcat(names[i], ":1: past the nesting limit of 128", NULL);
        node_free(parse(names[i], deepest));
        assert_refused(names[i], slice_of(brackets), message);
    }
    assert_refused("f.toml", slice_of(arrays), "f.toml:1: past the nesting limit of 128");
    assert_refused("f.toml", slice_of(dots), "f.toml:1: past the nesting limit of 128");
    assert_refused("f.yml", slice_of(aliased), "f.yml:2: past the nesting limit of 128");
}

static void
test_size_limits(void)
{
    g_autofree char *config = g_strnfill(LIMIT_CONFIG_BYTES + 1, ' ');
    g_autofree char *header = repeat("---\na: ", "x", LIMIT_FRONTMATTER_BYTES, "\n---\n");
    g_autofree char *tags = repeat("", "%TAG !a! b\n", LIMIT_YAML_TAGS + 1, "---\n");
    g_autoptr(GString) aliases = g_string_new("k0: &k0 [x]\n");

    for (int i = 0; i < 40; i++)
        g_string_append_printf(aliases, "k%d: &k%d [*k%d, *k%d]\n", i + 1, i + 1, i, i);
    assert_refused("f.json", slice_of(config), "f.json: past the config size limit of 64 MiB");
    assert_refused("f.md", slice_of(header), "f.md: past the frontmatter size limit of 1 MiB");
    assert_refused("f.yml", slice_of(tags), "f.yml: past the YAML %TAG directive limit of 1000");
    assert_refused("f.yml", slice_of(aliases->str),
                   "f.yml: past the YAML alias expansion limit of 64 MiB");
}

static void
test_written_forms(void)
{
    static const char *const cases[][2] = {
        {"f.yml",
         "t:\n  u:\n    a: |\n      say \"hi\"\n      🚀\nl:\n  - v: \"1.10\"\n    w: \"no\"\n"},
        {"f.toml", "[t.u]\na = \"\"\"\nsay \"hi\"\n🚀\n\"\"\"\n\n[[l]]\nv = \"1.10\"\nw = \"no\"\n"},
    };
    g_autoptr(Node) node = parse(cases[0][0], cases[0][1]);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        document_write(format_of_path(cases[i][0]), node, out);
        g_assert_cmpstr(out->str, ==, cases[i][1]);
    }
}

static void
test_loose_frontmatter(void)
{
    static const char *const cases[][2] = {
        {"globs: **/*\nalwaysApply: false", "{\"globs\":\"**/*\",\"alwaysApply\":false}"},
        {"globs: *.ts,*.js # sources", "{\"globs\":\"*.ts,*.js\"}"},
        {"globs: [**/*.{c,h}, \"x\"]", "{\"globs\":[\"**/*.{c,h}\",\"x\"]}"},
        {"globs: \"*.c\", \"*.h\"", "{\"globs\":[\"*.c\",\"*.h\"]}"},
        {"globs: *rc", "{\"globs\":\"*rc\"}"},
        {"a: &x [1]\nb: *x\nc: *.c", "{\"a\":[1],\"b\":[1],\"c\":\"*.c\"}"},
        {"paths:\n\t- **/*.c\n\t- src", "{\"paths\":[\"**/*.c\",\"src\"]}"},
        {"paths:\n- *.c\nname: a", "{\"paths\":[\"*.c\"],\"name\":\"a\"}"},
        {"meta:\n  note: a: b\n  n: 1", "{\"meta\":{\"note\":\"a: b\",\"n\":1}}"},
        {"description: Use for: audits\n  of PR #1",
         "{\"description\":\"Use for: audits of PR #1\"}"},
        {"description: Fix issue #12", "{\"description\":\"Fix issue #12\"}"},
        {"description: One\ntwo\nname: a", "{\"description\":\"One two\",\"name\":\"a\"}"},
        {"description: \"Say \"hi\"\"", "{\"description\":\"Say \\\"hi\\\"\"}"},
        {"description: \"a\" or \"b\"", "{\"description\":\"\\\"a\\\" or \\\"b\\\"\"}"},
        {"description: |\n  a: #b\nglobs: *", "{\"description\":\"a: #b\\n\",\"globs\":\"*\"}"},
        {"argument-hint: [a] [b]", "{\"argument-hint\":\"[a] [b]\"}"},
        {"argument-hint: [file]", "{\"argument-hint\":\"[file]\"}"},
        {"color: #00ff7f", "{\"color\":\"#00ff7f\"}"},
        {"name: a\nname: b", "{\"name\":\"b\"}"},
        {"globs:\u00A0*.c", "{\"globs\":\"*.c\"}"},
        {"Description: Fix #12", "{\"Description\":\"Fix #12\"}"},
        {"alwaysApply:true", "{\"alwaysApply\":true}"},
        {"name: a\n tools: Read", "{\"name\":\"a\",\"tools\":\"Read\"}"},
        {"description: a\n globs: *.c", "{\"description\":\"a\",\"globs\":\"*.c\"}"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("---\n", cases[i][0], "\n---\nBody", NULL);
        g_autoptr(GError) error = NULL;
        g_auto(Frontmatter) parts = {0};

        frontmatter_parse(slice_of(text), "f.md", &parts, &error);
        g_assert_no_error(error);
        assert_json(parts.fields, cases[i][1]);
        g_assert_false(parts.strict);
    }
}

static void
test_fences(void)
{
    static const struct {
        const char *text;
        const char *fields;
        const char *body;
        guint body_line;
        bool strict;
    } cases[] = {
        {"---\na: b # why\n---\nBody", "{\"a\":\"b\"}", "Body", 4, true},
        {"--- \r\na: b\r\n---\t\r\nBody\r\n", "{\"a\":\"b\"}", "Body\r\n", 4, true},
        {"\xEF\xBB\xBF---\na: b\n---", "{\"a\":\"b\"}", "", 4, false},
        {"\n\n---\na: b\n---\nBody", "{\"a\":\"b\"}", "Body", 6, false},
        {"---\n---\nBody", "{}", "Body", 3, true},
        {"---\nJust prose.\n---\nBody", "{}", "---\nJust prose.\n---\nBody", 1, true},
        {"\xEF\xBB\xBF# Title", "{}", "# Title", 1, true},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Frontmatter) parts = {0};

        g_assert_true(frontmatter_parse(slice_of(cases[i].text), "f.md", &parts, NULL));
        assert_json(parts.fields, cases[i].fields);
        g_assert_true(slice_equal(parts.body, slice_of(cases[i].body)));
        g_assert_cmpuint(parts.body_line, ==, cases[i].body_line);
        g_assert_cmpint(parts.strict, ==, cases[i].strict);
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/node/large-map", test_large_map);
    g_test_add_func("/node/equal-by-value", test_equal_by_value);
    g_test_add_func("/node/layers", test_layers);
    g_test_add_func("/document/values", test_values);
    g_test_add_func("/document/errors", test_errors);
    g_test_add_func("/document/nesting-limit", test_nesting_limit);
    g_test_add_func("/document/size-limits", test_size_limits);
    g_test_add_func("/document/written-forms", test_written_forms);
    g_test_add_func("/frontmatter/loose", test_loose_frontmatter);
    g_test_add_func("/frontmatter/fences", test_fences);
    return g_test_run();
}
