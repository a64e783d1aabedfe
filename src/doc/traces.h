/* What edits had to add or displace around their entries, by the path of the container concerned.
 * As a line: "$/mcpServers=made $/hooks=%7B%20%7D". */
#pragma once

#include "doc/node.h"

#define ROOT_PATH "$"

/* Any other trace is the spelling of the null or empty container that was there. */
#define TRACE_MADE "made"       /* The container was not there. */
#define TRACE_IMPLIED "implied" /* The TOML table had no header of its own. */

typedef GHashTable Traces;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traces, g_hash_table_unref)

/* `line` may be NULL. What is malformed in it is ignored. */
Traces *traces_parse(const char *line);

/* Leaves out the traces of containers that `root` no longer has. NULL if none is left. */
char *traces_serialize(Traces *traces, const Node *root);

/* What lies within a list has the path NULL, and never a trace. */
char *trace_path(const char *parent, const char *key);
const char *traces_get(Traces *traces, const char *path);
bool traces_say(Traces *traces, const char *path, const char *trace);
void traces_set(Traces *traces, const char *path, const char *trace); /* NULL forgets. */

/* The null or empty container that `spelling` is, white space aside. NULL for anything else. */
Node *blank_from_spelling(const char *spelling);
