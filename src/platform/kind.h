/* The kinds of content that a package can hold. */
#pragma once

#include <stdbool.h>

#define SKILL_FILE "SKILL.md"

/* In an item's header: by platform, the keys that are for that tool alone. */
#define OVERRIDES_KEY "openpackage"

typedef enum {
    KIND_RULE,
    KIND_COMMAND,
    KIND_AGENT,
    KIND_SKILL,
    KIND_INSTRUCTIONS, /* A package's AGENTS.md. */
    KIND_MCP,
    KIND_HOOK,
    KIND_PERMISSION,
    KIND_IGNORE,
    KIND_FILE, /* root/, and whatever else a user's own flow matches. */
    KIND_COUNT,
} Kind;

/* "rules", "commands", "agents", "skills", "instructions", "mcp", "hooks", "permissions", "ignore",
 * "files": the first part of an item's id, and the kind's key in data and JSON. */
const char *kind_key(Kind kind);
const char *kind_noun(Kind kind); /* "rule", "MCP server": takes an "s" in the plural. */
bool kind_from_key(const char *key, Kind *kind);
