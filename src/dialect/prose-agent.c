/* The `agent` dialect: a prompt, and the tools that come with it. A converted agent never has a
 * right that its source lacks, unless a loss says so. */
#include "dialect/prose-private.h"

#define ANY_TOOL "*"

static const char *const WRITING_TOOLS[] = {"Edit", "Write", "NotebookEdit", "Bash"};

/* Keys that make an agent read-only. Its shell then changes nothing either. */
static const struct {
    const char *key;
    const char *value;
} READ_ONLY_MARKS[] = {
    {"readonly", "true"},
    {"sandbox_mode", "read-only"},
    {"permissionMode", "plan"},
};

static void
add_all(GPtrArray *names, const Node *list, const Node *spec)
{
    g_autoptr(GPtrArray) spellings = tools_split(list);

    for (guint i = 0; i < spellings->len; i++)
        tools_add_universal(names, spellings->pdata[i], spec);
}

/* {write: false} denies. Without any `false`, or with "*": false, the `true` ones are the list. */
static void
read_switches(Rights *rights, const Node *switches, const Node *spec)
{
    g_autoptr(GPtrArray) on = strings_new();

    for (guint i = 0; i < node_length(switches); i++) {
        const Node *entry = node_at(switches, i);

        tools_add_universal(field_is_true(entry) ? on : rights->denied, entry->key, spec);
    }
    if (strings_remove(rights->denied, ANY_TOOL) || (rights->denied->len == 0 && on->len > 0))
        rights->allowed = g_steal_pointer(&on);
}

/* Returns whether the map does nothing but deny, so that the rights say all of it. */
static bool
read_permissions(Rights *rights, const Node *permissions, const Node *spec)
{
    g_autoptr(GPtrArray) granted = strings_new();
    bool closed = false;

    for (guint i = 0; i < node_length(permissions); i++) {
        const Node *entry = node_at(permissions, i);
        const Node *action = node_is(entry, NODE_MAP) ? node_get(entry, ANY_TOOL) : entry;
        bool denies = g_strcmp0(node_text(action), "deny") == 0;

        if (g_str_equal(entry->key, ANY_TOOL))
            closed = denies;
        else if (g_strcmp0(entry->key, node_get_text(spec, "rest")) != 0)
            tools_add_universal(denies ? rights->denied : granted, entry->key, spec);
    }
    if (closed && rights->allowed == NULL)
        rights->allowed = g_steal_pointer(&granted);
    for (guint i = 0; i < node_length(permissions); i++) {
        if (g_strcmp0(node_text(node_at(permissions, i)), "deny") != 0)
            return false;
    }
    return true;
}

static void
read_marks(Prose *prose)
{
    for (guint i = 0; i < G_N_ELEMENTS(READ_ONLY_MARKS); i++) {
        const char *value = node_text(header_find(prose->header, READ_ONLY_MARKS[i].key));

        if (value == NULL || g_ascii_strcasecmp(value, READ_ONLY_MARKS[i].value) != 0)
            continue;
        prose->rights.only_marked = prose->rights.allowed == NULL && prose->rights.denied->len == 0;
        prose->rights.mark = prose_take(prose, READ_ONLY_MARKS[i].key);
        for (guint j = 0; j < G_N_ELEMENTS(WRITING_TOOLS); j++)
            strings_add_once(prose->rights.denied, WRITING_TOOLS[j]);
    }
}

static const Node *
find_permissions(const Prose *prose)
{
    const Node *permissions = header_find(prose->header, "permission");

    if (permissions == NULL)
        permissions = header_find(prose->header, "permissions");
    return node_is(permissions, NODE_MAP) ? permissions : NULL;
}

void
agent_read(Prose *prose, const Node *options)
{
    const Node *spec = node_get(options, "tools");
    const Node *tools = prose_take(prose, "tools");
    const Node *permissions = find_permissions(prose);
    Rights *rights = &prose->rights;

    rights->denied = strings_new();
    if (tools == NULL)
        tools = prose_take(prose, "allowed-tools");
    if (node_is(tools, NODE_MAP)) {
        read_switches(rights, tools, spec);
    } else if (tools != NULL) {
        rights->allowed = strings_new();
        add_all(rights->allowed, tools, spec);
    }
    if (strings_contain(rights->allowed, ANY_TOOL))
        g_clear_pointer(&rights->allowed, g_ptr_array_unref);
    add_all(rights->denied, prose_take(prose, "disallowedTools"), spec);
    if (permissions != NULL && read_permissions(rights, permissions, spec))
        prose_take(prose, permissions->key);
    read_marks(prose);

    for (guint i = 0; i < rights->denied->len; i++)
        strings_remove(rights->allowed, rights->denied->pdata[i]);
}

