/* The inside of a Transaction, shared by its three phases: queue (transaction.c), stage (stage.c)
 * and swap (swap.c). */
#pragma once

#include "txn/guard.h"
#include "txn/os.h"

typedef struct Action Action;

struct Action {
    Step step;
    Content *content;
    PutFlags flags;
    Stamp seen;   /* At the path, when the caller planned. */
    Stamp staged; /* Of the new file. */
    /* The new folder that holds this one. It is staged whole, and its outermost is swapped in. */
    Action *parent;
    Action *same_content; /* The next action that writes these bytes. */
    char *staged_name;    /* Relative to the run's folder. */
    gint exists;          /* Atomic: a new folder has been made in the staging area. */
    bool copied;          /* It went to another file system. */
};

struct Transaction {
    Guard *guard;
    Journal *journal;
    GPtrArray *queue;    /* Action*, in the order in which they were asked for. Owns them. */
    guint staged;        /* How many of those have been staged. */
    GHashTable *files;   /* Path to the Action that puts or removes a file there. */
    GHashTable *folders; /* Each folder that is needed to its Action, or to NULL if it exists. */
    GPtrArray *arrivals; /* The actions that put something in place, folders before their files. */
    GHashTable *displaced; /* The inodes of the files that were replaced or removed so far. */
    GHashTable *caches;    /* Name to GBytes. */
    guint slots;
    char *twice;  /* A path that was queued twice. */
    bool working; /* Something in .state/ is ours to clean up. */
    Folder work;
    Interrupts interrupts;
};

Action *action_new(Transaction *txn, StepKind kind, const char *path);

/* Opens the run's folder on first use. */
bool stage_begin(Transaction *txn, GError **error);

/* Journals `actions`, swaps them in and commits. The caller rolls back after a failure. */
bool swap_all(Transaction *txn, const GPtrArray *actions, GError **error);

bool fail_changed(GError **error, const Action *action);

/* Fails with E_CANCELLED after Ctrl-C. */
bool check_not_interrupted(GError **error);
