/* The steps that a inventory is made of. Paths are those of the package's tree. */
#pragma once

#include "package/inventory.h"
#include "package/layout.h"

typedef struct {
    Tree *tree;
    Inventory *inventory;
    const char *tool; /* Whose form a file is in when its name does not say. May be NULL. */
    /* What is found now repeats, for another tool, what was found before under the same name. */
    bool repeats;
    GHashTable *seen; /* "KIND:PATH" and "KIND/NAME" of every finding. */
} Finder;

Finder finder_new(Tree *tree);
void finder_clear(Finder *finder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finder, finder_clear)

guint finder_count(const Finder *finder);

/* Adds a copy, named after its file if it has no name, unless that file was found before. */
void finder_add(Finder *finder, Finding finding);

/* A file that is one item or holds settings, a skill's folder, or a folder of items. */
void finder_take(Finder *finder, const TreeEntry *entry, Kind kind);

/* Files directly in `folder` whose suffix names their kind. */
void finder_take_typed_files(Finder *finder, const char *folder);

/* The folder that `kind_folder` describes, if `parent` has it. */
void finder_take_kind_folder(Finder *finder, const char *parent, const KindFolder *kind_folder);

/* The first of the known files of that kind, or for instructions each one. */
void finder_take_known_files(Finder *finder, const char *folder, Kind kind);

/* Skills at any usual depth below `folder`, outside hidden folders, tests and samples. */
void finder_search_skills(Finder *finder, const char *folder);
