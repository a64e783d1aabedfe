/* The frontmatter of rules, commands, agents and skills. */
#include "author/linter.h"

#include "base/path.h"
#include "dialect/prose.h"
#include "doc/document.h"
#include "doc/frontmatter.h"
#include "package/layout.h"

#include <string.h>

#define LONGEST_NAME 64
#define LONGEST_DESCRIPTION 1024

typedef struct {
    const Linter *linter;
    const Item *item;
    Slice text;
    const Frontmatter *file;
} Subject;

static guint
line_of(const Subject *subject, const char *key)
{
    g_autofree char *start = g_strconcat(key, ":", NULL);
    Slice rest = subject->file->header;

    for (Slice line; slice_next_line(&rest, &line);) {
        if (slice_has_prefix(line, start))
            return slice_line_at(subject->text, (size_t)(line.data - subject->text.data));
    }
    return 1;
}

#define REPORT(subject, severity, key, ...)                                                \
    lint_report((subject)->linter, severity, (subject)->item->path, line_of(subject, key), \
                __VA_ARGS__)

static void
check_syntax(const Subject *subject)
{
    const Frontmatter *file = subject->file;
    const char *path = subject->item->path;

    if (slice_without_bom(subject->text).size != subject->text.size && file->present)
        lint_report(
            subject->linter, LINT_ERROR, path, 1,
            "some tools do not see frontmatter after a byte order mark; save it without one");
    /* Cursor's own rules are not YAML, and only Cursor reads them. */
    if (!file->present || file->strict || g_str_has_suffix(path, ".mdc"))
        return;
    guint first = slice_line_at(subject->text, (size_t)(file->header.data - subject->text.data));
    if (first > 2)
        lint_report(subject->linter, LINT_ERROR, path, 1,
                    "frontmatter has to start on the first line");

    g_autofree char *padding = g_strnfill(first - 1, '\n');
    g_autofree char *header =
        g_strdup_printf("%s%.*s", padding, (int)file->header.size, file->header.data);
    g_autoptr(GError) problem = NULL;
    g_autoptr(Node) parsed = document_parse(FORMAT_YAML, slice_of(header), path, &problem);
    if (parsed != NULL)
        return;
    g_autofree char *message =
        g_strdup_printf("%.*s; strict tools reject this YAML, so quote the value",
                        (int)strcspn(problem->message, "\n"), problem->message);
    lint_report_placed(subject->linter, LINT_ERROR, message);
}

static void
check_name(const Subject *subject)
{
    const Item *item = subject->item;
    const char *name = node_get_text(subject->file->fields, "name");

    if (text_is_empty(name)) {
        REPORT(subject, LINT_ERROR, "name", "has no `name`, without which some tools drop a%s %s",
               item->kind == KIND_AGENT ? "n" : "", kind_noun(item->kind));
        return;
    }
    g_autofree char *slug = text_slug(name);
    g_autofree char *folder = path_parent(item->path);
    if (!g_str_equal(slug, name))
        REPORT(subject, LINT_ERROR, "name",
               "a name holds only a-z, 0-9 and single hyphens, as `%s` does", slug);
    else if (strlen(name) > LONGEST_NAME)
        REPORT(subject, LINT_ERROR, "name", "the name is longer than %d characters", LONGEST_NAME);
    else if (item->kind == KIND_SKILL && *folder != '\0' && !g_str_equal(path_name(folder), name))
        REPORT(subject, LINT_ERROR, "name",
               "the name is not its folder's, `%s`, and tools differ on which counts",
               path_name(folder));
}

static void
check_description(const Subject *subject, bool required)
{
    const Node *description = node_get(subject->file->fields, "description");
    const char *text = node_text(description);

    if (node_is_container(description))
        REPORT(subject, LINT_ERROR, "description", "the description has to be text; quote it");
    else if (required && (text == NULL || slice_trim(slice_of(text)).size == 0))
        REPORT(subject, LINT_ERROR, "description",
               "has no `description`, by which the model knows when to use it");
    else if (subject->item->kind == KIND_SKILL && g_utf8_strlen(text, -1) > LONGEST_DESCRIPTION)
        REPORT(subject, LINT_ERROR, "description",
               "the description has %ld characters, and some tools refuse more than %d",
               g_utf8_strlen(text, -1), LONGEST_DESCRIPTION);
}

static void
check_overrides(const Subject *subject)
{
    const Node *overrides = subject->item->prose->overrides;

    if (overrides != NULL && !node_is(overrides, NODE_MAP))
        REPORT(subject, LINT_ERROR, OVERRIDES_KEY, "`openpackage` holds keys by platform");
    for (guint i = 0; node_is(overrides, NODE_MAP) && i < node_length(overrides); i++) {
        g_autoptr(GError) unknown = NULL;

        if (platforms_find(subject->linter->platforms, node_at(overrides, i)->key, &unknown) ==
            NULL)
            REPORT(subject, LINT_WARNING, OVERRIDES_KEY, "%s", unknown->message);
    }
}

void
lint_prose(const Linter *linter, const Item *item)
{
    const Prose *prose = item->prose;
    g_auto(Frontmatter) file = {0};
    Subject subject = {linter, item, slice_of_bytes(prose->text), &file};
    /* A file in one tool's own form has only that tool to satisfy. */
    bool is_universal = item->origin == NULL && item->only_for == NULL;
    bool is_listed = item->kind == KIND_SKILL || (item->kind == KIND_AGENT && is_universal);

    if (slice_trim(prose->body).size == 0)
        lint_report(linter, LINT_WARNING, item->path, 1, "has no text");
    if (prose->toml || item->kind == KIND_INSTRUCTIONS ||
        !frontmatter_parse(subject.text, item->path, &file, NULL))
        return;
    if (item->kind == KIND_SKILL && !g_str_equal(path_name(item->path), SKILL_FILE))
        lint_report(linter, LINT_ERROR, item->path, 1,
                    "tools look for " SKILL_FILE ", in capitals");
    check_syntax(&subject);
    if (is_listed)
        check_name(&subject);
    check_description(&subject, is_listed || prose->activation == APPLIES_ON_REQUEST);
    check_overrides(&subject);
}
