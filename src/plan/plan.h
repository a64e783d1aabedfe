/* The one reconciliation: wanted outputs against the receipt and the disk. */
#pragma once

#include "state/ledger.h"

typedef enum {
    CLASH_NAMESPACE, /* The caller renames; what it cannot rename is skipped and reported. */
    CLASH_OVERWRITE,
    CLASH_SKIP,
    CLASH_ASK,
} ClashPolicy;

typedef enum {
    EDITS_STOP,      /* Merge, and fail on a true conflict. */
    EDITS_WORKSPACE, /* Merge; the local side wins a conflict. */
    EDITS_SOURCE,    /* Edited outputs become what the package has. */
    EDITS_MARKERS,
} EditPolicy;

/* What an installer wants. The claims of owners that it does not name stay as they are. */
typedef struct {
    GPtrArray *outputs;
    GPtrArray *owners;   /* Owner*, each of whose claims `outputs` replace. Made by wish_own. */
    GPtrArray *departed; /* The names of owners that go altogether. */
    /* Files that nobody owns: manifest, lock, authored content. Made by wish_write. */
    GPtrArray *writes;
    GPtrArray *emptied; /* Folders that go if those writes leave them empty. */
    GPtrArray *taken;   /* Claim*, made by wish_take. */
    ClashPolicy clashes;
    EditPolicy edits;
    /* List every generated file in the ignore block, not just `untracked` ones. An installer that
     * does not read the manifest passes ledger_ignores_outputs. */
    bool gitignore;
    /* The outputs that an owner's claims were made from, where no merge base is stored. May be
     * NULL, and may return NULL. Called at most once for each owner. */
    GPtrArray *(*render_base)(const char *owner, void *data);
    /* May still refuse the run once its files are staged, and so read and hashed. May be NULL. */
    bool (*vet)(void *data, GError **error);
    void *data;
    struct Survey *survey; /* Left by plan_find_clashes for plan_make. May be NULL. */
} Wish;

Wish *wish_new(void);
void wish_free(Wish *wish);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wish, wish_free)

void wish_own(Wish *wish, const Owner *owner); /* Copies. */

/* `before` is the text that `after` was made from, NULL for a new file; if the file no longer
 * holds it the plan fails with E_CHANGED. A NULL `after` removes the file. Outputs for the same
 * path find `after` there. */
void wish_write(Wish *wish, const char *path, GBytes *before, Content *after, PutFlags flags);

/* Makes an existing file, section or entry outfit's own, as if `claim->from.owner`, who must be
 * one of the wish's, had last written it with `claim->digest`. It is then updated, merged or
 * removed like any other. A zero digest stands for whatever is there now, except for an element.
 * Of `claim` only kind, path, address, digest, owner, item and what is kept are read, and copied.
 */
void wish_take(Wish *wish, const Claim *claim);

/* An output as the receipt and a merge see it. It borrows from the output. */
typedef struct {
    Claim claim;
    GBytes *text; /* The file, the section's body or the value as JSON. */
} Rendered;

Rendered *rendered_new(const Output *output, GError **error); /* Not for a folder. */
void rendered_free(Rendered *rendered);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rendered, rendered_free)

typedef struct {
    char *owner;
    char *item;
    char *path;
    char *holder; /* The other owner, or NULL for the user. */
} Clash;

/* Clash* for each item that has a file whose name is taken, by the user or by another owner with
 * other content, case-folded names included. Who holds a name keeps it; among newcomers, the
 * first in `wish->owners`. A skill clashes as a whole folder.
 * plan_make goes on from what this found, so no output may be altered or replaced in between
 * without a new wish_own. */
GPtrArray *plan_find_clashes(Ledger *ledger, Wish *wish, GError **error);

typedef enum {
    CHANGE_CREATE,
    CHANGE_UPDATE,
    CHANGE_MERGE,
    CHANGE_REMOVE,
} ChangeKind;

typedef struct {
    ChangeKind kind;
    const char *path;
    const char *owner; /* The first that has a part in it. NULL for a wish_write. */
    Content *content;  /* What will stand there. NULL for a removal. */
} Change;

typedef struct Plan Plan;

/* Reads, and writes nothing. What is kept, skipped or merged is told in the workspace's notes.
 * `wish` must outlive the plan. Call it even when every owner is settled: that costs nothing, and
 * it clears away ignored files of packages that a `git pull` took out of the receipt. */
Plan *plan_make(Ledger *ledger, Wish *wish, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

const GPtrArray *plan_changes(const Plan *plan); /* Change*, one per file, by path. */
bool plan_is_empty(const Plan *plan);            /* Not even the receipt would change. */

/* The first path at which the plan adds, changes or drops a claim of `owner`, or NULL. */
const char *plan_first_outdated(const Plan *plan, const char *owner);

/* One transaction, with the receipt last. The ledger then holds the new receipt. */
bool plan_commit(Plan *plan, const char *label, GError **error);
