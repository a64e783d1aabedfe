/* From the findings of a inventory to parsed items. */
#include "package/package.h"

#include "base/glob.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "doc/frontmatter.h"
#include "package/inventory.h"
#include "package/layout.h"

#include <string.h>

#define ITEMS_PER_THREAD 16
#define MOST_IMPORTS 64

/* The work on one finding. */
typedef struct {
    const Finding *finding;
    bool wanted;
    GPtrArray *items;
    Notes *notes;
} Job;

typedef struct {
    const Package *package;
    Job *jobs;
    guint count;
} Loading;

static bool
holds_settings(Kind kind)
{
    return kind > KIND_INSTRUCTIONS && kind < KIND_FILE;
}

/* What follows the kind in `pattern`, or NULL if it is about another kind. */
static const char *
name_in(const char *pattern, Kind kind)
{
    const char *name = path_below(pattern, kind_key(kind));

    return name == NULL && kind == KIND_MCP ? path_below(pattern, "mcps") : name;
}

static bool
name_matches(const char *pattern, Kind kind, const char *name)
{
    const char *wanted = name_in(pattern, kind);

    if (wanted == NULL) {
        g_autofree char *id = path_join(kind_key(kind), name);

        return glob_match(pattern, id);
    }
    return *wanted == '\0' || g_str_equal(wanted, "*") || g_ascii_strcasecmp(wanted, name) == 0 ||
           glob_match(wanted, name);
}

bool
item_matches(const char *pattern, const Item *item)
{
    return name_matches(pattern, item->kind, item->name);
}

static const char *
relative_path(const Package *package, const Finding *finding)
{
    const char *path = path_below(finding->path, package->root);

    return text_is_empty(path) ? path_name(finding->path) : path;
}

static bool
path_matches(const char *pattern, const Package *package, const Finding *finding)
{
    return path_below(relative_path(package, finding), pattern) != NULL ||
           (!holds_settings(finding->kind) && name_matches(pattern, finding->kind, finding->name));
}

/* The slug of the name in a finding's frontmatter, or NULL. */
static char *
declared_name(const Package *package, const Finding *finding)
{
    g_autoptr(GBytes) text = tree_read(package->tree, finding->path, LIMIT_FILE_BYTES, NULL);
    g_auto(Frontmatter) header = {0};

    if (text == NULL || !frontmatter_parse(slice_of_bytes(text), finding->path, &header, NULL))
        return NULL;
    const char *name = node_get_text(header.fields, "name");
    g_autofree char *slug = text_slug(name == NULL ? "" : name);
    return *slug == '\0' ? NULL : g_steal_pointer(&slug);
}

static bool
declares(const Package *package, const Finding *finding, const char *pattern)
{
    const char *wanted = name_in(pattern, finding->kind);

    if (wanted == NULL || finding->kind > KIND_SKILL)
        return false;
    g_autofree char *slug = text_slug(wanted);
    g_autofree char *declared = declared_name(package, finding);
    return g_strcmp0(declared, slug) == 0;
}

bool
package_offers(const Package *package, const char *pattern)
{
    g_autoptr(Inventory) inventory = inventory_package(package, NULL);

    for (guint i = 0; i < inventory->findings->len; i++) {
        const Finding *finding = inventory->findings->pdata[i];

        if (path_matches(pattern, package, finding) || declares(package, finding, pattern))
            return true;
    }
    return false;
}

/* Marks the findings that `pattern` names. Files are read only if no path matches. */
static bool
want_matches(Loading *loading, const char *pattern)
{
    bool any = false;

    for (guint pass = 0; pass < 2 && !any; pass++) {
        for (Job *job = loading->jobs; job < loading->jobs + loading->count; job++) {
            if (pass == 0 ? path_matches(pattern, loading->package, job->finding)
                          : declares(loading->package, job->finding, pattern))
                any = job->wanted = true;
        }
    }
    return any;
}

