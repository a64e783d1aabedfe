#include "platform/kind.h"

#include <glib.h>

static const struct {
    const char *key;
    const char *noun;
} KINDS[KIND_COUNT] = {
    [KIND_RULE] = {"rules", "rule"},
    [KIND_COMMAND] = {"commands", "command"},
    [KIND_AGENT] = {"agents", "agent"},
    [KIND_SKILL] = {"skills", "skill"},
    [KIND_INSTRUCTIONS] = {"instructions", "instruction section"},
    [KIND_MCP] = {"mcp", "MCP server"},
    [KIND_HOOK] = {"hooks", "hook"},
    [KIND_PERMISSION] = {"permissions", "permission set"},
    [KIND_IGNORE] = {"ignore", "ignore list"},
    [KIND_FILE] = {"files", "file"},
};

const char *
kind_key(Kind kind)
{
    return KINDS[kind].key;
}

const char *
kind_noun(Kind kind)
{
    return KINDS[kind].noun;
}

bool
kind_from_key(const char *key, Kind *kind)
{
    for (Kind candidate = 0; candidate < KIND_COUNT; candidate++) {
        if (g_ascii_strcasecmp(key, KINDS[candidate].key) == 0) {
            *kind = candidate;
            return true;
        }
    }
    return false;
}
