/* The markers that git leaves in a file that it could not merge. */
#pragma once

#include "base/text.h"

typedef enum {
    SIDE_BOTH,
    SIDE_OURS,
    SIDE_BASE,
    SIDE_THEIRS,
} ConflictSide;

/* If `line` is a marker, moves `side`, which starts as SIDE_BOTH, past it and returns true. */
bool conflict_step(Slice line, ConflictSide *side);

/* What one side had. NULL unless `text` has markers, and each conflict ends. */
GBytes *conflict_take_side(Slice text, ConflictSide wanted);