static const char *
find_id(const GPtrArray *platform_ids, const char *text)
{
    guint index = 0;
    bool found = platform_ids != NULL && g_ptr_array_find_with_equal_func(
                                             (GPtrArray *)platform_ids, text, g_str_equal, &index);

    return found ? platform_ids->pdata[index] : NULL;
}

/* x.cursor.md is Cursor's variant of x.md, and hooks-cursor.json is written in Cursor's form. */
static void
read_tool_from_name(Finding *finding, const GPtrArray *platform_ids)
{
    char *dot = strrchr(path_name(finding->name), '.');

    if (finding->kind == KIND_HOOK) {
        g_auto(GStrv) words = g_strsplit_set(finding->name, ".-_", -1);

        for (char **word = words; *word != NULL && strstr(finding->name, "hooks") != NULL; word++) {
            if (find_id(platform_ids, *word) != NULL)
                finding->origin = find_id(platform_ids, *word);
        }
    } else if (finding->kind <= KIND_SKILL && dot != NULL &&
               find_id(platform_ids, dot + 1) != NULL) {
        finding->only_for = find_id(platform_ids, dot + 1);
        *dot = '\0';
    }
}

/* A skill that is the whole package has no folder name of its own: a repository's can be any. */
static void
name_lone_skill(const Package *package, Finding *finding)
{
    if (finding->kind != KIND_SKILL || strchr(relative_path(package, finding), '/') != NULL)
        return;
    char *declared = declared_name(package, finding);
    g_free(finding->name);
    finding->name = declared != NULL ? declared : layout_name_of_label(package->label);
}

static bool
add_skill_assets(const Package *package, const Job *job, Item *skill, GError **error)
{
    g_autofree char *folder = path_parent(job->finding->path);
    g_autoptr(GPtrArray) files = tree_walk(package->tree, folder, job->notes, error);
    bool is_package = g_str_equal(folder, package->root);

    skill->assets = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);
    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        const char *path = path_below(file->path, folder);
        g_autofree char *top = is_package ? g_strndup(path, strcspn(path, "/")) : NULL;

        if (g_str_equal(file->path, job->finding->path) ||
            (top != NULL && *top == '.' && layout_is_private(top)))
            continue;
        g_autoptr(Content) content = tree_content(package->tree, file, error);
        if (content == NULL)
            return false;
        g_ptr_array_add(skill->assets, asset_new(path, content, file->executable));
    }
    return files != NULL;
}

/* Appends a context file, with each line such as "@./more.md" replaced by the file that it names.
 * Installed elsewhere, the line would lead nowhere. */
static bool
append_with_imports(const Package *package, const char *path, GPtrArray *seen, GString *out,
                    GError **error)
{
    g_autoptr(GBytes) text = tree_read(package->tree, path, LIMIT_CONFIG_BYTES, error);
    g_autofree char *folder = path_parent(path);
    Slice rest = slice_without_bom(slice_of_bytes(text));

    g_ptr_array_add(seen, g_strdup(path));
    for (Slice line; slice_next_line(&rest, &line);) {
        g_autofree char *written = slice_dup(slice_trim(line));
        g_autofree char *joined = *written == '@' ? path_join(folder, written + 1) : NULL;
        g_autofree char *target = joined == NULL ? NULL : path_normalize(joined);
        bool inside = target != NULL && path_below(target, package->root) != NULL;
        const TreeEntry *file = inside ? tree_find(package->tree, target) : NULL;

        if (file == NULL || !g_str_has_suffix(file->name, ".md") || seen->len > MOST_IMPORTS)
            g_string_append_c(string_append_slice(out, line), '\n');
        else if (!strings_contain(seen, target) &&
                 !append_with_imports(package, target, seen, out, error))
            return false;
    }
    return text != NULL;
}

static Content *
content_of(const Package *package, const Finding *finding, const TreeEntry *file, GError **error)
{
    if (finding->kind != KIND_INSTRUCTIONS || package->layout != LAYOUT_PLUGIN)
        return tree_content(package->tree, file, error);
    g_autoptr(GPtrArray) seen = strings_new();
    g_autoptr(GString) text = g_string_new(NULL);
    return append_with_imports(package, file->path, seen, text, error)
               ? content_new_take(g_steal_pointer(&text))
               : NULL;
}