bool
prose_is_read_only(const Prose *prose)
{
    const Rights *rights = &prose->rights;

    if (rights->allowed == NULL)
        return strings_contain(rights->denied, "Edit") && strings_contain(rights->denied, "Write");
    for (guint i = 0; i < rights->allowed->len; i++) {
        if (tool_edits(rights->allowed->pdata[i]))
            return false;
    }
    return true;
}

static bool
is_restricted(const Prose *prose)
{
    return prose->rights.allowed != NULL || prose->rights.denied->len > 0;
}

/* The tool's names for `names`. `*complete` turns false if it lacks one. */
static GPtrArray *
spell(const GPtrArray *names, const Node *spec, bool *complete)
{
    GPtrArray *spellings = strings_new();

    for (guint i = 0; i < length_of(names); i++) {
        if (!tools_add_spelled(spellings, names->pdata[i], spec))
            *complete = false;
    }
    return spellings;
}

/* Every tool of the table, by the tool's own names, except `spellings`. */
static GPtrArray *
all_except(const GPtrArray *spellings, const Node *spec)
{
    const Node *table = node_get(spec, "names");
    GPtrArray *rest = strings_new();

    for (guint i = 0; node_is(table, NODE_MAP) && i < node_length(table); i++)
        tools_add_spelled(rest, node_at(table, i)->key, spec);
    for (guint i = 0; i < spellings->len; i++)
        strings_remove(rest, spellings->pdata[i]);
    return rest;
}

/* "Bash(rm *)" can only be denied elsewhere by denying all of Bash. */
static GPtrArray *
spell_denied(const Rights *rights, const Node *spec, bool *complete)
{
    g_autoptr(GPtrArray) whole = strings_new();

    for (guint i = 0; i < rights->denied->len; i++) {
        const char *name = rights->denied->pdata[i];
        size_t size = strcspn(name, "(");

        *complete = *complete && name[size] == '\0';
        g_ptr_array_add(whole, g_strndup(name, size));
    }
    return spell(whole, spec, &(bool){true});
}

static GPtrArray *
spell_allowed(const Rights *rights, const Node *spec, bool *complete)
{
    g_autoptr(GPtrArray) denied = spell_denied(rights, spec, complete);

    if (rights->allowed == NULL) {
        *complete = false;
        return all_except(denied, spec);
    }
    GPtrArray *allowed = spell(rights->allowed, spec, complete);
    for (guint i = 0; node_get(spec, "deny") == NULL && i < denied->len; i++)
        strings_remove(allowed, denied->pdata[i]);
    return allowed;
}

/* Whether the tool has a list to hold the agent to. An empty one may mean "all". */
static bool
can_list_tools(const Prose *prose, const Node *spec)
{
    if (spec == NULL || node_get_bool(spec, "empty", false) || spec_has_style(spec, "permissions"))
        return spec != NULL;
    g_autoptr(GPtrArray) allowed = spell_allowed(&prose->rights, spec, &(bool){true});
    return allowed->len > 0;
}

const char *
agent_obstacle(const Prose *prose, const Node *options)
{
    if (!prose_is_read_only(prose) || node_get(options, "read_only") != NULL ||
        can_list_tools(prose, node_get(options, "tools")))
        return NULL;
    return "it is read-only, which this tool cannot enforce";
}

