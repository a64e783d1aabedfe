#include "installer/bmad/modules.h"

#include "base/limits.h"
#include "base/path.h"
#include "installer/bmad/agent.h"
#include "installer/bmad/csv.h"
#include "installer/bmad/ide.h"
#include "package/layout.h"

#include <string.h>

#define SIDECAR_SUFFIX "-sidecar/"
#define MEMORY_FOLDER BMAD_FOLDER "/_memory"
#define CUSTOMIZE_FOLDER BMAD_RECORDS "/agents"

bool
bmad_is_users(const char *path)
{
    return path_below(path, MEMORY_FOLDER) != NULL || path_below(path, CUSTOMIZE_FOLDER) != NULL ||
           path_below(path, BMAD_FOLDER "/" CUSTOM_MODULE) != NULL;
}

static bool
is_litter(const char *path)
{
    return strstr(path, "__pycache__/") != NULL || g_str_equal(path_name(path), ".DS_Store");
}

/* `path` is relative to the module. */
static bool
is_for_the_installer(const char *path)
{
    static const char *const names[] = {BMAD_MODULE_FILE, "config.yaml", "_module-installer",
                                        "sub-modules", "node_modules"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (path_below(path, names[i]) != NULL)
            return true;
    }
    return *path == '.';
}

static bool
copy_file(Part *part, const TreeEntry *file, const char *path, GError **error)
{
    g_autoptr(Content) content = tree_content(part->job->package->tree, file, error);

    if (content == NULL)
        return false;
    Output *output = part_add_file(part, path, content, file->path, NULL);
    output->executable = file->executable;
    output->seed = bmad_is_users(path);
    return true;
}

/* Takes `artifact`, which may be NULL. */
static bool
add_artifact(Part *part, Artifact *artifact, const char *source, GError **error)
{
    if (artifact == NULL)
        return true;
    artifact->source = g_strdup(source);
    g_ptr_array_add(part->artifacts, artifact);
    return bmad_check_name(artifact->name, source, error);
}

static bool
look_for_artifact(Part *part, const Module *module, const TreeEntry *file, GError **error)
{
    const char *path = path_below(file->path, module->folder);
    Generation generation = part->distribution->generation;

    if (!artifact_may_be_at(path, generation))
        return true;
    g_autoptr(GBytes) text =
        tree_read(part->job->package->tree, file->path, LIMIT_FILE_BYTES, error);
    return text != NULL &&
           add_artifact(part,
                        artifact_from_file(module->code, path, slice_of_bytes(text), generation),
                        file->path, error);
}

/* The user's overrides of one agent. The file is made once, from BMAD's template. */
static Node *
read_customize(Part *part, const Module *module, const char *name, GError **error)
{
    Installation *installation = part->installation;
    g_autofree char *path =
        g_strdup_printf(CUSTOMIZE_FOLDER "/%s-%s.customize.yaml", module->code, name);
    g_autofree char *template =
        installation->method == NULL
            ? NULL
            : distribution_text(installation->method->distribution,
                                AGENT_COMPONENTS "agent.customize.template.yaml");

    if (template != NULL)
        part_add_text(part, path, g_string_new(template))->seed = true;
    installation_observe(installation, path);
    return bmad_read_document(installation->project->workspace, path, error);
}

static bool
core_has(const Installation *installation, const char *file)
{
    const Part *method = installation->method;

    if (method == NULL) {
        g_autofree char *path = path_join(BMAD_FOLDER "/" CORE_MODULE, file);
        g_autoptr(GBytes) found = bmad_read_file(installation->project->workspace, path);

        return installation->core_config != NULL && found != NULL;
    }
    g_autofree char *path = path_join(((const Module *)method->modules->pdata[0])->folder, file);
    return tree_find(method->job->package->tree, path) != NULL;
}

static GString *
compile(Part *part, const Module *module, const TreeEntry *file, const Node *customize,
        GError **error)
{
    Installation *installation = part->installation;
    g_autoptr(Node) document = distribution_parse(part->distribution, file->path, error);
    g_autofree char *name = package_agent_name(file->path);

    if (document == NULL)
        return NULL;
    if (installation->components == NULL)
        installation->components = agent_components(
            installation->method == NULL ? NULL : installation->method->distribution);
    AgentSource source = {
        .name = name,
        .file = file->path,
        .module = module->definition != NULL ? module->code : CORE_MODULE,
        .document = document,
        .customize = customize,
        .components = installation->components,
        .has_party_mode = core_has(installation, "workflows/party-mode/workflow.md"),
        .notes = part->job->notes,
    };
    GString *text = agent_compile(&source, error);
    if (text != NULL && core_has(installation, "tasks/help.md")) {
        g_autofree char *command = ide_command(part, CORE_MODULE "/tasks/help");
        g_autofree char *mention = g_strconcat("`/", command, NULL);

        g_string_replace(text, "`/bmad-help", mention, 0);
    }
    return text;
}

