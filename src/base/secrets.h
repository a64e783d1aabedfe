/* Recognises credentials that are written out, as opposed to referred to. Placeholders such as
 * "your-key-here" and references such as "${TOKEN}" are no secrets. Time is linear. */
#pragma once

#include "base/text.h"

typedef struct {
    Slice text;       /* The secret alone, inside what was searched. */
    const char *kind; /* With its article: "a GitHub token". */
    bool guessed;     /* In free text: only its name and its look suggest that it is one. */
} Secret;

/* Finds the next secret in free text and moves `rest` past it: a token of a known shape, a private
 * key, a password in a URL, or a random-looking value that is given to a secret's name. */
bool secret_next(Slice *rest, Secret *secret);

/* Finds the first secret in the value of a variable, header or flag called `name`, which may be
 * NULL. Under a secret's name any literal counts, random-looking or not. */
bool secret_in_value(const char *name, Slice value, Secret *secret);

/* The same for text that is about to be shared, where a false alarm costs less than a miss: what
 * only looks like a placeholder counts too. A reference does not. */
bool secret_suspected(const char *name, Slice value, Secret *secret);

/* Whether a variable, header or flag of this name holds a credential: API_KEY, --token. */
bool secret_is_named(Slice name);

/* Enough of a secret to find it by and too little to use: "ghp_...". */
char *secret_mask(Slice secret);
