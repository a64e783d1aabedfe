/* What the checks share. */
#pragma once

#include "environment/checkup.h"
#include "environment/runnable.h"

typedef struct {
    const Environment *environment;
    Ledger *ledger;
    Node *problems;
    GHashTable *told;      /* A problem's subject and message to its node. */
    GHashTable *documents; /* A config's absolute path to its Node. */
    GHashTable *prose;     /* The same for the Item of a skill, a command or an agent. */
} Checkup;

/* What a problem is about. */
typedef struct {
    Checkup *checkup;
    const char *kind; /* "config", "server", "hook", "clash", "plugin" or "unused". */
    const Platform *tool;
    const char *subject;
} Patient;

/* The same problem of another tool joins the first. The first line of the text says what is wrong,
 * and the rest what to do. */
void problem_add(const Patient *patient, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds the faults of the servers and hooks among `items`. */
void settings_check_runnable(Patient patient, const Launchpad *pad, const GPtrArray *items);

/* tool-files.c */

/* A file that a tool loads. */
typedef struct {
    Checkup *checkup;
    const Target *target;
    const Route *route;
    const char *path;  /* Absolute. */
    const char *shown; /* Relative to the workspace, or starting with "~/". */
} ToolFile;

/* Checks the target's settings and, unless `prose` is NULL, its skills, commands and agents, whose
 * Item* it adds there. They belong to the checkup, and their paths are as shown. */
void tool_files_check(Checkup *checkup, const Workspace *scope, const Target *target,
                      GPtrArray *prose);

/* rejections.c: the faults that the platform's `rejects` names. */

void rejections_check_prose(const ToolFile *file, const Item *item);
void rejections_check_config(const ToolFile *file, const Node *document);

/* clashes.c */

/* Among the active plugins, and between those and `items`, which the coordinator loads as well. */
void clashes_check(Checkup *checkup, const GPtrArray *items);
