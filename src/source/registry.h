/* OpenPackage's registries: the folder ~/.openpackage/registry, and the remote service. */
#pragma once

#include "source/http.h"

#define REGISTRY_PATH "~/" OWN_FOLDER "/registry"
#define CREDENTIALS_PATH "~/" OWN_FOLDER "/credentials"

/* Where a version is kept, or with a NULL `version` all versions of the package. */
char *registry_local_folder(const Workspace *workspace, const char *name, const char *version);

/* A copy that OpenPackage marked `partial` does not count. */
bool registry_local_has(const Workspace *workspace, const char *name, const char *version);
GPtrArray *registry_local_versions(const Workspace *workspace,
                                   const char *name); /* Newest first. */

/* Who the user is to the remote registry, and where that is. */
typedef struct {
    char *profile;
    char *url;     /* With no slash at the end. */
    char *api_key; /* May be NULL. */
} Account;

/* The URL is OUTFIT_REGISTRY, else the profile's, else OpenPackage's own. The key is --api-key,
 * else OUTFIT_API_KEY, else the profile's, if that was stored for the same host. */
Account *account_load(const Workspace *workspace, GError **error);
void account_free(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)

const char *account_profile_name(const Workspace *workspace);

/* The registry of one section of the credentials file, which may be NULL. */
const char *profile_registry(const Node *section);

/* Sends `request`, whose `url` is a path below the registry's, with the key. */
bool account_send(const Workspace *workspace, const Account *account, HttpRequest request,
                  HttpResponse *response, GError **error);

char *account_header(const Account *account); /* NULL without a key. */
