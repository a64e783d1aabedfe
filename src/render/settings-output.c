#include "render/settings-output.h"

#include "base/path.h"
#include "doc/document.h"
#include "render/selection.h"
#include "render/support.h"

#define LAUNCHER_CONVERSION "launcher"

static char *
find_file(const Launcher *launcher, const char *path)
{
    const SettingsRun *run = launcher->data;

    return support_find_file(run->job, run->item, path);
}

void
settings_run_init(SettingsRun *run, RenderJob *job, const RenderSettings *settings)
{
    g_autofree char *support = support_folder(job);
    const char *parent = g_str_equal(support, OWN_FOLDER) ? PLUGINS_PATH : support;
    g_autofree char *path = path_join(parent, LAUNCHER_PATH);
    bool per_user = settings->workspace->scope == SCOPE_USER;

    *run = (SettingsRun){
        .job = job,
        .no_exec = job->dependency != NULL && job->dependency->no_exec,
        .launcher_folder = path_parent(path),
        .launcher_path = per_user ? workspace_path(settings->workspace, path) : g_strdup(path),
        .addresses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    run->launcher = (Launcher){
        .path = run->launcher_path,
        .find_file = find_file,
        .data = run,
        .programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void
settings_run_clear(SettingsRun *run)
{
    g_free(run->launcher_folder);
    g_free(run->launcher_path);
    g_hash_table_unref(run->launcher.programs);
    g_hash_table_unref(run->addresses);
}

const Route *
settings_route(const Target *target, Kind kind)
{
    const Route *route = target_route(target, kind);

    return route != NULL && route->dialect != NULL ? route : NULL;
}

static const char *
platform_id(const Target *target)
{
    return target == NULL || target->platform == NULL ? NULL : target->platform->id;
}

GPtrArray *
settings_selected(const SettingsRun *run, const Target *target, Kind kind)
{
    const GPtrArray *items = run->job->package->items;
    GPtrArray *selected = g_ptr_array_new();
    const Route *route = target_route(target, kind);

    if (route != NULL ? route->dialect == NULL : target->platform == NULL)
        return selected;
    for (guint i = 0; i < items->len; i++) {
        Item *item = items->pdata[i];

        if (item->kind != kind || item->setting == NULL ||
            !selection_includes(run->job, item, target))
            continue;
        if (!run->no_exec || kind == KIND_PERMISSION || kind == KIND_IGNORE ||
            !item_needs_consent(item))
            g_ptr_array_add(selected, item);
    }
    return selected;
}

GPtrArray *
settings_pieces(SettingsRun *run, const Target *target, const Item *item,
                const GPtrArray *other_hosts)
{
    const Route *route = settings_route(target, item->kind);
    g_autofree char *name = selection_name(run->job, item);
    g_autofree char *package = support_slug(run->job);
    Launcher before = run->launcher;
    SettingWriter writer = {
        .item = item,
        .name = name,
        .package = package,
        .options = route == NULL ? NULL : route->options,
        .launcher = &run->launcher,
        .platform = platform_id(target),
        .notes = run->job->notes,
        .no_exec = run->no_exec,
        .other_hosts = other_hosts,
        .pieces = pieces_new(),
    };

    run->item = item;
    if (route == NULL)
        writer_lose(&writer, "left out: outfit knows no place for %ss in the tool",
                    kind_noun(item->kind));
    else if (!setting_write(&writer))
        run->launcher = before;
    return writer.pieces;
}

char *
settings_path(const SettingsRun *run, const Target *target, Kind kind)
{
    GString *path = g_string_new(settings_route(target, kind)->to);
    g_autofree char *slug = support_slug(run->job);
    /* A config can be shared with the user's of the same name. A file of code cannot. */
    g_autofree char *name =
        g_strconcat(format_of_path(path->str) == FORMAT_NONE ? "outfit-" : "", slug, NULL);

    g_string_replace(path, "**/", "", 0);
    g_string_replace(path, "*", name, 0);
    return g_string_free(path, FALSE);
}

void
settings_add_output(SettingsRun *run, const Target *target, const Item *item, Output *output)
{
    g_autofree char *address = output_address(output);
    Output *earlier = g_hash_table_lookup(run->addresses, address);
    g_autofree char *id = item == NULL || output->scaffold ? NULL : item_id(item);
    Provenance provenance = {
        .owner = run->job->owner,
        .item = id,
        .source = item == NULL ? NULL : item->path,
        .conversion = item == NULL ? LAUNCHER_CONVERSION : kind_key(item->kind),
        .platforms = platform_id(target),
    };

    if (earlier != NULL) {
        output_add_platform(earlier, platform_id(target));
        output_free(output);
        return;
    }
    outputs_add(run->job->outputs, output, &provenance);
    g_hash_table_insert(run->addresses, g_steal_pointer(&address), output);
}

bool
settings_made(const Output *output)
{
    Kind kind;

    if (output->conversion == NULL)
        return false;
    if (kind_from_key(output->conversion, &kind))
        return kind >= KIND_MCP && kind <= KIND_IGNORE;
    return g_str_equal(output->conversion, LAUNCHER_CONVERSION);
}

static Output *
output_of_piece(const SettingsRun *run, const char *path, const Piece *piece)
{
    const char *const *key = (const char *const *)piece->key;

    if (piece->kind == PIECE_LINES)
        return output_new_section(path, run->job->owner, piece->value->text);
    if (piece->kind == PIECE_ELEMENT)
        return output_new_element(path, key, node_copy(piece->value));

    Output *output = output_new_entry(path, key, node_copy(piece->value));
    output->scaffold = piece->kind == PIECE_SCAFFOLD;
    return output;
}

void
settings_add_pieces(SettingsRun *run, const Target *target, const Item *item,
                    const GPtrArray *pieces)
{
    g_autofree char *path = pieces->len == 0 ? NULL : settings_path(run, target, item->kind);

    for (guint i = 0; i < pieces->len; i++)
        settings_add_output(run, target, item, output_of_piece(run, path, pieces->pdata[i]));
}

void
settings_add_runtime(SettingsRun *run, const Target *target, const char *name, Content *content)
{
    g_autofree char *path = path_join(run->launcher_folder, name);

    settings_add_output(run, target, NULL, output_new_file(path, content, false));
    content_unref(content);
}

void
settings_note_trust(const SettingsRun *run, const Target *target, Kind kind)
{
    const char *step = node_get_text(target->trust, kind_key(kind));

    if (step != NULL)
        notes_add(run->job->notes, NOTE_INFO, platform_id(target), NULL, "%s", step);
}
