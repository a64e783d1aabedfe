#include "doc/edit.h"

#include "doc/lines.h"
#include "doc/splice.h"

/* The splicers work on whole lines. A file without a final newline is lent one, and stays so. */
static GString *
splice_text(const Subject *subject, const Change *change)
{
    Slice text = subject->text;
    g_autoptr(GString) closed = g_string_new_len(text.data, (gssize)text.size);
    g_autoptr(GArray) splices = g_array_new(FALSE, FALSE, sizeof(Splice));
    Splicer splicer = {
        .format = subject->format,
        .open_end = text.size > 0 && ending_before(text, text.size) == 0,
        .traces = subject->traces,
        .ending = line_ending_of(text),
        .splices = splices,
        .step = g_strdup("  "),
    };

    if (splicer.open_end)
        g_string_append(closed, splicer.ending);
    splicer.text = slice_of_string(closed);
    if (subject->format == FORMAT_JSON)
        splice_json(&splicer, change);
    else if (subject->format == FORMAT_TOML)
        splice_toml(&splicer, change);
    else
        splice_yaml(&splicer, change);
    g_free(splicer.step);

    GString *out = splices_apply(&splicer);
    if (splicer.open_end && g_str_has_suffix(out->str, splicer.ending))
        g_string_truncate(out, out->len - slice_of(splicer.ending).size);
    return out;
}

static bool
verify(const Subject *subject, Slice result, const Node *wanted, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Node) found = document_parse(subject->format, result, subject->name, &problem);

    if (node_equal(found, wanted))
        return true;
    if (problem != NULL && error_is(problem, E_LIMIT)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    fail_at(error, E_INVALID, subject->name, 0,
            "this file cannot be edited without changing its other settings");
    if (subject->format == FORMAT_YAML)
        error_advise(error, "Write out any anchors and aliases, and end the file with a newline.");
    return false;
}

GBytes *
edit_apply(Format format, Slice text, const char *name, const Edit *edits, guint count,
           char **traces, GError **error)
{
    g_autoptr(Traces) known = traces_parse(traces != NULL ? *traces : NULL);
    Subject subject = {format, text.size > 0 ? slice_without_bom(text) : slice_of(""), name, known};
    g_autoptr(Node) root = document_parse(format, subject.text, name, error);

    if (root == NULL)
        return NULL;

    /* Every TOML table brings an empty line along, which a file that began empty has no use for
     * at its top. */
    if (format == FORMAT_TOML && subject.text.size == 0)
        traces_set(known, ROOT_PATH, TRACE_MADE);
    bool trim_top = format == FORMAT_TOML && traces_say(known, ROOT_PATH, TRACE_MADE) &&
                    ending_at(subject.text, 0) == 0;

    g_autoptr(Change) change = changes_plan(&subject, root, edits, count, error);
    if (change == NULL)
        return NULL;
    g_autoptr(Node) wanted = change->removed ? node_new_map() : change_result(change);
    g_autoptr(GString) out = splice_text(&subject, change);
    if (trim_top)
        g_string_erase(out, 0, (gssize)ending_at(slice_of_string(out), 0));
    g_string_prepend_len(out, text.data, (gssize)(text.size - subject.text.size));
    if (!verify(&subject, slice_of_string(out), wanted, error))
        return NULL;

    if (traces != NULL) {
        g_free(*traces);
        *traces = traces_serialize(known, wanted);
    }
    return g_string_free_to_bytes(g_steal_pointer(&out));
}
