/* The calls of a transaction that differ between operating systems. Those that return bool leave
 * the reason in errno. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

/* Swaps two names in one step. ENOTSUP where the file system cannot. */
bool os_exchange(int from, const char *from_name, int to, const char *to_name);

/* Renames, but fails with EEXIST rather than replace anything. */
bool os_rename_new(int from, const char *from_name, int to, const char *to_name);

/* Starts writing a file out, so that several os_sync calls wait only once. */
void os_start_sync(int fd);
bool os_sync(int fd);

/* Text that is the same for as long as a regular file lives, and that no copy or clone of it can
 * have. NULL for anything else. */
char *os_file_identity(int folder, const char *name);

char *os_boot_id(void);

/* Ctrl-C and its kin, held back on this thread and on those that it starts. */
typedef struct {
    bool held;
    sigset_t before;
} Interrupts;

void interrupts_hold(Interrupts *interrupts);
bool interrupts_pending(void);
void interrupts_release(Interrupts *interrupts); /* A pending one takes effect now. */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Interrupts, interrupts_release)
