/* Lays the user's and the workspace's platforms.jsonc over the built-in table. */
#include "base/fs.h"
#include "base/limits.h"
#include "doc/document.h"
#include "platform/check.h"
#include "platform/target.h"

#define MOST_PLATFORMS 1000

static void
merge_fields(Node *into, const Node *fields)
{
    for (guint i = 0; i < node_length(fields); i++) {
        const Node *field = node_at(fields, i);
        const char *key = g_str_equal(field->key, "export") ? "flows" : field->key;
        Node *inherited = node_get(into, key);

        if (g_str_equal(key, "user") && node_is(inherited, NODE_MAP) && field->kind == NODE_MAP)
            merge_fields(inherited, field);
        else
            node_set(into, key, node_copy(field));
    }
    bool moves = node_get(fields, "rootDir") != NULL || node_get(fields, "rootFile") != NULL;

    if (moves && node_get(fields, "detection") == NULL)
        node_unset(into, "detection");
}

/* `key` is the name by which the file knew the platform, which has to keep working. */
static void
refresh_identity(PlatformEntry *entry, const char *key)
{
    Platform *platform = &entry->platform;
    const Node *definition = entry->definition;
    g_autoptr(GPtrArray) aliases = node_strings(node_get(definition, "aliases"));

    text_set(&platform->name, node_get_text(definition, "name"));
    text_set(&platform->root_dir, node_get_text(definition, "rootDir"));
    text_set(&platform->root_file, node_get_text(definition, "rootFile"));
    platform->enabled = node_get_bool(definition, "enabled", true);
    platform->well_known = node_get_bool(definition, "wellKnown", entry->builtin == NULL);
    g_ptr_array_add(aliases, g_strdup(key));
    g_ptr_array_set_size(platform->aliases, 0);
    for (guint i = 0; i < aliases->len; i++) {
        g_autofree char *alias = g_ascii_strdown(aliases->pdata[i], -1);

        if (!g_str_equal(alias, platform->id))
            strings_add_once(platform->aliases, alias);
    }
}

static void
override(PlatformEntry *entry, const Node *fields, const char *file)
{
    merge_fields(entry_definition(entry), fields);
    entry->file = file;
    entry->line = fields->line;
    entry->users_flows |= node_get(fields, "flows") != NULL || node_get(fields, "export") != NULL;
    entry->moved = entry->moved || node_get(fields, "rootDir") != NULL;
}

/* The doctor runs this program, so a cloned workspace has no say in it. */
static void
take_program(PlatformEntry *entry, Report *report, const Node *fields)
{
    const Node *program = node_get(fields, "program");

    if (program == NULL || g_strcmp0(program->text, entry->platform.program) == 0)
        return;
    if (!g_str_has_prefix(report->file, "~/"))
        report_warning(report, program, "'program' counts only in ~/" PLATFORMS_PATH);
    else if (*program->text == '\0' || strchr(program->text, '/') != NULL)
        report_error(report, program, "'program' is the name of a command on PATH");
    else
        text_set(&entry->platform.program, node_get_text(fields, "program"));
}

static PlatformEntry *
add_platform(Platforms *platforms, Report *report, const Node *fields)
{
    if (node_get(fields, "name") == NULL) {
        const char *meant = platforms_suggest(platforms, fields->key);
        g_autofree char *hint =
            meant == NULL ? NULL : g_strdup_printf(" (did you mean '%s'?)", meant);

        report_error(report, fields, "'%s' is no known platform, and a new one needs 'name'%s",
                     fields->key, hint != NULL ? hint : "");
        return NULL;
    }
    if (!is_valid_id(fields->key)) {
        report_error(report, fields, "the id '%s' must be lower-case words joined by hyphens",
                     fields->key);
        return NULL;
    }
    return platforms_add_entry(platforms, fields->key);
}

/* The platform that a key of `document` stands for, which is added if need be. */
static PlatformEntry *
entry_for(Platforms *platforms, Report *report, const Node *document, const Node *fields)
{
    PlatformEntry *entry = platforms_find_entry(platforms, fields->key);

    if (entry == NULL)
        return add_platform(platforms, report, fields);
    const char *id = entry->platform.id;
    const Node *namesake = node_get(document, id);

    /* Next to the id itself, an alias with a name of its own is meant as another tool. */
    if (namesake != NULL && g_ascii_strcasecmp(id, fields->key) != 0 &&
        node_get(fields, "name") != NULL)
        return add_platform(platforms, report, fields);
    if (entry->file != report->file)
        return entry;
    report_error(report, fields, "'%s' is the platform '%s', which line %u already sets",
                 fields->key, id, entry->line);
    return NULL;
}

