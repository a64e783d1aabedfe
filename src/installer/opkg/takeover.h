/* Taking over a workspace that OpenPackage installed, by its index. docs/openpackage.md has the
 * rules. Its packages enter ledger and lock in memory, as if outfit had installed them, so that
 * the run which follows is an ordinary one. */
#pragma once

#include "installer/packages/roster.h"

typedef struct Takeover Takeover;

/* Call it before the manifest is amended. Without an index it costs one stat, and leaves
 * `*takeover` NULL. */
bool takeover_begin(Project *project, const Request *request, Takeover **takeover, GError **error);

/* Call it before the wish is composed. Adds the user's edits in their new form, and the removal of
 * the index. `takeover` may be NULL. */
bool takeover_complete(Takeover *takeover, Roster *roster, Wish *wish, GError **error);

void takeover_free(Takeover *takeover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Takeover, takeover_free)

/* For commands that only look: enters the packages in the ledger, without opening any source. */
bool takeover_preview(Project *project, GError **error);

/* For commands that need outfit's own lock or receipt: fails while a takeover is due. */
bool takeover_check_done(const Workspace *workspace, GError **error);
