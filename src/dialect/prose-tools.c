/* The names of an agent's tools. The universal ones are Claude Code's. */
#include "dialect/prose-private.h"
#include "dialect/rule-syntax.h"

/* Spellings met in packages, which name no dialect. Letter case does not count. */
static const struct {
    const char *universal;
    const char *spellings;
} VOCABULARY[] = {
    {"Read", "read read_file read_many_files readFile view codebase search/codebase read/readFile"},
    {"Grep", "grep grep_search search_file_content search codebase usages search/codebase "
             "search/usages search/textSearch textSearch"},
    {"Glob", "glob list ls list_directory search codebase search/codebase search/fileSearch "
             "search/listDirectory fileSearch"},
    {"Edit", "edit multiedit replace patch apply_patch editFiles edit/editFiles"},
    {"Write", "write write_file create new createFile editFiles edit/editFiles edit/createFile"},
    {"NotebookEdit", "notebook notebookedit editNotebook edit/editNotebook"},
    {"Bash", "bash shell exec execute run_shell_command run_command runCommands runInTerminal "
             "terminalCommand execute/runInTerminal runCommands/runInTerminal"},
    {"WebFetch", "webfetch web_fetch fetch fetchUrl web web/fetch"},
    {"WebSearch", "websearch web_search google_web_search web"},
    {"Agent", "agent task runSubagent agent/runSubagent"},
    {"TodoWrite", "todo todos todowrite todo_write write_todos"},
    {"Skill", "skill activate_skill"},
    {"AskUserQuestion", "question askuserquestion ask_user"},
    {"ExitPlanMode", "exitplan exitplanmode"},
};

/* The first parts of VS Code's "set/tool" names; any other names an MCP server. */
static const char TOOL_SETS[] = "read search edit execute web agent vscode runCommands runTasks";

static bool
has_word(const char *words, Slice word)
{
    for (const char *at = words; *at != '\0'; at += strspn(at, " ")) {
        size_t size = strcspn(at, " ");

        if (size == word.size && g_ascii_strncasecmp(at, word.data, size) == 0)
            return true;
        at += size;
    }
    return false;
}

bool
tool_edits(const char *name)
{
    return has_word("Edit Write NotebookEdit", (Slice){name, strcspn(name, "(/")});
}

bool
tool_is_former_name(const char *name)
{
    return g_ascii_isupper(*name) && has_word("LS MultiEdit Task", slice_of(name));
}

static void
split_into(GPtrArray *names, const char *text)
{
    const char *start = text;
    const char *separators = strchr(text, ',') != NULL ? ",\n" : " \n";
    int depth = 0;

    for (const char *at = text;; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at != '\0' && (depth > 0 || strchr(separators, *at) == NULL))
            continue;
        Slice name = slice_trim(slice_between(start, at));

        if (name.size > 0)
            g_ptr_array_add(names, slice_dup(name));
        if (*at == '\0')
            return;
        start = at + 1;
    }
}

GPtrArray *
tools_split(const Node *value)
{
    g_autoptr(GPtrArray) written = node_strings(value);
    GPtrArray *names = strings_new();

    for (guint i = 0; i < written->len; i++)
        split_into(names, written->pdata[i]);
    return names;
}

static bool
add_by_spec(GPtrArray *names, const char *spelling, const Node *table)
{
    bool found = false;

    for (guint i = 0; node_is(table, NODE_MAP) && i < node_length(table); i++) {
        g_autoptr(GPtrArray) spellings = node_strings(node_at(table, i));

        if (strings_contain(spellings, spelling)) {
            strings_add_once(names, node_at(table, i)->key);
            found = true;
        }
    }
    return found;
}

static bool
add_by_vocabulary(GPtrArray *names, const char *spelling)
{
    bool found = false;

    for (guint i = 0; i < G_N_ELEMENTS(VOCABULARY); i++) {
        if (has_word(VOCABULARY[i].spellings, slice_of(spelling))) {
            strings_add_once(names, VOCABULARY[i].universal);
            found = true;
        }
    }
    /* Only in lower case is it a set of tools, and not Claude Code's one. */
    if (g_str_equal(spelling, "edit"))
        strings_add_once(names, "Write");
    return found;
}

void
tools_add_universal(GPtrArray *names, const char *spelling, const Node *spec)
{
    const char *slash = strchr(spelling, '(') == NULL ? strchr(spelling, '/') : NULL;

    if (add_by_spec(names, spelling, node_get(spec, "names")) || add_by_vocabulary(names, spelling))
        return;
    if (slash == NULL || has_word(TOOL_SETS, slice_between(spelling, slash))) {
        strings_add_once(names, spelling);
        return;
    }
    bool whole_server = g_str_equal(slash, "/*");
    g_autofree char *name =
        g_strdup_printf(MCP_PREFIX "%.*s%s%s", (int)(slash - spelling), spelling,
                        whole_server ? "" : "__", whole_server ? "" : slash + 1);
    strings_add_once(names, name);
}

static char *
spell_mcp_tool(const char *name, const char *template)
{
    g_auto(GStrv) parts = g_strsplit(name + strlen(MCP_PREFIX), "__", 2);
    GString *spelling = g_string_new(template);

    g_string_replace(spelling, "<tool>", parts[0] != NULL && parts[1] != NULL ? parts[1] : "*", 1);
    g_string_replace(spelling, "<server>", parts[0] != NULL ? parts[0] : "", 1);
    return g_string_free(spelling, FALSE);
}

bool
tools_add_spelled(GPtrArray *spellings, const char *name, const Node *spec)
{
    const Node *known = node_get(node_get(spec, "names"), name);
    const char *template = node_get_text(spec, "mcp");

    if (known != NULL) {
        g_autoptr(GPtrArray) names = node_strings(known);

        strings_add_missing(spellings, names);
        return true;
    }
    if (template != NULL && g_str_has_prefix(name, MCP_PREFIX)) {
        g_autofree char *spelling = spell_mcp_tool(name, template);

        strings_add_once(spellings, spelling);
        return true;
    }
    /* A universal name is capitalised or names a server; the rest are some other tool's. */
    bool universal = g_ascii_isupper(*name) || g_str_has_prefix(name, MCP_PREFIX);
    if (node_get(spec, "names") != NULL || !(universal || node_get_bool(spec, "foreign", false)))
        return false;
    strings_add_once(spellings, name);
    return true;
}
