#include "installer/opkg/unmarked.h"

#include "doc/section.h"

/* The length of the start of `text` that has the lines of `lines`, with any line ends. Or 0. */
static size_t
length_of_lines(Slice text, Slice lines)
{
    Slice rest = text;
    Slice wanted;
    Slice found;

    while (slice_next_line(&lines, &wanted)) {
        if (!slice_next_line(&rest, &found) || !slice_equal(slice_trim(found), slice_trim(wanted)))
            return 0;
    }
    return text.size - rest.size;
}

/* The package's text within `text`. Where its source has changed, only the hash can tell. */
static Slice
find_package_text(Slice text, Slice source, const char *source_hash)
{
    Slice rest = text;

    for (Slice line; rest.size > 0; slice_next_line(&rest, &line)) {
        size_t length = length_of_lines(rest, slice_trim(slice_without_bom(source)));

        if (length > 0)
            return (Slice){rest.data, length};
    }
    rest = text;
    for (Slice line; slice_next_line(&rest, &line);) {
        Slice start = {text.data, text.size - rest.size};

        if (index_hash_matches(source_hash, start))
            return start;
    }
    return (Slice){0};
}

static Content *
without(Slice text, Slice part)
{
    GString *out = g_string_new_len(text.data, part.data - text.data);
    Slice after = {part.data + part.size, text.size - out->len - part.size};
    Slice line;

    for (Slice rest = after; slice_next_line(&rest, &line) && slice_trim(line).size == 0;)
        after = rest;
    return content_new_take(string_append_slice(out, after));
}

static bool
has_section(const GPtrArray *sections, const char *name)
{
    for (guint i = 0; i < sections->len; i++) {
        if (g_ascii_strcasecmp(((const Section *)sections->pdata[i])->name, name) == 0)
            return true;
    }
    return false;
}

static bool
clean_file(const Estate *estate, const Project *project, const IndexTarget *target, GBytes *bytes,
           GError **error)
{
    Slice text = slice_of_bytes(bytes);
    g_autoptr(GPtrArray) sections =
        sections_parse(markers_of_path(target->path), text, target->path, error);
    g_autoptr(GBytes) source = estate_read_source(estate, target->source);

    if (sections == NULL)
        return false;
    /* It was the first thing in the file, so it stands before any section. */
    const Section *first = sections->len > 0 ? sections->pdata[0] : NULL;
    Slice head = {text.data, first == NULL ? text.size : (size_t)(first->whole.data - text.data)};
    Slice found = find_package_text(head, slice_of_bytes(source), target->source_hash);
    if (found.size > 0) {
        g_autoptr(Content) rest = without(text, found);

        pending_put(project->pending, target->path, bytes, rest, false);
    } else if (slice_trim(head).size > 0 && !has_section(sections, estate->listed->name)) {
        notes_add(project->workspace->notes, NOTE_WARNING, NULL, target->path,
                  "stays as it is, though it may hold an edited copy of the text of %s",
                  estate->name);
    }
    return true;
}

bool
unmarked_remove(const Estate *estate, const Project *project, GError **error)
{
    for (guint i = 0; i < estate->listed->targets->len; i++) {
        const IndexTarget *target = estate->listed->targets->pdata[i];
        g_autoptr(GBytes) text = NULL;

        if (!index_target_is_root_file(project, target) ||
            g_str_equal(target->path, UNIVERSAL_ROOT_FILE) ||
            g_str_has_prefix(target->source, "root/"))
            continue;
        if (!draft_read(project, target->path, &text, error) ||
            (text != NULL && !clean_file(estate, project, target, text, error)))
            return false;
    }
    return true;
}
