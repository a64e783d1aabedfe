/* SHA-256, the one digest of locks, receipts and caches. */
#pragma once

#include <glib.h>
#include <nettle/sha2.h>
#include <stdbool.h>

#define DIGEST_HEX_LENGTH 64

typedef struct {
    guint8 bytes[SHA256_DIGEST_SIZE];
} Digest;

typedef struct {
    char text[DIGEST_HEX_LENGTH + 1];
} DigestHex;

typedef struct {
    struct sha256_ctx state;
} Hasher;

void hasher_init(Hasher *hasher);
void hasher_add(Hasher *hasher, const void *data, size_t size);
/* Adds the terminator too, so that neighbouring fields cannot run together. NULL is allowed. */
void hasher_add_field(Hasher *hasher, const char *text);
Digest hasher_finish(Hasher *hasher);

Digest digest_of(const void *data, size_t size);
Digest digest_of_string(const char *text);
Digest digest_of_bytes(GBytes *bytes);
/* The digest that a text has with LF line ends, which git's conversions do not change. `raw` is
 * that of `bytes` as they are, and the answer for a binary file. */
Digest digest_of_text(GBytes *bytes, const Digest *raw);
bool digest_equal(const Digest *a, const Digest *b);
DigestHex digest_hex(const Digest *digest);
/* Reads exactly DIGEST_HEX_LENGTH characters, stopping early at anything that is not a digit. */
bool digest_parse(const char *hex, Digest *digest);

/* A table with digests for keys, which it copies. */
GHashTable *digest_table_new(void);
void digest_table_set(GHashTable *table, const Digest *digest, void *value);
