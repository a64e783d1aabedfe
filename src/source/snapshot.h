/* One revision of a remote source in the cache, readable with no other program.
 *
 * A snapshot is a folder of two files. `data` holds the bytes of files end to end and only grows.
 * `index` lists every file by path, whether or not its bytes are there yet, and is replaced by
 * rename. Both are checksummed, so damage shows when it is read and readers need no lock. */
#pragma once

#include "base/fs.h"

typedef struct {
    guint64 offset;
    guint64 size;
    guint64 checksum;
    guint64 stored; /* 0 until downloaded. A file past the size limit has a size, and no bytes. */
} Blob;

typedef struct {
    const char *path;
    const char *object; /* What the origin calls the bytes, to ask for them later. May be "". */
    FsType type;        /* FS_FILE, FS_LINK (its bytes are its target) or FS_OTHER. */
    bool executable;
    Blob blob;
} SnapshotFile;

typedef struct Snapshot Snapshot;

/* NULL if it is absent, or its index is damaged. */
Snapshot *snapshot_load(const char *folder);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* Files are sorted by path. The strings of a SnapshotFile last until the snapshot changes. */
guint snapshot_length(const Snapshot *snapshot);
SnapshotFile snapshot_at(const Snapshot *snapshot, guint index);
guint snapshot_seek(const Snapshot *snapshot, const char *path); /* The first not before `path`. */
bool snapshot_find(const Snapshot *snapshot, const char *path, SnapshotFile *file);

/* Followed by a NUL that the size leaves out. NULL if the bytes are missing or damaged. */
GBytes *snapshot_read(const char *folder, const Blob *blob);

/* The right to change a snapshot, held by one thread of one run at a time. */
typedef struct SnapshotWriter SnapshotWriter;

SnapshotWriter *snapshot_writer_open(const char *folder, GError **error);
void snapshot_writer_free(SnapshotWriter *writer); /* Drops what is not committed. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SnapshotWriter, snapshot_writer_free)

/* The files so far. NULL if there is no sound snapshot, and snapshot_restart has to begin one. */
const Snapshot *snapshot_writer_files(const SnapshotWriter *writer);
bool snapshot_restart(SnapshotWriter *writer, GError **error);

/* Bytes are written piece by piece, and then closed off as one blob. */
bool snapshot_write(SnapshotWriter *writer, const void *data, size_t size, GError **error);
Blob snapshot_end_blob(SnapshotWriter *writer);

void snapshot_add(SnapshotWriter *writer, const SnapshotFile *file); /* Copies. */
void snapshot_set_blob(SnapshotWriter *writer, guint index, const Blob *blob);

/* Saves the index and hands over the snapshot. */
Snapshot *snapshot_commit(SnapshotWriter *writer, GError **error);
