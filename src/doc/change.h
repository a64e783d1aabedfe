/* Edits, laid over the parsed tree that they change. Splicers turn this into text. */
#pragma once

#include "doc/edit.h"
#include "doc/traces.h"

typedef struct Change {
    const Node *node;
    struct Change *parent;
    char *path; /* Under which its trace is kept. */
    bool removed;
    Node *replacement;
    char *spelling;        /* If set, how an empty `replacement` was written at first. */
    Node *added;           /* A list or map of new children, or NULL. */
    struct Change **below; /* By position; NULL where a child is left alone. */
} Change;

/* The document that is being edited. */
typedef struct {
    Format format;
    Slice text;
    const char *name;
    Traces *traces;
} Subject;

/* Also removes the containers that earlier edits made and these leave empty, and brings the
 * subject's traces up to date. */
Change *changes_plan(const Subject *subject, const Node *root, const Edit *edits, guint count,
                     GError **error);
void change_free(Change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

/* `change` may be NULL in these two. */
const Change *change_below(const Change *change, guint position);
bool change_removes(const Change *change, guint position);

/* The value that the node should have afterwards. */
Node *change_result(const Change *change);

/* Where the value starts; in a YAML block, right after its colon or dash. */
size_t change_value_start(const Change *change, Slice text);

/* Where a child starts, with its key or dash. */
static inline size_t
entry_start(const Node *child)
{
    return child->key_span.end > 0 ? child->key_span.start : child->span.start;
}
