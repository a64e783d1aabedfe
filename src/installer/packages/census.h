/* What an owner has installed, read off the receipt or off its outputs. */
#pragma once

#include "platform/kind.h"
#include "state/ledger.h"

typedef struct {
    GHashTable *items; /* The set of item ids. */
    guint of_kind[KIND_COUNT];
} Census;

Census census_of_claims(const GPtrArray *claims);
Census census_of_outputs(const GPtrArray *outputs);
void census_clear(Census *census);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Census, census_clear)

char *census_describe(const Census *census); /* "14 skills, 1 hook". */
Node *census_to_node(const Census *census);  /* Kind to count. */

/* Platform id to the tokens that the owner keeps in each of that tool's conversations. */
Node *owner_tokens(const Owner *owner);

/* The largest value of such a map. */
guint tokens_at_most(const Node *tokens);
