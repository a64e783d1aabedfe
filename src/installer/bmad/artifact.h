/* The things of a module that get a launcher: agents, workflows, tasks and tools. */
#pragma once

#include "installer/bmad/distribution.h"

typedef enum {
    ARTIFACT_AGENT,
    ARTIFACT_WORKFLOW,
    ARTIFACT_TASK,
    ARTIFACT_TOOL,
    ARTIFACT_TYPES,
} ArtifactType;

typedef struct {
    const char *module;
    ArtifactType type;
    char *name;
    char *description;
    char *pointer; /* Its file in the project. NULL for a skill, which each tool has a copy of. */
    char *source;  /* In the package's tree. */
    Node *row;     /* What BMAD's manifest of its type says of it. */
    bool launches;

    char *skill;      /* The name of its folder, if it is a skill. */
    char *grant;      /* What in its header needs consent, as Output.grant has it. */
    GPtrArray *files; /* The skill's Asset*, relative to that folder. */
} Artifact;

void artifact_free(Artifact *artifact);

const char *artifact_type_name(ArtifactType type); /* "agents". */
char *artifact_path(const Artifact *artifact);     /* "bmm/agents/pm". */
char *artifact_item(const Artifact *artifact);     /* Its id in the receipt. */

/* Whether the file at `path` in a module may be an artifact, and so is worth reading. */
bool artifact_may_be_at(const char *path, Generation generation);

/* For such a file. NULL if it is none after all. */
Artifact *artifact_from_file(const char *module, const char *path, Slice text,
                             Generation generation);

/* For the SKILL.md of the folder `skill`. `customize` is its customize.toml, and may be empty. */
Artifact *artifact_from_skill(const char *module, const char *skill, Slice text, Slice customize,
                              bool *is_shim);
