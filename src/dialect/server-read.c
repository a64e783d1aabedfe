/* MCP servers, from any tool's form. */
#include "base/path.h"
#include "dialect/launcher.h"
#include "dialect/reader.h"
#include "dialect/reference.h"
#include "doc/document.h"

#define TYPE_KEYS "type", "transport"
#define COMMAND_KEYS "command", "cmd"
#define ENV_KEYS "env", "environment", "envs"
#define CWD_KEYS "cwd", "working_directory"
#define URL_KEYS "httpUrl", "url", "serverUrl", "uri"
#define HEADER_KEYS "headers", "http_headers"
#define ONLY_KEYS "includeTools", "enabled_tools", "tools"
#define EXCEPT_KEYS "excludeTools", "disabledTools", "disabled_tools"
#define BY_NAME_KEYS "env_vars", "bearer_token_env_var", "env_http_headers"

static bool
expands_bare_names(const SettingReader *reader)
{
    return node_get_bool(node_get(reader->options, "variables"), "bare", false);
}

static char *
read_text(const SettingReader *reader, const Node *node)
{
    const char *text = node_text(node);

    return text == NULL ? NULL : references_normalize(text, expands_bare_names(reader));
}

/* A value that is nothing but $TOKEN is meant as a reference, whichever tool it was written for. */
static char *
read_value(const SettingReader *reader, const char *text)
{
    const char *token = g_str_has_prefix(text, "Bearer ") ? text + strlen("Bearer ") : text;
    bool meant = reader->options == NULL && token[0] == '$' && g_ascii_isupper(token[1]) &&
                 is_variable_name(token + 1);

    return references_normalize(text, meant || expands_bare_names(reader));
}

static void
read_values(const SettingReader *reader, const Node *map, Node **values)
{
    if (!node_is(map, NODE_MAP))
        return;
    if (*values == NULL)
        *values = node_new_map();
    for (guint i = 0; i < node_length(map); i++) {
        const Node *child = node_at(map, i);
        g_autofree char *value = read_value(reader, child->text == NULL ? "" : child->text);

        node_set_string(*values, child->key, child->kind == NODE_NULL ? "" : value);
    }
}

static void
set_reference(Node **values, const char *key, const char *prefix, const char *variable)
{
    if (variable == NULL)
        return;

    g_autofree char *text = g_strdup_printf("%s${%s}", prefix, variable);
    if (*values == NULL)
        *values = node_new_map();
    node_set_string(*values, key, text);
}

static void
read_program(const SettingReader *reader, const GPtrArray *words, Server *server)
{
    server->command = references_normalize(words->pdata[0], expands_bare_names(reader));
    if (words->len > 1)
        server->args = strings_new();
    for (guint i = 1; i < words->len; i++)
        g_ptr_array_add(server->args,
                        references_normalize(words->pdata[i], expands_bare_names(reader)));
}

static GPtrArray *
read_words(const Node *entry)
{
    GPtrArray *words = node_strings(reader_field(entry, KEYS(COMMAND_KEYS)));

    g_ptr_array_extend_and_steal(words, node_strings(reader_field(entry, KEYS("args"))));
    return words;
}

static void
read_local(const SettingReader *reader, const Node *entry, Server *server)
{
    g_autoptr(GPtrArray) words = read_words(entry);
    g_autofree const char **arguments = g_new0(const char *, words->len + 1);

    memcpy(arguments, words->pdata, words->len * sizeof *arguments);

    g_autoptr(Node) launch = launch_parse(arguments);
    g_autoptr(GPtrArray) launched = node_strings(node_get(launch, "program"));
    read_program(reader, launched->len > 0 ? launched : words, server);
    if (server->args == NULL && reader_field(entry, KEYS("args")) != NULL && launch == NULL)
        server->args = strings_new();
    server->launcher = g_strdup(node_get_text(launch, "launcher"));
    server->cwd = read_text(reader, reader_field(launch != NULL ? launch : entry, KEYS(CWD_KEYS)));

    g_autoptr(GPtrArray) passed = node_strings(node_get(entry, "env_vars"));
    for (guint i = 0; i < passed->len; i++)
        set_reference(&server->env, passed->pdata[i], "", passed->pdata[i]);
    read_values(reader, reader_field(entry, KEYS(ENV_KEYS)), &server->env);
    read_values(reader, node_get(launch, "env"), &server->env);
}

static void
read_remote(const SettingReader *reader, const Node *entry, Server *server)
{
    const Node *by_name = node_get(entry, "env_http_headers");

    server->url = read_text(reader, reader_field(entry, KEYS(URL_KEYS)));
    read_values(reader, reader_field(entry, KEYS(HEADER_KEYS)), &server->headers);
    set_reference(&server->headers, "Authorization", "Bearer ",
                  node_get_text(entry, "bearer_token_env_var"));
    for (guint i = 0; node_is(by_name, NODE_MAP) && i < node_length(by_name); i++)
        set_reference(&server->headers, node_at(by_name, i)->key, "",
                      node_text(node_at(by_name, i)));
}

