#include "installer/bmad/artifact.h"

#include "base/path.h"
#include "dialect/prose.h"
#include "doc/frontmatter.h"

#include <string.h>

static const char *const TYPE_NAMES[ARTIFACT_TYPES] = {"agents", "workflows", "tasks", "tools"};

const char *
artifact_type_name(ArtifactType type)
{
    return TYPE_NAMES[type];
}

void
artifact_free(Artifact *artifact)
{
    g_free(artifact->name);
    g_free(artifact->description);
    g_free(artifact->pointer);
    g_free(artifact->source);
    g_free(artifact->skill);
    g_free(artifact->grant);
    node_free(artifact->row);
    g_clear_pointer(&artifact->files, g_ptr_array_unref);
    g_free(artifact);
}

char *
artifact_path(const Artifact *artifact)
{
    return g_strjoin("/", artifact->module, TYPE_NAMES[artifact->type], artifact->name, NULL);
}

char *
artifact_item(const Artifact *artifact)
{
    if (artifact->skill != NULL)
        return path_join(kind_key(KIND_SKILL), artifact->skill);
    return g_strjoin("/", kind_key(artifact->type == ARTIFACT_AGENT ? KIND_AGENT : KIND_COMMAND),
                     artifact->module, artifact->name, NULL);
}

/* One line, with single spaces. */
static char *
squeeze(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);

    for (const char *c = g_strstrip(valid); *c != '\0'; c++) {
        if (!g_ascii_isspace(*c))
            g_string_append_c(line, *c);
        else if (!g_ascii_isspace(c[1]))
            g_string_append_c(line, ' ');
    }
    return g_string_free(line, FALSE);
}

/* BMAD's markup is written for a model to read and is seldom well-formed, so no parser takes it. */
static char *
markup_text(const char *start, const char *end)
{
    static const char *const entities[][2] = {{"&lt;", "<"},   {"&gt;", ">"},  {"&quot;", "\""},
                                              {"&apos;", "'"}, {"&#39;", "'"}, {"&amp;", "&"}};

    if (end == NULL)
        return NULL;
    g_autoptr(GString) text = g_string_new_len(start, end - start);
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++)
        g_string_replace(text, entities[i][0], entities[i][1], 0);
    return squeeze(text->str);
}

static char *
markup_element(const char *text, const char *name)
{
    g_autofree char *opening = g_strconcat("<", name, ">", NULL);
    g_autofree char *closing = g_strconcat("</", name, ">", NULL);
    const char *start = strstr(text, opening);

    return start == NULL ? NULL : markup_text(start + strlen(opening), strstr(start, closing));
}

/* Adds the attributes of the first element `name` to `fields`, where those lack them. */
static void
add_attributes(Node *fields, const char *text, const char *name)
{
    g_autofree char *opening = g_strconcat("<", name, NULL);
    const char *at = strstr(text, opening);

    for (at = at == NULL ? "" : at + strlen(opening); g_ascii_isspace(*at);) {
        at += strspn(at, " \t\r\n");
        size_t size = strcspn(at, "=>");
        const char *quote = at + size + 1;
        bool is_quoted = at[size] == '=' && (*quote == '"' || *quote == '\'');
        const char *end = is_quoted ? strchr(quote + 1, *quote) : NULL;

        if (end == NULL)
            return;
        g_autofree char *key = g_strndup(at, size);
        if (node_get(fields, key) == NULL)
            node_set(fields, key, node_new_take(NODE_STRING, markup_text(quote + 1, end)));
        at = end + 1;
    }
}

static Node *
header_fields(Slice text)
{
    g_auto(Frontmatter) header = {0};

    return frontmatter_parse(text, "", &header, NULL) ? g_steal_pointer(&header.fields)
                                                      : node_new_map();
}

static Artifact *
artifact_new(ArtifactType type, const char *name, const char *description)
{
    Artifact *artifact = g_new0(Artifact, 1);

    artifact->type = type;
    artifact->name = g_strdup(name);
    artifact->description = squeeze(text_is_empty(description) ? name : description);
    artifact->launches = true;
    artifact->row = node_new_map();
    node_set_string(artifact->row, "name", name);
    node_set_string(artifact->row, "description", artifact->description);
    return artifact;
}

static Artifact *
read_agent(const char *stem, const char *text)
{
    static const char *const persona[][2] = {{"role", "role"},
                                             {"identity", "identity"},
                                             {"communicationStyle", "communication_style"},
                                             {"principles", "principles"}};
    g_autoptr(Node) fields = node_new_map();

    add_attributes(fields, text, "agent");
    if (strstr(text, "<agent") == NULL || node_get_bool(fields, "localskip", false))
        return NULL;
    Artifact *artifact = artifact_new(ARTIFACT_AGENT, stem, node_get_text(fields, "title"));
    node_set_string(artifact->row, "displayName", node_get_text(fields, "name"));
    node_set_string(artifact->row, "title", node_get_text(fields, "title"));
    node_set_string(artifact->row, "icon", node_get_text(fields, "icon"));
    node_set_string(artifact->row, "capabilities", node_get_text(fields, "capabilities"));
    for (size_t i = 0; i < G_N_ELEMENTS(persona); i++) {
        g_autofree char *value = markup_element(text, persona[i][1]);

        node_set_string(artifact->row, persona[i][0], value);
    }
    return artifact;
}

