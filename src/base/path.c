#include "base/path.h"

#include "base/text.h"

#include <string.h>

char *
path_join(const char *folder, const char *name)
{
    size_t size = strlen(folder);
    char *path = g_malloc(size + strlen(name) + sizeof "/");
    char *end = stpcpy(path, folder);

    if (size > 0 && *name != '\0' && end[-1] != '/')
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

/* Moves the next part of `*rest` into `part`. False after the last one. */
static bool
next_part(const char **rest, Slice *part)
{
    if (*rest == NULL)
        return false;
    *part = (Slice){*rest, strcspn(*rest, "/")};
    *rest = (*rest)[part->size] == '/' ? *rest + part->size + 1 : NULL;
    return true;
}

char *
path_normalize(const char *path)
{
    g_autoptr(GString) normal = g_string_new(NULL);

    if (*path == '/')
        return NULL;
    for (Slice part; next_part(&path, &part);) {
        if (slice_equal(part, slice_of(".."))) {
            const char *slash = strrchr(normal->str, '/');

            if (normal->len == 0)
                return NULL;
            g_string_truncate(normal, slash == NULL ? 0 : (gsize)(slash - normal->str));
        } else if (part.size > 0 && !slice_equal(part, slice_of("."))) {
            if (normal->len > 0)
                g_string_append_c(normal, '/');
            string_append_slice(normal, part);
        }
    }
    return g_string_free(g_steal_pointer(&normal), FALSE);
}

/* Windows drops trailing dots and spaces and has short names; HFS+ ignores format characters. */
static bool
means_git_folder(Slice part)
{
    char seen[sizeof "git~1"] = "";
    size_t count = 0;

    if ((guchar)*part.data < 0x80 && *part.data != '.' && (*part.data | ('a' - 'A')) != 'g')
        return false;
    while (part.size > 0 && strchr(". ", part.data[part.size - 1]) != NULL)
        part.size--;
    for (const char *at = part.data, *end = at + part.size; at < end && *at != ':';) {
        if ((guchar)*at >= 0x80) {
            gunichar c = g_utf8_get_char_validated(at, end - at);

            if (!g_unichar_validate(c) || g_unichar_type(c) != G_UNICODE_FORMAT)
                return false;
            at = g_utf8_next_char(at);
        } else if (count + 1 < sizeof seen) {
            seen[count++] = g_ascii_tolower(*at++);
        } else {
            return false;
        }
    }
    return g_str_equal(seen, ".git") || g_str_equal(seen, "git~1");
}

bool
path_is_safe(const char *path)
{
    for (const char *c = path; *c != '\0'; c++) {
        if ((guchar)*c < ' ' || *c == '\x7f' || *c == '\\')
            return false;
    }
    for (Slice part; next_part(&path, &part);) {
        bool only_dots = part.size <= 2 && strspn(part.data, ".") >= part.size;

        if (only_dots || means_git_folder(part))
            return false;
    }
    return true;
}

const char *
path_below(const char *path, const char *folder)
{
    size_t size = strlen(folder);

    if (strncmp(path, folder, size) != 0)
        return NULL;
    if (size == 0 || path[size] == '\0' || folder[size - 1] == '/')
        return path + size;
    return path[size] == '/' ? path + size + 1 : NULL;
}

char *
path_relative(const char *from, const char *to)
{
    g_autofree char *shared = g_strdup(from);
    GString *way = g_string_new(NULL);
    const char *rest = NULL;

    while ((rest = path_below(to, shared)) == NULL) {
        char *parent = path_parent(shared);

        g_free(shared);
        shared = parent;
        g_string_append(way, "../");
    }
    g_string_append(way, rest + (*rest == '/'));
    if (way->len == 0)
        g_string_append_c(way, '.');
    else if (way->str[way->len - 1] == '/')
        g_string_truncate(way, way->len - 1);
    return g_string_free(way, FALSE);
}

char *
path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');

    if (slash == path && path[1] != '\0')
        return g_strdup("/");
    return g_strndup(path, slash == NULL ? 0 : (gsize)(slash - path));
}

const char *
path_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash == NULL ? path : slash + 1;
}

const char *
path_extension(const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');

    return dot == NULL || dot == name ? name + strlen(name) : dot;
}

char *
path_without_extension(const char *path)
{
    return slice_dup(slice_between(path, path_extension(path)));
}

guint
path_depth(const char *path)
{
    guint depth = 0;

    for (; *path != '\0'; path++)
        depth += *path == '/';
    return depth;
}

char *
path_fold(const char *path)
{
    g_autofree char *lower = g_strdup(path);
    guchar all_bits = 0;

    for (char *c = lower; *c != '\0'; c++) {
        all_bits |= (guchar)*c;
        if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    }
    if (all_bits < 0x80 || !g_utf8_validate(path, -1, NULL))
        return g_steal_pointer(&lower);
    g_autofree char *folded = g_utf8_casefold(path, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFD);
}
