/* Numbers stay text, in the spelling of whichever format they came from. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The same number as JSON spells it, which TOML and YAML read too: "0x1F" gives "31" and "+.5"
 * gives "0.5". Infinities and NaN, which JSON lacks, give "inf", "-inf" and "nan". */
char *number_portable(const char *text);

/* Takes what number_portable gave. */
bool number_is_finite(const char *portable);

/* One spelling for each value, so that "1.0" and "1" compare equal. */
char *number_canonical(const char *text);
