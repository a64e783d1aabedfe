#include "installer/bmad/agent.h"

#include "doc/frontmatter.h"

#include <string.h>

#define FIRST_OWN_STEP 4
#define STEP_MARK_END "_STEP}"
#define PARTY_MODE "{project-root}/" BMAD_FOLDER "/core/workflows/party-mode/workflow.md"

static const char *const HANDLERS[] = {"workflow", "exec",   "tmpl",
                                       "data",     "action", "validate-workflow"};

static const char *const OWN_COMPONENTS[][2] = {
    {"activation-steps.txt",
     "    <step n=\"1\">Take on the persona that this file describes.</step>\n"
     "    <step n=\"2\">If {project-root}/_bmad/{{module}}/config.yaml exists, read it now and "
     "keep its fields as variables.</step>\n"
     "    <step n=\"3\">Address the user as {user_name}, in {communication_language}, where those "
     "are set.</step>\n"
     "    {AGENT_SPECIFIC_STEPS}\n"
     "    <step n=\"{MENU_STEP}\">Greet the user and show the menu as a numbered list.</step>\n"
     "    <step n=\"{HALT_STEP}\">Wait for a number or a trigger. Ask if it is unclear.</step>\n"
     "    <step n=\"{EXECUTE_STEP}\">Carry out the chosen item as its handlers say.</step>"},
    {"menu-handlers.txt", "    <menu-handlers>\n    {DYNAMIC_HANDLERS}\n    </menu-handlers>"},
    {"handler-workflow.txt",
     "<handler type=\"workflow\">Read {project-root}/_bmad/core/tasks/workflow.xml and run it "
     "with this path as workflow-config.</handler>"},
    {"handler-exec.txt", "<handler type=\"exec\">Read all of this file and obey it.</handler>"},
    {"handler-tmpl.txt", "<handler type=\"tmpl\">Use this file as the template.</handler>"},
    {"handler-data.txt", "<handler type=\"data\">Read this file first, as context.</handler>"},
    {"handler-action.txt",
     "<handler type=\"action\">For \"#id\", follow the prompt with that id. Otherwise the text is "
     "the instruction.</handler>"},
    {"handler-validate-workflow.txt",
     "<handler type=\"validate-workflow\">Check the document against the checklist of this "
     "workflow.</handler>"},
    {"activation-rules.txt",
     "    <rules><r>Stay in this role until you are dismissed.</r></rules>"},
};

Node *
agent_components(const Distribution *distribution)
{
    Node *components = node_new_map();

    for (size_t i = 0; i < G_N_ELEMENTS(OWN_COMPONENTS); i++) {
        g_autofree char *path = g_strconcat(AGENT_COMPONENTS, OWN_COMPONENTS[i][0], NULL);
        g_autofree char *text = distribution == NULL ? NULL : distribution_text(distribution, path);

        node_set_string(components, OWN_COMPONENTS[i][0],
                        text != NULL ? g_strchomp(text) : OWN_COMPONENTS[i][1]);
    }
    return components;
}

static bool
is_blank(const Node *node)
{
    for (guint i = 0; i < node_length(node); i++) {
        if (!is_blank(node_at(node, i)))
            return false;
    }
    return node_text(node) == NULL || *node->text == '\0';
}

static bool
has_id(const GPtrArray *prompts, const char *id)
{
    for (guint i = 0; id != NULL && i < prompts->len; i++) {
        if (g_strcmp0(node_get_text(prompts->pdata[i], "id"), id) == 0)
            return true;
    }
    return false;
}

/* A lone value counts as a list of one. */
static GPtrArray *
entries_of(const Node *value)
{
    GPtrArray *entries = g_ptr_array_new();

    if (node_is(value, NODE_LIST))
        g_ptr_array_extend(entries, value->children, NULL, NULL);
    else if (!is_blank(value))
        g_ptr_array_add(entries, (Node *)value);
    return entries;
}

/* The agent's list at `key`, and then the user's, whose entries replace those with their id. */
static Node *
join_lists(const Node *agent, const Node *customize, const char *key)
{
    g_autoptr(GPtrArray) own = entries_of(node_get(agent, key));
    g_autoptr(GPtrArray) added = entries_of(node_get(customize, key));
    Node *list = node_new_list();

    for (guint i = 0; i < own->len; i++) {
        if (!has_id(added, node_get_text(own->pdata[i], "id")))
            node_append(list, node_copy(own->pdata[i]));
    }
    for (guint i = 0; i < added->len; i++)
        node_append(list, node_copy(added->pdata[i]));
    return list;
}

