#include "doc/scanner.h"

#include <string.h>

#define LONGEST_QUOTED_WORD 24

Scanner
scanner_start(Slice text, const char *name, GError **error)
{
    return (Scanner){text, name, error, .at = text.size - slice_without_bom(text).size, .line = 1};
}

bool
scanner_sees(const Scanner *scanner, const char *word)
{
    return slice_has_prefix(slice_after(scanner->text, scanner->at), word);
}

bool
scanner_take_word(Scanner *scanner, const char *word)
{
    if (!scanner_sees(scanner, word))
        return false;
    scanner->at += strlen(word);
    return true;
}

char *
scanner_copy_from(const Scanner *scanner, size_t start)
{
    return slice_dup((Slice){scanner->text.data + start, scanner->at - start});
}

bool
scanner_fail(const Scanner *scanner, const char *problem)
{
    return fail_at(scanner->error, E_PARSE, scanner->name, scanner->line, "%s", problem);
}

static char *
describe_text_at(Slice text, size_t offset)
{
    if (offset >= text.size)
        return g_strdup("the end of the file");

    const char *at = text.data + offset;
    Slice rest = {at, text.size - offset};
    if (*at == '\n' || slice_has_prefix(rest, "\r\n"))
        return g_strdup("the end of the line");
    if (slice_has_prefix(rest, "<<<<<<<"))
        return g_strdup("a git conflict marker");

    if (slice_has_prefix(rest, "```"))
        return g_strdup("a Markdown code fence");
    if (*at == '\r')
        return g_strdup("a carriage return that is not part of CRLF");

    gunichar character = g_utf8_get_char(at);
    if (!g_unichar_isgraph(character))
        return g_strdup_printf("the invisible character U+%04X", character);

    size_t size = (size_t)(g_utf8_next_char(at) - at);
    while (g_ascii_isalnum(*at) && size < MIN(rest.size, LONGEST_QUOTED_WORD) &&
           g_ascii_isalnum(at[size]))
        size++;
    return g_strdup_printf("`%.*s`", (int)size, at);
}

bool
scanner_expected(const Scanner *scanner, const char *what)
{
    g_autofree char *found = describe_text_at(scanner->text, scanner->at);

    return fail_at(scanner->error, E_PARSE, scanner->name, scanner->line, "expected %s, found %s",
                   what, found);
}

bool
scanner_unclosed(const Scanner *scanner, guint line, const char *what)
{
    return fail_at(scanner->error, E_PARSE, scanner->name, line, "this %s is never closed", what);
}

bool
scanner_bad_escape(const Scanner *scanner)
{
    scanner_fail(scanner, "this string has a backslash that starts no valid escape");
    return error_advise(scanner->error, "Write a backslash as \\\\.");
}
