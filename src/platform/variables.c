#include "platform/variables.h"

#include "base/glob.h"
#include "base/path.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

bool
variables_include(VariableGroup group, const char *name)
{
    const char *const *groups[] = {
        [VARIABLES_OF_WORKSPACE] = (const char *[]){"targetRoot", "home", NULL},
        [VARIABLES_OF_PLATFORM] = (const char *[]){"platform", "rootDir", "rootFile", NULL},
        [VARIABLES_OF_FILE] = (const char *[]){"name", "version", "source", "resourceLeaf",
                                               "sourcePath", "sourceDir", "sourceFile", NULL},
    };

    return g_strv_contains(groups[group], name);
}

char *
variables_next(const char **text)
{
    for (const char *open = strchr(*text, '{'); open != NULL; open = strchr(open + 1, '{')) {
        size_t size = strspn(open + 1, NAME_CHARACTERS);

        if (size > 0 && open[size + 1] == '}') {
            *text = open;
            return g_strndup(open + 1, size);
        }
    }
    return NULL;
}

static bool
text_mentions(const char *text, VariableGroup group)
{
    if (text == NULL)
        return false;
    if (g_str_has_prefix(text, "$$"))
        return variables_include(group, text + 2);
    for (;; text++) {
        g_autofree char *name = variables_next(&text);

        if (name == NULL || variables_include(group, name))
            return name != NULL;
    }
}

bool
variables_mentioned(const Node *node, VariableGroup group)
{
    for (guint i = 0; i < node_length(node); i++) {
        const Node *child = node_at(node, i);

        if (text_mentions(child->key, group) || variables_mentioned(child, group))
            return true;
    }
    return text_mentions(node_text(node), group);
}

char *
variables_fill(const char *text, const Node *variables)
{
    g_autoptr(GString) filled = g_string_new(NULL);

    for (const char *at = text;;) {
        g_autofree char *name = variables_next(&at);

        if (name == NULL)
            return g_strconcat(filled->str, text, NULL);
        const Node *value = node_get(variables, name);
        const char *after = at + strlen(name) + 2;

        if (value != NULL) {
            if (node_text(value) == NULL)
                return NULL;
            g_string_append_len(filled, text, at - text);
            g_string_append(filled, value->text);
            text = after;
        }
        at = after;
    }
}

static const char *
operand_text(const Node *operand, const Node *variables)
{
    const char *text = node_text(operand);

    return text != NULL && g_str_has_prefix(text, "$$") ? node_get_text(variables, text + 2) : text;
}

/* "~/" and the home folder's own path are the same place. */
static char *
comparable(const char *text, const Node *variables)
{
    const char *in_home = *text == '~' ? path_below(text, "~") : NULL;

    if (in_home == NULL && *text != '/')
        return g_strdup(text);
    return g_canonicalize_filename(in_home != NULL ? in_home : text,
                                   node_get_text(variables, "home"));
}

static bool
operands_match(const Node *value, const Node *pattern, const Node *variables)
{
    const char *value_text = operand_text(value, variables);
    const char *pattern_text = operand_text(pattern, variables);

    if (value_text == NULL || pattern_text == NULL)
        return value_text == pattern_text;
    g_autofree char *left = comparable(value_text, variables);
    g_autofree char *right = comparable(pattern_text, variables);

    return g_str_equal(left, right) || glob_match(right, left);
}

static bool
test_holds(const Node *test, const Node *variables)
{
    guint holding = 0;

    if (g_str_equal(test->key, "not"))
        return !condition_holds(test, variables);
    if (g_str_equal(test->key, "$eq") || g_str_equal(test->key, "$ne"))
        return operands_match(node_at(test, 0), node_at(test, 1), variables) ==
               g_str_equal(test->key, "$eq");
    if (g_str_equal(test->key, "platform") || g_str_equal(test->key, "exists"))
        return g_str_equal(test->text, "true");
    if (!g_str_equal(test->key, "and") && !g_str_equal(test->key, "or"))
        return true; /* OpenPackage accepts `key` and `equals`, and never tests them. */
    for (guint i = 0; i < node_length(test); i++)
        holding += condition_holds(node_at(test, i), variables);
    return g_str_equal(test->key, "or") ? holding > 0 : holding == node_length(test);
}

bool
condition_holds(const Node *condition, const Node *variables)
{
    for (guint i = 0; i < node_length(condition); i++) {
        if (!test_holds(node_at(condition, i), variables))
            return false;
    }
    return true;
}

const Node *
switch_choose(const Node *choice, const Node *variables)
{
    const Node *cases = node_get(choice, "cases");

    for (guint i = 0; i < node_length(cases); i++) {
        const Node *one = node_at(cases, i);

        if (operands_match(node_get(choice, "field"), node_get(one, "pattern"), variables))
            return node_get(one, "value");
    }
    return node_get(choice, "default");
}
