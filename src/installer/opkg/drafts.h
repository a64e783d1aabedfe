/* The workspace's files as the plan is to find them: the disk, with `project->pending` over it. */
#pragma once

#include "installer/packages/project.h"
#include "plan/patch.h"

/* `*text` is NULL where there is no regular file. */
bool draft_read(const Project *project, const char *path, GBytes **text, GError **error);

/* Drafts `before`, the file that the patch names, with the patch applied. */
bool draft_patch(const Project *project, const Patch *patch, GBytes *before, GError **error);

/* These two take a file's bytes, a section's body or an entry's value as JSON. */
bool draft_read_place(const Project *project, const Claim *place, GBytes **text, GError **error);
bool draft_write_place(const Project *project, const Output *place, GBytes *text, GError **error);

Node *draft_value(GBytes *json);
