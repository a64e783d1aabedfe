/* Help text, from the commands' own descriptions. */
#pragma once

#include "cli/command.h"

void help_print(const Command *command); /* NULL lists the commands. */
