/* Turns a Markdown header that is not quite YAML into the YAML that its author meant. */
#pragma once

#include "base/text.h"

/* Whether the first line that is neither blank nor a comment starts with "key:". */
bool header_starts_with_key(Slice header);

/* Whether YAML would accept a line yet lose what was meant, as in "description: Fix issue #12". */
bool header_misleads(Slice header);

/* Every line keeps its number. What cannot be repaired is left for the YAML reader to report. */
GString *header_repair(Slice header);
