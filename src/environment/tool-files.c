/* Finds the files that a tool loads, by its import routes, and reads each of them once. */
#include "environment/checkup-private.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"

#define DEEPEST_FOLDER 8

typedef struct {
    ToolFile file; /* Its paths change from file to file. */
    const Workspace *scope;
    GPtrArray *prose;
} Visit;

static Patient
patient_of(const ToolFile *file)
{
    return (Patient){file->checkup, "config", file->target->platform, file->shown};
}

/* A reader's message starts with the file, and maybe the line. */
static void
add_unreadable(const ToolFile *file, const GError *error)
{
    Patient patient = patient_of(file);
    const char *text = error->message;
    const char *end =
        g_str_has_prefix(text, file->shown) ? strstr(text + strlen(file->shown), ": ") : NULL;
    g_autofree char *place = end == NULL ? NULL : g_strndup(text, (gsize)(end - text));

    if (place != NULL) {
        patient.subject = place;
        text = end + strlen(": ");
    }
    problem_add(&patient, "%s%s", text,
                strchr(text, '\n') != NULL ? "" : "\nCorrect the file, so that the tool loads it.");
}

static void
add_skipped(const ToolFile *file, const Notes *notes)
{
    const GPtrArray *list = notes_list(notes);
    Patient patient = patient_of(file);

    for (guint i = 0; i < list->len; i++) {
        const Note *note = list->pdata[i];

        patient.subject = note->subject != NULL ? note->subject : file->shown;
        problem_add(&patient, "%s\nCorrect the entry, or remove it.", note->text);
    }
}

static const Node *
read_config(const ToolFile *file)
{
    Node *document = g_hash_table_lookup(file->checkup->documents, file->path);
    g_autoptr(GError) error = NULL;

    if (document != NULL)
        return document;
    g_autoptr(GBytes) text = fs_read(file->path, LIMIT_CONFIG_BYTES, &error);
    if (text != NULL)
        document =
            document_parse(format_of_path(file->path), slice_of_bytes(text), file->shown, &error);
    if (document == NULL)
        add_unreadable(file, error);
    else
        g_hash_table_insert(file->checkup->documents, g_strdup(file->path), document);
    return document;
}

static void
check_config(const Visit *visit)
{
    const ToolFile *file = &visit->file;
    const Workspace *workspace = file->checkup->environment->workspace;
    const Launchpad pad = {workspace, NULL,
                           visit->scope->scope == SCOPE_PROJECT ? workspace->root : NULL};
    const Node *document = format_of_path(file->path) == FORMAT_NONE ? NULL : read_config(file);

    if (document == NULL)
        return;
    g_autoptr(Content) unread = content_new_file(file->path, 0);
    g_autoptr(Item) whole = item_new(file->route->kind, "", file->shown, unread);
    g_autoptr(Node) no_options = node_new_map();
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)item_free);
    g_autoptr(Notes) notes = notes_new();
    g_autoptr(GError) error = NULL;
    const Node *options = file->route->options != NULL ? file->route->options : no_options;

    if (!settings_read(whole, document, options, items, notes, &error)) {
        add_unreadable(file, error);
        return;
    }
    add_skipped(file, notes);
    rejections_check_config(file, document);
    settings_check_runnable(patient_of(file), &pad, items);
}

static Item *
read_prose(const ToolFile *file, const char *name)
{
    Item *known = g_hash_table_lookup(file->checkup->prose, file->path);
    g_autoptr(GError) error = NULL;

    if (known != NULL)
        return known;
    g_autoptr(GBytes) text = fs_read(file->path, LIMIT_FILE_BYTES, &error);
    g_autoptr(Content) content = text == NULL ? NULL : content_new(text);
    g_autoptr(Item) item =
        text == NULL ? NULL : item_new(file->route->kind, name, file->shown, content);
    if (item == NULL || !prose_read(item, file->route->options, NULL, &error)) {
        add_unreadable(file, error);
        return NULL;
    }
    g_hash_table_insert(file->checkup->prose, g_strdup(file->path), item);
    return g_steal_pointer(&item);
}

static char *
show_path(const Visit *visit, const char *path)
{
    bool in_home = visit->scope->scope == SCOPE_USER && *path != '/';
    g_autofree char *shown = g_strconcat(in_home ? "~/" : "", path, NULL);

    return g_utf8_make_valid(shown, -1);
}

/* `name` is that of the item, or NULL for a config. */
static void
check_file(Visit visit, const char *path, const char *name)
{
    g_autofree char *absolute = workspace_path(visit.scope, path);
    g_autofree char *shown = show_path(&visit, path);

    visit.file.path = absolute;
    visit.file.shown = shown;
    if (name == NULL) {
        check_config(&visit);
        return;
    }
    Item *item = read_prose(&visit.file, name);
    if (item != NULL) {
        rejections_check_prose(&visit.file, item);
        g_ptr_array_add(visit.prose, item);
    }
}

