#include "doc/splice.h"

#include "doc/lines.h"

void
splice_verbatim(Splicer *splicer, size_t start, size_t end, const char *text)
{
    Splice cut = {start, end, text[0] != '\0' ? g_strdup(text) : NULL};

    g_array_append_val(splicer->splices, cut);
}

void
splice(Splicer *splicer, size_t start, size_t end, const char *text)
{
    g_autoptr(GString) converted = g_string_new(NULL);

    append_with_ending(converted, text, splicer->ending);
    splice_verbatim(splicer, start, end, converted->str);
}

static int
compare_starts(const void *a, const void *b)
{
    size_t first = ((const Splice *)a)->start;
    size_t second = ((const Splice *)b)->start;

    return (first > second) - (first < second);
}

GString *
splices_apply(Splicer *splicer)
{
    GString *out = g_string_sized_new(splicer->text.size);
    size_t done = 0;

    splice_verbatim(splicer, splicer->text.size, splicer->text.size, "");
    g_array_sort(splicer->splices, compare_starts); /* It is stable. */
    for (guint i = 0; i < splicer->splices->len; i++) {
        Splice *cut = &g_array_index(splicer->splices, Splice, i);
        if (cut->start > done)
            g_string_append_len(out, splicer->text.data + done, (gssize)(cut->start - done));
        if (cut->text != NULL)
            g_string_append(out, cut->text);
        done = MAX(done, MAX(cut->start, cut->end));
        g_clear_pointer(&cut->text, g_free);
    }
    return out;
}

char *
margin_at(Slice text, size_t offset)
{
    size_t start = starts_line(text, offset) ? skip_spaces_back(text, offset) : offset;

    return slice_dup((Slice){text.data + start, offset - start});
}
