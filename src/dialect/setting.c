#include "dialect/setting.h"

#include "dialect/hook-event.h"
#include "dialect/writer.h"
#include "doc/document.h"

const char *
transport_key(Transport transport)
{
    static const char *const keys[] = {"stdio", "http", "sse", "ws"};

    return keys[transport];
}

const char *
verdict_key(Verdict verdict)
{
    static const char *const keys[] = {"allow", "ask", "deny"};

    return keys[verdict];
}

Handler *
handler_new(void)
{
    return g_new0(Handler, 1);
}

void
handler_free(Handler *handler)
{
    g_free(handler->type);
    g_free(handler->command);
    g_free(handler->cwd);
    g_free(handler->launcher);
    node_free(handler->env);
    node_free(handler->extras);
    g_free(handler);
}

/* Tools differ in how a command names the project's folder, and in whether it has to. */
static const char *
without_project(const char *command)
{
    const char *slash = strchr(command, '/');
    Slice first = {command, slash == NULL ? 0 : (size_t)(slash - command)};
    bool is_variable = command[*command == '"'] == '$' && slice_find(first, "PROJECT_DIR") != NULL;

    return is_variable || slice_equal(first, slice_of(".")) ? slash + 1 : command;
}

char *
hook_purpose(const Hook *hook)
{
    const HookEvent *event = hook_event_find(hook->event);
    GString *purpose = g_string_new(event != NULL ? event->name : hook->event);

    for (guint i = 0; i < hook->handlers->len; i++) {
        const Handler *handler = hook->handlers->pdata[i];

        g_string_append_c(purpose, '\n');
        if (handler->command != NULL)
            g_string_append(purpose, without_project(handler->command));
        else
            json_write_compact(handler->extras, purpose);
    }
    string_replace_all(purpose, "\"", "");
    return g_string_free(purpose, FALSE);
}

static void
server_clear(Server *server)
{
    g_clear_pointer(&server->args, g_ptr_array_unref);
    g_clear_pointer(&server->only_tools, g_ptr_array_unref);
    g_clear_pointer(&server->except_tools, g_ptr_array_unref);
    g_free(server->command);
    g_free(server->cwd);
    g_free(server->launcher);
    g_free(server->url);
    node_free(server->env);
    node_free(server->headers);
    node_free(server->inputs);
    node_free(server->extras);
}

void
setting_free(Setting *setting)
{
    server_clear(&setting->server);
    g_free(setting->hook.form);
    g_free(setting->hook.event);
    g_free(setting->hook.matcher);
    g_clear_pointer(&setting->hook.handlers, g_ptr_array_unref);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        g_clear_pointer(&setting->rules[verdict], g_ptr_array_unref);
    g_clear_pointer(&setting->patterns, g_ptr_array_unref);
    g_free(setting);
}

const char *
settings_universal_path(Kind kind)
{
    switch (kind) {
    case KIND_MCP:
        return "mcp.jsonc";
    case KIND_HOOK:
        return "hooks/hooks.json";
    case KIND_PERMISSION:
        return "permissions.jsonc";
    default:
        return "ignore";
    }
}

GString *
settings_write_universal(Kind kind, const GPtrArray *items)
{
    g_autoptr(GPtrArray) pieces = pieces_new();
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        SettingWriter writer = {.item = item, .name = item->name, .pieces = pieces};

        if (item->kind == kind)
            setting_write(&writer);
    }
    if (kind != KIND_IGNORE) {
        g_autoptr(Node) document = pieces_to_document(pieces);

        document_write(FORMAT_JSON, document, text);
        return text;
    }
    for (guint i = 0; i < pieces->len; i++)
        g_string_append(text, ((const Piece *)pieces->pdata[i])->value->text);
    return text;
}
