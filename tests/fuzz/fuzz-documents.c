#include "doc/edit.h"
#include "doc/frontmatter.h"
#include "doc/section.h"
#include "fuzz.h"

#include <string.h>

#define NEW_KEY "added by the fuzzer"

static Slice
text_of(const GString *text)
{
    return (Slice){text->str, text->len};
}

/* Whatever is read can be written, and then reads back the same. */
static void
check_round_trip(Format format, Slice input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) read = document_parse(format, input, "input", &error);
    g_autoptr(GString) written = g_string_new(NULL);

    g_assert_true((read == NULL) == (error != NULL));
    if (read == NULL)
        return;
    document_write(format, read, written);
    g_autoptr(Node) again = document_parse(format, text_of(written), "output", &error);
    g_assert_no_error(error);
    g_assert_true(node_equal(read, again));

    Digest first = node_digest(read);
    Digest second = node_digest(again);
    g_assert_true(digest_equal(&first, &second));
}

void
fuzz_json(Slice input)
{
    check_round_trip(FORMAT_JSON, input);
}

void
fuzz_toml(Slice input)
{
    check_round_trip(FORMAT_TOML, input);
}

void
fuzz_yaml(Slice input)
{
    check_round_trip(FORMAT_YAML, input);
}

void
fuzz_frontmatter(Slice input)
{
    g_autoptr(GError) error = NULL;
    g_auto(Frontmatter) read = {0};
    g_auto(Frontmatter) again = {0};
    g_autoptr(GString) written = g_string_new(NULL);

    if (!frontmatter_parse(input, "input", &read, NULL) || node_length(read.fields) == 0)
        return;
    frontmatter_write(read.fields, read.body, written);
    frontmatter_parse(text_of(written), "output", &again, &error);
    g_assert_no_error(error);
    g_assert_true(again.strict);
    g_assert_true(node_equal(read.fields, again.fields));
    g_assert_true(slice_equal(read.body, again.body));
}

/* Adds the text to itself as a section, and takes it out again. */
static void
check_sections(Markers markers, Slice input)
{
    g_autofree char *body = section_normalize(markers, input);
    g_autofree char *twice = section_normalize(markers, slice_of(body));
    g_autofree char *traces = NULL;
    SectionEdit edit = {NEW_KEY, twice};

    g_assert_true(!slice_is_text(input) || g_str_equal(body, twice));
    g_autoptr(GBytes) added = sections_apply(markers, input, "input", &edit, 1, &traces, NULL);
    if (added == NULL || !slice_is_text(input) || slice_find(input, NEW_KEY) != NULL)
        return;

    edit.body = NULL;
    g_autoptr(GBytes) removed =
        sections_apply(markers, slice_of_bytes(added), "output", &edit, 1, &traces, NULL);
    g_assert_true(slice_equal(slice_of_bytes(removed), input));
    g_assert_null(traces);
}

void
fuzz_sections(Slice input)
{
    check_sections(MARKERS_HTML, input);
    check_sections(MARKERS_HASH, input);
}

/* Goes down through maps, to the child that each digit of `route` picks. */
static const Node *
follow_route(const Node *node, const char *route, GPtrArray *key)
{
    for (; g_ascii_isdigit(*route) && node_is(node, NODE_MAP) && node_length(node) > 0; route++) {
        node = node_at(node, (guint)g_ascii_digit_value(*route) % node_length(node));
        g_ptr_array_add(key, node->key);
    }
    return node;
}

/* YAML can be laid out in ways that are refused. Lone carriage returns are no line ends to us. */
static bool
is_ordinary(Format format, Slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\r' && (i + 1 == text.size || text.data[i + 1] != '\n'))
            return false;
    }
    return format != FORMAT_YAML && slice_find(text, NEW_KEY) == NULL;
}

static void
check_add_and_remove(Format format, Slice text, const char *const *key, const Node *value)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *traces = NULL;
    Edit edit = {EDIT_SET, key, value, 0};
    g_autoptr(GBytes) added = edit_apply(format, text, "input", &edit, 1, &traces, &error);

    if (added == NULL) {
        g_assert_true(error_is(error, E_LIMIT) || !is_ordinary(format, text));
        return;
    }
    edit.kind = EDIT_REMOVE;
    g_autoptr(GBytes) removed =
        edit_apply(format, slice_of_bytes(added), "output", &edit, 1, &traces, NULL);
    g_assert_true(slice_equal(slice_of_bytes(removed), text) || !is_ordinary(format, text));
}

/* The lines of the input are a file name and a route, traces, a value in JSON, and the file. */
void
fuzz_edit(Slice input)
{
    g_autofree char *name = take_line(&input);
    g_autofree char *traces = take_line(&input);
    g_autofree char *json = take_line(&input);
    Format format = format_of_path(name);
    g_autoptr(Node) value = document_parse(FORMAT_JSON, slice_of(json), "value", NULL);
    g_autoptr(Node) root = document_parse(format, input, name, NULL);
    g_autoptr(GPtrArray) key = g_ptr_array_new();

    if (root == NULL || value == NULL || value->kind == NODE_NULL)
        return;
    const Node *found = follow_route(root, name, key);
    g_ptr_array_add(key, NULL);
    for (EditKind kind = EDIT_SET; kind <= EDIT_REMOVE_ELEMENT; kind++) {
        const char *const *path = (const char *const *)key->pdata;
        Edit edits[] = {{kind, path, value, 0}, {strlen(name) % 5, path, root, 1}};
        g_autofree char *own_traces = g_strdup(traces);
        g_bytes_unref(
            edit_apply(format, input, name, edits, 1 + strlen(json) % 2, &own_traces, NULL));
    }

    g_ptr_array_insert(key, (int)key->len - 1, (char *)NEW_KEY);
    if (found->kind == NODE_MAP)
        check_add_and_remove(format, input, (const char *const *)key->pdata, value);
}
