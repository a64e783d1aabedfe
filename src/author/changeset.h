/* Changes to the sources of packages, gathered first and then committed as one transaction. */
#pragma once

#include "author/studio.h"

/* One line of what a changeset does. */
typedef struct {
    const char *action; /* "added", "removed", "pushed" and the like. */
    char *subject;
    const char *relation; /* How that stands to `place`: "to", "from" or "in". */
    char *place;
} Deed;

typedef struct {
    const Workspace *workspace;
    Pending *writes;     /* By absolute path. */
    GPtrArray *owners;   /* The installed packages that have to be rendered again. */
    GPtrArray *outside;  /* The folders of those packages that lie outside the project. */
    GPtrArray *emptied;  /* The folders that lose a file. */
    Wish *takings;       /* Its `taken` are the tools' copies that the sources now stand for. */
    GPtrArray *deeds;    /* Deed*. */
    bool moves_packages; /* It changes which packages are installed, or for which tools. */
} Changeset;

Changeset *changeset_new(const Workspace *workspace);
void changeset_free(Changeset *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changeset, changeset_free)

/* Paths are relative to the package. One that leads out of it through a link is E_UNSAFE. */

/* The file as it will be. A missing one gives true and NULL. */
bool changeset_read(const Changeset *changes, const Editable *package, const char *path,
                    GBytes **bytes, GError **error);

/* NULL `content` removes the file. */
bool changeset_put(Changeset *changes, const Editable *package, const char *path, Content *content,
                   bool executable, GError **error);

/* Keeps the execute bit that the file has. */
bool changeset_rewrite(Changeset *changes, const Editable *package, const char *path, GBytes *text,
                       GError **error);

/* As changeset_put, but unless `force` a different file in its place is E_CONFLICT. */
bool changeset_create(Changeset *changes, const Editable *package, const Asset *file, bool force,
                      GError **error);

/* The package's manifest as it will be, empty if it has none; and the way to store it again. */
Manifest *changeset_manifest(const Changeset *changes, const Editable *package, GError **error);
bool changeset_save_manifest(Changeset *changes, const Editable *package, const Manifest *manifest,
                             GError **error);

void changeset_renew(Changeset *changes, const char *owner); /* `owner` may be NULL. */
void changeset_tell(Changeset *changes, const char *action, const char *subject,
                    const char *relation, const char *place);

/* How messages show a file of a package: from the workspace root, from "~", or in full. */
char *changeset_show(const Changeset *changes, const Editable *package, const char *path);

/* Whether the tools' files have to follow, so that it takes a reconciliation to commit it. */
bool changeset_reaches_tools(const Changeset *changes);

/* The Request.prepare of that reconciliation. Its `data` is the Changeset. */
bool changeset_prepare(Project *project, Wish *wish, void *data, GError **error);

/* The scope whose `undo` takes it back: the user's, where there is no workspace to keep a journal.
 */
Scope changeset_scope(const Changeset *changes);

/* Commits one that does not reach the tools. Does nothing in a dry run. */
bool changeset_commit(const Changeset *changes, const char *label, GError **error);
