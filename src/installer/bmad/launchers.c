#include "installer/bmad/launchers.h"

#include "base/path.h"
#include "doc/frontmatter.h"
#include "installer/bmad/ide.h"
#include "installer/bmad/variable.h"
#include "package/layout.h"
#include "render/selection.h"

#include <string.h>

#define WORKFLOW_ENGINE BMAD_FOLDER "/core/tasks/workflow.xml"
#define LONGEST_DESCRIPTION 1024

/* One artifact on its way into one tool. */
typedef struct {
    Part *part;
    const Ide *ide;
    const Artifact *artifact;
    char *triple;
    char *pointer;
} Launch;

static void
launch_clear(Launch *launch)
{
    g_free(launch->triple);
    g_free(launch->pointer);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, launch_clear)

static char *
write_body(const Launch *launch)
{
    if (launch->artifact->type == ARTIFACT_AGENT)
        return g_strdup_printf("\n1. Read `" PROJECT_ROOT "/%s` " LAUNCHER_SIGN ".\n"
                               "2. Take on its persona, and carry out its activation.\n"
                               "3. Show its menu, and wait for the user.\n",
                               launch->pointer);
    if (format_of_path(launch->pointer) == FORMAT_YAML)
        return g_strdup_printf("\n1. Read `" PROJECT_ROOT "/" WORKFLOW_ENGINE "` " LAUNCHER_SIGN
                               ".\n2. Run it with `" PROJECT_ROOT "/%s` as its `workflow-config`.\n"
                               "3. Save the output after each section.\n",
                               launch->pointer);
    return g_strdup_printf("\nRead `" PROJECT_ROOT "/%s` " LAUNCHER_SIGN ", and do as it says.\n",
                           launch->pointer);
}

/* `name` may be NULL, and `more` is as Ide.header. */
static GString *
write_launcher(const Launch *launch, const char *name, const Node *more)
{
    const Artifact *artifact = launch->artifact;
    g_autofree char *body = write_body(launch);
    g_autofree char *description =
        g_utf8_substring(artifact->description, 0,
                         MIN(g_utf8_strlen(artifact->description, -1), LONGEST_DESCRIPTION));
    g_autoptr(Node) fields = node_new_map();
    GString *text = g_string_new(NULL);

    if (node_is(more, NODE_BOOL)) {
        g_string_printf(text, "# %s\n\n%s\n\nDo this only when the user types `@%s`:\n%s",
                        artifact->name, description, artifact->name, body);
        return text;
    }
    node_set_string(fields, "name", name);
    node_set_string(fields, "description", description);
    node_overlay(fields, more);
    frontmatter_write(fields, slice_of(body), text);
    return text;
}

static bool
fail_collision(const Launch *launch, const char *path, GError **error)
{
    return fail(error, E_CONFLICT, "%s and another part of BMAD would both be %s\nRename one.",
                launch->artifact->source, path);
}

/* Tools may share a file. Artifacts may not. */
static Output *
add_file(const Launch *launch, const char *path, Content *content, const char *source,
         GError **error)
{
    Part *part = launch->part;
    Output *output = part_add_file(part, path, content, source, launch->artifact);

    if (!g_str_equal(output->owner, part->job->owner) ||
        g_strcmp0(output->source, path_below(source, part->job->package->root)) != 0) {
        fail_collision(launch, path, error);
        return NULL;
    }
    output_add_platform(output, launch->ide->platform->id);
    return output;
}

/* Takes `text`. */
static bool
add_text(const Launch *launch, const char *path, GString *text, GError **error)
{
    g_autoptr(Content) content = content_new_take(text);
    Output *output = add_file(launch, path, content, launch->artifact->source, error);

    if (output != NULL)
        output->untracked = strchr(path, ':') != NULL;
    return output != NULL;
}

static void
count_tokens(const Launch *launch, gsize size)
{
    GHashTable *tokens = launch->part->job->tokens;
    const char *id = launch->ide->platform->id;
    guint sum = GPOINTER_TO_UINT(g_hash_table_lookup(tokens, id)) + render_tokens_of(size);

    g_hash_table_insert(tokens, g_strdup(id), GUINT_TO_POINTER(sum));
}

