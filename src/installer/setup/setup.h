/* The installer behind `outfit setup`. Its answers are `platforms`, `routing` and `skill`. */
#pragma once

#include "environment/environment.h"
#include "installer/lifecycle.h"

#define ROUTING_CHOICES "advisory|strict|none"

extern const Installer SETUP_INSTALLER;

/* The `data` of an InstallerRun of SETUP_INSTALLER. */
typedef struct {
    /* Tools to add to the workspace's, in place of asking. May be NULL. */
    const GPtrArray *named;
    ClashPolicy clashes;
    EditPolicy edits;

    /* Set by the stages, for the caller to report from. */
    Environment *environment;
    Node *report;
    char *routing;      /* The section's text, or NULL. */
    bool needs_install; /* The tools that packages go to have changed. */
} SetupRun;

void setup_run_clear(SetupRun *setup);
