#include "installer/bmad/installation.h"

#include "base/limits.h"
#include "base/path.h"

static void
part_free(gpointer data)
{
    Part *part = data;

    g_ptr_array_unref(part->artifacts);
    g_clear_pointer(&part->ides, g_ptr_array_unref);
    g_ptr_array_unref(part->modules);
    distribution_free(part->distribution);
    g_free(part);
}

Installation *
installation_new(const Project *project)
{
    const GPtrArray *claims = ledger_claims(project->ledger, NULL);
    Installation *installation = g_new(Installation, 1);

    *installation = (Installation){
        .project = project,
        .parts = g_ptr_array_new_with_free_func(part_free),
        .claimed = g_hash_table_new(g_str_hash, g_str_equal),
        .written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .prompts = node_new_map(),
        .observed = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free),
        .remarks = notes_new(),
    };
    for (guint i = 0; i < length_of(claims); i++) {
        const Claim *claim = claims->pdata[i];

        if (claim->kind == OUTPUT_FILE)
            g_hash_table_insert(installation->claimed, (char *)claim->path,
                                (char *)claim->from.owner);
    }
    return installation;
}

void
installation_free(Installation *installation)
{
    if (installation == NULL)
        return;
    g_ptr_array_unref(installation->parts);
    node_free(installation->core_config);
    node_free(installation->components);
    g_hash_table_unref(installation->claimed);
    g_hash_table_unref(installation->written);
    node_free(installation->prompts);
    g_ptr_array_unref(installation->observed);
    notes_free(installation->remarks);
    g_free(installation);
}

static int
compare_parts(gconstpointer a, gconstpointer b)
{
    return (int)(*(Part *const *)a)->job->package->bmad -
           (int)(*(Part *const *)b)->job->package->bmad;
}

bool
installation_add(Installation *installation, RenderJob *job, GError **error)
{
    bool is_method = job->package->bmad == BMAD_METHOD;

    if (is_method && installation->method != NULL)
        return fail(error, E_CONFLICT,
                    "%s and %s are both BMAD, and a project has one " BMAD_FOLDER "/\n"
                    "Uninstall the one that you have first.",
                    installation->method->job->owner, job->owner);
    g_autoptr(Distribution) distribution = distribution_open(job->package, error);
    const Node *codes = node_get(job->dependency->settings, SETTING_MODULES);
    GPtrArray *modules =
        distribution == NULL ? NULL : distribution_choose(distribution, codes, error);
    if (modules == NULL)
        return false;

    Part *part = g_new(Part, 1);
    *part =
        (Part){installation, job,  g_steal_pointer(&distribution),
               modules,      NULL, g_ptr_array_new_with_free_func((GDestroyNotify)artifact_free)};
    render_job_begin(job);
    g_ptr_array_add(installation->parts, part);
    g_ptr_array_sort(installation->parts, compare_parts);
    if (is_method)
        installation->method = part;
    return true;
}

void
installation_observe(Installation *installation, const char *path)
{
    Observation *observation = g_new(Observation, 1);

    observation->path = workspace_path(installation->project->workspace, path);
    observation->stamp = fs_stamp_target(AT_FDCWD, observation->path);
    g_ptr_array_add(installation->observed, observation);
}

Output *
installation_find(const Installation *installation, const char *path)
{
    g_autofree char *folded = path_fold(path);

    return g_hash_table_lookup(installation->written, folded);
}

const Node *
part_setting(const Part *part, const char *key)
{
    return node_get(part->job->dependency->settings, key);
}

Output *
part_add(Part *part, Output *output)
{
    return outputs_add(part->job->outputs, output,
                       &(Provenance){.owner = part->job->owner, .conversion = BMAD_CONVERSION});
}

Output *
part_add_file(Part *part, const char *path, Content *content, const char *source,
              const Artifact *artifact)
{
    g_autofree char *folded = path_fold(path);
    Output *output = g_hash_table_lookup(part->installation->written, folded);

    if (output != NULL)
        return output;
    g_autofree char *item = artifact == NULL ? NULL : artifact_item(artifact);
    Provenance provenance = {
        .owner = part->job->owner,
        .item = item,
        .source = source == NULL ? NULL : path_below(source, part->job->package->root),
        .conversion = BMAD_CONVERSION,
    };
    output = outputs_add(part->job->outputs, output_new_file(path, content, false), &provenance);
    g_hash_table_insert(part->installation->written, g_steal_pointer(&folded), output);
    return output;
}

Output *
part_add_text(Part *part, const char *path, GString *text)
{
    g_autoptr(Content) content = content_new_take(text);

    return part_add_file(part, path, content, NULL, NULL);
}

char *
module_config_path(const char *code)
{
    return g_strjoin("/", BMAD_FOLDER, code, "config.yaml", NULL);
}

GBytes *
bmad_read_file(const Workspace *workspace, const char *path)
{
    g_autofree char *absolute = workspace_path(workspace, path);
    g_autofree char *real = fs_real_path(absolute);

    return g_strcmp0(real, absolute) == 0 ? fs_read(absolute, LIMIT_CONFIG_BYTES, NULL) : NULL;
}

Node *
bmad_read_document(const Workspace *workspace, const char *path, GError **error)
{
    g_autofree char *absolute = workspace_path(workspace, path);
    g_autofree char *real = fs_real_path(absolute);
    g_autoptr(GBytes) text = NULL;

    /* What it says ends up in files that get committed. */
    if (real != NULL && path_below(real, workspace->root) == NULL) {
        fail(error, E_UNSAFE, "%s leads by a link out of the project\nRemove the link.", path);
        return NULL;
    }
    if (real != NULL && !fs_read_optional(real, LIMIT_CONFIG_BYTES, &text, error))
        return NULL;
    g_autoptr(Node) document =
        document_parse(format_of_path(path), slice_of_bytes(text), path, error);
    if (document != NULL && !node_is(document, NODE_MAP)) {
        fail_at(error, E_INVALID, path, document->line, "this must hold keys and values");
        return NULL;
    }
    return g_steal_pointer(&document);
}

bool
bmad_check_scope(const Workspace *workspace, GError **error)
{
    return workspace->scope == SCOPE_PROJECT ||
           fail(error, E_INVALID,
                "BMAD lives in a project's " BMAD_FOLDER "/\nInstall it there, without -g.");
}
