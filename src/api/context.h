/* A C plugin as the protocol sees it: a JSON request in, a JSON reply out. */
#pragma once

#include "base/workspace.h"
#include "doc/node.h"
#include "outfit.h"

/* Runs one stage, or answers "describe". A Channel's `call`, over an OutfitInstaller. */
Node *context_call(void *installer, const Workspace *workspace, const char *stage,
                   const Node *request, GError **error);

OutfitDetection *detection_from_node(const Node *detected);
