/* The terminal, as the library sees it. */
#pragma once

#include "cli/command.h"

/* Asks questions only where someone can answer: on a terminal, and without -y, --json or CI. */
Console console_for(const Invocation *call);
