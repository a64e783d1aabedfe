/* The packages of a run: each with its targets, and whether it has to be rendered at all. */
#pragma once

#include "installer/packages/project.h"
#include "installer/packages/request.h"

typedef struct {
    const char *name;
    Resolved *resolved;
    Dependency *dependency; /* With what it inherits from the packages that need it. */
    GPtrArray *platform_ids;
    char *platforms;              /* The same, joined by commas. */
    const char *project_settings; /* The roster's. */
    Digest surroundings; /* All that its rendering depends on, besides recipe and sources. */
    bool named;          /* The request is about it, or about a package that needs it. */
    bool stale;          /* It is rendered, and its claims are replaced. */
    RenderJob job;
} Member;

typedef struct Roster {
    Project *project;
    const Request *request;
    GHashTable *named;
    char *project_settings; /* A digest of `models` and the workspace's platforms.jsonc, or NULL. */
    Resolution *resolution;
    GPtrArray *members;
    GHashTable *by_name;
    struct Installation *bmad; /* Set by compose_wish, if any of them is BMAD and stale. */
} Roster;

/* Amends the manifest by the request, and resolves it. */
Roster *roster_draw_up(Project *project, const Request *request, GError **error);
void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

Member *roster_find(const Roster *roster, const char *name);

/* What the committed files say of the member. The same on every machine, so the receipt holds it.
 */
DigestHex member_recipe(const Member *member);
Digest member_fingerprint(const Member *member);
