#include "dialect/runtime.h"

#include "dialect/writer.h"
#include "doc/document.h"

/* The build makes these from the files in runtime/. */
extern const char embedded_run_sh[];
extern const char embedded_adapt_awk[];
extern const char embedded_dispatch_sh[];
extern const char embedded_plugin_js[];
extern const char embedded_amp_js[];
extern const char embedded_opencode_js[];
extern const char embedded_pi_js[];

/* The part of a plugin that speaks one tool's API. The first is the default. */
static const struct {
    const char *name;
    const char *code;
} PLUGIN_APIS[] = {
    {"opencode", embedded_opencode_js},
    {"amp", embedded_amp_js},
    {"pi", embedded_pi_js},
};

Content *
runtime_launcher(void)
{
    return content_new_take(g_string_new(embedded_run_sh));
}

Content *
runtime_adapter(void)
{
    return content_new_take(g_string_new(embedded_adapt_awk));
}

static guint
count_of_map(const Node *node)
{
    return node_is(node, NODE_MAP) ? node_length(node) : 0;
}

/* One line for each string of each entry of `map`, made of the entry's key and that string. */
static void
add_rows(GString *text, const Node *map, const char *start, const char *between)
{
    for (guint i = 0; i < count_of_map(map); i++) {
        g_autoptr(GPtrArray) values = node_strings(node_at(map, i));

        for (guint j = 0; j < values->len; j++)
            g_string_append_printf(text, "%s%s%s%s\n", start, node_at(map, i)->key, between,
                                   (const char *)values->pdata[j]);
    }
}

Content *
runtime_profile(const Node *options)
{
    const Node *tools = node_get(options, "tools");
    const Node *answers = node_get(options, "answers");
    GString *text = g_string_new(NULL);

    g_string_append_printf(text, "form\t%s\n", hooks_form(options));
    for (guint i = 0; i < count_of_map(tools); i++) {
        g_autoptr(GPtrArray) natives = node_strings(node_at(tools, i));

        for (guint j = 0; j < natives->len; j++)
            g_string_append_printf(text, "tool\t%s\t%s\n", (const char *)natives->pdata[j],
                                   node_at(tools, i)->key);
    }
    add_rows(text, node_get(options, "input"), "input\t", "\t/");
    add_rows(text, node_get(options, "arguments"), "argument\t/tool_input/", "\t");
    add_rows(text, node_get(options, "batches"), "batch\t", "\t");
    for (guint i = 0; i < count_of_map(answers); i++) {
        g_string_append_printf(text, "answer\t%s\t", node_at(answers, i)->key);
        json_write_compact(node_at(answers, i), text);
        g_string_append_c(text, '\n');
    }
    return content_new_take(text);
}

Content *
runtime_plugin(const Node *hooks, const char *api)
{
    const char *code = PLUGIN_APIS[0].code;
    GString *text = g_string_new("// Written by outfit: a package's hooks.\nconst hooks = ");

    for (size_t i = 0; i < G_N_ELEMENTS(PLUGIN_APIS); i++) {
        if (g_strcmp0(api, PLUGIN_APIS[i].name) == 0)
            code = PLUGIN_APIS[i].code;
    }
    document_write(FORMAT_JSON, hooks, text);
    g_string_truncate(text, text->len - 1);
    g_string_append_printf(text, ";\n\n%s\n%s", embedded_plugin_js, code);
    return content_new_take(text);
}

Content *
runtime_dispatcher(void)
{
    return content_new_take(g_string_new(embedded_dispatch_sh));
}

Content *
runtime_hook_list(const Node *handlers)
{
    GString *text = g_string_new("# Written by outfit: a package's hooks.\n");

    for (guint i = 0; i < node_length(handlers); i++) {
        const char *command = node_get_text(node_at(handlers, i), "command");
        g_autofree char *quoted = command == NULL ? NULL : g_shell_quote(command);

        if (quoted != NULL)
            g_string_append_printf(text, "hook %s\n", quoted);
    }
    return content_new_take(text);
}
