/* Sources as text: reading what people type, and writing it back. */
#include "source/source.h"

#include "base/path.h"
#include "base/text.h"
#include "source/url.h"

#include <string.h>

#define GITHUB "https://github.com/"
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define NAME_CHARACTERS ALPHANUMERIC "._-"
#define MAX_NAME_BYTES 214

static char *
copy_unless_empty(const char *text)
{
    return text_is_empty(text) ? NULL : g_strdup(text);
}

Source *
source_new(SourceKind kind, const char *location, const char *ref, const char *subpath)
{
    Source *source = g_new(Source, 1);

    *source =
        (Source){kind, g_strdup(location), copy_unless_empty(ref), copy_unless_empty(subpath)};
    return source;
}

Source *
source_copy(const Source *source)
{
    return source_new(source->kind, source->location, source->ref, source->subpath);
}

void
source_free(Source *source)
{
    if (source == NULL)
        return;
    g_free(source->location);
    g_free(source->ref);
    g_free(source->subpath);
    g_free(source);
}

/* What follows `prefix`, whatever its letter case, or NULL. */
static char *
after(const char *text, const char *prefix)
{
    size_t size = strlen(prefix);

    return g_ascii_strncasecmp(text, prefix, size) == 0 ? (char *)text + size : NULL;
}

/* Ends `text` at the first `separator` and returns what followed, or NULL if there is none. */
static char *
cut(char *text, char separator)
{
    char *at = text == NULL ? NULL : strchr(text, separator);

    if (at != NULL)
        *at++ = '\0';
    return at;
}

static void
set_decoded(char **field, const char *text)
{
    g_autofree char *decoded = g_uri_unescape_string(text, NULL);

    g_free(*field);
    *field = copy_unless_empty(decoded == NULL ? text : decoded);
}

static bool
is_path(const char *text)
{
    return *text == '/' || *text == '.' || *text == '~';
}

/* "git@host:path", the form that scp and git share. */
static bool
is_scp_address(const char *text)
{
    size_t size = strspn(text, NAME_CHARACTERS "@");

    return size > 0 && text[size] == ':' && text[size + 1] != ':' && text[size + 1] != '\0' &&
           after(text + size, "://") == NULL;
}

/* The web page of a folder or a file in a repository. */
static bool
is_page(const char *text)
{
    return url_is_http(text) && (strstr(text, "/tree/") != NULL || strstr(text, "/blob/") != NULL);
}

static bool
is_archive(const char *location)
{
    size_t size = strcspn(location, url_is_http(location) ? "?#" : "");
    g_autofree char *name = g_ascii_strdown(location, (gssize)size);

    return g_str_has_suffix(name, ".tgz") || g_str_has_suffix(name, ".tar.gz") ||
           g_str_has_suffix(name, ".tar") || g_str_has_suffix(name, ".zip");
}

static bool
is_name_part(const char *text, size_t size)
{
    return size > 0 && strspn(text, NAME_CHARACTERS) >= size && *text != '.' && *text != '-';
}

bool
source_is_package_name(const char *name)
{
    const char *slash = strchr(name, '/');

    if (strlen(name) > MAX_NAME_BYTES)
        return false;
    if (*name != '@')
        return is_name_part(name, strlen(name));
    return slash != NULL && is_name_part(name + 1, (size_t)(slash - name - 1)) &&
           is_name_part(slash + 1, strlen(slash + 1));
}

static bool
has_control_character(const char *text)
{
    while (text != NULL && *text != '\0' && !g_ascii_iscntrl(*text))
        text++;
    return text != NULL && *text != '\0';
}

static bool
check_git_location(const char *location, const char *shown, GError **error)
{
    static const char *const schemes[] = {"https://", "http://", "ssh://", "git://", "file://"};
    const char *address = is_scp_address(location) ? location : NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(schemes) && address == NULL; i++)
        address = after(location, schemes[i]);
    if (address == NULL && !is_path(location) && strchr(location, ':') != NULL)
        return fail(
            error, E_UNSAFE,
            "%s names a transport that outfit does not use\n"
            "A git URL starts with https://, http://, ssh://, git://, file:// or USER@HOST:",
            shown);
    if (address == NULL)
        address = location;
    g_autofree char *host = g_strndup(address, strcspn(address, "/"));
    if (*host == '-' || (!url_is_http(location) && (strstr(host, "@-") || strstr(host, ":-"))))
        return fail(error, E_UNSAFE, "%s looks like an option, not a git URL", shown);
    return true;
}

