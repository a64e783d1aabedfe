/* The user's profiles for the remote registry, in ~/.openpackage/credentials. */
#pragma once

#include "source/registry.h"

/* A list of {name, registry, hasKey}, which holds no key. */
Node *profiles_list(const Workspace *workspace, GError **error);

/* Stores the registry and the key in the account's profile, for the user's eyes alone. With no key,
 * one that was stored for the same host stays. */
bool profile_save(const Workspace *workspace, const Account *account, GError **error);

/* `*had_key` says whether there was anything to forget. */
bool profile_forget_key(const Workspace *workspace, bool *had_key, GError **error);
bool profile_delete(const Workspace *workspace, const char *name, GError **error);

/* Asks the registry whose key the account has. */
char *account_user(const Workspace *workspace, const Account *account, GError **error);

/* Has the user confirm a code in a browser (RFC 8628), and sets the account's key. */
bool account_log_in(const Workspace *workspace, Account *account, GError **error);
