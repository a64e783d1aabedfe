/* The loose "key = value" files of npm and OpenPackage, which GKeyFile is too strict for. */
#pragma once

#include "doc/node.h"

/* A map of sections, each a map of strings. Keys before any section are in the section "". A
 * missing file has no sections. A key is in lower case from its last colon on, or else wholly. */
Node *ini_load(const char *path, GError **error);

GBytes *ini_serialize(const Node *sections);
