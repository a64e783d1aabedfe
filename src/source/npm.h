/* npm registries, found and entered as npm does it: by .npmrc and npm_config_registry. */
#pragma once

#include "source/http.h"

#include <nettle/nettle-meta.h>

typedef struct {
    char *url;           /* Ends with a slash. */
    char *package_url;   /* Of the package that it was looked up for. */
    char *authorization; /* A whole header, or NULL. */
    char *ca_file;       /* May be NULL. */
} NpmRegistry;

/* The registry that holds `name`. A project's own .npmrc is read too, but as it may come from a
 * stranger, "${VARIABLE}" means nothing there. */
NpmRegistry *npm_registry_find(const Workspace *workspace, const char *name, GError **error);
void npm_registry_free(NpmRegistry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NpmRegistry, npm_registry_free)

/* Sends `request` to the package's URL, with the token. */
bool npm_send(const Workspace *workspace, const NpmRegistry *registry, HttpRequest request,
              HttpResponse *response, GError **error);

/* "sha512-BASE64". */
char *npm_integrity(const struct nettle_hash *hash, GBytes *digest);
