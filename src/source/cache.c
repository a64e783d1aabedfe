#include "source/cache.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

#define ANSWERS "answers"
#define ABANDONED_AFTER_US (24 * G_TIME_SPAN_HOUR)

char *
cache_path(const Workspace *workspace, const char *shelf, const char *key)
{
    Digest digest = digest_of_string(key);

    return g_strdup_printf("%s/%s/%.32s", workspace->cache, shelf, digest_hex(&digest).text);
}

bool
cache_make_folder(const char *path, GError **error)
{
    if (g_mkdir_with_parents(path, 0700) == 0)
        return true;
    fail_errno(error, "make the cache folder", path);
    return error_advise(error, "Run outfit cache clean, or point XDG_CACHE_HOME elsewhere.");
}

/* A run that was killed leaves its scratch folders behind. */
static void
sweep_scratch(const char *parent)
{
    g_autoptr(GPtrArray) names = fs_list(parent, NULL);

    for (guint i = 0; i < length_of(names); i++) {
        g_autofree char *path = path_join(parent, names->pdata[i]);
        Stamp stamp = fs_stamp(AT_FDCWD, path);

        if (stamp.type != FS_ABSENT &&
            g_get_real_time() - stamp.mtime_ns / 1000 > ABANDONED_AFTER_US)
            fs_remove_tree(path, NULL);
    }
}

Scratch *
cache_scratch_new(const Workspace *workspace, GError **error)
{
    g_autofree char *parent = path_join(workspace->cache, "tmp");

    if (!cache_make_folder(parent, error))
        return NULL;
    sweep_scratch(parent);
    return scratch_new(parent, "", error);
}

/* An answer is stored behind its own digest. */
void
cache_remember(const Workspace *workspace, const char *question, const char *answer)
{
    g_autofree char *path = cache_path(workspace, ANSWERS, question);
    g_autofree char *folder = path_parent(path);
    Digest digest = digest_of_string(answer);
    g_autofree char *text = g_strconcat(digest_hex(&digest).text, answer, NULL);

    if (cache_make_folder(folder, NULL))
        file_write(path, slice_of(text), G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

char *
cache_recall(const Workspace *workspace, const char *question, const char *subject, GError **error)
{
    g_autofree char *path = cache_path(workspace, ANSWERS, question);
    g_autoptr(GBytes) bytes = fs_read(path, LIMIT_CONFIG_BYTES, NULL);
    Slice text = slice_of_bytes(bytes);
    Digest stored;

    if (text.size >= DIGEST_HEX_LENGTH && digest_parse(text.data, &stored)) {
        Slice answer = slice_after(text, DIGEST_HEX_LENGTH);
        Digest found = digest_of(answer.data, answer.size);

        if (digest_equal(&stored, &found))
            return slice_dup(answer);
    }
    fail_offline(error, subject);
    return NULL;
}

bool
fail_offline(GError **error, const char *subject)
{
    return fail(error, E_OFFLINE,
                "%s is not in the cache\nRun once without --offline to download it.", subject);
}

static guint64
size_below(const char *path)
{
    Stamp stamp = fs_stamp(AT_FDCWD, path);
    g_autoptr(GPtrArray) names = stamp.type == FS_FOLDER ? fs_list(path, NULL) : NULL;
    guint64 size = stamp.type == FS_FILE ? stamp.size : 0;

    for (guint i = 0; i < length_of(names); i++) {
        g_autofree char *child = path_join(path, names->pdata[i]);

        size += size_below(child);
    }
    return size;
}

guint64
cache_size(const Workspace *workspace)
{
    g_autofree char *folder = fs_real_path(workspace->cache);

    return folder == NULL ? 0 : size_below(folder);
}

bool
cache_clean(const Workspace *workspace, GError **error)
{
    return fs_remove_tree(workspace->cache, error);
}
