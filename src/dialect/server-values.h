/* Spells the references in an MCP server's strings as one tool wants them. Private to this layer.
 */
#pragma once

#include "dialect/writer.h"

typedef struct {
    const SettingWriter *writer;
    GPtrArray *passed; /* The variables that the launcher has to be handed. */
    bool failed;       /* A reference had no spelling, and the loss is noted. */
} ValueSpeller;

/* Whether `text`, as the server's `field`, has a reference that only the launcher can resolve. */
bool value_needs_launcher(const SettingWriter *writer, const char *field, const char *text);

/* `field` is "command", "args", "env", "cwd", "url" or "headers". With `launched`, what the tool
 * cannot resolve is spelled for the launcher. */
char *value_spell(ValueSpeller *speller, const char *field, const char *text, bool launched);

/* The variable that `text` consists of after `prefix`, or NULL. An empty fallback is no obstacle.
 */
char *value_sole_variable(const SettingWriter *writer, const char *text, const char *prefix);
