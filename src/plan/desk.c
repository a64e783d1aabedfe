#include "plan/desk.h"

Scratch *
desk_new(GError **error)
{
    return scratch_new(g_get_tmp_dir(), "outfit-", error);
}

bool
desk_run(const Scratch *desk, const char *const *argv, ProcessResult *result, GError **error)
{
    static const char *const env[] = {"GIT_DIR=/dev/null",     "GIT_WORK_TREE",
                                      "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null",
                                      "GIT_EXTERNAL_DIFF",     NULL};

    return process_run(&(ProcessSpec){.argv = argv, .env = env, .cwd = desk}, result, error);
}
