/* Limits on what may be installed: `policy` in the manifest and in the user's config. Each of the
 * two must allow a thing, so neither can loosen the other. */
#pragma once

#include "package/resolve.h"
#include "render/render.h"

#define USER_CONFIG_PATH "~/" OWN_FOLDER "/config.jsonc"

typedef struct Policy Policy;

Policy *policy_load(const Workspace *workspace, const Manifest *manifest, GError **error);
void policy_free(Policy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Policy, policy_free)

/* Has every download of the workspace, whoever asks for it, pass the rules on sources first. Reads
 * nothing until there is one. */
void policy_guard_downloads(Workspace *workspace);

/* These fail with E_POLICY. A source on this machine has no host, and is always admitted. */
bool policy_admits_grant(const Policy *policy, const Grant *grant, GError **error);

/* The package's source, and the one that its marketplace entry leads to. */
bool policy_admits_package(const Policy *policy, const Resolved *resolved, GError **error);

GrantKinds policy_forbidden_grants(const Policy *policy);
