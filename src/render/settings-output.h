/* Turns what the settings dialects write into a job's outputs. Private to settings*.c. */
#pragma once

#include "dialect/writer.h"
#include "render/render.h"

typedef struct {
    RenderJob *job;
    bool no_exec;
    char *launcher_folder; /* Relative to the workspace root. */
    char *launcher_path;   /* As commands name it. */
    Launcher launcher;
    const Item *item;      /* The one being written. */
    GHashTable *addresses; /* To the Output* there, for tools that share a file. */
} SettingsRun;

void settings_run_init(SettingsRun *run, RenderJob *job, const RenderSettings *settings);
void settings_run_clear(SettingsRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SettingsRun, settings_run_clear)

/* The route by which a dialect serves `kind` for `target`, or NULL. */
const Route *settings_route(const Target *target, Kind kind);

/* Item* of `kind` that the target is to get. Borrowed. */
GPtrArray *settings_selected(const SettingsRun *run, const Target *target, Kind kind);

/* Piece* for `item` in the form of `target`. Empty, with a note, if it cannot be carried over. */
GPtrArray *settings_pieces(SettingsRun *run, const Target *target, const Item *item,
                           const GPtrArray *other_hosts);

/* The file of the target's route for `kind`, with the job's name in place of a `*`. */
char *settings_path(const SettingsRun *run, const Target *target, Kind kind);

void settings_add_pieces(SettingsRun *run, const Target *target, const Item *item,
                         const GPtrArray *pieces);

/* Takes `output`. Where the job has one at that address, the target joins its platforms. `target`
 * and `item` may be NULL. */
void settings_add_output(SettingsRun *run, const Target *target, const Item *item, Output *output);

/* Adds a file beside the launcher. Takes `content`. */
void settings_add_runtime(SettingsRun *run, const Target *target, const char *name,
                          Content *content);

/* Whether one of the functions above made `output`. */
bool settings_made(const Output *output);

/* Names the step that the user still has to take in the tool, if there is one. */
void settings_note_trust(const SettingsRun *run, const Target *target, Kind kind);

void settings_render_hooks(SettingsRun *run); /* settings-hooks.c */

/* settings-grants.c */
bool item_needs_consent(const Item *item); /* For all of it, or for a part. */
bool output_needs_consent(const Output *output);
