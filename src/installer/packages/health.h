/* Whether manifest, lock, receipt and disk agree. Offline, and without any remote source. */
#pragma once

#include "installer/packages/project.h"

/* From best to worst. */
typedef enum {
    STATE_IN_SYNC,
    STATE_MODIFIED,
    STATE_MISSING,
    STATE_OUTDATED,
} State;

typedef struct {
    char *owner; /* NULL if it concerns the whole workspace. */
    State state;
    char *path;
    char *problem;
    char *fix;
    bool kept; /* An edit that `keep` has recorded. Only health_verify lists these. */
} Fault;

typedef struct {
    GPtrArray *faults;
    GPtrArray *owners;  /* Their names, sorted: all that is installed or asked for. */
    GHashTable *states; /* Behind health_state. */
    Node *tokens;       /* Platform id to the tokens that all packages keep in its context. */
} Health;

Health *health_check(Project *project);

/* Takes the receipt's word for nothing: renders every package from its pinned source, which must
 * be in the cache. */
Health *health_verify(Project *project);
void health_free(Health *health);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Health, health_free)

State health_state(const Health *health, const char *owner);
const char *state_name(State state);
