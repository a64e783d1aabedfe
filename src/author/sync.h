/* Between the tools' copies and their sources. Both functions only fill in the changeset; the
 * reconciliation that commits it brings the sources' changes out to every tool. */
#pragma once

#include "author/copies.h"
#include "author/proposals.h"

typedef struct {
    const Focus *focus;
    Winner winner;
    bool deletions; /* A skill's file or a permission rule that is gone goes from the source. */
    bool variants;  /* An edit becomes a file for its tool alone, such as x.cursor.md. */
    /* Gets the owners that must not be rendered, as they have a conflict that is skipped. */
    GPtrArray *held_back;
} Push;

/* Carries edited copies back. Each that cannot be is explained in `changes->workspace->notes`.
 * A conflict that `winner` does not settle is E_CONFLICT, with all of them named. */
bool sync_push(Changeset *changes, Studio *studio, const Push *push, GError **error);

/* Has the edited copies in `focus` replaced by what their sources say. */
void sync_discard_edits(Changeset *changes, const Project *project, const Focus *focus);
