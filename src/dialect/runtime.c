#include "dialect/runtime.h"

#include "dialect/writer.h"
#include "doc/document.h"

/* The build makes these from the files in runtime/. */
extern const char embedded_run_sh[];
extern const char embedded_adapt_awk[];
extern const char embedded_plugin_js[];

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

Content *
runtime_profile(const Node *options)
{
    const Node *tools = node_get(options, "tools");
    const Node *arguments = node_get(options, "arguments");
    const Node *answers = node_get(options, "answers");
    GString *text = g_string_new(NULL);

    g_string_append_printf(text, "form\t%s\n", hooks_form(options));
    for (guint i = 0; i < count_of_map(tools); i++) {
        g_autoptr(GPtrArray) natives = node_strings(node_at(tools, i));

        for (guint j = 0; j < natives->len; j++)
            g_string_append_printf(text, "tool\t%s\t%s\n", (const char *)natives->pdata[j],
                                   node_at(tools, i)->key);
    }
    for (guint i = 0; i < count_of_map(arguments); i++) {
        const Node *argument = node_at(arguments, i);

        if (node_text(argument) != NULL)
            g_string_append_printf(text, "argument\t/tool_input/%s\t%s\n", argument->key,
                                   argument->text);
    }
    for (guint i = 0; i < count_of_map(answers); i++) {
        g_string_append_printf(text, "answer\t%s\t", node_at(answers, i)->key);
        json_write_compact(node_at(answers, i), text);
        g_string_append_c(text, '\n');
    }
    return content_new_take(text);
}

Content *
runtime_plugin(const Node *hooks)
{
    GString *text = g_string_new("// Written by outfit: a package's hooks.\nconst hooks = ");

    document_write(FORMAT_JSON, hooks, text);
    g_string_truncate(text, text->len - 1);
    g_string_append_printf(text, ";\n\n%s", embedded_plugin_js);
    return content_new_take(text);
}
