/* How a run ends: its notes, its error, or both with its data as one JSON object. */
#pragma once

#include "cli/command.h"

/* Prints the notes that have not been shown yet, equal ones grouped. main does it at the end; a
 * command calls it to have the last word. */
void report_notes(Invocation *call);

/* Returns the exit status. `error` is NULL after success. */
int report_outcome(Invocation *call, const GError *error);
