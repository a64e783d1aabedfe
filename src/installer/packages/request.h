/* What the user asks of the package installer. A request of all zeroes is a bare `install`. */
#pragma once

#include "installer/packages/project.h"

struct Roster;

typedef enum {
    VERB_INSTALL,
    VERB_UPDATE,
    VERB_UNINSTALL,
    VERB_CHECK, /* Finds what an install would change, offline. */
} Verb;

typedef enum {
    EXEC_AS_RECORDED,
    EXEC_LEAVE_OUT,
    EXEC_TAKE,
} ExecChoice;

typedef struct {
    Verb verb;
    /* Sources to install; packages to update; packages or items to uninstall. Lists may be NULL. */
    const GPtrArray *names;
    const GPtrArray *plugins;
    const GPtrArray *only; /* Item ids. */
    const GPtrArray *platforms;
    const char *prefix; /* "" takes the package's name. */
    const char *naming;
    const GPtrArray *modules; /* These two are for BMAD. An answer is NAME=VALUE. */
    const GPtrArray *answers;
    ExecChoice exec;
    ClashPolicy clashes;
    EditPolicy edits;
    bool interactive; /* Let the user pick the items to install, or the packages to uninstall. */
    bool dev;
    bool frozen;
    bool strict;
    bool retell;              /* Render settled packages too, for the sake of their losses. */
    bool accept_hidden;       /* The user has reviewed the hidden text of what is named. */
    bool thorough;            /* Render every package, whatever the receipt says of it. */
    const GPtrArray *renewed; /* Owners to render even if they seem settled. */
    bool only_renewed;        /* What is installed of the others stays as it is. */
    /* Runs first, with the workspace locked, and may be NULL. It may change the manifest, add to
     * the wish, and put files in `project->pending`: local sources are then rendered as they will
     * be, and the files are written in the same transaction. */
    bool (*prepare)(Project *project, Wish *wish, void *data, GError **error);
    /* Runs once the wish has its outputs, and may be NULL. */
    bool (*amend_wish)(const struct Roster *roster, Wish *wish, void *data, GError **error);
    void *data;
} Request;
