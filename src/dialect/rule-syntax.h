/* Permission rules in the universal syntax, such as "Bash(git push:*)". Private to this layer. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What the universal name of a tool of an MCP server starts with. */
#define MCP_PREFIX "mcp__"

/* What a rule covers of its tool's calls. */
typedef enum {
    REACH_ALL,
    REACH_WORD,   /* Commands that start with the one word `text`. */
    REACH_PREFIX, /* Commands that start with the words `text`. */
    REACH_EXACT,  /* The command `text`. */
    REACH_GLOB,   /* Commands that match `text`, with its stars. */
    REACH_PATH,   /* Files of the project that match `text`. */
    REACH_DOMAIN,
    REACH_SERVER, /* Every tool of the MCP server `text`. The rule's tool is "mcp". */
    REACH_TOOL,   /* One such tool: `text` is "SERVER__TOOL". */
    REACH_OTHER,  /* Something that only the universal syntax can say. */
} Reach;

typedef struct {
    char *tool;
    Reach reach;
    char *text;
} PermissionRule;

/* How options name a reach: "all", "word", "prefix" and so on. */
const char *reach_key(Reach reach);

/* NULL unless `text` is Tool or Tool(specifier). */
PermissionRule *permission_rule_parse(const char *text);
void permission_rule_free(PermissionRule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PermissionRule, permission_rule_free)

char *permission_rule_format(const char *tool, Reach reach, const char *text);

/* False only if no call can match both. */
bool permission_rules_overlap(const PermissionRule *a, const PermissionRule *b);
