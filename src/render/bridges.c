/* What makes a tool load a file that it would pass over. */
#include "render/piece.h"

#include "base/path.h"

typedef struct {
    const Rendering *rendering;
    const Reader *reader;
    GPtrArray *outputs;
} Bridges;

static void
add(const Bridges *bridges, Output *output, const Piece *piece)
{
    Provenance provenance = {.owner = bridges->rendering->job->owner,
                             .item = piece == NULL ? NULL : piece->id,
                             .conversion = piece == NULL ? "instructions" : "rule",
                             .platforms = bridges->reader->id};

    outputs_add(bridges->outputs, output, &provenance);
}

/* Names `path` in the config's list that `spec` describes. False if there is no such config. */
static bool
add_to_list(const Bridges *bridges, const Node *spec, const char *path, const Piece *piece)
{
    const Route *servers = target_route(bridges->reader->target, KIND_MCP);
    const char *file = node_get_text(spec, "file");
    const char *key[] = {node_get_text(spec, "key"), NULL};

    if (file == NULL && servers != NULL)
        file = servers->to;
    if (file == NULL || key[0] == NULL || !path_is_safe(file) ||
        bridges->rendering->settings->workspace->scope != SCOPE_PROJECT)
        return false;
    add(bridges, output_new_element(file, key, node_new_string(path)), piece);
    return true;
}

static bool
writes_section_to(const Rendering *rendering, const char *path)
{
    for (guint i = 0; path != NULL && i < rendering->job->outputs->len; i++) {
        const Output *output = rendering->job->outputs->pdata[i];

        if (output->kind == OUTPUT_SECTION && g_str_equal(output->path, path))
            return true;
    }
    return false;
}

static void
lead_to_hidden(const Bridges *bridges)
{
    const RootHome *home = &bridges->reader->home;
    const char *import = node_get_text(home->options, "import");
    const Node *also_load = node_get(home->options, "also_load");
    bool writes_hider = writes_section_to(bridges->rendering, home->hider);
    /* These two also keep the sections in force once the user starts a file that hides them. */
    bool relies = (import != NULL || also_load != NULL) && (writes_hider || !home->shuns_hider) &&
                  writes_section_to(bridges->rendering, home->hidden);

    if (!relies && !(writes_hider && home->hidden_is_users))
        return;
    if (add_to_list(bridges, also_load, home->hidden, NULL))
        return;
    add(bridges, root_home_bridge(home), NULL);
    if (import == NULL)
        notes_add(bridges->rendering->job->notes, NOTE_WARNING, bridges->reader->id, NULL,
                  "%s is now read in place of your %s, and tells the model to read that too",
                  home->hider, home->hidden);
}

static void
list_rules(const Bridges *bridges, guint index)
{
    const Route *route = bridges->reader->routes[KIND_RULE];
    const Node *spec = route == NULL ? NULL : node_get(route->options, "listed");

    for (guint i = 0; spec != NULL && i < bridges->rendering->pieces->len; i++) {
        const Piece *piece = bridges->rendering->pieces->pdata[i];
        const Copy *used = piece->copies[index].used;

        if (used != NULL && used->kind == KIND_RULE &&
            used->place == bridges->reader->folders[KIND_RULE])
            add_to_list(bridges, spec, used->path, piece);
    }
}

static void
name_trust_steps(const Bridges *bridges, guint index)
{
    const GPtrArray *pieces = bridges->rendering->pieces;
    bool named[KIND_COUNT] = {false};

    for (guint i = 0; bridges->reader->target->trust != NULL && i < pieces->len; i++) {
        const Copy *used = ((const Piece *)pieces->pdata[i])->copies[index].used;

        if (used == NULL || named[used->kind])
            continue;
        const char *step = node_get_text(bridges->reader->target->trust, kind_key(used->kind));

        named[used->kind] = true;
        if (step != NULL)
            notes_add(bridges->rendering->job->notes, NOTE_INFO, bridges->reader->id, NULL, "%s",
                      step);
    }
}

GPtrArray *
bridges_find(const Rendering *rendering)
{
    Bridges bridges = {.rendering = rendering, .outputs = outputs_new()};

    for (guint i = 0; i < rendering->readers->len; i++) {
        bridges.reader = &g_array_index(rendering->readers, Reader, i);
        const RootHome *home = &bridges.reader->home;
        const Node *listed = node_get(home->options, "listed");

        if (home->hider != NULL)
            lead_to_hidden(&bridges);
        if (listed != NULL && writes_section_to(rendering, home->path))
            add_to_list(&bridges, listed, home->path, NULL);
        list_rules(&bridges, i);
        name_trust_steps(&bridges, i);
    }
    return bridges.outputs;
}
