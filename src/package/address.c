#include "package/address.h"

#include "base/path.h"
#include "base/text.h"
#include "package/layout.h"
#include "source/semver.h"
#include "source/url.h"

#include <string.h>

#define SHORT_DIGEST 12

bool
address_is_path(const Source *source)
{
    return source->kind == SOURCE_PATH ||
           (source->kind == SOURCE_ARCHIVE && strstr(source->location, "://") == NULL);
}

bool
address_is_on_this_machine(const Source *source)
{
    return address_is_path(source) || g_ascii_strncasecmp(source->location, "file:", 5) == 0 ||
           (source->kind == SOURCE_GIT && strchr(source->location, ':') == NULL) ||
           strchr("./~", *source->location) != NULL;
}

bool
address_may_lead_to(const Source *marketplace, const Source *origin)
{
    return !address_is_path(origin) &&
           (!address_is_on_this_machine(origin) || address_is_on_this_machine(marketplace));
}

char *
address_absolute(const Workspace *workspace, const char *base, const char *path)
{
    g_autofree char *home = *path == '~' ? path_join(workspace->home, path + 1) : NULL;
    bool from_home = home != NULL && (path[1] == '\0' || path[1] == '/');

    return g_canonicalize_filename(from_home ? home : path, base);
}

static void
drop_suffix(char *text, const char *suffix)
{
    if (g_str_has_suffix(text, suffix))
        text[strlen(text) - strlen(suffix)] = '\0';
}

char *
address_key(const Workspace *workspace, const Source *source)
{
    if (address_is_path(source))
        return address_absolute(workspace, workspace->root, source->location);
    g_autofree char *location = url_without_secrets(source->location);

    drop_suffix(location, "/");
    if (source->kind == SOURCE_GIT)
        drop_suffix(location, ".git");
    return g_strdup_printf("%d:%s", source->kind, location);
}

bool
address_same(const Workspace *workspace, const Source *a, const Source *b)
{
    if (a->kind != b->kind || g_strcmp0(a->subpath, b->subpath) != 0)
        return false;
    if (g_str_equal(a->location, b->location))
        return true;
    g_autofree char *key_a = address_key(workspace, a);
    g_autofree char *key_b = address_key(workspace, b);
    return g_str_equal(key_a, key_b);
}

char *
address_portable(const Workspace *workspace, const char *absolute, const char *typed)
{
    const char *in_home = path_below(absolute, workspace->home);
    const char *inside = path_below(absolute, workspace->root);
    bool project = workspace->scope == SCOPE_PROJECT;

    if (project && inside != NULL)
        return path_join(".", inside);
    if (project && *typed != '/' && *typed != '~')
        return path_relative(workspace->root, absolute);
    if (!text_is_empty(in_home))
        return path_join("~", in_home);
    return g_strdup(absolute);
}

char *
address_for_lock(const Source *source)
{
    g_autofree char *text = source_describe(source);

    if (source->kind != SOURCE_PATH || *text != '/')
        return g_steal_pointer(&text);
    Digest digest = digest_of_string(text);
    return g_strdup_printf("local:%.*s", SHORT_DIGEST, digest_hex(&digest).text);
}

static Source *
embedded_in(const Source *parent, const char *child)
{
    g_autofree char *folder =
        path_join(parent->subpath == NULL ? "" : parent->subpath, EMBEDDED_FOLDER);
    g_autofree char *subpath = path_join(folder, child);

    return source_new(parent->kind, parent->location, parent->ref, subpath);
}

Source *
address_look_up(const Workspace *workspace, const Manifest *manifest, const Source *source)
{
    static const char *const FOLDERS[] = {"./" OWN_FOLDER "/" EMBEDDED_FOLDER,
                                          "~/" OWN_FOLDER "/" EMBEDDED_FOLDER};

    if (source->kind != SOURCE_REGISTRY || !source_is_package_name(source->location))
        return source_copy(source);
    const Dependency *parent = manifest_find(manifest, source->location);
    if (source->subpath != NULL && parent != NULL && parent->source->kind != SOURCE_REGISTRY)
        return embedded_in(parent->source, source->subpath);
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS) && !workspace->registry.remote_only; i++) {
        g_autofree char *location = path_join(FOLDERS[i], source->location);
        g_autofree char *absolute = workspace_path(workspace, location);

        if (fs_stamp_target(AT_FDCWD, absolute).type == FS_FOLDER)
            return source_new(SOURCE_PATH, location, NULL, source->subpath);
    }
    return source_copy(source);
}

bool
address_is_range(SourceKind kind, const char *ref)
{
    if (ref == NULL || kind == SOURCE_ARCHIVE || !semver_is_range(ref))
        return false;
    /* "v1", "1.2" and "1234567" are ranges too, but in git they name a branch or a commit. */
    return kind != SOURCE_GIT || semver_is_version(ref) || strpbrk(ref, "^~<>=*| ") != NULL ||
           g_str_has_suffix(ref, ".x");
}
