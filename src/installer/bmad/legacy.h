/* What BMAD's own installers left in a project: launchers under older names, and their _bmad/.
 * Nothing is judged by a prefix, and no link is followed. */
#pragma once

#include "installer/bmad/ide.h"

typedef struct Legacy Legacy;

/* Knows no artifact yet. `claimed` is the set of paths to pass over, and may be NULL. */
Legacy *legacy_new(const Workspace *workspace, GHashTable *claimed);
void legacy_free(Legacy *legacy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Legacy, legacy_free)

void legacy_learn(Legacy *legacy, const Artifact *artifact);

/* Learns what the project's manifests list for the modules `codes`, or for all if that is NULL. */
void legacy_learn_listed(Legacy *legacy, const GPtrArray *codes, bool with_skills);

/* The files in `folder` that are launchers of a known artifact: by their name, and as they point
 * into _bmad/. Those that only look the part are added to `kept`, which may be NULL. */
GPtrArray *legacy_find_launchers(const Legacy *legacy, const Ide *ide, const char *folder,
                                 GPtrArray *kept);

/* Hands the old launchers and skills of `ides` to `owner`, so that the plan replaces or removes
 * them. `removals` is the text of removals.txt, and may be NULL. */
void legacy_clear(const Legacy *legacy, const GPtrArray *ides, const char *removals,
                  const char *owner, Wish *wish);

/* The same for the files of the part's modules in _bmad/. Edited ones count as local edits.
 * The config files stay the user's unless the manifest `has_answers` that were read from them. */
void legacy_take_over(const Legacy *legacy, const Part *part, bool has_answers, Wish *wish);
