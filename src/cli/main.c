#include "audit/policy.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/print.h"
#include "cli/report.h"
#include "installer/trace.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* A run is short, so it takes memory in large steps and hands none back. Untouched pages are free.
 */
static void
tune_allocator(void)
{
#ifdef __GLIBC__
    mallopt(M_TOP_PAD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_MXFAST, 0); /* Gathering the fast bins costs more than they save. */
#endif
}

/* "--api-key -" keeps the key off the command line, where other users can see it. */
static const char *
api_key_of(const Invocation *call)
{
    const GPtrArray *given = option_values(call, "api-key");
    char line[1024] = "";

    if (g_strcmp0(option_value(call, "api-key"), "-") == 0 && fgets(line, sizeof line, stdin))
        g_ptr_array_add((GPtrArray *)given, g_strdup(g_strstrip(line)));
    return option_value(call, "api-key");
}

static bool
run(Invocation *call, GError **error)
{
    if (option_given(call, "version")) {
        node_set_string(call->data, "version", OUTFIT_VERSION);
        print_line(call, "outfit %s", OUTFIT_VERSION);
        return true;
    }
    if (option_given(call, "help")) {
        help_print(call->command);
        return true;
    }
    if (call->command == NULL)
        call->command = &cmd_status;
    Scope scope = option_given(call, "global") ? SCOPE_USER : SCOPE_PROJECT;
    call->workspace = workspace_open(option_value(call, "cwd"), scope, error);
    if (call->workspace == NULL)
        return false;
    call->workspace->dry_run = option_given(call, "dry-run");
    call->workspace->offline = option_given(call, "offline");
    call->workspace->yes = option_given(call, "yes");
    call->workspace->registry = (RegistryChoice){
        .local_only = option_given(call, "local"),
        .remote_only = option_given(call, "remote"),
        .profile = option_value(call, "profile"),
        .api_key = api_key_of(call),
    };
    policy_guard_downloads(call->workspace);
    call->workspace->console = console_for(call);
    call->workspace->trace = trace_new(call->workspace, option_value(call, "trace"));
    bool done = call->command->run(call, error);
    trace_finish(g_steal_pointer(&call->workspace->trace));
    return done;
}

int
main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) arguments = strings_new();
    g_autoptr(GHashTable) options =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    Invocation call = {
        .arguments = arguments,
        .options = options,
        .data = node_new_map(),
        .started = g_get_monotonic_time(),
    };

    tune_allocator();
    if (invocation_parse(&call, argc, argv, &error))
        run(&call, &error);
    int status = report_outcome(&call, error);
    node_free(call.data);
    workspace_free(call.workspace);
    return status;
}
