/* What outfit knows of a workspace: the receipt, and the caches that spare reading the disk. */
#pragma once

#include "render/output.h"
#include "source/tree.h"
#include "txn/transaction.h"

/* One line of the receipt: an owner's claim on a file, a section or a config entry. */
typedef struct {
    OutputKind kind;
    const char *path;
    const char *address; /* Within the file: a section's name or a JSON pointer. Else NULL. */
    Digest digest;       /* Of what was rendered. */
    Provenance from;
} Claim;

/* What the receipt says of an owner as a whole. */
typedef struct {
    const char *name;
    const char *platforms; /* Its targets, joined by commas. */
    const char *recipe;    /* A digest, in hex, of its manifest and lock entries. May be NULL. */
    const char *tokens;    /* "claude=900,codex=310". May be NULL. */
} Owner;

typedef struct Ledger Ledger;

/* Takes the guard, and reads the receipt. One with git conflict markers is healed in memory. */
Ledger *ledger_open(const Workspace *workspace, bool to_write, GError **error);
void ledger_close(Ledger *ledger); /* Saves what was learnt about the disk. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_close)

Guard *ledger_guard(const Ledger *ledger);
const GPtrArray *ledger_owners(const Ledger *ledger); /* Owner*, by name. */
const Owner *ledger_find_owner(const Ledger *ledger, const char *name);
const GPtrArray *ledger_claims(const Ledger *ledger, const char *owner); /* NULL: everyone's. */

/* A SignalFilter over a Ledger. */
bool ledger_made_for_others(const char *path, const char *id, void *ledger);

/* An owner is settled when rendering it again would change nothing, so that no run needs to open
 * it: the recipe is the same, its sources are untouched, and so are its claims and their files.
 * Both questions only stat, all files at once and on all cores, on first use. */
bool ledger_sources_unchanged(Ledger *ledger, const char *owner);
bool ledger_is_settled(Ledger *ledger, const char *owner, const Digest *fingerprint);

/* Remembers what an owner was rendered from. Holds once the plan is committed or found empty.
 * `observations` is as tree_observations gives it. */
void ledger_settle(Ledger *ledger, const char *owner, const Digest *fingerprint,
                   const GPtrArray *observations);
