#include "installer/bmad/csv.h"

#include <string.h>

/* Moves the fields of the next record out of `rest`. */
static GPtrArray *
next_record(Slice *rest)
{
    GPtrArray *fields = strings_new();
    GString *field = g_string_new(NULL);
    bool quoted = false;
    size_t i = 0;

    for (; i < rest->size && (quoted || rest->data[i] != '\n'); i++) {
        char c = rest->data[i];

        if (quoted && c == '"' && i + 1 < rest->size && rest->data[i + 1] == '"') {
            g_string_append_c(field, rest->data[++i]);
        } else if (c == '"' && (quoted || field->len == 0)) {
            quoted = !quoted;
        } else if (c == ',' && !quoted) {
            g_ptr_array_add(fields, g_string_free(field, FALSE));
            field = g_string_new(NULL);
        } else if (c != '\r') {
            g_string_append_c(field, c);
        }
    }
    g_ptr_array_add(fields, g_string_free(field, FALSE));
    i = MIN(i + 1, rest->size);
    *rest = (Slice){rest->data + i, rest->size - i};
    return fields;
}

Node *
csv_parse(Slice text, GPtrArray *columns)
{
    g_autoptr(GPtrArray) header = NULL;
    Node *rows = node_new_list();

    for (Slice rest = slice_without_bom(text); rest.size > 0;) {
        g_autoptr(GPtrArray) fields = next_record(&rest);

        if (fields->len == 1 && slice_trim(slice_of(fields->pdata[0])).size == 0)
            continue;
        if (header == NULL) {
            header = g_steal_pointer(&fields);
            continue;
        }
        Node *row = node_append(rows, node_new_map());
        for (guint i = 0; i < MIN(fields->len, header->len); i++)
            node_set_string(row, header->pdata[i], fields->pdata[i]);
    }
    for (guint i = 0; columns != NULL && i < length_of(header); i++)
        strings_add_once(columns, header->pdata[i]);
    return rows;
}

static void
write_field(const char *text, GString *out)
{
    g_string_append_c(out, '"');
    for (const char *c = text; c != NULL && *c != '\0'; c++) {
        if (*c == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *c);
    }
    g_string_append_c(out, '"');
}

GString *
csv_write(const char *columns, const GPtrArray *rows)
{
    g_auto(GStrv) names = g_strsplit(columns, ",", -1);
    GString *out = g_string_append_c(g_string_new(columns), '\n');

    for (guint i = 0; i < rows->len; i++) {
        for (char **name = names; *name != NULL; name++) {
            write_field(node_get_text(rows->pdata[i], *name), out);
            g_string_append_c(out, name[1] == NULL ? '\n' : ',');
        }
    }
    return out;
}
