#include "environment/runnable.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/process.h"
#include "dialect/reference.h"
#include "dialect/setting.h"

#include <unistd.h>

#define SHELL_OPERATORS ";|&<>\n"

static const char *const SHELL_WORDS[] = {
    "!",       ".",       ":",     "[",        "[[",     "{",      "case",  "cd",
    "command", "echo",    "eval",  "exec",     "exit",   "export", "false", "for",
    "if",      "printf",  "read",  "set",      "source", "test",   "time",  "trap",
    "true",    "type",    "umask", "unset",    "until",  "while",  "hash",  "pwd",
    "builtin", "declare", "pushd", "function", NULL,
};

static const char *const INTERPRETERS[] = {
    "bash",    "bun",  "deno", "node", "perl", "php", "pwsh", "python",
    "python3", "ruby", "sh",   "tsx",  "uv",   "zsh", NULL,
};

static const char *
reference_value(const Launchpad *pad, const Reference *reference)
{
    if (reference->kind == REFERENCE_PLUGIN_ROOT)
        return pad->plugin_root;
    if (reference->kind == REFERENCE_PROJECT)
        return pad->cwd == NULL ? NULL : pad->workspace->root;
    g_autofree char *name = slice_dup(reference->name);
    const char *value = reference->kind == REFERENCE_VARIABLE ? g_getenv(name) : NULL;

    return text_is_empty(value) ? NULL : value;
}

static bool
append_literal(GString *out, Slice text)
{
    gsize start = out->len;

    string_append_slice(out, text);
    return strpbrk(out->str + start, "$`*?({%\\") == NULL;
}

/* `word` with its references filled in, or NULL if it cannot be known what it stands for. */
static char *
expand(const Launchpad *pad, const char *word)
{
    g_autoptr(GString) out = g_string_new(NULL);
    Slice rest = slice_of(word);
    Reference reference;

    if (g_str_has_prefix(word, "~/")) {
        g_string_append(out, pad->workspace->home);
        rest = slice_of(word + 1);
    }
    while (reference_next(&rest, true, &reference)) {
        const char *value = reference_value(pad, &reference);
        Slice filling = value != NULL ? slice_of(value) : reference.fallback;

        if (filling.data == NULL || !append_literal(out, reference.before))
            return NULL;
        string_append_slice(out, filling);
    }
    if (!append_literal(out, rest) || out->len == 0)
        return NULL;
    return g_string_free(g_steal_pointer(&out), FALSE);
}

static char *
locate(const Launchpad *pad, const char *word)
{
    g_autofree char *path = word == NULL ? NULL : expand(pad, word);

    if (path == NULL || *path == '/')
        return g_steal_pointer(&path);
    return pad->cwd == NULL ? NULL : path_join(pad->cwd, path);
}

/* The word that names the script, if the program is an interpreter. An option may move the folder
 * that a relative path starts from, or take the word for its value. */
static const char *
script_of(const GPtrArray *words)
{
    bool has_options = false;

    if (!g_strv_contains(INTERPRETERS, path_name(words->pdata[0])))
        return NULL;
    for (guint i = 1; i < words->len; i++) {
        const char *word = words->pdata[i];
        bool is_anchored = strchr("/$~", *word) != NULL && strchr(word, ' ') == NULL;
        bool is_path = strpbrk(word, "./") != NULL && strchr(word, ':') == NULL;

        if (*word == '-')
            has_options = true;
        else if (!g_str_equal(word, "run"))
            return is_anchored || (is_path && !has_options) ? word : NULL;
    }
    return NULL;
}

/* The words of the first simple command, without the assignments in front of it. */
static GPtrArray *
first_command(const char *command)
{
    GPtrArray *words = strings_new();
    g_autofree char *line = g_strndup(command, strcspn(command, "\n"));
    g_auto(GStrv) argv = NULL;

    if (strstr(line, "$(") != NULL || !g_shell_parse_argv(line, NULL, &argv, NULL))
        return words;
    for (char **word = argv; *word != NULL; word++) {
        size_t size = strcspn(*word, SHELL_OPERATORS);

        if (size > 0 && (words->len > 0 || strchr(*word, '=') == NULL))
            g_ptr_array_add(words, g_strndup(*word, size));
        if ((*word)[size] != '\0')
            break;
    }
    if (words->len > 0 && g_strv_contains(SHELL_WORDS, words->pdata[0]))
        g_ptr_array_set_size(words, 0);
    return words;
}

GPtrArray *
command_files(const Launchpad *pad, const char *command)
{
    g_autoptr(GPtrArray) words = first_command(command);
    GPtrArray *files = strings_new();

    for (guint i = 0; words->len > 0 && i < 2; i++) {
        const char *word = i == 0 ? words->pdata[0] : script_of(words);
        char *path = i == 0 && strchr(word, '/') == NULL ? NULL : locate(pad, word);

        if (path != NULL)
            g_ptr_array_add(files, path);
    }
    return files;
}

