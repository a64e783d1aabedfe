/* Git sources, through the user's own git and so with their credentials, proxies and rewrites. */
#pragma once

#include "base/process.h"
#include "source/origin.h"

/* An empty bare repository whose one remote, GIT_REMOTE, is the source. It lasts for one download,
 * so no state of git's has to be trusted later, and the URL is never on a command line. */
#define GIT_REMOTE "outfit-source"

Scratch *git_repository_new(const Fetch *fetch, GError **error);

/* The source's URL, with a local path made absolute. */
char *git_url(const Fetch *fetch);

/* Runs git in `repository`. `spec->argv` starts with the subcommand; `result` may be NULL. Any exit
 * status but 0 is an error that gives git's own reason. */
bool git_run(const Fetch *fetch, const Scratch *repository, const ProcessSpec *spec,
             ProcessResult *result, GError **error);

/* Fetches every branch and tag with its history. `filter` is an option of git fetch. */
bool git_fetch_everything(const Fetch *fetch, const Scratch *repository, const char *filter,
                          GError **error);

/* As in Origin, source_history and source_settle. */
bool git_is_commit(const char *text);
GPtrArray *git_tags(Fetch *fetch, GError **error);
bool git_resolve(Fetch *fetch, GError **error);
GPtrArray *git_history(Fetch *fetch, guint most, GError **error);
bool git_settle(Fetch *fetch, Source *source, GError **error);
