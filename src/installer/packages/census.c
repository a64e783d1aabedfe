#include "installer/packages/census.h"

#include "base/path.h"
#include "base/text.h"

static void
count_item(Census *census, const char *id)
{
    if (id == NULL || !g_hash_table_add(census->items, (gpointer)id))
        return;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        census->of_kind[kind] += path_below(id, kind_key(kind)) != NULL;
}

Census
census_of_claims(const GPtrArray *claims)
{
    Census census = {.items = g_hash_table_new(g_str_hash, g_str_equal)};

    for (guint i = 0; i < length_of(claims); i++)
        count_item(&census, ((const Claim *)claims->pdata[i])->from.item);
    return census;
}

Census
census_of_outputs(const GPtrArray *outputs)
{
    Census census = census_of_claims(NULL);

    for (guint i = 0; i < length_of(outputs); i++)
        count_item(&census, ((const Output *)outputs->pdata[i])->item);
    return census;
}

void
census_clear(Census *census)
{
    g_clear_pointer(&census->items, g_hash_table_unref);
}

char *
census_describe(const Census *census)
{
    g_autoptr(GPtrArray) parts = strings_new();

    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        guint count = census->of_kind[kind];

        if (count > 0)
            g_ptr_array_add(parts,
                            g_strdup_printf("%u %s%s", count, kind_noun(kind), plural(count)));
    }
    return strings_join(parts, ", ");
}

Node *
census_to_node(const Census *census)
{
    Node *counts = node_new_map();

    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (census->of_kind[kind] > 0)
            node_set(counts, kind_key(kind), node_new_int(census->of_kind[kind]));
    }
    return counts;
}

Node *
owner_tokens(const Owner *owner)
{
    g_auto(GStrv) pairs =
        g_strsplit(owner == NULL || owner->tokens == NULL ? "" : owner->tokens, ",", -1);
    Node *tokens = node_new_map();

    for (char **pair = pairs; *pair != NULL; pair++) {
        g_auto(GStrv) parts = g_strsplit_set(*pair, "=/", 3);
        guint64 count = 0;

        if (g_strv_length(parts) >= 2 &&
            g_ascii_string_to_unsigned(parts[1], 10, 0, G_MAXINT, &count, NULL))
            node_set(tokens, parts[0], node_new_int((gint64)count));
    }
    return tokens;
}

guint
tokens_at_most(const Node *tokens)
{
    gint64 most = 0;

    for (guint i = 0; i < node_length(tokens); i++) {
        gint64 count = node_get_int(tokens, node_at(tokens, i)->key, 0);

        most = MAX(most, count);
    }
    return (guint)most;
}