static bool
check_file(const Launchpad *pad, const char *word, bool is_program, GPtrArray *faults)
{
    g_autofree char *path = locate(pad, word);

    if (path == NULL)
        return true;
    const char *inside = path_below(path, pad->workspace->root);
    bool is_installed = inside != NULL && path_below(inside, PLUGINS_PATH) != NULL;
    const char *shown = is_installed ? inside : word;
    if (access(path, F_OK) != 0)
        g_ptr_array_add(faults, g_strdup_printf("needs %s, which does not exist\n%s", shown,
                                                is_installed ? "To bring it back: outfit install"
                                                             : "Restore it, or correct the path."));
    else if (is_program && access(path, X_OK) != 0)
        g_ptr_array_add(faults, g_strdup_printf("runs %s, which is not executable\n"
                                                "Make it so with chmod +x.",
                                                shown));
    else
        return true;
    return false;
}

/* `env` may give the command a PATH of its own. */
static void
check_words(const Launchpad *pad, const GPtrArray *words, const Node *env, GPtrArray *faults)
{
    const char *word = words->len == 0 ? NULL : words->pdata[0];
    g_autofree char *program = word == NULL ? NULL : expand(pad, word);

    if (program == NULL)
        return;
    if (strchr(program, '/') != NULL) {
        check_file(pad, word, true, faults);
    } else if (node_get(env, "PATH") == NULL) {
        g_autofree char *found = process_find(program);

        if (found == NULL)
            g_ptr_array_add(faults, g_strdup_printf("runs %s, which is not on PATH\n"
                                                    "Install it, or give its full path.",
                                                    word));
    }
    check_file(pad, script_of(words), false, faults);
}

/* The launcher lies in a folder below the plugin's root, or below that of all plugins for the
 * workspace's own content. */
static char *
root_of_launcher(const Launchpad *pad, const char *launcher)
{
    g_autofree char *path = locate(pad, launcher);
    g_autofree char *folder = path == NULL ? NULL : path_parent(path);
    g_autofree char *root = folder == NULL ? NULL : path_parent(folder);

    if (root != NULL && g_str_has_suffix(root, "/" PLUGINS_PATH))
        return path_parent(root);
    return g_steal_pointer(&root);
}

static void
check_start(Launchpad pad, const char *launcher, const char *cwd, const GPtrArray *words,
            const Node *env, GPtrArray *faults)
{
    g_autofree char *plugin_root = root_of_launcher(&pad, launcher);

    if (!check_file(&pad, launcher, false, faults))
        return;
    if (plugin_root != NULL)
        pad.plugin_root = plugin_root;
    g_autofree char *folder = locate(&pad, cwd);
    if (cwd != NULL)
        pad.cwd = folder;
    check_words(&pad, words, env, faults);
}

static void
check_variables(const Launchpad *pad, const char *text, GPtrArray *faults)
{
    Slice rest = slice_of(text != NULL ? text : "");
    Reference reference;

    while (reference_next(&rest, false, &reference)) {
        if (reference.kind != REFERENCE_VARIABLE || reference.fallback.data != NULL ||
            reference_value(pad, &reference) != NULL)
            continue;
        g_autofree char *fault = g_strdup_printf("needs the variable %.*s, which is not set\n"
                                                 "Export it where the tool is started.",
                                                 (int)reference.name.size, reference.name.data);
        strings_add_once(faults, fault);
    }
}

static void
check_server(const Launchpad *pad, const Server *server, GPtrArray *faults)
{
    const Node *maps[] = {server->env, server->headers};
    g_autoptr(GPtrArray) words = g_ptr_array_new();

    if (server->command != NULL)
        g_ptr_array_add(words, server->command);
    if (server->args != NULL)
        g_ptr_array_extend(words, server->args, NULL, NULL);
    check_start(*pad, server->launcher, server->cwd, words, server->env, faults);
    for (guint i = 0; i < words->len; i++)
        check_variables(pad, words->pdata[i], faults);
    check_variables(pad, server->url, faults);
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        for (guint j = 0; j < node_length(maps[i]); j++)
            check_variables(pad, node_text(node_at(maps[i], j)), faults);
    }
}

static void
check_handler(const Launchpad *pad, const Handler *handler, GPtrArray *faults)
{
    if (handler->command == NULL)
        return;
    g_autoptr(GPtrArray) words = first_command(handler->command);

    check_start(*pad, handler->launcher, handler->cwd, words, handler->env, faults);
}

GPtrArray *
setting_faults(const Launchpad *pad, const Item *item)
{
    GPtrArray *faults = strings_new();

    if (item->kind == KIND_MCP && !item->setting->server.disabled)
        check_server(pad, &item->setting->server, faults);
    for (guint i = 0; item->kind == KIND_HOOK && i < item->setting->hook.handlers->len; i++)
        check_handler(pad, item->setting->hook.handlers->pdata[i], faults);
    return faults;
}
