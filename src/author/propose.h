/* Chooses the way back for an edited copy, by what it is a copy of. */
#pragma once

#include "author/carry.h"
#include "author/proposals.h"

typedef struct {
    Changeset *changes;
    Proposals *proposals;
    bool variants; /* An edit becomes a file for its tool alone. */
} Proposer;

/* Completes `proposal` with its texts, and adds it. E_INVALID if the edit has no way back. */
bool propose_edit(const Proposer *proposer, Proposal proposal, const CopyEdit *edit,
                  GError **error);
