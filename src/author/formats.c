#include "author/formats.h"

#include "dialect/prose.h"
#include "doc/document.h"

#define OF(kind) (1U << (kind))
#define OF_ALL (OF(KIND_RULE) | OF(KIND_COMMAND) | OF(KIND_AGENT) | OF(KIND_SKILL))
#define TEXT_OR_LIST "string array"

typedef struct {
    const char *name;
    guint kinds;
    guint required_in;
    const char *types; /* Of JSON Schema, with spaces between them. */
    const char *meaning;
} FormatKey;

static const FormatKey KEYS[] = {
    {"name", OF(KIND_AGENT) | OF(KIND_SKILL), OF_ALL, "string",
     "At most 64 of a-z, 0-9 and hyphens"},
    {"description", OF_ALL, OF(KIND_AGENT) | OF(KIND_SKILL), "string",
     "What it is for, and when to use it"},
    {"globs", OF(KIND_RULE), 0, TEXT_OR_LIST, "The files that it applies to; without it, all"},
    {"alwaysApply", OF(KIND_RULE), 0, "boolean", "false lets the model decide, by the description"},
    {"trigger", OF(KIND_RULE), 0, "string", "manual applies it only when the user names it"},
    {"argument-hint", OF(KIND_COMMAND) | OF(KIND_SKILL), 0, "string",
     "What to type after its name"},
    {"allowed-tools", OF(KIND_COMMAND) | OF(KIND_SKILL), 0, TEXT_OR_LIST,
     "Tools that it may use without asking"},
    {"disable-model-invocation", OF(KIND_COMMAND) | OF(KIND_SKILL), 0, "boolean",
     "Only the user may call it"},
    {"tools", OF(KIND_AGENT), 0, TEXT_OR_LIST, "The tools that it may use; without it, all"},
    {"disallowedTools", OF(KIND_AGENT), 0, TEXT_OR_LIST, "The tools that it may not use"},
    {"model", OF(KIND_AGENT) | OF(KIND_COMMAND), 0, "string", "An alias such as sonnet, or an id"},
    {OVERRIDES_KEY, OF_ALL, 0, "object", "Keys for single tools, by platform"},
};

static const char *const EXAMPLES[] = {
    [KIND_RULE] = "---\ndescription: How shell scripts are written\nglobs: [\"**/*.sh\"]\n---\n"
                  "Quote every expansion.\n",
    [KIND_COMMAND] = "---\ndescription: Explain a file\nargument-hint: FILE\n---\n"
                     "Explain $ARGUMENTS to a newcomer.\n",
    [KIND_AGENT] = "---\nname: example\ndescription: Reviews a change. Use it before a commit.\n"
                   "tools: Read, Grep, Glob\n---\nName what could break, worst first.\n",
    [KIND_SKILL] =
        "---\nname: example\ndescription: Writes release notes. Use it before a release.\n"
        "---\nGroup the commits since the last tag by what they mean to users.\n",
};

static void
describe(Node *property, const FormatKey *key, bool with_types)
{
    g_auto(GStrv) types = g_strsplit(key->types, " ", -1);

    node_set_string(property, "description", key->meaning);
    Node *list = with_types ? node_set(property, "type", node_new_list()) : NULL;
    for (char **type = types; list != NULL && *type != NULL; type++)
        node_append(list, node_new_string(*type));
}

/* A key of a tool's own form. `name` may be NULL. */
static void
add_tool_key(Node *properties, const char *name, const char *universal)
{
    if (name == NULL || g_str_equal(name, "*"))
        return;
    Node *property = node_set(properties, name, node_new_map());
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        if (g_str_equal(KEYS[i].name, universal != NULL ? universal : name))
            describe(property, &KEYS[i], false);
    }
}

/* In `keys`, false leaves a key out. Elsewhere it is a value like any other. */
static void
add_tool_keys(Node *properties, const Node *map, bool false_omits)
{
    for (guint i = 0; node_is(map, NODE_MAP) && i < node_length(map); i++) {
        const Node *key = node_at(map, i);

        if (!(false_omits && g_strcmp0(node_text(key), "false") == 0) &&
            node_get(properties, key->key) == NULL)
            add_tool_key(properties, key->key, node_get_text(key, "from"));
    }
}

static void
describe_route(Node *properties, Kind kind, const Node *options)
{
    const Node *when = node_get(options, "when");
    const Node *tools = node_get(options, "tools");

    add_tool_key(properties, node_get_text(options, "id"), "name");
    add_tool_key(properties, kind == KIND_AGENT ? "description" : NULL, NULL);
    add_tool_key(properties, node_get_text(node_get(options, "globs"), "key"), "globs");
    add_tool_key(properties, node_get_text(tools, "key"), "tools");
    add_tool_key(properties, node_get_text(node_get(tools, "deny"), "key"), "disallowedTools");
    add_tool_keys(properties, node_get(options, "keys"), true);
    add_tool_keys(properties, node_get(options, "read_only"), false);
    for (guint i = 0; i < node_length(when); i++)
        add_tool_keys(properties, node_at(when, i), false);
}

Node *
formats_schema(Kind kind, const Route *route)
{
    Node *schema = node_new_map();
    bool is_universal = route == NULL || kind == KIND_SKILL;

    node_set_string(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    node_set_string(schema, "title", kind_noun(kind));
    node_set_string(schema, "type", "object");
    Node *properties = node_set(schema, "properties", node_new_map());
    Node *required = node_set(schema, "required", node_new_list());
    if (!is_universal)
        describe_route(properties, kind, route->options);
    for (size_t i = 0; is_universal && i < G_N_ELEMENTS(KEYS); i++) {
        if ((KEYS[i].kinds & OF(kind)) == 0)
            continue;
        describe(node_set(properties, KEYS[i].name, node_new_map()), &KEYS[i], true);
        if ((KEYS[i].required_in & OF(kind)) != 0)
            node_append(required, node_new_string(KEYS[i].name));
    }
    return schema;
}

GBytes *
formats_example(Kind kind, const Route *route)
{
    g_autoptr(Content) universal = content_new_take(g_string_new(EXAMPLES[kind]));
    g_autoptr(Item) item = item_new(kind, "example", "example.md", universal);

    if (route == NULL || kind == KIND_SKILL || !prose_read(item, NULL, NULL, NULL))
        return content_read(universal, NULL);
    Conversion conversion = {.prose = item->prose,
                             .body = item->prose->body,
                             .name = item->name,
                             .options = route->options};
    g_autoptr(Converted) converted = prose_obstacle(item->prose, route->options, false) == NULL
                                         ? prose_write(&conversion)
                                         : prose_write_skill(&conversion);
    if (converted->element == NULL)
        return content_read(converted->content != NULL ? converted->content : universal, NULL);
    return g_string_free_to_bytes(document_text(FORMAT_YAML, converted->element));
}
