/* openpackage.index.yml: what OpenPackage says that it installed. */
#pragma once

#include "base/text.h"
#include "base/workspace.h"
#include "doc/node.h"

#define OPKG_INDEX_PATH OWN_FOLDER "/openpackage.index.yml"
#define OPKG_LOCK_PATH OWN_FOLDER "/openpackage.lock"

typedef struct {
    char *path;       /* Passes path_is_claimable. */
    char *source;     /* The key that it is filed under, which may be another file's. */
    bool is_folder;   /* Old indexes list a folder of the source in place of its files. */
    bool is_section;  /* It is marked as a root file. Not every root file is. */
    bool is_merged;   /* A config that others have a part in. */
    const char *hash; /* These three may be NULL. */
    const char *source_hash;
    const Node *keys; /* The dotted paths of what was merged into a config. */
} IndexTarget;

typedef struct {
    char *name;         /* In lower case, or OWN_CONTENT. */
    const char *folder; /* Where OpenPackage read it from. These four may be NULL. */
    const char *version;
    const char *prefix;
    char *commit; /* Whole, or its first digits. */
    bool is_subset;
    GPtrArray *platforms;
    GPtrArray *targets;
} IndexPackage;

typedef struct {
    GBytes *text;
    Node *document;
    GPtrArray *packages;
} Index;

/* Fails if it cannot be read whole, or lists a file outside the workspace. */
Index *index_load(const Workspace *workspace, GError **error);
void index_free(Index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Index, index_free)

IndexTarget *index_target_new(const char *path, const char *source);

/* Whether `hash`, which may be NULL, is OpenPackage's of `text`, with any line ends. */
bool index_hash_matches(const char *hash, Slice text);
