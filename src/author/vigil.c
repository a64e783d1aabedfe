#include "author/vigil.h"

#include "base/path.h"
#include "package/layout.h"
#include "platform/platform.h"
#include "state/ledger.h"

/* File times lag the clock by up to a tick of the kernel. */
#define CLOCK_SLACK_NS (20 * 1000 * 1000)
#define DEEPEST_NEW_FOLDER 4

struct Vigil {
    const Workspace *workspace;
    GHashTable *stamps; /* Absolute path to Stamp*. */
};

Vigil *
vigil_new(const Workspace *workspace)
{
    Vigil *vigil = g_new(Vigil, 1);

    *vigil = (Vigil){workspace, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return vigil;
}

void
vigil_free(Vigil *vigil)
{
    g_hash_table_unref(vigil->stamps);
    g_free(vigil);
}

static const Stamp *
watch_path(Vigil *vigil, const char *path)
{
    Stamp stamp = fs_stamp_target(AT_FDCWD, path);
    Stamp *kept = g_memdup2(&stamp, sizeof stamp);

    g_hash_table_insert(vigil->stamps, g_strdup(path), kept);
    return kept;
}

/* A run that fails records nothing, so a file that is new and still broken is found this way. */
static void
watch_arrivals(Vigil *vigil, const char *folder, gint64 since_ns, guint depth)
{
    g_autoptr(GPtrArray) names = depth > DEEPEST_NEW_FOLDER ? NULL : fs_list(folder, NULL);

    for (guint i = 0; i < length_of(names); i++) {
        g_autofree char *path = path_join(folder, names->pdata[i]);

        if (*(const char *)names->pdata[i] == '.' || g_hash_table_contains(vigil->stamps, path) ||
            fs_stamp_target(AT_FDCWD, path).ctime_ns < since_ns)
            continue;
        if (watch_path(vigil, path)->type == FS_FOLDER)
            watch_arrivals(vigil, path, since_ns, depth + 1);
    }
}

static GPtrArray *
list_sources(const Workspace *workspace)
{
    static const char *const SETTINGS[] = {MANIFEST_PATH, LOCK_PATH, PLATFORMS_PATH,
                                           PLATFORMS_FALLBACK_PATH, "~/" PLATFORMS_PATH};
    g_autoptr(Ledger) ledger = ledger_open(workspace, false, NULL);
    g_autoptr(GPtrArray) names = layout_content_names();
    GPtrArray *paths = ledger == NULL ? strings_new() : ledger_source_paths(ledger);

    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++)
        g_ptr_array_add(paths, workspace_path(workspace, SETTINGS[i]));
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(paths,
                        g_build_filename(workspace->root, OWN_FOLDER, names->pdata[i], NULL));
    return paths;
}

bool
vigil_renew(Vigil *vigil, gint64 since)
{
    g_autoptr(GPtrArray) paths = list_sources(vigil->workspace);
    bool changed = false;

    for (guint i = 0; i < paths->len; i++) {
        if (!g_hash_table_contains(vigil->stamps, paths->pdata[i]))
            changed |=
                watch_path(vigil, paths->pdata[i])->ctime_ns >= since * 1000 - CLOCK_SLACK_NS;
    }
    return changed;
}

bool
vigil_look(Vigil *vigil)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    GHashTableIter each;
    gpointer path = NULL;
    gpointer known = NULL;
    bool changed = false;

    g_hash_table_iter_init(&each, vigil->stamps);
    while (g_hash_table_iter_next(&each, &path, &known)) {
        Stamp now = fs_stamp_target(AT_FDCWD, path);

        if (stamp_equal(&now, known) ||
            (now.type == FS_ABSENT && ((Stamp *)known)->type == FS_ABSENT))
            continue;
        if (now.type == FS_FOLDER)
            g_hash_table_insert(folders, path, g_memdup2(known, sizeof now));
        *(Stamp *)known = now;
        changed = true;
    }
    g_hash_table_iter_init(&each, folders);
    while (g_hash_table_iter_next(&each, &path, &known))
        watch_arrivals(vigil, path, ((const Stamp *)known)->ctime_ns, 0);
    return changed;
}
