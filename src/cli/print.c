#include "cli/print.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define COLUMN_GAP 2
#define WIDEST_PROSE 100

typedef struct {
    Style style;
    GPtrArray *cells;
} Row;

struct Table {
    GArray *rows;
    GArray *widths;
};

static bool
shows_colour(FILE *stream)
{
    const char *refused = g_getenv("NO_COLOR");

    return text_is_empty(refused) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
           isatty(fileno(stream));
}

G_GNUC_PRINTF(3, 0)
static void
put(FILE *stream, Style style, const char *format, va_list args)
{
    static const char *const codes[] = {[STYLE_BOLD] = "1",
                                        [STYLE_DIM] = "2",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_WARN] = "33",
                                        [STYLE_BAD] = "31"};
    g_autofree char *text = g_strdup_vprintf(format, args);
    g_autofree char *printable = text_printable(text);

    /* Keeps the two streams in order when they go to one place. */
    if (stream != stdout)
        fflush(stdout);
    if (style != STYLE_PLAIN && shows_colour(stream))
        fprintf(stream, "\033[%sm%s\033[0m", codes[style], printable);
    else
        fputs(printable, stream);
}

void
print_to(FILE *stream, Style style, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    put(stream, style, format, args);
    va_end(args);
}

void
print_part(const Invocation *call, Style style, const char *format, ...)
{
    va_list args;

    if (call->json || call->quiet)
        return;
    va_start(args, format);
    put(stdout, style, format, args);
    va_end(args);
}

void
print_gap(const Invocation *call)
{
    print_part(call, STYLE_PLAIN, "\n");
}

void
print_line(const Invocation *call, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    print_part(call, STYLE_PLAIN, "%s\n", text);
}

static Style
diff_style(Slice line)
{
    if (slice_has_prefix(line, "+++ ") || slice_has_prefix(line, "--- "))
        return STYLE_BOLD;
    if (slice_has_prefix(line, "@@"))
        return STYLE_DIM;
    if (slice_has_prefix(line, "+"))
        return STYLE_GOOD;
    return slice_has_prefix(line, "-") ? STYLE_BAD : STYLE_PLAIN;
}

void
print_diff(const Invocation *call, const char *unified_diff)
{
    for (Slice rest = slice_of(unified_diff), line; slice_next_line(&rest, &line);) {
        print_part(call, diff_style(line), "%.*s", (int)line.size, line.data);
        print_gap(call);
    }
}

guint
terminal_width(FILE *stream)
{
    struct winsize size = {0};

    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static guint
character_width(const char *at)
{
    gunichar c = g_utf8_get_char(at);

    return g_unichar_iszerowidth(c) ? 0 : 1 + (guint)g_unichar_iswide(c);
}

guint
text_width(const char *text)
{
    guint width = 0;

    for (; *text != '\0'; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

char *
text_fit(const char *text, guint width)
{
    g_autofree char *line = g_strdelimit(text_printable(text), "\n\t", ' ');
    const char *at = line;

    if (width == 0 || text_width(line) <= width)
        return g_steal_pointer(&line);
    for (guint used = 0; used + character_width(at) < width; at = g_utf8_next_char(at))
        used += character_width(at);
    return g_strdup_printf("%.*s…", (int)(at - line), line);
}

void
print_wrapped(FILE *stream, const char *text, guint column, guint indent)
{
    guint width = terminal_width(stream);
    g_autofree char *printable = text_printable(text);
    bool line_is_fresh = true;

    width = width == 0 ? WIDEST_PROSE : MIN(width, WIDEST_PROSE);
    for (const char *at = printable; *at != '\0';) {
        g_autofree char *word = g_strndup(at, strcspn(at, " \n"));

        at += strlen(word);
        if (!line_is_fresh && column + 1 + text_width(word) > width) {
            fprintf(stream, "\n%*s", (int)indent, "");
            column = indent;
            line_is_fresh = true;
        }
        fprintf(stream, "%s%s", line_is_fresh ? "" : " ", word);
        column += text_width(word) + !line_is_fresh;
        line_is_fresh = *at == '\n';
        if (line_is_fresh) {
            fprintf(stream, "\n%*s", at[1] == '\n' ? 0 : (int)indent, "");
            column = indent;
        }
        at += *at != '\0';
    }
    fputc('\n', stream);
}

static void
row_clear(gpointer row)
{
    g_ptr_array_unref(((Row *)row)->cells);
}

Table *
table_new(void)
{
    Table *table = g_new0(Table, 1);

    table->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    table->widths = g_array_new(FALSE, TRUE, sizeof(guint));
    g_array_set_clear_func(table->rows, row_clear);
    return table;
}

void
table_free(Table *table)
{
    g_array_unref(table->rows);
    g_array_unref(table->widths);
    g_free(table);
}

void
table_add(Table *table, Style style, ...)
{
    Row row = {style, strings_new()};
    va_list cells;

    va_start(cells, style);
    for (const char *cell; (cell = va_arg(cells, const char *)) != NULL;) {
        char *printable = text_fit(cell, 0);

        if (table->widths->len == row.cells->len)
            g_array_set_size(table->widths, row.cells->len + 1);
        guint *width = &g_array_index(table->widths, guint, row.cells->len);
        *width = MAX(*width, text_width(printable));
        g_ptr_array_add(row.cells, printable);
    }
    va_end(cells);
    g_array_append_val(table->rows, row);
}

static void
print_row(const Invocation *call, const Table *table, const Row *row, guint indent, guint width)
{
    g_autoptr(GString) line = g_string_new(NULL);
    gsize styled = 0;

    g_string_append_printf(line, "%*s", (int)indent, "");
    for (guint i = 0; i < row->cells->len; i++) {
        const char *cell = row->cells->pdata[i];
        guint column = g_array_index(table->widths, guint, i);
        guint padding = column == 0 ? 0 : column - text_width(cell) + COLUMN_GAP;

        g_string_append_printf(line, "%s%*s", cell, (int)padding, "");
        if (i == 0)
            styled = line->len;
    }
    g_autofree char *fitted = text_fit(g_strchomp(line->str), width);
    if (styled >= strlen(fitted) || !g_utf8_validate_len(fitted, styled, NULL))
        styled = strlen(fitted);
    print_part(call, row->style, "%.*s", (int)styled, fitted);
    print_line(call, "%s", fitted + styled);
}

void
table_print(const Invocation *call, const Table *table, guint indent)
{
    guint width = terminal_width(stdout);

    for (guint i = 0; i < table->rows->len; i++)
        print_row(call, table, &g_array_index(table->rows, Row, i), indent, width);
}
