/* What a run is about to do, written down before it does any of it. Rolling back an interrupted
 * run and undoing a finished one both read nothing else. */
#pragma once

#include "base/hash.h"
#include "txn/disk.h"

#define JOURNAL_NAME "journal"

/* In the order in which a run takes them, except that the last three mix. */
typedef enum {
    STEP_REMOVE,
    STEP_REMOVE_FOLDER,
    STEP_MAKE_FOLDER,
    STEP_CREATE,
    STEP_REPLACE,
} StepKind;

typedef struct {
    StepKind kind;
    char *path;
    guint slot;    /* Everything in a new folder shares the folder's slot. */
    guint64 inode; /* Of the staged file. */
    guint mode;    /* Of a folder that is removed. */
    Digest digest; /* Of the staged file. */
} Step;

typedef struct {
    char *label;
    char *boot_id;
    gint64 mtime_ns; /* Given to every file that the run wrote. */
    GArray *steps;   /* Step. */
} Journal;

Journal *journal_new(const char *label, const char *boot_id, gint64 mtime_ns);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

static inline const Step *
journal_step(const Journal *journal, guint index)
{
    return &g_array_index(journal->steps, Step, index);
}

GString *journal_serialize(const Journal *journal);
Journal *journal_parse(Slice text, const char *file, GError **error);
Journal *journal_load(const char *run_folder, GError **error);

/* A name in a run's folder. */
typedef struct {
    char text[32];
} SlotName;

SlotName slot_staged(guint slot); /* The new file; after an exchange, the old one. */
SlotName slot_old(guint slot);    /* The old file, if it was not exchanged. */
SlotName slot_copied(guint slot); /* The new file, while it is copied to another file system. */

/* The `via` of this run's copies, by which recovery finds one that was cut short. */
SlotName journal_via(const Journal *journal);
