/* The inside of a Ledger, for state/ and plan/ alone. */
#pragma once

#include "state/ledger.h"
#include "state/place.h"
#include "state/watch.h"

#define APPLIED_CACHE "applied"
#define STAMPS_CACHE "stamps"

/* The recipe of OUTFIT_ITSELF while its ignore block lists every generated file. */
#define IGNORE_ALL "ignore-outputs"

struct Ledger {
    const Workspace *workspace;
    Guard *guard;
    bool is_writer;
    int root;
    Places *places;

    Receipt *receipt;
    Place receipt_place;
    /* The receipt as this machine last acted on it, if git has brought another since. Else NULL.
     * git leaves ignored outputs behind, and this tells them from edits. */
    Receipt *applied;
    GPtrArray *retired; /* Earlier receipts, which callers may still point into. */
    GPtrArray *owners;
    GPtrArray *all_claims;

    GHashTable *shared_files; /* Those that inspect_claims has read. */
    Watches *watches;
    bool swept;
    bool learnt;             /* The watches differ from their file. */
    GHashTable *settlements; /* By owner, from ledger_settle. */
    GHashTable *reconciled;  /* The owners whose outputs a plan has seen to. */
};

GHashTable *settlements_new(void);
void ledger_save_watches(Ledger *ledger);

/* The owner's watch if it holds for the present receipt. `swept`: with `changed` filled in. */
Watch *ledger_watch(Ledger *ledger, const char *owner, bool swept);

/* Starts the owner's watch afresh. `reconciled`: a plan has left all its outputs as wanted. */
Watch *ledger_renew_watch(Ledger *ledger, const char *owner, bool reconciled);

/* Whether the file of `claim` is known to hold it for as long as it has `stamp`. */
bool ledger_vouches_for(Ledger *ledger, const Claim *claim, const Stamp *stamp);

/* Queues the next receipt, and once it is committed, takes it over. */
void ledger_queue_receipt(Ledger *ledger, Transaction *txn, GBytes *receipt);
void ledger_advance(Ledger *ledger, GBytes *receipt, GBytes *applied);

/* Whether git ignores the file of `claim`, by the ignore block that goes with `receipt`. */
bool receipt_ignores(const Receipt *receipt, const Claim *claim);
