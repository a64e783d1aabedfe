/* Which of a job's items a target gets, and under which name. Thread-safe. */
#pragma once

#include "render/render.h"

/* False if the manifest or a condition excludes the item for this target, if it is a variant for
 * another platform, or if a variant for this one displaces it. */
bool selection_includes(const RenderJob *job, const Item *item, const Target *target);

/* The first of these questions alone, for the item `id`. */
bool selection_excludes(const Dependency *dependency, const char *id, const Platform *platform);

/* The item's name after the job's renames and its dependency's prefix. */
char *selection_name(const RenderJob *job, const Item *item);
