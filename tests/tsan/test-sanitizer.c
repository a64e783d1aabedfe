/* Shows that the ThreadSanitizer build tells a race from none. */
#include "base/parallel.h"

#define THREADS 2

typedef struct {
    GMutex *mutex; /* NULL to race. */
    bool use_table;
    GHashTable *table;
    guint count;
    gint turn;
} Shared;

/* The threads take turns, by relaxed atomics, which the sanitizer does not count as an order. */
static bool
touch(guint index, void *data, G_GNUC_UNUSED GError **error)
{
    Shared *shared = data;

    __atomic_fetch_add(&shared->turn, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&shared->turn, __ATOMIC_RELAXED) < THREADS + (gint)index)
        g_thread_yield();
    if (shared->mutex != NULL)
        g_mutex_lock(shared->mutex);
    if (shared->use_table)
        g_hash_table_add(shared->table, shared);
    else
        shared->count++;
    if (shared->mutex != NULL)
        g_mutex_unlock(shared->mutex);
    __atomic_fetch_add(&shared->turn, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&shared->turn, __ATOMIC_RELAXED) < 2 * THREADS)
        g_thread_yield();
    return true;
}

static void
check(bool use_table, bool locked)
{
    if (g_test_subprocess()) {
        g_autoptr(GHashTable) table = g_hash_table_new(NULL, NULL);
        GMutex mutex = {0};
        Shared shared = {.mutex = locked ? &mutex : NULL, .use_table = use_table, .table = table};

        g_unsetenv("OUTFIT_THREADS");
        parallel_wait(THREADS, THREADS, touch, &shared, NULL);
        return;
    }
    g_test_trap_subprocess(NULL, 0, 0);
    if (locked)
        g_test_trap_assert_passed();
    else
        g_test_trap_assert_stderr("*ThreadSanitizer: data race*");
}

static void
test_field(gconstpointer locked)
{
    check(false, locked != NULL);
}

static void
test_table(gconstpointer locked)
{
    check(true, locked != NULL);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/sanitizer/field/racing", NULL, test_field);
    g_test_add_data_func("/sanitizer/field/locked", "locked", test_field);
    g_test_add_data_func("/sanitizer/table/racing", NULL, test_table);
    g_test_add_data_func("/sanitizer/table/locked", "locked", test_table);
    return g_test_run();
}
