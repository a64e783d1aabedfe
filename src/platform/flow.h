/* One flow of a definition, to the routes that it gives in a workspace. For this layer alone. */
#pragma once

#include "platform/table.h"
#include "platform/target.h"

typedef struct {
    Platforms *platforms;
    const Workspace *workspace;
    const GPtrArray *ids;       /* Of all the targets. */
    const PlatformEntry *entry; /* Whose flows these are. */
    const Node *variables;
    const Node *env;  /* Of the `user` block. */
    GPtrArray *nodes; /* Takes the nodes that routes point to and that no definition holds. */
    Target *target;
} FlowContext;

GPtrArray *routes_new(void);

/* `path` with its variables filled in, as it lies in this scope. `*place` is NULL if it needs a
 * variable that the scope lacks. Errors are about the line of `node`. */
bool flow_place(const FlowContext *context, const char *path, const Node *node, char **place,
                GError **error);

/* Adds to the target's routes and, with `invert`, to its imports. */
bool flow_export(const FlowContext *context, const Node *flow, bool invert, GError **error);
bool flow_import(const FlowContext *context, const Node *flow, GError **error);
