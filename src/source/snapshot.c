#include "source/snapshot.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "base/write.h"
#include "source/cache.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

/* The index is a Header, the Records and their strings, in this machine's byte order. */
typedef struct {
    guint64 checksum; /* Of all that follows it. */
    guint64 count;
} Header;

typedef struct {
    Blob blob;
    guint32 path; /* These two are offsets into the strings. */
    guint32 object;
    guint32 type;
    guint32 executable;
} Record;

struct Snapshot {
    GArray *records;
    GString *strings;
};

struct SnapshotWriter {
    char *index_path;
    char *data_path;
    FILE *data; /* Holds the lock. */
    Snapshot *snapshot;
    guint64 committed; /* How much of the data the saved index may refer to. */
    Blob blob;         /* The one being written. */
    XXH3_state_t *hash;
};

static Snapshot *
snapshot_new(void)
{
    Snapshot *snapshot = g_new(Snapshot, 1);

    snapshot->records = g_array_new(FALSE, FALSE, sizeof(Record));
    snapshot->strings = g_string_new(NULL);
    return snapshot;
}

void
snapshot_free(Snapshot *snapshot)
{
    if (snapshot == NULL)
        return;
    g_array_unref(snapshot->records);
    g_string_free(snapshot->strings, TRUE);
    g_free(snapshot);
}

static guint64
index_checksum(Slice index)
{
    size_t start = offsetof(Header, count);

    return XXH3_64bits(index.data + start, index.size - start);
}

Snapshot *
snapshot_load(const char *folder)
{
    g_autofree char *path = path_join(folder, "index");
    g_autoptr(GBytes) bytes = fs_read(path, LIMIT_FILE_BYTES, NULL);
    Slice index = slice_of_bytes(bytes);
    Header header;

    if (index.size < sizeof header)
        return NULL;
    memcpy(&header, index.data, sizeof header);
    if (header.checksum != index_checksum(index) ||
        header.count > (index.size - sizeof header) / sizeof(Record))
        return NULL;

    Snapshot *snapshot = snapshot_new();
    size_t strings_start = sizeof header + header.count * sizeof(Record);
    g_array_append_vals(snapshot->records, index.data + sizeof header, (guint)header.count);
    g_string_append_len(snapshot->strings, index.data + strings_start,
                        (gssize)(index.size - strings_start));
    return snapshot;
}

guint
snapshot_length(const Snapshot *snapshot)
{
    return snapshot->records->len;
}

static const char *
string_at(const Snapshot *snapshot, guint32 offset)
{
    return snapshot->strings->str + MIN(offset, snapshot->strings->len);
}

SnapshotFile
snapshot_at(const Snapshot *snapshot, guint index)
{
    const Record *record = &g_array_index(snapshot->records, Record, index);

    return (SnapshotFile){
        .path = string_at(snapshot, record->path),
        .object = string_at(snapshot, record->object),
        .type = record->type,
        .executable = record->executable != 0,
        .blob = record->blob,
    };
}

