/* What install, update and uninstall share: their options, the run and its summary. */
#pragma once

#include "cli/command.h"
#include "installer/packages/request.h"

// clang-format off
#define OPTION_PLATFORMS(help) {"platforms", 0, OPTION_LIST, "PLATFORM", help, "platform"}

#define CONFLICT_OPTIONS \
    {"conflicts", 0, OPTION_VALUE, "POLICY", \
     "For a name that is taken: namespace, overwrite, skip or ask. For an edit that conflicts: " \
     "workspace, source or markers. One of each may be given, with a comma", NULL}, \
    {"force", 'f', OPTION_FLAG, NULL, "The same as --conflicts overwrite,source", NULL}

#define RECONCILE_OPTIONS \
    CONFLICT_OPTIONS, \
    {"no-exec", 0, OPTION_FLAG, NULL, \
     "Leave out hooks, local MCP commands and permission grants", NULL}, \
    {"exec", 0, OPTION_FLAG, NULL, "Take back an earlier --no-exec", NULL}, \
    {"accept-hidden", 0, OPTION_FLAG, NULL, \
     "Install text with hidden characters that you have reviewed, and record that", NULL}, \
    {"strict", 0, OPTION_FLAG, NULL, "Fail if anything cannot be carried over to a tool", NULL}, \
    {"diff", 0, OPTION_FLAG, NULL, "Show the changes to each file first", NULL}
// clang-format on

/* Changes only the policies that CONFLICT_OPTIONS name. */
bool read_conflict_options(const Invocation *call, ClashPolicy *clashes, EditPolicy *edits,
                           GError **error);

/* Completes `request` from the options above, runs it and prints what came of it. */
bool reconcile(Invocation *call, Request request, GError **error);

/* The two halves of that. */
bool reconcile_read_options(const Invocation *call, Request *request, GError **error);

/* Sees the plan before it is committed or summed up, and may refuse it. `data` is the request's. */
typedef bool (*Reviewer)(Invocation *call, const Plan *plan, void *data, GError **error);
bool reconcile_reviewed(Invocation *call, Request request, Reviewer reviewer, GError **error);
