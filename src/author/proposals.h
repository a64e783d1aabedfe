/* What the edited copies propose for each source, merged so that it is written once. */
#pragma once

#include "author/changeset.h"

/* Who wins where two edits conflict. */
typedef enum {
    WINNER_NOBODY,    /* The run stops. */
    WINNER_WORKSPACE, /* A copy over the source, and of two copies the one saved last. */
    WINNER_SOURCE,    /* The edits that conflict are dropped. */
    WINNER_SKIP,      /* Both stay as they are. */
    WINNER_NEWEST,
} Winner;

typedef struct {
    const Editable *package;
    const char *path;    /* The source file. */
    const Item *setting; /* If set, the texts are the universal JSON of this server or hook. */
    GBytes *base;        /* What the source has now. NULL for a new file. */
    GBytes *text;        /* NULL deletes it. */
    const char *rename;  /* The path that the source needs in order to hold `text`, or NULL. */
    bool executable;     /* Of a new file. */
    const Claim *copy;   /* With the digest that was found there. */
    gint64 saved_ns;
    bool focused; /* Without this, a copy is left alone unless it loses a conflict. */
} Proposal;

typedef struct Proposals Proposals;

Proposals *proposals_new(Changeset *changes, Winner winner);
void proposals_free(Proposals *proposals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposals, proposals_free)

void proposals_add(Proposals *proposals, const Proposal *proposal); /* Copies. */

/* Writes the sources, has the copies replaced, and adds a line to `conflicts` for each source that
 * is left alone. */
bool proposals_settle(Proposals *proposals, GPtrArray *conflicts, GError **error);
