/* Hooks, to one tool's form. */
#include "dialect/hook-event.h"
#include "dialect/hook-matcher.h"
#include "dialect/reference.h"
#include "dialect/writer.h"

/* How one hook goes into one tool. */
typedef struct {
    const SettingWriter *writer;
    const Hook *hook;
    const HookEvent *event; /* NULL for an event that tools do not share. */
    bool native;            /* The hook was written for this tool. */
    const char *event_key;
    Matcher matcher;
} Placement;

const char *
hooks_form(const Node *options)
{
    const char *form = node_get_text(options, "form");

    return form != NULL ? form : UNIVERSAL_FORM;
}

static bool
needs_plugin(const char *text)
{
    return references_include(text, REFERENCE_PLUGIN_ROOT) ||
           references_include(text, REFERENCE_PLUGIN_DATA);
}

static bool
has_surroundings(const Handler *handler)
{
    return handler->cwd != NULL || node_length(handler->env) > 0;
}

bool
hook_stands_alone(const Hook *hook)
{
    for (guint i = 0; i < hook->handlers->len; i++) {
        const Handler *handler = hook->handlers->pdata[i];

        if (needs_plugin(handler->command) || has_surroundings(handler))
            return false;
    }
    return true;
}

static bool
has_shape(const SettingWriter *writer, const char *shape)
{
    return g_strcmp0(node_get_text(writer->options, "shape"), shape) == 0;
}

static const char *
native_event_key(const Node *options, const HookEvent *event)
{
    const char *renamed = option_text(options, "renames", event->name, event->name);

    return option_lists(options, "events", event->name) ||
                   node_get(node_get(options, "renames"), event->name) != NULL
               ? renamed
               : NULL;
}

/* Decides event and matcher of a hook that was written for another tool. */
static bool
translate_heading(Placement *place)
{
    const SettingWriter *writer = place->writer;
    const HookEvent *event = place->event;
    bool takes_all = g_str_equal(hooks_form(writer->options), UNIVERSAL_FORM);

    if (event != NULL)
        place->event_key = takes_all ? event->name : native_event_key(writer->options, event);
    if (place->event_key == NULL)
        return writer_lose(writer, "left out: the tool has no %s event", place->hook->event);
    if (event->about_tool && !g_str_equal(place->hook->form, UNIVERSAL_FORM))
        return writer_lose(writer, "left out: it reads tool calls in another tool's form");

    place->matcher = event->about_tool ? matcher_for_tools(place->hook->matcher, writer->options)
                                       : matcher_for_causes(place->hook->matcher);
    if (!place->matcher.complete && event->guard)
        return writer_lose(writer, "left out: this guard's matcher cannot be translated");
    if (place->matcher.empty)
        return writer_lose(writer, "left out: its matcher cannot be translated");
    if (!place->matcher.complete)
        writer_lose(writer, "its matcher is translated only in part");

    const char *caveat = option_text(writer->options, "caveats", event->name, NULL);
    if (caveat != NULL)
        writer_lose(writer, "%s", caveat);
    return true;
}

static Node *
launcher_env(const Placement *place, const Handler *handler)
{
    const char *root_variable = node_get_text(place->writer->options, "rootVariable");
    Node *env = node_new_map();

    for (guint i = 0; i < node_length(handler->env); i++) {
        const Node *variable = node_at(handler->env, i);
        g_autofree char *universal = references_normalize(variable->text, false);
        g_autoptr(GString) value = g_string_new(universal);

        string_replace_all(value, PLUGIN_ROOT_REFERENCE, "${OUTFIT_PLUGIN}");
        string_replace_all(value, "${", "@env{");
        node_set_string(env, variable->key, value->str);
    }
    if (place->native && root_variable != NULL)
        node_set_string(env, root_variable, "@env{OUTFIT_PLUGIN}");
    return env;
}

static char *
launched_command(const Placement *place, const Handler *handler, const char *command)
{
    const Node *options = place->writer->options;
    g_autoptr(Node) env = launcher_env(place, handler);
    Launch launch = {
        .variable = node_get_text(options, "projectVariable"),
        .guard = place->event != NULL && place->event->guard,
        .form = place->native ? NULL : hooks_form(options),
        .event = place->native ? NULL : place->event->name,
        .filter = place->matcher.filter,
        .cwd = g_strcmp0(handler->cwd, ".") == 0 ? NULL : handler->cwd,
        .env = env,
        .command = command,
    };

    return launch_to_command(place->writer->launcher, &launch,
                             node_get_bool(options, "expands", false));
}

static char *
with_host_check(const GPtrArray *other_hosts, const char *command)
{
    if (length_of(other_hosts) == 0)
        return g_strdup(command);

    g_autofree char *variables = strings_join(other_hosts, "$");
    return g_strdup_printf("[ -z \"$%s\" ] || exit 0; %s", variables, command);
}

static void
write_command(const Placement *place, const Handler *handler, Node *map)
{
    const SettingWriter *writer = place->writer;
    const char *key = option_text(writer->options, "keys", "command", "command");
    bool universal = writer->launcher == NULL;
    bool keeps_surroundings = universal || option_lists(writer->options, "keeps", "env");
    g_autofree char *command = universal
                                   ? g_strdup(handler->command)
                                   : launcher_anchor_command(writer->launcher, handler->command);
    g_autofree char *launched = NULL;

    if (!universal && (!place->native || needs_plugin(command) ||
                       (has_surroundings(handler) && !keeps_surroundings)))
        launched = launched_command(place, handler, command);

    g_autofree char *line =
        with_host_check(writer->other_hosts, launched != NULL ? launched : command);
    node_set_string(map, key, line);
    if (launched == NULL)
        node_set_string(map, "cwd", handler->cwd);
    if (launched == NULL && node_length(handler->env) > 0)
        node_set(map, "env", node_copy(handler->env));
}

