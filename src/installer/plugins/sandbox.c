#include "installer/plugins/sandbox.h"

#include "base/write.h"

#include <fcntl.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126

struct Sandbox {
    int rules;
    Scratch *scratch;
};

#if __has_include(<linux/landlock.h>)

#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Later than the oldest kernel headers that we build with. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)

/* Every right to write that this kernel can withhold; 0 without Landlock. */
static guint64
write_rights(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

    if (version < 1)
        return 0;
    return LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
           LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
           LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
           LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
           LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM |
           (version >= 2 ? ACCESS_REFER : 0) | (version >= 3 ? ACCESS_TRUNCATE : 0);
}

static bool
allow(int rules, const char *path, guint64 rights)
{
    struct landlock_path_beneath_attr rule = {rights, open(path, O_PATH | O_CLOEXEC)};

    if (rule.parent_fd < 0)
        return false;
    bool added = syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
    close(rule.parent_fd);
    return added;
}

static bool
make_rules(Sandbox *sandbox, guint64 rights)
{
    struct landlock_ruleset_attr handled = {.handled_access_fs = rights};

    sandbox->rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    return sandbox->rules >= 0 &&
           allow(sandbox->rules, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE) &&
           (sandbox->scratch == NULL || allow(sandbox->rules, sandbox->scratch, rights));
}

static bool
enforce(int rules)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}

#else

#define write_rights() 0
#define make_rules(sandbox, rights) false
#define enforce(rules) ((rules) < 0)

#endif

bool
sandbox_open(Sandbox **sandbox, GError **error)
{
    guint64 rights = write_rights();

    if (rights == 0)
        return true;
    *sandbox = g_new(Sandbox, 1);
    **sandbox =
        (Sandbox){.rules = -1, .scratch = scratch_new(g_get_tmp_dir(), "outfit-detect-", NULL)};
    return make_rules(*sandbox, rights) || fail_errno(error, "set up", "Landlock");
}

void
sandbox_free(Sandbox *sandbox)
{
    if (sandbox == NULL)
        return;
    if (sandbox->rules >= 0)
        close(sandbox->rules);
    scratch_free(sandbox->scratch);
    g_free(sandbox);
}

const char *
sandbox_scratch(const Sandbox *sandbox)
{
    return sandbox->scratch;
}

void
sandbox_enter(void *sandbox)
{
    if (!enforce(((const Sandbox *)sandbox)->rules))
        _exit(EXIT_CANNOT_RUN);
}
