#include "base/conflict.h"

bool
conflict_step(Slice line, ConflictSide *side)
{
    if (*side == SIDE_BOTH && slice_has_prefix(line, "<<<<<<<"))
        *side = SIDE_OURS;
    else if (*side == SIDE_OURS && slice_has_prefix(line, "|||||||"))
        *side = SIDE_BASE;
    else if (*side != SIDE_BOTH && *side != SIDE_THEIRS && slice_has_prefix(line, "======="))
        *side = SIDE_THEIRS;
    else if (*side == SIDE_THEIRS && slice_has_prefix(line, ">>>>>>>"))
        *side = SIDE_BOTH;
    else
        return false;
    return true;
}

GBytes *
conflict_take_side(Slice text, ConflictSide wanted)
{
    g_autoptr(GString) taken = g_string_new(NULL);
    ConflictSide side = SIDE_BOTH;
    bool has_markers = false;

    for (Slice line; slice_next_line(&text, &line);) {
        if (conflict_step(line, &side))
            has_markers = true;
        else if (side == SIDE_BOTH || side == wanted)
            g_string_append_c(g_string_append_len(taken, line.data, (gssize)line.size), '\n');
    }
    return has_markers ? g_string_free_to_bytes(g_steal_pointer(&taken)) : NULL;
}
