/* The events at which hooks run. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name; /* The universal one. */
    const char *when; /* For people: "when a chat starts". */
    bool about_tool;  /* Its matcher names tools. */
    bool guard;       /* Its hooks can keep a tool from running. */
    const char *aliases[3];
} HookEvent;

/* The event that any tool spells `name`, or NULL if it is none that tools share. */
const HookEvent *hook_event_find(const char *name);

/* Whether all that a hook prints at this event is meant for the model. */
bool hook_event_adds_context(const char *name);
