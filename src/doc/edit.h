/* Changes a user's JSON, TOML or YAML by splicing, so that comments, order and layout stay. */
#pragma once

#include "doc/document.h"

typedef enum {
    EDIT_SET,    /* The value at `key` becomes `value`. Missing parents are made. */
    EDIT_REMOVE, /* `key` goes. */
    EDIT_APPEND, /* `value` joins the end of the list at `key`, which is made if missing. */
    EDIT_REPLACE_ELEMENT, /* Element `index` of the list at `key` becomes `value`. */
    EDIT_REMOVE_ELEMENT,  /* Element `index` of the list at `key` goes. */
} EditKind;

typedef struct {
    EditKind kind;
    const char *const *key; /* NULL-terminated. */
    const Node *value;
    guint index; /* In the text as given, before any of the edits. */
} Edit;

/* Applies all the edits in time linear in text plus edits. The result is parsed again, and refused
 * unless it differs by the edits alone. Empty `text` starts a new document. A value that is
 * set over another rewrites only the parts that differ; removing what is not there does nothing.
 *
 * `*traces` (NULL at first; the pointer itself may be NULL) is one printable line that records what
 * the edits had to add or displace around their entries: containers, or the null or
 * "{ }" that was there. Pass it to later calls on the same file. Once every added entry is removed
 * again, in any order, the text has its first bytes back and `*traces` is NULL. It is untrusted
 * on the way in: it can only ever restore white space or drop empty containers. */
GBytes *edit_apply(Format format, Slice text, const char *name, const Edit *edits, guint count,
                   char **traces, GError **error);
