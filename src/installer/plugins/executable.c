#include "installer/plugins/executable.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/process.h"
#include "doc/document.h"
#include "installer/plugins/sandbox.h"
#include "installer/trace.h"

#include <string.h>
#include <unistd.h>

#define TIMEOUT_VARIABLE "OUTFIT_PLUGIN_TIMEOUT"
#define STDERR_BYTES_SHOWN 65536

static void
find_in_folder(const char *folder, const char *untrusted, GTree *programs)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        if (!g_str_has_prefix(name, PROGRAM_PREFIX))
            continue;
        const char *id = name + strlen(PROGRAM_PREFIX);
        g_autofree char *program = path_join(folder, name);
        if (plugin_id_is_valid(id) && g_tree_lookup(programs, id) == NULL &&
            fs_stamp_target(AT_FDCWD, program).type == FS_FILE && access(program, X_OK) == 0 &&
            !leads_into_folder(folder, untrusted) && !leads_into_folder(program, untrusted))
            g_tree_insert(programs, g_strdup(id), g_steal_pointer(&program));
    }
}

static int
compare_ids(gconstpointer a, gconstpointer b, gpointer data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

GTree *
executables_find(const Workspace *workspace)
{
    GTree *programs = g_tree_new_full(compare_ids, NULL, g_free, g_free);
    g_autofree char *untrusted = workspace_untrusted_folder(workspace);
    const char *path = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(path == NULL ? "" : path, ":", -1);

    for (char **folder = folders; *folder != NULL; folder++) {
        if (**folder == '/')
            find_in_folder(*folder, untrusted, programs);
    }
    return programs;
}

static guint
seconds_allowed(const char *stage)
{
    const char *setting = g_getenv(TIMEOUT_VARIABLE);
    guint64 seconds = 0;

    if (setting != NULL && g_ascii_string_to_unsigned(setting, 10, 1, 86400, &seconds, NULL))
        return (guint)seconds;
    return g_str_equal(stage, "apply") ? 600 : g_str_equal(stage, "plan") ? 60 : 10;
}

static bool
run_stage(const char *program, const Workspace *workspace, const char *stage, const Node *request,
          ProcessResult *result, GError **error)
{
    g_autoptr(Sandbox) sandbox = NULL;

    if (g_str_equal(stage, "detect") && !sandbox_open(&sandbox, error))
        return false;
    g_autoptr(GPtrArray) env = strings_new();
    g_autofree char *parent =
        trace_parent(workspace->trace, path_name(program) + strlen(PROGRAM_PREFIX));
    if (parent != NULL)
        g_ptr_array_add(env, g_strconcat("TRACEPARENT=", parent, NULL));
    if (sandbox != NULL && sandbox_scratch(sandbox) != NULL)
        g_ptr_array_add(env, g_strconcat("TMPDIR=", sandbox_scratch(sandbox), NULL));
    g_ptr_array_add(env, NULL);

    GString *json = g_string_new(NULL);
    json_write_compact(request, json);
    g_autoptr(GBytes) input = g_string_free_to_bytes(g_string_append_c(json, '\n'));
    ProcessSpec spec = {
        .argv = (const char *[]){program, stage, NULL},
        .env = (const char *const *)env->pdata,
        .cwd = workspace->root,
        .input = input,
        .timeout_ms = seconds_allowed(stage) * 1000,
        .output_limit = LIMIT_CONFIG_BYTES,
        .in_child = sandbox != NULL ? sandbox_enter : NULL,
        .context = sandbox,
    };
    return process_run(&spec, result, error);
}

static bool
check_finished(const char *where, const char *stage, const ProcessResult *result, GError **error)
{
    if (result->timed_out)
        return fail(error, E_TIMED_OUT,
                    "%s: no reply within %u s, so it was stopped\n" TIMEOUT_VARIABLE
                    " sets the seconds that a stage may take.",
                    where, seconds_allowed(stage));
    return !result->overflowed || fail_limit(error, where, "reply size", LIMIT_CONFIG_BYTES);
}

static Node *
read_reply(const char *where, const char *stage, const ProcessResult *result, GError **error)
{
    Slice out = slice_trim(slice_of_string(result->out));
    g_autoptr(GError) garbage = NULL;
    g_autoptr(Node) reply =
        out.size == 0 ? node_new_null() : document_parse(FORMAT_JSON, out, "stdout", &garbage);
    const char *code = node_get_text(node_get(reply, "error"), "code");
    const char *message = node_get_text(node_get(reply, "error"), "message");

    if (code != NULL && message != NULL)
        fail(error, code, "%s", message);
    else if (result->status != 0)
        fail(error, E_BAD_PLUGIN, "%s: it exited with status %d", where, result->status);
    else if (garbage != NULL)
        fail(error, E_BAD_PLUGIN, "%s: the reply is not JSON: %s", where, garbage->message);
    else if (out.size == 0 && !g_str_equal(stage, "apply"))
        fail(error, E_BAD_PLUGIN, "%s: it gave no reply on stdout", where);
    else
        return g_steal_pointer(&reply);
    return NULL;
}

static void
relay_stderr(const Workspace *workspace, const GString *text)
{
    gsize skipped = text->len - MIN(text->len, STDERR_BYTES_SHOWN);
    Slice rest = {text->str + skipped, text->len - skipped};

    for (Slice line; slice_next_line(&rest, &line);)
        workspace_say(workspace, "%.*s", (int)line.size, line.data);
}

static Node *
call(void *program, const Workspace *workspace, const char *stage, const Node *request,
     GError **error)
{
    g_auto(ProcessResult) result = {0};
    g_autofree char *where = g_strconcat(path_name(program), " ", stage, NULL);

    if (!run_stage(program, workspace, stage, request, &result, error))
        return NULL;
    relay_stderr(workspace, result.err);
    return check_finished(where, stage, &result, error) ? read_reply(where, stage, &result, error)
                                                        : NULL;
}

Installer *
executable_load(const Workspace *workspace, const char *id, const char *program, GError **error)
{
    g_autoptr(Node) request = node_new_map();
    g_autoptr(Node) description = call((void *)program, workspace, "describe", request, error);

    if (description == NULL)
        return NULL;
    if (g_strcmp0(node_get_text(description, "id"), id) != 0) {
        fail(error, E_BAD_PLUGIN, "%s describe: the reply must have \"id\": \"%s\"",
             path_name(program), id);
        return NULL;
    }
    return plugin_new(description, &(Channel){call, g_strdup(program), g_free}, error);
}
