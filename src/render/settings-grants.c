/* What in a package needs the user's consent. */
#include "base/glob.h"
#include "base/path.h"
#include "dialect/hook-event.h"
#include "dialect/prose.h"
#include "dialect/reference.h"
#include "doc/document.h"
#include "doc/frontmatter.h"
#include "render/selection.h"
#include "render/settings-output.h"
#include "render/support.h"

#define IN_TOOL_CONFIG "whatever it puts in a tool's own config"
#define ANY_GRANT (GRANT_HOOK | GRANT_SERVER | GRANT_RIGHT)

/* Where tools keep what they run or allow. These go by the tools' habits and not by their flows, so
 * that they hold for tools that are no target today, and for files that outfit never writes. */
static const char *const sensitive_paths[] = {
    "**/{*mcp*,.claude,opencode,kilo,crush,.crush,firebender,reasonix}.{json,jsonc,toml}",
    "**/{crushrc,.crushrc,.envrc,.aider.conf.yml}",
    ("**/.*/**/{*settings*,*config*,*hooks*,cli,default,tasks,*permission*,allowlist}"
     ".{json,jsonc,toml,yaml,yml}"),
    "**/.*/**/{hook,hooks,plugin,plugins,extensions,tool,tools,mcpservers,policies}/**",
    "**/.*/rules/*.rules",
    "**/.husky/**",
    "documents/cline/hooks/**",
    "library/application support/**",
    NULL,
};

/* What git, a build, a shell or a login would run, in a project or in the home folder. */
static const char *const startup_paths[] = {
    "{.githooks,.github/workflows,.devcontainer,.ssh,.config,.local,bin,library/launchagents}/**",
    "{.gitconfig,.gitlab-ci.yml,.pre-commit-config.yaml,.npmrc,.yarnrc*}",
    "{.*shrc,.*profile,.*login,.*logout,.zshenv,.bash_*}",
    NULL,
};

/* The keys of a server that run a command, and those that let its tools run unasked. */
static const char *const running_keys[] = {"headersHelper", "http_headers_helper", NULL};
static const char *const trusting_keys[] = {"autoApprove", "alwaysAllow", "trust", NULL};

static bool
is_granting(const Node *extra)
{
    return (g_strv_contains(running_keys, extra->key) ||
            g_strv_contains(trusting_keys, extra->key)) &&
           (extra->text != NULL ? !g_str_equal(extra->text, "false") : node_length(extra) > 0);
}

static bool
is_among(const char *const *patterns, const char *path)
{
    g_autofree char *folded = path_fold(path + (*path == '/'));

    for (; *patterns != NULL; patterns++) {
        if (glob_match(*patterns, folded))
            return true;
    }
    return false;
}

/* Claude Code loads a skill's folder with this in it as a plugin, hooks and servers included. */
static bool
makes_a_plugin(const char *path)
{
    g_autofree char *folded = path_fold(path);

    return strstr(folded, "/.claude-plugin/") != NULL;
}

/* The keys that need consent in the header of a file that no dialect has read, or NULL. */
static char *
keys_in_copied_header(const char *path, Content *content)
{
    bool has_header = content != NULL && g_ascii_strcasecmp(path_extension(path), ".md") == 0;
    g_autoptr(GBytes) text = has_header ? content_read(content, NULL) : NULL;
    g_auto(Frontmatter) header = {0};

    if (text == NULL || !frontmatter_parse(slice_of_bytes(text), path, &header, NULL))
        return NULL;
    return header_granting_keys(header.fields);
}

/* Whether a file of the item `id`, copied to `path` as it is, could run or grant something. */
static bool
is_sensitive_copy(const char *id, const char *path, Content *content)
{
    bool chose_its_place = id != NULL && path_below(id, kind_key(KIND_FILE)) != NULL;
    g_autofree char *keys = keys_in_copied_header(path, content);

    return keys != NULL || makes_a_plugin(path) || is_among(sensitive_paths, path) ||
           (chose_its_place && is_among(startup_paths, path));
}

bool
output_needs_consent(const Output *output)
{
    static const char *const prose[] = {"skill", "rule", "command", "agent", "instructions", NULL};

    if (output->conversion != NULL && g_strv_contains(prose, output->conversion))
        return makes_a_plugin(output->path);
    return output->kind != OUTPUT_FOLDER && !support_is_file(output) && !settings_made(output) &&
           is_sensitive_copy(output->item, output->path, output->content);
}

static void
grant_free(Grant *grant)
{
    g_free(grant->item);
    g_free(grant->when);
    g_free(grant->command);
    g_free(grant);
}

static Grant *
add_grant(GPtrArray *grants, GrantKinds kinds, const char *item, const char *when,
          const char *command)
{
    Grant *grant = g_new0(Grant, 1);

    grant->kinds = kinds;
    grant->item = g_strdup(item);
    grant->when = g_strdup(when);
    grant->command = g_strdup(command);
    g_ptr_array_add(grants, grant);
    return grant;
}

