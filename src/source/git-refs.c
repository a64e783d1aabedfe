/* From a branch, tag, range or short commit to a commit. */
#include "source/git.h"

#include "base/path.h"
#include "base/text.h"
#include "source/semver.h"
#include "source/url.h"

#include <string.h>

#define TAGS "refs/tags/"
#define SHORTEST_COMMIT 7

typedef GHashTable Refs; /* A ref's full name to its commit. */

bool
git_is_commit(const char *text)
{
    return text_is_hex(text) && (strlen(text) == 40 || strlen(text) == 64);
}

/* Runs a git command that tells about the remote. Offline, its last
 * answer stands in. */
static char *
ask(const Fetch *fetch, const char *const *argv, bool needs_history, GError **error)
{
    g_autofree char *address = fetch->origin->address(fetch, NULL);
    g_autofree char *words = g_strjoinv(" ", (char **)argv);
    g_autofree char *question = g_strconcat(address, "\n", words, NULL);
    g_autofree char *status = g_strdup_printf("Looking up %s", fetch->shown);
    g_auto(ProcessResult) result = {0};

    if (fetch->workspace->offline)
        return cache_recall(fetch->workspace, question, fetch->shown, error);

    workspace_progress(fetch->workspace, status);
    g_autoptr(Scratch) repository = git_repository_new(fetch, error);
    bool answered =
        repository != NULL &&
        (!needs_history || git_fetch_everything(fetch, repository, "--filter=tree:0", error)) &&
        git_run(fetch, repository, &(ProcessSpec){.argv = argv}, &result, error);
    workspace_progress(fetch->workspace, NULL);
    if (!answered)
        return NULL;
    cache_remember(fetch->workspace, question, result.out->str);
    return g_strdup(result.out->str);
}

/* The ref `only`, or else all branches and tags. */
static Refs *
list_refs(const Fetch *fetch, const char *only, GError **error)
{
    const char *one[] = {"ls-remote", "--", GIT_REMOTE, only, NULL};
    const char *all[] = {"ls-remote", "--heads", "--tags", "--", GIT_REMOTE, NULL};
    g_autofree char *listing = ask(fetch, only != NULL ? one : all, false, error);

    if (listing == NULL)
        return NULL;
    Refs *refs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Slice rest = slice_of(listing);
    for (Slice line; slice_next_line(&rest, &line);) {
        const char *tab = slice_find(line, "\t");

        if (tab == NULL)
            continue;
        char *name = slice_dup((Slice){tab + 1, line.size - (size_t)(tab + 1 - line.data)});
        /* "NAME^{}" follows an annotated tag, and gives the commit behind it. */
        name[strcspn(name, "^")] = '\0';
        g_hash_table_replace(refs, name, g_strndup(line.data, (gsize)(tab - line.data)));
    }
    return refs;
}

static const char *
find_ref(Refs *refs, const char *name)
{
    static const char *const prefixes[] = {"", TAGS, "refs/heads/"};
    const char *commit = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(prefixes) && commit == NULL; i++) {
        g_autofree char *full = g_strconcat(prefixes[i], name, NULL);

        commit = g_hash_table_lookup(refs, full);
    }
    return commit;
}

/* The tags that version this source. Where a repository holds several packages, each has tags such
 * as "name-v1.2.3", which come before plain "v1.2.3" and those of the others. */
static GPtrArray *
version_tags(Refs *refs, const char *subpath)
{
    g_autoptr(GPtrArray) named = strings_new();
    g_autoptr(GPtrArray) plain = strings_new();
    g_autoptr(GPtrArray) others = strings_new();
    const char *package = subpath == NULL ? NULL : path_name(subpath);
    GHashTableIter iter;

    g_hash_table_iter_init(&iter, refs);
    for (gpointer name; g_hash_table_iter_next(&iter, &name, NULL);) {
        const char *tag = g_str_has_prefix(name, TAGS) ? (char *)name + strlen(TAGS) : "";
        const char *version = semver_of_tag(tag);

        if (version == NULL)
            continue;
        bool is_ours = package != NULL && g_str_has_prefix(tag, package) &&
                       tag + strlen(package) + strspn(tag + strlen(package), "-_/@v") == version;
        g_ptr_array_add(is_ours ? named : semver_is_version(tag) ? plain : others, g_strdup(tag));
    }
    GPtrArray *tags = named->len > 0 ? named : plain->len > 0 ? plain : others;
    strings_sort(tags);
    return g_ptr_array_ref(tags);
}

