/* The model of what tools keep in config files: MCP servers, hooks, permission rules, ignore lists.
 *
 * It speaks the universal form, which is Claude Code's: its events, tool names, rule syntax and
 * variable references (dialect/reference.h). settings_read of dialect/item.h fills it, and
 * dialect/writer.h turns it into any tool's form. */
#pragma once

#include "dialect/item.h"

#define UNIVERSAL_FORM "claude"

/* In a server's entry: by platform id, the entry that this tool gets in its place, or false. */
#define VARIANTS_KEY "openpackage"

typedef enum {
    TRANSPORT_STDIO,
    TRANSPORT_HTTP,
    TRANSPORT_SSE,
    TRANSPORT_WEBSOCKET,
} Transport;

/* A pointer is NULL where the source has no such key, and only those of the transport are set. */
typedef struct {
    Transport transport;
    char *command;
    GPtrArray *args;
    Node *env; /* A map of strings, like `headers`. */
    char *cwd;
    char *launcher; /* The path of the one that a tool's config starts it through. */
    char *url;
    Node *headers;
    bool disabled;
    bool withheld; /* A variant that stands for no entry at all. */
    GPtrArray *only_tools;
    GPtrArray *except_tools;
    Node *inputs; /* The definitions of the ${input:ID} that it uses. */
    Node *extras; /* The keys that only some tools know. Never NULL. */
} Server;

typedef struct {
    char *type;        /* "command", or one that only its own tool can run, such as "prompt". */
    char *command;     /* A shell command. Set if and only if `type` is "command". */
    gint64 timeout_ms; /* 0 for the tool's default. */
    char *cwd;         /* These three may be NULL. */
    char *launcher;    /* As a server's. */
    Node *env;
    Node *extras; /* Never NULL. */
} Handler;

typedef struct {
    /* Names the tool whose input and output the handlers expect, and in whose words `event` and
     * `matcher` are. */
    char *form;
    char *event;
    char *matcher; /* May be NULL. */
    GPtrArray *handlers;
} Hook;

typedef enum {
    VERDICT_ALLOW, /* In rising order of strictness. */
    VERDICT_ASK,
    VERDICT_DENY,
    VERDICT_COUNT,
} Verdict;

/* The item's kind says which part is in use. All the rules of a file are one item, as a deny rule
 * limits the allow rules beside it. */
struct Setting {
    Server server;
    Hook hook;
    GPtrArray *rules[VERDICT_COUNT]; /* Strings such as "Bash(git push:*)". */
    GPtrArray *patterns;             /* The lines of an ignore file. */
};

const char *transport_key(Transport transport); /* "stdio", "http", "sse", "ws". */
const char *verdict_key(Verdict verdict);       /* "allow", "ask", "deny". */

Handler *handler_new(void);
void handler_free(Handler *handler);

/* Equal for two hooks that run the same at the same event, in whichever forms they are. */
char *hook_purpose(const Hook *hook);

/* Where a package keeps `kind`: "mcp.jsonc", "hooks/hooks.json", "permissions.jsonc", "ignore". */
const char *settings_universal_path(Kind kind);

/* The text of that file, holding those of `items` that are of `kind`. It loses nothing: a hook of
 * another form than the universal one is marked with that form. */
GString *settings_write_universal(Kind kind, const GPtrArray *items);
