/* Flows without a dialect: `root/`, and whatever users write in platforms.jsonc. */
#pragma once

#include "render/render.h"

/* Adds to `job->outputs` and `job->notes`, which must exist, the result of every route of the job's
 * targets that has no dialect. A file that belongs to an item follows that item's selection,
 * exclusion and rename. No two of the added outputs have the same address. */
bool render_generic(RenderJob *job, GError **error);
