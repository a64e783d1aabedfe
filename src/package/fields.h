/* Typed reading of a map in a file that people write. An empty value counts as absent. The first
 * mistake is kept, with its line, so that a reader can take every field and then check once. */
#pragma once

#include "doc/node.h"

typedef struct {
    const Node *map;
    const char *file;
    GError *error;
} Fields;

const Node *fields_node(const Fields *fields, const char *key);
const char *fields_text(Fields *fields, const char *key);
bool fields_bool(Fields *fields, const char *key);
guint fields_count(Fields *fields, const char *key);

/* Adds a list's strings to `strings`, or those of one string with commas. */
void fields_strings(Fields *fields, const char *key, GPtrArray *strings);

/* Refuses a key that is not in `known`, which ends with NULL: any such key if `closed`, else only
 * one that looks like a slip for a known one. */
void fields_check_keys(Fields *fields, const char *const *known, bool closed);

/* Records a mistake in the value of `key`, or in the map as a whole if it has no such key. */
void fields_refuse(Fields *fields, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* False, and hands over the error, if there was a mistake. */
bool fields_finish(Fields *fields, GError **error);
