#include "installer/bmad/manifests.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "installer/bmad/csv.h"
#include "installer/bmad/ide.h"
#include "installer/bmad/modules.h"
#include "installer/bmad/variable.h"

#include <string.h>

#define FILES_PER_THREAD 32
#define MOST_BYTES_HELD (16 * MIB)
#define LINK_START PROJECT_ROOT "/" BMAD_FOLDER "/"
#define PATH_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-./"
#define TASK_COLUMNS "name,displayName,description,module,path,standalone"
#define AGENT_HEAD "name,displayName,title,icon,"
#define AGENT_TAIL "role,identity,communicationStyle,principles,module,path"
#define HELP_AGENT_COLUMNS "agent-name,agent-command,agent-display-name,agent-title"

char *
bmad_manifest_path(ArtifactType type)
{
    const char *name = artifact_type_name(type);

    return g_strdup_printf(BMAD_RECORDS "/%.*s-manifest.csv", (int)strlen(name) - 1, name);
}

static GPtrArray *
all_artifacts(const Installation *installation)
{
    GPtrArray *artifacts = g_ptr_array_new();

    for (guint i = 0; i < installation->parts->len; i++)
        g_ptr_array_extend(artifacts, ((Part *)installation->parts->pdata[i])->artifacts, NULL,
                           NULL);
    return artifacts;
}

/* ARTIFACT_TYPES stands for the skills. */
static void
add_list(Part *method, const GPtrArray *artifacts, ArtifactType type)
{
    static const char *const columns[] = {
        [ARTIFACT_AGENT] = (AGENT_HEAD "capabilities," AGENT_TAIL),
        [ARTIFACT_WORKFLOW] = "name,description,module,path",
        [ARTIFACT_TASK] = TASK_COLUMNS,
        [ARTIFACT_TOOL] = TASK_COLUMNS,
        [ARTIFACT_TYPES] = "canonicalId,name,description,module,path",
    };
    Generation generation = method->distribution->generation;
    bool of_skills = type == ARTIFACT_TYPES;
    g_autofree char *path = of_skills ? g_strdup(SKILL_MANIFEST) : bmad_manifest_path(type);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();

    for (guint i = 0; i < artifacts->len; i++) {
        const Artifact *artifact = artifacts->pdata[i];

        if (type == (artifact->skill != NULL ? ARTIFACT_TYPES : artifact->type))
            g_ptr_array_add(rows, artifact->row);
    }
    if (rows->len == 0 && of_skills != (generation == GENERATION_SKILLS))
        return;
    bool lacks_capabilities = type == ARTIFACT_AGENT && generation == GENERATION_ALPHA;
    part_add_text(method, path,
                  csv_write(lacks_capabilities ? AGENT_HEAD AGENT_TAIL : columns[type], rows));
}

static char *
command_of(const Part *method, const Artifact *artifact)
{
    g_autofree char *path = artifact_path(artifact);

    return ide_command(method, path);
}

/* Help shows its commands to the user, so they must be the names that the launchers have here. */
static void
complete_help_row(const Part *method, const GPtrArray *artifacts, Node *row)
{
    const char *agent = node_get_text(row, "agent");
    const Artifact *speaker = NULL;

    for (guint i = 0; i < artifacts->len; i++) {
        const Artifact *artifact = artifacts->pdata[i];

        if (artifact->launches && artifact->pointer != NULL &&
            g_strcmp0(artifact->pointer, node_get_text(row, "workflow-file")) == 0 &&
            g_strcmp0(node_get_text(row, "command"), "") != 0)
            node_set(row, "command", node_new_take(NODE_STRING, command_of(method, artifact)));
        if (artifact->type == ARTIFACT_AGENT && g_strcmp0(artifact->name, agent) == 0 &&
            (speaker == NULL || g_strcmp0(artifact->module, node_get_text(row, "module")) == 0))
            speaker = artifact;
    }
    node_set_string(row, "agent-name", agent);
    if (speaker == NULL)
        return;
    const char *icon = node_get_text(speaker->row, "icon");
    g_autofree char *title = g_strjoin(" ", icon == NULL ? "" : icon, speaker->description, NULL);
    node_set(row, "agent-command", node_new_take(NODE_STRING, command_of(method, speaker)));
    node_set_string(row, "agent-display-name", node_get_text(speaker->row, "displayName"));
    node_set_string(row, "agent-title", g_strchug(title));
}