static void
count_listing(const Launch *launch)
{
    count_tokens(launch, strlen(launch->triple) + strlen(launch->artifact->description));
}

static bool
copy_skill(Launch *launch, GError **error)
{
    const Artifact *artifact = launch->artifact;
    g_autofree char *from = path_parent(artifact->source);
    g_autofree char *to = path_join(launch->ide->skills, artifact->skill);

    launch->pointer = path_join(to, SKILL_FILE);
    count_listing(launch);
    for (guint i = 0; i < artifact->files->len; i++) {
        const Asset *asset = artifact->files->pdata[i];
        g_autofree char *path = path_join(to, asset->path);
        g_autofree char *source = path_join(from, asset->path);
        Output *output = add_file(launch, path, asset->content, source, error);

        if (output == NULL)
            return false;
        output->executable = asset->executable;
        if (output->grant == NULL && g_str_equal(asset->path, SKILL_FILE))
            output->grant = g_strdup(artifact->grant);
    }
    return true;
}

static bool
add_as_skill(const Launch *launch, GError **error)
{
    g_autofree char *flat = naming_flatten(NAMING_DASH, launch->ide->prefix, launch->triple);
    g_autofree char *name = render_skill_name(flat, "");
    g_autofree char *path = g_strjoin("/", launch->ide->skills, name, SKILL_FILE, NULL);

    count_listing(launch);
    return add_text(launch, path, write_launcher(launch, name, NULL), error);
}

static bool
add_as_command(const Launch *launch, const char *folder, GError **error)
{
    const Ide *ide = launch->ide;
    g_autofree char *stem = naming_flatten(ide->naming, ide->prefix, launch->triple);
    bool is_named = launch->artifact->type == ARTIFACT_AGENT && ide->header == NULL;
    Node *prompts = launch->part->installation->prompts;

    if (stem == NULL)
        return true;
    g_autofree char *path = g_strdup_printf("%s/%s.md", folder, stem);
    GString *text = write_launcher(launch, is_named ? path_name(stem) : NULL, ide->header);
    if (folder == ide->shared) {
        node_set(prompts, path, node_new_take(NODE_STRING, g_string_free(text, FALSE)));
        return true;
    }
    if (node_is(ide->header, NODE_BOOL))
        count_tokens(launch, text->len);
    else
        count_listing(launch);
    return add_text(launch, path, text, error);
}

static bool
launch_in(Part *part, const Ide *ide, const Artifact *artifact, GError **error)
{
    g_autofree char *item = artifact_item(artifact);
    g_autofree char *triple = artifact_path(artifact);
    /* naming_flatten takes a file's path, and a name may itself end in ".md". */
    g_auto(Launch) launch = {part, ide, artifact, g_strconcat(triple, ".md", NULL),
                             g_strdup(artifact->pointer)};
    bool needs_skills = artifact->pointer == NULL || ide->folder == NULL;

    if (!artifact->launches || selection_excludes(part->job->dependency, item, ide->platform))
        return true;
    if (artifact->pointer == NULL && artifact->grant != NULL && part->job->dependency->no_exec) {
        notes_add(part->job->notes, NOTE_INFO, NULL, item, "left out, as its header runs commands");
        return true;
    }
    if (needs_skills && ide->skills == NULL) {
        notes_add(part->job->notes, NOTE_LOSS, ide->platform->id, item,
                  "left out, as the tool takes neither BMAD's launchers nor skills");
        return true;
    }
    if (needs_skills &&
        !(artifact->pointer == NULL ? copy_skill(&launch, error) : add_as_skill(&launch, error)))
        return false;
    return (ide->folder == NULL || add_as_command(&launch, ide->folder, error)) &&
           (ide->shared == NULL || add_as_command(&launch, ide->shared, error));
}

bool
bmad_add_launchers(Part *part, GError **error)
{
    for (guint i = 0; i < part->ides->len; i++) {
        for (guint j = 0; j < part->artifacts->len; j++) {
            if (!launch_in(part, part->ides->pdata[i], part->artifacts->pdata[j], error))
                return false;
        }
    }
    return true;
}
