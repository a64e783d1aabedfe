/* Starts a package. */
#pragma once

#include "author/changeset.h"

typedef struct {
    const char *name;
    const char *folder; /* Absolute. */
    const char *from;   /* A dependency's name or a source, to copy. May be NULL. */
    bool force;         /* Replace the files that are in the way. */
} NewPackage;

bool create_package(Changeset *changes, Studio *studio, const NewPackage *wanted, GError **error);
