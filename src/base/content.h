/* The bytes of one file, in memory or still on disk. Shared by reference from a source to every
 * output that copies it, so that a large install reads and hashes each file once and holds few of
 * them at a time. Every function is thread-safe. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

typedef struct Content Content;

Content *content_new(GBytes *bytes); /* Adds its own reference. */
Content *content_new_take(GString *text);
Content *content_new_file(const char *absolute_path, guint64 size);

/* Bytes that `load` fetches whenever they are read. Takes `data`; `path` is for messages. */
typedef GBytes *(*ContentLoader)(void *data, const char *path, GError **error);
Content *content_new_lazy(const char *path, guint64 size, ContentLoader load, void *data,
                          GDestroyNotify release);

Content *content_ref(Content *content);
void content_unref(Content *content);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Content, content_unref)

guint64 content_size(const Content *content);

/* A file is read anew on each call. Once its digest is known, other bytes are E_CHANGED. */
GBytes *content_read(Content *content, GError **error);

/* Reads, and remembers the digest of what was read. */
GBytes *content_read_hashed(Content *content, Digest *digest, GError **error);

/* A new Content that holds the bytes and knows their digest, for what is read more than once. */
Content *content_in_memory(Content *content, GError **error);

/* Learns the digest if that takes no read. */
void content_hash_if_held(Content *content);

/* Reads only if the digest is not known yet. */
bool content_digest(Content *content, Digest *digest, GError **error);
bool content_text_digest(Content *content, Digest *digest, GError **error); /* digest_of_text. */

/* As text_hides_instructions. Learnt with the digest, so that it costs no read of its own. */
bool content_hides_instructions(Content *content, bool *hides, GError **error);
