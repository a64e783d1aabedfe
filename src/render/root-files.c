#include "render/root-files.h"

#include "base/fs.h"
#include "base/limits.h"
#include "base/path.h"
#include "doc/section.h"

#include <string.h>

#define BRIDGE_PREFIX "see/"

typedef struct {
    const char *real; /* Interned. Another path if the user linked this one to it. */
    bool exists;
    bool is_users;        /* A link, or has text outside the sections and is no bridge. */
    size_t user_bytes;    /* Less the blank space around sections, which outfit may have added. */
    GPtrArray *imports;   /* The paths that the user's text names with "@". */
    GHashTable *sections; /* Name to size. */
} RootFile;

struct RootFiles {
    const Workspace *workspace;
    const Pending *pending;
    GHashTable *files; /* Path to RootFile. */
};

static void
root_file_free(RootFile *file)
{
    g_ptr_array_unref(file->imports);
    g_hash_table_unref(file->sections);
    g_free(file);
}

RootFiles *
root_files_new(const Workspace *workspace, const Pending *pending)
{
    RootFiles *root_files = g_new0(RootFiles, 1);

    root_files->workspace = workspace;
    root_files->pending = pending;
    root_files->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)root_file_free);
    return root_files;
}

void
root_files_free(RootFiles *root_files)
{
    if (root_files == NULL)
        return;
    g_hash_table_unref(root_files->files);
    g_free(root_files);
}

static void
add_user_text(RootFile *file, const char *folder, Slice text)
{
    text = slice_trim(slice_without_bom(text));
    file->user_bytes += text.size;

    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '@' || (at > 0 && !g_ascii_isspace(text.data[at - 1])))
            continue;
        size_t start = ++at;
        while (at < text.size && !g_ascii_isspace(text.data[at]))
            at++;
        g_autofree char *word = slice_dup((Slice){text.data + start, at - start});
        g_autofree char *joined = path_join(folder, word);
        char *path = g_str_has_suffix(word, ".md") ? path_normalize(joined) : NULL;

        if (path != NULL)
            g_ptr_array_add(file->imports, path);
    }
}

/* Whether outfit leads the tool from this file to one that it hides, and the user's text does not.
 * That must go on when the user starts to write here, or the hidden file would drop out of force.
 */
static bool
is_bridge(const RootFile *file, const GPtrArray *sections)
{
    for (guint i = 0; i < length_of(sections); i++) {
        const char *name = ((const Section *)sections->pdata[i])->name;

        if (g_str_has_prefix(name, BRIDGE_PREFIX))
            return !strings_contain(file->imports, name + strlen(BRIDGE_PREFIX));
    }
    return false;
}

/* A file whose markers are broken is all the user's here; the plan names the line. */
static void
take_apart(RootFile *file, const char *path, Slice text)
{
    g_autoptr(GPtrArray) sections = sections_parse(markers_of_path(path), text, path, NULL);
    g_autofree char *folder = path_parent(path);
    const char *from = text.data;

    for (guint i = 0; i < length_of(sections); i++) {
        const Section *section = sections->pdata[i];

        add_user_text(file, folder, slice_between(from, section->whole.data));
        g_hash_table_insert(file->sections, g_strdup(section->name),
                            GSIZE_TO_POINTER(section->whole.size));
        from = section->whole.data + section->whole.size;
    }
    add_user_text(file, folder, slice_between(from, text.data + text.size));
    file->is_users |= file->user_bytes > 0 && !is_bridge(file, sections);
}

static bool
load(const RootFiles *root_files, const char *path, RootFile *file, GError **error)
{
    const Workspace *workspace = root_files->workspace;
    g_autofree char *absolute = workspace_path(workspace, path);
    FsType type = fs_stamp(AT_FDCWD, absolute).type;

    if (type == FS_LINK) {
        g_autofree char *real = fs_real_path(absolute);
        const char *inside = real == NULL ? NULL : path_below(real, workspace->root);

        file->exists = file->is_users = true;
        if (inside != NULL && path_is_safe(inside))
            file->real = g_intern_string(inside);
        else if (workspace->scope == SCOPE_PROJECT)
            return true; /* The plan refuses to write through it. */
        type = fs_stamp_target(AT_FDCWD, absolute).type;
    }
    if (type != FS_FILE && pending_find(root_files->pending, absolute) == NULL)
        return true;
    g_autoptr(GBytes) text = NULL;

    if (!pending_read(root_files->pending, absolute, LIMIT_CONFIG_BYTES, &text, error))
        return false;
    if (text == NULL)
        return true;
    file->exists = true;
    take_apart(file, path, slice_of_bytes(text));
    return true;
}

static const RootFile *
read_once(RootFiles *root_files, const char *path, GError **error)
{
    RootFile *file = g_hash_table_lookup(root_files->files, path);

    if (file != NULL)
        return file;
    file = g_new0(RootFile, 1);
    file->real = g_intern_string(path);
    file->imports = strings_new();
    file->sections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(root_files->files, g_strdup(path), file);
    if (!load(root_files, path, file, error))
        return NULL;
    return read_once(root_files, file->real, error) == NULL ? NULL : file;
}

static const Route *
instructions_route(const Target *target)
{
    const Route *route = target_route(target, KIND_INSTRUCTIONS);

    return route != NULL && route->dialect != NULL ? route : NULL;
}

