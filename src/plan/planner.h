/* The inside of a Plan, and the steps that make one. For plan/ alone. */
#pragma once

#include "plan/ancestor.h"
#include "plan/survey.h"

#define SKIPPED_FOR_USER \
    "skipped: you have your own of that name (--conflicts overwrite replaces it)"
#define SKIPPED_FOR_OWNER "skipped: %s has one of that name"

struct Plan {
    Ledger *ledger;
    const Wish *wish;
    Survey *survey;
    Ancestors *ancestors;
    Notes *notes;           /* Held back until the plan stands: a refused one has merged nothing. */
    GPtrArray *conflicts;   /* Strings. */
    GPtrArray *new_bases;   /* Want*, for what staging will not show to the watcher. */
    GHashTable *footprints; /* Path to Footprint*, as they will be. */
    GStringChunk *strings;
    GPtrArray *own_outputs;    /* The ignore block. */
    GHashTable *empty_folders; /* To be made. */
    GHashTable *spent_folders; /* To go, if they are left empty. */
    GHashTable *claimed;       /* Owner to the Want* that become its claims. */
    GPtrArray *changes;
    bool is_empty;
};

typedef enum {
    VERDICT_LEAVE,    /* Nothing is done, and nothing is claimed. */
    VERDICT_IN_PLACE, /* It is there already. */
    VERDICT_EDITED,   /* Edited locally, and the package has not moved. */
    VERDICT_WRITE,
    VERDICT_MERGE,
    VERDICT_REMOVE,
} Verdict;

/* verdict.c: the one decision, for files and parts alike. It notes what it keeps and skips, and
 * settles which wants become claims. */
bool slot_decide(Plan *plan, Slot *slot, Verdict *verdict, GError **error);
const Claim *slot_base(const Slot *slot); /* What the disk's version was made from, or NULL. */
const char *slot_owner(const Slot *slot); /* Whom a change is put down to. */
void slot_merged(Plan *plan, Slot *slot, const Digest *result, bool conflict, bool has_markers);
void plan_note(Plan *plan, NoteLevel level, const Claim *about, const char *text);

/* files.c and parts.c. */
bool plan_whole(Plan *plan, Site *site, GError **error);
bool plan_parts(Plan *plan, Site *site, GError **error);

/* moves.c. The first comes before the whole files are decided. */
bool plan_find_moves(Plan *plan, GError **error);
void plan_write_moved_edit(Plan *plan, Slot *slot);

/* heal.c: if git's conflict markers in a shared file are all about parts that outfit wrote, one
 * side of it, from which the plan goes on. Else NULL. */
GBytes *plan_heal_shared(const Plan *plan, const Site *site, GBytes *text);

/* ignore.c: wants the ignore block. After the whole files are decided, and before the parts. */
bool plan_ignore_block(Plan *plan, GError **error);

/* footprints.c. The last comes when all else is decided. */
void plan_load_footprints(Plan *plan);
Footprint *plan_footprint(Plan *plan, const char *path); /* Adds an empty one if need be. */
bool plan_folders(Plan *plan, GError **error);

/* record.c. */
void plan_gather_claims(Plan *plan);
/* Owners that are not involved keep their block in `others`, if it has one. */
GBytes *plan_write_receipt(Plan *plan, const Receipt *others, GError **error);
bool plan_is_involved(const Plan *plan, const char *owner);
bool plan_changes_recipe(const Plan *plan, const char *owner);
void plan_record_stamps(Plan *plan, const Transaction *txn); /* NULL for an empty plan. */
