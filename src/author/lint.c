#include "author/linter.h"

#include "base/limits.h"
#include "base/path.h"
#include "package/address.h"
#include "package/layout.h"
#include "source/semver.h"

#include <string.h>

#define SKIPPED "skipped"

static const char *const MANIFEST_KEYS[] = {"name",    "description", "keywords",   "author",
                                            "license", "homepage",    "repository", "private"};

void
lint_report(const Linter *linter, Severity severity, const char *path, guint line,
            const char *format, ...)
{
    Finding *finding = g_new(Finding, 1);
    va_list arguments;

    va_start(arguments, format);
    *finding = (Finding){.is_error = severity == LINT_ERROR,
                         .code = E_INVALID,
                         .file = path_join(linter->shown, path),
                         .line = line,
                         .text = g_strdelimit(g_strdup_vprintf(format, arguments), "\n", ' ')};
    va_end(arguments);
    g_ptr_array_add(linter->findings, finding);
}

void
lint_report_placed(const Linter *linter, Severity severity, const char *message)
{
    const char *end = strstr(message, ": ");
    g_autofree char *place = g_strndup(message, end == NULL ? 0 : (size_t)(end - message));
    char *colon = strrchr(place, ':');
    guint64 line = 0;

    if (colon != NULL && g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT, &line, NULL))
        *colon = '\0';
    lint_report(linter, severity, place, (guint)line, "%s", end == NULL ? message : end + 2);
}

bool
lint_has_file(const Linter *linter, const char *path)
{
    g_autofree char *joined = path_join(linter->package->root, path);
    g_autofree char *normal = path_normalize(joined);

    return normal != NULL && tree_find(linter->package->tree, normal) != NULL;
}

char *
lint_unreadable(const Note *note)
{
    if (note->level != NOTE_WARNING || !g_str_has_prefix(note->text, SKIPPED))
        return NULL;
    const char *rest = note->text + strlen(SKIPPED);
    if (note->subject == NULL)
        return *rest == ' ' ? g_strdup(rest + 1) : NULL;
    return *rest == ':' && strchr(note->subject, ':') != NULL
               ? g_strconcat(note->subject, rest, NULL)
               : NULL;
}

static void
report_notes_of_reading(const Linter *linter, const Notes *notes)
{
    for (guint i = 0; i < notes_list(notes)->len; i++) {
        const Note *note = notes_list(notes)->pdata[i];
        g_autofree char *unreadable = lint_unreadable(note);
        g_autofree char *message =
            g_strconcat(note->subject == NULL ? "" : note->subject, ": ", note->text, NULL);

        if (unreadable != NULL)
            lint_report_placed(linter, LINT_ERROR, unreadable);
        else if (note->level != NOTE_INFO)
            lint_report_placed(linter, LINT_WARNING, message);
    }
}

static void
check_platforms(const Linter *linter, const GPtrArray *names, guint line)
{
    for (guint i = 0; i < length_of(names); i++) {
        g_autoptr(GError) unknown = NULL;

        if (platforms_find(linter->platforms, names->pdata[i], &unknown) == NULL)
            lint_report(linter, LINT_ERROR, MANIFEST_NAME, line, "%s", unknown->message);
    }
}

static guint
line_of_key(const Manifest *manifest, const char *key)
{
    const Node *value = node_get(manifest->document, key);

    return value == NULL ? 1 : value->line;
}

static void
check_dependency(const Linter *linter, const Dependency *dependency, const char *base)
{
    check_platforms(linter, dependency->platforms, dependency->line);
    if (!address_is_path(dependency->source))
        return;
    g_autofree char *path = address_absolute(linter->workspace, base, dependency->source->location);
    if (fs_stamp_target(AT_FDCWD, path).type == FS_ABSENT)
        lint_report(linter, LINT_ERROR, MANIFEST_NAME, dependency->line, "%s is not at %s",
                    dependency->name, dependency->source->location);
}

/* The keys that change what is installed are checked whenever a manifest is read. */
static void
check_spelling(const Linter *linter, const Manifest *manifest)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(MANIFEST_KEYS); i++)
        g_ptr_array_add(known, (gpointer)MANIFEST_KEYS[i]);
    for (guint i = 0; i < node_length(manifest->document); i++) {
        const Node *field = node_at(manifest->document, i);
        const char *meant = text_suggest(field->key, known);

        if (meant != NULL && !strings_contain(known, field->key))
            lint_report(linter, LINT_WARNING, MANIFEST_NAME, field->line,
                        "`%s` is ignored; did you mean `%s`?", field->key, meant);
    }
}

/* `base` is the folder from which the manifest's paths start. */
static void
lint_manifest(const Linter *linter, const Manifest *manifest, const char *base, bool is_own)
{
    g_autofree char *usable = manifest->name == NULL ? NULL : package_name_from(manifest->name);

    if (manifest->name == NULL && !is_own)
        lint_report(linter, LINT_ERROR, MANIFEST_NAME, 1, "a package needs a `name`");
    if (usable != NULL && !is_own && g_ascii_strcasecmp(usable, manifest->name) != 0)
        lint_report(linter, LINT_ERROR, MANIFEST_NAME, line_of_key(manifest, "name"),
                    "registries refuse this name; `%s` would do", usable);
    if (manifest->version != NULL && !semver_is_version(manifest->version))
        lint_report(linter, LINT_ERROR, MANIFEST_NAME, line_of_key(manifest, "version"),
                    "a version has three numbers, such as 1.2.0");
    check_spelling(linter, manifest);
    check_platforms(linter, manifest->platforms, line_of_key(manifest, "platforms"));
    for (guint i = 0; i < manifest->dependencies->len; i++)
        check_dependency(linter, manifest->dependencies->pdata[i], base);
}

