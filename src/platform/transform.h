/* What a generic flow does to the bytes of one file, on the way out or on the way in. Thread-safe.
 */
#pragma once

#include "base/content.h"
#include "platform/platform.h"

typedef struct {
    const Node *flow; /* A Route's. */
    const char *from; /* The file's path and that of the result. Their endings give the formats. */
    const char *to;
    /* Whose `openpackage` keys a Markdown header takes before that key goes. NULL: nobody's. */
    const Platform *platform;
    const char *name; /* Replaces the `name` of a Markdown header that has one. May be NULL. */
} Transform;

/* Whether `flow` asks for more than a change of format. */
bool transform_changes_content(const Node *flow);

/* Parses, applies `path`, `pick` or `omit`, `map`, `embed` and the pipes, and writes the result. If
 * there is nothing to do, gives a new reference to `content`. */
Content *transform_apply(const Transform *transform, Content *content, GError **error);

/* Checks those fields of a flow, whose types are right already. */
void transform_check(Report *report, const Node *flow);
