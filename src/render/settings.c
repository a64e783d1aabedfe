#include "render/settings.h"

#include "base/path.h"
#include "dialect/runtime.h"
#include "render/settings-output.h"
#include "render/support.h"

#define NO_EXEC_TEXT "left out by no-exec, as it runs a command or grants a right"

static void
render_kind(SettingsRun *run, const Target *target, Kind kind)
{
    g_autoptr(GPtrArray) items = settings_selected(run, target, kind);
    bool written = false;

    for (guint i = 0; i < items->len; i++) {
        g_autoptr(GPtrArray) pieces = settings_pieces(run, target, items->pdata[i], NULL);

        settings_add_pieces(run, target, items->pdata[i], pieces);
        written |= pieces->len > 0;
    }
    if (written)
        settings_note_trust(run, target, kind);
}

/* A script that a command runs directly has to be executable, however it was shipped. */
static void
mark_programs(const SettingsRun *run)
{
    for (guint i = 0; i < run->job->outputs->len; i++) {
        Output *output = run->job->outputs->pdata[i];

        if (support_is_file(output) &&
            g_hash_table_contains(run->launcher.programs, output->source))
            output->executable = true;
    }
}

static void
leave_out_grants(RenderJob *job)
{
    g_autoptr(GPtrArray) outputs = g_steal_pointer(&job->outputs);

    job->outputs = outputs_new();
    for (guint i = 0; i < outputs->len; i++) {
        Output *output = outputs->pdata[i];

        if (output_needs_consent(output))
            notes_add(job->notes, NOTE_WARNING, NULL, output->path, NO_EXEC_TEXT);
        else
            g_ptr_array_add(job->outputs, g_steal_pointer(&outputs->pdata[i]));
    }
    for (guint i = 0; i < job->package->items->len; i++) {
        const Item *item = job->package->items->pdata[i];
        g_autofree char *id = item_needs_consent(item) ? item_id(item) : NULL;

        if (id != NULL)
            notes_add(job->notes, NOTE_WARNING, NULL, id, NO_EXEC_TEXT);
    }
}

static bool
has_settings(const Package *package)
{
    for (guint i = 0; i < package->items->len; i++) {
        if (((const Item *)package->items->pdata[i])->setting != NULL)
            return true;
    }
    return false;
}

bool
render_settings(RenderJob *job, const RenderSettings *settings, GError **error)
{
    if (job->dependency != NULL && job->dependency->no_exec)
        leave_out_grants(job);
    if (!has_settings(job->package))
        return true;

    g_auto(SettingsRun) run;
    settings_run_init(&run, job, settings);
    for (guint i = 0; i < job->targets->list->len; i++) {
        render_kind(&run, job->targets->list->pdata[i], KIND_MCP);
        render_kind(&run, job->targets->list->pdata[i], KIND_PERMISSION);
        render_kind(&run, job->targets->list->pdata[i], KIND_IGNORE);
    }
    settings_render_hooks(&run);

    if (run.launcher.used)
        settings_add_runtime(&run, NULL, path_name(LAUNCHER_PATH), runtime_launcher());
    if (run.launcher.reaches_root && !support_add_files(job, error))
        return false;
    mark_programs(&run);
    return true;
}