/* `folder` is where the agent goes in its module. One broken agent does not stop a module. */
static bool
add_agent(Part *part, const Module *module, const TreeEntry *file, const char *folder,
          GError **error)
{
    g_autofree char *name = package_agent_name(file->path);
    g_autoptr(Node) customize = read_customize(part, module, name, error);
    g_autoptr(GError) failure = NULL;

    if (customize == NULL)
        return false;
    GString *text = compile(part, module, file, customize, &failure);
    if (text == NULL && module->definition == NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (text == NULL) {
        notes_add(part->job->notes, NOTE_WARNING, NULL, NULL, "skipped: %s", failure->message);
        return true;
    }
    g_autofree char *path = g_strdup_printf("%s/%s.md", folder, name);
    Artifact *artifact =
        artifact_from_file(module->code, path, slice_of(text->str), part->distribution->generation);
    g_autoptr(Content) content = content_new_take(text);
    part_add_file(part, artifact->pointer, content, file->path, NULL);
    return add_artifact(part, artifact, file->path, error);
}

/* Where a file of an agent's sidecar folder goes, or NULL for any other. */
static char *
memory_path(const char *path)
{
    const char *start = strstr(path, SIDECAR_SUFFIX);

    while (start != NULL && start > path && start[-1] != '/')
        start--;
    return start == NULL ? NULL : path_join(MEMORY_FOLDER, start);
}

static bool
add_module_file(Part *part, const Module *module, const TreeEntry *file, GError **error)
{
    const char *path = path_below(file->path, module->folder);
    bool among_agents = path_below(path, artifact_type_name(ARTIFACT_AGENT)) != NULL;
    g_autofree char *memory = among_agents ? memory_path(path) : NULL;

    if (is_for_the_installer(path))
        return true;
    if (memory != NULL)
        return copy_file(part, file, memory, error);
    if (among_agents && package_is_agent_file(path)) {
        g_autofree char *folder = path_parent(path);

        return add_agent(part, module, file, folder, error);
    }
    g_autofree char *to = g_strjoin("/", BMAD_FOLDER, module->code, path, NULL);
    return copy_file(part, file, to, error) && look_for_artifact(part, module, file, error);
}

static bool
fill_skill(Part *part, Artifact *artifact, const char *folder, GError **error)
{
    Tree *tree = part->job->package->tree;
    g_autoptr(GPtrArray) files = tree_walk(tree, folder, NULL, error);

    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        g_autoptr(Content) content = tree_content(tree, file, error);

        if (content == NULL)
            return false;
        if (!is_litter(file->path))
            g_ptr_array_add(artifact->files,
                            asset_new(path_below(file->path, folder), content, file->executable));
    }
    return files != NULL;
}

static bool
add_skill(Part *part, const Module *module, const char *folder, GError **error)
{
    Tree *tree = part->job->package->tree;
    g_autofree char *entry = path_join(folder, SKILL_FILE);
    g_autofree char *settings = path_join(folder, "customize.toml");
    g_autoptr(GBytes) text = tree_read(tree, entry, LIMIT_FILE_BYTES, error);
    g_autoptr(GBytes) customize = tree_read(tree, settings, LIMIT_CONFIG_BYTES, NULL);
    bool is_shim = false;

    if (text == NULL)
        return false;
    Artifact *artifact = artifact_from_skill(module->code, path_name(folder), slice_of_bytes(text),
                                             slice_of_bytes(customize), &is_shim);
    if (is_shim && !node_get_bool(part->job->dependency->settings, SETTING_SHIMS, false)) {
        artifact_free(artifact);
        return true;
    }
    g_autofree char *listed =
        g_strjoin("/", BMAD_FOLDER, module->code, path_below(entry, module->folder), NULL);
    node_set_string(artifact->row, "path", listed);
    return add_artifact(part, artifact, entry, error) && fill_skill(part, artifact, folder, error);
}

/* The outermost of `skills` that holds `path`, or NULL. */
static const char *
enclosing_skill(GHashTable *skills, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        g_autofree char *folder = g_strndup(path, (gsize)(slash - path));
        const char *skill = g_hash_table_lookup(skills, folder);

        if (skill != NULL)
            return skill;
    }
    return NULL;
}

static bool
add_module(Part *part, const Module *module, GError **error)
{
    g_autoptr(GPtrArray) files =
        tree_walk(part->job->package->tree, module->folder, part->job->notes, error);
    g_autoptr(GHashTable) skills = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        const char *path = path_below(file->path, module->folder);

        if (g_str_has_suffix(path, "/" SKILL_FILE) && !is_for_the_installer(path))
            g_hash_table_add(skills, path_parent(file->path));
    }
    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        const char *skill = enclosing_skill(skills, file->path);
        bool opens_skill = skill != NULL && g_str_equal(path_below(file->path, skill), SKILL_FILE);

        if (opens_skill && !add_skill(part, module, skill, error))
            return false;
        if (skill == NULL && !is_litter(file->path) && !add_module_file(part, module, file, error))
            return false;
    }
    return files != NULL;
}

