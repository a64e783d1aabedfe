/* Tells ThreadSanitizer what GLib does, as the system's GLib is not compiled for it.
 *
 * Its locks are futexes and its reference counts bare atomics, so the sanitizer would miss the
 * order that they give and report races that are none. And it would miss a real race on a
 * container. The linker sends these calls through here, GLib's own too, which is why GLib is linked
 * statically. Nothing is suppressed. */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

/* The names are the linker's. NOLINTBEGIN(bugprone-reserved-identifier) */
#define WRAPPER(type, name, parameters) \
    type __real_##name parameters;      \
    type __wrap_##name parameters;      \
    type __wrap_##name parameters

void __tsan_read1(const void *address);
void __tsan_write1(const void *address);

WRAPPER(void, g_mutex_lock, (GMutex * mutex))
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

WRAPPER(void, g_mutex_unlock, (GMutex * mutex))
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

WRAPPER(void, g_cond_wait, (GCond * condition, GMutex *mutex))
{
    __tsan_release(mutex);
    __real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

/* Whoever drops the last reference comes after all the others. */
WRAPPER(gboolean, g_atomic_ref_count_dec, (gatomicrefcount * count))
{
    __tsan_release(count);
    gboolean was_last = __real_g_atomic_ref_count_dec(count);
    if (was_last)
        __tsan_acquire(count);
    return was_last;
}

/* A call counts as a read or a write of its container, which is the first argument. */
#define ACCESS(kind, name, type, parameters, ...) \
    WRAPPER(type, name, parameters)               \
    {                                             \
        __tsan_##kind##1(it);                     \
        return __real_##name(it, __VA_ARGS__);    \
    }

/* clang-format off */
ACCESS(read, g_hash_table_lookup, void *, (GHashTable *it, void *key), key)
ACCESS(read, g_hash_table_contains, gboolean, (GHashTable *it, void *key), key)
ACCESS(read, g_hash_table_lookup_extended, gboolean,
       (GHashTable *it, void *key, void **found, void **value), key, found, value)
ACCESS(write, g_hash_table_add, gboolean, (GHashTable *it, void *key), key)
ACCESS(write, g_hash_table_remove, gboolean, (GHashTable *it, void *key), key)
ACCESS(write, g_hash_table_insert, gboolean, (GHashTable *it, void *key, void *value), key, value)
ACCESS(write, g_hash_table_replace, gboolean, (GHashTable *it, void *key, void *value), key, value)
ACCESS(write, g_ptr_array_add, void, (GPtrArray *it, void *item), item)
ACCESS(write, g_array_append_vals, void *, (GArray *it, void *items, guint count), items, count)
ACCESS(write, g_string_insert_len, void *,
       (GString *it, gssize at, char *text, gssize size), at, text, size)
ACCESS(write, g_string_append_len, void *, (GString *it, char *text, gssize size), text, size)
ACCESS(write, g_string_append, void *, (GString *it, char *text), text)
ACCESS(write, g_string_chunk_insert, char *, (GStringChunk *it, char *text), text)
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier) */