/* A folder and variables change what a command does, so they are shown with it. */
static GString *
describe_surroundings(const char *cwd, const Node *env)
{
    GString *text = g_string_new(NULL);

    if (cwd != NULL)
        g_string_append_printf(text, "cd %s && ", cwd);
    for (guint i = 0; i < node_length(env); i++) {
        g_autoptr(GString) value = g_string_new(NULL);

        shell_append_word(value, node_at(env, i)->text);
        g_string_append_printf(text, "%s=%s ", node_at(env, i)->key, value->str);
    }
    return text;
}

static void
add_server_grants(GPtrArray *grants, const char *id, const Item *item)
{
    const Server *server = &item->setting->server;
    g_autofree char *when = g_strconcat("as the MCP server ", item->name, NULL);

    if (server->transport == TRANSPORT_STDIO) {
        g_autoptr(GString) text = describe_surroundings(server->cwd, server->env);
        g_autoptr(GString) words = g_string_new(NULL);

        shell_append_word(words, server->command);
        for (guint i = 0; i < length_of(server->args); i++)
            shell_append_word(words, server->args->pdata[i]);
        add_grant(grants, GRANT_SERVER, id, when, g_string_append(text, words->str)->str);
    }
    for (guint i = 0; i < node_length(server->extras); i++) {
        const Node *extra = node_at(server->extras, i);

        if (is_granting(extra)) {
            g_autoptr(GString) text = g_string_new(NULL);

            g_string_printf(text, "%s: ", extra->key);
            json_write_compact(extra, text);
            add_grant(grants,
                      g_strv_contains(running_keys, extra->key) ? GRANT_SERVER : GRANT_RIGHT, id,
                      when, text->str);
        }
    }
}

static void
add_hook_grants(GPtrArray *grants, const char *id, const Hook *hook)
{
    const HookEvent *event = hook_event_find(hook->event);
    g_autoptr(GString) when = g_string_new(event != NULL ? event->when : "on the event ");

    if (event == NULL)
        g_string_append(when, hook->event);
    else if (event->about_tool && !text_is_empty(hook->matcher))
        g_string_append_printf(when, " (%s)", hook->matcher);
    for (guint i = 0; i < hook->handlers->len; i++) {
        const Handler *handler = hook->handlers->pdata[i];
        const char *on_windows = node_get_text(handler->extras, "powershell");
        g_autoptr(GString) text = describe_surroundings(handler->cwd, handler->env);

        if (handler->command != NULL) {
            g_string_append(text, handler->command);
        } else {
            g_string_append_printf(text, "a hook of type %s: ", handler->type);
            json_write_compact(handler->extras, text);
        }
        add_grant(grants, GRANT_HOOK, id, when->str, text->str);
        if (on_windows != NULL)
            add_grant(grants, GRANT_HOOK, id, when->str, on_windows);
    }
}

static void
add_item_grants(GPtrArray *grants, const Item *item)
{
    const Setting *setting = item->setting;

    if (setting == NULL)
        return;

    g_autofree char *id = item_id(item);
    if (item->kind == KIND_MCP)
        add_server_grants(grants, id, item);
    if (item->kind == KIND_HOOK)
        add_hook_grants(grants, id, &setting->hook);
    for (guint i = 0; i < length_of(setting->rules[VERDICT_ALLOW]); i++)
        add_grant(grants, GRANT_RIGHT, id, "without asking",
                  setting->rules[VERDICT_ALLOW]->pdata[i]);
    for (guint i = 0; i < length_of(setting->patterns); i++) {
        const char *pattern = setting->patterns->pdata[i];

        if (*pattern == '!')
            add_grant(grants, GRANT_RIGHT, id, "as an exception to what your tools ignore",
                      pattern);
    }
}

static GPtrArray *
grants_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)grant_free);
}

bool
item_needs_consent(const Item *item)
{
    g_autoptr(GPtrArray) grants = grants_new();

    add_item_grants(grants, item);
    return grants->len > 0;
}

/* A file that cannot be read adds nothing here, and fails the install when it is copied. */
static void
hash_content(Hasher *hasher, Content *content)
{
    Digest digest;

    if (content != NULL && content_digest(content, &digest, NULL))
        hasher_add(hasher, &digest, sizeof digest);
}

/* Over the files of the package that the command names, so that a changed script asks again. */
static Digest
digest_scripts(const RenderJob *job, const Item *item, const char *command)
{
    g_autofree char *universal = references_normalize(command, false);
    g_auto(GStrv) words = NULL;
    Hasher hasher;

    hasher_init(&hasher);
    g_shell_parse_argv(universal, NULL, &words, NULL);
    for (char **word = words; word != NULL && *word != NULL; word++) {
        const char *below = path_below(*word, PLUGIN_ROOT_REFERENCE);
        g_autofree char *file =
            below != NULL ? path_normalize(below) : support_find_file(job, item, *word);
        g_autofree char *path = file == NULL ? NULL : path_join(job->package->root, file);
        const TreeEntry *entry = path == NULL ? NULL : tree_find(job->package->tree, path);

        if (entry != NULL && !entry->is_folder) {
            g_autoptr(Content) content = tree_content(job->package->tree, entry, NULL);

            hash_content(&hasher, content);
        }
    }
    return hasher_finish(&hasher);
}

