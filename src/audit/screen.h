/* Looks for hidden instructions in what a package is about to install. */
#pragma once

#include "package/lock.h"
#include "render/render.h"

/* One file of a package that hides something. */
typedef struct {
    char *place; /* "PATH:LINE:COLUMN", within the package. */
    char *what;
    DigestHex digest; /* Of that file as the package has it, so the same for every tool. */
} Concealment;

/* Concealment* for the outputs of `job`. Reads only the files that nothing has hashed yet. */
GPtrArray *screen_outputs(const RenderJob *job, GError **error);

/* The first key or string in `node` that hides an instruction, which an escape such as "\u202e"
 * keeps out of the file's own text. NULL if there is none. */
const char *screen_node(const Node *node);

/* What the lock records of a file that was reviewed. Line ends do not count. */
DigestHex screen_digest(GBytes *file);
bool screen_is_reviewed(const LockEntry *entry, DigestHex digest);