static Artifact *
read_workflow(const char *path, Slice text, Generation generation)
{
    g_autoptr(Node) fields = format_of_path(path) == FORMAT_YAML
                                 ? document_parse(FORMAT_YAML, text, path, NULL)
                                 : header_fields(text);
    const char *name = node_get_text(fields, "name");
    const char *description = node_get_text(fields, "description");

    if (name == NULL || description == NULL || strchr(name, '{') != NULL ||
        (generation != GENERATION_ALPHA && !node_get_bool(fields, "standalone", true)))
        return NULL;
    return artifact_new(ARTIFACT_WORKFLOW, name, description);
}

static Artifact *
read_task(ArtifactType type, const char *stem, const char *text, Generation generation)
{
    g_autoptr(Node) fields = header_fields(slice_of(text));
    g_autofree char *objective = markup_element(text, "objective");
    const char *name = node_get_text(fields, "name");

    add_attributes(fields, text, type == ARTIFACT_TASK ? "task" : "tool");
    if (node_get_bool(fields, "internal", false))
        return NULL;
    const char *description = node_get_text(fields, "description");
    const char *title = node_get_text(fields, "name");
    Artifact *artifact = artifact_new(type, name != NULL ? name : stem,
                                      description != NULL ? description : objective);
    artifact->launches = node_get_bool(fields, "standalone", generation != GENERATION_ALPHA);
    node_set_string(artifact->row, "displayName", title != NULL ? title : stem);
    node_set(artifact->row, "standalone", node_new_bool(artifact->launches));
    return artifact;
}

static ArtifactType
type_of_path(const char *path)
{
    ArtifactType type = 0;

    while (type < ARTIFACT_TYPES && path_below(path, TYPE_NAMES[type]) == NULL)
        type++;
    return type;
}

bool
artifact_may_be_at(const char *path, Generation generation)
{
    ArtifactType type = type_of_path(path);
    const char *name = path_name(path);
    bool is_markdown = g_str_has_suffix(name, ".md") && g_ascii_strncasecmp(name, "readme", 6) != 0;

    switch (type) {
    case ARTIFACT_AGENT:
        return is_markdown;
    case ARTIFACT_WORKFLOW:
        return g_str_equal(name, "workflow.yaml") || g_str_equal(name, "workflow.md") ||
               (generation != GENERATION_ALPHA && is_markdown &&
                g_str_has_prefix(name, "workflow-"));
    case ARTIFACT_TYPES:
        return false;
    default:
        return path_below(path, TYPE_NAMES[type]) == name &&
               (is_markdown || g_str_has_suffix(name, ".xml"));
    }
}

Artifact *
artifact_from_file(const char *module, const char *path, Slice text, Generation generation)
{
    ArtifactType type = type_of_path(path);
    const char *name = path_name(path);
    g_autofree char *stem = path_without_extension(name);
    g_autofree char *whole = slice_dup(text);
    Artifact *artifact = type == ARTIFACT_AGENT      ? read_agent(stem, whole)
                         : type == ARTIFACT_WORKFLOW ? read_workflow(path, text, generation)
                                                     : read_task(type, stem, whole, generation);

    if (artifact == NULL)
        return NULL;
    artifact->module = module;
    artifact->pointer = g_strjoin("/", BMAD_FOLDER, module, path, NULL);
    node_set_string(artifact->row, "module", module);
    node_set_string(artifact->row, "path", artifact->pointer);
    return artifact;
}

static const char *
without_prefix(const char *name, const char *prefix)
{
    return g_str_has_prefix(name, prefix) && name[strlen(prefix)] != '\0' ? name + strlen(prefix)
                                                                          : name;
}

Artifact *
artifact_from_skill(const char *module, const char *skill, Slice text, Slice customize,
                    bool *is_shim)
{
    g_autoptr(Node) fields = header_fields(text);
    g_autoptr(Node) settings = slice_find(customize, "[agent") == NULL
                                   ? NULL
                                   : document_parse(FORMAT_TOML, customize, "", NULL);
    const char *short_name = without_prefix(skill, "bmad-agent-");
    Artifact *artifact =
        artifact_new(node_get(settings, "agent") != NULL ? ARTIFACT_AGENT : ARTIFACT_WORKFLOW,
                     short_name != skill ? short_name : without_prefix(skill, "bmad-"),
                     node_get_text(fields, "description"));

    *is_shim = g_strcmp0(node_get_text(node_get(fields, "metadata"), "lifecycle"), "shim") == 0;
    artifact->module = module;
    artifact->skill = g_strdup(skill);
    artifact->grant = header_granting_keys(fields);
    artifact->files = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);
    node_set_string(artifact->row, "canonicalId", skill);
    node_set_string(artifact->row, "name", skill);
    node_set_string(artifact->row, "module", module);
    return artifact;
}
