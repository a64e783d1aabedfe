/* What a run has to tell besides its result. The library collects; cli/ prints. Thread-safe. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    NOTE_INFO,    /* Worth a line: a file that was kept, a trust step. */
    NOTE_WARNING, /* Something was skipped or looks wrong. */
    NOTE_LOSS,    /* Something could not be carried over to a tool. `--strict` fails on it. */
} NoteLevel;

typedef struct {
    NoteLevel level;
    char *package;  /* These three may be NULL. */
    char *platform; /* An id. */
    char *subject;  /* An item such as "agents/reviewer", or "path:line". */
    /* Names neither subject nor platform, so that equal texts can be grouped. */
    char *text;
} Note;

typedef struct Notes Notes;

Notes *notes_new(void);
void notes_free(Notes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notes, notes_free)

/* `notes` may be NULL, to drop the note. */
void notes_add(Notes *notes, NoteLevel level, const char *platform, const char *subject,
               const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Moves every note of `from` to `notes`, filling in `package` where none is set. */
void notes_take(Notes *notes, Notes *from, const char *package);

/* Forgets those that say how one of the set `packages` fares in a tool. */
void notes_drop_about_tools(Notes *notes, GHashTable *packages);

/* The notes so far, as Note*, in the order in which they came. */
const GPtrArray *notes_list(const Notes *notes);
guint notes_count(const Notes *notes, NoteLevel level);
