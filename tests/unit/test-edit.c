/* The layout that edits give. tests/e2e/test_documents.py checks their meaning at random. */
#include "doc/edit.h"
#include "doc/section.h"

#define MANY 10000

/* Applies one edit, whose key is dotted and whose value is JSON. */
static char *
edit_text(const char *name, const char *text, EditKind kind, const char *dotted, const char *json,
          char **traces, GError **error)
{
    g_auto(GStrv) key = g_strsplit(dotted, ".", -1);
    g_autoptr(Node) value = document_parse(FORMAT_JSON, slice_of(json), "value", NULL);
    Edit edit = {kind, (const char *const *)key, value, 0};
    g_autoptr(GBytes) result =
        edit_apply(format_of_path(name), slice_of(text), name, &edit, 1, traces, error);

    return result == NULL ? NULL : slice_dup(slice_of_bytes(result));
}

static void
test_added_entries_follow_the_file(void)
{
    static const char *const cases[][3] = {
        {"f.json", "", "{\n  \"s\": {\n    \"n\": {\n      \"k\": 1\n    }\n  }\n}\n"},
        {"f.json", "{\"s\":{\"a\":1}}", "{\"s\":{\"a\":1,\"n\":{\"k\":1}}}"},
        {"f.json", "{\r\n\t\"s\": { },\r\n}",
         "{\r\n\t\"s\": {\r\n\t\t\"n\": {\r\n\t\t\t\"k\": 1,\r\n\t\t},\r\n\t},\r\n}"},
        {"f.json", "{\"s\": {\n  \"a\": 1 // why\n}}",
         "{\"s\": {\n  \"a\": 1, // why\n  \"n\": {\n    \"k\": 1\n  }\n}}"},
        {"f.toml", "", "[s.n]\nk = 1\n"},
        {"f.toml", "[s.a]\nx = 1\n\n# Mine\n[t]", "[s.a]\nx = 1\n\n[s.n]\nk = 1\n\n# Mine\n[t]"},
        {"f.toml", "s.a = 1\nt = 2\n", "s.a = 1\ns.n = { k = 1 }\nt = 2\n"},
        {"f.toml", "s = { a = 1 }\n", "s = { a = 1, n = { k = 1 } }\n"},
        {"f.yml", "s: ~ # why\nt: 1\n", "s: # why\n  \"n\":\n    k: 1\nt: 1\n"},
        {"f.yml", "s:\n    a: 1\n# Mine\nt: 1",
         "s:\n    a: 1\n    \"n\":\n        k: 1\n# Mine\nt: 1"},
        {"f.yml", "t: |\n  open", "s:\n  \"n\":\n    k: 1\nt: |\n  open"},
        {"f.yml", "{}\n", "s:\n  \"n\":\n    k: 1\n"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *name = cases[i][0];
        g_autofree char *traces = NULL;
        g_autofree char *added =
            edit_text(name, cases[i][1], EDIT_SET, "s.n", "{\"k\":1}", &traces, NULL);
        g_assert_cmpstr(added, ==, cases[i][2]);
        g_autofree char *removed = edit_text(name, added, EDIT_REMOVE, "s.n", "", &traces, NULL);
        g_assert_cmpstr(removed, ==, cases[i][1]);
        g_assert_null(traces);
    }
}

static void
test_comments_stay(void)
{
    static const char manifest[] = "deps:\n- name: a # why\n  version: ^1\n# Mine\n- name: b\n";
    g_autofree char *replaced = edit_text("f.yml", manifest, EDIT_REPLACE_ELEMENT, "deps",
                                          "{\"name\": \"a\", \"for\": [\"x\"]}", NULL, NULL);
    g_autofree char *removed =
        edit_text("f.yml", manifest, EDIT_REMOVE_ELEMENT, "deps", "", NULL, NULL);
    g_autofree char *traces = g_strdup("$/s=made");
    g_autofree char *emptied =
        edit_text("f.json", "{\"s\": { // Mine\n\"n\": 1}}", EDIT_REMOVE, "s.n", "", &traces, NULL);

    g_assert_cmpstr(replaced, ==, "deps:\n- name: a # why\n  for:\n  - x\n# Mine\n- name: b\n");
    g_assert_cmpstr(removed, ==, "deps:\n# Mine\n- name: b\n");
    g_assert_cmpstr(emptied, ==, "{\"s\": { // Mine\n}}");
}

static void
test_refusals(void)
{
    static const char *const cases[][3] = {
        {"f.json", "{\n\"s\": []}", "f.json:2: \"s\" must be a map"},
        {"f.json", "[1]", "f.json:1: the document must be a map"},
        {"f.yml", "t: &t {a: 1}\ns: *t", "f.yml:2: \"s\" is an alias"},
        {"f.yml", "s: &s\n  a: 1\nt: *s", "f.yml: this file cannot be edited without changing"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(edit_text(cases[i][0], cases[i][1], EDIT_SET, "s.n", "1", NULL, &error));
        g_assert_true(g_str_has_prefix(error->message, cases[i][2]));
    }
}

static void
test_traces_cannot_add_or_take_content(void)
{
    g_autofree char *traces = g_strdup("$/s=%7B%22run%22%3A1%7D $/t=made $=made junk =%");
    g_autofree char *result = edit_text("f.json", "{\"s\": {\"n\": 1}, \"t\": [1]}", EDIT_REMOVE,
                                        "s.n", "", &traces, NULL);

    g_assert_cmpstr(result, ==, "{\"s\": {}, \"t\": [1]}");
}

static void
test_many_edits(void)
{
    static const char *const cases[][2] = {
        {"f.json", "{\"s\": {\"a\": 1}}"}, {"f.toml", "[s.a]\n"}, {"f.yml", "s:\n  a: 1\n"}};
    g_autoptr(Node) value = document_parse(FORMAT_JSON, slice_of("{\"k\": [1]}"), "value", NULL);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree Edit *adds = g_new(Edit, MANY);
    g_autofree Edit *removes = g_new(Edit, MANY);

    for (guint i = 0; i < MANY; i++) {
        g_autofree char *dotted = g_strdup_printf("s.n%u", i);
        g_ptr_array_add(keys, g_strsplit(dotted, ".", -1));
        adds[i] = (Edit){EDIT_SET, keys->pdata[i], value, 0};
        removes[i] = (Edit){EDIT_REMOVE, keys->pdata[i], NULL, 0};
    }
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Format format = format_of_path(cases[i][0]);
        Slice text = slice_of(cases[i][1]);
        g_autoptr(GBytes) added = edit_apply(format, text, "f", adds, MANY, NULL, NULL);
        g_autoptr(Node) root = document_parse(format, slice_of_bytes(added), "f", NULL);
        g_autoptr(GBytes) removed =
            edit_apply(format, slice_of_bytes(added), "f", removes, MANY, NULL, NULL);

        g_assert_cmpuint(node_length(node_get(root, "s")), ==, MANY + 1);
        g_assert_true(slice_equal(slice_of_bytes(removed), text));
    }
}

static void
set_section(char **text, const char *name, const char *body, char **traces)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) result = sections_apply(MARKERS_HTML, slice_of(*text), "f.md",
                                              &(SectionEdit){name, body}, 1, traces, &error);

    g_assert_no_error(error);
    g_free(*text);
    *text = slice_dup(slice_of_bytes(result));
}

