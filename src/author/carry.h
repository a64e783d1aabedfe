/* The reverse conversion: what an edit of one tool's copy means for the source.
 *
 * Each function fails with E_INVALID, and a reason that names neither, where the source has no way
 * to say it. */
#pragma once

#include "dialect/setting.h"
#include "platform/target.h"
#include "state/claim.h"

typedef struct {
    const Claim *claim;
    const Item *source;
    const Platform *platform; /* The tool that the copy was written for. These two may be NULL. */
    const Node *options;      /* Of its route. */
    /* The copy as the source renders it now, and as it is wanted: a file, a section's body, or a
     * value as JSON. `after` is NULL for a deletion. */
    GBytes *before;
    GBytes *after;
} CopyEdit;

/* The new text of a rule, command, agent, SKILL.md or AGENTS.md. With `*universal` set it is in the
 * universal form, whichever form the source had. */
GBytes *carry_prose(const CopyEdit *edit, bool *universal, GError **error);

/* The new universal node of an MCP server or a hook, as JSON. */
GBytes *carry_setting(const CopyEdit *edit, GError **error);

/* The settings that `text`, one side of the edit, stands for. */
GPtrArray *carry_read_settings(const CopyEdit *edit, GBytes *text);

GBytes *json_bytes(const Node *node);