bool
source_check(const Source *source, GError **error)
{
    g_autofree char *shown = url_without_secrets(source->location);
    bool by_name = source->kind == SOURCE_NPM || source->kind == SOURCE_REGISTRY;

    if (*source->location == '\0')
        return fail(error, E_INVALID, "the source is empty");
    if (has_control_character(source->location) || has_control_character(source->ref))
        return fail(error, E_UNSAFE, "the source %s holds a control character", shown);
    if (source->ref != NULL && *source->ref == '-')
        return fail(error, E_UNSAFE, "the ref %s looks like an option", source->ref);
    if (source->subpath != NULL && !path_is_safe(source->subpath))
        return fail(error, E_UNSAFE, "the path %s does not stay inside %s", source->subpath, shown);
    if (by_name && !source_is_package_name(source->location))
        return fail(error, E_INVALID,
                    "%s is not a package name\n"
                    "A source is gh@OWNER/REPO, a git URL, npm:NAME, a name, or a path that "
                    "starts with ./",
                    shown);
    return source->kind != SOURCE_GIT || check_git_location(source->location, shown, error);
}

/* "ref", "path=p" or "ref&path=p". */
static bool
read_fragment(Source *source, char *fragment, GError **error)
{
    for (char *field = fragment, *next; field != NULL; field = next) {
        next = cut(field, '&');
        size_t key_size = strspn(field, ALPHANUMERIC);
        const char *value = key_size > 0 && field[key_size] == '=' ? cut(field, '=') : NULL;

        if (value == NULL)
            set_decoded(&source->ref, after(field, "semver:") ? after(field, "semver:") : field);
        else if (g_str_equal(field, "ref"))
            set_decoded(&source->ref, value);
        else if (g_str_equal(field, "path") || g_str_equal(field, "subdirectory"))
            set_decoded(&source->subpath, value);
        else
            return fail(error, E_INVALID, "\"%s\" means nothing after #\nWrite #REF&path=FOLDER.",
                        field);
    }
    return true;
}

/* Cuts "owner/repo" off the front of `text` and returns a source for it. */
static Source *
github_source(char *text, char **rest, GError **error)
{
    char *repository = cut(text, '/');
    size_t size = repository == NULL ? 0 : strspn(repository, NAME_CHARACTERS);

    if (size == 0 || !is_name_part(text, strlen(text)) || strchr("/@", repository[size]) == NULL) {
        fail(error, E_INVALID, "a GitHub source needs an owner and a repository: gh@OWNER/REPO");
        return NULL;
    }
    *rest = repository + size;
    g_autofree char *name = g_strndup(repository, size);
    g_autofree char *url =
        g_strconcat(GITHUB, text, "/", name, g_str_has_suffix(name, ".git") ? "" : ".git", NULL);
    return source_new(SOURCE_GIT, url, NULL, NULL);
}

/* "owner/repo[@ref][/path]". */
static Source *
parse_shorthand(char *text, GError **error)
{
    char *rest = NULL;
    Source *source = github_source(text, &rest, error);

    if (source != NULL) {
        source->subpath = copy_unless_empty(cut(rest, '/'));
        source->ref = copy_unless_empty(after(rest, "@"));
    }
    return source;
}

/* What follows the repository in the address of a web page: "tree/ref/path" and its like. */
static bool
read_page(Source *source, const char *page, GError **error)
{
    static const char *const views[] = {"/tree/", "/blob/", "/raw/", "/commit/", "/releases/tag/"};
    char *ref = NULL;

    if (*page == '\0' || g_str_equal(page, "/"))
        return true;
    for (gsize i = 0; i < G_N_ELEMENTS(views) && ref == NULL; i++)
        ref = after(page, views[i]);
    if (ref == NULL)
        return fail(error, E_INVALID, "%s is not the page of a folder or a file in %s", page,
                    source->location);
    if (after(ref, "refs/heads/") != NULL || after(ref, "refs/tags/") != NULL)
        ref = strchr(after(ref, "refs/"), '/') + 1;
    set_decoded(&source->subpath, cut(ref, '/'));
    set_decoded(&source->ref, ref);
    return true;
}

static char *
github_page(const char *url)
{
    char *page = after(url, GITHUB);

    return page != NULL ? page : after(url, "https://www.github.com/");
}

static Source *
parse_git_url(char *url, GError **error)
{
    g_autoptr(Source) source = NULL;
    char *page = NULL;

    if (github_page(url) != NULL) {
        cut(url, '?');
        source = github_source(github_page(url), &page, error);
    } else if (url_is_http(url) && (page = strstr(url, "/-/")) != NULL) {
        cut(page, '?');
        *page = '\0'; /* GitLab puts "/-" between a repository and its pages. */
        page += strlen("/-");
        source = source_new(SOURCE_GIT, url, NULL, NULL);
    } else {
        return source_new(SOURCE_GIT, url, NULL, NULL);
    }
    return source != NULL && read_page(source, page, error) ? g_steal_pointer(&source) : NULL;
}

/* "[@scope/]name[@range][/path]", or with the range last. */
static Source *
parse_name(SourceKind kind, char *text)
{
    char *unscoped = *text == '@' && strchr(text, '/') != NULL ? strchr(text, '/') + 1 : text;
    char *range = *unscoped == '\0' ? NULL : cut(unscoped + 1, '@');
    char *subpath = cut(unscoped, '/');

    if (subpath == NULL)
        subpath = cut(range, '/');
    Source *source = source_new(kind, text, range, subpath);
    for (char *c = source->location; kind == SOURCE_REGISTRY && *c != '\0'; c++)
        *c = g_ascii_tolower(*c);
    return source;
}

