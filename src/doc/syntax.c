/* What the readers and writers of all formats share. */
#include "doc/syntax.h"

#include "base/limits.h"

#include <string.h>

bool
is_utf16(Slice text)
{
    if (slice_has_prefix(text, "\xFF\xFE") || slice_has_prefix(text, "\xFE\xFF"))
        return true;
    return text.size >= 4 && (text.data[0] == '\0') != (text.data[1] == '\0') &&
           (text.data[2] == '\0') != (text.data[3] == '\0');
}

bool
check_encoding(Slice text, const char *name, guint first_line, GError **error)
{
    const char *bad = NULL;

    if (text.size == 0 || g_utf8_validate_len(text.data, text.size, &bad))
        return true;

    guint line = first_line - 1 + slice_line_at(text, (size_t)(bad - text.data));
    if (is_utf16(text))
        fail_at(error, E_PARSE, name, first_line, "this file is saved as UTF-16");
    else if (*bad == '\0')
        fail_at(error, E_PARSE, name, line, "this line holds a NUL byte, so it is not text");
    else
        fail_at(error, E_PARSE, name, line, "the byte 0x%02X is not valid UTF-8", (guchar)*bad);
    return error_advise(error, "Save the file as UTF-8.");
}

bool
fail_nesting(GError **error, const char *name, guint line)
{
    g_autofree char *where = g_strdup_printf("%s:%u", name, line);

    return fail_limit(error, where, "nesting", LIMIT_NESTING);
}

bool
count_value(guint *count, const char *name, GError **error)
{
    return ++*count <= LIMIT_CONFIG_VALUES ||
           fail_limit(error, name, "values in a config", LIMIT_CONFIG_VALUES);
}

bool
fail_duplicate(GError **error, const char *name, guint line, const Node *first)
{
    fail_at(error, E_PARSE, name, line, "the key \"%s\" is already set on line %u", first->key,
            first->line);
    return error_advise(error, "Merge the two, or remove one.");
}

bool
needs_escape(gunichar character)
{
    return character < 0x20 || (character >= 0x7F && character <= 0x9F) || character == 0x2028 ||
           character == 0x2029 || character == 0xFEFF || character == 0xFFFE || character == 0xFFFF;
}

void
write_quoted(const char *text, GString *out)
{
    static const char special[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    g_autofree char *repaired =
        g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    const char *run = repaired != NULL ? repaired : text;

    g_string_append_c(out, '"');
    for (const char *at = run; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = (guchar)*at < 0x80 ? (guchar)*at : g_utf8_get_char(at);
        if (character != '"' && character != '\\' && !needs_escape(character))
            continue;

        const char *known = strchr(special, *at);
        g_string_append_len(out, run, at - run);
        g_string_append_c(out, '\\');
        if (known != NULL)
            g_string_append_c(out, letters[known - special]);
        else
            g_string_append_printf(out, "u%04x", character);
        run = g_utf8_next_char(at);
    }
    g_string_append(out, run);
    g_string_append_c(out, '"');
}
