#include "api/context.h"

#include "base/path.h"
#include "doc/document.h"
#include "installer/plugins/plugin.h"
#include "installer/prompts.h"

struct OutfitContext {
    const OutfitInstaller *installer;
    const Workspace *workspace;
    const char *stage;
    const Node *request;
    Node *reply;
    GError *error;
    OutfitDetection *detected;
    GPtrArray *texts; /* What was handed out. */
    GPtrArray *lists;
};

typedef bool (*StageFunction)(OutfitContext *context);

static const char *const stage_names[] = {"detect", "prompts", "plan", "apply"};

static StageFunction
find_stage(const OutfitInstaller *installer, const char *name)
{
    StageFunction stages[] = {installer->detect, installer->prompts, installer->plan,
                              installer->apply};

    for (gsize i = 0; i < G_N_ELEMENTS(stages); i++) {
        if (g_str_equal(name, stage_names[i]))
            return stages[i];
    }
    return NULL;
}

static Node *
describe(const OutfitInstaller *installer)
{
    Node *description = node_new_map();

    node_set_string(description, "id", installer->id);
    node_set_string(description, "version", installer->version);
    node_set_string(description, "description", installer->description);
    Node *stages = node_set(description, "stages", node_new_list());
    for (gsize i = 0; i < G_N_ELEMENTS(stage_names); i++) {
        if (find_stage(installer, stage_names[i]) != NULL)
            node_append(stages, node_new_string(stage_names[i]));
    }
    return description;
}

Node *
context_call(void *installer, const Workspace *workspace, const char *stage, const Node *request,
             GError **error)
{
    StageFunction function = find_stage(installer, stage);

    if (g_str_equal(stage, "describe"))
        return describe(installer);
    if (function == NULL) {
        fail(error, E_USAGE, "this plugin has no stage \"%s\"", stage);
        return NULL;
    }
    bool gives_list = g_str_equal(stage, "prompts") || g_str_equal(stage, "plan");
    g_autoptr(Node) reply = gives_list ? node_new_list() : node_new_map();
    g_autoptr(GPtrArray) texts = strings_new();
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    OutfitContext context = {installer, workspace,      stage,         request,
                             reply,     .texts = texts, .lists = lists};

    if (!function(&context))
        outfit_fail(&context, E_BAD_PLUGIN, "%s %s: it failed without saying why",
                    context.installer->id, stage);
    outfit_detection_free(context.detected);
    if (context.error == NULL)
        return g_steal_pointer(&reply);
    g_propagate_error(error, context.error);
    return NULL;
}

static const char *const *
to_list(const Node *node)
{
    GPtrArray *strings = node_strings(node);

    g_ptr_array_add(strings, NULL);
    return (const char *const *)g_ptr_array_free(strings, FALSE);
}

OutfitDetection *
detection_from_node(const Node *detected)
{
    OutfitDetection *detection = g_new(OutfitDetection, 1);

    detection->already_installed = node_get_bool(detected, "alreadyInstalled", false);
    detection->conflicts = to_list(node_get(detected, "conflicts"));
    detection->notes = to_list(node_get(detected, "notes"));
    return detection;
}

void
outfit_detection_free(OutfitDetection *detection)
{
    if (detection == NULL)
        return;
    g_strfreev((char **)detection->conflicts);
    g_strfreev((char **)detection->notes);
    g_free(detection);
}

const char *
outfit_cwd(const OutfitContext *context)
{
    return node_get_text(context->request, "cwd");
}

bool
outfit_dry_run(const OutfitContext *context)
{
    return node_get_bool(context->request, "dryRun", false);
}

void *
outfit_data(const OutfitContext *context)
{
    return context->installer->data;
}

static const char *
hand_out(OutfitContext *context, char *text)
{
    g_ptr_array_add(context->texts, text);
    return text;
}

const char *
outfit_join(OutfitContext *context, const char *folder, const char *name)
{
    return hand_out(context, path_join(folder, name));
}

bool
outfit_exists(const OutfitContext *context, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, outfit_cwd(context));

    return fs_stamp_target(AT_FDCWD, absolute).type != FS_ABSENT;
}

const char *const *
outfit_list(OutfitContext *context, const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, outfit_cwd(context));
    GPtrArray *names = fs_list(absolute, NULL);

    if (names == NULL)
        return NULL;
    g_ptr_array_add(names, NULL);
    g_ptr_array_add(context->lists, names);
    return (const char *const *)names->pdata;
}

void
outfit_say(const OutfitContext *context, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    workspace_say(context->workspace, "%s", line);
}

