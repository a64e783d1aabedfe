/* Setup's questions. Each default is what the last run chose, so that a rerun changes nothing. */
#pragma once

#include "installer/packages/project.h"
#include "installer/setup/setup.h"

#define SETUP_OWNER INSTALLER_OWNER_PREFIX "setup"

/* The routing section's item in the receipt is this, followed by its mode. */
#define ROUTING_ITEM "rules/routing-"

/* The sorted ids of the tools that packages go to unless they name their own. */
GPtrArray *setup_current_platforms(const Project *project, GError **error);

/* Also answers, in `answers`, those that need not or cannot be asked. */
Node *setup_questions(const Project *project, const SetupRun *setup, Node *answers, GError **error);
