/* All output. Every piece of text is made printable first, so a package cannot steer the terminal.
 */
#pragma once

#include "cli/command.h"

#include <stdio.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARN,
    STYLE_BAD,
} Style;

/* To standard output, unless --json or -q is given. */
void print_line(const Invocation *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
void print_part(const Invocation *call, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void print_gap(const Invocation *call);
void print_diff(const Invocation *call, const char *unified_diff);

/* To any stream, whatever the options. Colour is used on a terminal, unless NO_COLOR is set. */
void print_to(FILE *stream, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Fills lines up to the terminal's width, starting at `column` and indenting by `indent`. */
void print_wrapped(FILE *stream, const char *text, guint column, guint indent);

/* In columns; 0 if the stream is no terminal. */
guint terminal_width(FILE *stream);
guint text_width(const char *text);

/* Printable, on one line, and cut with an ellipsis to `width` columns unless that is 0. */
char *text_fit(const char *text, guint width);

typedef struct Table Table;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Cells end with NULL. `style` is that of the first. */
void table_add(Table *table, Style style, ...) G_GNUC_NULL_TERMINATED;

/* Aligns the columns, and cuts a row that is wider than the terminal. */
void table_print(const Invocation *call, const Table *table, guint indent);
