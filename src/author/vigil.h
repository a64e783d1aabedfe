/* Notices when a source is saved. It compares stamps, which works on any file system, and the
 * caller spaces the looks by what they cost. */
#pragma once

#include "base/workspace.h"

typedef struct Vigil Vigil;

Vigil *vigil_new(const Workspace *workspace);
void vigil_free(Vigil *vigil);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vigil, vigil_free)

/* After a run that began at `since` (by g_get_real_time): also watches what the ledger says it
 * read. Returns whether any that is new to the vigil may have changed since then. */
bool vigil_renew(Vigil *vigil, gint64 since);

/* Whether anything has changed since the last call. */
bool vigil_look(Vigil *vigil);