static Transport
remote_transport(const SettingReader *reader, const Node *entry, const char *type)
{
    const Node *keys = node_get(reader->options, "keys");
    /* Where HTTP has a key of its own, the plain one means SSE. */
    bool plain_is_sse = node_get(keys, "httpUrl") != NULL && node_get(entry, "httpUrl") == NULL;

    if (g_ascii_strcasecmp(type, "sse") == 0 || (*type == '\0' && plain_is_sse))
        return TRANSPORT_SSE;
    if (g_ascii_strcasecmp(type, "ws") == 0 || g_ascii_strcasecmp(type, "websocket") == 0)
        return TRANSPORT_WEBSOCKET;
    return TRANSPORT_HTTP;
}

static GPtrArray *
read_tools(const Node *list)
{
    g_autoptr(GPtrArray) tools = node_strings(list);

    return list == NULL || strings_contain(tools, "*") ? NULL : g_steal_pointer(&tools);
}

/* Those of the file's `inputs` whose id the entry mentions. */
static Node *
read_inputs(const Node *inputs, const Node *entry)
{
    if (!node_is(inputs, NODE_LIST))
        return NULL;

    g_autoptr(GString) text = g_string_new(NULL);
    Node *used = node_new_list();
    json_write_compact(entry, text);
    for (guint i = 0; i < node_length(inputs); i++) {
        const Node *input = node_at(inputs, i);
        g_autofree char *mention = g_strconcat("${input:", node_get_text(input, "id"), "}", NULL);

        if (node_get_text(input, "id") != NULL && strstr(text->str, mention) != NULL)
            node_append(used, node_copy(input));
    }
    return used;
}

static bool
is_filled(const Node *node)
{
    const char *text = node_text(node_is(node, NODE_LIST) ? node_at(node, 0) : node);

    return !text_is_empty(text);
}

static bool
read_server(const SettingReader *reader, const char *name, const Node *entry, const Node *inputs)
{
    const char *type = node_text(reader_field(entry, KEYS(TYPE_KEYS)));
    const Node *url = reader_field(entry, KEYS(URL_KEYS));
    bool local = is_filled(reader_field(entry, KEYS(COMMAND_KEYS)));

    if (text_is_empty(name) || !path_is_safe(name))
        return reader_warn(reader, entry, "skipped: the MCP server has no usable name");
    if (!local && !(node_is(url, NODE_STRING) && is_filled(url)))
        return reader_warn(reader, entry,
                           "skipped: the MCP server has neither a command nor a url");

    Server *server = &reader_add(reader, name)->setting->server;
    if (local) {
        read_local(reader, entry, server);
    } else {
        server->transport = remote_transport(reader, entry, type == NULL ? "" : type);
        read_remote(reader, entry, server);
    }
    server->disabled =
        node_get_bool(entry, "disabled", false) || !node_get_bool(entry, "enabled", true);
    server->only_tools = read_tools(reader_field(entry, KEYS(ONLY_KEYS)));
    server->except_tools = read_tools(reader_field(entry, KEYS(EXCEPT_KEYS)));
    server->inputs = read_inputs(inputs, entry);
    server->extras = reader_rest(entry, KEYS(TYPE_KEYS, COMMAND_KEYS, ENV_KEYS, CWD_KEYS, URL_KEYS,
                                             HEADER_KEYS, ONLY_KEYS, EXCEPT_KEYS, BY_NAME_KEYS,
                                             "args", "name", "enabled", "disabled", VARIANTS_KEY));
    if (local && g_strcmp0(type, "stdio") == 0)
        node_set_string(server->extras, "type", type);
    return true;
}

/* Each stands in for the server in the one tool that it names. */
static void
read_variants(const SettingReader *reader, const char *name, const Node *entry, const Node *inputs)
{
    const Node *variants = node_get(entry, VARIANTS_KEY);

    for (guint i = 0; node_is(variants, NODE_MAP) && i < node_length(variants); i++) {
        const Node *given = node_at(variants, i);
        bool withheld = !node_get_bool(variants, given->key, true);

        if (!read_server(reader, name, withheld ? entry : given, inputs))
            continue;
        Item *variant = reader->items->pdata[reader->items->len - 1];
        text_set(&variant->only_for, given->key);
        variant->setting->server.withheld = withheld;
    }
}

/* A package's file may be a bare map of servers. A tool's file never is. */
static const Node *
find_servers(const SettingReader *reader, const Node *document)
{
    const Node *key = node_get(reader->options, "key");

    if (key != NULL)
        return reader_find(document, key);
    if (reader->options != NULL)
        return node_get(document, "mcpServers");

    const Node *servers = reader_field(document, KEYS("mcpServers", "mcp_servers", "servers", "mcp",
                                                      "context_servers", "amp.mcpServers"));
    bool is_server = is_filled(reader_field(servers, KEYS(COMMAND_KEYS, URL_KEYS)));
    return servers == NULL || is_server ? document : servers;
}

void
servers_read(const SettingReader *reader, const Node *document)
{
    const Node *servers = find_servers(reader, document);

    if (servers != NULL && servers->children == NULL && servers->kind != NODE_NULL)
        reader_warn(reader, servers, "skipped: MCP servers are an object, by name");
    for (guint i = 0; i < node_length(servers); i++) {
        const Node *entry = node_at(servers, i);
        const char *name = entry->key != NULL ? entry->key : node_get_text(entry, "name");

        if (servers == document && !node_is(entry, NODE_MAP))
            continue;
        if (read_server(reader, name, entry, node_get(document, "inputs")))
            read_variants(reader, name, entry, node_get(document, "inputs"));
    }
}
