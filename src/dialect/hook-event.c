#include "dialect/hook-event.h"

#include <glib.h>

static const HookEvent events[] = {
    {"SessionStart", "when a chat starts", false, false, {"AgentSpawn"}},
    {"SessionEnd", "when a chat ends", false, false, {NULL}},
    {"UserPromptSubmit",
     "when you send a prompt",
     false,
     false,
     {"BeforeAgent", "beforeSubmitPrompt", "userPromptSubmitted"}},
    {"UserPromptExpansion", "when you type a command", false, false, {NULL}},
    {"PreToolUse", "before a tool runs", true, true, {"BeforeTool"}},
    {"PermissionRequest", "when a tool asks for permission", true, true, {NULL}},
    {"PostToolUse", "after a tool runs", true, false, {"AfterTool"}},
    {"PostToolUseFailure", "after a tool fails", true, false, {NULL}},
    {"Stop", "when a reply ends", false, false, {"AfterAgent", "agentStop"}},
    {"StopFailure", "when a reply fails", false, false, {NULL}},
    {"SubagentStart", "when an agent starts", false, false, {NULL}},
    {"SubagentStop", "when an agent ends", false, false, {NULL}},
    {"PreCompact", "before a chat is compacted", false, false, {"PreCompress"}},
    {"PostCompact", "after a chat is compacted", false, false, {"PostCompaction"}},
    {"Notification", "on a notification", false, false, {NULL}},
};

const HookEvent *
hook_event_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        const HookEvent *event = &events[i];

        if (g_ascii_strcasecmp(name, event->name) == 0)
            return event;
        for (size_t j = 0; j < G_N_ELEMENTS(event->aliases) && event->aliases[j] != NULL; j++) {
            if (g_ascii_strcasecmp(name, event->aliases[j]) == 0)
                return event;
        }
    }
    return NULL;
}

bool
hook_event_adds_context(const char *name)
{
    return g_str_equal(name, "SessionStart") || g_str_equal(name, "UserPromptSubmit");
}