bool
outfit_fail(OutfitContext *context, const char *code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (context->error == NULL)
        context->error = g_error_new_valist(g_quark_from_string(code), 0, format, args);
    va_end(args);
    return false;
}

const OutfitDetection *
outfit_detected(OutfitContext *context)
{
    if (context->detected == NULL)
        context->detected = detection_from_node(node_get(context->request, "detect"));
    return context->detected;
}

const char *
outfit_answer(OutfitContext *context, const char *name)
{
    const Node *answer = node_get(node_get(context->request, "answers"), name);

    return hand_out(context, answer_as_text(answer));
}

static bool
is_in_stage(OutfitContext *context, const char *stage)
{
    return g_str_equal(context->stage, stage) ||
           outfit_fail(context, E_BAD_PLUGIN, "%s %s: it called a function of the %s stage",
                       context->installer->id, context->stage, stage);
}

void
outfit_found_installed(OutfitContext *context, bool installed)
{
    if (is_in_stage(context, "detect"))
        node_set(context->reply, "alreadyInstalled", node_new_bool(installed));
}

static void
add_finding(OutfitContext *context, const char *key, const char *text)
{
    if (!is_in_stage(context, "detect"))
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1); /* It is often a file's name. */
    node_append(node_ensure(context->reply, key, NODE_LIST), node_new_string(valid));
}

void
outfit_found_conflict(OutfitContext *context, const char *conflict)
{
    add_finding(context, "conflicts", conflict);
}

void
outfit_note(OutfitContext *context, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *note = g_strdup_vprintf(format, args);
    va_end(args);
    add_finding(context, "notes", note);
}

static void
set_list(Node *map, const char *key, const char *const *items)
{
    Node *list = node_set(map, key, node_new_list());

    for (; items != NULL && *items != NULL; items++)
        node_append(list, node_new_string(*items));
}

/* Takes `entry`. */
static void
add_to_reply(OutfitContext *context, const char *stage, Node *entry)
{
    if (is_in_stage(context, stage))
        node_append(context->reply, entry);
    else
        node_free(entry);
}

void
outfit_ask(OutfitContext *context, const char *name, const char *message, const char *type,
           const char *preset, const char *const *choices)
{
    Node *question = node_new_map();

    node_set_string(question, "name", name);
    node_set_string(question, "message", message);
    node_set_string(question, "type", type);
    node_set_string(question, "default", preset);
    set_list(question, "choices", choices);
    add_to_reply(context, "prompts", question);
}

/* With one further field, if `key` is not NULL. */
static Node *
operation_new(const char *name, const char *path, const char *key, const char *text)
{
    Node *operation = node_new_map();

    node_set_string(operation, "op", name);
    node_set_string(operation, "path", path);
    if (key != NULL)
        node_set_string(operation, key, text);
    return operation;
}

void
outfit_write(OutfitContext *context, const char *path, const void *data, size_t size,
             bool executable)
{
    g_autofree char *base64 = g_base64_encode(data, size);
    Node *operation = operation_new("write", path, "base64", base64);

    node_set(operation, "executable", node_new_bool(executable));
    add_to_reply(context, "plan", operation);
}

void
outfit_copy(OutfitContext *context, const char *from, const char *path)
{
    add_to_reply(context, "plan", operation_new("copy", path, "from", from));
}

static void
plan_config(OutfitContext *context, const char *name, const char *path, const char *const *key,
            const char *json)
{
    g_autoptr(GError) error = NULL;
    Node *value = document_parse(FORMAT_JSON, slice_of(json), "the value", &error);

    if (value == NULL) {
        outfit_fail(context, E_BAD_PLUGIN, "%s %s: %s", name, path, error->message);
        return;
    }
    Node *operation = operation_new(name, path, NULL, NULL);
    set_list(operation, "key", key);
    node_set(operation, "value", value);
    add_to_reply(context, "plan", operation);
}

void
outfit_merge(OutfitContext *context, const char *path, const char *const *key, const char *json)
{
    plan_config(context, "merge", path, key, json);
}

void
outfit_append(OutfitContext *context, const char *path, const char *const *key, const char *json)
{
    plan_config(context, "append", path, key, json);
}

void
outfit_section(OutfitContext *context, const char *path, const char *text)
{
    add_to_reply(context, "plan", operation_new("section", path, "content", text));
}

void
outfit_remove(OutfitContext *context, const char *path)
{
    add_to_reply(context, "plan", operation_new("remove", path, NULL, NULL));
}
