/* Reading tar, gzipped tar and zip. No entry's name ever reaches the file system. */
#pragma once

#include "source/snapshot.h"

#include <locale.h>

/* Adds the files of the archive at `path`, less a single folder that wraps them all. An entry or a
 * link that leaves the archive is E_UNSAFE. `shown` is what messages call the archive. */
bool unpack(const char *path, const char *shown, SnapshotWriter *writer, GError **error);

/* libarchive converts names through the locale. This thread has a UTF-8 one until it is cleared. */
typedef struct {
    locale_t ours;
    locale_t before;
} Utf8Locale;

Utf8Locale utf8_locale_enter(void);
void utf8_locale_clear(Utf8Locale *locale);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Utf8Locale, utf8_locale_clear)
