/* Keeps a child process from writing, with Landlock where the kernel has it. */
#pragma once

#include "base/error.h"

typedef struct Sandbox Sandbox;

/* Leaves `*sandbox` alone if this system has no such thing. Free it also after a failure. */
bool sandbox_open(Sandbox **sandbox, GError **error);
void sandbox_free(Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)

/* The one folder in which the child may write, as shells need a TMPDIR. It goes with the sandbox.
 */
const char *sandbox_scratch(const Sandbox *sandbox);

/* A ProcessSpec's `in_child`. The child exits rather than run unconfined. */
void sandbox_enter(void *sandbox);
