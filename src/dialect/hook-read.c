/* Hooks, from any tool's form. */
#include "dialect/hook-event.h"
#include "dialect/reader.h"
#include "dialect/reference.h"
#include "dialect/writer.h"

#define COMMAND_KEYS "command", "bash", "exec"
#define GROUP_KEYS "matcher", "form", "event", "trigger"

typedef struct {
    const SettingReader *reader;
    const char *form;
    gint64 time_unit_ms;
    GHashTable *counts; /* How many hooks have each name, before numbering. */
} HookReader;

/* A hook as one entry of a file has it. */
typedef struct {
    const char *form;
    const char *event;
    const char *matcher;
} Heading;

static const Node *
first_handler(const Node *events)
{
    for (guint i = 0; i < node_length(events); i++) {
        const Node *handler = node_at(node_at(events, i), 0);

        if (handler != NULL)
            return handler;
    }
    return NULL;
}

/* Files of different tools share a name, so the content says whose a package's file is. */
static const char *
recognize_form(const Item *file, const Node *events)
{
    static const char *const gemini_events[] = {
        "BeforeTool",  "AfterTool",  "BeforeAgent", "AfterAgent",
        "BeforeModel", "AfterModel", "PreCompress", NULL,
    };
    const Node *handler = first_handler(events);
    const char *stated = file->only_for != NULL ? file->only_for : file->origin;

    if (node_get(handler, "form") != NULL)
        return UNIVERSAL_FORM;
    if (reader_field(handler, KEYS("bash", "powershell", "timeoutSec")) != NULL)
        return "copilot";
    if (node_get(handler, "command") != NULL && node_is(events, NODE_MAP) &&
        g_ascii_islower(*node_at(events, 0)->key))
        return stated != NULL && !g_str_equal(stated, UNIVERSAL_FORM) ? stated : "cursor";
    for (const char *const *event = gemini_events; *event != NULL; event++) {
        if (node_get(node_at(node_get(events, *event), 0), "hooks") != NULL &&
            node_get(node_at(node_get(events, *event), 0), "form") == NULL)
            return "gemini";
    }
    return stated != NULL ? stated : UNIVERSAL_FORM;
}

/* Takes off what outfit puts in front of a hook that other tools have their own copy of. */
static const char *
without_host_check(const char *command)
{
    const char *end = strstr(command, "\" ] || exit 0; ");

    return g_str_has_prefix(command, "[ -z \"$") && end != NULL ? end + strlen("\" ] || exit 0; ")
                                                                : command;
}

static Node *
parse_launch(const char *command)
{
    g_auto(GStrv) arguments = NULL;

    if (strstr(command, LAUNCHER_PATH) == NULL ||
        !g_shell_parse_argv(command, NULL, &arguments, NULL))
        return NULL;

    g_autoptr(Node) launch = launch_parse((const char *const *)arguments);
    return node_get(launch, "command") != NULL ? g_steal_pointer(&launch) : NULL;
}

static char *
read_command(const Node *source, const Node *launch)
{
    const char *text = node_text(reader_field(source, KEYS(COMMAND_KEYS)));
    GString *command = g_string_new(NULL);
    g_autoptr(GPtrArray) args = node_strings(node_get(source, "args"));

    if (launch != NULL) {
        g_string_append(command, node_get_text(launch, "command"));
        string_replace_all(command, "${OUTFIT_PLUGIN}", PLUGIN_ROOT_REFERENCE);
    } else if (node_get(source, "args") != NULL) { /* A program that is run with no shell. */
        shell_append_word(command, text);
        for (guint i = 0; i < args->len; i++)
            shell_append_word(command, args->pdata[i]);
        string_replace_all(command, PROJECT_REFERENCE, "'\"" PROJECT_REFERENCE "\"'");
    } else {
        g_string_append(command, without_host_check(text));
    }
    return g_string_free(command, FALSE);
}

static Node *
read_env(const Node *map)
{
    Node *env = node_new_map();

    for (guint i = 0; node_is(map, NODE_MAP) && i < node_length(map); i++) {
        const Node *variable = node_at(map, i);

        if (is_variable_name(variable->key))
            node_set_string(env, variable->key, node_text(variable));
    }
    return env;
}

static gint64
read_timeout(const HookReader *hooks, const Node *source)
{
    const char *seconds = node_get_text(source, "timeoutSec");
    const char *text = seconds != NULL ? seconds : node_text(reader_field(source, KEYS("timeout")));
    char *end = NULL;
    double amount = text == NULL ? 0 : g_ascii_strtod(text, &end);

    if (!text_is_empty(end)) {
        reader_warn(hooks->reader, source, "the hook's timeout is left out: it is not a number");
        return 0;
    }
    amount *= (double)(seconds != NULL ? 1000 : hooks->time_unit_ms);
    return amount >= 1 ? (gint64)MIN(amount, G_MAXINT32) : 0;
}

static const char *
event_key(const HookReader *hooks)
{
    return option_text(hooks->reader->options, "keys", "event", "event");
}

