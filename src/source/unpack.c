#include "source/unpack.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "base/workspace.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#define BLOCK_SIZE (64 * 1024)
/* Past this size, the rest of the headers are checked before anything more is written. */
#define SURVEY_PAST_BYTES (32 * MIB)

typedef struct archive Reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, archive_read_free)

typedef struct {
    const char *path;
    const char *shown;
    Reader *reader;
    SnapshotWriter *writer;
    GHashTable *files; /* By path, to SnapshotFile*. */
    guint entries;
    guint64 bytes;
    bool surveyed;
} Unpacking;

Utf8Locale
utf8_locale_enter(void)
{
    Utf8Locale locale = {.ours = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)};

    if (locale.ours == NULL)
        locale.ours = newlocale(LC_CTYPE_MASK, "en_US.UTF-8", NULL);
    locale.before = uselocale(locale.ours);
    return locale;
}

void
utf8_locale_clear(Utf8Locale *locale)
{
    uselocale(locale->before);
    if (locale->ours != NULL)
        freelocale(locale->ours);
}

static bool
fail_reading(const Unpacking *unpacking, GError **error)
{
    const char *reason = archive_error_string(unpacking->reader);

    return fail(error, E_PARSE, "%s is not a sound tar, tar.gz or zip archive: %s",
                unpacking->shown, reason == NULL ? "it ends early" : reason);
}

static bool
open_reader(Unpacking *unpacking, GError **error)
{
    archive_read_support_filter_gzip(unpacking->reader);
    archive_read_support_format_tar(unpacking->reader);
    archive_read_support_format_zip_seekable(unpacking->reader);
    return archive_read_open_filename(unpacking->reader, unpacking->path, BLOCK_SIZE) ==
               ARCHIVE_OK ||
           fail_reading(unpacking, error);
}

static bool
count_bytes(Unpacking *unpacking, const char *name, guint64 size, GError **error)
{
    g_autofree char *where = NULL;

    if (size > LIMIT_FILE_BYTES) {
        where = g_strdup_printf("%s in %s", name, unpacking->shown);
        return fail_limit(error, where, "file size", LIMIT_FILE_BYTES);
    }
    unpacking->bytes += size;
    return unpacking->bytes <= LIMIT_PACKAGE_BYTES ||
           fail_limit(error, unpacking->shown, "package size", LIMIT_PACKAGE_BYTES);
}

/* Sets `*entry` to NULL at the end. */
static bool
next_entry(Unpacking *unpacking, struct archive_entry **entry, GError **error)
{
    int status = archive_read_next_header(unpacking->reader, entry);

    if (status == ARCHIVE_EOF) {
        *entry = NULL;
        return true;
    }
    if (status < ARCHIVE_WARN || archive_entry_pathname(*entry) == NULL)
        return fail_reading(unpacking, error);
    if (++unpacking->entries > LIMIT_PACKAGE_FILES)
        return fail_limit(error, unpacking->shown, "files in a package", LIMIT_PACKAGE_FILES);
    return count_bytes(unpacking, archive_entry_pathname(*entry),
                       (guint64)archive_entry_size(*entry), error);
}

static bool
survey(Unpacking *unpacking, GError **error)
{
    g_autoptr(Reader) reader = archive_read_new();
    Unpacking headers = {.path = unpacking->path, .shown = unpacking->shown, .reader = reader};
    struct archive_entry *entry = NULL;

    unpacking->surveyed = true;
    if (!open_reader(&headers, error))
        return false;
    do {
        if (!next_entry(&headers, &entry, error))
            return false;
    } while (entry != NULL);
    return true;
}

static bool
fail_escape(const Unpacking *unpacking, const char *what, const char *name, GError **error)
{
    return fail(error, E_UNSAFE, "%s holds %s that leads outside it: %s", unpacking->shown, what,
                name);
}

static bool
store_file(Unpacking *unpacking, struct archive_entry *entry, SnapshotFile *file, GError **error)
{
    char block[BLOCK_SIZE];
    la_int64_t left = archive_entry_size(entry);

    for (la_ssize_t size;
         (size = archive_read_data(unpacking->reader, block, sizeof block)) != 0;) {
        if (size < 0)
            return fail_reading(unpacking, error);
        if ((left -= size) < 0)
            return fail(error, E_PARSE, "%s in %s is larger than its header says",
                        archive_entry_pathname(entry), unpacking->shown);
        if (!snapshot_write(unpacking->writer, block, (size_t)size, error))
            return false;
    }
    file->type = FS_FILE;
    file->executable = (archive_entry_perm(entry) & S_IXUSR) != 0;
    file->blob = snapshot_end_blob(unpacking->writer);
    return true;
}

static bool
store_link(Unpacking *unpacking, const char *path, const char *target, SnapshotFile *file,
           GError **error)
{
    g_autofree char *folder = path_parent(path);
    g_autofree char *joined = path_join(folder, target);
    g_autofree char *reached = path_normalize(joined);

    if (*target == '/' || reached == NULL)
        return fail_escape(unpacking, "a link", path, error);
    if (!snapshot_write(unpacking->writer, target, strlen(target), error))
        return false;
    file->type = FS_LINK;
    file->blob = snapshot_end_blob(unpacking->writer);
    return true;
}

