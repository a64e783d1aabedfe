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
    ConflictSide side = SIDE_BOTH;

    if (!slice_has_prefix(text, "<<<<<<<") && slice_find(text, "\n<<<<<<<") == NULL)
        return NULL;
    g_autoptr(GString) taken = g_string_new(NULL);
    for (Slice line; slice_next_line(&text, &line);) {
        if (!conflict_step(line, &side) && (side == SIDE_BOTH || side == wanted))
            g_string_append_len(taken, line.data, text.data - line.data);
    }
    return side == SIDE_BOTH ? g_string_free_to_bytes(g_steal_pointer(&taken)) : NULL;
}
