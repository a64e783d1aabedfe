/* Finds the platforms that a project, or a user, already has. */
#include "base/text.h"
#include "platform/place.h"
#include "platform/table.h"

typedef struct {
    Probe *probe;
    const char *root;
    Scope scope;
    SignalFilter ignore;
    void *data;
} Search;

static void
add_signal(GPtrArray *signals, const char *path, const char *ending)
{
    if (path != NULL)
        g_ptr_array_add(signals, g_strconcat(path, ending, NULL));
}

static GPtrArray *
project_signals(const PlatformEntry *entry)
{
    const Node *listed = node_get(entry->definition, "detection");

    if (listed != NULL)
        return node_strings(listed);
    GPtrArray *signals = strings_new();

    if (entry->definition == NULL && entry->builtin->detection != NULL) {
        for (const char *const *path = entry->builtin->detection; *path != NULL; path++)
            add_signal(signals, *path, "");
    } else {
        add_signal(signals, entry->platform.root_dir, "/");
        add_signal(signals, entry->platform.root_file, "");
    }
    return signals;
}

static GPtrArray *
user_signals(const PlatformEntry *entry, const Node *user)
{
    const char *root_dir = node_get_text(user, "rootDir");

    if (user == NULL)
        return project_signals(entry);
    if (!node_is(user, NODE_MAP) || node_get(user, "detection") != NULL)
        return node_strings(node_get(user, "detection"));
    GPtrArray *signals = strings_new();

    add_signal(signals, root_dir != NULL ? root_dir : entry->platform.root_dir, "/");
    return signals;
}

static bool
try_signal(Platform *platform, const Search *search, const char *signal, const Node *env)
{
    bool in_home = search->scope == SCOPE_USER;
    g_autofree char *path =
        in_home ? place_in_home(signal, search->root, env) : place_in_project(signal);

    if (text_is_empty(path) || g_str_equal(path, UNIVERSAL_ROOT_FILE))
        return false;
    Found found = probe_find(search->probe, search->root, path);

    if (found == FOUND_NOTHING || (found == FOUND_FILE && g_str_has_suffix(signal, "/")))
        return false;
    if (search->ignore != NULL && search->ignore(path, platform->id, search->data))
        return false;
    platform->signal = g_strconcat(in_home && *path != '/' ? "~/" : "", path,
                                   found == FOUND_FOLDER ? "/" : "", NULL);
    return true;
}

static void
detect(PlatformEntry *entry, const Search *search)
{
    Platform *platform = &entry->platform;
    bool in_home = search->scope == SCOPE_USER;
    g_autoptr(Node) parsed = NULL;

    if (in_home && entry->definition == NULL && entry->builtin->user != NULL)
        parsed = builtin_parse(entry->builtin->user);
    const Node *user = parsed != NULL ? parsed : node_get(entry->definition, "user");
    g_autoptr(GPtrArray) signals = in_home ? user_signals(entry, user) : project_signals(entry);

    g_clear_pointer(&platform->signal, g_free);
    platform->detected = false;
    for (guint i = 0; i < signals->len && !platform->detected; i++)
        platform->detected = try_signal(platform, search, signals->pdata[i], node_get(user, "env"));
}

void
platforms_detect(Platforms *platforms, const Workspace *workspace, Scope scope, SignalFilter ignore,
                 void *data)
{
    const Search search = {
        .probe = platforms->probe,
        .root = scope == SCOPE_USER ? workspace->home : workspace->root,
        .scope = scope,
        .ignore = ignore,
        .data = data,
    };

    for (guint i = 0; i < platforms->entries->len; i++)
        detect(platforms->entries->pdata[i], &search);
}