static void
write_timeout(const SettingWriter *writer, gint64 timeout_ms, Node *map)
{
    bool in_ms = node_get_bool(writer->options, "milliseconds", false);
    gint64 longest = node_get_int(writer->options, "longestTimeout", 0);

    if (longest > 0 && (timeout_ms + 999) / 1000 > longest) {
        timeout_ms = longest * 1000;
        writer_lose(writer, "its timeout is cut to the tool's longest, %d seconds", (int)longest);
    }
    if (timeout_ms > 0)
        node_set(map, option_text(writer->options, "keys", "timeout", "timeout"),
                 node_new_int(in_ms ? timeout_ms : (timeout_ms + 999) / 1000));
}

static bool
can_run(const Placement *place, const Handler *handler)
{
    if (place->native)
        return true;
    if (handler->command == NULL)
        return writer_lose(place->writer, "left out: the tool runs no %s hooks", handler->type);
    if (node_get(handler->extras, "if") != NULL)
        return writer_lose(place->writer, "left out: the tool has no \"if\" condition");
    return true;
}

/* Adds the handler's keys to `map`. Those that say what to run may stand a level below. */
static void
write_handler(const Placement *place, const Handler *handler, Node *map)
{
    const SettingWriter *writer = place->writer;
    const char *action_key = option_text(writer->options, "keys", "action", NULL);
    Node *action = action_key == NULL ? map : node_set(map, action_key, node_new_map());

    if (handler->command == NULL || !node_get_bool(writer->options, "untyped", false))
        node_set_string(action, "type", handler->type);
    if (handler->command != NULL)
        write_command(place, handler, action);
    write_timeout(writer, handler->timeout_ms, map);
    writer_carry(writer, handler->extras, place->native, action);
}

/* An element that starts with the keys which say when it runs. */
static Node *
new_element(const Placement *place, guint index)
{
    const SettingWriter *writer = place->writer;
    const char *name_key = option_text(writer->options, "keys", "name", NULL);
    bool matches = node_get_bool(writer->options, "matchers", true);
    Node *element = node_new_map();

    if (name_key != NULL) {
        /* Of two hooks with one name, a tool may keep only one. */
        g_autofree char *name =
            g_strdup_printf("%s.%s.%u", writer->package != NULL ? writer->package : "hook",
                            writer->name, index + 1);

        node_set_string(element, name_key, name);
    }
    if (has_shape(writer, "list"))
        node_set_string(element, option_text(writer->options, "keys", "event", "event"),
                        place->event_key);
    if (writer->launcher == NULL && !g_str_equal(place->hook->form, UNIVERSAL_FORM))
        node_set_string(element, "form", place->hook->form);
    if (place->native || matches)
        node_set_string(element, "matcher",
                        place->native ? place->hook->matcher : place->matcher.native);
    return element;
}

static bool
add_element(const Placement *place, Node *element)
{
    const SettingWriter *writer = place->writer;
    const Node *key = node_get(writer->options, "key");
    g_autoptr(Node) default_key = node_new_string("hooks");

    if (!writer_is_inert(writer, element)) {
        node_free(element);
        return false;
    }
    writer_add(writer, PIECE_ELEMENT, key != NULL ? key : default_key,
               has_shape(writer, "list") ? NULL : place->event_key, element);
    return true;
}

static bool
write_singly(const Placement *place)
{
    bool written = false;

    for (guint i = 0; i < place->hook->handlers->len; i++) {
        const Handler *handler = place->hook->handlers->pdata[i];

        if (can_run(place, handler)) {
            Node *element = new_element(place, i);

            write_handler(place, handler, element);
            written |= add_element(place, element);
        }
    }
    return written;
}

static bool
write_grouped(const Placement *place)
{
    g_autoptr(Node) group = new_element(place, 0);
    Node *handlers = node_set(group, "hooks", node_new_list());

    for (guint i = 0; i < place->hook->handlers->len; i++) {
        const Handler *handler = place->hook->handlers->pdata[i];

        if (can_run(place, handler))
            write_handler(place, handler, node_append(handlers, node_new_map()));
    }
    return node_length(handlers) > 0 && add_element(place, g_steal_pointer(&group));
}

static bool
write_placed(const Placement *place)
{
    const SettingWriter *writer = place->writer;
    bool single = has_shape(writer, "flat") || has_shape(writer, "list") ||
                  option_lists(writer->options, "flatEvents", place->event_key);

    return single ? write_singly(place) : write_grouped(place);
}

bool
hook_write(const SettingWriter *writer)
{
    const Hook *hook = &writer->item->setting->hook;
    Placement place = {
        .writer = writer,
        .hook = hook,
        .event = hook_event_find(hook->event),
        .native = writer->launcher == NULL || g_str_equal(hook->form, hooks_form(writer->options)),
    };

    if (place.native)
        place.event_key = hook->event;

    bool written = (place.native || translate_heading(&place)) && write_placed(&place);
    matcher_clear(&place.matcher);
    return written;
}
