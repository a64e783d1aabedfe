/* The CSV files in which BMAD lists what is installed. A row is a map from column to text. */
#pragma once

#include "base/text.h"
#include "doc/node.h"

/* The rows of `text`, as a list. Adds the columns to `columns` unless it is NULL. Takes any text:
 * blank lines are passed over, and so are fields past the last column. */
Node *csv_parse(Slice text, GPtrArray *columns);

/* `columns` is the header line, and `rows` holds Node*. Every field is quoted. */
GString *csv_write(const char *columns, const GPtrArray *rows);
