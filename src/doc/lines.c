#include "doc/lines.h"

#include <string.h>

const char *
line_ending_of(Slice text)
{
    return ending_before(text, next_line_start(text, 0)) == 2 ? "\r\n" : "\n";
}

void
append_with_ending(GString *out, const char *text, const char *ending)
{
    for (const char *end; (end = strchr(text, '\n')) != NULL; text = end + 1) {
        g_string_append_len(out, text, end - text);
        g_string_append(out, ending);
    }
    g_string_append(out, text);
}

size_t
line_start(Slice text, size_t offset)
{
    while (offset > 0 && text.data[offset - 1] != '\n')
        offset--;
    return offset;
}

size_t
next_line_start(Slice text, size_t offset)
{
    const char *end =
        offset < text.size ? memchr(text.data + offset, '\n', text.size - offset) : NULL;

    return end == NULL ? text.size : (size_t)(end - text.data) + 1;
}

size_t
ending_before(Slice text, size_t offset)
{
    if (offset == 0 || text.data[offset - 1] != '\n')
        return 0;
    return offset > 1 && text.data[offset - 2] == '\r' ? 2 : 1;
}

size_t
ending_at(Slice text, size_t offset)
{
    if (offset < text.size && text.data[offset] == '\n')
        return 1;
    return offset + 1 < text.size && memcmp(text.data + offset, "\r\n", 2) == 0 ? 2 : 0;
}

size_t
skip_spaces(Slice text, size_t offset)
{
    while (offset < text.size && (text.data[offset] == ' ' || text.data[offset] == '\t'))
        offset++;
    return offset;
}

size_t
skip_spaces_back(Slice text, size_t offset)
{
    while (offset > 0 && (text.data[offset - 1] == ' ' || text.data[offset - 1] == '\t'))
        offset--;
    return offset;
}

bool
starts_line(Slice text, size_t offset)
{
    size_t start = skip_spaces_back(text, offset);

    return start == 0 || text.data[start - 1] == '\n';
}

size_t
include_empty_line_before(Slice text, size_t offset)
{
    size_t start = offset - ending_before(text, offset);

    return start == 0 || text.data[start - 1] == '\n' ? start : offset;
}
