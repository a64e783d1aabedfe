/* One line of the receipt: an owner's claim on a file, a section or a config entry. */
#pragma once

#include "base/text.h"
#include "base/workspace.h"
#include "render/output.h"

typedef struct {
    OutputKind kind;
    const char *path;    /* With the user's links resolved. */
    const char *address; /* Within the file: a section's name or a JSON pointer. Else NULL. */
    Digest digest;       /* Of what was rendered; for a file, by digest_of_text. */
    Provenance from;

    bool executable;
    bool untracked;
    bool scaffold;
    bool adopted; /* It was there first, and outlives its owner. */
    /* The user means to keep an edit: the one with `kept_digest`, or a deletion if that is zero. */
    bool kept;
    Digest kept_digest;
    guint rank; /* For an element: how many of the user's own stood before it. */
    bool taken; /* Not from the receipt, but from wish_take. */
} Claim;

/* The JSON pointer for a NULL-terminated key, and back. */
char *address_of_key(const char *const *key);
char **address_to_key(const char *address);

/* "PATH", "PATH (section NAME)" or "PATH (mcpServers.db)". */
char *claim_describe(const Claim *claim);

/* "file", "section", "entry", "element" or "folder". */
const char *claim_kind_name(OutputKind kind);

/* The union of two comma lists of ids, sorted. `some` may be NULL. */
char *platforms_join(const char *some, const char *others);

/* "lint", "skills/lint" and "kit/skills/lint" all name the item skills/lint of the package kit. */
bool claim_names_item(const Claim *claim, const char *typed);

bool claim_keeps_deletion(const Claim *claim);

/* The order of the receipt. Zero for two claims that say the same of the same thing. */
int claim_compare(const Claim *a, const Claim *b);
void claims_sort(GPtrArray *claims);
bool claims_contain(const GPtrArray *sorted, const Claim *claim);

/* Whether an installer may own `path`: never outfit's own files, nothing in .git, and nothing
 * outside the root of a project. */
bool path_is_claimable(Scope scope, const char *path);

void claim_write(const Claim *claim, GString *out);

/* Takes `line` apart in place, so that the claim points into it. False if it is no claim. */
bool claim_read(char *line, Claim *claim);

/* The receipt's lines are fields between tabs. An empty field reads as NULL. */
void fields_write(const char *const *fields, guint count, GString *out);
void fields_read(char *line, const char **fields, guint count);

/* The field at `index` as it is written, without taking the line apart. */
Slice field_at(Slice line, guint index);

#define FIELD_PATH 2
#define FIELD_PLATFORMS 6
