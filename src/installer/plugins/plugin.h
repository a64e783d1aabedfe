/* Other people's installers. Whether a plugin is an executable or C code, each of its stages takes
 * one JSON request and gives one JSON reply, and all that follows from a reply is done here.
 * docs/plugins.md has the protocol. */
#pragma once

#include "installer/lifecycle.h"

#define E_BAD_PLUGIN "INSTALLER.BAD_PLUGIN" /* It crashed, or its reply makes no sense. */
#define E_TIMED_OUT "INSTALLER.TIMED_OUT"

typedef struct {
    Node *(*call)(void *data, const Workspace *workspace, const char *stage, const Node *request,
                  GError **error);
    void *data;
    GDestroyNotify destroy; /* May be NULL. */
} Channel;

/* `description` is the reply to `describe`. Takes over the channel, also when it fails. */
Installer *plugin_new(const Node *description, const Channel *channel, GError **error);
void plugin_free(Installer *installer);

/* The `data` of a plugin's InstallerRun. May be NULL, for the defaults. */
typedef struct {
    ClashPolicy clashes;
    EditPolicy edits;
} PluginPolicy;

bool plugin_id_is_valid(const char *id);
