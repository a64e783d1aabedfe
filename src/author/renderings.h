/* What the local packages render to as they are now, and what their installed copies came from. */
#pragma once

#include "author/carry.h"
#include "author/studio.h"

typedef struct Renderings Renderings;

Renderings *renderings_new(Studio *studio, GError **error);
void renderings_free(Renderings *renderings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Renderings, renderings_free)

/* The output that stands where `claim` points. NULL if the source no longer has one. */
const Output *renderings_find(const Renderings *renderings, const Claim *claim);

/* These two give a file, a section's body or a value as JSON; or NULL if that is not to be had. */
GBytes *renderings_text(const Output *output);
GBytes *renderings_ancestor(Renderings *renderings, const Claim *claim);

/* Fills in `source`, `platform` and `options`. `source` stays NULL for a file that is no item's
 * own, such as a skill's script. */
void renderings_trace(const Renderings *renderings, const Output *output, CopyEdit *edit);