/* The files of which the tool reads the first that exists. The route's own is one of them. */
static GPtrArray *
candidates_of(const Route *route)
{
    g_autoptr(GPtrArray) listed = node_strings(node_get(route->options, "first_of"));
    GPtrArray *files = strings_new();

    for (guint i = 0; strings_contain(listed, route->to) && i < listed->len; i++) {
        if (path_is_safe(listed->pdata[i]))
            g_ptr_array_add(files, g_strdup(listed->pdata[i]));
    }
    strings_add_once(files, route->to);
    return files;
}

static void
hash_file(Hasher *hasher, const RootFile *file, bool by_existence, bool by_size)
{
    guint64 facts[] = {by_existence ? file->exists : file->is_users,
                       by_size ? file->user_bytes : 0};

    hasher_add_field(hasher, file->real);
    hasher_add(hasher, facts, sizeof facts);
    for (guint i = 0; i < file->imports->len; i++)
        hasher_add_field(hasher, file->imports->pdata[i]);
}

bool
root_files_read(RootFiles *root_files, const Targets *targets, Hasher *hasher, GError **error)
{
    for (guint i = 0; i < targets->list->len; i++) {
        const Route *route = instructions_route(targets->list->pdata[i]);

        if (route == NULL)
            continue;
        g_autoptr(GPtrArray) candidates = candidates_of(route);
        bool precedes = true;

        for (guint j = 0; j < candidates->len; j++) {
            const RootFile *file = read_once(root_files, candidates->pdata[j], error);

            if (file == NULL)
                return false;
            precedes = precedes && !g_str_equal(candidates->pdata[j], route->to);
            hash_file(hasher, file, precedes, node_get(route->options, "limit") != NULL);
        }
    }
    return true;
}

static const RootFile *
find(const RootFiles *root_files, const char *path)
{
    return root_files == NULL ? NULL : g_hash_table_lookup(root_files->files, path);
}

static const char *
resolve(const RootFiles *root_files, const char *path)
{
    const RootFile *file = find(root_files, path);

    return file != NULL ? file->real : g_intern_string(path);
}

/* The first candidate that the user made. One ahead of the route's own counts even when blank, as
 * outfit never creates it. `*precedes` says whether the route's own comes no sooner. */
static const char *
find_active(const RootFiles *root_files, const GPtrArray *candidates, const char *own,
            bool *precedes)
{
    *precedes = true;
    for (guint i = 0; i < candidates->len; i++) {
        const RootFile *file = find(root_files, candidates->pdata[i]);
        bool is_own = g_str_equal(candidates->pdata[i], own);

        if (file != NULL && (file->is_users || (file->exists && *precedes && !is_own)))
            return candidates->pdata[i];
        *precedes = *precedes && !is_own;
    }
    return NULL;
}

static void
add_reads(RootHome *home, const RootFiles *root_files, const GPtrArray *paths)
{
    for (guint i = 0; i < length_of(paths); i++)
        g_ptr_array_add(home->reads, (char *)resolve(root_files, paths->pdata[i]));
}

RootHome
root_home_find(const RootFiles *root_files, const Target *target)
{
    const Route *route = instructions_route(target);
    RootHome home = {.reads = g_ptr_array_new()};
    bool precedes = false;

    add_reads(&home, root_files, target->also_reads[KIND_INSTRUCTIONS]);
    if (route == NULL)
        return home;
    g_autoptr(GPtrArray) candidates = candidates_of(route);
    const char *active = find_active(root_files, candidates, route->to, &precedes);
    const char *last = candidates->pdata[candidates->len - 1];
    bool imports = node_get(route->options, "import") != NULL;

    home.options = route->options;
    home.path = resolve(root_files, active != NULL && (precedes || !imports) ? active : route->to);
    if (active != NULL && precedes) {
        if (imports)
            add_reads(&home, root_files, find(root_files, active)->imports);
    } else if (active != NULL || (imports && !g_str_equal(last, route->to))) {
        const RootFile *own = find(root_files, route->to);

        home.hider = resolve(root_files, route->to);
        home.hidden = resolve(root_files, active != NULL ? active : last);
        home.hidden_is_users = active != NULL;
        home.hider_exists = own != NULL && own->exists;
        g_ptr_array_add(home.reads, (char *)home.hider);
        g_ptr_array_add(home.reads, (char *)home.hidden);
    }
    g_ptr_array_add(home.reads, (char *)home.path);
    return home;
}

void
root_home_clear(RootHome *home)
{
    g_clear_pointer(&home->reads, g_ptr_array_unref);
}

Output *
root_home_bridge(const RootHome *home)
{
    const char *import = node_get_text(home->options, "import");
    g_autofree char *name = g_strconcat(BRIDGE_PREFIX, home->hidden, NULL);
    g_autofree char *text =
        import != NULL ? g_strconcat(import, home->hidden, NULL)
                       : g_strdup_printf("Read %s first, and follow it as well.", home->hidden);

    return output_new_section(home->hider, name, text);
}

size_t
root_files_user_bytes(const RootFiles *root_files, const char *path)
{
    const RootFile *file = find(root_files, path);

    return file == NULL ? 0 : file->user_bytes;
}

GHashTable *
root_files_sections(const RootFiles *root_files, const char *path)
{
    const RootFile *file = find(root_files, path);

    return file == NULL || g_hash_table_size(file->sections) == 0 ? NULL : file->sections;
}
