/* Marked sections of a text file that outfit shares with the user. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum {
    MARKERS_HTML, /* "<!-- package: NAME -->" and "<!-- -->", as OpenPackage writes them. */
    MARKERS_HASH, /* "# outfit: NAME" and "# outfit: end", for ignore files. */
} Markers;

typedef struct {
    char *name;
    Slice body;  /* Between the marker lines. Both borrow from the parsed text. */
    Slice whole; /* With the marker lines. */
    guint line;
} Section;

typedef struct {
    const char *name;
    const char *body; /* As section_normalize gives it. NULL removes the section. */
} SectionEdit;

Markers markers_of_path(const char *path);

/* Every Section, in order. An opening marker with no end is an error that names its line. */
GPtrArray *sections_parse(Markers markers, Slice text, const char *name, GError **error);

/* The form in which a body is hashed and compared: trimmed, with LF line ends, and with anything
 * that would read as a marker defused. Normalizing twice changes nothing. */
char *section_normalize(Markers markers, Slice body);

/* Replaces sections in place and appends new ones, in the file's own line ends. `traces` is as
 * for edit_apply: removing every added section gives back the first bytes. */
GBytes *sections_apply(Markers markers, Slice text, const char *name, const SectionEdit *edits,
                       guint count, char **traces, GError **error);
