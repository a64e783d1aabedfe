/* Turning changes into cuts and insertions. A splicer need not foresee every oddity, because its
 * result is parsed again; but each removal must be the exact reverse of the matching insertion. */
#pragma once

#include "doc/change.h"

typedef struct {
    size_t start;
    size_t end;
    char *text;
} Splice;

typedef struct {
    Format format;
    Slice text;    /* Has no BOM, and ends in a newline unless it is empty. */
    bool open_end; /* The file itself lacks that newline. */
    Traces *traces;
    const char *ending;
    GArray *splices;
    /* The file's habits within brackets. */
    char *step;
    bool tight;
    bool trailing_commas;
} Splicer;

/* Replaces a range, with the file's line ends for LF. Ranges may overlap, and what goes to one
 * offset appears in the order of the calls. */
void splice(Splicer *splicer, size_t start, size_t end, const char *text);
void splice_verbatim(Splicer *splicer, size_t start, size_t end, const char *text);

/* The text with every splice made. */
GString *splices_apply(Splicer *splicer);

/* The spaces before `offset` if it starts its line, else "". */
char *margin_at(Slice text, size_t offset);

/* A change to a scalar, or to a list or map in brackets, in any format. */
void splice_inline(Splicer *splicer, const Change *change);

/* Each takes the change to the root. */
void splice_json(Splicer *splicer, const Change *root);
void splice_toml(Splicer *splicer, const Change *root);
void splice_yaml(Splicer *splicer, const Change *root);
