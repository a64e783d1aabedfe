/* One thing that an installer wants to exist. All installers speak in these. */
#pragma once

#include "base/content.h"
#include "doc/node.h"

typedef enum {
    OUTPUT_FILE,    /* A whole file: `content`. */
    OUTPUT_SECTION, /* A marked section of a shared text file: `section`, `text`. */
    OUTPUT_ENTRY,   /* The value at `key` of a shared config: `value`. */
    OUTPUT_ELEMENT, /* One element of the list at `key` of a shared config: `value`. */
    OUTPUT_FOLDER,  /* A folder that should exist even when empty. */
} OutputKind;

typedef struct {
    OutputKind kind;
    char *path; /* Relative to the workspace root; see Route for the exception. */
    Content *content;
    bool executable;
    char *section;
    char *text;
    char **key;
    Node *value;

    /* Written only where nothing is, and from then on the user's: never updated or removed. */
    bool seed;
    /* An entry that the file needs beside the others, such as `"version": 1`. It is added only if
     * the key is missing, and a different value there is no clash. */
    bool scaffold;
    /* Must stay out of git even where outputs are committed: a name with a colon. */
    bool untracked;
    /* What in a prose file needs consent, such as the hooks in its header. May be NULL. */
    char *grant;

    /* Interned, as thousands of outputs share them. All but `owner` may be NULL. */
    const char *owner;
    const char *item;   /* The item's id, before any rename. Its files clash, and move, together. */
    const char *source; /* The file it came from, relative to the package's root. */
    const char *conversion; /* The dialect, for `why`. */
    const char *platforms;  /* The ids of the tools that load it, sorted and joined by commas. */
} Output;

/* These copy or reference their arguments, except `value`, which they take. */
Output *output_new_file(const char *path, Content *content, bool executable);
Output *output_new_section(const char *path, const char *section, const char *text);
Output *output_new_entry(const char *path, const char *const *key, Node *value);
Output *output_new_element(const char *path, const char *const *key, Node *value);
Output *output_new_folder(const char *path);
void output_free(Output *output);

/* Equal for two outputs that claim the same file, section, entry or element. */
char *output_address(const Output *output);

/* Adds one more tool, in order of id, to those that load it. `id` may be NULL. */
void output_add_platform(Output *output, const char *id);

typedef struct {
    const char *owner;
    const char *item;
    const char *source;
    const char *conversion;
    const char *platforms;
} Provenance;

GPtrArray *outputs_new(void);

/* Takes `output`, labels it and returns it. */
Output *outputs_add(GPtrArray *outputs, Output *output, const Provenance *provenance);
