#include "dialect/hook-matcher.h"

#include "base/text.h"
#include "dialect/rule-syntax.h"

/* The alternatives of "^(a|b)$", "a|b" or "a, b". NULL if one of them matches everything. */
static GPtrArray *
alternatives_of(const char *matcher)
{
    g_auto(GStrv) parts = g_strsplit_set(matcher == NULL ? "" : matcher, "|,", -1);
    g_autoptr(GPtrArray) alternatives = strings_new();
    guint count = g_strv_length(parts);

    for (guint i = 0; i < count; i++) {
        char *part = g_strstrip(parts[i]);

        part += strspn(part, i == 0 ? "^(" : "^");
        if (i == 0 && g_str_has_prefix(part, "?:"))
            part += strlen("?:");
        for (size_t end = strlen(part);
             end > 0 && strchr(i + 1 == count ? "$)" : "$", part[end - 1]);)
            part[--end] = '\0';
        if (g_str_equal(part, "*") || g_str_equal(part, ".*") || g_str_equal(part, ".+"))
            return NULL;
        if (*part != '\0')
            g_ptr_array_add(alternatives, g_strdup(part));
    }
    return alternatives->len > 0 ? g_steal_pointer(&alternatives) : NULL;
}

/* A name, perhaps with ".*" in it: what every tool's expressions agree on. */
static bool
is_simple(const char *alternative)
{
    for (const char *c = alternative; *c != '\0'; c++) {
        if (g_str_has_prefix(c, ".*"))
            c++;
        else if (!g_ascii_isalnum(*c) && strchr("_-:", *c) == NULL)
            return false;
    }
    return true;
}

/* Tools of Claude Code's own, whose work other tools do with their editor or their shell. */
static bool
is_variant_tool(const char *name)
{
    static const char *const variants[] = {"MultiEdit", "NotebookEdit", "PowerShell", NULL};

    return g_strv_contains(variants, name);
}

static bool
add_native_names(const char *name, const Node *options, GPtrArray *natives)
{
    const Node *known = node_get(node_get(options, "tools"), name);
    const char *separator = node_get_text(options, "mcpSeparator");

    if (known != NULL) {
        g_autoptr(GPtrArray) names = node_strings(known);

        strings_add_missing(natives, names);
        return true;
    }
    if (g_str_has_prefix(name, MCP_PREFIX) && separator != NULL && is_simple(name)) {
        g_autoptr(GString) native = g_string_new(name);

        g_string_replace(native, "__", separator, 2);
        strings_add_once(natives, native->str);
        return true;
    }
    return is_variant_tool(name);
}

Matcher
matcher_for_tools(const char *matcher, const Node *options)
{
    g_autoptr(GPtrArray) alternatives = alternatives_of(matcher);

    /* Even a hook for all tools has to be told which one runs, in names that it knows. */
    if (alternatives == NULL)
        return (Matcher){.complete = node_get(options, "tools") != NULL};

    g_autoptr(GPtrArray) natives = strings_new();
    g_autoptr(GPtrArray) understood = strings_new();
    for (guint i = 0; i < alternatives->len; i++) {
        if (add_native_names(alternatives->pdata[i], options, natives))
            g_ptr_array_add(understood, g_strdup(alternatives->pdata[i]));
    }
    return (Matcher){
        .native = strings_join(natives, "|"),
        .filter = strings_join(understood, "|"),
        .complete = understood->len == alternatives->len,
        .empty = natives->len == 0,
    };
}

Matcher
matcher_for_causes(const char *matcher)
{
    g_autoptr(GPtrArray) alternatives = alternatives_of(matcher);
    Matcher result = {.complete = true};

    for (guint i = 0; i < length_of(alternatives); i++)
        result.complete &= is_simple(alternatives->pdata[i]);
    result.empty = !result.complete;
    result.filter = alternatives == NULL ? NULL : strings_join(alternatives, "|");
    return result;
}

void
matcher_clear(Matcher *matcher)
{
    g_free(matcher->native);
    g_free(matcher->filter);
}
