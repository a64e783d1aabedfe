#include "base/process.h"

#include "base/fs.h"
#include "base/path.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

/* How often a program with a time limit is checked for having exited while its pipes stay open. */
#define EXIT_POLL_MS 10

enum {
    STREAM_IN,
    STREAM_OUT,
    STREAM_ERR,
    STREAM_COUNT
};

typedef struct {
    const ProcessSpec *spec;
    ProcessResult *result;
    GPid pid;
    struct pollfd streams[STREAM_COUNT];
    int its_input; /* The other end of STREAM_IN. */
    gsize sent;
    gint64 deadline;
} Child;

void
process_result_clear(ProcessResult *result)
{
    if (result->out != NULL)
        g_string_free(result->out, TRUE);
    if (result->err != NULL)
        g_string_free(result->err, TRUE);
    *result = (ProcessResult){0};
}

char *
process_find(const char *name)
{
    const char *path = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(path == NULL ? "/usr/bin:/bin" : path, ":", -1);

    for (char **folder = folders; *folder != NULL; folder++) {
        g_autofree char *candidate = path_join(*folder, name);

        if (**folder == '/' && access(candidate, X_OK) == 0 &&
            fs_stamp_target(AT_FDCWD, candidate).type == FS_FILE)
            return g_steal_pointer(&candidate);
    }
    return NULL;
}

static char **
child_environment(const char *const *changes)
{
    char **environment = g_get_environ();

    for (; changes != NULL && *changes != NULL; changes++) {
        g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);

        environment = parts[1] == NULL ? g_environ_unsetenv(environment, parts[0])
                                       : g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

static void
prepare_child(gpointer data)
{
    const ProcessSpec *spec = data;

    if (spec->timeout_ms > 0)
        setpgid(0, 0);
#ifdef __linux__
    /* Ctrl-C does not reach a group of its own, and nobody would be left to end it. */
    if (spec->timeout_ms > 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (spec->in_child != NULL)
        spec->in_child(spec->context);
}

/* We keep the reading end open too: writing to a program that has gone must not raise SIGPIPE in
 * our host. A socket would do that, but a program cannot open one as /dev/stdin. */
static bool
open_input(Child *child, GError **error)
{
    int ends[2];

    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
        return fail_errno(error, "open", "a pipe");
    child->its_input = ends[0];
    child->streams[STREAM_IN].fd = ends[1];
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    return true;
}

static bool
start(Child *child, GError **error)
{
    const ProcessSpec *spec = child->spec;
    const char *name = spec->argv[0];
    g_autofree char *program = strchr(name, '/') != NULL ? g_strdup(name) : process_find(name);
    g_autoptr(GError) problem = NULL;

    if (program == NULL)
        return fail(error, E_NOT_FOUND, "%s is needed, but is not on PATH", name);
    if (spec->input != NULL && !open_input(child, error))
        return false;
    g_auto(GStrv) environment = child_environment(spec->env);
    g_auto(GStrv) argv = g_strdupv((char **)spec->argv);
    g_free(argv[0]);
    argv[0] = g_steal_pointer(&program);

    bool started = g_spawn_async_with_pipes_and_fds(
        spec->cwd, (const char *const *)argv, (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, prepare_child, (gpointer)spec,
        child->its_input, -1, -1, NULL, NULL, 0, &child->pid, NULL, &child->streams[STREAM_OUT].fd,
        &child->streams[STREAM_ERR].fd, &problem);
    return started || fail(error, E_IO, "cannot run %s: %s", name, problem->message);
}

static void
close_stream(struct pollfd *stream)
{
    if (stream->fd >= 0)
        close(stream->fd);
    stream->fd = -1;
}

static void
feed(Child *child)
{
    struct pollfd *stream = &child->streams[STREAM_IN];
    gsize size = 0;
    const char *data = g_bytes_get_data(child->spec->input, &size);
    ssize_t count = size == 0 ? 0 : write(stream->fd, data + child->sent, size - child->sent);

    if (count > 0)
        child->sent += (gsize)count;
    if (child->sent == size || (count < 0 && errno != EAGAIN && errno != EINTR))
        close_stream(stream);
}

static bool
drain(Child *child, int index, GError **error)
{
    const ProcessSpec *spec = child->spec;
    GString *kept = index == STREAM_OUT ? child->result->out : child->result->err;
    char buffer[65536];
    ssize_t count = read(child->streams[index].fd, buffer, sizeof buffer);

    if (count <= 0) {
        if (count == 0 || errno != EINTR)
            close_stream(&child->streams[index]);
        return true;
    }
    if (index == STREAM_OUT && spec->on_output != NULL)
        return spec->on_output(buffer, (gsize)count, spec->context, error);
    g_string_append_len(kept, buffer, count);
    if (spec->output_limit > 0 && kept->len > spec->output_limit) {
        g_string_truncate(kept, spec->output_limit);
        child->result->overflowed = true;
    }
    return true;
}

/* Leaves the child unreaped, so that its id cannot pass to another process before it is killed. */
static bool
has_exited(const Child *child)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

static bool
converse(Child *child, GError **error)
{
    struct pollfd *streams = child->streams;
    bool timed = child->spec->timeout_ms > 0;

    while (!child->result->overflowed) {
        bool silent = streams[STREAM_OUT].fd < 0 && streams[STREAM_ERR].fd < 0;
        bool exited = timed && has_exited(child);

        if (silent && (exited || !timed))
            break;
        if (timed && g_get_monotonic_time() >= child->deadline) {
            child->result->timed_out = !exited;
            break;
        }
        int patience = !timed ? -1 : exited ? 0 : silent ? 1 : EXIT_POLL_MS;
        int ready = poll(streams, STREAM_COUNT, patience);
        if (ready == 0 && exited)
            break;
        if (ready > 0 && streams[STREAM_IN].revents != 0)
            feed(child);
        for (int i = STREAM_OUT; ready > 0 && i < STREAM_COUNT; i++) {
            if (streams[i].revents != 0 && !drain(child, i, error))
                return false;
        }
    }
    return true;
}

static void
reap(Child *child, bool abandon)
{
    int status = 0;

    if (child->spec->timeout_ms > 0)
        kill(-child->pid, SIGKILL);
    if (abandon)
        kill(child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    child->result->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

bool
process_run(const ProcessSpec *spec, ProcessResult *result, GError **error)
{
    Child child = {
        .spec = spec,
        .result = result,
        .streams = {{-1, POLLOUT, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}},
        .its_input = -1,
        .deadline = g_get_monotonic_time() + (gint64)spec->timeout_ms * 1000,
    };

    *result = (ProcessResult){.out = g_string_new(NULL), .err = g_string_new(NULL)};
    bool started = start(&child, error);
    bool finished = started && converse(&child, error);
    for (int i = 0; i < STREAM_COUNT; i++)
        close_stream(&child.streams[i]);
    if (child.its_input >= 0)
        close(child.its_input);
    if (started)
        reap(&child, !finished || result->timed_out || result->overflowed);
    return finished;
}
