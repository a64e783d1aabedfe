/* The few small programs that outfit installs so that hooks and servers run. See runtime/. */
#pragma once

#include "base/content.h"
#include "doc/node.h"

Content *runtime_launcher(void); /* For LAUNCHER_PATH. */
Content *runtime_adapter(void);  /* For "adapt.awk" beside it. */

/* For "FORM.txt" beside it: the options of a hooks flow, as the adapter reads them. */
Content *runtime_profile(const Node *options);

/* A JavaScript plugin that runs `hooks`, a map from events to lists of handlers. `api` names
 * the tool's plugin interface: "amp", "pi", or else OpenCode's. */
Content *runtime_plugin(const Node *hooks, const char *api);

/* For a tool that runs one program for each event: that program, which is the same for all events
 * and packages, and one package's list of `handlers` for it. */
Content *runtime_dispatcher(void);
Content *runtime_hook_list(const Node *handlers);
