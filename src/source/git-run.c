/* Starting git so that it runs nothing of a package's and asks nothing without a terminal. */
#include "source/git.h"

#include "base/path.h"
#include "base/text.h"
#include "source/url.h"

#include <string.h>

#define UNATTENDED_TIMEOUT_MS (10 * 60 * 1000)
#define SHA256_COMMIT_LENGTH 64

/* Nothing is ever checked out, so filters and LFS have no occasion to run. */
static const char *const SETTINGS[] = {
    "core.hooksPath=/dev/null", "core.fsmonitor=false",    "core.fsync=none",
    "protocol.ext.allow=never", "protocol.fd.allow=never", "fetch.unpackLimit=1",
    "fetch.writeCommitGraph=0", "maintenance.auto=false",  "gc.auto=0",
    "http.lowSpeedLimit=1",     "http.lowSpeedTime=60",    NULL,
};

/* A git hook that runs outfit hands down variables that point at the hook's own repository. */
static const char *const ENVIRONMENT[] = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
    "LC_ALL=C",
    NULL,
};

char *
git_url(const Fetch *fetch)
{
    const char *location = fetch->source->location;
    bool is_url = location[strcspn(location, ":/")] == ':';

    return is_url ? g_strdup(location) : workspace_path(fetch->workspace, location);
}

static char *
repository_config(const Fetch *fetch)
{
    g_autofree char *url = git_url(fetch);
    g_autoptr(GString) quoted = g_string_new(url);
    GString *config = g_string_new("[core]\nrepositoryformatversion = 1\nbare = true\n");

    if (fetch->revision != NULL && strlen(fetch->revision) == SHA256_COMMIT_LENGTH)
        g_string_append(config, "[extensions]\nobjectformat = sha256\n");
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_string_append_printf(config, "[remote \"" GIT_REMOTE "\"]\nurl = \"%s\"\n", quoted->str);
    /* A repository on this machine serves partial fetches only when told to, and need not
     * compress what it sends. */
    if (*url == '/' || g_str_has_prefix(url, "file://"))
        g_string_append(config, "uploadpack = git -c uploadpack.allowFilter=true "
                                "-c uploadpack.allowAnySHA1InWant=true "
                                "-c pack.window=0 -c pack.compression=0 upload-pack\n");
    return g_string_free(config, FALSE);
}

Scratch *
git_repository_new(const Fetch *fetch, GError **error)
{
    g_autoptr(Scratch) repository = cache_scratch_new(fetch->workspace, error);

    if (repository == NULL)
        return NULL;
    g_autofree char *objects = path_join(repository, "objects");
    g_autofree char *refs = path_join(repository, "refs");
    g_autofree char *config = repository_config(fetch);
    if (!cache_make_folder(objects, error) || !cache_make_folder(refs, error) ||
        !scratch_write(repository, "HEAD", slice_of("ref: refs/heads/main\n"), error) ||
        !scratch_write(repository, "config", slice_of(config), error))
        return NULL;
    return g_steal_pointer(&repository);
}

static bool
is_attended(const Fetch *fetch)
{
    return fetch->workspace->console.input != NULL;
}

static GStrv
git_environment(const Fetch *fetch)
{
    g_autoptr(GStrvBuilder) env = g_strv_builder_new();

    g_strv_builder_addv(env, (const char **)ENVIRONMENT);
    if (!is_attended(fetch)) {
        g_strv_builder_add_many(env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never",
                                "SSH_ASKPASS_REQUIRE=force", NULL);
        if (g_getenv("SSH_ASKPASS") == NULL)
            g_strv_builder_add(env, "SSH_ASKPASS=false");
    }
    return g_strv_builder_end(env);
}

static GStrv
git_arguments(const char *const *arguments)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

    g_strv_builder_add_many(argv, "git", "--git-dir=.", NULL);
    for (const char *const *setting = SETTINGS; *setting != NULL; setting++)
        g_strv_builder_add_many(argv, "-c", *setting, NULL);
    g_strv_builder_addv(argv, (const char **)arguments);
    return g_strv_builder_end(argv);
}

