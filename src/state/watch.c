#include "state/watch.h"

#include "base/parallel.h"
#include "base/path.h"
#include "state/receipt.h"

#include <string.h>
#include <unistd.h>

/* The file is for this machine alone, so numbers are stored as they lie in memory. */
#define MAGIC "outfit-stamps-1"
#define STATS_PER_THREAD 300
#define STATS_PER_STRETCH 64
#define STATS_WORTH_A_FOLDER 6

struct Watches {
    GBytes *loaded; /* The paths that were read point into this. */
    GStringChunk *strings;
    GHashTable *by_owner;
    guint64 vetted;
    char *boot_id;
};

typedef struct {
    Slice rest;
    bool failed;
} Reader;

static void
take(Reader *reader, void *value, size_t size)
{
    reader->failed |= reader->rest.size < size;
    if (reader->failed) {
        memset(value, 0, size);
        return;
    }
    memcpy(value, reader->rest.data, size);
    reader->rest = slice_after(reader->rest, size);
}

static const char *
take_string(Reader *reader)
{
    const char *text = reader->rest.data;
    const char *end = reader->rest.size == 0 ? NULL : memchr(text, '\0', reader->rest.size);

    reader->failed |= end == NULL;
    if (reader->failed)
        return "";
    reader->rest = (Slice){end + 1, reader->rest.size - (size_t)(end + 1 - text)};
    return text;
}

static void
put(GString *out, const void *value, size_t size)
{
    g_string_append_len(out, value, (gssize)size);
}

static void
put_string(GString *out, const char *text)
{
    put(out, text, strlen(text) + 1);
}

static void
take_list(Reader *reader, GArray *list, bool distrust)
{
    guint count;

    take(reader, &count, sizeof count);
    reader->failed |= count > reader->rest.size;
    g_array_set_size(list, reader->failed ? 0 : count);
    for (guint i = 0; i < list->len; i++) {
        Watched *watched = &g_array_index(list, Watched, i);
        guint8 intact;

        *watched = (Watched){.path = take_string(reader)};
        take(reader, &watched->stamp, sizeof watched->stamp);
        take(reader, &intact, sizeof intact);
        watched->intact = intact;
        if (distrust)
            watched->stamp = 0;
    }
}

static void
put_list(GString *out, const GArray *list)
{
    put(out, &list->len, sizeof list->len);
    for (guint i = 0; i < list->len; i++) {
        const Watched *watched = &g_array_index(list, Watched, i);

        put_string(out, watched->path);
        put(out, &watched->stamp, sizeof watched->stamp);
        g_string_append_c(out, watched->intact);
    }
}

static void
watch_free(gpointer data)
{
    Watch *watch = data;

    g_array_unref(watch->sources);
    g_array_unref(watch->outputs);
    g_clear_pointer(&watch->outputs_by_path, g_hash_table_unref);
    g_free(watch);
}

Watch *
watches_renew(Watches *watches, const char *owner, guint64 block)
{
    Watch *watch = g_new0(Watch, 1);

    watch->owner = g_string_chunk_insert(watches->strings, owner);
    watch->block = block;
    watch->sources = g_array_new(FALSE, FALSE, sizeof(Watched));
    watch->outputs = g_array_new(FALSE, FALSE, sizeof(Watched));
    g_hash_table_replace(watches->by_owner, (char *)watch->owner, watch);
    return watch;
}

/* The file is not synced, so a power cut may leave any part of it blank. */
static void
read_watches(Watches *watches)
{
    Reader reader = {.rest = slice_of_bytes(watches->loaded)};
    bool is_ours = g_str_equal(take_string(&reader), MAGIC);
    bool rebooted = !g_str_equal(take_string(&reader), watches->boot_id);
    guint64 checksum;

    take(&reader, &checksum, sizeof checksum);
    if (!is_ours || reader.failed || checksum != checksum_of(reader.rest))
        return;
    take(&reader, &watches->vetted, sizeof watches->vetted);
    while (reader.rest.size > 0 && !reader.failed) {
        Watch *watch = watches_renew(watches, take_string(&reader), 0);

        take(&reader, &watch->block, sizeof watch->block);
        take(&reader, &watch->fingerprint, sizeof watch->fingerprint);
        take_list(&reader, watch->sources, false);
        take_list(&reader, watch->outputs, rebooted);
    }
    if (reader.failed)
        g_hash_table_remove_all(watches->by_owner);
}

Watches *
watches_parse(GBytes *bytes, const char *boot_id)
{
    Watches *watches = g_new0(Watches, 1);

    watches->strings = g_string_chunk_new(4096);
    watches->by_owner = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, watch_free);
    watches->boot_id = g_strdup(boot_id);
    if (bytes != NULL) {
        watches->loaded = g_bytes_ref(bytes);
        read_watches(watches);
    }
    return watches;
}

