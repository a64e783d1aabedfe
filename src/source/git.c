/* From a commit to a snapshot: a shallow, partial fetch, read out with two more processes. */
#include "source/git.h"

#include "base/limits.h"
#include "base/text.h"
#include "source/url.h"

#include <string.h>

/* Small files come with the first fetch, as a round trip costs more than they do. When only one
 * folder is wanted, that is little more than links and manifests. */
#define FILTER_FOR_WHOLE "--filter=blob:limit=128k"
#define FILTER_FOR_FOLDER "--filter=blob:limit=8k"
#define LISTING_LIMIT (64 * MIB)

static char *
git_address(const Fetch *fetch, G_GNUC_UNUSED GError **error)
{
    g_autofree char *url = git_url(fetch);

    return url_without_secrets(url);
}

/* An old or dumb server sends neither a shallow history nor an object that it did not announce. */
static bool
wants_whole_fetch(const GError *problem)
{
    return strstr(problem->message, "unadvertised object") != NULL ||
           strstr(problem->message, "not support shallow") != NULL;
}

/* `wanted` is object ids, one to a line. */
static Scratch *
fetch_objects(const Fetch *fetch, const char *wanted, const char *filter, GError **error)
{
    const char *argv[] = {"fetch", "--quiet",   "--no-tags", "--no-recurse-submodules",
                          filter,  "--depth=1", "--stdin",   "--no-write-fetch-head",
                          "--",    GIT_REMOTE,  NULL};
    g_autoptr(GBytes) input = g_bytes_new_static(wanted, strlen(wanted));
    g_autoptr(Scratch) repository = git_repository_new(fetch, error);
    g_autoptr(GError) problem = NULL;

    if (repository == NULL)
        return NULL;
    if (git_run(fetch, repository, &(ProcessSpec){.argv = argv, .input = input}, NULL, &problem))
        return g_steal_pointer(&repository);
    if (!wants_whole_fetch(problem)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    g_autoptr(Scratch) whole = git_repository_new(fetch, error);
    if (whole == NULL || !git_fetch_everything(fetch, whole, "--no-filter", error))
        return NULL;
    return g_steal_pointer(&whole);
}

typedef struct {
    const Fetch *fetch;
    SnapshotWriter *writer;
    GString *entry; /* What has come of the current one. */
    guint files;
    guint64 bytes;
} Listing;

/* "MODE TYPE OBJECT\tPATH" */
static bool
add_entry(Listing *listing, GError **error)
{
    char *mode = listing->entry->str;
    char *tab = strchr(mode, '\t');

    if (tab == NULL)
        return fail(error, E_NETWORK, "git listed %s in an unknown form", listing->fetch->shown);
    *tab = '\0';
    if (g_str_has_prefix(mode, "04"))
        return true;
    if (++listing->files > LIMIT_PACKAGE_FILES)
        return fail_limit(error, listing->fetch->shown, "files in a package", LIMIT_PACKAGE_FILES);
    snapshot_add(listing->writer, &(SnapshotFile){
                                      .path = tab + 1,
                                      .object = strrchr(mode, ' ') + 1,
                                      .type = g_str_has_prefix(mode, "10")   ? FS_FILE
                                              : g_str_has_prefix(mode, "12") ? FS_LINK
                                                                             : FS_OTHER,
                                      .executable = g_str_has_prefix(mode, "1007"),
                                  });
    return true;
}

static bool
take_listing(const char *data, gsize size, void *context, GError **error)
{
    Listing *listing = context;

    /* Folders are listed too, so that a few trees that repeat each other end here. */
    listing->bytes += size;
    if (listing->bytes > LISTING_LIMIT)
        return fail_limit(error, listing->fetch->shown, "files in a package", LIMIT_PACKAGE_FILES);
    for (const char *end = data + size; data < end; data++) {
        size_t piece = strnlen(data, (size_t)(end - data));

        g_string_append_len(listing->entry, data, (gssize)piece);
        data += piece;
        if (data == end)
            break;
        if (!add_entry(listing, error))
            return false;
        g_string_truncate(listing->entry, 0);
    }
    return true;
}

static bool
list_files(const Fetch *fetch, const Scratch *repository, SnapshotWriter *writer, GError **error)
{
    const char *argv[] = {"ls-tree", "-r", "-t", "-z", fetch->revision, NULL};
    g_autoptr(GString) entry = g_string_new(NULL);
    Listing listing = {.fetch = fetch, .writer = writer, .entry = entry};
    ProcessSpec spec = {.argv = argv, .on_output = take_listing, .context = &listing};

    return git_run(fetch, repository, &spec, NULL, error);
}

/* Reads what `git cat-file --batch` writes: "OBJECT TYPE SIZE\n", the bytes, and "\n". */
typedef struct {
    const Fetch *fetch;
    SnapshotWriter *writer;
    GHashTable *blobs; /* The object ids that the snapshot lacks, each to its Blob. */
    GString *header;
    Blob *storing; /* NULL while an object is passed over. */
    guint64 left;  /* Of the object, with its newline. */
    guint64 total;
} Batch;

static bool
begin_object(Batch *batch, GError **error)
{
    const char *last_space = strrchr(batch->header->str, ' ');
    guint64 size = last_space == NULL ? 0 : g_ascii_strtoull(last_space, NULL, 10);

    g_string_truncate(batch->header, strcspn(batch->header->str, " "));
    batch->storing = g_hash_table_lookup(batch->blobs, batch->header->str);
    batch->left = size + 1;
    g_string_truncate(batch->header, 0);
    if (batch->storing != NULL && size > LIMIT_FILE_BYTES) {
        *batch->storing = (Blob){.size = size, .stored = true};
        batch->storing = NULL;
    }
    batch->total += batch->storing == NULL ? 0 : size;
    return batch->total <= LIMIT_PACKAGE_BYTES ||
           fail_limit(error, batch->fetch->shown, "package size", LIMIT_PACKAGE_BYTES);
}

static bool
continue_object(Batch *batch, const char *data, size_t size, GError **error)
{
    batch->left -= size;
    if (batch->storing == NULL)
        return true;
    if (!snapshot_write(batch->writer, data, size - (batch->left == 0), error))
        return false;
    if (batch->left == 0)
        *batch->storing = snapshot_end_blob(batch->writer);
    return true;
}

static bool
take_objects(const char *data, gsize size, void *context, GError **error)
{
    Batch *batch = context;

    for (const char *end = data + size; data < end;) {
        size_t piece = (size_t)MIN(batch->left, (guint64)(end - data));

        if (piece > 0 && !continue_object(batch, data, piece, error))
            return false;
        if (piece == 0 && *data != '\n')
            g_string_append_c(batch->header, *data);
        else if (piece == 0 && !begin_object(batch, error))
            return false;
        data += MAX(piece, 1);
    }
    return true;
}

/* Asks for what the repository has, never by name, which would fetch the rest one by one. */
static bool
store_objects(const Fetch *fetch, const Scratch *repository, SnapshotWriter *writer, GError **error)
{
    const char *argv[] = {"cat-file", "--batch", "--batch-all-objects", "--unordered", NULL};
    const Snapshot *files = snapshot_writer_files(writer);
    g_autoptr(GHashTable) blobs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GString) header = g_string_new(NULL);
    Batch batch = {.fetch = fetch, .writer = writer, .blobs = blobs, .header = header};
    ProcessSpec spec = {.argv = argv, .on_output = take_objects, .context = &batch};

    for (guint i = 0; i < snapshot_length(files); i++) {
        SnapshotFile file = snapshot_at(files, i);

        if (!file.blob.stored)
            g_hash_table_insert(blobs, (char *)file.object, g_new0(Blob, 1));
    }
    if (!git_run(fetch, repository, &spec, NULL, error))
        return false;
    for (guint i = 0; i < snapshot_length(files); i++) {
        const Blob *blob = g_hash_table_lookup(blobs, snapshot_at(files, i).object);

        if (blob != NULL && blob->stored)
            snapshot_set_blob(writer, i, blob);
    }
    return true;
}

static bool
git_download(Fetch *fetch, SnapshotWriter *writer, GError **error)
{
    const char *filter = fetch->source->subpath == NULL ? FILTER_FOR_WHOLE : FILTER_FOR_FOLDER;
    g_autoptr(Scratch) repository = fetch_objects(fetch, fetch->revision, filter, error);

    return repository != NULL && list_files(fetch, repository, writer, error) &&
           store_objects(fetch, repository, writer, error);
}

static bool
git_download_more(Fetch *fetch, SnapshotWriter *writer, const GPtrArray *objects, GError **error)
{
    g_autofree char *wanted = strings_join(objects, "\n");
    g_autoptr(Scratch) repository = fetch_objects(fetch, wanted, "--filter=blob:none", error);

    return repository != NULL && store_objects(fetch, repository, writer, error);
}

const Origin GIT_ORIGIN = {
    .address = git_address,
    .is_revision = git_is_commit,
    .versions = git_tags,
    .resolve = git_resolve,
    .download = git_download,
    .download_more = git_download_more,
};
