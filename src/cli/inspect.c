#include "cli/inspect.h"

#include "installer/opkg/takeover.h"

bool
inspection_open(Inspection *inspection, const Invocation *call, GError **error)
{
    inspection->quiet = *call->workspace;
    inspection->quiet.offline = true;
    inspection->quiet.console = (Console){.say = call->workspace->console.say};
    inspection->quiet.notes = notes_new();
    inspection->ledger = ledger_open(&inspection->quiet, false, error);
    if (inspection->ledger != NULL)
        inspection->project = project_open(&inspection->quiet, inspection->ledger, error);
    /* What is said so far is about the workspace's own files. Later notes would repeat an
     * install's. */
    notes_take(call->workspace->notes, inspection->quiet.notes, NULL);
    return inspection->project != NULL && takeover_preview(inspection->project, error);
}

void
inspection_clear(Inspection *inspection)
{
    g_clear_pointer(&inspection->project, project_free);
    g_clear_pointer(&inspection->ledger, ledger_close);
    g_clear_pointer(&inspection->quiet.notes, notes_free);
}
