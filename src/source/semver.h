/* Versions and ranges, by the rules of node-semver. A leading "v" is allowed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool semver_is_version(const char *text);
bool semver_is_prerelease(const char *text);
bool semver_is_range(const char *text); /* "", "*" and "latest" are ranges that admit anything. */
int semver_compare(const char *a, const char *b);
bool semver_satisfies(const char *version, const char *range, bool with_prereleases);

/* The version in a git tag such as "v1.2.3" or "name--v1.2.3", or NULL. Borrows from `tag`. */
const char *semver_of_tag(const char *tag);

/* Of these versions or tags, the one with the highest version in `range`, or NULL. */
const char *semver_best(const GPtrArray *tags, const char *range, bool with_prereleases);
