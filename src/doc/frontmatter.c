#include "doc/frontmatter.h"

#include "base/limits.h"
#include "doc/lines.h"
#include "doc/syntax.h"
#include "doc/yaml-repair.h"

static bool
is_fence(Slice line)
{
    return slice_has_prefix(line, "---") && slice_trim(line).size == 3;
}

/* Moves `rest` past blank lines and an opening fence. Returns the fence's line, or 0 for none. */
static guint
take_opening_fence(Slice *rest)
{
    Slice line;

    for (guint number = 1; slice_next_line(rest, &line); number++) {
        if (slice_trim(line).size > 0)
            return is_fence(line) ? number : 0;
    }
    return 0;
}

/* Fills in the header, the body and its line. Without a closing fence all is header. */
static bool
split_at_closing_fence(Slice rest, guint opening_line, Frontmatter *parts)
{
    Slice line;

    parts->header = rest;
    for (guint number = opening_line + 1; slice_next_line(&rest, &line); number++) {
        if (is_fence(line)) {
            parts->header.size = (size_t)(line.data - parts->header.data);
            parts->body = rest;
            parts->body_line = number + 1;
            return true;
        }
    }
    return false;
}

/* Leaves `parts->fields` NULL if the fences turn out to be rules around ordinary text. */
static bool
read_fields(Frontmatter *parts, const char *name, guint first_line, GError **error)
{
    YamlOptions options = {.first_line = first_line};
    g_autoptr(GError) problem = NULL;

    if (!check_encoding(parts->header, name, first_line, error))
        return false;
    bool repairable = header_starts_with_key(parts->header);
    g_autoptr(Node) fields = repairable && header_misleads(parts->header)
                                 ? NULL
                                 : yaml_read(parts->header, name, options, &problem);
    bool may_be_rule = ending_at(parts->header, 0) > 0;
    if (problem != NULL && (error_is(problem, E_LIMIT) || !(repairable || may_be_rule))) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }

    parts->strict = node_is(fields, NODE_MAP);
    if (!parts->strict && repairable) {
        g_autoptr(GString) repaired = header_repair(parts->header);
        options.last_key_wins = true;
        node_free(fields);
        fields = yaml_read(slice_of_string(repaired), name, options, error);
        if (fields == NULL)
            return false;
    }
    if (node_is(fields, NODE_MAP))
        parts->fields = g_steal_pointer(&fields);
    return true;
}

bool
frontmatter_parse(Slice text, const char *name, Frontmatter *result, GError **error)
{
    Slice rest = slice_without_bom(text);
    Frontmatter parts = {.present = true};

    *result = (Frontmatter){.header = {rest.data, 0}, .body = rest, .body_line = 1, .strict = true};
    if (is_utf16(text))
        return check_encoding(text, name, 1, error);
    if (slice_has_prefix(rest, "---\r") && !slice_has_prefix(rest, "---\r\n")) {
        fail_at(error, E_PARSE, name, 1, "this line ends in a carriage return that is not CRLF");
        return error_advise(error, "Save the file with LF or CRLF line ends.");
    }

    guint opening_line = take_opening_fence(&rest);
    bool closed = opening_line > 0 && split_at_closing_fence(rest, opening_line, &parts);
    if (parts.header.size > LIMIT_FRONTMATTER_BYTES) {
        if (header_starts_with_key(parts.header))
            return fail_limit(error, name, "frontmatter size", LIMIT_FRONTMATTER_BYTES);
    } else if (closed) {
        if (!read_fields(&parts, name, opening_line + 1, error))
            return false;
    } else if (header_starts_with_key(parts.header)) {
        fail_at(error, E_PARSE, name, opening_line, "this frontmatter is never closed");
        return error_advise(error, "End it with a line of three dashes.");
    }

    if (parts.fields == NULL) {
        result->fields = node_new_map();
        return true;
    }
    *result = parts;
    result->strict = parts.strict && is_fence((Slice){text.data, 3});
    return true;
}

void
frontmatter_clear(Frontmatter *frontmatter)
{
    g_clear_pointer(&frontmatter->fields, node_free);
}

void
frontmatter_write(const Node *fields, Slice body, GString *out)
{
    if (node_length(fields) > 0) {
        /* Each value keeps to one line, as several tools read headers without a YAML parser. */
        g_string_append(out, "---\n");
        yaml_write_block(fields, 0, &(YamlLayout){.step = 2}, out);
        g_string_append(out, "---\n");
    }
    string_append_slice(out, body);
}
