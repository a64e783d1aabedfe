#include "base/thread.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>

struct Thread {
    pthread_t handle;
    void (*run)(void *data);
    void *data;
#ifdef __GLIBC__
    cpu_set_t allowed; /* Empty if it may run anywhere from the start. */
#endif
};

#ifdef __GLIBC__

/* Linux often queues a new thread behind its parent, though another core is idle, and moves it only
 * some milliseconds later: longer than most of our jobs take. So it starts on any other core. */
static void
start_elsewhere(Thread *thread, pthread_attr_t *attributes)
{
    cpu_set_t others;
    int here = sched_getcpu();

    if (here < 0 || sched_getaffinity(0, sizeof others, &others) != 0 || CPU_COUNT(&others) < 2)
        return;
    thread->allowed = others;
    CPU_CLR(here, &others);
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

static void
run_anywhere(const Thread *thread)
{
    if (CPU_COUNT(&thread->allowed) > 0)
        sched_setaffinity(0, sizeof thread->allowed, &thread->allowed);
}

#else

static void
start_elsewhere(G_GNUC_UNUSED Thread *thread, G_GNUC_UNUSED pthread_attr_t *attributes)
{
}

static void
run_anywhere(G_GNUC_UNUSED const Thread *thread)
{
}

#endif

static void *
begin(void *data)
{
    const Thread *thread = data;

    run_anywhere(thread);
    thread->run(thread->data);
    return NULL;
}

Thread *
thread_start(void (*run)(void *data), void *data)
{
    g_autofree Thread *thread = g_new0(Thread, 1);
    pthread_attr_t attributes;

    thread->run = run;
    thread->data = data;
    pthread_attr_init(&attributes);
    start_elsewhere(thread, &attributes);
    /* A sandbox may forbid choosing cores. */
    gboolean started = pthread_create(&thread->handle, &attributes, begin, thread) == 0 ||
                       pthread_create(&thread->handle, NULL, begin, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started ? g_steal_pointer(&thread) : NULL;
}

void
thread_join(Thread *thread)
{
    pthread_join(thread->handle, NULL);
    g_free(thread);
}
