/* Help and man pages, from the commands' own descriptions. */
#pragma once

#include "cli/command.h"

#define OVERVIEW_USAGE "outfit COMMAND [OPTIONS]"
#define OVERVIEW                                                                                   \
    "outfit installs rules, commands, agents, skills, MCP servers and hooks into every AI coding " \
    "tool of a workspace, converted for each, in one transaction that can be undone."

/* For NULL, these list the commands. */
void help_print(const Command *command);
void manual_print(const Command *command);

char *option_label(const Option *option); /* "-s, --skills NAME...". */
