/* Preloaded into outfit by faults.py, so that the binary under test is the one that ships.
 *
 * FAULT_AT=N       at the Nth call that writes, announce it on stderr and do FAULT:
 * FAULT=kill|interrupt|pause|full     "full" fails that call alone with ENOSPC
 * FAULT=stays-full                    every later call that needs space fails too
 * FAULT_BASIC_FS=links|no-links       no renameat2 flags, and perhaps no hard links
 * FAULT_MOUNT=FOLDER                  that folder is another file system */
#undef _FILE_OFFSET_BITS
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static atomic_long calls;

__attribute__((constructor)) static void
spare_child_processes(void)
{
    unsetenv("LD_PRELOAD");
}

static bool
is_set_to(const char *name, const char *value)
{
    const char *found = getenv(name);

    return found != NULL && strcmp(found, value) == 0;
}

static int
refuse(int reason)
{
    errno = reason;
    return -1;
}

/* Counts a write point. True if the call must fail for lack of space. */
static bool
is_full(bool needs_space)
{
    const char *setting = getenv("FAULT_AT");
    long at = setting == NULL ? LONG_MAX : strtol(setting, NULL, 10);
    long call = ++calls;

    if (call != at)
        return call > at && needs_space && is_set_to("FAULT", "stays-full");
    fputs("fault injected\n", stderr);
    if (is_set_to("FAULT", "kill"))
        kill(getpid(), SIGKILL);
    else if (is_set_to("FAULT", "interrupt"))
        kill(getpid(), SIGINT);
    else if (is_set_to("FAULT", "pause"))
        kill(getpid(), SIGSTOP);
    else
        return true;
    return false;
}

static bool
is_on_mount(int folder, const char *name)
{
    const char *mount = getenv("FAULT_MOUNT");
    char link[64];
    char base[PATH_MAX] = "";
    char path[2 * PATH_MAX];

    if (mount == NULL)
        return false;
    snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    if (*name != '/' && readlink(link, base, sizeof base - 1) < 0)
        return false;
    snprintf(path, sizeof path, "%s/%s", base, name + (*name == '/'));
    return strncmp(path, mount, strlen(mount)) == 0 && path[strlen(mount)] == '/';
}

int
openat64(int fd, const char *file, int oflag, ...)
{
    va_list args;

    va_start(args, oflag);
    mode_t mode = (oflag & O_CREAT) ? va_arg(args, mode_t) : 0;
    va_end(args);
    if ((oflag & O_CREAT) && is_full(true))
        return refuse(ENOSPC);
    return REAL(openat64)(fd, file, oflag, mode);
}

ssize_t
write(int fd, const void *buf, size_t n)
{
    struct stat status;

    if (fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && is_full(true))
        return refuse(ENOSPC);
    return REAL(write)(fd, buf, n);
}

int
fsync(int fd __attribute__((unused)))
{
    /* No test cuts the power, so none needs to wait for the disk. */
    return is_full(true) ? refuse(ENOSPC) : 0;
}

int
mkdirat(int fd, const char *path, mode_t mode)
{
    return is_full(true) ? refuse(ENOSPC) : REAL(mkdirat)(fd, path, mode);
}

int
renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
    if (is_on_mount(oldfd, old) != is_on_mount(newfd, new))
        return refuse(EXDEV);
    if (flags != 0 && getenv("FAULT_BASIC_FS") != NULL)
        return refuse(EINVAL);
    return is_full(false) ? refuse(ENOSPC) : REAL(renameat2)(oldfd, old, newfd, new, flags);
}

int
renameat(int oldfd, const char *old, int newfd, const char *new)
{
    return renameat2(oldfd, old, newfd, new, 0);
}

int
linkat(int fromfd, const char *from, int tofd, const char *to, int flags)
{
    if (is_on_mount(fromfd, from) != is_on_mount(tofd, to))
        return refuse(EXDEV);
    if (is_set_to("FAULT_BASIC_FS", "no-links"))
        return refuse(EPERM);
    return is_full(true) ? refuse(ENOSPC) : REAL(linkat)(fromfd, from, tofd, to, flags);
}

int
unlinkat(int fd, const char *name, int flag)
{
    return is_full(false) ? refuse(ENOSPC) : REAL(unlinkat)(fd, name, flag);
}

int
unlink(const char *name)
{
    return unlinkat(AT_FDCWD, name, 0);
}

int
rmdir(const char *path)
{
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}
