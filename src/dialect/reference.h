/* References to variables and folders inside a setting's strings.
 *
 * The universal spellings are ${NAME}, ${NAME:-fallback}, ${input:ID}, and the two below. */
#pragma once

#include "base/text.h"

#define PLUGIN_ROOT_REFERENCE "${CLAUDE_PLUGIN_ROOT}"
#define PROJECT_REFERENCE "${CLAUDE_PROJECT_DIR}"

typedef enum {
    REFERENCE_VARIABLE,    /* Of the user's environment. */
    REFERENCE_INPUT,       /* A value that the tool asks the user for. */
    REFERENCE_PLUGIN_ROOT, /* The package's own folder. */
    REFERENCE_PLUGIN_DATA, /* A folder of its own for the package to write in. */
    REFERENCE_PROJECT,
} ReferenceKind;

typedef struct {
    ReferenceKind kind;
    Slice before; /* The text between the last reference and this one. */
    Slice whole;
    Slice name;
    Slice fallback; /* `data` is NULL if there is none. */
} Reference;

/* Finds the next reference, in any tool's spelling, and moves `rest` past it. $NAME without braces
 * counts where it names a folder, or with `bare`. False leaves the remaining text in `rest`. */
bool reference_next(Slice *rest, bool bare, Reference *reference);

/* `text` with every reference in its universal spelling. */
char *references_normalize(const char *text, bool bare);

/* `text` with `root` in place of each reference to the plugin's folder. */
char *references_with_root(const char *text, const char *root);

bool references_include(const char *text, ReferenceKind kind);

bool is_variable_name(const char *name);
