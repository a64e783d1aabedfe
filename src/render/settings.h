/* MCP servers, hooks, permission rules and ignore lists, to outputs. */
#pragma once

#include "render/render.h"

/* Adds to `job->outputs` and `job->notes` all four kinds for all targets of `job`, and the support
 * files that they need. Call it after the job's other outputs are there: with `no_exec` it also
 * takes out those of them that need consent. */
bool render_settings(RenderJob *job, const RenderSettings *settings, GError **error);
