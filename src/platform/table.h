/* The inside of Platforms, for this layer alone. */
#pragma once

#include "platform/builtin.h"
#include "platform/platform.h"
#include "platform/probe.h"

typedef struct {
    Platform platform;      /* First, so that a Platform* is also its entry. */
    const Builtin *builtin; /* NULL for a platform that a user added. */
    Node *definition;       /* NULL until it is asked for or overridden. */
    const char *file;       /* The last platforms.jsonc that changed it, or NULL. */
    guint line;
    bool users_flows;
    bool moved; /* Its rootDir is the user's choice, so no former place counts. */
} PlatformEntry;

struct Platforms {
    GPtrArray *entries; /* PlatformEntry*. */
    PlatformEntry global;
    Hasher overrides; /* Of every platforms.jsonc that was read. */
    Node *own_layer;  /* The workspace's, or NULL. */
    Probe *probe;
    GHashTable *targets; /* Owned by target.c, and NULL until it is first called. */
};

/* By id, else by alias, in any letter case. NULL if there is none. */
PlatformEntry *platforms_find_entry(const Platforms *platforms, const char *name);
PlatformEntry *platforms_add_entry(Platforms *platforms, const char *id);
const char *platforms_suggest(const Platforms *platforms, const char *name); /* An id, or NULL. */

Node *entry_definition(PlatformEntry *entry);

/* Parses JSON that the build has checked. */
Node *builtin_parse(const char *json);
