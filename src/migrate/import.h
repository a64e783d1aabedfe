/* Turns what a workspace already has into its own content. It is two steps of an install: see
 * Request.prepare and Request.amend_wish. docs/import.md has the rules. */
#pragma once

#include "installer/packages/roster.h"

typedef struct {
    const GPtrArray *platforms; /* Tools to serve besides those that are there. May be NULL. */
    bool permissions;           /* Import permission rules too. */
    bool copy;                  /* What other installers fetched becomes own content. */
} ImportOptions;

/* One copy of an item that was taken in. */
typedef struct {
    const char *item;
    const char *from;
    const char *to; /* NULL if it differs and there is no variant for it: it stays as it is. */
    bool merged;    /* It says the same as what `to` holds already. */
    bool differs;   /* From the copy that all other tools get. */
} ImportedCopy;

/* A literal secret that own content refers to by a variable. */
typedef struct {
    char *item;
    char *variable;
    char *file; /* Where its value still is. */
} ImportedSecret;

typedef struct {
    GPtrArray *predecessors; /* The names of the installers that were taken over. */
    GPtrArray *packages;     /* The names of the dependencies that they brought. */
    GPtrArray *copies;       /* ImportedCopy*. */
    GPtrArray *secrets;      /* ImportedSecret*. */
} ImportReport;

typedef struct Import Import;

Import *import_new(ImportOptions options);
void import_free(Import *import);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Import, import_free)

/* A bare install, whose lists belong to `import` and are filled in by import_prepare. */
Request import_request(const Import *import);

/* Finds and merges the content, and adds it to the project's pending writes and manifest. */
bool import_prepare(Import *import, Project *project, Wish *wish, GError **error);

/* Once it is rendered: makes the files and entries that it came from outfit's. */
bool import_hand_over(Import *import, const Roster *roster, Wish *wish, GError **error);

const ImportReport *import_report(const Import *import);