static Node *
customized(const Node *agent, const Node *customize)
{
    static const char *const lists[] = {"critical_actions", "memories", "menu", "prompts"};
    const Node *overrides = node_get(node_get(customize, "agent"), "metadata");
    const Node *persona = node_get(customize, "persona");
    Node *result = node_copy(agent);

    for (guint i = 0; node_is(overrides, NODE_MAP) && i < node_length(overrides); i++) {
        const Node *value = node_at(overrides, i);

        if (!is_blank(value))
            node_set(node_get(result, "metadata"), value->key, node_copy(value));
    }
    if (!is_blank(persona))
        node_set(result, "persona", node_copy(persona));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        node_set(result, lists[i], join_lists(agent, customize, lists[i]));
    return result;
}

/* A list is joined by spaces. A map is a sentence with a colon, which its author left unquoted. */
static char *
as_prose(const Node *value)
{
    GString *text = g_string_new(node_text(value));

    for (guint i = 0; i < node_length(value); i++) {
        const Node *child = node_at(value, i);
        g_autofree char *part = as_prose(child);

        if (node_is(value, NODE_MAP))
            g_string_append_printf(text, "%s: ", child->key);
        g_string_append_printf(text, "%s ", part);
    }
    return g_strstrip(g_string_free(text, FALSE));
}

static char *
escaped(const Node *value)
{
    g_autofree char *text = as_prose(value);

    return g_markup_escape_text(text, -1);
}

static void
write_attribute(GString *out, const char *name, const Node *value)
{
    g_autofree char *text = escaped(value);

    if (*text != '\0')
        g_string_append_printf(out, " %s=\"%s\"", name, text);
}

static void
write_element(GString *out, const char *name, const Node *value)
{
    g_autofree char *text = escaped(value);

    if (*text != '\0')
        g_string_append_printf(out, "    <%s>%s</%s>\n", name, text, name);
}

/* Turns each {NAME_STEP} into the next number. */
static void
number_steps(GString *steps, guint next)
{
    for (gsize at = 0; at < steps->len; at++) {
        const char *mark = steps->str + at;
        size_t size = *mark == '{' ? strspn(mark + 1, G_CSET_A_2_Z "_") + 2 : 0;

        if (size <= strlen(STEP_MARK_END) ||
            !g_str_has_prefix(mark + size - strlen(STEP_MARK_END), STEP_MARK_END))
            continue;
        g_autofree char *number = g_strdup_printf("%u", next++);
        g_string_insert(g_string_erase(steps, (gssize)at, (gssize)size), (gssize)at, number);
    }
}

static void
write_steps(GString *out, const AgentSource *source, const Node *agent)
{
    const Node *actions = node_get(agent, "critical_actions");
    g_autoptr(GPtrArray) own = strings_new();
    g_autoptr(GString) steps =
        g_string_new(node_get_text(source->components, "activation-steps.txt"));

    for (guint i = 0; i < node_length(actions); i++) {
        g_autofree char *action = as_prose(node_at(actions, i));

        g_ptr_array_add(own,
                        g_strdup_printf("<step n=\"%u\">%s</step>", FIRST_OWN_STEP + i, action));
    }
    g_autofree char *joined = strings_join(own, "\n    ");
    g_string_replace(steps, "{{module}}", source->module, 0);
    number_steps(steps, FIRST_OWN_STEP + own->len);
    g_string_replace(steps, "{AGENT_SPECIFIC_STEPS}", joined, 1);
    g_string_append_printf(out, "%s\n", steps->str);
}

static bool
menu_uses(const Node *menu, const char *attribute)
{
    for (guint i = 0; i < node_length(menu); i++) {
        if (node_get(node_at(menu, i), attribute) != NULL)
            return true;
    }
    return false;
}

static void
write_handlers(GString *out, const Node *components, const Node *menu)
{
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    g_autoptr(GString) frame = g_string_new(NULL);
    Slice rest = slice_of(node_get_text(components, "menu-handlers.txt"));

    for (size_t i = 0; i < G_N_ELEMENTS(HANDLERS); i++) {
        g_autofree char *file = g_strdup_printf("handler-%s.txt", HANDLERS[i]);

        if (menu_uses(menu, HANDLERS[i]))
            g_ptr_array_add(used, node_get(components, file)->text);
    }
    for (Slice line; slice_next_line(&rest, &line);) {
        if (slice_find(line, "<extract>") == NULL)
            g_string_append_printf(frame, "%.*s\n", (int)line.size, line.data);
    }
    g_autofree char *handlers = strings_join(used, "\n");
    g_string_replace(frame, "{DYNAMIC_HANDLERS}", handlers, 1);
    g_string_append(out, frame->str);
}

static void
write_persona(GString *out, const Node *persona)
{
    static const char *const parts[] = {"role", "identity", "communication_style", "principles"};

    g_string_append(out, "  <persona>\n");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        write_element(out, parts[i], node_get(persona, parts[i]));
    g_string_append(out, "  </persona>\n");
}

