/* A plugin's support files: the scripts and data that its items reach through
 * ${CLAUDE_PLUGIN_ROOT} and its kin. They are installed under .openpackage/plugins/NAME/. */
#pragma once

#include "base/text.h"
#include "render/render.h"

/* The folder of the support files, relative to the workspace root. */
char *support_folder(const RenderJob *job);

/* The same as an item's text names it: relative to the project, or absolute in user scope. */
char *support_folder_in_text(const RenderJob *job, const RenderSettings *settings);

bool support_is_mentioned(Slice text); /* Whether `text` refers to the plugin's root. */

/* `text` with that folder in place of each mention, or NULL if it has none. Thread-safe. */
char *support_rewrite(const RenderJob *job, const RenderSettings *settings, Slice text);

/* A copy of `text`, which is trimmed, with a closing line that tells the model how to find the
 * folder from anywhere, and which variable its scripts expect. */
char *support_with_note(const RenderJob *job, const RenderSettings *settings, char *text);

/* Both, for the body of a command, skill, agent or rule. */
char *support_rewrite_body(const RenderJob *job, const RenderSettings *settings, Slice body);

/* Adds the support files to `job->outputs`, unless they are there already. Call it once something
 * that was rewritten is installed. */
bool support_add_files(RenderJob *job, GError **error);

bool support_is_file(const Output *output); /* Whether support_add_files added it. */

/* The job's name in the names of files that are its alone. */
char *support_slug(const RenderJob *job);

/* The file of the package that a relative `path` in a command of `item` means, or NULL if it means
 * one of the project's. */
char *support_find_file(const RenderJob *job, const Item *item, const char *path);
