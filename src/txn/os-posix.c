#include "txn/os.h"

#include "base/fs.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/sysctl.h>
#define renameat2 renameatx_np
#define RENAME_EXCHANGE RENAME_SWAP
#define RENAME_NOREPLACE RENAME_EXCL
#endif

#define BOOT_ID_LENGTH 36

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

static bool
means_unsupported(int reason)
{
    return reason == EINVAL || reason == ENOSYS || reason == ENOTSUP;
}

bool
os_exchange(int from, const char *from_name, int to, const char *to_name)
{
    if (renameat2(from, from_name, to, to_name, RENAME_EXCHANGE) == 0)
        return true;
    if (means_unsupported(errno))
        errno = ENOTSUP;
    return false;
}

bool
os_rename_new(int from, const char *from_name, int to, const char *to_name)
{
    if (renameat2(from, from_name, to, to_name, RENAME_NOREPLACE) == 0)
        return true;
    if (!means_unsupported(errno))
        return false;
    if (fs_stamp(to, to_name).type == FS_ABSENT)
        return renameat(from, from_name, to, to_name) == 0;
    errno = EEXIST;
    return false;
}

bool
os_sync(int fd)
{
#ifdef __APPLE__
    if (fcntl(fd, F_BARRIERFSYNC) == 0)
        return true;
#endif
    return fsync(fd) == 0 || means_unsupported(errno);
}

#ifdef __APPLE__

void
os_start_sync(int fd G_GNUC_UNUSED)
{
}

char *
os_file_identity(int folder, const char *name)
{
    struct stat status;

    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return g_strdup_printf("%llu %ld.%ld", status.st_ino, status.st_birthtimespec.tv_sec,
                           status.st_birthtimespec.tv_nsec);
}

char *
os_boot_id(void)
{
    char id[BOOT_ID_LENGTH + 1] = "";
    size_t size = sizeof id;

    return g_strdup(sysctlbyname("kern.bootsessionuuid", id, &size, NULL, 0) == 0 ? id : "unknown");
}

#else

void
os_start_sync(int fd)
{
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

char *
os_file_identity(int folder, const char *name)
{
    struct statx status;

    if (statx(folder, name, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
        !S_ISREG(status.stx_mode))
        return NULL;
    struct statx_timestamp born =
        (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : status.stx_ctime;
    return g_strdup_printf("%llu %lld.%u", (unsigned long long)status.stx_ino,
                           (long long)born.tv_sec, born.tv_nsec);
}

char *
os_boot_id(void)
{
    char id[BOOT_ID_LENGTH];
    g_autofree char *found = NULL;
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

    if (fd >= 0) {
        if (read(fd, id, sizeof id) == sizeof id)
            found = g_strndup(id, sizeof id);
        close(fd);
    }
    return found != NULL ? g_steal_pointer(&found) : g_strdup("unknown");
}

#endif

void
interrupts_hold(Interrupts *interrupts)
{
    sigset_t stops;

    if (interrupts->held)
        return;
    sigemptyset(&stops);
    for (gsize i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        struct sigaction action;

        /* Once blocked, a signal that `nohup` ignores would count as pending. */
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&stops, stop_signals[i]);
    }
    interrupts->held = pthread_sigmask(SIG_BLOCK, &stops, &interrupts->before) == 0;
}

bool
interrupts_pending(void)
{
    sigset_t pending;

    sigpending(&pending);
    for (gsize i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        if (sigismember(&pending, stop_signals[i]))
            return true;
    }
    return false;
}

void
interrupts_release(Interrupts *interrupts)
{
    if (interrupts->held)
        pthread_sigmask(SIG_SETMASK, &interrupts->before, NULL);
    interrupts->held = false;
}