/* Where the command was launched by outfit, `*launch` says how. */
static Handler *
read_handler(const HookReader *hooks, const Node *entry, Node **launch)
{
    const Node *action = node_get(entry, "action");
    const Node *source = action != NULL ? action : entry;
    const char *type = g_str_equal(event_key(hooks), "type")
                           ? NULL
                           : node_text(reader_field(source, KEYS("type")));
    const char *command = node_text(reader_field(source, KEYS(COMMAND_KEYS)));
    bool runs = type == NULL || g_ascii_strcasecmp(type, "command") == 0;

    if (runs && (command == NULL || slice_trim(slice_of(command)).size == 0)) {
        reader_warn(hooks->reader, entry, "skipped: the hook has no shell command");
        return NULL;
    }

    g_autoptr(Node) started = runs ? parse_launch(without_host_check(command)) : NULL;
    Handler *handler = handler_new();
    handler->type = g_strdup(runs ? "command" : type);
    handler->command = runs ? read_command(source, started) : NULL;
    handler->timeout_ms = read_timeout(hooks, entry);
    handler->launcher = g_strdup(node_get_text(started, "launcher"));
    handler->cwd = g_strdup(node_get_text(started != NULL ? started : source, "cwd"));
    handler->env = read_env(node_get(started != NULL ? started : source, "env"));
    handler->extras = reader_rest(source, KEYS(COMMAND_KEYS, GROUP_KEYS, "type", "args", "timeout",
                                               "timeoutSec", "cwd", "env"));
    if (*launch == NULL)
        *launch = g_steal_pointer(&started);
    return handler;
}

/* "pre-tool-use", then "pre-tool-use-2". Each form counts for itself, so that the variants of one
 * hook share its name. */
static char *
next_name(GHashTable *counts, const char *form, const char *event_name)
{
    const HookEvent *event = hook_event_find(event_name);
    g_autoptr(GString) spaced = g_string_new(NULL);

    for (const char *c = event != NULL ? event->name : event_name; *c != '\0'; c++)
        g_string_append_printf(spaced, g_ascii_isupper(*c) ? " %c" : "%c", *c);

    g_autofree char *slug = text_slug(spaced->str);
    char *key = g_strconcat(form, "/", slug, NULL);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
    return count == 1 && *slug != '\0' ? g_strdup(slug)
                                       : g_strdup_printf("%s-%u", *slug ? slug : "hook", count);
}

static void
add_hook(const HookReader *hooks, Heading heading, GPtrArray *handlers)
{
    const HookEvent *event = hook_event_find(heading.event);

    if (event != NULL && g_str_equal(heading.form, UNIVERSAL_FORM))
        heading.event = event->name;

    g_autofree char *name = next_name(hooks->counts, heading.form, heading.event);
    reader_add(hooks->reader, name)->setting->hook = (Hook){
        .form = g_strdup(heading.form),
        .event = g_strdup(heading.event),
        .matcher = g_strdup(heading.matcher),
        .handlers = g_ptr_array_ref(handlers),
    };
}

/* `entry` is a group with a list of handlers, or a single handler. */
static void
read_entry(HookReader hooks, const char *event, const Node *entry)
{
    const Node *listed = reader_field(entry, KEYS("hooks"));
    const char *form = node_get_text(entry, "form");
    Heading heading = {form != NULL ? form : hooks.form, event,
                       node_text(reader_field(entry, KEYS("matcher")))};
    g_autoptr(GPtrArray) handlers = g_ptr_array_new_with_free_func((GDestroyNotify)handler_free);
    g_autoptr(Node) launch = NULL;

    if (event == NULL || !node_is(entry, NODE_MAP)) {
        reader_warn(hooks.reader, entry, "skipped: a hook is an object, listed under its event");
        return;
    }
    if (reader_field(entry, KEYS("matcher")) != NULL && heading.matcher == NULL) {
        reader_warn(hooks.reader, entry, "skipped: a hook's matcher is one string");
        return;
    }
    for (guint i = 0; i < (node_is(listed, NODE_LIST) ? node_length(listed) : 1); i++) {
        const Node *source = node_is(listed, NODE_LIST) ? node_at(listed, i) : listed;
        Handler *handler = read_handler(&hooks, source != NULL ? source : entry, &launch);

        if (handler != NULL)
            g_ptr_array_add(handlers, handler);
    }
    if (node_get(launch, "event") != NULL)
        heading = (Heading){UNIVERSAL_FORM, node_get_text(launch, "event"),
                            node_get_text(launch, "filter")};
    if (handlers->len > 0)
        add_hook(&hooks, heading, handlers);
}

static void
read_events(const HookReader *hooks, const Node *events, bool among_other_keys)
{
    for (guint i = 0; i < node_length(events); i++) {
        const Node *child = node_at(events, i);

        if (child->key == NULL) {
            read_entry(*hooks, node_text(reader_field(child, KEYS(event_key(hooks), "trigger"))),
                       child);
        } else if (node_is(child, NODE_LIST)) {
            for (guint j = 0; j < node_length(child); j++)
                read_entry(*hooks, child->key, node_at(child, j));
        } else if (node_is(child, NODE_MAP) && hook_event_find(child->key) != NULL) {
            read_entry(*hooks, child->key, child);
        } else if (node_is(child, NODE_MAP) && among_other_keys) {
            read_events(hooks, child, true); /* Events below the name of a set of hooks. */
        } else if (hook_event_find(child->key) != NULL && child->kind != NODE_NULL) {
            reader_warn(hooks->reader, child, "skipped: an event holds a list of hooks");
        }
    }
}

static const Node *
find_events(const SettingReader *reader, const Node *document)
{
    const Node *key = node_get(reader->options, "key");
    const Node *events = reader_field(document, KEYS("hooks"));

    if (key != NULL)
        return reader_find(document, key);
    return events != NULL || reader->options != NULL ? events : document;
}

void
hooks_read(const SettingReader *reader, const Node *document)
{
    const Node *events = find_events(reader, document);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    HookReader hooks = {reader, hooks_form(reader->options), 1000, counts};

    if (reader->options == NULL)
        hooks.form = recognize_form(reader->file, events);
    if (node_get_bool(reader->options, "milliseconds", g_str_equal(hooks.form, "gemini")))
        hooks.time_unit_ms = 1;
    read_events(&hooks, events, events == document);
}