/* Every tool passes over a folder in skills/ that has no SKILL.md, by just that name. */
static void
check_skill_folders(const Linter *linter)
{
    const char *skills = kind_key(KIND_SKILL);
    g_autofree char *top = path_join(linter->package->root, skills);
    const GPtrArray *folders = tree_list(linter->package->tree, top);

    for (guint i = 0; i < length_of(folders); i++) {
        const TreeEntry *folder = folders->pdata[i];
        g_autoptr(GPtrArray) files =
            folder->is_folder ? tree_walk(linter->package->tree, folder->path, NULL, NULL) : NULL;
        g_autofree char *path = path_join(skills, folder->name);
        bool has_skill = length_of(files) == 0;

        for (guint j = 0; j < length_of(files); j++)
            has_skill |= layout_same_name(((const TreeEntry *)files->pdata[j])->name, SKILL_FILE);
        if (!has_skill)
            lint_report(linter, LINT_WARNING, path, 0, "has no " SKILL_FILE ", so it is no skill");
    }
}

static int
compare_findings(const void *left, const void *right)
{
    const Finding *a = *(const Finding *const *)left;
    const Finding *b = *(const Finding *const *)right;
    int order = strcmp(a->file, b->file);

    return order != 0 ? order : (a->line > b->line) - (a->line < b->line);
}

static bool
lint_items(Linter *linter, Package *package, GError **error)
{
    g_autoptr(GPtrArray) ids = platforms_ids(linter->platforms);
    g_autoptr(Notes) notes = notes_new();

    linter->package = package;
    if (!package_load_items(package, NULL, ids, notes, error))
        return false;
    report_notes_of_reading(linter, notes);
    if (package->file == NULL)
        check_skill_folders(linter);
    for (guint i = 0; i < package->items->len; i++) {
        const Item *item = package->items->pdata[i];

        if (item->setting != NULL)
            lint_setting(linter, item);
        if (item->prose == NULL)
            continue;
        lint_prose(linter, item);
        lint_links(linter, item);
    }
    return true;
}

/* A manifest that cannot be read is a finding, and the items are checked without it. */
static Package *
open_folder(const Linter *linter, const char *folder, GError **error)
{
    g_autofree char *manifest_path = path_join(folder, MANIFEST_NAME);
    g_autofree char *parent = path_parent(folder);
    bool is_own = g_str_equal(path_name(folder), OWN_FOLDER);
    g_autoptr(Tree) tree = tree_open_folder(folder, error);
    g_autoptr(GBytes) text = NULL;
    g_autoptr(GError) problem = NULL;

    if (tree == NULL || !fs_read_optional(manifest_path, LIMIT_CONFIG_BYTES, &text, error))
        return NULL;
    g_autoptr(Manifest) manifest =
        text == NULL ? NULL : manifest_parse(text, MANIFEST_NAME, &problem);
    if (manifest != NULL)
        lint_manifest(linter, manifest, is_own ? parent : folder, is_own);

    Package *package =
        problem != NULL || is_own
            ? NULL
            : package_open(tree, &(PackageSite){.path = "", .label = folder}, &problem);
    if (problem != NULL) {
        const char *within = path_below(problem->message, folder);

        lint_report_placed(linter, LINT_ERROR, within != NULL ? within : problem->message);
    }
    if (package != NULL)
        return package;
    package = package_new(tree, "", folder);
    package->layout = text != NULL || is_own ? LAYOUT_OPENPACKAGE : LAYOUT_LOOSE;
    package->name = g_strdup(is_own ? OWN_CONTENT : path_name(folder));
    return package;
}

static Package *
open_file(const char *path, GError **error)
{
    g_autofree char *folder = path_parent(path);
    g_autoptr(Tree) tree = tree_open_folder(folder, error);

    return tree == NULL
               ? NULL
               : package_open(tree, &(PackageSite){.path = path_name(path), .label = path}, error);
}

GPtrArray *
lint_package(const Workspace *workspace, Platforms *platforms, const char *absolute_path,
             const char *shown, guint *items, GError **error)
{
    g_autoptr(GPtrArray) findings = findings_new();
    bool is_file = fs_stamp_target(AT_FDCWD, absolute_path).type == FS_FILE;
    bool is_top = g_str_equal(path_name(absolute_path), MANIFEST_NAME) ||
                  g_str_equal(path_name(absolute_path), SKILL_FILE);
    g_autofree char *folder = is_file ? path_parent(absolute_path) : g_strdup(absolute_path);
    g_autofree char *shown_folder = is_file ? path_parent(shown) : g_strdup(shown);
    Linter linter = {workspace, platforms, NULL, shown_folder, findings};
    g_autoptr(Package) package =
        is_file && !is_top ? open_file(absolute_path, error) : open_folder(&linter, folder, error);

    if (package == NULL || !lint_items(&linter, package, error))
        return NULL;
    *items = package->items->len;
    if (*items == 0 && findings->len == 0 && package->layout == LAYOUT_LOOSE) {
        fail(error, E_NOT_FOUND, "%s holds no package and no item", absolute_path);
        return NULL;
    }
    g_ptr_array_sort(findings, compare_findings);
    return g_steal_pointer(&findings);
}
