/* Keys that a flow of the user's own has merged into a config. */
#include "installer/opkg/carry.h"

#include "base/path.h"
#include "plan/patch.h"

static bool
repeats(const Node *list, const Node *part)
{
    guint size = node_is(part, NODE_LIST) ? node_length(part) : 0;

    if (size == 0 || !node_is(list, NODE_LIST) || node_length(list) <= size ||
        node_length(list) % size != 0)
        return false;
    for (guint i = 0; i < node_length(list); i++) {
        if (!node_equal(node_at(list, i), node_at(part, i % size)))
            return false;
    }
    return true;
}

/* Each reinstall has added the package's elements to a list once more. */
static void
drop_repeats(Patch *patch, const Node *config, const Output *output)
{
    const Node *found = node_find(config, (const char *const *)output->key);
    bool seen = false;

    if (output->kind == OUTPUT_ENTRY && repeats(found, output->value))
        patch_add(patch, EDIT_SET, output->key, output->value, 0);
    if (output->kind == OUTPUT_ENTRY || !node_is(found, NODE_LIST))
        return;
    for (guint i = 0; i < node_length(found); i++) {
        bool same = node_equal(node_at(found, i), output->value);

        if (same && seen)
            patch_add(patch, EDIT_REMOVE_ELEMENT, output->key, NULL, i);
        seen |= same;
    }
}

static bool
is_merged_key(const Output *output, const IndexTarget *target)
{
    return (output->kind == OUTPUT_ENTRY || output->kind == OUTPUT_ELEMENT) &&
           g_str_equal(output->path, target->path) &&
           g_strcmp0(output->source, target->source) == 0 &&
           (output->item == NULL || path_below(output->item, kind_key(KIND_MCP)) == NULL);
}

static bool
take_keys(const Succession *succession, const Estate *estate, const IndexTarget *target,
          GError **error)
{
    g_autoptr(GBytes) before = NULL;
    g_auto(Patch) patch = {.name = target->path};

    if (!draft_read(succession->project, target->path, &before, error))
        return false;
    g_autoptr(Node) config =
        document_parse(config_format(target->path), slice_of_bytes(before), target->path, error);
    for (guint i = 0; config != NULL && i < length_of(estate->job.outputs); i++) {
        const Output *output = estate->job.outputs->pdata[i];
        g_autoptr(Rendered) base =
            is_merged_key(output, target) ? rendered_new(output, NULL) : NULL;

        if (base == NULL)
            continue;
        wish_take(succession->wish, &base->claim);
        drop_repeats(&patch, config, output);
    }
    if (config == NULL || patch.edits == NULL)
        return config != NULL;
    return draft_patch(succession->project, &patch, before, error);
}

bool
carry_merged_keys(const Succession *succession, const Estate *estate, GError **error)
{
    for (guint i = 0; i < estate->listed->targets->len; i++) {
        const IndexTarget *target = estate->listed->targets->pdata[i];

        if (target->is_merged && !take_keys(succession, estate, target, error))
            return false;
    }
    return true;
}
