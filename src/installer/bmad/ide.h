/* What the platform data says of BMAD: where a tool takes launchers and skills, in which form. */
#pragma once

#include "installer/bmad/installation.h"
#include "render/naming.h"

typedef struct {
    const Platform *platform;
    const char *id;      /* What BMAD calls the tool. */
    char *folder;        /* For launchers. NULL if it takes none in the project. */
    char *shared;        /* For launchers too: absolute, and shared by all projects. May be NULL. */
    char *skills;        /* May be NULL. */
    GPtrArray *formerly; /* The folders that may hold launchers of older layouts. */
    Naming naming;
    const char *prefix;
    const Node *header; /* More fields for a launcher's header, or `false` for none at all. */
} Ide;

/* Ide* for each platform among `targets`. One that the data is silent on takes launchers as
 * skills. `colons` says whether names may have them. */
GPtrArray *ides_for_targets(const Workspace *workspace, const Targets *targets, bool colons);
GPtrArray *ides_for_part(const Part *part);

/* The same for every platform that has an entry for BMAD. */
GPtrArray *ides_known(const Workspace *workspace, Platforms *platforms);

/* The skill folders of those, each once. */
GPtrArray *ide_skill_folders(const Project *project);

/* What the user types for the artifact "M/T/N", as far as one name can serve all of the tools. */
char *ide_command(const Part *part, const char *path);
