/* Merge bases: what was rendered, by the digest of its claim. Each run that adds some leaves one
 * pack in .state/. They are only a cache, so the reader verifies what it gets. */
#pragma once

#include "txn/transaction.h"

typedef struct Bases Bases;

Bases *bases_open(Guard *guard);
void bases_free(Bases *bases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bases, bases_free)

GBytes *bases_find(Bases *bases, const Digest *digest); /* NULL if there is none. */

/* Thread-safe. Leaves out what is stored already, and what cannot be merged. */
void bases_add(Bases *bases, const Digest *digest, GBytes *bytes);

/* Whether enough packs have gathered for bases_prune to be worth its time. */
bool bases_are_due_for_pruning(Bases *bases);

/* Drops from packs too old for `undo` to need all but the digests in the table `claimed`. */
void bases_prune(Bases *bases, GHashTable *claimed);

/* Completes this run's pack. Without it, bases_free takes back what was added. */
void bases_save(Bases *bases);