guint
snapshot_seek(const Snapshot *snapshot, const char *path)
{
    guint low = 0;

    for (guint high = snapshot_length(snapshot); low < high;) {
        guint middle = low + (high - low) / 2;

        if (strcmp(snapshot_at(snapshot, middle).path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool
snapshot_find(const Snapshot *snapshot, const char *path, SnapshotFile *file)
{
    guint index = snapshot_seek(snapshot, path);

    if (index == snapshot_length(snapshot))
        return false;
    *file = snapshot_at(snapshot, index);
    return g_str_equal(file->path, path);
}

GBytes *
snapshot_read(const char *folder, const Blob *blob)
{
    g_autofree char *path = path_join(folder, "data");

    if (!blob->stored || blob->size > LIMIT_FILE_BYTES)
        return NULL;
    /* Opened each time: a run may hold more snapshots than it may have open files. */
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    g_autofree char *data = g_malloc(blob->size + 1);
    ssize_t count = pread(fd, data, blob->size, (off_t)blob->offset);
    close(fd);
    if (count != (ssize_t)blob->size || XXH3_64bits(data, blob->size) != blob->checksum)
        return NULL;
    data[blob->size] = '\0';
    return g_bytes_new_take(g_steal_pointer(&data), blob->size);
}

static void
start_blob(SnapshotWriter *writer, guint64 offset)
{
    writer->blob = (Blob){.offset = offset, .stored = true};
    XXH3_64bits_reset(writer->hash);
}

SnapshotWriter *
snapshot_writer_open(const char *folder, GError **error)
{
    g_autoptr(SnapshotWriter) writer = g_new0(SnapshotWriter, 1);

    writer->index_path = path_join(folder, "index");
    writer->data_path = path_join(folder, "data");
    writer->hash = XXH3_createState();
    if (!cache_make_folder(folder, error))
        return NULL;
    writer->data = fopen(writer->data_path, "abe");
    if (writer->data == NULL) {
        fail_errno(error, "write", writer->data_path);
        return NULL;
    }
    /* Where locks do not work, checksums still catch two writers. */
    flock(fileno(writer->data), LOCK_EX);
    writer->snapshot = snapshot_load(folder);
    writer->committed = (guint64)lseek(fileno(writer->data), 0, SEEK_END);
    start_blob(writer, writer->committed);
    return g_steal_pointer(&writer);
}

static bool
drop_uncommitted(SnapshotWriter *writer)
{
    fflush(writer->data);
    return ftruncate(fileno(writer->data), (off_t)writer->committed) == 0;
}

void
snapshot_writer_free(SnapshotWriter *writer)
{
    if (writer == NULL)
        return;
    if (writer->data != NULL) {
        if (writer->blob.offset + writer->blob.size > writer->committed)
            drop_uncommitted(writer);
        /* A program that another thread is starting may share the descriptor for a moment. */
        flock(fileno(writer->data), LOCK_UN);
        fclose(writer->data);
    }
    snapshot_free(writer->snapshot);
    XXH3_freeState(writer->hash);
    g_free(writer->index_path);
    g_free(writer->data_path);
    g_free(writer);
}

const Snapshot *
snapshot_writer_files(const SnapshotWriter *writer)
{
    return writer->snapshot;
}

bool
snapshot_restart(SnapshotWriter *writer, GError **error)
{
    /* ext4 writes a file out as it is closed if it was ever truncated, even from nothing. */
    bool is_empty = writer->blob.offset + writer->blob.size == 0;

    snapshot_free(writer->snapshot);
    writer->snapshot = snapshot_new();
    writer->committed = 0;
    start_blob(writer, 0);
    return fs_remove_tree(writer->index_path, error) &&
           (is_empty || drop_uncommitted(writer) || fail_errno(error, "empty", writer->data_path));
}

bool
snapshot_write(SnapshotWriter *writer, const void *data, size_t size, GError **error)
{
    XXH3_64bits_update(writer->hash, data, size);
    writer->blob.size += size;
    return fwrite(data, 1, size, writer->data) == size ||
           fail_errno(error, "write", writer->data_path);
}

Blob
snapshot_end_blob(SnapshotWriter *writer)
{
    Blob blob = writer->blob;

    blob.checksum = XXH3_64bits_digest(writer->hash);
    start_blob(writer, blob.offset + blob.size);
    return blob;
}

static guint32
add_string(Snapshot *snapshot, const char *text)
{
    guint32 offset = (guint32)snapshot->strings->len;

    g_string_append_len(snapshot->strings, text, (gssize)strlen(text) + 1);
    return offset;
}

void
snapshot_add(SnapshotWriter *writer, const SnapshotFile *file)
{
    Record record = {.blob = file->blob, .type = file->type, .executable = file->executable};

    record.path = add_string(writer->snapshot, file->path);
    record.object = add_string(writer->snapshot, file->object);
    g_array_append_val(writer->snapshot->records, record);
}

void
snapshot_set_blob(SnapshotWriter *writer, guint index, const Blob *blob)
{
    g_array_index(writer->snapshot->records, Record, index).blob = *blob;
}

static int
compare_records(gconstpointer a, gconstpointer b, gpointer snapshot)
{
    return strcmp(string_at(snapshot, ((const Record *)a)->path),
                  string_at(snapshot, ((const Record *)b)->path));
}

Snapshot *
snapshot_commit(SnapshotWriter *writer, GError **error)
{
    Snapshot *snapshot = writer->snapshot;
    Header header = {.count = snapshot_length(snapshot)};
    g_autoptr(GString) index = g_string_new_len((const char *)&header, sizeof header);

    if (fflush(writer->data) != 0) {
        fail_errno(error, "write", writer->data_path);
        return NULL;
    }
    g_array_sort_with_data(snapshot->records, compare_records, snapshot);
    g_string_append_len(index, snapshot->records->data, (gssize)(header.count * sizeof(Record)));
    g_string_append_len(index, snapshot->strings->str, (gssize)snapshot->strings->len);
    header.checksum = index_checksum(slice_of_string(index));
    memcpy(index->str, &header, sizeof header);

    if (!file_write(writer->index_path, slice_of_string(index),
                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
                    error))
        return NULL;
    writer->committed = writer->blob.offset;
    return g_steal_pointer(&writer->snapshot);
}
