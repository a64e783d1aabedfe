#include "base/content.h"

#include "base/fs.h"
#include "base/hidden.h"
#include "base/limits.h"

struct Content {
    GBytes *bytes; /* NULL for a file. */
    char *path;
    ContentLoader load;
    void *data;
    GDestroyNotify release;
    guint64 size;
    GMutex mutex;
    bool hashed;
    Digest digest;
    Digest text_digest;
    bool hides_instructions;
};

Content *
content_new(GBytes *bytes)
{
    Content *content = g_atomic_rc_box_new0(Content);

    content->bytes = g_bytes_ref(bytes);
    content->size = g_bytes_get_size(bytes);
    g_mutex_init(&content->mutex);
    return content;
}

Content *
content_new_take(GString *text)
{
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);

    return content_new(bytes);
}

static GBytes *
load_file(G_GNUC_UNUSED void *data, const char *path, GError **error)
{
    return fs_read(path, LIMIT_FILE_BYTES, error);
}

Content *
content_new_file(const char *absolute_path, guint64 size)
{
    return content_new_lazy(absolute_path, size, load_file, NULL, NULL);
}

Content *
content_new_lazy(const char *path, guint64 size, ContentLoader load, void *data,
                 GDestroyNotify release)
{
    Content *content = g_atomic_rc_box_new0(Content);

    content->path = g_strdup(path);
    content->load = load;
    content->data = data;
    content->release = release;
    content->size = size;
    g_mutex_init(&content->mutex);
    return content;
}

Content *
content_ref(Content *content)
{
    return g_atomic_rc_box_acquire(content);
}

static void
content_clear(gpointer data)
{
    Content *content = data;

    g_bytes_unref(content->bytes);
    g_free(content->path);
    if (content->release != NULL)
        content->release(content->data);
    g_mutex_clear(&content->mutex);
}

void
content_unref(Content *content)
{
    if (content != NULL)
        g_atomic_rc_box_release_full(content, content_clear);
}

guint64
content_size(const Content *content)
{
    return content->size;
}

static bool
known_digest(Content *content, Digest *digest)
{
    g_mutex_lock(&content->mutex);
    bool hashed = content->hashed;
    *digest = content->digest;
    g_mutex_unlock(&content->mutex);
    return hashed;
}

static GBytes *
load(const Content *content, GError **error)
{
    if (content->bytes != NULL)
        return g_bytes_ref(content->bytes);
    return content->load(content->data, content->path, error);
}

GBytes *
content_read(Content *content, GError **error)
{
    Digest digest;

    if (known_digest(content, &digest))
        return content_read_hashed(content, &digest, error);
    return load(content, error);
}

GBytes *
content_read_hashed(Content *content, Digest *digest, GError **error)
{
    g_autoptr(GBytes) bytes = load(content, error);

    if (bytes == NULL)
        return NULL;
    bool known = known_digest(content, digest);
    if (known && content->bytes != NULL)
        return g_steal_pointer(&bytes);
    *digest = digest_of_bytes(bytes);
    Digest text_digest = digest_of_text(bytes, digest);
    bool hides = !known && text_hides_instructions(slice_of_bytes(bytes));

    g_mutex_lock(&content->mutex);
    bool changed = content->hashed && !digest_equal(digest, &content->digest);
    if (!content->hashed) {
        content->digest = *digest;
        content->text_digest = text_digest;
        content->hides_instructions = hides;
    }
    content->hashed = true;
    g_mutex_unlock(&content->mutex);

    if (changed) {
        fail(error, E_CHANGED, "%s changed while it was being read", content->path);
        return NULL;
    }
    return g_steal_pointer(&bytes);
}

Content *
content_in_memory(Content *content, GError **error)
{
    Digest digest;
    g_autoptr(GBytes) bytes = content_read_hashed(content, &digest, error);

    if (bytes == NULL)
        return NULL;
    Content *held = content_new(bytes);
    held->hashed = true;
    held->digest = digest;
    held->text_digest = content->text_digest;
    held->hides_instructions = content->hides_instructions;
    return held;
}

bool
content_digest(Content *content, Digest *digest, GError **error)
{
    if (known_digest(content, digest))
        return true;
    g_autoptr(GBytes) bytes = content_read_hashed(content, digest, error);
    return bytes != NULL;
}

bool
content_text_digest(Content *content, Digest *digest, GError **error)
{
    if (!content_digest(content, digest, error))
        return false;
    *digest = content->text_digest;
    return true;
}

bool
content_hides_instructions(Content *content, bool *hides, GError **error)
{
    Digest digest;

    if (!content_digest(content, &digest, error))
        return false;
    *hides = content->hides_instructions;
    return true;
}

void
content_hash_if_held(Content *content)
{
    Digest digest;

    if (content->bytes != NULL)
        content_digest(content, &digest, NULL);
}
