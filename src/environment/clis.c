#include "environment/clis.h"

#include "base/parallel.h"
#include "base/process.h"
#include "source/cache.h"

#define PATIENCE_SECONDS 5
#define MOST_OUTPUT 65536

typedef struct {
    const Workspace *workspace;
    GPtrArray *unknown; /* Cli*, to be asked. */
    char *path_setting;
    gint64 deadline;
} Probing;

static void
cli_clear(void *data)
{
    Cli *cli = data;

    g_free(cli->path);
    g_free(cli->version);
}

/* The cache holds the binary's stamp, followed by its version. */
static char *
describe_stamp(const Stamp *stamp)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %" G_GINT64_FORMAT
                           " %" G_GINT64_FORMAT "\n",
                           stamp->inode, stamp->size, stamp->mtime_ns, stamp->ctime_ns);
}

static char *
version_question(const Cli *cli)
{
    return g_strconcat(cli->path, " --version", NULL);
}

static bool
recall_version(const Workspace *workspace, Cli *cli)
{
    Stamp stamp = fs_stamp_target(AT_FDCWD, cli->path);
    g_autofree char *binary = describe_stamp(&stamp);
    g_autofree char *question = version_question(cli);
    g_autofree char *answer = cache_recall(workspace, question, cli->path, NULL);

    if (answer != NULL && g_str_has_prefix(answer, binary))
        cli->version = g_strdup(answer + strlen(binary));
    return cli->version != NULL;
}

static void
remember_version(const Workspace *workspace, const Cli *cli, const Stamp *stamp)
{
    g_autofree char *binary = describe_stamp(stamp);
    g_autofree char *question = version_question(cli);
    g_autofree char *answer = g_strconcat(binary, cli->version, NULL);

    if (!stamp->racy && !workspace->dry_run)
        cache_remember(workspace, question, answer);
}

static char *
first_line(const GString *output)
{
    Slice rest = slice_without_bom(slice_of_string(output));
    Slice line = slice_of("");

    slice_next_line(&rest, &line);
    line = slice_trim(line);
    return g_utf8_make_valid(line.data, (gssize)line.size);
}

/* Only an answer is remembered: a failure may be gone next time, with the binary unchanged. */
static bool
ask_version(guint index, void *data, G_GNUC_UNUSED GError **error)
{
    const Probing *probing = data;
    Cli *cli = probing->unknown->pdata[index];
    Stamp stamp = fs_stamp_target(AT_FDCWD, cli->path);
    g_auto(ProcessResult) result = {0};
    const ProcessSpec spec = {
        .argv = (const char *[]){cli->path, "--version", NULL},
        .env = (const char *[]){probing->path_setting, "PWD", NULL},
        .cwd = "/", /* CLIs and version managers act on the config files where they start. */
        .timeout_ms = (guint)MAX((probing->deadline - g_get_monotonic_time()) / 1000, 1),
        .output_limit = MOST_OUTPUT,
    };

    if (!process_run(&spec, &result, NULL))
        return true;
    if (result.timed_out) {
        notes_add(probing->workspace->notes, NOTE_WARNING, NULL, cli->path,
                  "gave no version within %d s", PATIENCE_SECONDS);
    } else if (result.status == 0 && !result.overflowed) {
        cli->version = first_line(result.out);
        remember_version(probing->workspace, cli, &stamp);
    }
    return true;
}

/* A CLI finds its interpreter on PATH, and that must not be the workspace's either. */
static char *
trusted_path_setting(const char *untrusted)
{
    const char *path = g_getenv("PATH");

    if (path == NULL)
        return g_strdup("PATH");
    g_auto(GStrv) folders = g_strsplit(path, ":", -1);
    g_autoptr(GPtrArray) trusted = g_ptr_array_new();
    for (char **folder = folders; *folder != NULL; folder++) {
        if (**folder == '/' && !leads_into_folder(*folder, untrusted))
            g_ptr_array_add(trusted, *folder);
    }
    g_autofree char *joined = strings_join(trusted, ":");
    return g_strconcat("PATH=", joined, NULL);
}

static GArray *
find_clis(const Platforms *platforms)
{
    const GPtrArray *all = platforms_all(platforms);
    GArray *clis = g_array_new(FALSE, FALSE, sizeof(Cli));

    g_array_set_clear_func(clis, cli_clear);
    for (guint i = 0; i < all->len; i++) {
        const Platform *platform = all->pdata[i];

        if (platform->program != NULL)
            g_array_append_vals(clis, &(Cli){platform, process_find(platform->program), NULL}, 1);
    }
    return clis;
}

GArray *
clis_probe(const Workspace *workspace, const Platforms *platforms, bool refresh)
{
    GArray *clis = find_clis(platforms);
    g_autofree char *untrusted = workspace_untrusted_folder(workspace);
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();

    for (guint i = 0; i < clis->len; i++) {
        Cli *cli = &g_array_index(clis, Cli, i);

        if (cli->path == NULL)
            continue;
        g_autofree char *folder = g_path_get_dirname(cli->path);
        if (leads_into_folder(folder, untrusted) || leads_into_folder(cli->path, untrusted))
            notes_add(workspace->notes, NOTE_WARNING, NULL, cli->path,
                      "lies in the workspace, so it was not run for its version");
        else if (refresh || !recall_version(workspace, cli))
            g_ptr_array_add(unknown, cli);
    }
    if (unknown->len == 0)
        return clis;
    g_autofree char *path_setting = trusted_path_setting(untrusted);
    Probing probing = {workspace, unknown, path_setting,
                       g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND};

    workspace_progress(workspace, "Asking the tools for their versions");
    parallel_wait(unknown->len, unknown->len, ask_version, &probing, NULL);
    workspace_progress(workspace, NULL);
    return clis;
}
