/* What every source that arrives as one archive shares. */
#pragma once

#include "source/http.h"
#include "source/origin.h"

#include <nettle/nettle-meta.h>

/* Sends `request` for `fetch->url`. Returns the saved file, which lasts as long as its scratch. */
char *archive_save(Fetch *fetch, HttpRequest request, GError **error);

/* The digest of a file of any size, by one of nettle's hashes. */
GBytes *archive_hash(const char *path, const struct nettle_hash *hash, GError **error);

char *hex_of_bytes(GBytes *bytes);
