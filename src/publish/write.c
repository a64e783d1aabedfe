#include "publish/write.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/write.h"
#include "doc/document.h"
#include "source/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>

/* 26 October 1985, as in npm's tarballs: some tools take a time of 0 for "none". */
#define FIXED_TIME 499162500

typedef struct archive Writer;
typedef struct archive_entry Header;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Header, archive_entry_free)

static la_ssize_t
append_output(G_GNUC_UNUSED Writer *writer, void *out, const void *data, size_t size)
{
    g_string_append_len(out, data, (gssize)size);
    return (la_ssize_t)size;
}

static bool
fail_archive(Writer *writer, GError **error)
{
    return fail(error, E_IO, "cannot make the tarball: %s", archive_error_string(writer));
}

static bool
add_entry(Writer *writer, const Asset *file, const char *wrapper, GError **error)
{
    g_autoptr(GBytes) bytes = content_read(file->content, error);
    g_autoptr(Header) header = archive_entry_new();
    g_autofree char *path = path_join(wrapper, file->path);
    Slice data = slice_of_bytes(bytes);

    if (bytes == NULL)
        return false;
    archive_entry_set_pathname(header, path);
    archive_entry_set_mode(header, AE_IFREG | (file->executable ? 0755 : 0644));
    archive_entry_set_size(header, (la_int64_t)data.size);
    archive_entry_set_mtime(header, FIXED_TIME, 0);
    return (archive_write_header(writer, header) >= ARCHIVE_WARN &&
            archive_write_data(writer, data.data, data.size) == (la_ssize_t)data.size) ||
           fail_archive(writer, error);
}

GBytes *
tarball_of(const GPtrArray *files, const char *wrapper, GError **error)
{
    G_GNUC_UNUSED g_auto(Utf8Locale) locale = utf8_locale_enter();
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(Writer) writer = archive_write_new();

    archive_write_set_format_pax_restricted(writer);
    archive_write_add_filter_gzip(writer);
    archive_write_set_filter_option(writer, "gzip", "timestamp", NULL);
    archive_write_set_bytes_in_last_block(writer, 1);
    bool made = archive_write_open(writer, out, NULL, append_output, NULL) == ARCHIVE_OK ||
                fail_archive(writer, error);
    for (guint i = 0; made && i < files->len; i++)
        made = add_entry(writer, files->pdata[i], wrapper, error);
    if (!made || !(archive_write_close(writer) == ARCHIVE_OK || fail_archive(writer, error)))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&out));
}

static bool
put_file(const char *path, GBytes *bytes, GFileSetContentsFlags flags, int mode, GError **error)
{
    return make_parent_folders(path, 0777, error) &&
           file_write(path, slice_of_bytes(bytes), flags, mode, error);
}

bool
write_file(const char *path, GBytes *bytes, int mode, GError **error)
{
    g_autofree char *real = fs_real_path(path);

    return put_file(real != NULL ? real : path, bytes,
                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode,
                    error);
}

/* A hidden folder beside `path`, and so on its file system. */
static Scratch *
scratch_beside(const char *path, GError **error)
{
    g_autofree char *parent = path_parent(path);

    return make_parent_folders(path, 0777, error) ? scratch_new(parent, ".outfit-", error) : NULL;
}

bool
write_folder(const char *path, const GPtrArray *files, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_beside(path, error);

    if (scratch == NULL)
        return false;
    g_autofree char *staged = path_join(scratch, "new");
    g_autofree char *displaced = path_join(scratch, "old");
    for (guint i = 0; i < files->len; i++) {
        const Asset *file = files->pdata[i];
        g_autofree char *place = path_join(staged, file->path);
        g_autoptr(GBytes) bytes = content_read(file->content, error);

        if (bytes == NULL || !put_file(place, bytes, G_FILE_SET_CONTENTS_NONE,
                                       file->executable ? 0777 : 0666, error))
            return false;
    }
    if (rename(path, displaced) != 0 && errno != ENOENT)
        return fail_errno(error, "replace", path);
    if (rename(staged, path) == 0)
        return true;
    fail_errno(error, "write", path);
    rename(displaced, path);
    return false;
}

bool
remove_folder(const char *path, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_beside(path, error);
    g_autofree char *displaced = scratch == NULL ? NULL : path_join(scratch, "old");

    return scratch != NULL && (rename(path, displaced) == 0 || fail_errno(error, "remove", path));
}

void
add_json_file(GPtrArray *files, const char *path, const Node *document)
{
    g_autoptr(Content) content = content_new_take(document_text(FORMAT_JSON, document));

    g_ptr_array_add(files, asset_new(path, content, false));
}
