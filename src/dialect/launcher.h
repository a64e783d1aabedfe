/* Command lines that start a hook or a local server through the launcher, runtime/run.sh.
 *
 * The launcher is what lets a committed config work in any clone and from any subfolder: it finds
 * the project and the plugin's root when it runs. It also translates a hook's input and output. */
#pragma once

#include "base/text.h"
#include "doc/node.h"

#define LAUNCHER_FOLDER ".outfit"
#define LAUNCHER_PATH LAUNCHER_FOLDER "/run"

typedef struct Launcher {
    const char *path; /* Relative to the project, or absolute in user scope. */

    /* The package's file that a relative `path` in a command means, or NULL. May be NULL. */
    char *(*find_file)(const struct Launcher *launcher, const char *path);
    const void *data;

    /* What the command lines written so far rely on. */
    bool used;
    bool reaches_root;
    GHashTable *programs; /* The package's files that are run directly. May be NULL. */
} Launcher;

/* One start. Its strings and nodes are borrowed, and may be NULL. */
typedef struct {
    const char *project;  /* The tool's own reference to the project's folder. */
    const char *variable; /* Or the variable in which it names that folder. */
    bool guard;           /* Exit 2, which blocks, if the launcher is gone. */
    const char *form;     /* Translate input and output, for this tool's `event`. */
    const char *event;
    const char *filter; /* Run only if the tool's name, or the event's cause, matches. */
    const char *cwd;
    const Node *env;
    const char *command;      /* A shell command, */
    const GPtrArray *program; /* or else a program and its arguments. */
} Launch;

/* The arguments of the start, from "sh" on. */
GPtrArray *launch_to_arguments(Launcher *launcher, const Launch *launch);

/* The same as one shell command. `defuse` is for a tool that expands $NAME in its config. */
char *launch_to_command(Launcher *launcher, const Launch *launch, bool defuse);

/* `command` with a preamble that finds the plugin's `folder`, which is relative to the project,
 * from the working folder. It needs no launcher, and holds nothing like an argument's placeholder.
 */
char *command_with_root(const char *command, const char *folder);

/* Reads such arguments back into a map with those of `form`, `event`, `filter`, `cwd`, `env`,
 * `command` and `program` that were given, and its own path as `launcher`. NULL if they do not
 * start the launcher. */
Node *launch_parse(const char *const *arguments);

/* `word` anchored at the plugin's root if it is a relative path to a file of the package, else a
 * copy. `runs` says that it is the program. */
char *launcher_anchor_word(Launcher *launcher, const char *word, bool runs);

/* The same for the program of a shell command, and the script that it is given. */
char *launcher_anchor_command(Launcher *launcher, const char *command);

void shell_append_word(GString *command, const char *word);
