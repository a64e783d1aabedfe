/* liboutfit: detect the AI coding tools of a workspace, and write installer plugins in C.
 * Build with `pkg-config --cflags --libs outfit`. docs/plugins.md is the guide.
 *
 * Text is UTF-8, and lists end with NULL. A function that can fail returns false or NULL and sets
 * `*error`, unless `error` is NULL. Use one Outfit from one thread at a time. */
#ifndef OUTFIT_H
#define OUTFIT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define OUTFIT_PRINTF(at) __attribute__((format(printf, (at), (at) + 1)))

typedef struct {
    const char *code; /* As in the command's --json. */
    const char *message;
    const char *cause; /* The code that "INSTALLER.PLAN_FAILED" wraps, or NULL. */
} OutfitError;

void outfit_error_free(OutfitError *error);

/* ---- A workspace ---- */

typedef struct Outfit Outfit;

typedef struct {
    const char *cwd; /* NULL for the current folder. */
    bool user_scope; /* As -g. */
    bool dry_run;
    const char *trace_file;        /* As --trace; written by outfit_close. */
    void (*say)(const char *line); /* Takes what the command would print. May be NULL. */
} OutfitOptions;

Outfit *outfit_open(const OutfitOptions *options, OutfitError **error); /* Creates nothing. */
void outfit_close(Outfit *outfit);

typedef struct {
    const char *id;
    const char *name;
    bool enabled;
    bool detected;
    const char *signal; /* The file or folder that was found, or NULL. */
} OutfitPlatform;

/* Every known tool, by id. Valid until the next call of this, or outfit_close. */
const OutfitPlatform *outfit_platforms(Outfit *outfit, size_t *count, OutfitError **error);

/* ---- Running an installer plugin ---- */

typedef struct OutfitContext OutfitContext;

/* Each stage may be NULL. One that fails returns outfit_fail(...). */
typedef struct {
    const char *id;
    const char *version;
    const char *description;
    bool (*detect)(OutfitContext *context); /* Must not write. */
    bool (*prompts)(OutfitContext *context);
    bool (*plan)(OutfitContext *context);
    bool (*apply)(OutfitContext *context); /* After the commit; never in a dry run. */
    void *data;
} OutfitInstaller;

typedef struct {
    bool already_installed;
    const char *const *conflicts; /* Neither list is NULL. */
    const char *const *notes;
} OutfitDetection;

/* The detect stage alone. The plugin's error comes back unchanged. */
OutfitDetection *outfit_detect(Outfit *outfit, const OutfitInstaller *installer,
                               OutfitError **error);
void outfit_detection_free(OutfitDetection *detection);

/* All the stages, with the plan as one transaction. `answers` lists "NAME=VALUE" and may be NULL;
 * other prompts take their defaults. */
bool outfit_run(Outfit *outfit, const OutfitInstaller *installer, const char *const *answers,
                OutfitError **error);

/* The whole `main` of an executable outfit-installer-ID: speaks its protocol on stdin and stdout.
 */
int outfit_installer_main(const OutfitInstaller *installer, int argc, char **argv);

/* ---- Within any stage. What these return lasts until the stage ends. ---- */

const char *outfit_cwd(const OutfitContext *context); /* Relative paths start here. */
bool outfit_dry_run(const OutfitContext *context);
void *outfit_data(const OutfitContext *context);
const char *outfit_join(OutfitContext *context, const char *folder, const char *name);
bool outfit_exists(const OutfitContext *context, const char *path);
const char *const *outfit_list(OutfitContext *context, const char *folder); /* Sorted, or NULL. */
void outfit_say(const OutfitContext *context, const char *format, ...) OUTFIT_PRINTF(2);
bool outfit_fail(OutfitContext *context, const char *code, const char *format, ...)
    OUTFIT_PRINTF(3);

const OutfitDetection *outfit_detected(OutfitContext *context); /* Empty within detect itself. */

/* As text: "true" or "false", or a selection joined by commas. NULL before the plan stage. */
const char *outfit_answer(OutfitContext *context, const char *name);

/* ---- Each of the rest belongs to one stage, and fails any other that calls it. ---- */

/* detect */
void outfit_found_installed(OutfitContext *context, bool installed);
void outfit_found_conflict(OutfitContext *context, const char *conflict);
void outfit_note(OutfitContext *context, const char *format, ...) OUTFIT_PRINTF(2);

/* prompts. `type` is "string", "number", "confirm", "select" or "multiselect". `preset` and
 * `choices` may be NULL. */
void outfit_ask(OutfitContext *context, const char *name, const char *message, const char *type,
                const char *preset, const char *const *choices);

/* plan. These are the operations of docs/plugins.md; `json` is the value, as text. */
void outfit_write(OutfitContext *context, const char *path, const void *data, size_t size,
                  bool executable);
void outfit_copy(OutfitContext *context, const char *from, const char *path);
void outfit_merge(OutfitContext *context, const char *path, const char *const *key,
                  const char *json);
void outfit_append(OutfitContext *context, const char *path, const char *const *key,
                   const char *json);
void outfit_section(OutfitContext *context, const char *path, const char *text);
void outfit_remove(OutfitContext *context, const char *path);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
