/* What outfit knows of a workspace: the receipt, and the caches that spare reading the disk. */
#pragma once

#include "source/tree.h"
#include "state/receipt.h"
#include "txn/transaction.h"

typedef struct Ledger Ledger;

/* Takes the guard, and reads the receipt. One with git conflict markers is healed in memory. */
Ledger *ledger_open(const Workspace *workspace, bool to_write, GError **error);
void ledger_close(Ledger *ledger); /* Saves what was learnt about the disk. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_close)

Guard *ledger_guard(const Ledger *ledger);
const GPtrArray *ledger_owners(const Ledger *ledger); /* Owner*, by name. */
const Owner *ledger_find_owner(const Ledger *ledger, const char *name);
const GPtrArray *ledger_claims(const Ledger *ledger, const char *owner); /* NULL: everyone's. */

bool ledger_was_healed(const Ledger *ledger);      /* The file has git's conflict markers. */
bool ledger_ignores_outputs(const Ledger *ledger); /* The last Wish had `gitignore`. */

/* Adds, in memory, receipt lines and Footprint* for what another program has installed. The next
 * plan must involve each of their owners. `name` is what errors call them. */
bool ledger_inherit(Ledger *ledger, const char *lines, GPtrArray *footprints, const char *name,
                    GError **error);

/* Claim* of every owner on the file at `path`, or on anything below that folder. */
GPtrArray *ledger_claims_at(Ledger *ledger, const char *path, GError **error);

/* A SignalFilter over a Ledger. */
bool ledger_made_for_others(const char *path, const char *id, void *ledger);

/* An owner is settled when rendering it again would change nothing, so that no run needs to open
 * it: the recipe is the same, its sources are untouched, and so are its claims and their files.
 * Both questions stat all files at once, on all cores, on first use, and read only an output whose
 * stamp has changed. An edit that a plan has seen does not unsettle, so --force must not ask. */
bool ledger_sources_unchanged(Ledger *ledger, const char *owner);
bool ledger_is_settled(Ledger *ledger, const char *owner, const Digest *fingerprint);

/* Whether `owner`, with its recipe as it was, lacks something in a file where one of
 * `others`, by name, holds an entry or the whole. It may get its turn when they change. */
bool ledger_waits_for(Ledger *ledger, const char *owner, const Digest *fingerprint,
                      const GPtrArray *others);

/* The absolute paths that the owners were last rendered from, as far as this machine knows. */
GPtrArray *ledger_source_paths(Ledger *ledger);

/* Remembers what an owner was rendered from. Holds once the plan is committed or found empty.
 * `observations` is as tree_observations gives it. */
void ledger_settle(Ledger *ledger, const char *owner, const Digest *fingerprint,
                   const GPtrArray *observations);
