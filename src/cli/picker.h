/* A list to search and choose from, on the terminal. */
#pragma once

#include "base/workspace.h"

/* Console.choose. However it ends, the terminal is as it was. */
bool picker_choose(const char *question, Choice *choices, guint count, bool many, GError **error);