GPtrArray *
git_tags(Fetch *fetch, GError **error)
{
    g_autoptr(GHashTable) refs = list_refs(fetch, NULL, error);

    return refs == NULL ? NULL : version_tags(refs, fetch->source->subpath);
}

static bool
expand_commit(Fetch *fetch, const char *start, GError **error)
{
    const char *argv[] = {"rev-list", "--all", NULL};
    g_autofree char *commits = ask(fetch, argv, true, error);

    if (commits == NULL)
        return false;
    Slice rest = slice_of(commits);
    for (Slice line; slice_next_line(&rest, &line);) {
        if (!slice_has_prefix(line, start))
            continue;
        if (fetch->revision != NULL)
            return fail(error, E_INVALID, "several commits of %s begin with %s", fetch->shown,
                        start);
        fetch->revision = slice_dup(line);
    }
    return fetch->revision != NULL || fail_no_version(error, fetch, NULL);
}

bool
git_resolve(Fetch *fetch, GError **error)
{
    const char *ref = fetch->source->ref == NULL ? "HEAD" : fetch->source->ref;
    g_autofree char *lower = g_ascii_strdown(ref, -1);

    if (git_is_commit(lower)) {
        fetch->revision = g_steal_pointer(&lower);
        return true;
    }
    bool is_full_name = g_str_equal(ref, "HEAD") || g_str_has_prefix(ref, "refs/");
    g_autoptr(GHashTable) refs = list_refs(fetch, is_full_name ? ref : NULL, error);
    if (refs == NULL)
        return false;

    g_autoptr(GPtrArray) tags = version_tags(refs, fetch->source->subpath);
    const char *name = find_ref(refs, ref) != NULL ? ref : semver_best(tags, ref, false);
    if (name == NULL)
        name = semver_best(tags, ref, true);
    if (name != NULL) {
        fetch->revision = g_strdup(find_ref(refs, name));
        return true;
    }
    if (text_is_hex(lower) && strlen(lower) >= SHORTEST_COMMIT)
        return expand_commit(fetch, lower, error);
    if (fetch->source->ref == NULL)
        return fail(error, E_NOT_FOUND, "%s has no commit on its default branch\nName one: %s#REF",
                    fetch->shown, fetch->shown);
    return fail_no_version(error, fetch, tags);
}

bool
git_settle(Fetch *fetch, Source *source, GError **error)
{
    if (!url_is_http(source->location) || git_is_commit(source->ref))
        return true;
    g_autoptr(GHashTable) refs = list_refs(fetch, NULL, error);
    if (refs == NULL)
        return false;

    g_autofree char *whole = g_strconcat(source->ref, "/", source->subpath, "/", NULL);
    for (const char *end = whole + strlen(source->ref); end != NULL; end = strchr(end + 1, '/')) {
        g_autofree char *ref = g_strndup(whole, (gsize)(end - whole));

        if (find_ref(refs, ref) != NULL) {
            g_free(source->ref);
            g_free(source->subpath);
            source->ref = g_steal_pointer(&ref);
            source->subpath = end[1] == '\0' ? NULL : g_strndup(end + 1, strlen(end + 1) - 1);
            break;
        }
    }
    return true;
}

GPtrArray *
git_history(Fetch *fetch, guint most, GError **error)
{
    if (!fetch_may_download(fetch, error) || !git_resolve(fetch, error))
        return NULL;
    const char *subpath = fetch->source->subpath;
    g_autofree char *count = g_strdup_printf("--max-count=%u", most);
    g_autofree char *path = subpath == NULL ? NULL : g_strconcat(":(literal)", subpath, NULL);
    const char *argv[] = {"rev-list", count, fetch->revision, "--", path, NULL};
    g_autoptr(Scratch) repository = git_repository_new(fetch, error);
    g_auto(ProcessResult) result = {0};

    if (repository == NULL ||
        !git_fetch_everything(fetch, repository, "--filter=blob:none", error) ||
        !git_run(fetch, repository, &(ProcessSpec){.argv = argv}, &result, error))
        return NULL;
    GPtrArray *commits = strings_new();
    Slice rest = slice_of(result.out->str);
    for (Slice line; slice_next_line(&rest, &line);)
        g_ptr_array_add(commits, slice_dup(line));
    return commits;
}
