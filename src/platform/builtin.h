/* data/, as tools/embed-platforms.py compiles it in. All that detection needs is worked out ahead,
 * so that a run parses only the definitions of its targets. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *id;
    const char *name;
    const char *const *aliases; /* Lists end with NULL. */
    const char *program;        /* These five may be NULL. */
    const char *root_dir;
    const char *root_file;
    const char *const *detection;
    const char *user;       /* JSON: as much of the `user` block as detection reads. */
    const char *definition; /* JSON. */
    bool well_known;
} Builtin;

extern const Builtin BUILTINS[]; /* Sorted by id. */
extern const size_t BUILTIN_COUNT;
extern const char BUILTIN_GLOBAL[];   /* JSON. */
extern const char PLATFORMS_SCHEMA[]; /* The JSON Schema of platforms.jsonc. */
extern const char MANIFEST_SCHEMA[];  /* That of openpackage.yml. */