static bool
add_scripts(Part *part, GError **error)
{
    g_autofree char *folder = path_join(part->job->package->root, "src/scripts");
    const GPtrArray *entries = tree_list(part->job->package->tree, folder);

    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *file = entries->pdata[i];
        g_autofree char *path = path_join(BMAD_FOLDER "/scripts", file->name);

        if (!file->is_folder && !copy_file(part, file, path, error))
            return false;
    }
    return true;
}

static bool
add_lone_agent(Part *part, GError **error)
{
    const Package *package = part->job->package;
    g_autoptr(GPtrArray) paths = package_paths(package);
    g_autoptr(GPtrArray) files = tree_walk_all(package->tree, paths, error);

    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        g_autofree char *memory = memory_path(path_below(file->path, package->root));

        if (memory != NULL ? !copy_file(part, file, memory, error)
                           : !add_agent(part, part->modules->pdata[0], file,
                                        artifact_type_name(ARTIFACT_AGENT), error))
            return false;
    }
    return files != NULL;
}

/* An installed _bmad/ does not hold its skills. They are wherever its installer put them. */
static bool
find_installed_skills(Part *part, GError **error)
{
    const Project *project = part->installation->project;
    g_autofree char *text = distribution_text(part->distribution, "_config/skill-manifest.csv");
    g_autoptr(Node) rows = csv_parse(slice_of(text == NULL ? "" : text), NULL);
    g_autoptr(GPtrArray) folders = ide_skill_folders(project);

    for (guint i = 0; i < node_length(rows); i++) {
        const char *skill = node_get_text(node_at(rows, i), "canonicalId");
        const char *code = node_get_text(node_at(rows, i), "module");
        const Module *module = code == NULL ? NULL : module_find(part->modules, code);

        for (guint j = 0; module != NULL && skill != NULL && j < folders->len; j++) {
            g_autofree char *entry = g_strjoin("/", folders->pdata[j], skill, SKILL_FILE, NULL);
            g_autofree char *settings =
                g_strjoin("/", folders->pdata[j], skill, "customize.toml", NULL);
            g_autoptr(GBytes) header = bmad_read_file(project->workspace, entry);
            g_autoptr(GBytes) customize = bmad_read_file(project->workspace, settings);
            bool is_shim = false;

            if (header == NULL)
                continue;
            Artifact *artifact = artifact_from_skill(module->code, skill, slice_of_bytes(header),
                                                     slice_of_bytes(customize), &is_shim);
            artifact->pointer = g_strdup(entry);
            installation_observe(part->installation, entry);
            if (!add_artifact(part, artifact, part->job->package->root, error))
                return false;
            break;
        }
    }
    return true;
}

static bool
is_projects_own(const Part *part)
{
    const Package *package = part->job->package;
    const char *top = tree_folder(package->tree);
    g_autofree char *folder = top == NULL ? NULL : path_join(top, package->root);
    g_autofree char *real = top == NULL ? NULL : fs_real_path(folder);
    g_autofree char *own = workspace_path(part->installation->project->workspace, BMAD_FOLDER);
    g_autofree char *own_real = fs_real_path(own);

    return real != NULL && g_strcmp0(real, own_real) == 0;
}

/* The project's own _bmad/ gets launchers only. Another one is copied too, for them to point at. */
static bool
add_installed(Part *part, GError **error)
{
    const Package *package = part->job->package;
    g_autoptr(GPtrArray) files = tree_walk(package->tree, package->root, NULL, error);
    bool in_place = is_projects_own(part);

    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        const char *below = path_below(file->path, package->root);
        g_autofree char *path = path_join(BMAD_FOLDER, below);
        g_autofree char *code = g_strndup(below, strcspn(below, "/"));
        const Module *module = module_find(part->modules, code);
        bool is_another_packages =
            installation_find(part->installation, path) != NULL ||
            (in_place && g_hash_table_contains(part->installation->claimed, path));

        if (is_another_packages || is_litter(path))
            continue;
        if ((!in_place && !copy_file(part, file, path, error)) ||
            (module != NULL && !look_for_artifact(part, module, file, error)))
            return false;
    }
    return files != NULL && (part->distribution->generation != GENERATION_SKILLS ||
                             find_installed_skills(part, error));
}

bool
bmad_unpack(Part *part, GError **error)
{
    BmadShape shape = part->job->package->bmad;

    if (shape == BMAD_AGENT)
        return add_lone_agent(part, error);
    if (shape == BMAD_INSTALLED)
        return add_installed(part, error);
    for (guint i = 0; i < part->modules->len; i++) {
        if (!add_module(part, part->modules->pdata[i], error))
            return false;
    }
    return part->distribution->generation != GENERATION_SKILLS || add_scripts(part, error);
}
