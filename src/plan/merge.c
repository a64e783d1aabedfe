#include "plan/merge.h"

#include "plan/desk.h"
#include "plan/patch.h"

#define MOST_CONFLICTS_STATUS 127

Node *
merge_nodes(const Node *base, const Node *local, const Node *incoming, bool *conflict)
{
    if (node_equal(local, incoming) || node_equal(base, incoming))
        return node_copy(local);
    if (node_equal(base, local))
        return node_copy(incoming);
    if (!node_is(local, NODE_MAP) || !node_is(incoming, NODE_MAP)) {
        *conflict = true;
        return node_copy(local);
    }
    Node *merged = node_new_map();
    for (guint i = 0; i < node_length(local) + node_length(incoming); i++) {
        bool is_local = i < node_length(local);
        const char *key =
            is_local ? node_at(local, i)->key : node_at(incoming, i - node_length(local))->key;

        if (!is_local && node_get(local, key) != NULL)
            continue;
        Node *value = merge_nodes(node_get(base, key), node_get(local, key),
                                  node_get(incoming, key), conflict);
        if (value != NULL)
            node_set(merged, key, value);
    }
    return merged;
}

static Node *
parse_config(const char *name, GBytes *text)
{
    return document_parse(format_of_path(name), slice_of_bytes(text), name, NULL);
}

/* NULL unless all three are maps in a config format. */
static GBytes *
merge_by_key(const Versions *versions, bool *conflict)
{
    g_autoptr(Node) base = parse_config(versions->name, versions->base);
    g_autoptr(Node) local = parse_config(versions->name, versions->local);
    g_autoptr(Node) incoming = parse_config(versions->name, versions->incoming);
    g_auto(Patch) patch = {.name = versions->name};

    if (!node_is(base, NODE_MAP) || !node_is(local, NODE_MAP) || !node_is(incoming, NODE_MAP))
        return NULL;
    g_autoptr(Node) merged = merge_nodes(base, local, incoming, conflict);
    patch_add_changes(&patch, (char *[]){NULL}, local, merged);
    return patch_apply(&patch, versions->local, NULL, NULL);
}

/* NULL if git cannot do it. */
static GBytes *
merge_by_line(const Versions *versions, const char *resolution, bool *conflict)
{
    static const char *const names[] = {"workspace", "base", "package"};
    GBytes *texts[] = {versions->local, versions->base, versions->incoming};
    g_autoptr(Scratch) desk = desk_new(NULL);
    g_auto(ProcessResult) result = {0};

    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) text = text_with_line_ends(slice_of_bytes(texts[i]), "\n");

        if (desk == NULL || !scratch_write(desk, names[i], slice_of_bytes(text), NULL))
            return NULL;
    }
    const char *argv[] = {"git",    "merge-file", "-p",     resolution,
                          names[0], names[1],     names[2], NULL};
    if (!desk_run(desk, argv, &result, NULL) || result.status > MOST_CONFLICTS_STATUS)
        return NULL;
    *conflict = result.status > 0;

    bool has_crlf = slice_find(slice_of_bytes(versions->local), "\r\n") != NULL;
    return text_with_line_ends(slice_of_string(result.out), has_crlf ? "\r\n" : "\n");
}

/* Lines can merge cleanly into a config that no longer parses, as with a key added twice. */
static bool
broke_config(const Versions *versions, GBytes *merged)
{
    g_autoptr(Node) before = parse_config(versions->name, versions->local);
    g_autoptr(Node) after = parse_config(versions->name, merged);

    return before != NULL && after == NULL;
}

GBytes *
merge_text(const Versions *versions, bool markers, bool *conflict)
{
    bool is_config = format_of_path(versions->name) != FORMAT_NONE;
    g_autoptr(GBytes) by_line = NULL;

    *conflict = true;
    if (!slice_is_binary(slice_of_bytes(versions->local)) &&
        !slice_is_binary(slice_of_bytes(versions->incoming)))
        by_line = merge_by_line(versions, "--quiet", conflict);
    if (!*conflict && !(is_config && broke_config(versions, by_line)))
        return g_steal_pointer(&by_line);

    bool keys_conflict = false;
    g_autoptr(GBytes) by_key = is_config ? merge_by_key(versions, &keys_conflict) : NULL;
    bool has_markers = by_line != NULL && *conflict;
    *conflict = by_key == NULL || keys_conflict;
    if (*conflict && markers && has_markers)
        return g_steal_pointer(&by_line);
    if (by_key != NULL)
        return g_steal_pointer(&by_key);

    GBytes *ours = has_markers ? merge_by_line(versions, "--ours", &(bool){0}) : NULL;
    return ours != NULL ? ours : g_bytes_ref(versions->local);
}