static void
test_sections_leave_in_any_order(void)
{
    static const char *const texts[] = {
        "",       "\n",           "Mine",
        "Mine\n", "Mine\r",       "Mine\n\n\n",
        "A\r\nB", "\xEF\xBB\xBF", "<!-- package: z -->\n<!-- -->",
    };
    static const char *const names[] = {"a", "b", "c"};

    for (size_t run = 0; run < G_N_ELEMENTS(texts) * 6; run++) {
        g_autofree char *text = g_strdup(texts[run / 6]);
        g_autofree char *traces = NULL;
        for (size_t i = 0; i < 3; i++)
            set_section(&text, names[i], "One\nTwo", &traces);
        for (size_t i = 0; i < 3; i++)
            set_section(&text, names[(run + i * (1 + run % 2)) % 3], NULL, &traces);
        g_assert_cmpstr(text, ==, texts[run / 6]);
        g_assert_null(traces);
    }
}

static void
test_section_markers(void)
{
    g_autofree char *text = g_strdup("A\r\n<!--PACKAGE:  a-->\r\nOld\r\n<!---->\r\nB");
    g_autoptr(GError) error = NULL;

    set_section(&text, "a", "<!-- -->\n<!-- package: b -->", NULL);
    g_assert_cmpstr(text, ==,
                    "A\r\n<!--PACKAGE:  a-->\r\n<!-- quoted -->\r\n<!-- quoted package: b -->\r\n"
                    "<!---->\r\nB");
    g_assert_null(sections_parse(
        MARKERS_HASH, slice_of("x\n# outfit: a\n# outfit: b\n# outfit: end"), "f", &error));
    g_assert_true(g_str_has_prefix(error->message, "f:2: the section for a is never closed"));
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/edit/added-entries-follow-the-file", test_added_entries_follow_the_file);
    g_test_add_func("/edit/comments-stay", test_comments_stay);
    g_test_add_func("/edit/refusals", test_refusals);
    g_test_add_func("/edit/untrusted-traces", test_traces_cannot_add_or_take_content);
    g_test_add_func("/edit/many", test_many_edits);
    g_test_add_func("/section/any-order", test_sections_leave_in_any_order);
    g_test_add_func("/section/markers", test_section_markers);
    return g_test_run();
}
