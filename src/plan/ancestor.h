/* Finds what a claim was made from: the base of a merge, and the old side of a diff. */
#pragma once

#include "plan/plan.h"
#include "state/bases.h"
#include "state/found.h"

typedef struct Ancestors Ancestors;

/* Of `wish`, which may be NULL, only `render_base` is used. */
Ancestors *ancestors_new(Ledger *ledger, const Wish *wish);
void ancestors_free(Ancestors *ancestors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ancestors, ancestors_free)

Bases *ancestors_bases(Ancestors *ancestors);

/* The file, the section's body or the value as JSON that has the claim's digest: from the packs,
 * else by rendering the locked version, else from the project's git history. Or NULL. */
GBytes *ancestors_find(Ancestors *ancestors, const Claim *claim);

/* What `found` holds for a section, an entry or an element, in that same form. */
GBytes *part_text(const Claim *claim, const Found *found);