static bool
read_finding(const Package *package, Job *job, GError **error)
{
    const Finding *finding = job->finding;
    const TreeEntry *file =
        finding->document != NULL ? NULL : tree_find(package->tree, finding->path);
    g_autoptr(Content) content = file == NULL ? NULL : content_of(package, finding, file, error);

    if (file != NULL && content == NULL)
        return false;
    g_autoptr(Item) item =
        item_new(finding->kind, finding->name, relative_path(package, finding), content);
    item->origin = g_strdup(finding->origin);
    item->only_for = g_strdup(finding->only_for);
    item->executable = file != NULL && file->executable;
    if (holds_settings(item->kind))
        return settings_read(item, finding->document, NULL, job->items, job->notes, error);
    if (item->kind == KIND_SKILL && !add_skill_assets(package, job, item, error))
        return false;
    if (item->kind != KIND_FILE && !prose_read(item, NULL, job->notes, error))
        return false;
    g_ptr_array_add(job->items, g_steal_pointer(&item));
    return true;
}

static bool
run_job(guint index, void *data, GError **error)
{
    const Loading *loading = data;
    Job *job = &loading->jobs[index];
    g_autoptr(GError) problem = NULL;

    if (!job->wanted && !holds_settings(job->finding->kind))
        return true;
    if (read_finding(loading->package, job, &problem))
        return true;
    if (!error_is(problem, E_PARSE) && !error_is(problem, E_INVALID)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    notes_add(job->notes, NOTE_WARNING, NULL, NULL, "skipped %s", problem->message);
    return true;
}

/* Variants, and hooks in the forms of different tools, may share a name. */
static char *
identity(const Item *item, const char *name)
{
    const char *tool = item->kind == KIND_HOOK ? item->origin : item->only_for;

    return g_strconcat(kind_key(item->kind), ":", tool == NULL ? "" : tool, ":", name, NULL);
}

static char *
other_name(const Item *item, const Finding *finding, guint attempt)
{
    g_autofree char *folder = path_parent(item->path);
    g_autofree char *above = path_parent(folder);

    if (attempt == 0)
        return g_strdup(holds_settings(item->kind) ? item->name : finding->name);
    if (attempt == 1 && item->kind == KIND_SKILL && *above != '\0') {
        g_autofree char *outer = path_parent(above);
        bool plain = layout_kind_folder(path_name(above)) == NULL;
        g_autofree char *joined =
            g_strconcat(path_name(plain ? above : outer), "-", item->name, NULL);

        return text_slug(joined);
    }
    return g_strdup_printf("%s-%u", item->name, attempt + 1);
}

/* Gives `item` a name that no earlier one has. False if it only repeats one of them. */
static bool
claim_name(GHashTable *taken, Item *item, const Finding *finding)
{
    if (g_hash_table_add(taken, identity(item, item->name)))
        return true;
    if (item->kind == KIND_MCP)
        return false;
    for (guint attempt = 0;; attempt++) {
        g_autofree char *name = other_name(item, finding, attempt);

        if (g_hash_table_add(taken, identity(item, name))) {
            g_free(item->name);
            item->name = g_steal_pointer(&name);
            return true;
        }
    }
}

/* Settings have names only once they are parsed. Takes the patterns that match off `unmatched`. */
static bool
is_selected(const Item *item, const GPtrArray *only, GPtrArray *unmatched)
{
    bool selected = false;

    for (guint i = 0; i < length_of(only); i++) {
        if (item_matches(only->pdata[i], item)) {
            strings_remove(unmatched, only->pdata[i]);
            selected = true;
        }
    }
    return selected;
}

static GPtrArray *
gather(const Loading *loading, const GPtrArray *only, GPtrArray *unmatched, Notes *notes)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *items = g_ptr_array_new_with_free_func((GDestroyNotify)item_free);

    for (const Job *job = loading->jobs; job < loading->jobs + loading->count; job++) {
        guint before = items->len;

        for (guint i = 0; i < job->items->len; i++) {
            Item *item = job->items->pdata[i];

            if (claim_name(taken, item, job->finding) &&
                (job->wanted || is_selected(item, only, unmatched)))
                g_ptr_array_add(items, g_steal_pointer(&job->items->pdata[i]));
        }
        if (notes != NULL && (job->wanted || items->len > before))
            notes_take(notes, job->notes, NULL);
    }
    return items;
}

