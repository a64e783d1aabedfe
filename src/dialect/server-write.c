/* MCP servers, to one tool's form. */
#include "dialect/reference.h"
#include "dialect/server-values.h"

static const Server *
server_of(const SettingWriter *writer)
{
    return &writer->item->setting->server;
}

static bool
is_universal(const SettingWriter *writer)
{
    return writer->launcher == NULL;
}

static const char *
key_for(const SettingWriter *writer, const char *field)
{
    return option_text(writer->options, "keys", field, field);
}

/* For the fields that few tools have: NULL unless the options name a key. */
static const char *
optional_key(const SettingWriter *writer, const char *field, const char *universal_key)
{
    return option_text(writer->options, "keys", field, is_universal(writer) ? universal_key : NULL);
}

static bool
write_type(const SettingWriter *writer, Node *entry)
{
    Transport transport = server_of(writer)->transport;
    const Node *types = node_get(writer->options, "types");
    const char *name = transport_key(transport);

    if (types == NULL && (transport != TRANSPORT_WEBSOCKET || is_universal(writer))) {
        node_set_string(entry, key_for(writer, "type"), transport == TRANSPORT_STDIO ? NULL : name);
        return true;
    }
    if (node_is(node_get(types, name), NODE_STRING))
        node_set_string(entry, key_for(writer, "type"), node_get_text(types, name));
    else if (!node_get_bool(types, name, false))
        return writer_lose(writer, "left out: the tool has no %s transport", name);
    return true;
}

/* The command and its arguments, with the package's own files anchored at its root. */
static GPtrArray *
program_of(const SettingWriter *writer)
{
    const Server *server = server_of(writer);
    GPtrArray *program = strings_new();

    for (guint i = 0; i <= length_of(server->args); i++) {
        const char *word = i == 0 ? server->command : server->args->pdata[i - 1];

        g_ptr_array_add(program, is_universal(writer)
                                     ? g_strdup(word)
                                     : launcher_anchor_word(writer->launcher, word, i == 0));
    }
    return program;
}

static void
write_program(const SettingWriter *writer, const GPtrArray *program, Node *entry)
{
    if (node_get_bool(writer->options, "commandList", false)) {
        node_set(entry, key_for(writer, "command"), node_new_strings(program));
        return;
    }
    node_set_string(entry, key_for(writer, "command"), program->pdata[0]);
    if (program->len == 1 && server_of(writer)->args == NULL &&
        !node_get_bool(writer->options, "needsArgs", false))
        return;

    Node *args = node_set(entry, key_for(writer, "args"), node_new_list());
    for (guint i = 1; i < program->len; i++)
        node_append(args, node_new_string(program->pdata[i]));
}

/* Sorts the variables into those that the tool sets, passes on, and leaves to the launcher. */
static void
spell_env(ValueSpeller *speller, Node *for_tool, Node *for_launcher)
{
    const SettingWriter *writer = speller->writer;
    const Node *env = server_of(writer)->env;
    bool passes = option_text(writer->options, "variables", "passKey", NULL) != NULL;

    for (guint i = 0; i < node_length(env); i++) {
        const Node *variable = node_at(env, i);
        g_autofree char *source = passes ? value_sole_variable(writer, variable->text, "") : NULL;

        if (g_strcmp0(source, variable->key) == 0) {
            strings_add_once(speller->passed, source);
            continue;
        }

        bool launched =
            is_variable_name(variable->key) && value_needs_launcher(writer, "env", variable->text);
        g_autofree char *value =
            value_spell(speller, launched ? "args" : "env", variable->text, launched);
        node_set_string(launched ? for_launcher : for_tool, variable->key, value);
    }
}

static void
write_local(ValueSpeller *speller, Node *entry)
{
    const SettingWriter *writer = speller->writer;
    const Server *server = server_of(writer);
    const char *cwd_key = optional_key(writer, "cwd", "cwd");
    g_autoptr(GPtrArray) program = program_of(writer);
    g_autoptr(Node) env = node_new_map();
    g_autoptr(Node) launcher_env = node_new_map();

    spell_env(speller, env, launcher_env);

    bool launched = node_length(launcher_env) > 0 || (server->cwd != NULL && cwd_key == NULL) ||
                    value_needs_launcher(writer, "cwd", server->cwd);
    for (guint i = 0; i < program->len; i++)
        launched |= value_needs_launcher(writer, i == 0 ? "command" : "args", program->pdata[i]);
    for (guint i = 0; i < program->len; i++) {
        g_autofree char *word = program->pdata[i];

        program->pdata[i] =
            value_spell(speller, i == 0 && !launched ? "command" : "args", word, launched);
    }

    g_autofree char *cwd = value_spell(speller, launched ? "args" : "cwd", server->cwd, launched);
    if (launched && !speller->failed) {
        Launch launch = {
            .project = option_text(writer->options, "variables", "project", NULL),
            .cwd = cwd,
            .env = launcher_env,
            .program = program,
        };
        g_autoptr(GPtrArray) arguments = launch_to_arguments(writer->launcher, &launch);

        write_program(writer, arguments, entry);
    } else {
        write_program(writer, program, entry);
        if (cwd_key != NULL)
            node_set_string(entry, cwd_key, cwd);
    }
    if (node_length(env) > 0 || (server->env != NULL && node_length(server->env) == 0))
        node_set(entry, key_for(writer, "env"), g_steal_pointer(&env));

    const char *pass_key = option_text(writer->options, "variables", "passKey", NULL);
    if (pass_key != NULL && speller->passed->len > 0)
        node_set(entry, pass_key, node_new_strings(speller->passed));
}