static FsType
type_of(const Visit *visit, const char *path)
{
    g_autofree char *absolute = workspace_path(visit->scope, path);

    return fs_stamp_target(AT_FDCWD, absolute).type;
}

static GPtrArray *
list_folder(const Visit *visit, const char *folder)
{
    g_autofree char *absolute = workspace_path(visit->scope, folder);

    return fs_list(absolute, NULL);
}

static void
check_misnamed_skill(const Visit *visit, const char *folder)
{
    g_autoptr(GPtrArray) names = list_folder(visit, folder);

    for (guint i = 0; i < length_of(names); i++) {
        if (g_ascii_strcasecmp(names->pdata[i], SKILL_FILE) != 0)
            continue;
        g_autofree char *path = path_join(folder, names->pdata[i]);
        g_autofree char *shown = show_path(visit, path);
        Patient patient = patient_of(&visit->file);

        patient.subject = shown;
        problem_add(&patient, "is not loaded under this name\nRename it to " SKILL_FILE ".");
    }
}

static void
check_skills(const Visit *visit, const char *folder)
{
    g_autoptr(GPtrArray) names = list_folder(visit, folder);

    for (guint i = 0; i < length_of(names); i++) {
        g_autofree char *skill = path_join(folder, names->pdata[i]);
        g_autofree char *path = path_join(skill, SKILL_FILE);

        if (type_of(visit, path) == FS_FILE)
            check_file(*visit, path, names->pdata[i]);
        else
            check_misnamed_skill(visit, skill);
    }
}

/* "commands/git/commit.md" is named "git/commit". */
static char *
name_of(const char *universal)
{
    const char *slash = strchr(universal, '/');
    const char *name = slash != NULL ? slash + 1 : universal;

    return path_without_extension(name);
}

/* A link is followed only at the top, and not out of a project, so that none starts a long walk. */
static bool
may_enter(const Visit *visit, const char *folder, guint depth)
{
    if (depth > 0)
        return depth < DEEPEST_FOLDER && fs_stamp(AT_FDCWD, folder).type == FS_FOLDER;
    g_autofree char *real = fs_real_path(folder);

    return visit->scope->scope == SCOPE_USER ||
           (real != NULL && path_below(real, visit->scope->root) != NULL);
}

static void
check_matches(const Visit *visit, const char *path, guint depth)
{
    g_autofree char *absolute = workspace_path(visit->scope, path);
    FsType type = type_of(visit, path);
    Kind kind = visit->file.route->kind;

    if (type == FS_FILE) {
        g_autofree char *universal = route_map(visit->file.route, path);
        bool is_prose = kind == KIND_COMMAND || kind == KIND_AGENT;
        g_autofree char *name = universal != NULL && is_prose ? name_of(universal) : NULL;

        if (universal != NULL)
            check_file(*visit, path, name);
    } else if (type == FS_FOLDER && may_enter(visit, absolute, depth)) {
        g_autoptr(GPtrArray) names = fs_list(absolute, NULL);

        for (guint i = 0; i < length_of(names); i++) {
            g_autofree char *child = path_join(path, names->pdata[i]);

            check_matches(visit, child, depth + 1);
        }
    }
}

static bool
is_checked(const Visit *visit, const Route *route)
{
    if (route->dialect == NULL)
        return false;
    if (route->kind == KIND_SKILL || route->kind == KIND_COMMAND || route->kind == KIND_AGENT)
        return visit->prose != NULL && node_get(route->options, "element_of") == NULL;
    return route->kind == KIND_MCP || route->kind == KIND_HOOK || route->kind == KIND_PERMISSION;
}

static void
check_route(const Visit *visit)
{
    const Route *route = visit->file.route;
    const GPtrArray *shared = visit->file.target->also_reads[KIND_SKILL];

    for (guint i = 0; i < route->from->len; i++) {
        g_autofree char *place = pattern_folder(route->from->pdata[i]);

        if (route->kind == KIND_SKILL)
            check_skills(visit, place);
        else
            check_matches(visit, place, 0);
    }
    for (guint i = 0; route->kind == KIND_SKILL && i < length_of(shared); i++)
        check_skills(visit, shared->pdata[i]);
}

void
tool_files_check(Checkup *checkup, const Workspace *scope, const Target *target, GPtrArray *prose)
{
    Visit visit = {{.checkup = checkup, .target = target}, scope, prose};

    for (guint i = 0; i < target->imports->len; i++) {
        visit.file.route = target->imports->pdata[i];
        if (is_checked(&visit, visit.file.route))
            check_route(&visit);
    }
}