static int
compare_help_rows(gconstpointer first, gconstpointer second)
{
    const Node *a = *(Node *const *)first;
    const Node *b = *(Node *const *)second;
    int order = g_strcmp0(node_get_text(a, "module"), node_get_text(b, "module"));
    gint64 step_a = node_get_int(a, "sequence", 0);
    gint64 step_b = node_get_int(b, "sequence", 0);

    if (order == 0)
        order = g_strcmp0(node_get_text(a, "phase"), node_get_text(b, "phase"));
    return order != 0 ? order : (step_a > step_b) - (step_a < step_b);
}

/* Adds the rows of each module's module-help.csv to `rows`, which owns them. */
static void
gather_help(const Installation *installation, const Part *part, GPtrArray *columns, GPtrArray *rows)
{
    for (guint i = 0; i < part->modules->len; i++) {
        const char *code = ((const Module *)part->modules->pdata[i])->code;
        g_autofree char *path = g_strjoin("/", BMAD_FOLDER, code, "module-help.csv", NULL);
        const Output *file = installation_find(installation, path);
        g_autoptr(GBytes) text = file == NULL ? NULL : content_read(file->content, NULL);
        g_autoptr(Node) found = csv_parse(slice_of_bytes(text), columns);

        for (guint j = 0; j < node_length(found); j++) {
            Node *row = node_copy(node_at(found, j));

            if (g_strcmp0(node_get_text(row, "module"), "") == 0)
                node_set_string(row, "module", code);
            g_ptr_array_add(rows, row);
        }
    }
}

static void
add_help(Part *method, const GPtrArray *artifacts)
{
    const Installation *installation = method->installation;
    g_autoptr(GPtrArray) columns = strings_new();
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);

    for (guint i = 0; i < installation->parts->len; i++)
        gather_help(installation, installation->parts->pdata[i], columns, rows);
    if (rows->len == 0)
        return;
    for (guint i = 0; i < rows->len; i++)
        complete_help_row(method, artifacts, rows->pdata[i]);
    g_ptr_array_sort(rows, compare_help_rows);
    strings_remove(columns, "");
    g_autoptr(GPtrArray) header = g_ptr_array_new();
    for (guint i = 0; i < columns->len; i++)
        g_ptr_array_add(header, g_str_equal(columns->pdata[i], "agent") ? (char *)HELP_AGENT_COLUMNS
                                                                        : columns->pdata[i]);
    g_autofree char *line = strings_join(header, ",");
    part_add_text(method, BMAD_RECORDS "/bmad-help.csv", csv_write(line, rows));
}

static void
list_modules(const Part *part, Node *modules)
{
    const Part *method = part->installation->method;

    for (guint i = 0; i < part->modules->len; i++) {
        const Module *module = part->modules->pdata[i];

        if (module->definition == NULL)
            continue;
        if (method->distribution->generation == GENERATION_ALPHA) {
            node_append(modules, node_new_string(module->code));
            continue;
        }
        Node *entry = node_append(modules, node_new_map());
        node_set_string(entry, "name", module->code);
        node_set(entry, "version", node_new_string(part->job->package->version));
        node_set_string(entry, "source", part == method ? "built-in" : "custom");
    }
}

/* With no date in it, so that every clone has the same file. */
static void
add_summary(Part *method)
{
    const GPtrArray *parts = method->installation->parts;
    g_autoptr(Node) manifest = node_new_map();
    Node *about = node_ensure(manifest, "installation", NODE_MAP);
    Node *modules = node_set(manifest, "modules", node_new_list());
    Node *ides = node_set(manifest, "ides", node_new_list());
    GString *text = g_string_new(NULL);

    node_set(about, "version", node_new_string(method->job->package->version));
    for (guint i = 0; i < parts->len; i++)
        list_modules(parts->pdata[i], modules);
    for (guint i = 0; i < method->ides->len; i++)
        node_append(ides, node_new_string(((const Ide *)method->ides->pdata[i])->id));
    document_write(FORMAT_YAML, manifest, text);
    part_add_text(method, BMAD_FOLDER "/" BMAD_INSTALLED_FILE, text);
}

typedef struct {
    Output *output;
    Digest digest;
    GPtrArray *dead_links;
} Reading;

typedef struct {
    const Installation *installation;
    GArray *readings;
    bool fits_in_memory; /* Then staging need not read and hash the files again. */
} Inventory;

static void
reading_clear(gpointer reading)
{
    g_ptr_array_unref(((Reading *)reading)->dead_links);
}