static void
add_output_grant(GPtrArray *grants, const Output *output)
{
    g_autoptr(GString) text = g_string_new(output->path);
    g_autofree char *header = keys_in_copied_header(output->path, output->content);
    Hasher hasher;

    if (header != NULL)
        g_string_append_printf(text, ": %s", header);
    for (char **key = output->key; key != NULL && *key != NULL; key++)
        g_string_append_printf(text, key == output->key ? ": %s" : ".%s", *key);
    if (output->value != NULL)
        json_write_compact(output->value, g_string_append(text, " = "));
    hasher_init(&hasher);
    hash_content(&hasher, output->content);
    hasher_add_field(&hasher, output->text);
    add_grant(grants, ANY_GRANT, output->item != NULL ? output->item : output->path, IN_TOOL_CONFIG,
              text->str)
        ->files = hasher_finish(&hasher);
}

static GrantKinds
kinds_in_header(const char *keys)
{
    g_autoptr(Node) header = document_parse(FORMAT_JSON, slice_of(keys), "header", NULL);
    GrantKinds kinds = 0;

    for (guint i = 0; i < node_length(header); i++) {
        const char *key = node_at(header, i)->key;

        kinds |= g_str_equal(key, "hooks")      ? GRANT_HOOK
                 : g_str_has_prefix(key, "mcp") ? GRANT_SERVER
                                                : GRANT_RIGHT;
    }
    return header == NULL ? ANY_GRANT : kinds;
}

/* The copies of an item follow one another. */
static void
add_header_grant(GPtrArray *grants, const char *id, const char *keys)
{
    const Grant *last = grants->len == 0 ? NULL : grants->pdata[grants->len - 1];
    g_autofree char *when = g_strdup_printf("while %s is in use", id);

    if (last == NULL || !g_str_equal(last->when, when) || !g_str_equal(last->command, keys))
        add_grant(grants, kinds_in_header(keys), id, when, keys);
}

GPtrArray *
item_grants(const Item *item)
{
    GPtrArray *grants = grants_new();
    g_autofree char *id = item_id(item);
    const Prose *prose = item->prose;

    add_item_grants(grants, item);
    if (item->kind == KIND_FILE && is_sensitive_copy(id, item->name, item->content))
        add_grant(grants, ANY_GRANT, id, IN_TOOL_CONFIG, item->name);
    for (guint i = 0; i < length_of(item->assets); i++) {
        g_autofree char *path = path_join(id, ((const Asset *)item->assets->pdata[i])->path);

        if (makes_a_plugin(path))
            add_grant(grants, ANY_GRANT, id, IN_TOOL_CONFIG, path);
    }
    for (guint i = 0; prose != NULL && i <= node_length(prose->overrides); i++) {
        g_autofree char *keys =
            header_granting_keys(i == 0 ? prose->header : node_at(prose->overrides, i - 1));

        if (keys != NULL)
            add_header_grant(grants, id, keys);
    }
    return grants;
}

static bool
is_selected_anywhere(const RenderJob *job, const Item *item)
{
    /* A variant counts even where its tool is no target, so that adding a tool asks nothing. */
    Item plain = *item;

    plain.only_for = NULL;
    for (guint i = 0; i < job->targets->list->len; i++) {
        const Target *target = job->targets->list->pdata[i];

        if (selection_includes(job, item, target) || selection_includes(job, &plain, target))
            return true;
    }
    return false;
}

static int
compare_grants(const void *a, const void *b)
{
    const Grant *first = *(Grant *const *)a;
    const Grant *second = *(Grant *const *)b;
    int order = strcmp(first->when, second->when);

    return order != 0 ? order : strcmp(first->command, second->command);
}

GPtrArray *
render_grants(const RenderJob *job)
{
    GPtrArray *grants = grants_new();

    if (job->dependency != NULL && job->dependency->no_exec)
        return grants;
    for (guint i = 0; i < job->package->items->len; i++) {
        const Item *item = job->package->items->pdata[i];
        guint first = grants->len;

        if (item->setting != NULL && is_selected_anywhere(job, item))
            add_item_grants(grants, item);
        for (guint j = first; j < grants->len; j++) {
            Grant *grant = grants->pdata[j];

            grant->files = digest_scripts(job, item, grant->command);
        }
    }
    for (guint i = 0; i < job->outputs->len; i++) {
        const Output *output = job->outputs->pdata[i];

        if (output_needs_consent(output))
            add_output_grant(grants, output);
        if (output->grant != NULL)
            add_header_grant(grants, output->item, output->grant);
    }
    g_ptr_array_sort(grants, compare_grants);
    return grants;
}
