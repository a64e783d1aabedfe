/* What a BMAD package offers: its generation, its modules and their questions. */
#pragma once

#include "doc/document.h"
#include "package/package.h"

#define BMAD_FOLDER "_bmad"
#define BMAD_RECORDS BMAD_FOLDER "/_config"
#define CORE_MODULE "core"
#define CUSTOM_MODULE "custom"

typedef enum {
    GENERATION_ALPHA,  /* Only tasks that say so are launched. */
    GENERATION_STABLE, /* From 6.0: agents are still compiled. */
    GENERATION_SKILLS, /* Everything is a skill. */
} Generation;

typedef struct {
    char *code;
    char *folder;     /* In the package's tree. */
    Node *definition; /* Its module.yaml. NULL in an installed _bmad/, and for a lone agent. */
    Node *config;     /* Its own answers, once it is chosen. */
} Module;

typedef struct {
    const Package *package;
    Generation generation;
    GPtrArray *modules; /* Module*, with core first. */
} Distribution;

Distribution *distribution_open(const Package *package, GError **error);
void distribution_free(Distribution *distribution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Distribution, distribution_free)

Module *module_find(const GPtrArray *modules, const char *code); /* NULL if there is none. */
GPtrArray *module_codes(const GPtrArray *modules);               /* Borrowed. */

/* Borrowed Module*: core, and those in the list `codes` or, if that is NULL, the default ones. */
GPtrArray *distribution_choose(const Distribution *distribution, const Node *codes, GError **error);

/* A text file at `path` below the package's root, or NULL. */
char *distribution_text(const Distribution *distribution, const char *path);

/* A document at `path` in the package's tree. */
Node *distribution_parse(const Distribution *distribution, const char *path, GError **error);

/* Refuses what cannot be one part of a launcher's name. `file` is where it was read. */
bool bmad_check_name(const char *name, const char *file, GError **error);
