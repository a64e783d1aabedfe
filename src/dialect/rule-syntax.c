#include "dialect/rule-syntax.h"

#include "base/text.h"

#include <string.h>

#define DOMAIN_PREFIX "domain:"

const char *
reach_key(Reach reach)
{
    static const char *const keys[] = {
        "all", "word", "prefix", "exact", "glob", "path", "domain", "server", "tool", "other",
    };

    return keys[reach];
}

static bool
edits_files(const char *tool)
{
    static const char *const tools[] = {"Edit", "Write", "MultiEdit", "NotebookEdit", NULL};

    return g_strv_contains(tools, tool);
}

static Reach
classify_command(char *text)
{
    size_t length = strlen(text);
    const char *star = strchr(text, '*');

    if (star == NULL)
        return REACH_EXACT;
    if (length < 3 || star != text + length - 1 || (star[-1] != ':' && star[-1] != ' '))
        return REACH_GLOB;
    text[length - 2] = '\0';
    return strchr(text, ' ') == NULL ? REACH_WORD : REACH_PREFIX;
}

static void
drop_start(char *text, size_t count)
{
    memmove(text, text + count, strlen(text + count) + 1);
}

/* Cuts `text`, the specifier, down to the rule's text. */
static Reach
classify(const char *tool, char *text)
{
    if (*text == '\0' || g_str_equal(text, "*"))
        return REACH_ALL;
    if (g_str_equal(tool, "Bash"))
        return classify_command(text);
    if (g_str_has_prefix(text, DOMAIN_PREFIX)) {
        drop_start(text, strlen(DOMAIN_PREFIX));
        return REACH_DOMAIN;
    }
    if ((!g_str_equal(tool, "Read") && !edits_files(tool)) || *text == '~' ||
        g_str_has_prefix(text, "//"))
        return REACH_OTHER;
    drop_start(text, g_str_has_prefix(text, "./") ? 2 : *text == '/');
    return REACH_PATH;
}

static void
parse_mcp(PermissionRule *rule)
{
    text_set(&rule->text, rule->tool + strlen(MCP_PREFIX));
    rule->tool[strlen("mcp")] = '\0';
    if (g_str_has_suffix(rule->text, "__*"))
        rule->text[strlen(rule->text) - strlen("__*")] = '\0';
    if (strchr(rule->text, '*') != NULL)
        rule->reach = REACH_OTHER;
    else
        rule->reach = strstr(rule->text, "__") == NULL ? REACH_SERVER : REACH_TOOL;
}

PermissionRule *
permission_rule_parse(const char *text)
{
    size_t name = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.*");
    size_t length = strlen(text);

    if (name == 0 || (name < length && (text[name] != '(' || text[length - 1] != ')')))
        return NULL;

    PermissionRule *rule = g_new(PermissionRule, 1);
    rule->tool = g_strndup(text, name);
    rule->text = name == length ? g_strdup("") : g_strndup(text + name + 1, length - name - 2);
    rule->reach = classify(rule->tool, g_strstrip(rule->text));
    if (g_str_has_prefix(rule->tool, MCP_PREFIX) && name == length)
        parse_mcp(rule);
    return rule;
}

void
permission_rule_free(PermissionRule *rule)
{
    g_free(rule->tool);
    g_free(rule->text);
    g_free(rule);
}

char *
permission_rule_format(const char *tool, Reach reach, const char *text)
{
    switch (reach) {
    case REACH_ALL:
        return g_strdup(tool);
    case REACH_WORD:
    case REACH_PREFIX:
        return g_strdup_printf("%s(%s:*)", tool, text);
    case REACH_PATH:
        return g_strdup_printf("%s(%s%s)", tool, strchr("/~*", *text) ? "" : "./", text);
    case REACH_DOMAIN:
        return g_strdup_printf("%s(" DOMAIN_PREFIX "%s)", tool, text);
    case REACH_SERVER:
    case REACH_TOOL:
        return g_strconcat(MCP_PREFIX, text, NULL);
    default:
        return g_strdup_printf("%s(%s)", tool, text);
    }
}

/* How much of its text every call that the rule covers starts with. */
static size_t
fixed_length(const PermissionRule *rule)
{
    /* A path with no folder matches at any depth. */
    if (rule->reach == REACH_ALL || rule->reach == REACH_OTHER ||
        (rule->reach == REACH_PATH && strchr(rule->text, '/') == NULL))
        return 0;
    return strcspn(rule->text, "*?[{");
}

bool
permission_rules_overlap(const PermissionRule *a, const PermissionRule *b)
{
    bool same_tool =
        g_str_equal(a->tool, b->tool) || (edits_files(a->tool) && edits_files(b->tool));

    return same_tool && strncmp(a->text, b->text, MIN(fixed_length(a), fixed_length(b))) == 0;
}
