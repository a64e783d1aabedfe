/* Checks of what platforms.jsonc says. The rest of this layer relies on a definition having passed
 * them. */
#pragma once

#include "platform/finding.h"
#include "platform/table.h"

/* The fields that one key of a file gives. False if there was an error. */
bool check_platform(Report *report, const Node *fields);
bool check_global(Report *report, const Node *fields);

/* What a platform must have once all of its fields are merged. `fields` is for the line. */
void check_complete(Report *report, const PlatformEntry *entry, const Node *fields);

/* What can only be told with every platform at hand: clashing names, and `when: {platform}`. */
void check_names(Report *report, const Platforms *platforms, const PlatformEntry *entry);

bool is_valid_id(const char *id);
