/* The places from which each target loads prose. */
#include "render/piece.h"

#include "base/path.h"

static const char *
folder_of(const Route *route)
{
    g_autofree char *folder = pattern_folder(route->to);

    return g_intern_string(folder);
}

static void
reader_clear(gpointer data)
{
    Reader *reader = data;

    root_home_clear(&reader->home);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        g_clear_pointer(&reader->reads[kind], g_ptr_array_unref);
}

static Reader
reader_of(const Target *target, const RootFiles *root_files)
{
    Reader reader = {.target = target,
                     .id = target->platform == NULL ? NULL : target->platform->id,
                     .home = root_home_find(root_files, target)};

    for (Kind kind = 0; kind <= KIND_INSTRUCTIONS; kind++) {
        const Route *route = target_route(target, kind);

        reader.reads[kind] = g_ptr_array_new();
        for (guint i = 0; i < length_of(target->also_reads[kind]); i++)
            g_ptr_array_add(reader.reads[kind],
                            (char *)g_intern_string(target->also_reads[kind]->pdata[i]));
        if (route == NULL || route->dialect == NULL)
            continue;
        reader.routes[kind] = route;
        reader.folders[kind] = folder_of(route);
        g_ptr_array_add(reader.reads[kind], (char *)reader.folders[kind]);
    }
    const Route *skills = reader.routes[KIND_SKILL];
    const char *private = skills == NULL ? NULL : node_get_text(skills->options, "private");

    if (private != NULL && target->root_dir != NULL && path_is_safe(private)) {
        g_autofree char *folder = path_join(target->root_dir, private);

        reader.private_skills = g_intern_string(folder);
        g_ptr_array_add(reader.reads[KIND_SKILL], (char *)reader.private_skills);
    }
    return reader;
}

static bool
is_read_beside(const GArray *readers, const char *path, const char *other)
{
    for (guint i = 0; i < readers->len; i++) {
        const Reader *reader = &g_array_index(readers, Reader, i);

        if (reader->home.path == other && has_place(reader->reads[KIND_INSTRUCTIONS], path))
            return true;
    }
    return false;
}

/* Where one tool reads both GEMINI.md and AGENTS.md, sections in both would reach it twice. So the
 * first imports the second, as long as neither holds anything of the user's. A tool that reads
 * AGENTS.md by itself needs no import. */
static void
share_universal_file(const GArray *readers, const RootFiles *root_files)
{
    const char *universal = g_array_index(readers, Reader, 0).home.path;

    for (guint i = 1; universal != NULL && i < readers->len; i++) {
        RootHome *home = &g_array_index(readers, Reader, i).home;

        if (node_get(home->options, "import") == NULL ||
            !is_read_beside(readers, home->path, universal))
            continue;
        home->shuns_hider = home->hider != NULL && !home->hider_exists;
        if (has_place(home->reads, universal) ||
            root_files_user_bytes(root_files, home->path) > 0 ||
            root_files_user_bytes(root_files, universal) > 0)
            continue;
        home->hider = home->path;
        home->hidden = universal;
        g_ptr_array_add(home->reads, (char *)universal);
    }
}

GArray *
readers_new(const Targets *targets, const RootFiles *root_files)
{
    GArray *readers = g_array_sized_new(FALSE, FALSE, sizeof(Reader), targets->list->len);

    g_array_set_clear_func(readers, reader_clear);
    for (guint i = 0; i < targets->list->len; i++) {
        Reader reader = reader_of(targets->list->pdata[i], root_files);

        g_array_append_val(readers, reader);
    }
    share_universal_file(readers, root_files);
    return readers;
}

bool
reader_loads(const Reader *reader, const Copy *copy)
{
    if (copy->shape == SHAPE_SECTION)
        return has_place(reader->home.reads, copy->place);
    if (copy->shape == SHAPE_NONE || !has_place(reader->reads[copy->kind], copy->place))
        return false;
    /* Of another tool's commands, only those at the top of the folder are read. */
    return copy->kind != KIND_COMMAND || copy->place == reader->folders[KIND_COMMAND] ||
           strchr(copy->name, '/') == NULL;
}
