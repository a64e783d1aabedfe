/* Lets the tests in tests/e2e/test_documents.py reach doc/ directly. Answers each line of JSON on
 * standard input with one on standard output:
 *
 *   {"do": "parse",       "name", "text"}                    -> {"value"}
 *   {"do": "write",       "name", "value"}                   -> {"text"}
 *   {"do": "edit",        "name", "text", "traces", "edits"} -> {"text", "traces"}
 *   {"do": "frontmatter", "name", "text"}                    -> {"value", "body", "strict"}
 *
 * An edit is {"kind", "key", "value", "index"}. A failure gives {"error"}. */
#include "doc/edit.h"
#include "doc/frontmatter.h"

#include <stdio.h>
#include <stdlib.h>

static EditKind
kind_named(const char *name)
{
    static const char *const names[] = {
        [EDIT_SET] = "set",
        [EDIT_REMOVE] = "remove",
        [EDIT_APPEND] = "append",
        [EDIT_REPLACE_ELEMENT] = "replace-element",
        [EDIT_REMOVE_ELEMENT] = "remove-element",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(names[i], name))
            return (EditKind)i;
    }
    g_error("no such edit: %s", name);
}

static void
answer_edit(const Node *request, Slice text, const char *name, Node *answer, GError **error)
{
    const Node *list = node_get(request, "edits");
    g_autofree Edit *edits = g_new(Edit, node_length(list));
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree char *traces = g_strdup(node_get_text(request, "traces"));

    for (guint i = 0; i < node_length(list); i++) {
        const Node *edit = node_at(list, i);
        GPtrArray *key = node_strings(node_get(edit, "key"));
        g_ptr_array_add(key, NULL);
        g_ptr_array_add(keys, key);
        edits[i] = (Edit){kind_named(node_get_text(edit, "kind")), (const char *const *)key->pdata,
                          node_get(edit, "value"), (guint)node_get_int(edit, "index", 0)};
    }

    g_autoptr(GBytes) result =
        edit_apply(format_of_path(name), text, name, edits, node_length(list), &traces, error);
    node_set(answer, "text", node_new_take(NODE_STRING, slice_dup(slice_of_bytes(result))));
    node_set(answer, "traces", node_new_string(traces));
}

static void
answer_frontmatter(Slice text, const char *name, Node *answer, GError **error)
{
    g_auto(Frontmatter) parts = {0};

    if (!frontmatter_parse(text, name, &parts, error))
        return;
    node_set(answer, "value", node_copy(parts.fields));
    node_set(answer, "body", node_new_take(NODE_STRING, slice_dup(parts.body)));
    node_set(answer, "strict", node_new_bool(parts.strict));
}

static void
answer_request(const Node *request, Node *answer, GError **error)
{
    const char *action = node_get_text(request, "do");
    const char *name = node_get_text(request, "name");

    if (g_str_equal(action, "write")) {
        g_autoptr(GString) out = g_string_new(NULL);
        document_write(format_of_path(name), node_get(request, "value"), out);
        node_set_string(answer, "text", out->str);
        return;
    }

    Slice text = slice_of(node_get_text(request, "text"));
    if (g_str_equal(action, "edit")) {
        answer_edit(request, text, name, answer, error);
    } else if (g_str_equal(action, "frontmatter")) {
        answer_frontmatter(text, name, answer, error);
    } else {
        Node *value = document_parse(format_of_path(name), text, name, error);
        if (value != NULL)
            node_set(answer, "value", value);
    }
}

int
main(void)
{
    char *line = NULL;
    size_t capacity = 0;

    while (getline(&line, &capacity, stdin) > 0) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Node) request = document_parse(FORMAT_JSON, slice_of(line), "request", &error);
        g_autoptr(Node) answer = node_new_map();
        g_autoptr(GString) out = g_string_new(NULL);

        if (request != NULL)
            answer_request(request, answer, &error);
        if (error != NULL)
            node_set_string(answer, "error", error->message);
        json_write_compact(answer, out);
        if (puts(out->str) == EOF || fflush(stdout) == EOF)
            break;
    }
    free(line);
    return 0;
}
