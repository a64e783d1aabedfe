/* Writes a request into the manifest, in memory. From there on every verb is one reconciliation. */
#pragma once

#include "installer/packages/project.h"
#include "installer/packages/request.h"

/* Adds to `named` the owners that the request is about. */
bool amend_manifest(Project *project, const Request *request, GHashTable *named, GError **error);
