/* Ignore lists, in both directions: lines in gitignore syntax, or a list of globs in a config. */
#include "dialect/reader.h"
#include "dialect/template.h"
#include "dialect/writer.h"

#define ITEM_NAME "patterns"
#define ANY_DEPTH "**/"

static void
add_item(const SettingReader *reader, GPtrArray *patterns)
{
    for (guint i = 0; i < patterns->len; i++) {
        if (*(const char *)patterns->pdata[i] != '#') {
            reader_add(reader, ITEM_NAME)->setting->patterns = g_ptr_array_ref(patterns);
            return;
        }
    }
}

void
ignore_read_text(const SettingReader *reader, Slice text)
{
    g_autoptr(GPtrArray) patterns = strings_new();
    Slice line;

    while (slice_next_line(&text, &line)) {
        /* As in git, space at the end counts only after a backslash. */
        while (line.size > 0 && g_ascii_isspace(line.data[line.size - 1]) &&
               (line.size < 2 || line.data[line.size - 2] != '\\'))
            line.size--;
        if (line.size > 0)
            g_ptr_array_add(patterns, slice_dup(line));
    }
    add_item(reader, patterns);
}

/* Relative to the project's root, where gitignore has a name with no folder match at any depth. */
static char *
glob_of_pattern(const char *pattern)
{
    const char *slash = strchr(pattern, '/');
    bool anchored = slash != NULL && slash[1] != '\0';

    if (*pattern == '/' || (*pattern == '\\' && (pattern[1] == '#' || pattern[1] == '!')))
        pattern++;
    return g_strconcat(anchored ? "" : ANY_DEPTH, pattern,
                       g_str_has_suffix(pattern, "/") ? "**" : "", NULL);
}

static char *
pattern_of_glob(const char *glob)
{
    bool any_depth = g_str_has_prefix(glob, ANY_DEPTH);
    g_autofree char *name = g_strdup(any_depth ? glob + strlen(ANY_DEPTH) : glob);

    if (g_str_has_suffix(name, "/**"))
        name[strlen(name) - strlen("**")] = '\0';

    const char *slash = strchr(name, '/');
    if (slash != NULL && slash[1] != '\0')
        return g_strconcat(any_depth ? ANY_DEPTH : "", name, NULL);
    return g_strconcat(!any_depth ? "/" : strchr("#!", *name) ? "\\" : "", name, NULL);
}

void
ignore_read_list(const SettingReader *reader, const Node *document)
{
    const Node *list = reader_find(document, node_get(reader->options, "key"));
    g_autoptr(GPtrArray) patterns = strings_new();

    for (guint i = 0; node_is(list, NODE_LIST) && i < node_length(list); i++) {
        g_autofree char *glob = template_match(node_get(reader->options, "form"), node_at(list, i));

        if (!text_is_empty(glob))
            g_ptr_array_add(patterns, pattern_of_glob(glob));
    }
    add_item(reader, patterns);
}

static bool
write_list(const SettingWriter *writer, const Node *form)
{
    const GPtrArray *patterns = writer->item->setting->patterns;
    bool written = false;

    for (guint i = 0; i < patterns->len; i++) {
        const char *pattern = patterns->pdata[i];
        g_autofree char *glob = glob_of_pattern(pattern);

        if (*pattern == '!') {
            writer_lose(writer, "%s is left out: the tool makes no exceptions", pattern);
        } else if (*pattern != '#') {
            writer_add(writer, PIECE_ELEMENT, node_get(writer->options, "key"), NULL,
                       template_fill(form, glob));
            written = true;
        }
    }
    return written;
}

bool
ignore_write(const SettingWriter *writer)
{
    const GPtrArray *patterns = writer->item->setting->patterns;
    const Node *form = node_get(writer->options, "form");
    g_autoptr(GString) lines = g_string_new(NULL);

    if (form != NULL)
        return write_list(writer, form);
    for (guint i = 0; i < patterns->len; i++) {
        const char *pattern = patterns->pdata[i];

        if (*pattern != '!' || !writer->no_exec)
            g_string_append_printf(lines, "%s\n", pattern);
    }
    if (lines->len > 0)
        writer_add(writer, PIECE_LINES, NULL, NULL, node_new_string(lines->str));
    return lines->len > 0;
}
