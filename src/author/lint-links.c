/* Links that lead nowhere. */
#include "author/linter.h"

#include "base/path.h"

#include <string.h>

typedef struct {
    const Linter *linter;
    const Item *item;
    const char *path; /* The item's file, or one of a skill's. */
} Page;

/* An address, an anchor, or something for the reader to fill in. */
static bool
is_no_file(const char *link)
{
    return *link == '\0' || *link == '/' || *link == '~' || strpbrk(link, ":{}<>$*[") != NULL ||
           strpbrk(link, "./") == NULL || strstr(link, "...") != NULL;
}

/* A link may be meant for the project that the package is installed in. */
static bool
is_in_project(const Page *page, const char *link)
{
    g_autofree char *path = workspace_path(page->linter->workspace, link);
    g_autofree char *folder = path_parent(page->path);
    g_autofree char *beside = g_build_filename(tree_folder(page->linter->package->tree),
                                               page->linter->package->root, folder, link, NULL);
    g_autofree char *outer = g_canonicalize_filename(beside, NULL);
    bool is_own = g_str_equal(page->linter->package->name, OWN_CONTENT);

    return fs_stamp_target(AT_FDCWD, outer).type != FS_ABSENT ||
           (is_own && fs_stamp_target(AT_FDCWD, path).type != FS_ABSENT);
}

static void
check_link(const Page *page, Slice target, guint line)
{
    g_autofree char *written = slice_dup(target);
    g_autofree char *folder = path_parent(page->path);

    written[strcspn(written, "#? \t")] = '\0';
    g_autofree char *link = g_uri_unescape_string(written, NULL);
    if (link == NULL || is_no_file(link))
        return;
    g_autofree char *joined = path_join(folder, link);
    if (lint_has_file(page->linter, joined) || is_in_project(page, link))
        return;
    /* Elsewhere it may be an example, or a file of the project that installs the package. */
    bool is_certain = g_str_equal(page->path, page->item->path) &&
                      (page->item->kind == KIND_SKILL || *link == '.' ||
                       g_str_equal(page->linter->package->name, OWN_CONTENT));
    lint_report(page->linter, is_certain ? LINT_ERROR : LINT_WARNING, page->path, line,
                "the link to %s leads nowhere", link);
}

static void
check_line(const Page *page, Slice text, guint line)
{
    bool in_code = false;

    for (size_t at = 0; at + 1 < text.size; at++) {
        in_code ^= text.data[at] == '`';
        if (in_code || text.data[at] != ']' || text.data[at + 1] != '(')
            continue;
        const char *start = text.data + at + 2;
        const char *end = memchr(start, ')', text.size - at - 2);
        if (end == NULL)
            return;
        check_link(page, slice_between(start, end), line);
        at = (size_t)(end - text.data);
    }
}

/* How many of a code fence's marks the line starts with. */
static size_t
fence_size(Slice line)
{
    size_t size = 0;

    while (size < line.size && line.data[size] == line.data[0] &&
           strchr("`~", line.data[0]) != NULL)
        size++;
    return size >= 3 ? size : 0;
}

static void
check_page(const Page *page, Slice rest)
{
    size_t fence = 0;
    guint number = 1;

    for (Slice line; slice_next_line(&rest, &line); number++) {
        Slice bare = slice_trim(line);
        size_t marks = fence_size(bare);

        if (fence == 0 && marks == 0)
            check_line(page, line, number);
        else if (fence == 0)
            fence = marks;
        else if (marks >= fence && marks == bare.size)
            fence = 0;
    }
}

void
lint_links(const Linter *linter, const Item *item)
{
    g_autoptr(GBytes) text = content_read(item->content, NULL);
    g_autofree char *folder = path_parent(item->path);

    check_page(&(Page){linter, item, item->path}, slice_of_bytes(text));
    for (guint i = 0; i < length_of(item->assets); i++) {
        const Asset *asset = item->assets->pdata[i];
        g_autofree char *path = path_join(folder, asset->path);
        g_autoptr(GBytes) page =
            g_str_has_suffix(path, ".md") ? content_read(asset->content, NULL) : NULL;

        if (slice_is_text(slice_of_bytes(page)))
            check_page(&(Page){linter, item, path}, slice_of_bytes(page));
    }
}
