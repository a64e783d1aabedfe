#include "base/parallel.h"

#include "base/thread.h"

#define MOST_CORES 8

struct Crew {
    ParallelJob job;
    void *data;
    guint count;
    guint batch;
    gint next;
    gint failed;
    GMutex mutex;
    guint error_index;
    GError *error;
    Thread *ahead; /* That of parallel_ahead. */
};

static _Thread_local bool cores_are_busy;

static void
record_failure(Crew *crew, guint index, GError *error)
{
    g_atomic_int_set(&crew->failed, 1);
    g_mutex_lock(&crew->mutex);
    if (crew->error == NULL || index < crew->error_index) {
        g_clear_error(&crew->error);
        crew->error = g_steal_pointer(&error);
        crew->error_index = index;
    }
    g_mutex_unlock(&crew->mutex);
    g_clear_error(&error);
}

static void
work(gpointer data)
{
    Crew *crew = data;
    bool were_busy = cores_are_busy;

    cores_are_busy = true;
    while (!g_atomic_int_get(&crew->failed)) {
        guint first = (guint)g_atomic_int_add(&crew->next, (gint)crew->batch);

        if (first >= crew->count)
            break;
        for (guint i = first; i < MIN(first + crew->batch, crew->count); i++) {
            GError *error = NULL;

            if (!crew->job(i, crew->data, &error)) {
                record_failure(crew, i, error);
                break;
            }
        }
    }
    cores_are_busy = were_busy;
}

static bool
run_crew(guint count, guint threads, ParallelJob job, void *data, GError **error)
{
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    /* Neighbouring jobs touch the same folders, so a thread takes a run of them. */
    Crew crew = {.job = job, .data = data, .count = count, .batch = CLAMP(count / 128, 1, 64)};

    if (threads <= 1) {
        for (guint i = 0; i < count; i++) {
            if (!job(i, data, error))
                return false;
        }
        return true;
    }
    g_mutex_init(&crew.mutex);
    for (guint i = 1; i < threads; i++) {
        Thread *helper = thread_start(work, &crew);

        if (helper != NULL)
            g_ptr_array_add(helpers, helper);
    }
    work(&crew);
    for (guint i = 0; i < helpers->len; i++)
        thread_join(helpers->pdata[i]);
    g_mutex_clear(&crew.mutex);
    if (crew.error != NULL)
        g_propagate_error(error, crew.error);
    return !crew.failed;
}

/* 0 unless the user has chosen. */
static guint
chosen_threads(void)
{
    const char *setting = g_getenv("OUTFIT_THREADS");
    guint64 threads = 0;

    if (setting != NULL)
        g_ascii_string_to_unsigned(setting, 10, 1, 256, &threads, NULL);
    return (guint)threads;
}

static guint
usable_cores(void)
{
    guint chosen = chosen_threads();
    guint cores = g_get_num_processors();

    return chosen > 0 ? chosen : MIN(cores, MOST_CORES);
}

static guint
threads_for(guint count, guint grain)
{
    guint threads = cores_are_busy ? 1 : count / MAX(grain, 1);

    if (threads > 1) {
        guint cores = usable_cores();

        threads = MIN(threads, cores);
    }
    return threads;
}

bool
parallel_for(guint count, guint grain, ParallelJob job, void *data, GError **error)
{
    return run_crew(count, threads_for(count, grain), job, data, error);
}

bool
parallel_wait(guint count, guint width, ParallelJob job, void *data, GError **error)
{
    return run_crew(count, chosen_threads() == 1 ? 1 : MIN(count, width), job, data, error);
}

Crew *
parallel_ahead(guint count, guint grain, ParallelJob job, void *data)
{
    if (threads_for(count, grain) <= 1)
        return NULL;
    Crew *crew = g_new(Crew, 1);

    *crew = (Crew){.job = job, .data = data, .count = count, .batch = 1};
    g_mutex_init(&crew->mutex);
    crew->ahead = thread_start(work, crew);
    return crew;
}

void
parallel_stop(Crew *crew)
{
    if (crew == NULL)
        return;
    g_atomic_int_set(&crew->failed, 1);
    if (crew->ahead != NULL)
        thread_join(crew->ahead);
    g_clear_error(&crew->error);
    g_mutex_clear(&crew->mutex);
    g_free(crew);
}
