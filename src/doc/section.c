#include "doc/section.h"

#include "base/path.h"
#include "doc/lines.h"
#include "doc/syntax.h"

#include <string.h>

/* The one trace: the file had no final newline when it held this many sections. */
#define OPEN_END_TRACE "open-end="

typedef struct {
    const char *open; /* A marker is a comment between these two. */
    const char *close;
    const char *label;    /* Precedes the name in an opening marker. */
    const char *end_name; /* The name that ends a section. NULL if an empty comment does. */
    const char *end_line;
} Syntax;

static const Syntax syntaxes[] = {
    [MARKERS_HTML] = {"<!--", "-->", "package:", NULL, "<!-- -->"},
    [MARKERS_HASH] = {"#", "", "outfit:", "end", "# outfit: end"},
};

typedef enum {
    LINE_TEXT,
    LINE_OPENS,
    LINE_ENDS,
} LineRole;

Markers
markers_of_path(const char *path)
{
    const char *name = path_name(path);
    bool ignores = g_str_has_suffix(name, "ignore") || g_str_equal(name, "exclude") ||
                   g_str_equal(name, ".gitattributes");

    return ignores ? MARKERS_HASH : MARKERS_HTML;
}

/* Drops `prefix`, in any letter case, and the space around what is left. */
static bool
take_prefix(Slice *text, const char *prefix)
{
    size_t size = strlen(prefix);

    if (text->size < size || g_ascii_strncasecmp(text->data, prefix, size) != 0)
        return false;
    *text = slice_trim((Slice){text->data + size, text->size - size});
    return true;
}

static LineRole
role_of(const Syntax *syntax, Slice line, Slice *name)
{
    size_t close = strlen(syntax->close);

    *name = slice_trim(line);
    if (!take_prefix(name, syntax->open) || name->size < close ||
        memcmp(name->data + name->size - close, syntax->close, close) != 0)
        return LINE_TEXT;
    name->size -= close;
    if (name->size == 0)
        return syntax->end_name == NULL ? LINE_ENDS : LINE_TEXT;
    if (!take_prefix(name, syntax->label) || name->size == 0)
        return LINE_TEXT;

    Slice rest = *name;
    bool ends = syntax->end_name != NULL && take_prefix(&rest, syntax->end_name) && rest.size == 0;
    return ends ? LINE_ENDS : LINE_OPENS;
}

static void
section_free(void *data)
{
    Section *section = data;

    g_free(section->name);
    g_free(section);
}

GPtrArray *
sections_parse(Markers markers, Slice text, const char *name, GError **error)
{
    const Syntax *syntax = &syntaxes[markers];
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(section_free);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    Slice rest = slice_without_bom(text);
    Section *open = NULL;
    Slice line;

    if (is_utf16(text) && !check_encoding(text, name, 1, error))
        return NULL;
    for (guint number = 1; slice_next_line(&rest, &line); number++) {
        Slice label;
        LineRole role = role_of(syntax, line, &label);
        if (role == LINE_OPENS && open != NULL)
            break;
        if (role == LINE_OPENS) {
            open = g_new(Section, 1);
            *open = (Section){slice_dup(label), {rest.data, 0}, {line.data, 0}, number};
            g_ptr_array_add(sections, open);
            if (!g_hash_table_add(names, open->name)) {
                fail_at(error, E_PARSE, name, number, "a second section for %s", open->name);
                error_advise(error, "Remove one of the two.");
                return NULL;
            }
        } else if (role == LINE_ENDS && open != NULL) {
            open->body.size = (size_t)(line.data - open->body.data);
            open->whole.size = (size_t)(rest.data - open->whole.data);
            open = NULL;
        }
    }
    if (open != NULL) {
        fail_at(error, E_PARSE, name, open->line, "the section for %s is never closed", open->name);
        error_advise(error, "Add the line %s where it ends.", syntax->end_line);
        return NULL;
    }
    return g_steal_pointer(&sections);
}