static void
apply_document(Platforms *platforms, Report *report, const Node *document)
{
    if (document->kind != NODE_MAP) {
        report_error(report, document, "the file must hold one object, with platform ids as keys");
        return;
    }
    for (guint i = 0; i < node_length(document); i++) {
        const Node *fields = node_at(document, i);

        if (*fields->key == '$')
            continue;
        if (g_ascii_strcasecmp(fields->key, "global") == 0) {
            if (check_global(report, fields))
                override(&platforms->global, fields, report->file);
            continue;
        }
        bool sound = check_platform(report, fields);
        PlatformEntry *entry =
            fields->kind == NODE_MAP ? entry_for(platforms, report, document, fields) : NULL;

        if (entry == NULL)
            continue;
        entry_definition(entry);
        if (!sound)
            continue;
        override(entry, fields, report->file);
        refresh_identity(entry, fields->key);
        take_program(entry, report, fields);
        check_complete(report, entry, fields);
    }
}

/* Reads the first of `files` that exists. They are static, as entries point to them. */
static bool
apply_layer(Platforms *platforms, const Workspace *workspace, const char *const files[2],
            GPtrArray *findings, GError **error)
{
    for (guint i = 0; i < 2; i++) {
        g_autofree char *path = workspace_path(workspace, files[i]);
        g_autoptr(GBytes) bytes = NULL;

        if (!fs_read_optional(path, LIMIT_CONFIG_BYTES, &bytes, error))
            return false;
        if (bytes == NULL)
            continue;
        Slice text = slice_of_bytes(bytes);
        g_autoptr(Node) document = document_parse(FORMAT_JSON, text, files[i], error);

        if (document == NULL)
            return false;
        if (node_length(document) > MOST_PLATFORMS)
            return fail_limit(error, files[i], "platform count", MOST_PLATFORMS);
        hasher_add(&platforms->overrides, text.data, text.size);
        apply_document(platforms, &(Report){.findings = findings, .file = files[i]}, document);
        if (*files[i] != '~' || workspace->scope == SCOPE_USER)
            platforms->own_layer = g_steal_pointer(&document);
        break;
    }
    return true;
}

static Platforms *
read_layers(const Workspace *workspace, GPtrArray *findings, GError **error)
{
    static const char *const of_user[] = {"~/" PLATFORMS_PATH, "~/" PLATFORMS_FALLBACK_PATH};
    static const char *const of_project[] = {PLATFORMS_PATH, PLATFORMS_FALLBACK_PATH};
    g_autoptr(Platforms) platforms = platforms_new_builtin();

    if (!apply_layer(platforms, workspace, of_user, findings, error))
        return NULL;
    if (!g_str_equal(workspace->root, workspace->home) &&
        !apply_layer(platforms, workspace, of_project, findings, error))
        return NULL;
    return g_steal_pointer(&platforms);
}

Platforms *
platforms_load(const Workspace *workspace, GError **error)
{
    g_autoptr(GPtrArray) findings = findings_new();
    g_autoptr(Platforms) platforms = read_layers(workspace, findings, error);

    for (guint i = 0; platforms != NULL && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_autofree char *place = finding_place(finding);

        if (finding->is_error) {
            fail(error, finding->code, "%s: %s", place, finding->text);
            error_advise(error, "To see every problem: outfit validate platforms");
            return NULL;
        }
        notes_add(workspace->notes, NOTE_WARNING, NULL, place, "%s", finding->text);
    }
    return g_steal_pointer(&platforms);
}

/* Whether its flows lead anywhere they must not. */
static void
check_routes(Report *report, Platforms *platforms, const Workspace *workspace,
             const PlatformEntry *entry)
{
    g_autoptr(GPtrArray) ids = strings_new();
    g_autoptr(GError) error = NULL;

    if (entry != &platforms->global)
        strings_add_once(ids, entry->platform.id);
    if (platforms_targets(platforms, workspace, ids, &error) == NULL)
        report_failure(report, error);
}

GPtrArray *
platforms_check(const Workspace *workspace, guint *count, GError **error)
{
    g_autoptr(GPtrArray) findings = findings_new();
    g_autoptr(Platforms) platforms = read_layers(workspace, findings, error);

    if (platforms == NULL)
        return NULL;
    *count = platforms->entries->len;
    for (guint i = 0; i <= *count; i++) {
        PlatformEntry *entry = i == 0 ? &platforms->global : platforms->entries->pdata[i - 1];
        Report report = {.findings = findings, .file = entry->file};

        if (entry->file == NULL)
            continue;
        check_names(&report, platforms, entry);
        check_routes(&report, platforms, workspace, entry);
    }
    return g_steal_pointer(&findings);
}
