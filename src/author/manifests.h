/* Changes to the manifest of a package or of the workspace. Comments stay. */
#pragma once

#include "author/changeset.h"

/* Records `spec`, a source as `install` takes it. `plugins` may be NULL. */
bool manifests_add_dependency(Changeset *changes, Studio *studio, const Editable *package,
                              const char *spec, const GPtrArray *plugins, bool dev, GError **error);

/* Sets `*found`, and does nothing more if there is no such dependency. */
bool manifests_remove_dependency(Changeset *changes, const Studio *studio, const Editable *package,
                                 const char *name, bool *found, GError **error);

/* Sets each key of the map `fields`. A null or an empty string removes it. */
bool manifests_set(Changeset *changes, const Studio *studio, const Editable *package,
                   const Node *fields, GError **error);

/* E_INVALID, with a suggestion, unless every registry would take `name` for a package. */
bool manifests_check_name(const char *name, GError **error);