char *
section_normalize(Markers markers, Slice body)
{
    const Syntax *syntax = &syntaxes[markers];
    GString *out = g_string_sized_new(body.size);
    Slice rest = slice_trim(body);
    Slice line;
    Slice name;

    while (slice_without_bom(rest).size < rest.size)
        rest = slice_trim(slice_without_bom(rest));
    while (slice_next_line(&rest, &line)) {
        while (line.size > 0 && line.data[line.size - 1] == '\r')
            line.size--;
        gsize start = out->len;
        string_append_slice(out, line);
        if (role_of(syntax, line, &name) != LINE_TEXT) {
            start += (size_t)(slice_trim(line).data - line.data) + strlen(syntax->open);
            g_string_insert(out, (gssize)start, " quoted");
        }
        if (rest.size > 0)
            g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

/* The text as it is being put together again. It has no BOM. */
typedef struct {
    Markers markers;
    const char *ending;
    GString *out;
    guint count;          /* Of the sections in `out`. */
    gint64 open_end;      /* The number in OPEN_END_TRACE, or -1. */
    bool ends_in_removal; /* Nothing has followed the last section that was removed. */
} Rewrite;

static Slice
written(const Rewrite *rewrite)
{
    return slice_of_string(rewrite->out);
}

static void
keep_text(Rewrite *rewrite, const char *start, const char *end)
{
    Slice text = {start, (size_t)(end - start)};

    /* A section at the very top has its separating line after it. */
    size_t skipped = rewrite->ends_in_removal && rewrite->out->len == 0 ? ending_at(text, 0) : 0;
    g_string_append_len(rewrite->out, start + skipped, (gssize)(text.size - skipped));
    rewrite->ends_in_removal = rewrite->ends_in_removal && text.size == 0;
}

static void
write_body(Rewrite *rewrite, const char *body)
{
    g_autofree char *safe = section_normalize(rewrite->markers, slice_of(body));

    append_with_ending(rewrite->out, safe, rewrite->ending);
    if (safe[0] != '\0')
        g_string_append(rewrite->out, rewrite->ending);
}

static void
rewrite_section(Rewrite *rewrite, const Section *section, const SectionEdit *edit)
{
    const char *end = section->whole.data + section->whole.size;

    if (edit != NULL && edit->body == NULL) {
        g_string_truncate(rewrite->out,
                          include_empty_line_before(written(rewrite), rewrite->out->len));
        rewrite->ends_in_removal = true;
        return;
    }
    rewrite->count++;
    if (edit == NULL) {
        keep_text(rewrite, section->whole.data, end);
        return;
    }
    keep_text(rewrite, section->whole.data, section->body.data);
    write_body(rewrite, edit->body);
    keep_text(rewrite, section->body.data + section->body.size, end);
}

static bool
append_section(Rewrite *rewrite, const SectionEdit *edit, const char *file, GError **error)
{
    const Syntax *syntax = &syntaxes[rewrite->markers];
    GString *out = rewrite->out;
    g_autofree char *marker =
        g_strchomp(g_strjoin(" ", syntax->open, syntax->label, edit->name, syntax->close, NULL));
    Slice name;

    if (role_of(syntax, slice_of(marker), &name) != LINE_OPENS ||
        !slice_equal(name, slice_of(edit->name)) || strpbrk(edit->name, "\r\n>") != NULL)
        return fail_at(error, E_INVALID, file, 0, "\"%s\" cannot name a section", edit->name);

    if (out->len > 0 && ending_before(written(rewrite), out->len) == 0) {
        /* An LF alone would join a stray CR, and take it along when it goes. */
        g_string_append(out, out->str[out->len - 1] == '\r' ? "\r\n" : rewrite->ending);
        rewrite->open_end = rewrite->count;
    }
    g_string_append_printf(out, "%s%s%s", out->len > 0 ? rewrite->ending : "", marker,
                           rewrite->ending);
    write_body(rewrite, edit->body);
    g_string_append_printf(out, "%s%s", syntax->end_line, rewrite->ending);
    rewrite->count++;
    return true;
}

/* Takes back the final newline once the sections that needed it are gone, and updates the trace. */
static void
settle_open_end(Rewrite *rewrite, char **traces)
{
    bool needed = rewrite->open_end >= 0 && rewrite->count > rewrite->open_end;
    GString *out = rewrite->out;

    if (rewrite->open_end >= 0 && !needed && rewrite->ends_in_removal)
        g_string_truncate(out, out->len - ending_before(written(rewrite), out->len));
    if (traces == NULL)
        return;
    g_free(*traces);
    *traces = needed ? g_strdup_printf(OPEN_END_TRACE "%u", (guint)rewrite->open_end) : NULL;
}

GBytes *
sections_apply(Markers markers, Slice text, const char *name, const SectionEdit *edits, guint count,
               char **traces, GError **error)
{
    g_autoptr(GPtrArray) sections = sections_parse(markers, text, name, error);
    if (sections == NULL)
        return NULL;

    g_autoptr(GHashTable) pending = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++)
        g_hash_table_insert(pending, (char *)edits[i].name, (SectionEdit *)&edits[i]);

    g_autoptr(GString) out = g_string_sized_new(text.size);
    Rewrite rewrite = {markers, line_ending_of(text), out, .open_end = -1};
    if (traces != NULL && *traces != NULL && g_str_has_prefix(*traces, OPEN_END_TRACE))
        rewrite.open_end = g_ascii_strtoll(*traces + strlen(OPEN_END_TRACE), NULL, 10);

    Slice content = text.size > 0 ? slice_without_bom(text) : slice_of("");
    const char *done = content.data;
    for (guint i = 0; i < sections->len; i++) {
        const Section *section = sections->pdata[i];
        keep_text(&rewrite, done, section->whole.data);
        rewrite_section(&rewrite, section, g_hash_table_lookup(pending, section->name));
        g_hash_table_remove(pending, section->name);
        done = section->whole.data + section->whole.size;
    }
    keep_text(&rewrite, done, content.data + content.size);

    for (guint i = 0; i < count; i++) {
        bool is_new = g_hash_table_lookup(pending, edits[i].name) == &edits[i];
        if (is_new && edits[i].body != NULL && !append_section(&rewrite, &edits[i], name, error))
            return NULL;
    }
    settle_open_end(&rewrite, traces);
    g_string_prepend_len(out, text.data, (gssize)(text.size - content.size));
    return g_string_free_to_bytes(g_steal_pointer(&out));
}
