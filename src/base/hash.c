#include "base/hash.h"

#include "base/text.h"

#include <nettle/base16.h>
#include <string.h>

void
hasher_init(Hasher *hasher)
{
    sha256_init(&hasher->state);
}

void
hasher_add(Hasher *hasher, const void *data, size_t size)
{
    if (size > 0)
        sha256_update(&hasher->state, size, data);
}

void
hasher_add_field(Hasher *hasher, const char *text)
{
    if (text == NULL)
        hasher_add(hasher, "\xff", 1);
    else
        hasher_add(hasher, text, strlen(text) + 1);
}

Digest
hasher_finish(Hasher *hasher)
{
    Digest digest;

    sha256_digest(&hasher->state, sizeof digest.bytes, digest.bytes);
    return digest;
}

Digest
digest_of(const void *data, size_t size)
{
    Hasher hasher;

    hasher_init(&hasher);
    hasher_add(&hasher, data, size);
    return hasher_finish(&hasher);
}

Digest
digest_of_string(const char *text)
{
    return digest_of(text, strlen(text));
}

Digest
digest_of_bytes(GBytes *bytes)
{
    return digest_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

Digest
digest_of_text(GBytes *bytes, const Digest *raw)
{
    Slice text = slice_of_bytes(bytes);
    Hasher hasher;

    if (text.size == 0 || memchr(text.data, '\r', text.size) == NULL || slice_is_binary(text))
        return *raw;
    hasher_init(&hasher);
    for (Slice line; slice_next_line(&text, &line);) {
        hasher_add(&hasher, line.data, line.size);
        hasher_add(&hasher, "\n", text.data[-1] == '\n');
    }
    return hasher_finish(&hasher);
}

bool
digest_equal(const Digest *a, const Digest *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

DigestHex
digest_hex(const Digest *digest)
{
    DigestHex hex = {{0}};

    base16_encode_update(hex.text, sizeof digest->bytes, digest->bytes);
    return hex;
}

bool
digest_parse(const char *hex, Digest *digest)
{
    /* A table, because a no-op run reads one digest per installed file. 0 means "no digit". */
    static const guint8 value_plus_one[256] = {
        ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,
        ['6'] = 7,  ['7'] = 8,  ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
        ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    };

    for (size_t i = 0; i < sizeof digest->bytes; i++, hex += 2) {
        guint high = value_plus_one[(guchar)hex[0]];
        guint low = high == 0 ? 0 : value_plus_one[(guchar)hex[1]];

        if (low == 0)
            return false;
        digest->bytes[i] = (guint8)((high - 1) << 4 | (low - 1));
    }
    return true;
}

static guint
hash_key(gconstpointer digest)
{
    guint start;

    memcpy(&start, digest, sizeof start);
    return start;
}

static gboolean
keys_equal(gconstpointer a, gconstpointer b)
{
    return digest_equal(a, b);
}

GHashTable *
digest_table_new(void)
{
    return g_hash_table_new_full(hash_key, keys_equal, g_free, NULL);
}

void
digest_table_set(GHashTable *table, const Digest *digest, void *value)
{
    g_hash_table_insert(table, g_memdup2(digest, sizeof *digest), value);
}
