/* Starting a thread, for parallel.c alone. */
#pragma once

typedef struct Thread Thread;

Thread *thread_start(void (*run)(void *data), void *data); /* NULL if the system refuses. */
void thread_join(Thread *thread);                          /* Frees it too. */
