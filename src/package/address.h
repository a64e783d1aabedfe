/* Comparing sources, and writing local paths so that they hold on a teammate's machine. */
#pragma once

#include "package/manifest.h"

/* Whether `location` is a path: that of a folder, a single file or a local archive. */
bool address_is_path(const Source *source);

/* Whether reading it needs no network, so that it can only be what this machine has. */
bool address_is_on_this_machine(const Source *source);

/* Whether an entry of `marketplace` may name `origin`: only a local one reaches this machine. */
bool address_may_lead_to(const Source *marketplace, const Source *origin);

/* Equal for two spellings of the same location. Leaves out the ref and the subpath. */
char *address_key(const Workspace *workspace, const Source *source);

/* Whether location and subpath are the same. */
bool address_same(const Workspace *workspace, const Source *a, const Source *b);

/* The absolute, normal form of `path`, which starts from `base` if it is relative. */
char *address_absolute(const Workspace *workspace, const char *base, const char *path);

/* How to store `absolute`: from the workspace root if it lies within or `typed` was relative. */
char *address_portable(const Workspace *workspace, const char *absolute, const char *typed);

/* What the lock calls a source. */
char *address_for_lock(const Source *source);

/* What a source given by name stands for: a package embedded in one that `manifest` lists, a folder
 * in the workspace's or the user's packages/, or else the registry. Others come back as a copy. */
Source *address_look_up(const Workspace *workspace, const Manifest *manifest, const Source *source);

/* Whether the ref is a version or a range of them, and not a branch, another tag or a commit. */
bool address_is_range(SourceKind kind, const char *ref);