static bool
mentions_any(const char *text, const char *const *phrases)
{
    while (*phrases != NULL && strstr(text, *phrases) == NULL)
        phrases++;
    return *phrases != NULL;
}

/* What git said, less the lines that it adds to every failure. */
static char *
reason_of(const char *said)
{
    static const char *const noise[] = {
        "Could not read from remote repository",
        "Please make sure you have",
        "and the repository exists",
        "warning: ",
        "Warning: ",
        "hint: ",
        "askpass response",
        NULL,
    };
    g_autoptr(GRegex) userinfo = g_regex_new("://[^/\\s]*@", G_REGEX_RAW, 0, NULL);
    g_autofree char *clean = g_regex_replace_literal(userinfo, said, -1, 0, "://", 0, NULL);
    g_auto(GStrv) lines = g_strsplit_set(clean, "\r\n", -1);
    g_autoptr(GPtrArray) kept = strings_new();

    for (char **line = lines; *line != NULL && kept->len < 4; line++) {
        if (*g_strstrip(*line) != '\0' && !mentions_any(*line, noise))
            strings_add_once(kept, *line + (g_str_has_prefix(*line, "fatal: ") ? 7 : 0));
    }
    return strings_join(kept, "; ");
}

static bool
fail_git(GError **error, const Fetch *fetch, const ProcessResult *result)
{
    static const char *const absent[] = {"not found", "does not appear to be a git", "not our ref",
                                         NULL};
    static const char *const locked[] = {"could not read Username", "could not read Password",
                                         "Authentication failed", "Permission denied (", NULL};
    g_autofree char *reason = reason_of(result->err->str);

    if (result->timed_out)
        return fail(error, E_NETWORK, "cannot fetch %s: git did not finish in %d minutes",
                    fetch->shown, UNATTENDED_TIMEOUT_MS / 60000);
    if (*reason == '\0')
        return fail(error, E_NETWORK, "cannot fetch %s: git ended with status %d", fetch->shown,
                    result->status);
    fail(error, mentions_any(reason, absent) ? E_NOT_FOUND : E_NETWORK, "cannot fetch %s: %s",
         fetch->shown, reason);
    if (mentions_any(reason, locked))
        error_advise(error, "The repository is private, or there is none of that name. outfit uses "
                            "git's own credentials: check that git ls-remote can read it.");
    return false;
}

bool
git_run(const Fetch *fetch, const Scratch *repository, const ProcessSpec *spec,
        ProcessResult *result, GError **error)
{
    g_auto(GStrv) argv = git_arguments(spec->argv);
    g_auto(GStrv) env = git_environment(fetch);
    g_auto(ProcessResult) unwanted = {0};
    ProcessSpec whole = *spec;

    whole.argv = (const char *const *)argv;
    whole.env = (const char *const *)env;
    whole.cwd = repository;
    whole.timeout_ms = is_attended(fetch) ? 0 : UNATTENDED_TIMEOUT_MS;
    if (result == NULL)
        result = &unwanted;
    if (!process_run(&whole, result, error))
        return error != NULL && error_is(*error, E_NOT_FOUND) &&
               error_advise(error, "Install git to fetch %s.", fetch->shown);
    return result->status == 0 || fail_git(error, fetch, result);
}

bool
git_fetch_everything(const Fetch *fetch, const Scratch *repository, const char *filter,
                     GError **error)
{
    const char *argv[] = {
        "fetch", "--quiet",  "--no-recurse-submodules",      filter,
        "--",    GIT_REMOTE, "+refs/heads/*:refs/fetched/*", "+refs/tags/*:refs/tags/*",
        NULL};

    return git_run(fetch, repository, &(ProcessSpec){.argv = argv}, NULL, error);
}
