#include "doc/document.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/syntax.h"

Format
format_of_path(const char *path)
{
    static const struct {
        const char *extension;
        Format format;
    } known[] = {
        {".json", FORMAT_JSON}, {".jsonc", FORMAT_JSON}, {".toml", FORMAT_TOML},
        {".yaml", FORMAT_YAML}, {".yml", FORMAT_YAML},
    };
    const char *extension = path_extension(path);

    if (g_str_equal(path_name(path), ".roomodes"))
        return FORMAT_YAML;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_ascii_strcasecmp(extension, known[i].extension) == 0)
            return known[i].format;
    }
    return FORMAT_NONE;
}

Node *
document_parse(Format format, Slice text, const char *name, GError **error)
{
    if (text.size > LIMIT_CONFIG_BYTES) {
        fail_limit(error, name, "config size", LIMIT_CONFIG_BYTES);
        return NULL;
    }
    if (text.size == 0)
        text = slice_of("");
    if (!check_encoding(text, name, 1, error))
        return NULL;

    switch (format) {
    case FORMAT_JSON:
        return json_read(text, name, error);
    case FORMAT_TOML:
        return toml_read(text, name, error);
    case FORMAT_YAML:
        return yaml_read(text, name, (YamlOptions){.first_line = 1}, error);
    case FORMAT_NONE:
        break;
    }
    fail_at(error, E_INVALID, name, 0, "this is not a JSON, TOML or YAML file");
    return NULL;
}

static void
write_toml(const Node *root, GString *out)
{
    gsize start = out->len;

    if (!node_is(root, NODE_MAP))
        return;
    toml_write_pairs(root, "", out);
    toml_write_subtables(root, "", out);
    if (out->str[start] == '\n')
        g_string_erase(out, (gssize)start, 1);
}

void
document_write(Format format, const Node *node, GString *out)
{
    if (format == FORMAT_TOML) {
        write_toml(node, out);
    } else if (format == FORMAT_YAML && node_length(node) > 0) {
        yaml_write_block(node, 0, &(YamlLayout){.step = 2, .literal_text = true}, out);
    } else if (format == FORMAT_YAML) {
        yaml_write_inline(node, false, out);
        g_string_append_c(out, '\n');
    } else {
        json_write(node, &(JsonLayout){.margin = "", .step = "  "}, out);
        g_string_append_c(out, '\n');
    }
}

GString *
document_text(Format format, const Node *node)
{
    GString *text = g_string_new(NULL);

    document_write(format, node, text);
    return text;
}