GBytes *
watches_serialize(const Watches *watches)
{
    GString *out = g_string_sized_new(slice_of_bytes(watches->loaded).size + 4096);
    guint64 checksum = 0;
    GHashTableIter iter;

    put_string(out, MAGIC);
    put_string(out, watches->boot_id);
    put(out, &checksum, sizeof checksum);
    size_t body = out->len;
    put(out, &watches->vetted, sizeof watches->vetted);
    g_hash_table_iter_init(&iter, watches->by_owner);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const Watch *watch = value;

        put_string(out, watch->owner);
        put(out, &watch->block, sizeof watch->block);
        put(out, &watch->fingerprint, sizeof watch->fingerprint);
        put_list(out, watch->sources);
        put_list(out, watch->outputs);
    }
    checksum = checksum_of((Slice){out->str + body, out->len - body});
    memcpy(out->str + body - sizeof checksum, &checksum, sizeof checksum);
    return g_string_free_to_bytes(out);
}

void
watches_free(Watches *watches)
{
    if (watches == NULL)
        return;
    g_hash_table_unref(watches->by_owner);
    g_string_chunk_free(watches->strings);
    g_bytes_unref(watches->loaded);
    g_free(watches->boot_id);
    g_free(watches);
}

guint64
watches_vetted(const Watches *watches)
{
    return watches->vetted;
}

void
watches_set_vetted(Watches *watches, guint64 checksum)
{
    watches->vetted = checksum;
}

Watch *
watches_find(const Watches *watches, const char *owner)
{
    return g_hash_table_lookup(watches->by_owner, owner);
}

void
watches_retain(Watches *watches, bool (*is_current)(const Watch *, void *), void *data)
{
    GHashTableIter iter;

    g_hash_table_iter_init(&iter, watches->by_owner);
    for (gpointer watch; g_hash_table_iter_next(&iter, NULL, &watch);) {
        if (!is_current(watch, data))
            g_hash_table_iter_remove(&iter);
    }
}

static guint64
stamp_checksum(const Stamp *stamp)
{
    guint64 fields[] = {stamp->type,  stamp->mode,     stamp->size,
                        stamp->inode, stamp->mtime_ns, stamp->ctime_ns};

    return checksum_of((Slice){(const char *)fields, sizeof fields}) | 1;
}

bool
watched_has_stamp(const Watched *watched, const Stamp *stamp)
{
    return watched->stamp == stamp_checksum(stamp);
}

void
watched_set_stamp(Watched *watched, const Stamp *stamp)
{
    watched->stamp = stamp->racy ? 0 : stamp_checksum(stamp);
    watched->changed = stamp->racy;
}

void
watches_add(Watches *watches, GArray *list, const char *path, const Stamp *stamp, bool intact)
{
    Watched watched = {.path = g_string_chunk_insert(watches->strings, path), .intact = intact};

    watched_set_stamp(&watched, stamp);
    g_array_append_val(list, watched);
}

Watched *
watch_find_output(Watch *watch, const char *path)
{
    if (watch->outputs_by_path == NULL) {
        watch->outputs_by_path = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < watch->outputs->len; i++) {
            Watched *watched = &g_array_index(watch->outputs, Watched, i);

            g_hash_table_insert(watch->outputs_by_path, (char *)watched->path, watched);
        }
    }
    return g_hash_table_lookup(watch->outputs_by_path, path);
}

/* Neighbours in one list. */
typedef struct {
    Watched *files;
    guint count;
    int root;
} Stretch;

/* The length of the folder that all the paths lie in, with its slash. May be 0. */
static size_t
shared_folder_length(const Stretch *stretch)
{
    const char *first = stretch->files->path;
    size_t length = (size_t)(path_name(first) - first);

    for (guint i = 1; i < stretch->count; i++) {
        while (length > 0 &&
               (first[length - 1] != '/' || strncmp(first, stretch->files[i].path, length) != 0))
            length--;
    }
    return length;
}

/* Most of a stat is the walk down its path, so the part that they share is walked once. */
static bool
sweep_stretch(guint index, void *stretches, G_GNUC_UNUSED GError **error)
{
    const Stretch *stretch = &g_array_index((GArray *)stretches, Stretch, index);
    size_t length = stretch->count < STATS_WORTH_A_FOLDER ? 0 : shared_folder_length(stretch);
    g_autofree char *shared = g_strndup(stretch->files->path, length);
    int folder =
        length == 0 ? -1 : openat(stretch->root, shared, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    for (Watched *watched = stretch->files; watched < stretch->files + stretch->count; watched++) {
        Stamp stamp = folder < 0 ? fs_stamp_target(stretch->root, watched->path)
                                 : fs_stamp_target(folder, watched->path + length);

        watched->changed = !watched_has_stamp(watched, &stamp);
    }
    if (folder >= 0)
        close(folder);
    return true;
}

/* Returns the number of files. */
static guint
add_stretches(GArray *stretches, GArray *list, int root)
{
    for (guint at = 0; at < list->len; at += STATS_PER_STRETCH) {
        Stretch stretch = {&g_array_index(list, Watched, at),
                           MIN(list->len - at, STATS_PER_STRETCH), root};

        g_array_append_val(stretches, stretch);
    }
    return list->len;
}

void
watches_sweep(Watches *watches, int root)
{
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    guint files = 0;
    GHashTableIter iter;

    g_hash_table_iter_init(&iter, watches->by_owner);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const Watch *watch = value;

        files += add_stretches(stretches, watch->sources, root);
        files += add_stretches(stretches, watch->outputs, root);
    }
    guint grain = (guint)((guint64)stretches->len * STATS_PER_THREAD / MAX(files, 1));
    parallel_for(stretches->len, grain, sweep_stretch, stretches, NULL);
}
