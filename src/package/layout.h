/* What the names of files and folders mean, across the layouts of all tools. */
#pragma once

#include "platform/kind.h"
#include "source/source.h"

#define EMBEDDED_FOLDER "packages"
#define ROOT_FOLDER "root"

/* A folder whose files are items of one kind. */
typedef struct {
    const char *name;
    Kind kind;
    bool typed_only; /* The name is so common that only a file whose suffix agrees counts. */
} KindFolder;

/* A file with a fixed name at the top of a package. */
typedef struct {
    const char *name;
    Kind kind;
    const char *only_for;
} KnownFile;

/* The folder in which a tool keeps a project's content, and its settings there. */
typedef struct {
    const char *name;
    const char *tool;
    const char *hooks; /* These two may be NULL. */
    const char *servers;
} ToolFolder;

/* Each table ends with a NULL name. Of the known files of a kind, the first that exists counts. */
extern const KindFolder KIND_FOLDERS[];
extern const KnownFile KNOWN_FILES[];
extern const ToolFolder TOOL_FOLDERS[];

typedef struct {
    Kind kind;        /* KIND_COUNT for plain Markdown, which can be any. */
    const char *tool; /* Whose form the suffix announces, or NULL. */
    size_t stem_size; /* Of the name without the suffix. */
} Suffix;

/* False for a name that is not a rule's, a command's or an agent's, such as README.md. */
bool layout_read_suffix(const char *name, Suffix *suffix);
const char *layout_suffix_of(const char *path); /* ".md", ".agent.md", ".toml". */

const KindFolder *layout_kind_folder(const char *name); /* NULL if it is none. */
const KnownFile *layout_known_file(const char *name);

/* The kind of a file that is installed on its own, or KIND_COUNT. */
Kind layout_kind_of_file(const char *label);
bool layout_knows_file(const char *label);

/* Folders that hold tests, samples or dependencies: no search for skills enters them. */
bool layout_is_decoy(const char *name);

/* Entries at the top of a package that are for its contributors, and that no item can need. */
bool layout_is_private(const char *name);

/* Every name at the top of a package that can hold content. Borrowed strings. */
GPtrArray *layout_content_names(void);

/* Names are matched in any letter case, the exact one first. */
gboolean layout_same_name(gconstpointer a, gconstpointer b);
const TreeEntry *layout_find_file(Tree *tree, const char *folder, const char *name);
const TreeEntry *layout_find_folder(Tree *tree, const char *folder, const char *name);

/* A source's location and subpath as one path, with no secret and no ".git" or ".tgz". */
char *layout_label(const Source *source);

/* The name of a package that gives itself none. One such as "skills" gets its parent's in front. */
char *layout_name_of_label(const char *label);