/* Folders cannot be judged, nor can the files that come about at run time. */
static bool
is_dead(const Installation *installation, const char *path)
{
    return strlen(path_extension(path)) > 1 && installation_find(installation, path) == NULL &&
           !bmad_is_users(path) && !g_str_equal(path, FILES_MANIFEST);
}

static void
find_dead_links(const Installation *installation, Slice rest, GPtrArray *dead_links)
{
    for (const char *link; (link = slice_find(rest, LINK_START)) != NULL;) {
        const char *limit = rest.data + rest.size;
        const char *start = link + strlen(PROJECT_ROOT "/");
        const char *end = start;

        while (end < limit && *end != '\0' && strchr(PATH_CHARACTERS, *end) != NULL)
            end++;
        g_autofree char *path = g_strndup(start, (gsize)(end - start) - (end[-1] == '.'));
        if (is_dead(installation, path))
            strings_add_once(dead_links, path);
        rest = slice_between(end, limit);
    }
}

static bool
read_file(guint index, void *data, GError **error)
{
    const Inventory *inventory = data;
    Reading *reading = &g_array_index(inventory->readings, Reading, index);
    g_autoptr(Content) held = content_in_memory(reading->output->content, error);

    if (held == NULL)
        return false;
    g_autoptr(GBytes) bytes = content_read_hashed(held, &reading->digest, NULL);
    find_dead_links(inventory->installation, slice_of_bytes(bytes), reading->dead_links);
    if (inventory->fits_in_memory) {
        content_unref(reading->output->content);
        reading->output->content = g_steal_pointer(&held);
    }
    return true;
}

static Node *
file_row(const Reading *reading)
{
    const char *path = path_below(reading->output->path, BMAD_FOLDER);
    const char *name = path_name(path);
    const char *extension = path_extension(name);
    Node *row = node_new_map();

    node_set_string(row, "type", extension + (*extension == '.'));
    node_set(row, "name",
             node_new_take(NODE_STRING, g_strndup(name, strlen(name) - strlen(extension))));
    node_set(row, "module", node_new_take(NODE_STRING, g_strndup(path, strcspn(path, "/"))));
    node_set_string(row, "path", path);
    node_set_string(row, "hash", digest_hex(&reading->digest).text);
    return row;
}

/* Returns their size. */
static guint64
add_readings(const Part *part, GArray *readings)
{
    guint64 size = 0;

    for (guint i = 0; i < part->job->outputs->len; i++) {
        Output *output = part->job->outputs->pdata[i];

        if (output->kind != OUTPUT_FILE || output->seed ||
            path_below(output->path, BMAD_FOLDER) == NULL)
            continue;
        Reading reading = {.output = output, .dead_links = strings_new()};
        g_array_append_val(readings, reading);
        size += content_size(output->content);
    }
    return size;
}

static bool
add_files_manifest(Installation *installation, GError **error)
{
    g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(Reading));
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    g_autoptr(GPtrArray) dead_links = strings_new();
    guint64 size = 0;

    g_array_set_clear_func(readings, reading_clear);
    for (guint i = 0; i < installation->parts->len; i++)
        size += add_readings(installation->parts->pdata[i], readings);
    if (!parallel_for(readings->len, FILES_PER_THREAD, read_file,
                      &(Inventory){installation, readings, size <= MOST_BYTES_HELD}, error))
        return false;
    for (guint i = 0; i < readings->len; i++) {
        const Reading *reading = &g_array_index(readings, Reading, i);

        g_ptr_array_add(rows, file_row(reading));
        for (guint j = 0; j < reading->dead_links->len; j++) {
            if (strings_add_once(dead_links, reading->dead_links->pdata[j]))
                notes_add(installation->remarks, NOTE_WARNING, NULL, reading->dead_links->pdata[j],
                          "BMAD's own text points at this file, which is not installed");
        }
    }
    part_add_text(installation->method, FILES_MANIFEST,
                  csv_write("type,name,module,path,hash", rows));
    return true;
}

bool
bmad_add_manifests(Installation *installation, GError **error)
{
    if (installation->method == NULL)
        return true;
    g_autoptr(GPtrArray) artifacts = all_artifacts(installation);

    for (ArtifactType type = 0; type <= ARTIFACT_TYPES; type++)
        add_list(installation->method, artifacts, type);
    add_help(installation->method, artifacts);
    add_summary(installation->method);
    return add_files_manifest(installation, error);
}
