/* One call of resolver_identify. */
#pragma once

#include "package/resolver.h"

#define EVERY_PLUGIN "*"

typedef struct {
    Resolver *resolver;
    const Manifest *manifest;
    const GPtrArray *plugins;
    Source *source;
    GPtrArray *only;
    const Dependency *plain; /* The manifest's entry for this source that names no plugin. */
    GHashTable *listed;      /* A plugin's name to the manifest's entry for it. */
    GHashTable *taken;       /* The names of `result`. */
    GPtrArray *result;
    Spot spot;
} Query;

/* These add to `result`: an entry that the manifest has, or a new one under a free name. */
void query_add_known(Query *query, const Dependency *known, const GPtrArray *only);
void query_add_new(Query *query, const char *wanted, const char *plugin, const GPtrArray *only);
void query_add_plugin(Query *query, const char *plugin, const GPtrArray *only);

/* Whether to install the folder as it is, although it has a marketplace. */
bool query_means_whole_folder(const Query *query, const Marketplace *marketplace);

/* Adds the plugins that were named, that hold the selected items, or that the user picks. */
bool query_add_plugins(Query *query, const Marketplace *marketplace, GError **error);
