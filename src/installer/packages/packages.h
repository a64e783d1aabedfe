/* The package installer: install, update and uninstall as one reconciliation. */
#pragma once

#include "installer/lifecycle.h"
#include "installer/opkg/takeover.h"
#include "installer/packages/roster.h"

extern const Installer PACKAGE_INSTALLER;

/* The `data` of an InstallerRun of PACKAGE_INSTALLER. */
typedef struct {
    Request request;
    Project *project; /* These two are set by the plan stage, for the caller to report from. */
    Roster *roster;
    Takeover *takeover; /* NULL unless OpenPackage has left an index. */
} PackagesRun;

/* Call it before installer_run_clear, as the project borrows the run's ledger. */
void packages_run_clear(PackagesRun *packages);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PackagesRun, packages_run_clear)