static void
set_in_table(Node *entry, const char *table_key, const char *key, const char *text)
{
    node_set_string(node_ensure(entry, table_key, NODE_MAP), key, text);
}

/* Some tools expand nothing, but have keys that name the variable to take a header from. */
static bool
write_header_by_name(const SettingWriter *writer, const Node *header, Node *entry)
{
    const char *bearer_key = option_text(writer->options, "variables", "bearerKey", NULL);
    const char *header_key = option_text(writer->options, "variables", "headerKey", NULL);
    g_autofree char *token = NULL;
    g_autofree char *whole = NULL;

    if (bearer_key != NULL && g_ascii_strcasecmp(header->key, "Authorization") == 0)
        token = value_sole_variable(writer, header->text, "Bearer ");
    if (header_key != NULL)
        whole = value_sole_variable(writer, header->text, "");
    if (token != NULL)
        node_set_string(entry, bearer_key, token);
    else if (whole != NULL)
        set_in_table(entry, header_key, header->key, whole);
    return token != NULL || whole != NULL;
}

static void
write_remote(ValueSpeller *speller, Node *entry)
{
    const SettingWriter *writer = speller->writer;
    const Server *server = server_of(writer);
    const char *url_key = key_for(writer, "url");
    g_autofree char *url = value_spell(speller, "url", server->url, false);

    if (server->transport == TRANSPORT_HTTP)
        url_key = option_text(writer->options, "keys", "httpUrl", url_key);
    node_set_string(entry, url_key, url);
    for (guint i = 0; i < node_length(server->headers); i++) {
        const Node *header = node_at(server->headers, i);

        if (write_header_by_name(writer, header, entry))
            continue;

        g_autofree char *value = value_spell(speller, "headers", header->text, false);
        if (*value != '\0' || *header->text == '\0')
            set_in_table(entry, key_for(writer, "headers"), header->key, value);
    }
}

static void
write_tool_list(const SettingWriter *writer, const char *key, const GPtrArray *tools, Node *entry)
{
    if (key != NULL)
        node_set(entry, key, node_new_strings(tools));
    else
        writer_lose(writer, "its tool filter is dropped, so all its tools are offered");
}

/* The name of the key that switches a server off, and the value that does, come from the options.
 */
static bool
write_switches(const SettingWriter *writer, Node *entry)
{
    const Server *server = server_of(writer);
    const char *enabled_key = optional_key(writer, "enabled", NULL);
    const char *disabled_key = optional_key(writer, "disabled", "disabled");

    if (server->disabled && enabled_key == NULL && disabled_key == NULL)
        return writer_lose(writer, "left out: it is switched off, which the tool cannot say");
    if (server->disabled || node_get_bool(writer->options, "needsEnabled", false))
        node_set(entry, enabled_key != NULL ? enabled_key : key_for(writer, "disabled"),
                 node_new_bool((enabled_key == NULL) == server->disabled));
    if (server->only_tools != NULL)
        write_tool_list(writer, optional_key(writer, "onlyTools", "includeTools"),
                        server->only_tools, entry);
    if (length_of(server->except_tools) > 0)
        write_tool_list(writer, optional_key(writer, "exceptTools", "excludeTools"),
                        server->except_tools, entry);
    return true;
}

static char *
installed_name(const SettingWriter *writer)
{
    char *name = g_strdup(writer->name);

    if (node_get_bool(writer->options, "plainNames", false))
        g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '-');
    return name;
}

static void
add_entry(const SettingWriter *writer, const char *name, Node *entry)
{
    const Node *inputs = server_of(writer)->inputs;
    const Node *key = node_get(writer->options, "key");
    g_autoptr(Node) default_key = node_new_string("mcpServers");
    bool listed = node_get_bool(writer->options, "list", false);

    writer_add(writer, listed ? PIECE_ELEMENT : PIECE_ENTRY, key != NULL ? key : default_key,
               listed ? NULL : name, entry);
    if (!is_universal(writer) &&
        !node_get_bool(node_get(writer->options, "variables"), "inputs", false))
        return;
    for (guint i = 0; i < node_length(inputs); i++)
        writer_add(writer, PIECE_ELEMENT, NULL, "inputs", node_copy(node_at(inputs, i)));
}

bool
server_write(const SettingWriter *writer)
{
    const Server *server = server_of(writer);
    const char *name_key = optional_key(writer, "name", NULL);
    g_autofree char *name = installed_name(writer);
    g_autoptr(GPtrArray) passed = strings_new();
    g_autoptr(Node) entry = node_new_map();
    ValueSpeller speller = {writer, passed, false};

    if (server->withheld && !is_universal(writer))
        return false;
    if (name_key != NULL)
        node_set_string(entry, name_key, name);
    if (!write_type(writer, entry))
        return false;
    if (server->transport == TRANSPORT_STDIO)
        write_local(&speller, entry);
    else
        write_remote(&speller, entry);
    if (speller.failed || !write_switches(writer, entry))
        return false;
    writer_carry(writer, server->extras, is_universal(writer), entry);
    if (!writer_is_inert(writer, entry))
        return false;
    add_entry(writer, name, g_steal_pointer(&entry));
    return true;
}