static bool
store_hard_link(Unpacking *unpacking, const char *path, const char *target, SnapshotFile *file,
                GError **error)
{
    g_autofree char *normal = path_normalize(target);
    const SnapshotFile *first =
        normal == NULL ? NULL : g_hash_table_lookup(unpacking->files, normal);

    if (first == NULL || first->type != FS_FILE)
        return fail_escape(unpacking, "a hard link", path, error);
    *file = *first;
    return count_bytes(unpacking, path, file->blob.size, error);
}

/* What macOS and git leave in a folder that someone zips. */
static bool
is_litter(const char *path)
{
    return path_below(path, "__MACOSX") != NULL || g_str_has_prefix(path_name(path), "._") ||
           g_str_equal(path_name(path), ".DS_Store") || path_below(path, ".git") != NULL ||
           strstr(path, "/.git/") != NULL;
}

static bool
store_entry(Unpacking *unpacking, struct archive_entry *entry, GError **error)
{
    const char *name = archive_entry_pathname(entry);
    g_autofree char *path = path_normalize(name);
    SnapshotFile file = {.object = "", .type = FS_OTHER};
    bool stored = true;

    if (path == NULL || (g_ascii_isalpha(name[0]) && g_str_has_prefix(name + 1, ":/")))
        return fail_escape(unpacking, "a name", name, error);
    if (archive_entry_filetype(entry) == AE_IFDIR || *path == '\0' || is_litter(path))
        return true;
    if (archive_entry_hardlink(entry) != NULL)
        stored = store_hard_link(unpacking, path, archive_entry_hardlink(entry), &file, error);
    else if (archive_entry_filetype(entry) == AE_IFLNK && archive_entry_symlink(entry) != NULL)
        stored = store_link(unpacking, path, archive_entry_symlink(entry), &file, error);
    else if (archive_entry_filetype(entry) == AE_IFREG)
        stored = store_file(unpacking, entry, &file, error);
    if (stored)
        g_hash_table_insert(unpacking->files, g_steal_pointer(&path),
                            g_memdup2(&file, sizeof file));
    return stored;
}

/* A lone "skills/" or ".claude/" is content, unless it holds a manifest. */
static bool
is_wrapper(GHashTable *files, const char *folder)
{
    static const char *const content[] = {"agents",  "commands", "hooks",  "instructions",
                                          "prompts", "rules",    "skills", NULL};
    static const char *const manifests[] = {MANIFEST_NAME, ".claude-plugin/plugin.json",
                                            ".claude-plugin/marketplace.json"};

    for (gsize i = 0; i < G_N_ELEMENTS(manifests); i++) {
        g_autofree char *manifest = path_join(folder, manifests[i]);

        if (g_hash_table_contains(files, manifest))
            return true;
    }
    return *folder != '.' && !g_strv_contains(content, folder);
}

/* The length, with its slash, of the folder that wraps every path. 0 if there is none. */
static size_t
wrapper_length(GHashTable *files, const char *const *paths)
{
    if (paths[0] == NULL)
        return 0;
    g_autofree char *top = g_strndup(paths[0], strcspn(paths[0], "/"));
    for (; *paths != NULL; paths++) {
        const char *rest = path_below(*paths, top);

        if (text_is_empty(rest))
            return 0;
    }
    return is_wrapper(files, top) ? strlen(top) + 1 : 0;
}

static bool
lies_below_a_file(GHashTable *files, const char *path)
{
    g_autofree char *folder = g_strdup(path);

    for (char *slash; (slash = strrchr(folder, '/')) != NULL;) {
        *slash = '\0';
        if (g_hash_table_contains(files, folder))
            return true;
    }
    return false;
}

static bool
add_files(const Unpacking *unpacking, GError **error)
{
    g_autofree const char **paths =
        (const char **)g_hash_table_get_keys_as_array(unpacking->files, NULL);
    size_t wrapper = wrapper_length(unpacking->files, paths);

    for (const char **path = paths; *path != NULL; path++) {
        SnapshotFile *file = g_hash_table_lookup(unpacking->files, *path);

        if (path_depth(*path) > LIMIT_NESTING)
            return fail_limit(error, unpacking->shown, "nesting", LIMIT_NESTING);
        if (lies_below_a_file(unpacking->files, *path))
            return fail(error, E_UNSAFE, "%s holds an entry below a link or a file: %s",
                        unpacking->shown, *path);
        file->path = *path + wrapper;
        snapshot_add(unpacking->writer, file);
    }
    return true;
}

bool
unpack(const char *path, const char *shown, SnapshotWriter *writer, GError **error)
{
    G_GNUC_UNUSED g_auto(Utf8Locale) locale = utf8_locale_enter();
    g_autoptr(Reader) reader = archive_read_new();
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Unpacking unpacking = {path, shown, reader, writer, files, 0, 0, false};
    struct archive_entry *entry = NULL;

    if (!open_reader(&unpacking, error))
        return false;
    while (next_entry(&unpacking, &entry, error)) {
        if (entry == NULL)
            return add_files(&unpacking, error);
        if (unpacking.bytes > SURVEY_PAST_BYTES && !unpacking.surveyed &&
            !survey(&unpacking, error))
            return false;
        if (!store_entry(&unpacking, entry, error))
            return false;
    }
    return false;
}
