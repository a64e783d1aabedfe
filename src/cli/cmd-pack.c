#include "base/path.h"
#include "cli/print.h"
#include "cli/report.h"
#include "publish/claude-plugin.h"
#include "publish/write.h"

static char *
output_path(const Invocation *call, const Bundle *bundle, const char *ending)
{
    const char *output = option_value(call, "output");
    g_autofree char *folder = g_canonicalize_filename(output ? output : ".", call->workspace->cwd);
    g_autofree char *stem = bundle_stem(bundle);

    return g_strconcat(folder, "/", stem, "-", ending, NULL);
}

/* Returns the path as the user would type it. */
static char *
show_packed(Invocation *call, const Bundle *bundle, const GPtrArray *files, const char *path)
{
    const char *below = path_below(path, call->workspace->cwd);
    char *shown = below == NULL ? g_strdup(path) : g_strconcat("./", below, NULL);

    bundle_describe(bundle, files, call->data);
    node_set_string(call->data, "path", path);
    for (guint i = 0; (call->verbose || call->workspace->dry_run) && i < files->len; i++)
        print_line(call, "  %s", ((const Asset *)files->pdata[i])->path);
    report_notes(call);
    print_line(call, "%s %s %s (%u file%s) as %s",
               call->workspace->dry_run ? "Would pack" : "Packed", bundle->manifest->name,
               bundle->version, files->len, plural(files->len), shown);
    return shown;
}

static bool
pack_tarball(Invocation *call, const Bundle *bundle, GError **error)
{
    g_autofree char *ending = g_strconcat(bundle->version, ".tgz", NULL);
    g_autofree char *path = output_path(call, bundle, ending);
    g_autoptr(GBytes) tarball = tarball_of(bundle->files, "", error);

    if (tarball == NULL || (!call->workspace->dry_run && !write_file(path, tarball, 0666, error)))
        return false;
    Digest digest = digest_of_bytes(tarball);
    g_free(show_packed(call, bundle, bundle->files, path));
    node_set_string(call->data, "sha256", digest_hex(&digest).text);
    print_line(call, "SHA-256 %s", digest_hex(&digest).text);
    return true;
}

static bool
pack_plugin(Invocation *call, const Bundle *bundle, GError **error)
{
    g_autofree char *path = output_path(call, bundle, "claude-plugin");

    if (fs_stamp(AT_FDCWD, path).type != FS_ABSENT && !option_given(call, "force"))
        return fail(error, E_CONFLICT, "%s exists\nReplace it, and all in it, with --force.", path);
    g_autoptr(GPtrArray) files = plugin_files(call->workspace, bundle, error);
    if (files == NULL || (!call->workspace->dry_run && !write_folder(path, files, error)))
        return false;

    g_autofree char *shown = show_packed(call, bundle, files, path);
    g_autofree char *name = plugin_name(bundle);
    print_line(call,
               "To install it: claude plugin marketplace add %s && claude plugin install %s@%s",
               shown, name, name);
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    enum {
        TARBALL,
        PLUGIN
    };
    const char *word = option_value(call, "format");
    int format =
        word == NULL ? TARBALL : choice_index(word, "tarball|claude-plugin", "--format", error);
    g_autoptr(Bundle) bundle =
        format < 0 ? NULL : bundle_collect(call->workspace, argument_at(call, 0), error);

    if (bundle == NULL)
        return false;
    return format == PLUGIN ? pack_plugin(call, bundle, error) : pack_tarball(call, bundle, error);
}

static const Option options[] = {
    {"format", 0, OPTION_VALUE, "tarball|claude-plugin", "What to make; a tarball by default",
     NULL},
    {"output", 'o', OPTION_VALUE, "DIR", "Put it in DIR, not in the current folder", NULL},
    {"force", 'f', OPTION_FLAG, NULL, "Replace a plugin folder that is there", NULL},
    {0},
};

const Command cmd_pack = {
    .name = "pack",
    .group = GROUP_AUTHOR,
    .arguments = "[PATH]",
    .most_arguments = 1,
    .summary = "Make a tarball or a Claude Code plugin of a package",
    .description = "Packs the package in the current folder, or the one named. The same files "
                   "always give the same bytes.\n\n"
                   "It leaves out .env files, keys, .git and what the package's .gitignore names.",
    .examples = "outfit pack\noutfit pack ./kit --output dist\noutfit pack --format claude-plugin",
    .options = options,
    .run = run,
};
