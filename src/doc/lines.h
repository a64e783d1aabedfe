/* Finding one's way around the lines of a text by byte offset. */
#pragma once

#include "base/text.h"

/* "\r\n" if the first line ends so, else "\n". */
const char *line_ending_of(Slice text);

/* Appends `text` with each LF turned into `ending`. */
void append_with_ending(GString *out, const char *text, const char *ending);

size_t line_start(Slice text, size_t offset);
size_t next_line_start(Slice text, size_t offset); /* The size of the text on its last line. */

/* The size of the LF or CRLF that ends at `offset`, or that starts there; 0 if there is none. */
size_t ending_before(Slice text, size_t offset);
size_t ending_at(Slice text, size_t offset);

/* Steps over spaces and tabs. */
size_t skip_spaces(Slice text, size_t offset);
size_t skip_spaces_back(Slice text, size_t offset);

/* Whether only spaces and tabs stand before `offset` on its line. */
bool starts_line(Slice text, size_t offset);

/* Given the start of a line, the start of the one before it if that is empty, else `offset`. */
size_t include_empty_line_before(Slice text, size_t offset);