/* Only denies: to write "allow" would override what the user's own config asks about. */
static void
put_permissions(Draft *draft, const Node *spec, bool *complete)
{
    const Rights *rights = &draft->prose->rights;
    const char *key = node_get_text(spec, "key");
    const char *rest = node_get_text(spec, "rest");
    g_autoptr(GPtrArray) allowed = spell(rights->allowed, spec, complete);
    g_autoptr(GPtrArray) denied = spell_denied(rights, spec, complete);

    if (key == NULL)
        return;
    Node *map = node_ensure(draft->fields, key, NODE_MAP);

    if (rights->allowed != NULL) {
        g_ptr_array_extend_and_steal(denied, all_except(allowed, spec));
        if (rest != NULL)
            g_ptr_array_add(denied, g_strdup(rest));
    }
    for (guint i = 0; i < denied->len; i++) {
        if (!node_is(node_get(map, denied->pdata[i]), NODE_MAP))
            node_set_string(map, denied->pdata[i], "deny");
    }
    /* The last match wins, so these take the agent's own servers out of `rest` again. */
    for (guint i = 0; rest != NULL && i < length_of(rights->allowed); i++) {
        g_autoptr(GPtrArray) tool = strings_new();
        const char *name = rights->allowed->pdata[i];

        if (node_get(node_get(spec, "names"), name) == NULL && tools_add_spelled(tool, name, spec))
            node_set_string(map, tool->pdata[0], "ask");
    }
}

static bool
is_listed_as(const Draft *draft, const char *key, const GPtrArray *spellings)
{
    g_autoptr(GPtrArray) written = tools_split(node_get(draft->prose->header, key));
    g_autoptr(GPtrArray) meant = strings_new();

    for (guint i = 0; i < written->len; i++) {
        if (tool_is_former_name(written->pdata[i]))
            tools_add_universal(meant, written->pdata[i], NULL);
        else
            strings_add_once(meant, written->pdata[i]);
    }
    g_autofree char *before = strings_join(meant, ",");
    g_autofree char *after = strings_join(spellings, ",");
    return g_str_equal(before, after);
}

static void
put_tool_list(Draft *draft, const Node *spec, const GPtrArray *spellings)
{
    const char *key = node_get_text(spec, "key");

    draft_put_list(draft, spec, spellings, key != NULL && is_listed_as(draft, key, spellings));
}

static void
put_lists(Draft *draft, const Node *spec, bool *complete)
{
    const Rights *rights = &draft->prose->rights;
    const Node *deny = node_get(spec, "deny");

    if (rights->allowed != NULL || deny == NULL) {
        g_autoptr(GPtrArray) allowed = spell_allowed(rights, spec, complete);

        put_tool_list(draft, spec, allowed);
    }
    if (deny != NULL && rights->denied->len > 0) {
        g_autoptr(GPtrArray) denied = spell(rights->denied, spec, complete);

        put_tool_list(draft, deny, denied);
    }
}

/* A tool's name may stand for a whole set, such as one `edit` for Edit and Write. */
static bool
grants_more(const Rights *rights, const Node *spec)
{
    g_autoptr(GPtrArray) spellings = spell(rights->allowed, spec, &(bool){true});
    g_autoptr(GPtrArray) meant = strings_new();

    for (guint i = 0; node_get(spec, "names") != NULL && i < spellings->len; i++)
        tools_add_universal(meant, spellings->pdata[i], spec);
    for (guint i = 0; i < meant->len; i++) {
        const char *name = meant->pdata[i];

        if (node_get(node_get(spec, "names"), name) != NULL && !tool_edits(name) &&
            !strings_contain(rights->allowed, name))
            return true;
    }
    return false;
}

static void
put_rights(Draft *draft)
{
    const Node *spec = node_get(draft->options, "tools");
    const Node *mark = node_get(draft->options, "read_only");
    bool marked = mark != NULL && prose_is_read_only(draft->prose);
    const Rights *rights = &draft->prose->rights;
    bool complete = true;

    if (rights->mark != NULL && draft_accepts(draft, rights->mark->key)) {
        node_set(draft->fields, rights->mark->key, node_copy(rights->mark));
        if (rights->only_marked)
            return;
    }
    if (marked)
        draft_put_fixed(draft, mark);
    if (!can_list_tools(draft->prose, spec)) {
        draft_lose(draft, marked ? "its tool list is left out; it is read-only instead"
                                 : "its tool list is left out, so it can use every tool");
        return;
    }
    if (spec_has_style(spec, "permissions"))
        put_permissions(draft, spec, &complete);
    else
        put_lists(draft, spec, &complete);
    if (!complete)
        draft_lose(draft, "some of its tools have no counterpart and are left out");
    if (grants_more(rights, spec))
        draft_lose(draft, "tools come in sets here, so it gains some related ones");
}

