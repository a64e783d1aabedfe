#include "platform/probe.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

struct Probe {
    GHashTable *listings; /* A folder's absolute path to its sorted names. */
};

Probe *
probe_new(void)
{
    Probe *probe = g_new0(Probe, 1);

    probe->listings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return probe;
}

void
probe_free(Probe *probe)
{
    g_hash_table_unref(probe->listings);
    g_free(probe);
}

static int
compare_with_name(const void *wanted, const void *name)
{
    return strcmp(wanted, *(const char *const *)name);
}

static bool
folder_has(Probe *probe, const char *folder, const char *name)
{
    GPtrArray *names = g_hash_table_lookup(probe->listings, folder);

    if (names == NULL) {
        names = fs_list(folder, NULL);
        if (names == NULL)
            names = strings_new();
        g_hash_table_insert(probe->listings, g_strdup(folder), names);
    }
    return names->len > 0 &&
           bsearch(name, names->pdata, names->len, sizeof(char *), compare_with_name) != NULL;
}

static Found
find_below(Probe *probe, const char *folder, const char *path)
{
    if (*path == '\0') {
        FsType type = fs_stamp_target(AT_FDCWD, folder).type;

        if (type == FS_ABSENT)
            return FOUND_NOTHING;
        return type == FS_FOLDER ? FOUND_FOLDER : FOUND_FILE;
    }
    size_t size = strcspn(path, "/");
    g_autofree char *name = g_strndup(path, size);

    if (!g_str_equal(name, ".") && !folder_has(probe, folder, name))
        return FOUND_NOTHING;
    g_autofree char *next = path_join(folder, name);
    return find_below(probe, next, path + size + strspn(path + size, "/"));
}

Found
probe_find(Probe *probe, const char *root, const char *path)
{
    Found found = *path == '/' ? find_below(probe, path, "") : find_below(probe, root, path);

    return found == FOUND_FILE && g_str_has_suffix(path, "/") ? FOUND_NOTHING : found;
}
