/* A project's BMAD packages while they are rendered. They are rendered together, as they share one
 * _bmad/: core's answers reach every module, and its manifests list every module. */
#pragma once

#include "installer/bmad/artifact.h"
#include "installer/packages/project.h"

/* Output.conversion of all that is rendered here, by which the receipt tells a BMAD package. */
#define BMAD_CONVERSION "bmad"

#define CENTRAL_CONFIG BMAD_FOLDER "/config.toml"
#define PERSONAL_CONFIG BMAD_FOLDER "/config.user.toml"
#define FILES_MANIFEST BMAD_RECORDS "/files-manifest.csv"
#define SKILL_MANIFEST BMAD_RECORDS "/skill-manifest.csv"

/* The keys of a dependency's `settings`. */
#define SETTING_MODULES "modules"
#define SETTING_ANSWERS "answers"
#define SETTING_EXTRA "extra"
#define SETTING_SHIMS "shims"

typedef struct Installation Installation;

/* One package. */
typedef struct {
    Installation *installation;
    RenderJob *job;
    Distribution *distribution;
    GPtrArray *modules; /* The chosen ones, borrowed. */
    GPtrArray *ides;    /* Ide*, for its targets. */
    GPtrArray *artifacts;
} Part;

struct Installation {
    const Project *project;
    GPtrArray *parts;    /* The one with core comes first, and an installed _bmad/ last. */
    Part *method;        /* The one with core, or NULL. */
    Node *core_config;   /* Core's values, or NULL if the project has no core. */
    Node *components;    /* For compiling agents. Made on first use. */
    bool takes_colons;   /* The file system does. */
    GHashTable *claimed; /* Path to owner, for all in the receipt. */
    GHashTable *written; /* Folded path to the Output* of any part. */
    Node *prompts;       /* Absolute path to text, for the launchers outside the project. */
    GPtrArray *observed; /* Observation*, of the user's files that the result depends on. */
    Notes *remarks;      /* Worth saying once, when a package arrives or changes. */
};

Installation *installation_new(const Project *project);
void installation_free(Installation *installation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Installation, installation_free)

/* Opens the job's package, chooses its modules and empties the job's results. */
bool installation_add(Installation *installation, RenderJob *job, GError **error);

/* `path` is as workspace_path takes it. */
void installation_observe(Installation *installation, const char *path);

/* The output at `path`, or NULL. */
Output *installation_find(const Installation *installation, const char *path);

const Node *part_setting(const Part *part, const char *key);

/* Adds a file. `source` is in the package's tree, and `artifact` the one that the file belongs to.
 * Either may be NULL. Of two files with one path, the first counts. */
Output *part_add_file(Part *part, const char *path, Content *content, const char *source,
                      const Artifact *artifact);
Output *part_add_text(Part *part, const char *path, GString *text); /* Takes `text`. */

/* For any other output, which it takes. */
Output *part_add(Part *part, Output *output);

char *module_config_path(const char *code);

/* A regular file of the project that no link leads to, or NULL. */
GBytes *bmad_read_file(const Workspace *workspace, const char *path);

/* A document of the project. An empty map if there is no such file. */
Node *bmad_read_document(const Workspace *workspace, const char *path, GError **error);

bool bmad_check_scope(const Workspace *workspace, GError **error);