/* `text` has lost its fragment, if it may have one. */
static Source *
parse_location(char *text, GError **error)
{
    if (after(text, "gh@") != NULL)
        return parse_shorthand(after(text, "gh@"), error);
    if (after(text, "github:") != NULL)
        return parse_shorthand(after(text, "github:"), error);
    if (after(text, "npm:") != NULL)
        return parse_name(SOURCE_NPM, after(text, "npm:"));
    if (after(text, "git+") != NULL || (after(text, "git:") && !after(text, "git://")))
        return parse_git_url(text + strlen("git:"), error);
    if (is_archive(text) && !(github_page(text) != NULL && is_page(text)))
        return source_new(SOURCE_ARCHIVE, text, NULL, NULL);
    if (g_str_has_suffix(text, ".git") || (!is_path(text) && strchr(text, ':') != NULL))
        return parse_git_url(text, error);
    if (is_path(text))
        return source_new(SOURCE_PATH, text, NULL, NULL);
    return parse_name(SOURCE_REGISTRY, text);
}

/* In the name of a local folder, '#' is a letter like any other. */
static char *
cut_fragment(char *text)
{
    char *fragment = cut(text, '#');

    if (fragment != NULL && is_path(text) && !is_archive(text) && !g_str_has_suffix(text, ".git")) {
        fragment[-1] = '#';
        return NULL;
    }
    /* A web page's anchor, such as #readme or #L10, is no ref. */
    if (is_page(text) || (url_is_http(text) && g_strcmp0(fragment, "readme") == 0))
        return NULL;
    return fragment;
}

Source *
source_parse(const char *spec, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(spec));
    char *fragment = cut_fragment(text);
    g_autoptr(Source) source = parse_location(text, error);

    if (source == NULL || !read_fragment(source, fragment, error))
        return NULL;
    if (source->subpath != NULL) {
        g_autofree char *normal = path_normalize(source->subpath + strspn(source->subpath, "/"));

        if (normal != NULL) {
            g_free(source->subpath);
            source->subpath = copy_unless_empty(normal);
        }
    }
    return source_check(source, error) ? g_steal_pointer(&source) : NULL;
}

static void
append_fragment(GString *out, const Source *source)
{
    if (source->ref != NULL) {
        g_string_append_c(out, '#');
        g_string_append_uri_escaped(out, source->ref, "/^~<>*|+@", TRUE);
    }
    if (source->subpath != NULL) {
        g_string_append(out, source->ref == NULL ? "#path=" : "&path=");
        g_string_append_uri_escaped(out, source->subpath, "/+@", TRUE);
    }
}

/* "@ref/path" where that reads back the same, otherwise a fragment. */
static void
append_ref_and_path(GString *out, const Source *source)
{
    if ((source->ref != NULL && strpbrk(source->ref, "/#@ ") != NULL) ||
        (source->subpath != NULL && strpbrk(source->subpath, "#@ :.") != NULL)) {
        append_fragment(out, source);
        return;
    }
    if (source->ref != NULL)
        g_string_append_printf(out, "@%s", source->ref);
    if (source->subpath != NULL)
        g_string_append_printf(out, "/%s", source->subpath);
}

static void
describe_git(GString *out, const Source *source, const char *url)
{
    g_autoptr(Source) plain = source_parse(url, NULL);
    const char *repository = plain == NULL ? NULL : after(plain->location, GITHUB);

    if (repository != NULL && plain->kind == SOURCE_GIT) {
        g_string_append_printf(out, "gh@%.*s", (int)(strlen(repository) - strlen(".git")),
                               repository);
        append_ref_and_path(out, source);
        return;
    }
    g_string_append_printf(out, "%s%s", plain != NULL && plain->kind != SOURCE_GIT ? "git:" : "",
                           url);
    append_fragment(out, source);
}

char *
source_describe(const Source *source)
{
    g_autofree char *location = url_without_secrets(source->location);
    GString *out = g_string_new(NULL);

    switch (source->kind) {
    case SOURCE_PATH:
        g_string_printf(out, "%s%s", is_path(location) ? "" : "./", location);
        if (source->subpath != NULL)
            g_string_append_printf(out, "/%s", source->subpath);
        break;
    case SOURCE_ARCHIVE:
        g_string_assign(out, location);
        append_fragment(out, source);
        break;
    case SOURCE_GIT:
        describe_git(out, source, location);
        break;
    case SOURCE_NPM:
    case SOURCE_REGISTRY:
        g_string_printf(out, "%s%s", source->kind == SOURCE_NPM ? "npm:" : "", location);
        append_ref_and_path(out, source);
        break;
    }
    return g_string_free(out, FALSE);
}