/* A tool's own file keeps whichever keys the rights were read from. */
static void
keep_rights_as_written(Draft *draft)
{
    const Prose *prose = draft->prose;
    g_autoptr(GHashTable) extras = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < prose->extras->len; i++)
        g_hash_table_add(extras, prose->extras->pdata[i]);
    for (guint i = 0; i < node_length(prose->header); i++) {
        const Node *value = node_at(prose->header, i);

        if (!g_hash_table_contains(extras, value) && !field_is_empty(value) &&
            value != header_find(prose->header, "name") &&
            value != header_find(prose->header, "description"))
            node_set(draft->fields, value->key, node_copy(value));
    }
}

static void
put_identity(Draft *draft)
{
    const Conversion *conversion = draft->conversion;
    const char *title = draft->prose->title;
    const char *key = node_get_text(draft->options, "id");
    g_autofree char *summary = prose_summary(draft->prose, conversion->name);

    if (key == NULL || draft_accepts(draft, "name"))
        draft_put_title(draft);
    if (key != NULL && node_get(draft->fields, key) == NULL) {
        g_autofree char *slug = text_slug(conversion->name);

        node_set_string(draft->fields, key, *slug != '\0' ? slug : conversion->name);
        if (title != NULL && !conversion->renamed && !g_str_equal(title, slug))
            draft_lose(draft, "its display name is left out");
    }
    if (node_get(draft->fields, "name") == NULL && node_get_bool(draft->options, "named", false))
        node_set_string(draft->fields, "name", conversion->name);
    if (draft->prose->description != NULL || !conversion->own ||
        node_get_bool(conversion->needs, "description", false))
        node_set_string(draft->fields, "description", summary);
    if (slice_trim(draft_body(draft)).size == 0 && !conversion->own)
        draft->body = g_strconcat(summary, "\n", NULL);
    draft->result->standing = strlen(conversion->name) + strlen(summary);
}

static void
lengthen_body(Draft *draft)
{
    gint64 shortest = node_get_int(draft->conversion->needs, "characters", 0);
    Slice body = slice_trim(draft_body(draft));

    if (shortest <= 0 || g_utf8_strlen(body.data, (gssize)body.size) >= shortest)
        return;
    char *longer = g_strdup_printf("You are the agent %s.\n\n%.*s\n", draft->conversion->name,
                                   (int)body.size, body.data);

    g_free(draft->body);
    draft->body = longer;
}

/* One server that the tool cannot read would cost the whole agent. */
static void
mend_servers(Draft *draft)
{
    const Node *spec = node_get(draft->conversion->needs, "servers");
    const char *key = node_get_text(spec, "key");
    Node *servers = key == NULL ? NULL : node_get(draft->fields, key);
    const Node *defaults = node_get(spec, "set");
    g_autoptr(GPtrArray) types = node_strings(node_get(spec, "types"));

    for (guint i = node_is(servers, NODE_MAP) ? node_length(servers) : 0; i-- > 0;) {
        Node *server = node_at(servers, i);
        const char *type = node_get_text(server, "type");
        g_autofree char *name = g_strdup(server->key);

        if (!node_is(server, NODE_MAP) || (type != NULL && !strings_contain(types, type))) {
            draft_lose(draft, "its server %s is left out: the tool has none of that type", name);
            node_unset(servers, name);
            continue;
        }
        for (guint j = 0; node_is(defaults, NODE_MAP) && j < node_length(defaults); j++) {
            const Node *value = node_at(defaults, j);

            if (node_get(server, value->key) == NULL)
                node_set(server, value->key, node_copy(value));
        }
    }
}

void
agent_write(Draft *draft)
{
    put_identity(draft);
    lengthen_body(draft);
    draft_put_fixed(draft, node_get(draft->options, "set"));
    draft_put_extras(draft);
    if (draft->conversion->own)
        keep_rights_as_written(draft);
    else if (is_restricted(draft->prose))
        put_rights(draft);
    mend_servers(draft);
}
