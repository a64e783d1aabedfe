/* Running another program, never through a shell. Thread-safe. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *const *argv; /* argv[0] is looked up with process_find unless it has a slash. */
    const char *const *env;  /* "NAME=VALUE" sets and "NAME" unsets, over our own. May be NULL. */
    const char *cwd;         /* May be NULL. */
    GBytes *input;           /* NULL gives /dev/null. */
    /* With a timeout the program gets its own process group, which is killed once it has exited
     * or the time is up. Without one it keeps the terminal, for credential prompts. */
    guint timeout_ms;
    gsize output_limit; /* Per stream; 0 for none. The program is killed past it. */
    /* If set, standard output comes here piece by piece in place of `out`. False stops it. */
    bool (*on_output)(const char *data, gsize size, void *context, GError **error);
    /* If set, runs in the child before exec, so only async-signal-safe calls are allowed. */
    void (*in_child)(void *context);
    void *context;
} ProcessSpec;

typedef struct {
    int status; /* The exit status, or 128 plus the signal. */
    bool timed_out;
    bool overflowed;
    GString *out;
    GString *err;
} ProcessResult;

void process_result_clear(ProcessResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProcessResult, process_result_clear)

/* Fails only if the program cannot start (E_NOT_FOUND if it is missing) or `on_output` fails. */
bool process_run(const ProcessSpec *spec, ProcessResult *result, GError **error);

/* The first executable of that name in PATH's absolute entries, links unresolved, or NULL. */
char *process_find(const char *name);