static int
compare_items(const void *left, const void *right)
{
    const Item *a = *(const Item *const *)left;
    const Item *b = *(const Item *const *)right;

    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static bool
fail_unmatched(const Loading *loading, const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (const Job *job = loading->jobs; job < loading->jobs + loading->count; job++) {
        if (name_in(pattern, job->finding->kind) != NULL && !holds_settings(job->finding->kind))
            g_ptr_array_add(names, job->finding->name);
    }
    const char *meant = text_suggest(path_name(pattern), names);
    fail(error, E_NOT_FOUND, "%s has no %s", loading->package->name, pattern);
    if (meant != NULL)
        return error_advise(error, "Did you mean %s?", meant);
    return error_advise(error, "`outfit view SOURCE` lists what a package has.");
}

/* Each skill's folder is within the limits by now, but their sum may not be. */
static bool
check_totals(const Package *package, const GPtrArray *items, GError **error)
{
    guint64 files = 0;
    guint64 bytes = 0;

    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];

        if (item->setting != NULL)
            continue;
        files += 1 + length_of(item->assets);
        bytes += content_size(item->content);
        for (guint k = 0; k < length_of(item->assets); k++)
            bytes += content_size(((const Asset *)item->assets->pdata[k])->content);
    }
    if (files > LIMIT_PACKAGE_FILES)
        return fail_limit(error, package->name, "files in a package", LIMIT_PACKAGE_FILES);
    return bytes <= LIMIT_PACKAGE_BYTES ||
           fail_limit(error, package->name, "package size", LIMIT_PACKAGE_BYTES);
}

static void
loading_clear(Loading *loading)
{
    for (guint i = 0; i < loading->count; i++) {
        g_ptr_array_unref(loading->jobs[i].items);
        notes_free(loading->jobs[i].notes);
    }
    g_free(loading->jobs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loading, loading_clear)

bool
package_load_items(Package *package, const GPtrArray *only, const GPtrArray *platform_ids,
                   Notes *notes, GError **error)
{
    g_autoptr(Inventory) inventory = inventory_package(package, notes);
    guint count = inventory->findings->len;
    g_autoptr(GPtrArray) unmatched = strings_new();

    if (count > LIMIT_PACKAGE_FILES)
        return fail_limit(error, package->name, "files in a package", LIMIT_PACKAGE_FILES);
    g_auto(Loading) loading = {package, g_new(Job, count), count};
    for (guint i = 0; i < count; i++) {
        Finding *finding = inventory->findings->pdata[i];

        read_tool_from_name(finding, platform_ids);
        name_lone_skill(package, finding);
        loading.jobs[i] =
            (Job){finding, length_of(only) == 0,
                  g_ptr_array_new_with_free_func((GDestroyNotify)item_free), notes_new()};
    }
    for (guint i = 0; i < length_of(only); i++) {
        if (!want_matches(&loading, only->pdata[i]))
            strings_add_once(unmatched, only->pdata[i]);
    }
    if (!parallel_for(count, ITEMS_PER_THREAD, run_job, &loading, error))
        return false;

    g_autoptr(GPtrArray) items = gather(&loading, only, unmatched, notes);
    if (unmatched->len > 0)
        return fail_unmatched(&loading, unmatched->pdata[0], error);
    if (!check_totals(package, items, error))
        return false;
    g_ptr_array_sort(items, compare_items);
    g_clear_pointer(&package->items, g_ptr_array_unref);
    package->items = g_steal_pointer(&items);
    return true;
}