static void
write_prompts(GString *out, const Node *prompts)
{
    if (node_length(prompts) == 0)
        return;
    g_string_append(out, "  <prompts>\n");
    for (guint i = 0; i < node_length(prompts); i++) {
        const char *content = node_get_text(node_at(prompts, i), "content");

        g_string_append(out, "    <prompt");
        write_attribute(out, "id", node_get(node_at(prompts, i), "id"));
        g_string_append_printf(out, ">\n%s\n    </prompt>\n", content == NULL ? "" : content);
    }
    g_string_append(out, "  </prompts>\n");
}

static void
write_memories(GString *out, const Node *memories)
{
    if (node_length(memories) == 0)
        return;
    g_string_append(out, "  <memories>\n");
    for (guint i = 0; i < node_length(memories); i++)
        write_element(out, "memory", node_at(memories, i));
    g_string_append(out, "  </memories>\n");
}

static Node *
add_item(Node *menu, const char *trigger, const char *description)
{
    Node *item = node_append(menu, node_new_map());

    node_set_string(item, "trigger", trigger);
    node_set_string(item, "description", description);
    return item;
}

/* The agent's entries that work in an IDE, between the ones that every agent has. */
static Node *
whole_menu(const AgentSource *source, const Node *entries)
{
    Node *menu = node_new_list();

    add_item(menu, "MH or a request for the menu", "[MH] Show this menu again");
    add_item(menu, "CH or a request to chat", "[CH] Talk freely with this agent");
    for (guint i = 0; i < node_length(entries); i++) {
        const Node *entry = node_at(entries, i);

        if (node_get_text(entry, "trigger") == NULL)
            notes_add(source->notes, NOTE_LOSS, NULL, source->file,
                      "a `multi` menu, or an entry without a trigger, is unsupported and left out");
        else if (!node_get_bool(entry, "web-only", false))
            node_append(menu, node_copy(entry));
    }
    if (source->has_party_mode)
        node_set_string(add_item(menu, "PM or a request for party-mode", "[PM] Call in all agents"),
                        "exec", PARTY_MODE);
    add_item(menu, "DA or a request to leave", "[DA] Dismiss this agent");
    return menu;
}

static void
write_menu(GString *out, const Node *menu)
{
    g_string_append(out, "  <menu>\n");
    for (guint i = 0; i < node_length(menu); i++) {
        const Node *item = node_at(menu, i);
        g_autofree char *description = escaped(node_get(item, "description"));

        g_string_append(out, "    <item");
        write_attribute(out, "cmd", node_get(item, "trigger"));
        for (size_t k = 0; k < G_N_ELEMENTS(HANDLERS); k++)
            write_attribute(out, HANDLERS[k], node_get(item, HANDLERS[k]));
        g_string_append_printf(out, ">%s</item>\n", description);
    }
    g_string_append(out, "  </menu>\n");
}

static void
write_opening(GString *out, const char *name, const Node *metadata)
{
    static const char *const attributes[] = {"id", "name", "title", "icon", "capabilities"};
    const char *title = node_get_text(metadata, "title");
    g_autoptr(Node) header = node_new_map();

    node_set_string(header, "name", name);
    node_set_string(header, "description", title != NULL ? title : name);
    frontmatter_write(header,
                      slice_of("\nBecome the agent described below. Carry out its activation step "
                               "by step, and keep its persona until you are dismissed.\n\n"
                               "```xml\n<agent"),
                      out);
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++)
        write_attribute(out, attributes[i], node_get(metadata, attributes[i]));
    g_string_append(out, ">\n");
}

GString *
agent_compile(const AgentSource *source, GError **error)
{
    const Node *plain = node_get(source->document, "agent");

    if (!node_is(node_get(plain, "metadata"), NODE_MAP)) {
        fail_at(error, E_INVALID, source->file, plain == NULL ? 0 : plain->line,
                "an agent needs `metadata` under the key `agent`");
        return NULL;
    }
    if (node_get(plain, "install_config") != NULL ||
        node_get(source->document, "install_config") != NULL)
        notes_add(source->notes, NOTE_LOSS, NULL, source->file,
                  "`install_config` is unsupported, so its placeholders stay as they are");

    g_autoptr(Node) agent = customized(plain, source->customize);
    g_autoptr(Node) menu = whole_menu(source, node_get(agent, "menu"));
    GString *out = g_string_new(NULL);

    write_opening(out, source->name, node_get(agent, "metadata"));
    g_string_append(out, "  <activation critical=\"MANDATORY\">\n");
    write_steps(out, source, agent);
    write_handlers(out, source->components, menu);
    g_string_append_printf(out, "%s\n  </activation>\n",
                           node_get_text(source->components, "activation-rules.txt"));
    write_persona(out, node_get(agent, "persona"));
    write_prompts(out, node_get(agent, "prompts"));
    write_memories(out, node_get(agent, "memories"));
    write_menu(out, menu);
    return g_string_append(out, "</agent>\n```\n");
}
