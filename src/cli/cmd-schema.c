#include "author/formats.h"
#include "cli/print.h"
#include "doc/document.h"
#include "platform/builtin.h"

typedef enum {
    TOPIC_MANIFEST = KIND_SKILL + 1, /* Those before it are the kinds. */
    TOPIC_PLATFORMS,
} Topic;

#define TOPICS "rule|command|agent|skill|manifest|platforms"

static Node *
file_schema(int topic)
{
    const char *text = topic == TOPIC_MANIFEST ? MANIFEST_SCHEMA : PLATFORMS_SCHEMA;

    return document_parse(FORMAT_JSON, slice_of(text), "schema", NULL);
}

/* Takes `document`. */
static void
print_document(Invocation *call, Node *document)
{
    g_autoptr(GString) text = document_text(FORMAT_JSON, document);

    print_part(call, STYLE_PLAIN, "%s", text->str);
    node_free(call->data);
    call->data = document;
}

static void
print_keys(const Invocation *call, const Node *schema)
{
    const Node *properties = node_get(schema, "properties");
    g_autoptr(GPtrArray) required = node_strings(node_get(schema, "required"));
    g_autoptr(Table) table = table_new();

    for (guint i = 0; i < node_length(properties); i++) {
        const Node *key = node_at(properties, i);
        const char *meaning = node_get_text(key, "description");

        table_add(table, STYLE_BOLD, key->key,
                  strings_contain(required, key->key) ? "required" : "",
                  meaning == NULL ? "" : meaning, NULL);
    }
    table_print(call, table, 2);
}

static void
show_kind(Invocation *call, Kind kind, const Route *route)
{
    if (option_given(call, "example")) {
        g_autoptr(GBytes) example = formats_example(kind, route);
        g_autofree char *text = slice_dup(slice_of_bytes(example));

        node_set_string(call->data, "example", text);
        print_part(call, STYLE_PLAIN, "%s", text);
        return;
    }
    node_free(call->data);
    call->data = formats_schema(kind, route);
    if (route != NULL)
        print_line(call, "%s", route->to);
    else
        print_line(call, "%s/NAME%s", kind_key(kind), kind == KIND_SKILL ? "/SKILL.md" : ".md");
    print_keys(call, call->data);
}

static bool
show_for_tool(Invocation *call, Kind kind, GError **error)
{
    g_autoptr(Platforms) platforms = platforms_load(call->workspace, error);
    const Platform *tool =
        platforms == NULL ? NULL : platforms_find(platforms, option_value(call, "platform"), error);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();

    if (tool == NULL)
        return false;
    g_ptr_array_add(ids, tool->id);
    const Targets *targets = platforms_targets(platforms, call->workspace, ids, error);
    if (targets == NULL)
        return false;
    const Route *route = target_route(targets->list->pdata[targets->list->len - 1], kind);
    if (route == NULL || route->dialect == NULL)
        return fail(error, E_NOT_FOUND,
                    "%s has no form of its own for %s\nSee: outfit platforms show %s", tool->name,
                    kind_key(kind), tool->id);
    show_kind(call, kind, route);
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    const char *typed = argument_at(call, 0);
    Kind kind = KIND_COUNT;
    int topic = typed == NULL ? TOPIC_MANIFEST
                : kind_from_key(typed, &kind) && kind <= KIND_SKILL
                    ? (int)kind
                    : choice_index(typed, TOPICS, "schema", error);

    if (topic < 0)
        return false;
    if (topic <= KIND_SKILL && option_given(call, "platform"))
        return show_for_tool(call, (Kind)topic, error);
    if (topic <= KIND_SKILL) {
        show_kind(call, (Kind)topic, NULL);
        return true;
    }
    if (option_given(call, "platform") || option_given(call, "example"))
        return fail(error, E_USAGE,
                    "--platform and --example are for a rule, command, agent or skill");
    if (typed != NULL) {
        print_document(call, file_schema(topic));
        return true;
    }
    Node *both = node_new_map();
    node_set(both, "manifest", file_schema(TOPIC_MANIFEST));
    node_set(both, "platforms", file_schema(TOPIC_PLATFORMS));
    print_document(call, both);
    return true;
}

static const Option OPTIONS[] = {
    {"platform", 0, OPTION_VALUE, "PLATFORM", "Show this tool's form of the kind", NULL},
    {"example", 0, OPTION_FLAG, NULL, "Print a file of the kind", NULL},
    {0},
};

const Command cmd_schema = {
    .name = "schema",
    .group = GROUP_PLATFORMS,
    .arguments = "[" TOPICS "]",
    .most_arguments = 1,
    .summary = "Print the JSON Schemas, or the keys of a kind of item",
    .description = "`manifest` and `platforms` print the JSON Schema of openpackage.yml and of "
                   "platforms.jsonc, for an editor to complete from; no argument prints both. A "
                   "kind lists the keys of its frontmatter, as a JSON Schema with --json.",
    .examples = "outfit schema manifest > .openpackage/openpackage.schema.json\n"
                "outfit schema agent --platform codex --example",
    .options = OPTIONS,
    .run = run,
};
