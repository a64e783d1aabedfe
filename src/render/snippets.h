/* Shell snippets in a command or skill that reach into the plugin's folder. A tool runs them where
 * it was started, which may be a subfolder, so a path from the project's root will not do. */
#pragma once

#include "render/piece.h"

/* Whether only as a skill can the reader's copy of a command find the folder. */
bool snippets_need_skill(const Piece *piece, const Reader *reader);

/* The item's body for `copy`, with snippets that work from anywhere. NULL if the usual body will
 * do. `*root` is set where they name the folder by a path of their own. */
char *snippets_anchor(const Piece *piece, const Copy *copy, char **root);
