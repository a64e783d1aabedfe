/* The one way in which outfit uses threads. */
#pragma once

#include "base/error.h"

typedef bool (*ParallelJob)(guint index, void *data, GError **error);

/* Calls `job` for each index below `count`, on one thread per `grain` jobs up to the number of
 * cores, so that small work starts no thread. After a failure no further job starts, and the
 * error of the lowest index is returned: the result is the same on any number of threads.
 * OUTFIT_THREADS overrides the number of cores. A call from within a job runs on its thread. */
bool parallel_for(guint count, guint grain, ParallelJob job, void *data, GError **error);

/* The same for jobs that wait on the disk, the network or a program: up to `width` at once, however
 * few the cores, unless OUTFIT_THREADS is 1. */
bool parallel_wait(guint count, guint width, ParallelJob job, void *data, GError **error);

/* Jobs that only spare later work, on one other core while the caller goes on. Stopping waits for
 * the job at hand and drops the rest, and any error. NULL where parallel_for starts no thread. */
typedef struct Crew Crew;
Crew *parallel_ahead(guint count, guint grain, ParallelJob job, void *data);
void parallel_stop(Crew *crew);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crew, parallel_stop)
